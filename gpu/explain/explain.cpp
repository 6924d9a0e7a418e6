// Follows a trace through the outline of the source, to learn which clauses each step ran, and folds the lines.
#include "gpu/explain/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/explain/wording.h"

namespace gridlens::explain {
namespace {

using source::Clause;
using Steps = std::span<const TraceStep* const>;

struct TracedLine {
    Explanation explanation;
    u64 loop_run = 0;  ///< for a loop's check: a number shared by its tests from entering the loop to leaving it
    const TraceStep* step = nullptr;
    bool turns_away = false;  ///< the line is a check that kept the thread from the code that it guards
};

/// One call of one function, inlined or not.
struct CallFrame {
    u32 depth = 0;
    std::size_t function = 0;
    const source::LineGroup* group = nullptr;
    std::vector<const TraceStep*> steps;  ///< in that group, and not explained yet
    std::vector<std::size_t> expected;    ///< the clauses that may come next
    std::map<const Clause*, u64> loops;   ///< those that it is in, with their TracedLine::loop_run
};

/// Clauses up to and including a Check, and the steps that ran them.
struct Leg {
    std::vector<const Clause*> clauses;
    Steps steps;
    std::optional<bool> condition;
};

struct Route {
    std::vector<Leg> legs;
    std::vector<std::size_t> next;
};

bool is_inside(const source::LineGroup& group, std::size_t clause) {
    return group.begin <= clause && clause < group.end;
}

class TraceFollower {
public:
    TraceFollower(std::string_view source, const LaunchShape& shape, const ThreadTrace& trace)
        : outline_(source::outline_of(source)), shape_(shape), trace_(trace) {}

    std::vector<TracedLine> follow() {
        for (const TraceStep& step : trace_.steps) {
            if (trace_.steps_left_out != 0 && &step == &trace_.steps[trace_.steps.size() / 2]) skip_gap(step);
            take(step);
        }
        if (trace_.next) drop_unfinished(*trace_.next);
        for (; !frames_.empty(); frames_.pop_back()) finish_group(frames_.back(), nullptr);
        // A statement is explained when it is complete, which is after the functions that it calls.
        std::ranges::stable_sort(lines_, {}, &TracedLine::step);
        if (trace_.state == ThreadState::Masked && !trace_.next) {
            const auto last = std::ranges::find(lines_.rbegin(), lines_.rend(), true, &TracedLine::turns_away);
            if (last != lines_.rend()) last->explanation.stopped = true;
        }
        return std::move(lines_);
    }

private:
    /// The group that the gap cuts into is dropped on both sides, since half of it would be misread.
    void skip_gap(const TraceStep& first_after) {
        for (CallFrame& frame : frames_) {
            if (&frame == &frames_.back()) finish_group(frame, nullptr);
            frame.steps.clear();
            frame.expected.clear();
        }
        lines_.push_back({.step = &first_after});
        resuming_ = true;
    }

    /// Leaves out the statements that the thread is in the middle of, since they have no results yet.
    void drop_unfinished(const NextStep& next) {
        if (frames_.empty()) return;
        for (CallFrame& caller : std::span(frames_).first(frames_.size() - 1)) caller.steps.clear();
        CallFrame& frame = frames_.back();
        if (frame.steps.empty()) return;
        const source::LineGroup* group = outline_.group_at(next.line);
        const auto is_own = [&](const CallFrame& any) {
            return any.depth == next.depth && any.function == group->function;
        };
        const bool calls = next.depth > frame.depth || (group != nullptr && std::ranges::none_of(frames_, is_own));
        const bool goes_on = group == frame.group && next.line != frame.steps.back()->line;
        if (calls || goes_on) frame.steps.clear();
    }

    void take(const TraceStep& step) {
        const source::LineGroup* group = outline_.group_at(step.line);
        const auto is_own = [&](const CallFrame& frame) {
            return frame.depth == step.depth && frame.function == group->function;
        };
        const bool returns = group != nullptr && std::ranges::any_of(frames_, is_own);
        for (; !frames_.empty() && (returns ? !is_own(frames_.back()) : frames_.back().depth > step.depth);
             frames_.pop_back()) {
            finish_group(frames_.back(), nullptr);
        }
        if (group == nullptr) return;  // a heading or a closing brace only shows that deeper calls are over
        if (!returns) frames_.push_back({.depth = step.depth, .function = group->function});
        CallFrame& frame = frames_.back();
        // nvcc may go back to an earlier line of a statement just to move registers.
        const bool idle =
            step.before == step.after && step.accesses.empty() && step.shuffles.empty() && !step.condition;
        if (idle && frame.group != nullptr && group < frame.group) {
            finish_group(frame, &step);
            const auto is_next = [&](std::size_t clause) { return is_inside(*group, clause); };
            if (!frame.expected.empty() && std::ranges::none_of(frame.expected, is_next)) return;
        }
        if (frame.group != group) finish_group(frame, &step);
        frame.group = group;
        frame.steps.push_back(&step);
    }

