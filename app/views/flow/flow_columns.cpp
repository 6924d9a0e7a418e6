#include "app/views/flow/flow_columns.h"

#include <set>

namespace gridlens::views {
namespace {

/// Between two arrays in a row, for the second one's name.
constexpr u32 columns_between = 2;
constexpr u32 no_column = ~0U;

/// An array's first values come in the row before the first step that uses or replaces one of them.
std::vector<std::vector<u32>> tracks_by_row(const FlowSteps& steps) {
    std::vector<std::vector<u32>> rows(steps.rows.size() + 1);
    std::vector<bool> has_start(steps.track_of.size()), is_shown(steps.tracks.size());
    for (const flow::ValueId start : steps.starts) has_start[steps.slot_of[start]] = true;
    for (std::size_t row = 0; row < steps.rows.size(); ++row) {
        const auto touch = [&](flow::ValueId value) {
            const u32 track = steps.track_of_value(value);
            if (has_start[steps.slot_of[value]] && !is_shown[track]) rows[row].push_back(track);
            if (has_start[steps.slot_of[value]]) is_shown[track] = true;
        };
        for (const FlowStep& step : steps.rows[row]) {
            std::ranges::for_each(step.operands, touch);
            std::ranges::for_each(step.compared, touch);
            touch(step.value);
            const u32 track = steps.track_of_value(step.value);
            if (std::ranges::count(rows[row + 1], track) == 0) rows[row + 1].push_back(track);
        }
        for (const u32 track : rows[row + 1]) is_shown[track] = true;
    }
    return rows;
}

class ColumnPlacer {
public:
    explicit ColumnPlacer(const FlowSteps& steps)
        : steps_(steps), columns_({std::vector(steps.track_of.size(), no_column), tracks_by_row(steps)}) {
        for (const FlowTrack& track : steps.tracks) widest_ = std::max(widest_, track.slots);
    }

    FlowColumns place_all() {
        for (std::size_t row = 0; row < columns_.tracks_in_row.size(); ++row) {
            for (const u32 track : columns_.tracks_in_row[row]) {
                if (columns_.of_slot[steps_.tracks[track].first_slot] == no_column) place(track, row);
            }
        }
        return std::move(columns_);
    }

private:
    /// The columns of the operands of a step, in the widest array that has any.
    std::vector<u32> operand_columns(const FlowStep& step) const {
        std::vector<u32> found;
        u32 chosen = 0, slots = 0;
        for (const flow::ValueId operand : step.operands) {
            const u32 track = steps_.track_of_value(operand);
            if (track == steps_.track_of_value(step.value)) continue;
            if (steps_.tracks[track].slots > slots) {
                std::tie(chosen, slots) = std::pair(track, steps_.tracks[track].slots);
                found.clear();
            }
            if (track == chosen) found.push_back(columns_.of_slot[steps_.slot_of[operand]]);
        }
        std::ranges::sort(found);
        return found;
    }

    /// A narrow array spreads out under its operands, as the partial sums of a reduction do. A wide one stays in one
    /// piece.
    std::vector<u32> wanted_columns(u32 number, std::size_t row) const {
        const FlowTrack& track = steps_.tracks[number];
        std::vector<u32> leftmost(track.slots);
        std::vector<i64> shifts;
        for (const FlowStep& step : row == 0 ? std::span<const FlowStep>() : steps_.rows[row - 1]) {
            const std::vector<u32> operands = operand_columns(step);
            if (steps_.track_of_value(step.value) != number || operands.empty()) continue;
            const u32 position = steps_.slot_of[step.value] - track.first_slot;
            leftmost[position] = operands.front();
            shifts.push_back(i64{operands[(operands.size() - 1) / 2]} - position);
        }
        std::ranges::sort(shifts);
        const bool spreads = 2 * track.slots <= widest_;
        const i64 most_shift = i64{std::max(columns_.count, track.slots)} - track.slots;
        const auto shift =
            static_cast<u32>(shifts.empty() ? 0 : std::clamp<i64>(shifts[shifts.size() / 2], 0, most_shift));
        std::vector<u32> wanted;
        for (u32 position = 0; position < track.slots; ++position) {
            const u32 next = wanted.empty() ? 0 : wanted.back() + 1, last = static_cast<u32>(most_shift) + position;
            wanted.push_back(spreads ? std::clamp(leftmost[position], next, last) : shift + position);
        }
        return wanted;
    }

    void place(u32 number, std::size_t row) {
        const std::vector<u32> wanted = wanted_columns(number, row);
        std::set<std::pair<u32, u32>> neighbours;  // their first and last columns
        for (const std::vector<u32>& tracks : columns_.tracks_in_row) {
            for (const u32 other : std::ranges::count(tracks, number) != 0 ? tracks : std::vector<u32>()) {
                const FlowTrack& track = steps_.tracks[other];
                if (const u32 first = columns_.of_slot[track.first_slot]; first != no_column)
                    neighbours.emplace(first, columns_.of_slot[track.first_slot + track.slots - 1]);
            }
        }
        u32 shift = 0;
        for (const auto& [first, last] : neighbours) {
            if (wanted.front() + shift <= last + columns_between && first <= wanted.back() + shift + columns_between)
                shift = last + columns_between + 1 - wanted.front();
        }
        for (u32 position = 0; position < wanted.size(); ++position)
            columns_.of_slot[steps_.tracks[number].first_slot + position] = wanted[position] + shift;
        columns_.count = std::max(columns_.count, wanted.back() + shift + 1);
    }

    const FlowSteps& steps_;
    FlowColumns columns_;
    u32 widest_ = 0;
};

}  // namespace

FlowColumns columns_of(const FlowSteps& steps) { return ColumnPlacer(steps).place_all(); }

}  // namespace gridlens::views
