// Decodes ld, st, atom, red, cp.async and fences. One warp runs at a time, so every access is already ordered and
// coherent: the modifiers that ask for that matter only to the search for races, and cache hints change nothing.
#include <algorithm>

#include "gpu/sim/executor.h"
#include "gpu/sim/ops/floats.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

Outputs load_from_slot(const Op& op, const Inputs& in) { return {extended(op.type, in[0] >> (8 * op.offset))}; }

Outputs store_in_slot(const Op& op, const Inputs& in) {
    const u64 mask = bits_of(op.type, ~u64{0}) << (8 * op.offset);
    return {(in[1] & ~mask) | (in[0] << (8 * op.offset) & mask)};
}

/// Parameters with a name are not in memory, but in the frame's rows or the launch's arguments.
void decode_parameter(Decoder& decoder, const Op& whole, const Symbol& symbol, i64 offset) {
    const bool stores = whole.run == store_anywhere;
    for (u32 part = 0; part < whole.count; ++part, offset += whole.type.bytes) {
        Op op = {.to = {whole.to[part]}, .type = whole.type};
        require(offset >= 0);
        if (symbol.kind == Symbol::Kind::KernelParameter) {
            op.run = load_kernel_parameter;
            op.offset = offset_in_window(symbol.address) + offset;
            require(!stores && op.offset + op.type.bytes <= decoder.linker.code.parameter_offsets.back());
        } else {
            require(offset / 8 < symbol.slot.rows && offset % 8 + op.type.bytes <= 8);
            const Ref row = row_of(symbol.slot, offset / 8);
            op.offset = offset % 8;
            op.formula = stores ? store_in_slot : load_from_slot;
            op.from = {stores ? whole.from[part] : row, row};
            if (stores) op.to[0] = row;
            if (op.type.bytes == 8 && op.to[0]) op.run = run_copy;
            if (op.type.bytes == 4 && offset % 4 == 0 && (stores ? op.from[0] : op.to[0]).width == Width::Narrow)
                op.run = stores ? store_word_in_slot : load_word_from_slot;
        }
        decoder.emit(op);
    }
}

template <void (Listener::*event)(const WarpPlace&, u32)>
void run_fence(const Op& /*op*/, OpContext& context) {
    for (Listener* listener : context.executor.listeners) (listener->*event)(context.warp.place, context.lanes);
}

void emit_fence(Decoder& decoder) {
    const bool for_block = ptx::has_block_scope(decoder.instruction());
    decoder.emit({.run = for_block ? run_fence<&Listener::fenced_block> : run_fence<&Listener::fenced>});
}

/// An access that acquires is one that a fence follows.
void emit_access(Decoder& decoder, const Op& op) {
    decoder.emit(op);
    if (decoder.instruction().has_any({"acquire", "acq_rel"})) emit_fence(decoder);
}

