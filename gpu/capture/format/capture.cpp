#include "gpu/capture/format/capture.h"

#include <fmt/format.h>

#include "gpu/base/text.h"

namespace gridlens::capture {

std::string place_text(const Capture& capture, FileLine where) {
    return where.line == 0 ? "" : fmt::format("{}:{}", capture.files.at(where.file).name, where.line);
}

std::string on_line_text(const Capture& capture, FileLine where) {
    if (where.line == 0) return "";
    return fmt::format(" on line {}{}", where.line,
                       capture.files.size() == 1 ? "" : " of " + capture.files.at(where.file).name);
}

std::string line_text(const Capture& capture, FileLine where) {
    if (where.line == 0) return "";
    std::string_view rest = capture.files.at(where.file).text;
    for (u32 line = 1; line < where.line && !rest.empty(); ++line) {
        rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    }
    return std::string(trimmed(rest.substr(0, rest.find('\n'))));
}

}  // namespace gridlens::capture
