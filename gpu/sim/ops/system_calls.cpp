// printf and assert in a kernel, and the mistakes that CUDA's printf would make with a format and its values.
#include <algorithm>
#include <cstdio>

#include "gpu/sim/decode/locals.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// The op that made the pointer to the values. Calls share one buffer, and often one pointer to it.
const Op* pointer_maker(const Op& print, std::span<const Op> before) {
    Ref pointer = print.from[1];
    for (auto op = before.rbegin(); op != before.rend(); ++op) {
        if (op->to[0] != pointer) continue;
        if (op->run != run_copy || op->from[0].bank != Bank::Frame) return &*op;
        pointer = op->from[0];
    }
    return nullptr;
}

/// `before` has the ops that come before the call.
std::optional<std::vector<PrintArgument>> arguments_of(const Op& print, std::span<const Op> before) {
    std::vector<PrintArgument> arguments;
    const Op* const maker = pointer_maker(print, before);
    // A call that passes nothing has a null pointer.
    if (maker != nullptr && maker->run == run_copy) return arguments;
    const std::optional<u32> start = maker != nullptr ? frame_offset_taken(*maker) : std::nullopt;
    for (auto op = before.rbegin(); start && op != before.rend() && op->flow == Flow::Next && op->run != run_printf;
         ++op) {
        if (op->run != store_anywhere) continue;
        const i64 offset = op->offset - *start;
        const bool in_order = offset >= 0 && (arguments.empty() || offset < arguments[0].offset);
        if (!in_order || !op->source->operands[0].name.starts_with("%SP")) break;
        for (u32 part = op->count; part-- > 0;)
            arguments.insert(arguments.begin(), {static_cast<u32>(offset) + part * op->type.bytes, op->type});
        if (offset == 0) return arguments;
    }
    return std::nullopt;
}

constexpr u32 most_printed_values = 32;

/// What a conversion reads from the values.
struct PrintedValue {
    std::string conversion;
    u32 bytes = 0;
    bool is_float = false;
};

/// Reads one conversion from its `%` on, and appends what it takes. False if CUDA's printf does not have it.
// conversion = "%" flag* ("*" | digit*) ("." digit*)? ("h" | "l" | "ll")? letter
bool read_conversion(std::string_view& format, std::string& text, std::vector<PrintedValue>& values) {
    const std::size_t end = std::min(format.find_first_not_of("-+ #0123456789.*'hlzjtL", 1), format.size() - 1);
    text = format.substr(0, end + 1);
    format.remove_prefix(end + 1);
    // A percent sign at the very end is printed as it is.
    if (text == "%" || text.back() == '%') return true;
    const auto has = [&text](std::string_view part) { return text.find(part) != std::string::npos; };
    const auto is = [&text](std::string_view letters) { return letters.find(text.back()) != std::string_view::npos; };
    // CUDA's printf shows an unknown conversion as text, so `100%\n` does what it says.
    if (!std::isalpha(static_cast<unsigned char>(text.back()))) return true;
    if (!is("diouxXfFeEgGaAcps") || has("hh") || has(".*") || text.find_first_of("'zjtL") != std::string::npos)
        return false;
    if (has("*")) values.push_back({text, 4});
    const bool is_float = is("fFeEgGaA");
    values.push_back({text, is_float || is("ps") || (has("l") && !is("c")) ? 8U : 4U, is_float});
    return true;
}

/// The `conversion`, such as "%zu", takes the value numbered `argument`, from 1. That value has this many `bytes`.
Fault printf_fault(PrintfMistake mistake, const std::string& conversion, u32 argument, u32 bytes) {
    return {.kind = FindingKind::InvalidPrintf,
            .detail = conversion,
            .index = argument,
            .evidence = {.element_bytes = bytes, .printf_mistake = mistake}};
}

