#include "gpu/capture/format/capture.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/source/tokens.h"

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

void sort_by_call(std::vector<ProgramFinding>& findings) {
    std::ranges::stable_sort(findings, {}, [](const ProgramFinding& found) { return found.call.value_or(SIZE_MAX); });
}

std::string place_text(const Capture& capture, FileLine where) {
    return where.line == 0 ? "" : fmt::format("{}:{}", capture.files.at(where.file).name, where.line);
}

std::string on_line_text(std::span<const TextFile> files, FileLine where) {
    if (where.line == 0) return "";
    return fmt::format(" on line {}{}", where.line, files.size() == 1 ? "" : " of " + files[where.file].name);
}

std::string line_text(std::span<const TextFile> files, FileLine where) {
    return std::string(trimmed(source::line_text(files[where.file].text, where.line)));
}

}  // namespace gridlens::capture
