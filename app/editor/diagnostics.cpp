#include "app/editor/diagnostics.h"

#include <filesystem>

#include "gpu/base/text.h"
#include "gpu/compile/messages.h"
#include "gpu/source/directives.h"

namespace gridlens::editor {

std::vector<Diagnostic> diagnostics_of(std::string_view messages, std::string_view name, std::string_view source) {
    std::vector<Diagnostic> errors;
    for (const std::string& message : split(messages, '\n')) {
        const std::optional<compile::ErrorLine> found = compile::error_in(message);
        if (!found) continue;
        Diagnostic& error = errors.emplace_back(Diagnostic{found->file, found->line, found->text});
        if (error.file == name) {
            error.file.clear();
            error.source_line = error.line;
        } else {
            const std::filesystem::path header = std::filesystem::path(error.file).filename();
            for (const source::Include& include : source::includes_in(source)) {
                if (std::filesystem::path(include.name).filename() == header) error.source_line = include.line;
            }
        }
    }
    return errors;
}

}  // namespace gridlens::editor
