#include "app/views/flow/flow_steps.h"

#include <set>

namespace gridlens::views {
namespace {

using flow::Origin, flow::Value, flow::ValueId;

constexpr ValueId no_value = ~0U;

struct SlotKey {
    u32 array = 0, launch = 0, block = 0, index = 0;
    auto operator<=>(const SlotKey&) const = default;
};

struct RowKey {
    flow::Phase phase;
    u32 level = 1;  ///< 0 is for what the host stores before a launch
    auto operator<=>(const RowKey&) const = default;
};

class StepFinder {
public:
    explicit StepFinder(const FollowedPart& part)
        : part_(part), history_(part.history), facts_(part.history.values().size()) {}

    FlowSteps find(const Control& control) {
        link_values(control);
        for (ValueId value = 0; value < facts_.size(); ++value) {
            if (value % 256 == 0) control.throw_if_cancelled();
            if (history_[value].origin == Origin::Start && facts_[value].previous != no_value) add_host_store(value);
            if (history_[value].origin == Origin::Start || history_[value].origin == Origin::AbsentLane) continue;
            facts_[value].hidden = is_passing(value);
            if (!facts_[value].hidden) add_step(value);
        }
        align_lines();
        add_comparisons();
        FlowSteps steps;
        for (auto& [key, row] : rows_) steps.rows.push_back(std::move(row));
        number_slots(steps);
        return steps;
    }

private:
    struct ValueFacts {
        std::vector<ValueId> operands;
        ValueId previous = no_value, next = no_value;  ///< in the same slot
        ValueId first_user = no_value;
        bool used_by_others = false;  ///< by another thread, or in another phase
        bool hidden = false;
        std::optional<RowKey> row;
        ValueId seen_for = no_value;
    };

    SlotKey slot_key(ValueId id) const {
        const Value& value = history_[id];
        const auto [array, index] = value.element;
        if (flow::outlives_block(history_.arrays()[array])) return {array, 0, 0, index};
        return {array, value.phase.launch, part_.block_of(value.thread, value.phase), index};
    }

    /// Atomics on one element in one phase count as the work of one thread, since their order means nothing.
    static bool is_same_work(const Value& a, const Value& b) {
        const bool are_atomics = a.origin == Origin::Atomic && b.origin == Origin::Atomic && a.element == b.element;
        return a.phase == b.phase && (a.thread == b.thread || are_atomics);
    }

    void link_values(const Control& control) {
        std::map<SlotKey, ValueId> latest;
        for (ValueId value = 0; value < facts_.size(); ++value) {
            if (value % 256 == 0) control.throw_if_cancelled();
            if (history_[value].origin == Origin::AbsentLane) continue;
            if (const auto [entry, fresh] = latest.try_emplace(slot_key(value), value); !fresh) {
                facts_[value].previous = std::exchange(entry->second, value);
                facts_[facts_[value].previous].next = value;
            }
            if (history_[value].origin != Origin::Start) written_.insert(history_[value].element.array);
            facts_[value].operands = history_.operands(value);
            for (const ValueId operand : facts_[value].operands) {
                facts_[operand].first_user = std::min(facts_[operand].first_user, value);
                if (is_same_work(history_[operand], history_[value])) continue;
                facts_[operand].used_by_others = true;
                if (history_[operand].origin != Origin::Start && history_[operand].phase == history_[value].phase)
                    exchanged_.emplace(history_[value].phase, history_[operand].element.array);
            }
        }
    }

    /// Whether the next value of the element only adds another part, such as another field, before any is used.
    bool is_completed_by_next(ValueId value) const {
        const ValueFacts& facts = facts_[value];
        return facts.next != no_value && history_[value].partial && history_[facts.next].partial &&
               facts.first_user > facts.next && is_same_work(history_[value], history_[facts.next]);
    }

    /// Whether the value is replaced before anyone else can see it, as a running sum is. Where threads take each
    /// other's values with no barrier between, every round counts.
    bool is_passing(ValueId value) const {
        const ValueFacts& facts = facts_[value];
        if (facts.next == no_value || history_[value].raced) return false;
        const bool is_exchanged = exchanged_.contains({history_[value].phase, history_[value].element.array});
        return is_completed_by_next(value) ||
               (!facts.used_by_others && !is_exchanged && is_same_work(history_[value], history_[facts.next]));
    }

