#include "gpu/sim/replay/variables.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/sim/addresses.h"

namespace gridlens::sim {
namespace {

enum class ValueState : u8 { None, FromEarlierPass, Current };

/// A larger struct or array would not fit where it is shown.
constexpr u64 largest_shown = 128;

/// How many bytes of the variable are shown; 0 for a variable that is never shown.
u64 shown_bytes(const Local& local) {
    const u64 each = local.source->type.scalars.empty() ? 0 : local.source->type.bytes;
    const u64 bytes = saturating_mul(each, saturating_product(local.source->extents));
    return bytes <= largest_shown ? bytes : 0;
}

ValueState read_from_stack(const Warp& warp, u64 start, u32 lane, const ValueType& type, std::span<std::byte> into) {
    if (start + into.size() > warp.stack.size()) return ValueState::None;
    for (u64 element = start; element < start + into.size(); element += type.bytes) {
        for (const Scalar& scalar : type.scalars) {
            if (!warp.stack.is_set(lane, element + scalar.offset, scalar.bytes)) return ValueState::None;
        }
    }
    warp.stack.read(lane, start, into);
    return ValueState::Current;
}

std::string pointer_text(u64 address, const Executor& executor) {
    if (address == 0) return "nullptr";
    address = executor.arrays().in_window(address);
    const Array& array = executor.arrays()[executor.arrays().array_at(address)];
    if (array.space == MemorySpace::Local) return "(local memory)";
    if (array.type.bytes == 0) return fmt::format("{:#x}", address);
    const i64 offset = offset_in_window(address);
    if (offset == 0) return array.extents.empty() ? "&" + array.name : array.name;
    if (offset % array.type.bytes != 0)
        return fmt::format("(char*){} {} {}", array.name, offset < 0 ? '-' : '+', std::abs(offset));
    return fmt::format("&{}[{}]", array.name, offset / array.type.bytes);
}

std::string text_of(const ValueType& type, std::span<const u64> extents, std::span<const std::byte> bytes,
                    const Executor& executor) {
    std::string text;
    const auto add = [&text](const std::string& part) { text.append(text.empty() ? "{" : ", ").append(part); };
    if (!extents.empty()) {
        const u64 size = bytes.size() / extents[0];
        for (u64 at = 0; at < extents[0]; ++at)
            add(text_of(type, extents.subspan(1), bytes.subspan(at * size, size), executor));
        return text + "}";
    }
    for (const Scalar& scalar : type.scalars) {
        const std::span<const std::byte> own = bytes.subspan(scalar.offset, scalar.bytes);
        u64 address = 0;
        std::memcpy(&address, own.data(), std::min(own.size(), sizeof address));
        std::string part = scalar.kind == ScalarKind::Pointer
                               ? pointer_text(address, executor)
                               : value_text(scalar_type("", scalar.kind, scalar.bytes), own);
        if (type.is_scalar()) return part;
        add(part);
    }
    return text + "}";
}

bool is_in_scope(const Local& local, StatementRange statements) {
    return local.source->is_parameter || (local.source->line <= statements.line &&
                                          local.scope_begin <= statements.last && statements.first < local.scope_end);
}

}  // namespace

void read_variables(const Warp& warp, const CallFrame& frame, u32 lane, RawVariables& into) {
    into.routine = frame.routine;
    u64 total = 0;
    for (const Local& local : frame.routine->locals) total += 1 + shown_bytes(local);
    into.bytes.assign(total, std::byte{});
    std::byte* next = into.bytes.data();
    for (const Local& local : frame.routine->locals) {
        const std::span<std::byte> value(next + 1, shown_bytes(local));
        const auto holds = [&](Ref ref) { return lane_value(frame.words.data(), ref, lane); };
        ValueState state = ValueState::None;
        if (!value.empty() && has_lane(frame.lanes, lane)) {
            if (local.stack_offset) {
                state = read_from_stack(warp, frame.local_start + *local.stack_offset, lane, local.source->type, value);
            } else if (holds(local.was_set) != 0) {
                state = holds(local.is_set) != 0 ? ValueState::Current : ValueState::FromEarlierPass;
                const u64 bits = holds(local.copy);
                std::memcpy(value.data(), &bits, value.size());
            }
        }
        *next = static_cast<std::byte>(state);
        next += 1 + value.size();
    }
}

std::vector<VariableValue> variables_in(std::optional<StatementRange> statements, const RawVariables& raw,
                                        const Executor& executor) {
    // A value shows if it is known on `line` at least as well as `least`.
    const ValueState least = statements ? ValueState::Current : ValueState::FromEarlierPass;
    const u32 line = statements ? statements->line : ~0U - 1;
    std::vector<VariableValue> variables;
    std::vector<u32> scopes;
    std::span<const std::byte> rest = raw.bytes;
    for (const Local& local : raw.routine->locals) {
        const auto state = static_cast<ValueState>(rest[0]);
        const std::span<const std::byte> bytes = rest.subspan(1, shown_bytes(local));
        rest = rest.subspan(1 + bytes.size());
        if (statements ? !is_in_scope(local, *statements) : state == ValueState::None) continue;
        const ptx::SourceVariable& source = *local.source;
        const auto at = static_cast<std::size_t>(std::ranges::find(variables, source.name, &VariableValue::name) -
                                                 variables.begin());
        if (at < variables.size() && scopes[at] > local.scope_begin) continue;
        variables.resize(std::max(variables.size(), at + 1));
        scopes.resize(variables.size());
        scopes[at] = local.scope_begin;
        const bool is_number =
            source.extents.empty() && source.type.is_scalar() && source.type.scalars[0].kind <= ScalarKind::Float;
        variables[at] = {source.name, std::nullopt, is_number, source.is_parameter};
        const bool stale = line >= local.stale_from && !local.stack_offset;
        if (state >= least && !stale) variables[at].text = text_of(source.type, source.extents, bytes, executor);
    }
    return variables;
}

}  // namespace gridlens::sim
