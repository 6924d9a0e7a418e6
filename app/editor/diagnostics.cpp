#include "app/editor/diagnostics.h"

#include <charconv>
#include <filesystem>
#include <optional>

#include "gpu/base/text.h"
#include "gpu/source/directives.h"

namespace gridlens::editor {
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

// nvcc's front end: FILE(LINE): error: TEXT        its preprocessor: FILE:LINE:COLUMN: fatal error: TEXT
std::optional<Diagnostic> error_in(std::string_view message) {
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
            return Diagnostic{std::string(place), *line, std::string(message.substr(text + 2))};
    }
    return std::nullopt;
}

}  // namespace

std::vector<Diagnostic> diagnostics_of(std::string_view messages, std::string_view name, std::string_view source) {
    std::vector<Diagnostic> errors;
    for (const std::string& message : split(messages, '\n')) {
        std::optional<Diagnostic> error = error_in(message);
        if (!error) continue;
        if (error->file == name) {
            error->file.clear();
            error->source_line = error->line;
        } else {
            const std::filesystem::path header = std::filesystem::path(error->file).filename();
            for (const source::Include& include : source::includes_in(source)) {
                if (std::filesystem::path(include.name).filename() == header) error->source_line = include.line;
            }
        }
        errors.push_back(std::move(*error));
    }
    return errors;
}

}  // namespace gridlens::editor
