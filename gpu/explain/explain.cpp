// Follows a trace through the outline of the source, to learn which units each step ran.
#include "gpu/explain/explain.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "gpu/explain/fold.h"
#include "gpu/explain/wording.h"

namespace gridlens::explain {
namespace {

using Steps = std::span<const TraceStep* const>;

/// One call of one function, inlined or not.
struct Frame {
    u32 depth = 0;
    std::size_t function = 0;
    const source::Passage* passage = nullptr;
    std::vector<const TraceStep*> steps;       ///< in that passage, and not explained yet
    std::vector<std::size_t> expected;         ///< the units that may come next
    std::map<const source::Unit*, u64> loops;  ///< those that it is in, with their Line::loop_run
};

/// Units up to and including a Check, and the steps that ran them.
struct Leg {
    std::vector<const source::Unit*> units;
    Steps steps;
    std::optional<bool> condition;
};

struct Route {
    std::vector<Leg> legs;
    std::vector<std::size_t> next;
};

bool is_inside(const source::Passage& passage, std::size_t unit) { return passage.begin <= unit && unit < passage.end; }

class Follower {
public:
    Follower(std::string_view source, const LaunchShape& shape, const ThreadTrace& trace)
        : outline_(source::outline_of(source)), shape_(shape), trace_(trace) {}

    std::vector<Line> follow() {
        for (const TraceStep& step : trace_.steps) {
            if (trace_.steps_left_out != 0 && &step == &trace_.steps[trace_.steps.size() / 2]) skip_gap(step);
            take(step);
        }
        for (; !frames_.empty(); frames_.pop_back()) finish_passage(frames_.back(), nullptr);
        // A statement is explained when it is complete, which is after the functions that it calls.
        std::ranges::stable_sort(lines_, {}, &Placed::step);
        if (trace_.state == ThreadState::Masked) {
            const auto last = std::ranges::find(lines_.rbegin(), lines_.rend(), true, &Placed::turns_away);
            if (last != lines_.rend()) last->line.explanation.stopped = true;
        }
        std::vector<Line> lines;
        lines.reserve(lines_.size());
        for (Placed& placed : lines_) lines.push_back(std::move(placed.line));
        return lines;
    }

private:
    struct Placed {
        Line line;
        const TraceStep* step = nullptr;
        bool turns_away = false;
    };

    /// The passage that the gap cuts into is dropped on both sides, since half of it would be misread.
    void skip_gap(const TraceStep& first_after) {
        for (Frame& frame : frames_) {
            if (&frame == &frames_.back()) finish_passage(frame, nullptr);
            frame.steps.clear();
            frame.expected.clear();
        }
        lines_.push_back({.step = &first_after});
        resuming_ = true;
    }

    void take(const TraceStep& step) {
        const source::Passage* passage = outline_.passage_at(step.line);
        if (passage == nullptr) {
            // A heading or a closing brace still shows that deeper calls are over.
            for (; !frames_.empty() && frames_.back().depth > step.depth; frames_.pop_back())
                finish_passage(frames_.back(), nullptr);
            return;
        }
        const auto is_own = [&](const Frame& frame) {
            return frame.depth == step.depth && frame.function == passage->function;
        };
        const bool returns = std::ranges::any_of(frames_, is_own);
        for (; !frames_.empty() && (returns ? !is_own(frames_.back()) : frames_.back().depth > step.depth);
             frames_.pop_back()) {
            finish_passage(frames_.back(), nullptr);
        }
        if (!returns) frames_.push_back({.depth = step.depth, .function = passage->function});
        Frame& frame = frames_.back();
        // nvcc may go back to an earlier line of a statement just to move registers.
        const bool idle = step.before == step.after && step.accesses.empty() && !step.condition;
        if (idle && frame.passage != nullptr && passage < frame.passage) {
            finish_passage(frame, &step);
            const auto is_next = [&](std::size_t unit) { return is_inside(*passage, unit); };
            if (!frame.expected.empty() && std::ranges::none_of(frame.expected, is_next)) return;
        }
        if (frame.passage != passage) finish_passage(frame, &step);
        frame.passage = passage;
        frame.steps.push_back(&step);
    }

    /// The nearest unit of the passage that can follow those expected. Units in between had no code.
    std::size_t entry_of(const source::Passage& passage, const std::vector<std::size_t>& expected) const {
        std::deque<std::size_t> queue(expected.begin(), expected.end());
        for (std::set<std::size_t> seen; !queue.empty(); queue.pop_front()) {
            if (is_inside(passage, queue.front())) return queue.front();
            if (!seen.insert(queue.front()).second) continue;
            const source::Unit& unit = outline_.units[queue.front()];
            for (const auto* way : {&unit.next, &unit.otherwise}) queue.insert(queue.end(), way->begin(), way->end());
        }
        return passage.begin;
    }

