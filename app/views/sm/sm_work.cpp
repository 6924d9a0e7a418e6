#include "app/views/sm/sm_work.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "app/views/sm/sm_fit.h"
#include "gpu/sim/replay/rerun.h"

namespace gridlens::views {
namespace {
namespace following {

/// A run for one picture stops after about this many warp-wide instructions.
constexpr u64 most_steps = u64{1} << 22;
constexpr u64 most_blocks = 2048;
/// In a larger launch, a block runs alone even if it reads what others write.
constexpr u64 most_threads_in_order = u64{1} << 18;

struct Subject {
    std::shared_ptr<const model::WarpCode> code;
    sim::Rerun rerun;
    bool optimised = false;
};

/// Calls `use` with the optimised code, and if the simulator cannot run that, with the run's own.
template <class Use>
auto with_subject(const run::Frame& frame, ViewCache& cache, Control& control, const Use& use) {
    const run::Outcome& outcome = *frame.outcome;
    const auto subject = [&](const ReleaseCode* release) {
        const std::string& entry = outcome.launch().entry;
        const auto code = cache.of_run<model::WarpCode>(release ? "release warp code" : "-G warp code", [&] {
            return model::warp_code_of(
                release ? compile::load_program(release->ptx)->module : outcome.job().program->module, entry);
        });
        return cache.of_run<Subject>(release ? "release rerun" : "-G rerun", [&] {
            std::vector<LaunchSummary> summaries = outcome.record.launches;
            summaries[outcome.job().shown].blocks_independent |= outcome.shape().threads() > most_threads_in_order;
            return Subject{code, sim::Rerun(marked_job(outcome.job(), *code), summaries), release != nullptr};
        });
    };
    if (const auto release = release_code_of(frame, cache, control); !release->ptx.empty()) {
        try {
            return use(*subject(release.get()));
        } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): the basis says which code was counted
        }
    }
    return use(*subject(nullptr));
}

/// Hears of each straight that a warp begins, and of its other accesses.
class Follower : public sim::Observer {
public:
    Follower(const Job& job, const model::WarpCode& warp_code)
        : code(warp_code), marks_(job.buffers.size() + code.marked->module.variables.size() - 1) {}

    void launch_begins(std::size_t /*launch*/, std::span<const Array> arrays) override { arrays_ = arrays; }
    bool has_enough() const override { return steps > most_steps; }

    void accessed(const WarpPlace& warp, const WarpAccess& access) final {
        if (access.array != marks_) return reached(warp, access, arrays_[access.array].space);
        const model::Straight& straight = code.straights.at(access.offsets[first_lane(access.lanes())]);
        steps += straight.end - straight.first + 1;
        begins(warp, straight);
    }

    const model::WarpCode& code;
    u64 steps = 0;

private:
    virtual void begins(const WarpPlace& warp, const model::Straight& straight) = 0;
    virtual void reached(const WarpPlace& /*warp*/, const WarpAccess& /*access*/, MemorySpace /*space*/) {}

    std::size_t marks_;
    std::span<const Array> arrays_;
};

class Counter final : public Follower {
public:
    using Follower::Follower;
    std::map<u32, std::array<u64, warp_size>> issued;  ///< by block, and by warp

private:
    void begins(const WarpPlace& warp, const model::Straight& straight) override {
        issued[warp.block][warp.warp] += straight.issued;
    }
};

class PathFinder final : public Follower {
public:
    PathFinder(const Job& job, const model::WarpCode& warp_code)
        : Follower(job, warp_code), warps_(static_cast<u32>(job.launches[job.shown].shape.warps_per_block())) {}

    bool has_enough() const override { return full_warps_ == warps_ || Follower::has_enough(); }

    std::array<model::WarpPath, warp_size> paths;

private:
    bool is_full(u32 warp) const { return issued_[warp] > model::modelled_cycles; }

    void begins(const WarpPlace& warp, const model::Straight& straight) override {
        if (is_full(warp.warp)) return;
        for (u32 step = straight.first; step < straight.end; ++step) paths[warp.warp].push_back({step});
        issued_[warp.warp] += std::max(straight.issued, 1U);
        if (is_full(warp.warp)) ++full_warps_;
    }

    void reached(const WarpPlace& warp, const WarpAccess& access, MemorySpace space) override {
        const auto step = code.load_steps.find(access.instruction);
        if (space != MemorySpace::Global || step == code.load_steps.end() || is_full(warp.warp)) return;
        // Only a plain load may be served from the SM's own cache.
        bool far = access.operation != Operation::Read || access.strength != Strength::Plain;
        for (const u32 lane : EachLane(access.lanes())) {
            const u64 sector = static_cast<u64>(access.offsets[lane]) / 32;
            far |= loaded_[warp.warp].insert(sector ^ u64{access.array} << window_bits).second;
        }
        model::WarpPath& path = paths[warp.warp];
        const u32 back = path.back().step - step->second;
        if (back < path.size()) path[path.size() - 1 - back].far |= far;
    }