/// The first mistake that changes what is printed, as a fault without its thread and line. With no `arguments`, only
/// the format itself is looked at.
std::optional<Fault> mistake_in(std::string_view format, const std::optional<std::vector<PrintArgument>>& arguments) {
    std::vector<PrintedValue> values;
    for (std::size_t start = 0; (start = format.find('%')) != std::string_view::npos;) {
        format.remove_prefix(start);
        if (std::string text; !read_conversion(format, text, values))
            return printf_fault(PrintfMistake::Unknown, text, 0, 0);
    }
    std::optional<Fault> too_wide;
    for (u32 at = 0, offset = 0; at < values.size(); offset += values[at++].bytes) {
        const PrintedValue& value = values[at];
        const auto mistake = [&](PrintfMistake kind, u32 bytes) {
            return printf_fault(kind, value.conversion, at + 1, bytes);
        };
        if (at == most_printed_values) return mistake(PrintfMistake::TooMany, 0);
        if (!arguments) continue;
        if (at >= arguments->size()) return mistake(PrintfMistake::Missing, 0);
        const PrintArgument& given = (*arguments)[at];
        offset = static_cast<u32>(ceil_div(offset, value.bytes)) * value.bytes;
        // %d prints the low half of a wider integer, which does no harm unless it puts the next value out of place.
        if (offset != given.offset && too_wide) return too_wide;
        if (given.type.is_float() && !value.is_float) return mistake(PrintfMistake::FloatAsInteger, given.type.bytes);
        if (given.type.bytes < value.bytes || offset != given.offset)
            return mistake(PrintfMistake::WrongSize, given.type.bytes);
        if (given.type.bytes > value.bytes) too_wide = mistake(PrintfMistake::WrongSize, given.type.bytes);
    }
    return std::nullopt;
}

/// The limit for one string, and for one conversion's width and precision.
constexpr std::size_t longest_text = 4096;

/// Reads one lane's view of memory without telling the checks. A byte outside every array is 0.
struct LaneMemory {
    OpContext& context;
    u32 lane;

    u8 byte_at(u64 address) const {
        Executor& executor = context.executor;
        address = executor.arrays().in_window(address);
        const u32 array = executor.arrays().array_at(address);
        const bool on_stack = array == executor.arrays().special(SpecialArray::Stack);
        const auto offset =
            static_cast<u64>(on_stack ? stack_offset_of(offset_in_window(address)) : offset_in_window(address));
        const auto from = [offset](std::span<const std::byte> bytes) {
            return offset < bytes.size() ? static_cast<u8>(bytes[offset]) : u8{0};
        };
        std::byte stacked{};
        if (on_stack && offset < context.frame->local_end) context.warp.stack.read(lane, offset, {&stacked, 1});
        if (on_stack) return static_cast<u8>(stacked);
        if (array == executor.arrays().special(SpecialArray::Parameters)) return from(executor.parameters());
        if (offset >= executor.arrays()[array].bytes) return 0;
        if (array >= executor.arrays().first_shared())
            return from(context.block.shared[array - executor.arrays().first_shared()]);
        return static_cast<u8>(executor.segment(array).use(offset, 1)[offset]);
    }

    std::string text_at(u64 address) const {
        std::string text;
        for (u8 byte = 0; text.size() < longest_text && (byte = byte_at(address++)) != 0;)
            text += static_cast<char>(byte);
        return text;
    }

    /// The next of the arguments, each of which is aligned to its size.
    u64 argument(u64& address, u32 bytes) const {
        address = ceil_div(address, bytes) * bytes;
        u64 bits = 0;
        for (u32 byte = 0; byte < bytes; ++byte) bits |= u64{byte_at(address++)} << (8 * byte);
        return bits;
    }
};

template <class T>
std::string formatted(const std::string& specification, T value) {
    std::array<char, 2 * longest_text> text;
    text[0] = '\0';
    std::snprintf(text.data(), text.size(), specification.c_str(), value);
    return text.data();
}

