#include "app/views/arrays/block_highlights.h"

#include <set>

namespace gridlens::views::arrays {
namespace {

using flow::Origin, flow::Value, flow::ValueId;
using IndexList = std::vector<u32>;

void make_distinct(IndexList& indices) {
    std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

IndexList united(const IndexList& first, const IndexList& second) {
    IndexList both;
    std::ranges::set_union(first, second, std::back_inserter(both));
    return both;
}

IndexList common(const IndexList& first, const IndexList& second) {
    IndexList both;
    std::ranges::set_intersection(first, second, std::back_inserter(both));
    return both;
}

/// How far the shown block has come at the cursor.
class BlockClock {
public:
    BlockClock(const run::Frame& frame, u32 block) : block_size_(frame.outcome->shape().block.count()) {
        const Moment* const moment = frame.moment();
        const std::optional<run::BlockProgress> progress = run::block_progress(frame);
        if (progress && moment->block && progress->status != run::BlockProgress::Status::Finished) {
            state_ = &*moment->block;
            phase_ = progress->barriers_passed;
        } else {
            over_ = moment == nullptr || progress || is_finished(*moment, frame.outcome->shape(), block);
        }
    }

    /// Null unless the block is under way.
    const BlockState* state() const { return state_; }
    bool is_over() const { return over_; }
    bool is_now(const flow::Phase& phase) const { return state_ != nullptr && phase.barriers == phase_; }

    /// Whether the thread has done all that it does in this phase.
    bool has_done(u32 thread, const flow::Phase& phase) const {
        if (!is_now(phase)) return state_ == nullptr ? over_ : phase.barriers < phase_;
        const WarpStatus status = state_->warps[warp_of(thread)].status;
        return status == WarpStatus::AtBarrier || status == WarpStatus::Finished;
    }

    /// Whether the thread is partway through this phase.
    bool is_doing(u32 thread, const flow::Phase& phase) const {
        return is_now(phase) && !has_done(thread, phase) && warp_of(thread) == state_->tick.warp;
    }

private:
    u32 warp_of(u32 thread) const { return static_cast<u32>(thread % block_size_ / warp_size); }

    u64 block_size_;
    const BlockState* state_ = nullptr;
    u32 phase_ = 0;
    bool over_ = false;
};

class BlockReader {
public:
    BlockReader(Highlights& highlights, const run::Frame& frame, const ArrayUses& uses, const BlockRun& block)
        : highlights_(highlights),
          frame_(frame),
          uses_(uses),
          history_(block.history),
          clock_(frame, highlights.block.value()),
          staged_(highlights.arrays.size()) {
        highlights.footprint = block.footprint;
        if (highlights.too_large.empty()) highlights.too_large = block.too_large;
    }

    void read() {
        for (const ArrayUse& use : uses_.arrays) {
            if (use.role == Role::Shared) read_shared(use);
        }
        read_variables();
        read_step();
        read_footprint();
        read_halo();
        read_threads();
        read_stores();
        follow_selection();
    }

private:
    bool is_global(const Value& value) const { return flow::outlives_block(history_.arrays()[value.element.array]); }
    bool is_result(const Value& value) const { return is_global(value) && value.origin != Origin::Start; }

    template <class Wanted>
    std::vector<ValueId> values_where(const Wanted& wanted) const {
        std::vector<ValueId> found;
        for (ValueId value = 0; value < history_.values().size(); ++value) {
            if (wanted(history_[value])) found.push_back(value);
        }
        return found;
    }

    Content content_of(ValueId value) const {
        if (history_[value].unset) return {.text = "?"};
        return {{history_.bytes(value).begin(), history_.bytes(value).end()}};
    }

    /// The array as the stepped block has it, which is exact even in the middle of a phase. Null between blocks.
    const SharedArray* stepped_array(const ArrayUse& use) const {
        if (clock_.state() == nullptr) return nullptr;
        const Job& job = frame_.outcome->job();
        const SharedArray& array =
            clock_.state()->shared.at(use.number - job.buffers.size() - job.program->module.variables.size());
        return array.values.size() == use.array.elements() ? &array : nullptr;
    }

    void read_shared(const ArrayUse& use) {
        const SharedArray* const stepped = stepped_array(use);
        std::map<u32, ValueId>& held = held_[use.number];
        for (ValueId id = 0; id < history_.values().size(); ++id) {
            const Value& value = history_[id];
            if (value.element.array != use.number || value.origin == Origin::Start) continue;
            if (clock_.has_done(value.thread, value.phase) ||
                (stepped != nullptr && clock_.is_doing(value.thread, value.phase) &&
                 stepped->values[value.element.index] == history_.text(id)))
                held[value.element.index] = id;
        }
        ArrayHighlights& shown = highlights_.arrays[use.number];
        for (u32 index = 0; stepped != nullptr && index < stepped->values.size(); ++index) {
            const auto found = held.find(index);
            const std::optional<std::string>& text = stepped->values[index];
            if (found != held.end() && (history_[found->second].unset || text == history_.text(found->second)))
                continue;
            held.erase(index);
            if (text) shown.contents[index] = {.text = *text};
        }
        std::vector<ValueId> values;
        for (const auto& [index, value] : held) {
            shown.contents[index] = content_of(value);
            values.push_back(value);
        }
        for (const auto& entry : shown.contents) shown.current.push_back(entry.first);
        const flow::Indices origins = history_.starts_in(history_.ancestors(values));
        for (u32 array = 0; array < origins.size(); ++array) {
            if (origins[array].empty()) continue;
            staged_[array] = united(staged_[array], origins[array]);
            highlights_.transfers.push_back({array, use.number, origins[array]});
        }
    }

    void read_variables() {
        for (ValueId id = 0; id < history_.values().size(); ++id) {
            const Value& value = history_[id];
            ArrayHighlights& shown = highlights_.arrays[value.element.array];
            if (!is_global(value) || history_.arrays()[value.element.array].buffer || shown.rest) continue;
            if (value.origin == Origin::Start || clock_.has_done(value.thread, value.phase))
                shown.contents[value.element.index] = content_of(id);
        }
    }

    void read_step() {
        if (clock_.state() == nullptr || frame_.cursor.grain != scene::Grain::Line) return;
        for (const ArrayUse& use : uses_.arrays) {
            IndexList& stepped = highlights_.arrays[use.number].stepped;
            for (const LaneState& lane : clock_.state()->lanes) {
                for (const Access& access : lane.accesses) {
                    if (access.array == use.array.name && access.space == use.array.space && !access.out_of_bounds)
                        stepped.push_back(static_cast<u32>(access.index));
                }
            }
            make_distinct(stepped);
        }
    }

    void read_footprint() {
        flow::Indices now = staged_;
        for (const flow::Read& read : history_.reads()) {
            const flow::Element element = history_[read.value].element;
            if (clock_.is_now(read.phase) && clock_.has_done(read.thread, read.phase))
                now[element.array].push_back(element.index);
        }
        for (const ArrayUse& use : uses_.arrays) {
            if (use.role == Role::Shared) continue;
            ArrayHighlights& shown = highlights_.arrays[use.number];
            const IndexList& written = highlights_.footprint.written[use.number];
            shown.footprint = united(highlights_.footprint.read[use.number], written);
            make_distinct(now[use.number]);
            shown.current = clock_.is_over() && staged_[use.number].empty()
                                ? shown.footprint
                                : united(united(now[use.number], shown.stepped), written);
        }
    }

    /// An input of the main output's shape that lines up with it has a halo, if the block reads more than its own part.
    void read_halo() {
        const ArrayUse* const output = uses_.main_output();
        if (output == nullptr) return;
        const IndexList& own = highlights_.footprint.written[output->number];
        for (const ArrayUse& use : uses_.arrays) {
            const IndexList& read = highlights_.footprint.read[use.number];
            const Alignment in_step = {output->array.extents.size() > 1, true};
            if (own.empty() || use.follows != in_step || use.array.extents != output->array.extents ||
                !std::ranges::includes(read, own))
                continue;
            ArrayHighlights& shown = highlights_.arrays[use.number];
            std::ranges::set_difference(read, own, std::back_inserter(shown.halo));
            if (clock_.is_over()) shown.current = shown.footprint;
            shown.halo = common(shown.halo, shown.current);
        }
        if (std::ranges::all_of(highlights_.arrays, &IndexList::empty, &ArrayHighlights::halo)) return;
        for (const auto& [array, held] : held_) {
            for (const auto& [index, value] : held) {
                const std::vector<ValueId> operands = history_.operands(value);
                if (operands.size() != 1 || !is_global(history_[operands[0]])) continue;
                const flow::Element origin = history_[operands[0]].element;
                if (std::ranges::binary_search(highlights_.arrays[origin.array].halo, origin.index))
                    highlights_.arrays[array].halo.push_back(index);
            }
        }
    }

    void read_threads() {
        enum class Work : u8 { None, Loads, Computes, Stores };
        const u64 size = frame_.outcome->shape().block.count();
        std::vector<Work> work(size);
        for (const Value& value : history_.values()) {
            if (is_result(value)) work[value.thread % size] = Work::Stores;
        }
        const auto is_loaded = [&](ValueId operand) { return is_global(history_[operand]); };
        for (ValueId id = 0; id < history_.values().size(); ++id) {
            const Value& value = history_[id];
            Work& done = work[value.thread % size];
            if (value.origin == Origin::Start || done > Work::Loads) continue;
            const bool copies = value.origin == Origin::Store && std::ranges::all_of(history_.operands(id), is_loaded);
            done = copies ? Work::Loads : Work::Computes;
        }
        for (u32 thread = 0; thread < size; ++thread) {
            if (work[thread] == Work::Stores) highlights_.threads.storing.push_back(thread);
            if (work[thread] == Work::Loads) highlights_.threads.only_load.push_back(thread);
        }
    }

    /// Adds a transfer from each shared array to the output that the block has stored from it.
    void read_stores() {
        constexpr std::size_t most_samples = 64;
        const std::vector<ValueId> stores = values_where(
            [&](const Value& value) { return is_result(value) && clock_.has_done(value.thread, value.phase); });
        std::set<std::pair<u32, u32>> pairs;
        for (std::size_t i = 0; i < stores.size() && !held_.empty(); i += ceil_div(stores.size(), most_samples)) {
            for (const ValueId operand : history_.operands(stores[i])) {
                if (held_.contains(history_[operand].element.array))
                    pairs.emplace(history_[operand].element.array, history_[stores[i]].element.array);
            }
        }
        for (const auto& [from, to] : pairs)
            highlights_.transfers.push_back({from, to, {}, highlights_.footprint.written[to]});
    }

    void link_shared(const flow::ValueSet& linked) {
        for (const auto& [array, held] : held_) {
            for (const auto& [index, value] : held) {
                if (linked[value]) highlights_.arrays[array].linked.push_back(index);
            }
            make_distinct(highlights_.arrays[array].linked);
        }
    }

    void link_sources(const std::vector<ValueId>& values) {
        const flow::ValueSet ancestors = history_.ancestors(values);
        highlights_.sources = history_.starts_in(ancestors);
        for (std::size_t array = 0; array < highlights_.sources.size(); ++array)
            highlights_.arrays[array].linked = highlights_.sources[array];
        link_shared(ancestors);
    }

    void follow_shared_element(flow::Element element) {
        const auto held = held_[element.array].find(element.index);
        if (held == held_[element.array].end()) return;
        highlights_.link = Highlights::Link::Both;
        link_sources({held->second});
        const flow::ValueSet fed = history_.descendants({&held->second, 1});
        link_shared(fed);
        highlights_.feeds.resize(highlights_.arrays.size());
        for (ValueId id = 0; id < fed.size(); ++id) {
            const Value& value = history_[id];
            if (fed[id] && is_result(value) && std::ranges::binary_search(history_.latest(value.element), id))
                highlights_.feeds[value.element.array].push_back(value.element.index);
        }
        for (std::size_t array = 0; array < highlights_.feeds.size(); ++array) {
            make_distinct(highlights_.feeds[array]);
            highlights_.arrays[array].linked = united(highlights_.arrays[array].linked, highlights_.feeds[array]);
        }
    }

    /// A thread stands for what it writes to global memory, or else to shared memory.
    void follow_thread(u64 thread) {
        const auto is_own = [&](const Value& value) {
            return value.thread == thread && (value.origin == Origin::Store || value.origin == Origin::Atomic);
        };
        std::vector<ValueId> stored = values_where([&](const Value& any) { return is_own(any) && is_global(any); });
        if (stored.empty()) stored = values_where(is_own);
        highlights_.link = Highlights::Link::Sources;
        link_sources(stored);
        for (const ValueId value : stored)
            highlights_.arrays[history_[value].element.array].selected.push_back(history_[value].element.index);
        for (ArrayHighlights& shown : highlights_.arrays) make_distinct(shown.selected);
    }

    void follow_selection() {
        const std::optional<flow::Element>& element = highlights_.element;
        bool in_block = false;
        if (frame_.selection.thread) {
            in_block = run::focused_block(frame_) == highlights_.block;
            if (in_block) follow_thread(run::focused_thread(frame_).value());
        } else if (element && held_.contains(element->array)) {
            follow_shared_element(*element);
        } else if (element) {
            const bool sources = highlights_.link == Highlights::Link::Sources;
            const std::vector<ValueId> values = values_where(
                [&](const Value& any) { return any.element == *element && (any.origin != Origin::Start) == sources; });
            in_block = sources && !values.empty();
            link_shared(sources ? history_.ancestors(in_block ? history_.latest(*element) : values)
                                : history_.descendants(values));
        }
        if (!in_block || clock_.state() == nullptr) return;
        // While the block works through its tiles, only the sources in the present one stand out.
        for (std::size_t array = 0; array < staged_.size(); ++array) {
            ArrayHighlights& shown = highlights_.arrays[array];
            if (!staged_[array].empty()) shown.linked = common(shown.linked, shown.current);
        }
    }

    Highlights& highlights_;
    const run::Frame& frame_;
    const ArrayUses& uses_;
    const flow::History& history_;
    BlockClock clock_;
    std::map<u32, std::map<u32, ValueId>> held_;  ///< by shared array and index: the value that is there now
    flow::Indices staged_;                        ///< the elements whose values were computed into those
};

}  // namespace

void add_block(Highlights& highlights, const run::Frame& frame, const ArrayUses& uses, const BlockRun& block) {
    BlockReader(highlights, frame, uses, block).read();
}

}  // namespace gridlens::views::arrays
