#include "gpu/sim/decode/vector_pointers.h"

#include <algorithm>

#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/source/tokens.h"

namespace gridlens::sim {
namespace {

struct VectorType {
    std::string_view name;
    u32 bytes = 0;

    u32 alignment() const { return std::min(bytes, 16U); }
};

constexpr auto vector_types = std::to_array<VectorType>(
    {{"char2", 2},    {"uchar2", 2},      {"char4", 4},     {"uchar4", 4},         {"short2", 4},
     {"ushort2", 4},  {"short4", 8},      {"ushort4", 8},   {"int2", 8},           {"uint2", 8},
     {"float2", 8},   {"int4", 16},       {"uint4", 16},    {"float4", 16},        {"long2", 16},
     {"ulong2", 16},  {"double2", 16},    {"long4", 32},    {"ulong4", 32},        {"longlong2", 16},
     {"double4", 32}, {"ulonglong2", 16}, {"cuComplex", 8}, {"cuFloatComplex", 8}, {"cuDoubleComplex", 16}});

/// `from[0]` is the pointer, `from[1]` the access's address, and `target` the pointer's place in vector_types.
void watch_alignment(const Op& op, OpContext& context) {
    const VectorType& type = vector_types[op.target];
    const u32* const halves = context.words(op.from[0]);
    u32 misaligned = 0;
    for (std::size_t lane = 0; lane < warp_size; ++lane)
        misaligned |= lane_bits[lane] & (0U - u32{(halves[2 * lane] & (type.alignment() - 1)) != 0});
    for (const u32 lane : EachLane(context.lanes & misaligned)) {
        const u64 address = context.get(op.from[1], lane) + op.offset;
        const ArrayRange target = context.executor.arrays().range_at(address);
        if (address - target.origin >= target.bytes) continue;
        const Array& array = context.executor.arrays()[target.array];
        Fault fault =
            with_array(array, {.kind = FindingKind::Misaligned,
                               .elements = 1,
                               .detail = std::string(type.name),
                               .index = static_cast<i64>((address - target.origin) / std::max(array.type.bytes, 1U)),
                               .thread = context.thread(lane),
                               .operation = static_cast<Operation>(op.variant),
                               .line = context.line(op)});
        fault.evidence = {.element_bytes = type.alignment()};
        return context.executor.report(fault);
    }
}

/// A register that holds a pointer to a vector type.
struct VectorPointer {
    Ref ref;
    const VectorType* type = nullptr;
};

class PointerFinder {
public:
    PointerFinder(const ptx::Program& program, const Routine& routine, const RegisterVariables& variables)
        : program_(program), variables_(variables) {
        for (const Op& op : routine.ops) {
            if (op.to[0].width != Width::Wide) continue;
            const auto [entry, fresh] = writers_.emplace(op.to[0].word, &op);
            if (!fresh || op.source == nullptr) entry->second = nullptr;
        }
    }

    /// Goes back from an access's address to the variable that it was made from.
    std::optional<VectorPointer> behind(const Op& access) const {
        if (const VectorType* const type = cast_to(access)) return VectorPointer{access.address, type};
        Ref ref = access.address;
        for (int steps = 0; steps < 8 && ref.bank == Bank::Frame; ++steps) {
            if (variables_.contains(ref.word)) return pointer_in(ref);
            const Op* const writer = writer_of(ref);
            if (writer == nullptr || (writer->run != run_copy && writer->source->opcode != "add")) break;
            ref = writer->from[0];
        }
        return std::nullopt;
    }

private:
    const Op* writer_of(Ref ref) const {
        const auto found = ref.bank == Bank::Frame ? writers_.find(ref.word) : writers_.end();
        return found == writers_.end() ? nullptr : found->second;
    }

    /// The vector pointer in a register; none if the register also holds a pointer of another type.
    std::optional<VectorPointer> pointer_in(Ref ref) const {
        VectorPointer pointer = {ref};
        for (auto [next, end] = variables_.equal_range(ref.word); next != end; ++next) {
            const std::optional<ValueType>& pointee = next->second->pointee;
            const auto type = std::ranges::find(vector_types, pointee ? pointee->name : "", &VectorType::name);
            if (type == vector_types.end() || type->bytes != pointee->bytes) return std::nullopt;
            pointer.type = &*type;
        }
        return pointer;
    }

    /// `((float4*)p)[i].x` has no variable. Its type shows in a cast on the line, and in an index scaled by the type's
    /// size.
    const VectorType* cast_to(const Op& access) const {
        const Op* const sum = writer_of(access.address);
        const Op* const scaling = sum != nullptr && sum->source->opcode == "add" ? writer_of(sum->from[1]) : nullptr;
        if (scaling == nullptr || scaling->source->opcode != "shl") return nullptr;
        const std::vector<source::Token> line = source::code_tokens(source::line_text(program_.source, access.line));
        const auto found = std::ranges::find_if(vector_types, [&](const VectorType& type) {
            return std::countr_zero(type.bytes) == scaling->source->operands[2].value &&
                   access.type.bytes < type.bytes &&
                   !std::ranges::search(line, std::array<std::string_view, 2>{type.name, "*"}, {}, &source::Token::text)
                        .empty();
        });
        return found == vector_types.end() ? nullptr : &*found;
    }

    const ptx::Program& program_;
    const RegisterVariables& variables_;
    std::map<u32, const Op*> writers_;  ///< by word of a wide register; null unless one instruction writes it
};

}  // namespace

void watch_vector_pointers(Decoder& decoder, const RegisterVariables& variables) {
    Routine& routine = decoder.routine;
    if (routine.is_library) return;
    const PointerFinder finder(decoder.linker.program, routine, variables);
    insert_before(routine.ops, [&finder](const Op& op, std::vector<Op>& ops) {
        if (op.flow != Flow::Next || op.address.width != Width::Wide || op.formula != nullptr) return;
        const std::optional<VectorPointer> pointer = finder.behind(op);
        if (!pointer || u32{op.type.bytes} * op.count >= pointer->type->alignment()) return;
        ops.push_back({.run = watch_alignment,
                       .guard = op.guard,
                       .from = {pointer->ref, op.address},
                       .variant = static_cast<u8>(op.from[0] ? Operation::Write : Operation::Read),
                       .offset = op.offset,
                       .target = static_cast<u32>(pointer->type - vector_types.data()),
                       .line = op.line});
    });
}

}  // namespace gridlens::sim
