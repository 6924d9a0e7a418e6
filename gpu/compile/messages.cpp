#include "gpu/compile/messages.h"

#include <charconv>

namespace gridlens::compile {
namespace {

/// Takes a number, and the sign in front of it, off the end of `place`.
std::optional<u32> take_last_number(std::string_view& place, char sign) {
    const std::size_t at = place.rfind(sign);
    if (at == std::string_view::npos) return std::nullopt;
    u32 number = 0;
    const auto result = std::from_chars(place.begin() + at + 1, place.end(), number);
    if (result.ec != std::errc() || result.ptr != place.end()) return std::nullopt;
    place = place.substr(0, at);
    return number;
}

}  // namespace

// nvcc's front end: FILE(LINE): error: TEXT        its preprocessor: FILE:LINE:COLUMN: fatal error: TEXT
std::optional<ErrorLine> error_in(std::string_view message) {
    for (const std::string_view word : {": error", ": fatal error", ": catastrophic error"}) {
        const std::size_t at = message.find(word);
        if (at == std::string_view::npos || message.starts_with(' ')) continue;
        std::string_view place = message.substr(0, at);
        std::optional<u32> line;
        if (place.ends_with(')')) {
            place.remove_suffix(1);
            line = take_last_number(place, '(');
        } else if (const auto last = take_last_number(place, ':')) {
            line = take_last_number(place, ':').value_or(*last);
        }
        const std::size_t text = message.find(": ", at + word.size());
        if (line && text != std::string_view::npos)
            return ErrorLine{std::string(place), *line, std::string(message.substr(text + 2))};
    }
    return std::nullopt;
}

// In file included from FILE:LINE,
//                  from FILE:LINE:
std::optional<ErrorLine> includer_in(std::string_view message) {
    constexpr std::string_view first = "In file included from ", later = "                 from ";
    if (!message.starts_with(first) && !message.starts_with(later)) return std::nullopt;
    std::string_view place = message.substr(first.size(), message.size() - first.size() - 1);
    const std::optional<u32> line = take_last_number(place, ':');
    return line ? std::optional(ErrorLine{std::string(place), *line}) : std::nullopt;
}

}  // namespace gridlens::compile