    /// The whole element that a part belongs to.
    ValueId completed(ValueId value) const {
        while (facts_[value].hidden && is_completed_by_next(value)) value = facts_[value].next;
        return value;
    }

    /// The shown values among `pending`, and among the operands of those that are hidden.
    void gather_operands(FlowStep& step, std::vector<ValueId> pending) {
        while (!pending.empty()) {
            const ValueId part = pending.back();
            pending.pop_back();
            const ValueId whole = completed(part), value = whole < step.value && !facts_[whole].hidden ? whole : part;
            if (std::exchange(facts_[value].seen_for, step.value) == step.value) continue;
            if (history_[value].origin == Origin::AbsentLane) continue;
            if (facts_[value].hidden) {
                pending.insert(pending.end(), facts_[value].operands.begin(), facts_[value].operands.end());
            } else {
                step.operands.push_back(value);
            }
        }
        std::ranges::sort(step.operands);
    }

    /// The first row from `key` on that comes after the value's.
    RowKey after(RowKey key, ValueId value) const {
        const std::optional<RowKey>& row = facts_[value].row;
        return row ? std::max(key, {row->phase, row->level + 1}) : key;
    }

    /// An element has a second Origin::Start value if the host has changed it between two launches.
    void add_host_store(ValueId id) {
        const RowKey key = {{history_[id].phase.launch}, 0};
        facts_[id].row = key;
        rows_[key].push_back({.value = id, .phase = key.phase, .by_host = true});
    }

    void add_step(ValueId id) {
        const Value& value = history_[id];
        FlowStep step = {id,         {},          {},         value.thread,
                         value.line, value.phase, value.time, value.origin == Origin::Atomic ? 1U : 0U};
        std::vector<ValueId> operands = facts_[id].operands;
        ValueId previous = facts_[id].previous;
        for (; previous != no_value && facts_[previous].hidden; previous = facts_[previous].previous) {
            if (completed(previous) == id) operands.push_back(previous);
            if (history_[previous].origin == Origin::Atomic) ++step.atomics;
        }
        gather_operands(step, std::move(operands));
        RowKey key = previous == no_value ? RowKey{value.phase} : after({value.phase}, previous);
        for (const ValueId operand : step.operands) key = after(key, operand);
        facts_[id].row = key;
        rows_[key].push_back(std::move(step));
    }

    /// The next value of the element that is shown.
    ValueId next_shown(ValueId value) const {
        ValueId next = facts_[value].next;
        while (next != no_value && facts_[next].hidden) next = facts_[next].next;
        return next;
    }

    /// Moves the steps of one line in one phase down to the row of the last, where nothing needs them earlier.
    void align_lines() {
        std::map<std::pair<flow::Phase, u32>, RowKey> last_rows;
        std::map<ValueId, RowKey> first_uses;
        for (const auto& [key, row] : rows_) {
            for (const FlowStep& step : row) {
                last_rows[{step.phase, step.line}] = key;
                for (const ValueId operand : step.operands) first_uses.emplace(operand, key);
            }
        }
        for (auto& [key, row] : std::exchange(rows_, {})) {
            for (FlowStep& step : row) {
                const RowKey last = last_rows.at({step.phase, step.line});
                const auto use = first_uses.find(step.value);
                const ValueId next = next_shown(step.value);
                const bool stays =
                    (use != first_uses.end() && use->second <= last) || (next != no_value && facts_[next].row <= last);
                facts_[step.value].row = stays ? key : last;
                rows_[stays ? key : last].push_back(std::move(step));
            }
        }
    }

