#include "gpu/flow/follower.h"

#include <numeric>

#include "gpu/flow/follow_blocks.h"
#include "gpu/flow/slices.h"
#include "gpu/sim/launches.h"
#include "gpu/sim/replay/rerun.h"

namespace gridlens::flow {
namespace {

class FootprintObserver final : public sim::Observer {
public:
    explicit FootprintObserver(std::span<const Array> arrays)
        : arrays_(arrays), read_(arrays.size()), written_(arrays.size()) {}

    void accessed(const WarpPlace& /*warp*/, const WarpAccess& access) override {
        if (access.array >= arrays_.size()) return;
        const Array& array = arrays_[access.array];
        if (!outlives_block(array) || array.name.empty()) return;
        if (access.operation != Operation::Write) read_[access.array].add(access, array);
        if (access.operation != Operation::Read) written_[access.array].add(access, array);
    }

    Footprint finish() {
        Footprint footprint;
        for (std::size_t array = 0; array < arrays_.size(); ++array) {
            footprint.read.push_back(read_[array].sorted());
            footprint.written.push_back(written_[array].sorted());
        }
        return footprint;
    }

private:
    struct IndexSet {
        std::vector<bool> has;
        std::vector<u32> indices;

        void add(const WarpAccess& access, const Array& array) {
            has.resize(array.elements());
            for_each_element(access, array, [this](u32 index) {
                if (!has[index]) indices.push_back(index);
                has[index] = true;
            });
        }
        std::vector<u32> sorted() {
            std::ranges::sort(indices);
            return std::move(indices);
        }
    };

    std::span<const Array> arrays_;
    std::vector<IndexSet> read_, written_;
};

/// The search for the blocks to follow takes this share of the progress.
constexpr float search_share = 0.5F;

}  // namespace

std::vector<Array> arrays_of(const Job& job) { return followed_arrays(job, job.launches[job.shown]); }

struct Follower::State {
    Job job;
    std::vector<LaunchSummary> summaries;
    std::vector<Array> arrays;
    sim::Rerun rerun;
    std::optional<sim::Snapshot> end;
    std::optional<BlockDependences> dependences;

    const Launch& launch() const { return job.launches[job.shown]; }
    const LaunchSummary& summary() const { return summaries[job.shown]; }
    bool may_wait() const { return may_wait_for_later_blocks(job, launch(), summary()); }

    /// Calls `work(executor)` with an executor for the whole launch, and keeps the memory that the launch leaves.
    template <class Work>
    void run_launch(Control& control, const Work& work) {
        sim::Memory memory(rerun.start(control));
        sim::Executor executor(job, launch(), memory, sim::fastest_mode());
        work(executor);
        if (!end) end = memory.snapshot();
    }

    std::vector<u32> all_blocks() const {
        std::vector<u32> ranks(launch().shape.grid.count());
        std::iota(ranks.begin(), ranks.end(), 0);
        return ranks;
    }

    History follow(std::span<const u32> ranks, std::optional<Element> only, Control& control) {
        HistoryWriter writer;
        TrackedLaunch tracked = {job,
                                 job.shown,
                                 summary(),
                                 rerun.start(control),
                                 {},
                                 static_cast<u32>(job.shown),
                                 buffers_written_before(job, summaries, job.shown)};
        for (const Array& array : arrays) tracked.arrays.push_back(writer.add_array(array));
        ValueTracker tracker(tracked, writer);
        if (only) tracker.follow_only(*only);
        follow_blocks(tracker, tracked, ranks, control);
        return writer.finish();
    }
};

Follower::Follower(Job job, std::span<const LaunchSummary> summaries)
    : state_(std::make_unique<State>(State{
          sim::job_as_run(job, summaries), {summaries.begin(), summaries.end()}, arrays_of(job), {job, summaries}})) {}

Follower::~Follower() = default;

std::span<const Array> Follower::arrays() const { return state_->arrays; }

const Store& Follower::before(u32 array, Control& control) { return *state_->rerun.start(control)[array]; }

const Store& Follower::after(u32 array, Control& control) {
    if (!state_->end) {
        state_->run_launch(control, [&control](sim::Executor& executor) {
            run_blocks(executor, 0, executor.shape().grid.count(), control);
        });
    }
    return *state_->end.value()[array];
}

Footprint Follower::footprint(u32 rank, Control& control) {
    FootprintObserver observer(state_->arrays);
    state_->rerun.blocks(std::span(&rank, 1), observer, control);
    return observer.finish();
}

History Follower::nothing() const {
    HistoryWriter writer;
    for (const Array& array : state_->arrays) writer.add_array(array);
    return writer.finish();
}

History Follower::block(u32 rank, Control& control) { return state_->follow(std::span(&rank, 1), {}, control); }

History Follower::leading_to(Element element, std::optional<u32> writer, Control& control) {
    State& state = *state_;
    if (writer && sim::blocks_run_alone(state.summary())) return block(*writer, control);
    if (state.may_wait()) return state.follow(state.all_blocks(), {}, control);
    Control search(&control, {0, search_share}), rest(&control, {search_share, 1});
    if (!state.dependences) {
        state.run_launch(search,
                         [&](sim::Executor& executor) { state.dependences.emplace(executor, state.arrays, search); });
    }
    return state.follow(state.dependences.value().leading_to(element), {}, rest);
}

History Follower::following(Element element, std::optional<u32> only_reader, Control& control) {
    State& state = *state_;
    if (only_reader && sim::blocks_run_alone(state.summary()))
        return state.follow(std::span(&*only_reader, 1), element, control);
    if (state.may_wait()) return state.follow(state.all_blocks(), element, control);
    Control search(&control, {0, search_share}), rest(&control, {search_share, 1});
    std::vector<u32> ranks;
    state.run_launch(
        search, [&](sim::Executor& executor) { ranks = blocks_reached_from(element, executor, state.arrays, search); });
    return state.follow(ranks, element, rest);
}

}  // namespace gridlens::flow
