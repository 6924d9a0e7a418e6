#include "gpu/capture/format/capture.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"

namespace gridlens::capture {

std::string Ending::labelled_message() const {
    return fmt::format("{}{}", kind == Kind::Hung ? not_judged_label : "", message);
}

findings::Finding reworded(const ProgramFinding& stored, std::span<const findings::Finding> replayed) {
    const auto identity = [](const findings::Finding& each) { return std::tie(each.kind, each.array, each.elements); };
    const auto same = std::ranges::find(replayed, identity(stored.finding), identity);
    if (same == replayed.end()) return stored.finding;
    findings::Finding finding = *same;
    finding.launch = stored.finding.launch;
    if (!stored.finding.cause.empty()) set_cause(finding, stored.finding.cause);
    return finding;
}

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