    u32 warps_, full_warps_ = 0;
    std::array<u32, warp_size> issued_{};
    std::array<std::unordered_set<u64>, warp_size> loaded_;
};

/// The blocks that began. Asking for a later one would first run an endless one to the end of its budget again.
u64 blocks_begun(const run::Outcome& outcome) {
    const std::vector<Fault>& faults = outcome.summary().faults;
    const auto stop = std::ranges::find(faults, FindingKind::NoProgress, &Fault::kind);
    if (stop == faults.end() || outcome.record.engine != Engine::Simulator) return outcome.shape().grid.count();
    return stop->thread / outcome.shape().block.count() + 1;
}

BlockWork count_work(const Job& job, u64 blocks, Subject& subject, Control& control) {
    Counter first(job, *subject.code);
    subject.rerun.blocks(std::array{0U}, first, control);
    // Half the allowance is left for blocks that have more to do than the first.
    const u64 count = std::min({blocks, most_blocks, most_steps / 2 / std::max<u64>(first.steps, 1)});
    Counter all(job, *subject.code);
    if (count > 1) {
        std::vector<u32> ranks(count);
        for (u64 at = 0; at < count; ++at) ranks[at] = static_cast<u32>(at * (blocks - 1) / (count - 1));
        subject.rerun.blocks(ranks, all, control);
        if (all.has_enough() && all.issued.size() > 1) all.issued.erase(std::prev(all.issued.end()));  // it was cut
    }
    BlockWork work = {.optimised = subject.optimised};
    for (const auto& [rank, warps] : (count > 1 ? all : first).issued) {
        work.ranks.push_back(rank);
        work.issued.push_back(std::max<u64>(std::ranges::max(warps), 1));
    }
    return work;
}

BlockPaths find_paths(const Job& job, u32 block, Subject& subject, Control& control) {
    PathFinder finder(job, *subject.code);
    subject.rerun.blocks({&block, 1}, finder, control);
    BlockPaths found = {subject.code, {}, subject.optimised};
    if (finder.paths[0].empty()) return found;
    for (u32 warp = 0; warp < job.launches[job.shown].shape.warps_per_block(); ++warp) {
        // A warp that never got its turn, behind a very long one, is taken to do as the first does.
        found.warps.push_back(finder.paths[finder.paths[warp].empty() ? 0 : warp]);
    }
    return found;
}

}  // namespace following
}  // namespace

std::string_view counted_code_text(bool optimised) {
    return optimised ? "optimised PTX instructions" : "-G PTX instructions, far more than release code has";
}

double BlockWork::of(u32 rank) const {
    if (ranks.empty()) return 1;
    auto nearest = std::ranges::lower_bound(ranks, rank);
    if (nearest == ranks.end() || (nearest != ranks.begin() && rank - nearest[-1] < *nearest - rank)) --nearest;
    // The last block is often the odd one, and stands for no other.
    if (*nearest != rank && nearest != ranks.begin() && nearest + 1 == ranks.end()) --nearest;
    return static_cast<double>(issued[nearest - ranks.begin()]);
}

std::shared_ptr<const BlockWork> block_work_of(const run::Frame& frame, ViewCache& cache, Control& control) {
    return cache.of_run<BlockWork>("block work", [&] {
        return following::with_subject(frame, cache, control, [&](following::Subject& subject) {
            return following::count_work(frame.outcome->job(), following::blocks_begun(*frame.outcome), subject,
                                         control);
        });
    });
}

std::shared_ptr<const BlockPaths> block_paths_of(const run::Frame& frame, u32 block, ViewCache& cache,
                                                 Control& control) {
    if (block >= following::blocks_begun(*frame.outcome)) return std::make_shared<const BlockPaths>();
    // Only the latest is kept, since one may take megabytes and the pointer passes over many blocks.
    using Latest = std::pair<u32, std::shared_ptr<const BlockPaths>>;
    const auto latest = cache.of_run<Latest>("block paths", [] { return Latest(); });
    if (latest->second && latest->first == block) return latest->second;
    const auto paths = following::with_subject(frame, cache, control, [&](following::Subject& subject) {
        return std::make_shared<const BlockPaths>(following::find_paths(frame.outcome->job(), block, subject, control));
    });
    *latest = {block, paths};
    return paths;
}

}  // namespace gridlens::views
