#include "gpu/sim/trackers/lost_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpu/sim/trackers/label_graph.h"

namespace gridlens::sim {
namespace {

/// A block that takes longer than this is given up.
constexpr u64 most_ops_for_lost_values = u64{1} << 17;
/// A block reduces if it has one result, or this many values for each.
constexpr u64 least_values_for_result = 8;

class LostValueTracker final : public TaintTracker {
public:
    explicit LostValueTracker(const LaunchStart& start) : TaintTracker(start, most_ops_for_lost_values) {}

    /// Call this after the block has run.
    std::optional<LostValues> lost() {
        std::vector<bool> delivered(labels_.end());
        while (!results_.empty()) {
            const Label label = results_.back();
            results_.pop_back();
            labels_.visit(label, delivered, [this](Label part) {
                for (auto [next, end] = compared_.equal_range(part); next != end; ++next)
                    results_.push_back(next->second);
            });
        }
        std::map<u32, Tally> tallies;  // by array
        for (Label label = 1; label < passed_.size() && label < labels_.end(); ++label) {
            const Load* const load = labels_.leaf(label);
            if (load == nullptr || !passed_[label]) continue;
            Tally& tally = tallies[load->array];
            ++tally.passed;
            if (delivered[label]) {
                tally.last_delivered = std::max(tally.last_delivered, load->index);
                continue;
            }
            ++tally.lost;
            if (!load->combined) tally.first_untouched = std::min(tally.first_untouched, load->index);
            if (tally.example == 0 || load->index < labels_.leaf(tally.example)->index) tally.example = label;
        }
        for (const auto& [array, tally] : tallies) {
            if (!is_broken_reduction(tally)) continue;
            const Load& example = *labels_.leaf(tally.example);
            return LostValues{executor().arrays()[array].name, tally.lost, tally.passed, example.index, example.line,
                              last_place_of(tally.example)};
        }
        return std::nullopt;
    }

private:
    /// An element of a buffer.
    struct Load {
        u32 array = 0, index = 0, line = 0;
        bool combined = false;  ///< with another value
    };
    struct Tally {
        static constexpr u32 none = ~0U;

        u64 passed = 0, lost = 0;
        u32 last_delivered = 0;      ///< an index
        u32 first_untouched = none;  ///< the lowest index that was lost without being combined
        Label example = 0;
    };
    struct SharedStore {
        Label label = 0;
        u32 array = 0, index = 0;
    };

    /// A table that is only partly looked up leaves values unused too. A reduction has combined those that it loses, or
    /// else its first stride is too short, and they are at the end.
    bool is_broken_reduction(const Tally& tally) const {
        const u64 results = result_places_.size();
        const bool reduces = results == 1 || results * least_values_for_result <= tally.passed;
        const bool misses_end = tally.first_untouched > tally.last_delivered && 2 * tally.lost <= tally.passed;
        return reduces && tally.lost != 0 && tally.passed - tally.lost >= 2 &&
               (tally.first_untouched == Tally::none || misses_end);
    }

    std::string last_place_of(Label load) {
        std::vector<bool> has_it(labels_.end());
        has_it[load] = true;
        for (Label label = load + 1; label < labels_.end(); ++label)
            has_it[label] =
                labels_.leaf(label) == nullptr && (has_it[labels_.parts(label)[0]] || has_it[labels_.parts(label)[1]]);
        const auto store =
            std::find_if(stores_.rbegin(), stores_.rend(), [&](const SharedStore& any) { return has_it[any.label]; });
        if (store == stores_.rend() || executor().arrays()[store->array].extents.size() != 1) return {};
        return fmt::format("{}[{}]", executor().arrays()[store->array].name, store->index);
    }

    Label merge(Label first, Label second) override {
        for (const Label label : {first, second}) {
            if (Load* const load = labels_.leaf(label)) load->combined = true;
        }
        return labels_.merge(first, second);
    }

    /// Of two values that are compared, as for a maximum, the one that goes on stands for both.
    void calculated() override {
        if (op().source == nullptr || op().source->opcode != "setp" || op().formula == nullptr) return;
        for (const u32 lane : EachLane(lanes())) {
            const Label a = taint_of(op().from[0], lane).label, b = taint_of(op().from[1], lane).label;
            if (a == 0 || b == 0) continue;
            compared_.insert({{a, b}, {b, a}});
            for (const Ref result : op().to) set_taint(result, lane, {});
        }
    }

    Taint loaded(u32 /*lane*/, const Place& place, Taint stored) override {
        const Array& array = executor().arrays()[place.array];
        if (stored || !array.buffer || array.type.bytes == 0) return stored;
        const auto index = static_cast<u32>(place.offset / array.type.bytes);
        Label& label = loads_[u64{place.array} << 32 | index];
        if (label == 0) label = labels_.add({place.array, index, line()});
        return {~u64{0}, label};
    }

    void stored(u32 /*lane*/, const Place& place, Taint value) override {
        const Array& array = executor().arrays()[place.array];
        if (array.space == MemorySpace::Global) {
            result_places_.emplace(place.array, place.offset);
            if (value) results_.push_back(value.label);
        } else if (array.space == MemorySpace::Shared && value) {
            pass(value.label);
            stores_.push_back(
                {value.label, place.array, static_cast<u32>(place.offset / std::max(array.type.bytes, 1U))});
        }
    }

    Taint shuffled(u32 lane, u32 source, std::optional<Taint> value) override {
        if (value && *value && source != lane) pass(value->label);
        return value.value_or(Taint());
    }

    void used(u32 /*lane*/, UnsetUse /*use*/, Label label) override { results_.push_back(label); }
    void pass(Label label) {
        labels_.visit(label, passed_, [](Label /*part*/) {});
    }

    LabelGraph<Load> labels_;
    std::unordered_map<u64, Label> loads_;  ///< by array and index
    std::vector<bool> passed_;              ///< by label: whether the value went through shared memory or a shuffle
    std::unordered_multimap<Label, Label> compared_;
    std::vector<Label> results_;  ///< stored in global memory, or used in another way
    std::set<std::pair<u32, i64>> result_places_;
    std::vector<SharedStore> stores_;
};

bool passes_values_on(const DecodedKernel& code) {
    return !code.shared.empty() || std::ranges::any_of(code.routines, [](const Routine& routine) {
        return std::ranges::find(routine.ops, Flow::Collective, &Op::flow) != routine.ops.end();
    });
}

}  // namespace

void find_lost_values(const LaunchStart& start, LaunchSummary& summary, Control& control) {
    u64 read = 0, written = 0;
    for (const BufferSummary& buffer : summary.buffers) {
        read += buffer.read;
        written += buffer.written;
    }
    const bool reduces = written <= start.launch.shape.grid.count() || written * least_values_for_result <= read;
    if (!summary.faults.empty() || read <= written || !reduces ||
        !passes_values_on(decoded_kernel(start.job.program, start.launch.entry, fastest_mode())))
        return;
    LostValueTracker tracker(start);
    if (tracker.run(0, 1, control)) summary.lost_values = tracker.lost();
}

}  // namespace gridlens::sim