    /// The nearest clause of the group that can follow those expected. Clauses in between had no code.
    std::size_t entry_of(const source::LineGroup& group, const std::vector<std::size_t>& expected) const {
        std::deque<std::size_t> queue(expected.begin(), expected.end());
        for (std::set<std::size_t> seen; !queue.empty(); queue.pop_front()) {
            if (is_inside(group, queue.front())) return queue.front();
            if (!seen.insert(queue.front()).second) continue;
            const Clause& clause = outline_.clauses[queue.front()];
            for (const auto* way : {&clause.next, &clause.otherwise})
                queue.insert(queue.end(), way->begin(), way->end());
        }
        return group.begin;
    }

    /// The way through a group that uses up its steps' conditions exactly; none if there is no such way.
    /// A `?:` branches just as an `if` does, so a trace may or may not give its outcome as a condition.
    std::optional<Route> route_through(const source::LineGroup& group, std::size_t at, Steps steps,
                                       bool choices_count) const {
        std::vector<std::size_t> tests;
        for (std::size_t step = 0; step < steps.size(); ++step) {
            if (steps[step]->condition) tests.push_back(step);
        }
        const auto stays = [&](const std::vector<std::size_t>& way) {
            return std::ranges::any_of(way, [&](std::size_t clause) { return is_inside(group, clause); });
        };
        Route route{.legs = {{}}, .next = {at}};
        std::size_t test = 0, first_step = 0;
        while (stays(route.next)) {
            Leg& leg = route.legs.back();
            if (route.next.size() != 1 || leg.clauses.size() > group.end - group.begin) return std::nullopt;
            const Clause& clause = outline_.clauses[route.next[0]];
            leg.clauses.push_back(&clause);
            route.next = clause.next;
            if (choices_count) test += std::ranges::count(clause.tokens, "?", &source::Token::text);
            if (clause.kind != Clause::Kind::Check) continue;
            const bool is_last = !stays(clause.next) && !stays(clause.otherwise);
            if (test >= tests.size()) {
                if (!is_last) return std::nullopt;
                route.next.insert(route.next.end(), clause.otherwise.begin(), clause.otherwise.end());
                break;
            }
            if (is_last) test = tests.size() - 1;  // any others are hidden in macros
            leg.condition = steps[tests[test]]->condition;
            leg.steps = steps.subspan(first_step, tests[test] + 1 - first_step);
            first_step = tests[test++] + 1;
            if (leg.condition == false) route.next = clause.otherwise;
            route.legs.emplace_back();
        }
        route.legs.back().steps = steps.subspan(first_step);
        if (route.legs.size() > 1 && test != tests.size()) return std::nullopt;
        return route;
    }

    void finish_group(CallFrame& frame, const TraceStep* following) {
        if (frame.steps.empty()) return;
        const source::LineGroup& group = *frame.group;
        const std::size_t entry = entry_of(group, frame.expected);
        std::optional<Route> route = route_through(group, entry, frame.steps, false);
        if (!route) route = route_through(group, entry, frame.steps, true);
        if (!route || std::exchange(resuming_, false)) route = lost_route(group, frame.steps);
        for (const Leg& leg : route->legs) explain_leg(frame, leg, following);
        frame.expected = route->next;
        frame.steps.clear();
    }

    /// No clauses, so that only bare facts are given; any way out of the group may follow.
    Route lost_route(const source::LineGroup& group, Steps steps) const {
        Route route{.legs = {{.steps = steps}}};
        for (std::size_t at = group.begin; at < group.end; ++at) {
            for (const auto* way : {&outline_.clauses[at].next, &outline_.clauses[at].otherwise}) {
                std::ranges::copy_if(*way, std::back_inserter(route.next),
                                     [&](std::size_t clause) { return !is_inside(group, clause); });
            }
        }
        return route;
    }

    void explain_leg(CallFrame& frame, const Leg& leg, const TraceStep* following) {
        const source::Tokens first = outline_.clauses[frame.group->begin].tokens,
                             last = outline_.clauses[frame.group->end - 1].tokens;
        Segment segment{
            .clauses = leg.clauses, .tokens = {first.data(), last.data() + last.size()}, .condition = leg.condition};
        // A `return` or a plain copy after a check on its line has no step of its own.
        const TraceStep* end = leg.steps.empty() ? frame.steps.back() : leg.steps.back();
        segment.before = leg.steps.empty() ? end->after : leg.steps.front()->before;
        segment.after =
            leg.steps.empty() && following != nullptr && !leg.clauses.empty() ? following->before : end->after;
        for (const TraceStep* step : leg.steps) {
            segment.accesses.insert(segment.accesses.end(), step->accesses.begin(), step->accesses.end());
            segment.shuffles.insert(segment.shuffles.end(), step->shuffles.begin(), step->shuffles.end());
        }
        for (Explanation& explanation : explain_segment(segment, outline_.constants, shape_, trace_.thread)) {
            lines_.push_back({.explanation = std::move(explanation), .step = end});
        }
        for (const Clause* clause : leg.clauses) {
            std::erase_if(frame.loops, [&](const auto& loop) {
                return clause < &outline_.clauses[loop.first->loop_begin] ||
                       clause > &outline_.clauses[loop.first->loop_end - 1];
            });
        }
        if (leg.condition) note_check(frame, *leg.clauses.back(), *leg.condition, lines_.back());
    }

