#include "gpu/measure/warp_work.h"

#include <algorithm>
#include <unordered_set>

namespace gridlens::measure {
namespace {

/// A run for one picture stops after about this many warp-wide instructions.
constexpr u64 most_steps = u64{1} << 22;
constexpr u64 most_blocks = 2048;
/// In a larger launch, a block runs alone even if it reads what others write.
constexpr u64 most_threads_in_order = u64{1} << 18;

/// Hears of each basic block that a warp begins, and of its other accesses.
class BasicBlockObserver : public sim::Observer {
public:
    BasicBlockObserver(std::size_t buffers, const model::WarpCode& warp_code)
        : code(warp_code), marks_(buffers + code.marked->module.variables.size() - 1) {}

    void launch_begins(std::size_t /*launch*/, std::span<const Array> arrays) override { arrays_ = arrays; }
    bool has_enough() const override { return steps > most_steps; }

    void accessed(const WarpPlace& warp, const WarpAccess& access) final {
        if (access.array != marks_) return reached(warp, access, arrays_[access.array].space);
        const model::BasicBlock& basic_block = code.basic_blocks.at(access.offsets[first_lane(access.lanes())]);
        steps += basic_block.end - basic_block.first + 1;
        begins(warp, basic_block);
    }

    const model::WarpCode& code;
    u64 steps = 0;

private:
    virtual void begins(const WarpPlace& warp, const model::BasicBlock& basic_block) = 0;
    virtual void reached(const WarpPlace& /*warp*/, const WarpAccess& /*access*/, MemorySpace /*space*/) {}

    std::size_t marks_;
    std::span<const Array> arrays_;
};

class IssueCounter final : public BasicBlockObserver {
public:
    using BasicBlockObserver::BasicBlockObserver;
    std::map<u32, std::array<u64, warp_size>> issued;  ///< by block, and by warp

private:
    void begins(const WarpPlace& warp, const model::BasicBlock& basic_block) override {
        issued[warp.block][warp.warp] += basic_block.issued;
    }
};

class PathRecorder final : public BasicBlockObserver {
public:
    PathRecorder(std::size_t buffers, const model::WarpCode& warp_code, u32 warps)
        : BasicBlockObserver(buffers, warp_code), warps_(warps) {}

    bool has_enough() const override { return full_warps_ == warps_ || BasicBlockObserver::has_enough(); }

    std::array<model::WarpPath, warp_size> paths;

private:
    bool is_full(u32 warp) const { return issued_[warp] > model::modelled_cycles; }

    void begins(const WarpPlace& warp, const model::BasicBlock& basic_block) override {
        if (is_full(warp.warp)) return;
        for (u32 step = basic_block.first; step < basic_block.end; ++step) paths[warp.warp].push_back({step});
        issued_[warp.warp] += std::max(basic_block.issued, 1U);
        if (is_full(warp.warp)) ++full_warps_;
    }

    void reached(const WarpPlace& warp, const WarpAccess& access, MemorySpace space) override {
        const auto step = code.memory_steps.find(access.instruction);
        if (space != MemorySpace::Global || step == code.memory_steps.end() || is_full(warp.warp)) return;
        if (code.steps[step->second].kind != model::WarpStep::Kind::Load) return;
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

std::vector<LaunchSummary> with_large_launch_independent(const Job& job, std::vector<LaunchSummary> summaries) {
    summaries[job.shown].blocks_independent |= job.launches[job.shown].shape.threads() > most_threads_in_order;
    return summaries;
}

}  // namespace

double BlockWork::of(u32 rank) const {
    if (ranks.empty()) return 1;
    auto nearest = std::ranges::lower_bound(ranks, rank);
    if (nearest == ranks.end() || (nearest != ranks.begin() && rank - nearest[-1] < *nearest - rank)) --nearest;
    // The last block is often the odd one, and stands for no other.
    if (*nearest != rank && nearest != ranks.begin() && nearest + 1 == ranks.end()) --nearest;
    return static_cast<double>(issued[nearest - ranks.begin()]);
}

u64 blocks_begun(const Job& job, const Record& record) {
    const LaunchShape& shape = job.launches[job.shown].shape;
    const std::vector<Fault>& faults = record.launches[job.shown].faults;
    const auto stop = std::ranges::find(faults, FindingKind::NoProgress, &Fault::kind);
    if (stop == faults.end() || record.engine != Engine::Simulator) return shape.grid.count();
    return stop->thread / shape.block.count() + 1;
}

WarpRerun::WarpRerun(const Job& job, const Record& record, const ptx::Module* optimised)
    : code_(std::make_shared<model::WarpCode>(
          model::warp_code_of(optimised != nullptr ? *optimised : job.program->module, job.launches[job.shown].entry))),
      rerun_(marked_job(job, *code_), with_large_launch_independent(job, record.launches)),
      buffers_(job.buffers.size()),
      block_warps_(static_cast<u32>(job.launches[job.shown].shape.warps_per_block())),
      optimised_(optimised != nullptr) {}

BlockWork WarpRerun::block_work(u64 blocks, Control& control) {
    IssueCounter first(buffers_, *code_);
    rerun_.blocks(std::array{0U}, first, control);
    // Half the allowance is left for blocks that have more to do than the first.
    const u64 count = std::min({blocks, most_blocks, most_steps / 2 / std::max<u64>(first.steps, 1)});
    IssueCounter all(buffers_, *code_);
    if (count > 1) {
        std::vector<u32> ranks(count);
        for (u64 at = 0; at < count; ++at) ranks[at] = static_cast<u32>(at * (blocks - 1) / (count - 1));
        rerun_.blocks(ranks, all, control);
        if (all.has_enough() && all.issued.size() > 1)
            all.issued.erase(std::prev(all.issued.end()));  // the last block was cut short
    }
    BlockWork work = {.optimised = optimised_};
    for (const auto& [rank, warps] : (count > 1 ? all : first).issued) {
        work.ranks.push_back(rank);
        work.issued.push_back(std::max<u64>(std::ranges::max(warps), 1));
    }
    return work;
}

BlockPaths WarpRerun::block_paths(u32 block, Control& control) {
    PathRecorder recorder(buffers_, *code_, block_warps_);
    rerun_.blocks({&block, 1}, recorder, control);
    BlockPaths found = {code_, {}, optimised_};
    if (recorder.paths[0].empty()) return found;
    for (u32 warp = 0; warp < block_warps_; ++warp) {
        // A warp that never got its turn, behind a very long one, is taken to do as the first does.
        found.warps.push_back(recorder.paths[recorder.paths[warp].empty() ? 0 : warp]);
    }
    return found;
}

}  // namespace gridlens::measure
