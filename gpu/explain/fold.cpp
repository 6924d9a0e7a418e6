#include "gpu/explain/fold.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "gpu/base/text.h"

namespace gridlens::explain {
namespace {

constexpr std::size_t first_turns = 2, first_lines = 28, last_lines = 16;

Explanation remark(std::string text) { return {.pieces = {{"… " + std::move(text), Role::Remark}}}; }

/// Lines up to `end` that give way to a remark.
struct Cut {
    std::size_t end = 0;
    u64 turns = 0;
};

/// By the line where each begins. A turn lasts from one test of its loop to the next.
std::map<std::size_t, Cut> loop_cuts(const std::vector<TracedLine>& lines, std::size_t precious) {
    std::map<u64, std::vector<std::size_t>> runs;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (lines[at].loop_run != 0) runs[lines[at].loop_run].push_back(at);
    }
    std::map<std::size_t, Cut> cuts;
    for (auto& [run, tests] : runs) {
        if (lines[tests.back()].explanation.condition == false) tests.pop_back();
        std::size_t first = first_turns;
        for (std::size_t turn = first; turn < tests.size(); ++turn) {
            const bool kept = turn + 1 == tests.size() || (tests[turn] <= precious && precious < tests[turn + 1]);
            if (!kept) continue;
            if (turn >= first + 2) cuts[tests[first]] = {tests[turn], turn - first};
            first = turn + 1;
        }
    }
    return cuts;
}

bool is_precious(const Explanation& line) { return line.out_of_bounds || line.stopped; }

std::vector<Explanation> without_middle(const std::vector<Explanation>& lines) {
    if (lines.size() <= first_lines + last_lines + 2) return lines;
    const auto precious = std::ranges::find_if(lines, is_precious);
    std::vector<Explanation> kept;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        if (line < lines.begin() + first_lines || line >= lines.end() - last_lines || line == precious) {
            kept.push_back(*line);
        } else if (kept.back().line != 0) {
            kept.push_back(remark("more steps"));
        } else {
            kept.back() = remark("more steps");
        }
    }
    return kept;
}

}  // namespace

std::vector<Explanation> abridged(std::vector<Explanation> lines, std::size_t most) {
    most = std::max<std::size_t>(most, 3);
    if (lines.size() <= most) return lines;
    const auto first = lines.begin() + static_cast<i64>(most / 2),
               end = first + static_cast<i64>(lines.size() - most + 1);
    // A remark stands for any number of lines, so a count that took it for one would be wrong.
    const bool countable = std::ranges::find(first, end, 0U, &Explanation::line) == end;
    *first = remark(countable ? fmt::format("{} more lines", end - first) : "many more steps");
    lines.erase(first + 1, end);
    return lines;
}

std::vector<Explanation> fold(const std::vector<TracedLine>& lines) {
    const auto precious = std::ranges::find_if(lines, is_precious, &TracedLine::explanation);
    const std::map<std::size_t, Cut> cuts = loop_cuts(lines, precious - lines.begin());
    const auto is_gap = [](const TracedLine& line) { return line.explanation.pieces.empty(); };
    std::vector<Explanation> kept;
    for (std::size_t at = 0; at < lines.size();) {
        const auto cut = cuts.find(at);
        if (cut == cuts.end()) {
            kept.push_back(is_gap(lines[at]) ? remark("many more steps") : lines[at].explanation);
            ++at;
            continue;
        }
        const bool uncounted = std::ranges::any_of(std::span(lines).subspan(at, cut->second.end - at), is_gap);
        kept.push_back(
            remark(fmt::format("{} more times round the loop", uncounted ? "many" : grouped(cut->second.turns))));
        at = cut->second.end;
    }
    return without_middle(kept);
}

}  // namespace gridlens::explain
