#include "gpu/capture/format/folded_calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"

namespace gridlens::capture {

std::vector<FoldedCalls> folded_calls(const Capture& capture) {
    std::vector<FoldedCalls> all;
    const Call* before = nullptr;
    for (std::size_t number = 0; number < capture.calls.size(); before = &capture.calls[number++]) {
        const Call& call = capture.calls[number];
        if (before == nullptr || call.library.empty() || call.library != before->library || call.where != before->where)
            all.push_back({.first = number});
        all.back().end = number + 1;
        all.back().launches += call.launch ? 1 : 0;
    }
    return all;
}

std::string contents_text(const FoldedCalls& folded) {
    const std::size_t others = folded.end - folded.first - folded.launches;
    if (folded.launches == 0) return counted(others, "call");
    const std::string launches = fmt::format("{} launch{}", grouped(folded.launches), folded.launches == 1 ? "" : "es");
    return others == 0 ? launches : fmt::format("{} and {}", launches, counted(others, "other call"));
}

std::string library_launches_text(const Capture& capture) {
    constexpr std::size_t most_lines = 40;
    std::vector<std::pair<const Call*, std::size_t>> callers;  // each with its number of launches
    for (const CapturedLaunch& launch : capture.launches) {
        const Call& call = capture.calls[launch.call];
        if (call.library.empty()) continue;
        const auto known = std::ranges::find_if(callers, [&call](const auto& caller) {
            return caller.first->where == call.where && caller.first->library == call.library;
        });
        ++(known == callers.end() ? callers.emplace_back(&call, 0) : *known).second;
    }
    std::string text = callers.empty() ? "" : "\n";
    for (const auto& [call, launches] : std::span(callers).first(std::min(callers.size(), most_lines))) {
        text += fmt::format("{}{}: {}\n", call->library, on_line_text(capture, call->where),
                            contents_text({0, launches, launches}));
    }
    if (callers.size() > most_lines) text += "There are more; --report lists them all.\n";
    return text;
}

}  // namespace gridlens::capture