/// One conversion, from after its `%`. Only flags, bounded numbers and a known letter ever reach the host's printf.
std::string convert(std::string_view& format, const LaneMemory& memory, u64& arguments) {
    const auto take = [&format](std::string_view letters) {
        const std::string taken(format.substr(0, format.find_first_not_of(letters)));
        format.remove_prefix(taken.size());
        return taken;
    };
    const auto take_number = [&]() -> std::optional<i64> {
        constexpr auto most = static_cast<i64>(longest_text);
        if (!take("*").empty()) return std::clamp<i64>(static_cast<i32>(memory.argument(arguments, 4)), -most, most);
        const std::string digits = take("0123456789");
        return digits.empty() ? std::nullopt
                              : std::optional(std::min<i64>(std::strtoll(digits.c_str(), nullptr, 10), most));
    };
    std::string specification = "%" + take("-+ #0");
    if (const auto width = take_number(); width && *width != 0) specification += std::to_string(*width);
    const std::string without_precision = specification;
    if (!take(".").empty()) {
        if (const i64 precision = take_number().value_or(0); precision >= 0)
            specification += "." + std::to_string(precision);
    }
    const std::string size = take("hlzjtL");
    if (format.empty()) return specification;
    const char letter = format[0];
    format.remove_prefix(1);
    const auto among = [letter](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
    if (among("diouxX")) {
        const u8 bytes = size.empty() ? 4 : size == "h" ? 2 : size == "hh" ? 1 : 8;
        const u64 bits = memory.argument(arguments, std::max<u32>(bytes, 4));
        const Type type = {among("di") ? Type::Kind::Signed : Type::Kind::Unsigned, bytes};
        return formatted(specification + "ll" + letter, static_cast<unsigned long long>(extended(type, bits)));
    }
    if (among("fFeEgGaA"))
        return formatted(specification + letter, std::bit_cast<double>(memory.argument(arguments, 8)));
    if (letter == 'c') return formatted(specification + letter, static_cast<int>(memory.argument(arguments, 4)));
    if (letter == 'p') {  // as glibc prints a pointer of 64 bits
        const unsigned long long address = memory.argument(arguments, 8);
        if (address == 0) return formatted(without_precision + "s", "(nil)");
        return formatted("%#" + specification.substr(1) + "llx", address);
    }
    if (letter != 's') return letter == '%' ? "%" : specification + size + letter;
    const u64 pointer = memory.argument(arguments, 8);
    return formatted(specification + letter, pointer == 0 ? "(null)" : memory.text_at(pointer).c_str());
}

void check_format(const Op& op, const OpContext& context, u32 lane, std::string_view format) {
    std::optional<Fault> fault = mistake_in(format, context.frame->routine->print_arguments[op.target]);
    if (!fault) return;
    fault->thread = context.thread(lane);
    fault->line = context.line(op);
    context.executor.report(*fault);
}

}  // namespace

void find_print_arguments(Routine& routine) {
    for (std::size_t at = 0; at < routine.ops.size(); ++at) {
        Op& op = routine.ops[at];
        if (op.run != run_printf) continue;
        op.target = static_cast<u32>(routine.print_arguments.size());
        routine.print_arguments.push_back(arguments_of(op, std::span(routine.ops).first(at)));
    }
}

void run_printf(const Op& op, OpContext& context) {
    std::string checked;
    for (const u32 lane : EachLane(context.lanes)) {
        const LaneMemory memory = {context, lane};
        const std::string whole = memory.text_at(context.get(op.from[0], lane));
        if (whole != checked) check_format(op, context, lane, checked = whole);
        u64 arguments = context.get(op.from[1], lane);
        std::string text;
        u64 used = 0;
        for (std::string_view format = whole; !format.empty();) {
            const char next = format[0];
            format.remove_prefix(1);
            const u64 before = arguments;
            text += next == '%' ? convert(format, memory, arguments) : std::string(1, next);
            used += arguments != before ? 1 : 0;
        }
        // CUDA's printf answers with the number of arguments, not of characters.
        context.set(op.to[0], lane, used);
        for (Listener* listener : context.executor.listeners) listener->printed(context.warp.place, lane, text);
    }
}

void run_assertion(const Op& op, OpContext& context) {
    const u32 lane = first_lane(context.lanes);
    const auto text = [&](Ref pointer) { return LaneMemory{context, lane}.text_at(context.get(pointer, lane)); };
    context.executor.report_assertion(
        context, op, text(op.from[0]),
        {text(op.from[1]), text(op.from[3]), static_cast<u32>(context.get(op.from[2], lane))});
}

}  // namespace gridlens::sim
