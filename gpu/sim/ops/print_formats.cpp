#include "gpu/sim/ops/print_formats.h"

#include <algorithm>

namespace gridlens::sim {
namespace {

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

}  // namespace

std::optional<FormatMistake> mistake_in(std::string_view format,
                                        const std::optional<std::vector<PrintArgument>>& arguments) {
    std::vector<PrintedValue> values;
    for (std::size_t start = 0; (start = format.find('%')) != std::string_view::npos;) {
        format.remove_prefix(start);
        if (std::string text; !read_conversion(format, text, values))
            return FormatMistake{PrintfMistake::Unknown, text};
    }
    std::optional<FormatMistake> too_wide;
    for (u32 at = 0, offset = 0; at < values.size(); offset += values[at++].bytes) {
        const PrintedValue& value = values[at];
        const auto mistake = [&](PrintfMistake kind, u32 bytes) {
            return FormatMistake{kind, value.conversion, at + 1, bytes};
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

}  // namespace gridlens::sim
