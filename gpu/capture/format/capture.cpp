#include "gpu/capture/format/capture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/findings/kinds.h"
#include "gpu/source/tokens.h"

namespace gridlens::capture {
namespace {

/// "a, b and c".
std::string enumerated(const std::vector<std::string>& items, std::string_view last_link = "and") {
    if (items.size() == 1) return items[0];
    return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), last_link, items.back());
}

}  // namespace

std::string Ending::labelled_message() const {
    return fmt::format("{}{}", kind == Kind::Hung ? not_judged_label : "", message);
}

findings::Finding reworded(const ProgramFinding& stored, std::span<const findings::Finding> replayed) {
    const auto identity = [](const findings::Finding& each) {
        return std::tie(each.kind, each.array, each.elements, each.line);
    };
    const auto same = std::ranges::find(replayed, identity(stored.finding), identity);
    if (same == replayed.end()) return stored.finding;
    findings::Finding finding = *same;
    finding.launch = stored.finding.launch;
    if (!stored.finding.cause.empty()) set_cause(finding, stored.finding.cause);
    return finding;
}

std::string gpu_launches_text(const Capture& capture) {
    constexpr std::size_t most_named = 8;
    std::vector<std::string> numbers, had, lacked;
    std::string_view device;
    for (std::size_t number = 0; number < capture.launches.size(); ++number) {
        if (capture.launches[number].device.empty()) continue;
        numbers.push_back(std::to_string(number));
        device = capture.launches[number].device;
    }
    const std::size_t count = numbers.size();
    if (count == 0) return {};
    numbers.resize(std::min(count, most_named));
    if (count > most_named) numbers.push_back(grouped(count - most_named) + " more");
    for (const findings::KindRow& kind : findings::all_kinds()) {
        if (kind.checked_by == findings::CheckedBy::Program) continue;
        (kind.checked_by == findings::CheckedBy::AnyEngine ? had : lacked).emplace_back(kind.name);
    }
    return fmt::format(
        "{} {} ran on the {}, and not in the simulator. {} checked only for {}, and not for {}. For every check, "
        "choose "
        "a smaller size, or give --engine cpu and wait.",
        count == 1 ? "Launch" : "Launches", enumerated(numbers), device, count == 1 ? "It was" : "They were",
        enumerated(had), enumerated(lacked, "or"));
}

std::string not_judged_text(const Capture& capture) {
    const std::string on_gpu = gpu_launches_text(capture);
    return capture.ending.message + (capture.ending.message.empty() || on_gpu.empty() ? "" : " ") + on_gpu;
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