    /// A comparison in a phase that only reads belongs to the next phase, unless that has comparisons of its own.
    RowKey row_for(const flow::Comparison& comparison, const std::set<flow::Phase>& stores,
                   const std::set<flow::Phase>& compares) const {
        const auto next = stores.lower_bound(comparison.phase);
        const auto next_compares = compares.upper_bound(comparison.phase);
        const bool joins = next != stores.end() && next->launch == comparison.phase.launch &&
                           (next_compares == compares.end() || *next < *next_compares);
        RowKey key = {joins ? *next : comparison.phase};
        for (const ValueId value : comparison.values) key = after(key, completed(value));
        return key;
    }

    void add_comparison(const flow::Comparison& comparison, const RowKey& key, std::vector<FlowStep>& row) {
        const std::array values = {completed(comparison.values[0]), completed(comparison.values[1])};
        for (FlowStep& step : row) {
            const auto is_operand = [&step](ValueId value) { return std::ranges::binary_search(step.operands, value); };
            if (step.thread != comparison.thread ||
                (!step.operands.empty() && std::ranges::none_of(values, is_operand)))
                continue;
            for (const ValueId value : values) {
                if (!is_operand(value) && std::ranges::count(step.compared, value) == 0) step.compared.push_back(value);
            }
        }
        for (std::size_t at = 0; at < values.size(); ++at) {
            const ValueId kept = values.at(at), next = next_shown(kept);
            if (!written_.contains(history_[kept].element.array) || (next != no_value && facts_[next].row <= key))
                continue;
            if (std::ranges::count(row, kept, &FlowStep::value) != 0) continue;
            row.push_back({kept,
                           {kept},
                           {values.at(1 - at)},
                           comparison.thread,
                           comparison.line,
                           comparison.phase,
                           comparison.time,
                           0,
                           true});
        }
    }

    void add_comparisons() {
        std::set<flow::Phase> stores, compares;
        for (const auto& [key, row] : rows_) stores.insert(key.phase);
        for (const flow::Comparison& comparison : history_.comparisons()) compares.insert(comparison.phase);
        const auto is_left_out = [this](ValueId value) {
            return facts_[completed(value)].hidden || history_[value].origin == Origin::AbsentLane;
        };
        for (const flow::Comparison& comparison : history_.comparisons()) {
            if (std::ranges::any_of(comparison.values, is_left_out)) continue;
            const RowKey key = row_for(comparison, stores, compares);
            add_comparison(comparison, key, rows_[key]);
        }
        std::erase_if(rows_, [](const auto& row) { return row.second.empty(); });
    }

    void number_slots(FlowSteps& steps) const {
        std::set<ValueId> shown;
        for (const std::vector<FlowStep>& row : steps.rows) {
            for (const FlowStep& step : row) {
                shown.insert(step.value);
                shown.insert(step.operands.begin(), step.operands.end());
                shown.insert(step.compared.begin(), step.compared.end());
            }
        }
        std::map<SlotKey, u32> slots;
        for (const ValueId value : shown) slots.emplace(slot_key(value), 0);
        std::optional<SlotKey> last;
        for (auto& [key, slot] : slots) {
            slot = static_cast<u32>(steps.track_of.size());
            if (!last || last->array != key.array || last->launch != key.launch)
                steps.tracks.push_back({key.array, slot, 0});
            ++steps.tracks.back().slots;
            steps.track_of.push_back(static_cast<u32>(steps.tracks.size() - 1));
            last = key;
        }
        steps.slot_of.assign(facts_.size(), FlowSteps::not_shown);
        for (const ValueId value : shown) {
            steps.slot_of[value] = slots.at(slot_key(value));
            if (history_[value].origin == Origin::Start && !facts_[value].row) steps.starts.push_back(value);
        }
    }

    const FollowedPart& part_;
    const flow::History& history_;
    std::vector<ValueFacts> facts_;  ///< by ValueId
    std::set<u32> written_;          ///< arrays
    /// The phases and the arrays in which one thread uses what another stored in the same phase.
    std::set<std::pair<flow::Phase, u32>> exchanged_;
    std::map<RowKey, std::vector<FlowStep>> rows_;
};

}  // namespace

FlowSteps steps_of(const FollowedPart& part, const Control& control) { return StepFinder(part).find(control); }

}  // namespace gridlens::views