    void note_check(CallFrame& frame, const Clause& check, bool held, TracedLine& line) {
        const bool leaves = check.next.size() == 1 && outline_.clauses[check.next[0]].kind == Clause::Kind::Jump;
        line.turns_away = held == leaves;
        if (!check.is_loop()) return;
        const auto [loop, is_first_test] = frame.loops.try_emplace(&check, ++loop_runs_);
        line.loop_run = loop->second;
        line.turns_away = is_first_test && !held;
        if (!held) frame.loops.erase(loop);
    }

    source::Outline outline_;
    const LaunchShape& shape_;
    const ThreadTrace& trace_;
    std::vector<CallFrame> frames_;
    std::vector<TracedLine> lines_;
    u64 loop_runs_ = 0;
    bool resuming_ = false;
};

constexpr std::size_t first_iterations = 2, first_lines = 28, last_lines = 16;

Explanation remark(std::string text) { return {.pieces = {{"… " + std::move(text), Role::Remark}}}; }

/// Lines up to `end` that give way to a remark.
struct Cut {
    std::size_t end = 0;
    u64 iterations = 0;
};

/// By the line where each begins. An iteration lasts from one test of its loop to the next.
std::map<std::size_t, Cut> loop_cuts(const std::vector<TracedLine>& lines, std::size_t staying) {
    std::map<u64, std::vector<std::size_t>> runs;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (lines[at].loop_run != 0) runs[lines[at].loop_run].push_back(at);
    }
    std::map<std::size_t, Cut> cuts;
    for (auto& [run, tests] : runs) {
        if (lines[tests.back()].explanation.condition == false) tests.pop_back();
        std::size_t first = first_iterations;
        for (std::size_t iteration = first; iteration < tests.size(); ++iteration) {
            const bool kept =
                iteration + 1 == tests.size() || (tests[iteration] <= staying && staying < tests[iteration + 1]);
            if (!kept) continue;
            if (iteration >= first + 2) cuts[tests[first]] = {tests[iteration], iteration - first};
            first = iteration + 1;
        }
    }
    return cuts;
}

bool must_stay(const Explanation& line) { return line.out_of_bounds || line.stopped; }

std::vector<Explanation> without_middle(const std::vector<Explanation>& lines) {
    if (lines.size() <= first_lines + last_lines + 2) return lines;
    const auto staying = std::ranges::find_if(lines, must_stay);
    std::vector<Explanation> kept;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        if (line < lines.begin() + first_lines || line >= lines.end() - last_lines || line == staying) {
            kept.push_back(*line);
        } else {
            if (kept.back().line == 0) kept.pop_back();  // one remark stands for its neighbour too
            kept.push_back(remark("more steps"));
        }
    }
    return kept;
}

/// Keeps the first two iterations of each loop and the last, and then the start and end of the whole. The first
/// out-of-bounds line and the check that stopped the thread always stay. An empty line marks a gap in the trace.
std::vector<Explanation> fold(const std::vector<TracedLine>& lines) {
    const auto staying = std::ranges::find_if(lines, must_stay, &TracedLine::explanation);
    const std::map<std::size_t, Cut> cuts = loop_cuts(lines, staying - lines.begin());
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
            remark(fmt::format("{} more times round the loop", uncounted ? "many" : grouped(cut->second.iterations))));
        at = cut->second.end;
    }
    return without_middle(kept);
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

std::vector<Explanation> latest(std::vector<Explanation> lines, std::size_t most) {
    most = std::max<std::size_t>(most, 3);
    if (lines.size() <= most) return lines;
    lines.erase(lines.begin(), lines.end() - static_cast<i64>(most));
    if (lines[1].line == 0) lines.erase(lines.begin());  // one remark stands for its neighbour too
    lines[0] = remark("earlier steps");
    return lines;
}

std::string Explanation::text() const {
    std::string whole;
    for (const Piece& piece : pieces) whole += piece.text;
    return whole;
}

std::vector<Explanation> explain(std::string_view source, const LaunchShape& shape, const ThreadTrace& trace) {
    return fold(TraceFollower(source, shape, trace).follow());
}

}  // namespace gridlens::explain