    /// The way through a passage that uses up its steps' conditions exactly; none if there is no such way.
    /// A `?:` branches just as an `if` does, so a trace may or may not give its outcome as a condition.
    std::optional<Route> route_through(const source::Passage& passage, std::size_t at, Steps steps,
                                       bool choices_count) const {
        std::vector<std::size_t> tests;
        for (std::size_t step = 0; step < steps.size(); ++step) {
            if (steps[step]->condition) tests.push_back(step);
        }
        const auto stays = [&](const std::vector<std::size_t>& way) {
            return std::ranges::any_of(way, [&](std::size_t unit) { return is_inside(passage, unit); });
        };
        Route route{.legs = {{}}, .next = {at}};
        std::size_t test = 0, first_step = 0;
        while (stays(route.next)) {
            Leg& leg = route.legs.back();
            if (route.next.size() != 1 || leg.units.size() > passage.end - passage.begin) return std::nullopt;
            const source::Unit& unit = outline_.units[route.next[0]];
            leg.units.push_back(&unit);
            route.next = unit.next;
            if (choices_count) test += std::ranges::count(unit.tokens, "?", &source::Token::text);
            if (unit.kind != source::Unit::Kind::Check) continue;
            const bool is_last = !stays(unit.next) && !stays(unit.otherwise);
            if (test >= tests.size()) {
                if (!is_last) return std::nullopt;
                route.next.insert(route.next.end(), unit.otherwise.begin(), unit.otherwise.end());
                break;
            }
            if (is_last) test = tests.size() - 1;  // any others are hidden in macros
            leg.condition = steps[tests[test]]->condition;
            leg.steps = steps.subspan(first_step, tests[test] + 1 - first_step);
            first_step = tests[test++] + 1;
            if (leg.condition == false) route.next = unit.otherwise;
            route.legs.emplace_back();
        }
        route.legs.back().steps = steps.subspan(first_step);
        if (route.legs.size() > 1 && test != tests.size()) return std::nullopt;
        return route;
    }

    void finish_passage(Frame& frame, const TraceStep* following) {
        if (frame.steps.empty()) return;
        const source::Passage& passage = *frame.passage;
        const std::size_t entry = entry_of(passage, frame.expected);
        std::optional<Route> route = route_through(passage, entry, frame.steps, false);
        if (!route) route = route_through(passage, entry, frame.steps, true);
        if (!route || std::exchange(resuming_, false)) route = lost_route(passage, frame.steps);
        for (const Leg& leg : route->legs) explain_leg(frame, leg, following);
        frame.expected = route->next;
        frame.steps.clear();
    }

    /// No units, so that only bare facts are given; any way out of the passage may follow.
    Route lost_route(const source::Passage& passage, Steps steps) const {
        Route route{.legs = {{.steps = steps}}};
        for (std::size_t at = passage.begin; at < passage.end; ++at) {
            for (const auto* way : {&outline_.units[at].next, &outline_.units[at].otherwise}) {
                std::ranges::copy_if(*way, std::back_inserter(route.next),
                                     [&](std::size_t unit) { return !is_inside(passage, unit); });
            }
        }
        return route;
    }

    void explain_leg(Frame& frame, const Leg& leg, const TraceStep* following) {
        const source::Tokens first = outline_.units[frame.passage->begin].tokens,
                             last = outline_.units[frame.passage->end - 1].tokens;
        Stretch stretch{
            .units = leg.units, .tokens = {first.data(), last.data() + last.size()}, .condition = leg.condition};
        // A `return` or a plain copy after a check on its line has no step of its own.
        const TraceStep* end = leg.steps.empty() ? frame.steps.back() : leg.steps.back();
        stretch.before = leg.steps.empty() ? end->after : leg.steps.front()->before;
        stretch.after =
            leg.steps.empty() && following != nullptr && !leg.units.empty() ? following->before : end->after;
        for (const TraceStep* step : leg.steps) {
            stretch.accesses.insert(stretch.accesses.end(), step->accesses.begin(), step->accesses.end());
        }
        for (Explanation& explanation : word(stretch, outline_.constants, shape_, trace_.thread)) {
            lines_.push_back({{std::move(explanation)}, end});
        }
        for (const source::Unit* unit : leg.units) {
            std::erase_if(frame.loops, [&](const auto& loop) {
                return unit < &outline_.units[loop.first->loop_begin] ||
                       unit > &outline_.units[loop.first->loop_end - 1];
            });
        }
        if (leg.condition) note_check(frame, *leg.units.back(), *leg.condition, lines_.back());
    }

    void note_check(Frame& frame, const source::Unit& check, bool held, Placed& placed) {
        const bool leaves = check.next.size() == 1 && outline_.units[check.next[0]].kind == source::Unit::Kind::Jump;
        placed.turns_away = held == leaves;
        if (!check.is_loop()) return;
        const auto [loop, is_first_test] = frame.loops.try_emplace(&check, ++loop_runs_);
        placed.line.loop_run = loop->second;
        placed.turns_away = is_first_test && !held;
        if (!held) frame.loops.erase(loop);
    }

    source::Outline outline_;
    const LaunchShape& shape_;
    const ThreadTrace& trace_;
    std::vector<Frame> frames_;
    std::vector<Placed> lines_;
    u64 loop_runs_ = 0;
    bool resuming_ = false;
};

}  // namespace

std::string Explanation::text() const {
    std::string whole;
    for (const Piece& piece : pieces) whole += piece.text;
    return whole;
}

std::vector<Explanation> explain(std::string_view source, const LaunchShape& shape, const ThreadTrace& trace) {
    return fold(Follower(source, shape, trace).follow());
}

}  // namespace gridlens::explain