/// The `variant` of a load or a store is its Strength.
void take_space_and_hints(Decoder& decoder, Op& op) {
    decoder.ignore({"global", "const", "weak", "cta", "gpu", "sys", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"});
    for (const std::string& modifier : decoder.instruction().modifiers) {
        if (modifier.starts_with("L1::") || modifier.starts_with("L2::")) decoder.take(modifier);
    }
    if (decoder.take("volatile")) op.variant = static_cast<u8>(Strength::Volatile);
    const bool releases = decoder.take_one({"release", "acq_rel"}).has_value();
    if (releases) emit_fence(decoder);
    if (releases || decoder.take_one({"relaxed", "acquire"})) op.variant = static_cast<u8>(Strength::Atomic);
    if (decoder.take_one({"shared", "shared::cta"})) op.space = ptx::Space::Shared;
    if (decoder.take("local")) op.space = ptx::Space::Local;
}

void decode_load_or_store(Decoder& decoder) {
    const bool stores = decoder.instruction().opcode == "st";
    Op op = {.run = stores ? store_anywhere : load_anywhere, .type = decoder.take_type()};
    take_space_and_hints(decoder, op);
    op.count = decoder.take("v2") ? 2 : decoder.take("v4") ? 4 : 1;
    const ptx::Operand& data = decoder.operand(stores ? 1 : 0);
    const ptx::Operand& address = decoder.operand(stores ? 0 : 1);
    require(op.type.bytes * op.count <= 16 && std::max<std::size_t>(data.items.size(), 1) == op.count);
    for (u32 part = 0; part < op.count; ++part) {
        const ptx::Operand& item = data.items.empty() ? data : data.items[part];
        if (stores) op.from[part] = decoder.source(item, op.type);
        if (!stores) op.to[part] = decoder.destination(item);
    }
    if (decoder.take_one({"param", "param::entry", "param::func"})) {
        const Symbol* symbol = decoder.find(address.name);
        require(symbol != nullptr);
        if (symbol->kind == Symbol::Kind::Slot || symbol->kind == Symbol::Kind::KernelParameter)
            return decode_parameter(decoder, op, *symbol, address.value);
        if (!decoder.function.is_kernel) op.space = ptx::Space::Local;
    }
    decoder.set_address(op, address);
    emit_access(decoder, op);
}

u64 add_floats(const Op& op, u64 a, u64 b) {
    const auto part = [&](u32 shift) {
        return result_bits(op, float_value(op.type, a >> shift, op.ftz) + float_value(op.type, b >> shift, op.ftz))
               << shift;
    };
    return op.type.pair ? part(0) | part(16) : part(0);
}

Outputs apply_atomic(const Op& op, const Inputs& in) {
    const u64 old = extended(op.type, in[0]), b = extended(op.type, in[1]);
    const bool less = op.type.is_signed() ? static_cast<i64>(old) < static_cast<i64>(b) : old < b;
    using enum AtomicKind;
    switch (static_cast<AtomicKind>(op.variant)) {
        case Add: return {op.type.is_float() ? add_floats(op, old, b) : old + b};
        case Min: return {less ? old : b};
        case Max: return {less ? b : old};
        case And: return {old & b};
        case Or: return {old | b};
        case Xor: return {old ^ b};
        case Increment: return {less ? old + 1 : 0};
        case Decrement: return {old == 0 || old > b ? b : old - 1};
        case Exchange: return {b};
        default: return {old == b ? in[2] : old};
    }
}

void decode_atomic(Decoder& decoder) {
    const bool answers = decoder.instruction().opcode == "atom";
    Op op = {.run = atomic_anywhere, .formula = apply_atomic, .type = decoder.take_type()};
    take_space_and_hints(decoder, op);
    op.variant = decoder.require_one({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
    const auto atomic = static_cast<AtomicKind>(op.variant);
    require(atomic == AtomicKind::Add || !op.type.is_float());
    op.ftz = !decoder.take("noftz") && op.type.is_float() && op.type.bytes == 4;
    const std::size_t first = answers ? 1 : 0;
    decoder.set_address(op, decoder.operand(first));
    op.from[0] = decoder.source(decoder.operand(first + 1), op.type);
    if (atomic == AtomicKind::CompareAndSwap) op.from[1] = decoder.source(decoder.operand(first + 2), op.type);
    if (answers) op.to[0] = decoder.destination(decoder.operand(0));
    emit_access(decoder, op);
}

/// A hint changes nothing here.
void decode_hint(Decoder& decoder) {
    for (const std::string& modifier : decoder.instruction().modifiers) decoder.take(modifier);
}

void decode_fence(Decoder& decoder) {
    decode_hint(decoder);
    emit_fence(decoder);
}

Outputs byte_is_copied(const Op& op, const Inputs& in) { return {op.offset < static_cast<u32>(in[0])}; }

/// `size` says how many of the bytes come from the source. The others are zero, and their source is not touched.
void copy_and_pad(Decoder& decoder, Op load, Op store, i64 bytes, Ref size) {
    require(!decoder.guard() && size.width != Width::Bit);
    load.type = store.type = {.bytes = 1};
    load.to[0] = store.from[0] = decoder.allocate(Width::Narrow);
    load.guard = decoder.allocate(Width::Bit);
    for (i64 byte = 0; byte < bytes; ++byte, ++load.offset, ++store.offset) {
        decoder.emit({.run = run_copy, .to = load.to, .from = {decoder.constant(0, Width::Narrow)}});
        decoder.emit({.to = {load.guard}, .from = {size}, .formula = byte_is_copied, .offset = byte});
        decoder.emit_unguarded(load);
        decoder.emit(store);
    }
}

/// memcpy_async becomes cp.async from compute capability 8.0 on. A copy is done at once, so no wait is needed.
void decode_async_copy(Decoder& decoder) {
    require(decoder.take("async"));
    if (decoder.take_one({"commit_group", "wait_group", "wait_all"})) return;
    require(decoder.take_one({"ca", "cg"}) && decoder.take_one({"shared", "shared::cta"}) && decoder.take("global"));
    decoder.ignore({"L2::64B", "L2::128B", "L2::256B"});
    Op load = {.run = run_load}, store = {.run = run_store, .space = ptx::Space::Shared};
    decoder.set_address(store, decoder.operand(0));
    decoder.set_address(load, decoder.operand(1));
    const ptx::Operand& size = decoder.instruction().operands.back();
    const i64 bytes = decoder.operand(2).value;
    require(bytes == 4 || bytes == 8 || bytes == 16);
    if (size != decoder.operand(2)) return copy_and_pad(decoder, load, store, bytes, decoder.source(size, b32_type));
    load.count = store.count = static_cast<u8>(bytes / 4);
    for (u32 part = 0; part < load.count; ++part) load.to[part] = store.from[part] = decoder.allocate(Width::Narrow);
    decoder.emit(load);
    decoder.emit(store);
}

}  // namespace

void load_word_from_slot(const Op& op, OpContext& context) {
    const u32* const halves = context.words(op.from[0]) + op.offset / 4;
    Row<u32> row;
    for (std::size_t lane = 0; lane < warp_size; ++lane) row[lane] = halves[2 * lane];
    context.put<u32>(op.to[0], row.data());
}

void store_word_in_slot(const Op& op, OpContext& context) {
    const u32* const words = context.words(op.from[0]);
    const u64 shift = 8 * op.offset, kept = ~(u64{0xffffffff} << shift);
    Row<u64> row;
    copy_row<u64>(row.data(), context.words(op.from[1]));
    for (u32 lane = 0; lane < warp_size; ++lane) row[lane] = (row[lane] & kept) | u64{words[lane]} << shift;
    context.put<u64>(op.to[0], row.data());
}

void load_kernel_parameter(const Op& op, OpContext& context) {
    u64 bits = 0;
    std::memcpy(&bits, &context.executor.parameters()[op.offset], op.type.bytes);
    context.fill(op.to[0], extended(op.type, bits));
}

OpcodeTable memory_opcodes() {
    return {{"ld", decode_load_or_store}, {"ldu", decode_load_or_store}, {"st", decode_load_or_store},
            {"atom", decode_atomic},      {"red", decode_atomic},        {"cp", decode_async_copy},
            {"membar", decode_fence},     {"fence", decode_fence},       {"prefetch", decode_hint},
            {"prefetchu", decode_hint},   {"nanosleep", decode_hint}};
}

}  // namespace gridlens::sim
