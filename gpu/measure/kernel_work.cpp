#include "gpu/measure/kernel_work.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gpu/base/error.h"
#include "gpu/measure/counters.h"
#include "gpu/measure/request_costs.h"
#include "gpu/measure/step_costs.h"
#include "gpu/ptx/parse.h"
#include "gpu/ptx/sync_analysis.h"

namespace gridlens::measure {
namespace {

/// A launch's sample has about this many warp-wide instructions, or else a single block.
constexpr u64 sampled_steps = u64{1} << 18;
constexpr u64 fewest_sampled_blocks = 4, most_sampled_blocks = 32;
/// -G code has about this many instructions for each one of optimised code.
constexpr double debug_code_factor = 2.5;
/// With this many registers or fewer, no GPU holds fewer blocks for them.
constexpr u32 usual_registers = 32;

struct WorkSums {
    double instructions = 0, special = 0, doubles = 0, l1_cycles = 0, l2_cycles = 0;

    void add(const WorkSums& other, double weight) {
        instructions += other.instructions * weight;
        special += other.special * weight;
        doubles += other.doubles * weight;
        l1_cycles += other.l1_cycles * weight;
        l2_cycles += other.l2_cycles * weight;
    }
};

/// The cycle that a warp has reached, if nothing but its own operands and its block's barriers hold it up.
struct WarpTime {
    u64 cycle = 0;
    u64 waited = 0;  ///< for the L2 cache
    auto operator<=>(const WarpTime&) const = default;
};

/// Adds up the work of blocks, one after another. Each warp issues its steps in order, and waits for their operands.
class WorkObserver final : public RequestObserver {
public:
    /// `weights` has, by rank, how many of the launch's blocks each observed block stands for.
    WorkObserver(const CostedCode& costed, const Job& job, std::map<u32, double> weights, u64 most_steps)
        : costed_(costed),
          marks_(job.buffers.size() + costed.code.marked->module.variables.size() - 1),
          weights_(std::move(weights)),
          most_steps_(most_steps),
          warps_(job.launches[job.shown].shape.warps_per_block()),
          loads_(costed.costs.size()) {}

    void warp_begins(const WarpPlace& place) override {
        if (place.warp == 0) {
            end_block();
            weight_ = weights_.at(place.block);
            requests_.block_begins(weight_);
        }
        warps_[place.warp] = {.results = std::vector<Result>(costed_.code.registers)};
    }

    void block_synced(u32 /*slot*/) override {
        issue_basic_block();
        const WarpTime last = std::ranges::max(warps_, {}, &WarpState::time).time;
        for (WarpState& warp : warps_) warp.time = last;
    }

    void warp_ends(const WarpPlace& place, std::span<const u32> lines, std::span<const u32> lanes) override {
        RequestObserver::warp_ends(place, lines, lanes);
        issue_basic_block();
        ++ended_;
    }

    /// In a very long block, the warps that have ended stand for those that have not begun.
    bool has_enough() const override {
        const bool is_between_warps = ended_ != 0 && ended_ < warps_.size() && warps_[ended_].results.empty();
        return block_steps_ > most_steps_ || (block_steps_ > 4 * sampled_steps && is_between_warps && total_ == 0);
    }

    u64 block_steps() const { return block_steps_; }

    /// None if a block was too long, or if none has run.
    std::optional<model::KernelWork> work(double instruction_factor) {
        if (block_steps_ > most_steps_) return std::nullopt;
        const double warp_factor = end_block();
        if (total_ == 0) return std::nullopt;
        const auto whole = [](double count) { return static_cast<u64>(std::round(count)); };
        const auto shortened = [&](double cycles, double waited) {
            return whole(waited + (cycles - waited) / instruction_factor);
        };
        return model::KernelWork{.blocks = whole(total_),
                                 .instructions = whole(sums_.instructions / instruction_factor),
                                 .special = whole(sums_.special),
                                 .doubles = whole(sums_.doubles),
                                 .l1_cycles = whole(sums_.l1_cycles),
                                 .l2_cycles = whole(sums_.l2_cycles),
                                 .bytes_read = whole(requests_.bytes(false, warp_factor, arrays())),
                                 .bytes_written = whole(requests_.bytes(true, warp_factor, arrays())),
                                 .atomic_cycles = whole(requests_.atomic_cycles() * warp_factor),
                                 .block_cycles = shortened(cycles_ / total_, waited_ / total_),
                                 .longest_block_cycles = shortened(static_cast<double>(longest_.cycle),
                                                                   static_cast<double>(longest_.waited)),
                                 .waiting_cycles = whole(waited_ / total_)};
    }

private:
    struct Result {
        u64 ready = 0;
        bool far = false;
    };
    struct WarpState {
        WarpTime time;
        std::vector<Result> results;  ///< by register; empty until the warp begins
    };

    void requested(const WarpPlace& place, const model::Request& request) override {
        if (request.lanes == 0) return;
        if (request.site.array == marks_) {
            issue_basic_block();
            warp_ = place.warp;
            begun_ = &costed_.code.basic_blocks.at(model::offset_in(request.addresses[first_lane(request.lanes)]));
            return;
        }
        const auto step = costed_.code.memory_steps.find(request.site.instruction);
        if (step == costed_.code.memory_steps.end()) return;
        const RequestLoad load = requests_.add(request, place.warp, costed_.costs[step->second].uniform_address);
        block_.l1_cycles += load.l1_cycles;
        block_.l2_cycles += load.l2_cycles;
        loads_[step->second] = load;
    }

    /// A basic block is issued once it has run, when it is known where its loads went.
    void issue_basic_block() {
        if (begun_ == nullptr) return;
        const model::BasicBlock& steps = *std::exchange(begun_, nullptr);
        auto& [time, results] = warps_[warp_];
        if (results.empty()) return;
        block_steps_ += steps.end - steps.first;
        for (u32 number = steps.first; number < steps.end; ++number) {
            const model::WarpStep& step = costed_.code.steps[number];
            const StepCost& cost = costed_.costs[number];
            const RequestLoad& load = loads_[number];
            for (const u32 operand : step.reads) {
                const Result& result = results[operand];
                if (result.ready > time.cycle)
                    time = {result.ready, time.waited + (result.far ? result.ready - time.cycle : 0)};
            }
            for (const u32 written : step.writes)
                results[written] = {time.cycle + (load.latency != 0 ? load.latency : cost.latency), load.far};
            time.cycle += cost.branches ? cost.latency : cost.instructions;
            block_.instructions += cost.instructions;
            block_.special += cost.special;
            block_.doubles += cost.doubles;
            block_.l1_cycles += cost.l1_cycles;
        }
    }

    /// Gives how many warps each of those that have run stands for.
    double end_block() {
        issue_basic_block();
        if (ended_ == 0) return 1;
        const double warp_factor = std::max(static_cast<double>(warps_.size()) / ended_, 1.0);
        const WarpTime last = std::ranges::max(warps_, {}, &WarpState::time).time;
        sums_.add(block_, weight_ * warp_factor);
        cycles_ += static_cast<double>(last.cycle) * weight_;
        waited_ += static_cast<double>(last.waited) * weight_;
        longest_ = std::max(longest_, last);
        total_ += weight_;
        std::ranges::fill(warps_, WarpState{});
        block_ = {};
        block_steps_ = ended_ = 0;
        return warp_factor;
    }

    const CostedCode& costed_;
    std::size_t marks_;  ///< the array whose loads tell which basic block begins
    std::map<u32, double> weights_;
    u64 most_steps_;
    RequestCosts requests_;

    // The present block.
    std::vector<WarpState> warps_;
    std::vector<RequestLoad> loads_;  ///< by step: of its latest request
    const model::BasicBlock* begun_ = nullptr;
    u32 warp_ = 0, ended_ = 0;
    u64 block_steps_ = 0;
    double weight_ = 1;
    WorkSums block_;

    // The blocks that have ended, each by its weight.
    WorkSums sums_;
    double total_ = 0, cycles_ = 0, waited_ = 0;
    WarpTime longest_;
};

/// The first and the last block, which are often odd, stand for themselves. The others are spread between them,
/// unevenly so that they do not all lie in one column of the grid.
std::map<u32, double> sample_of(u64 blocks, u64 count) {
    std::map<u32, double> weights = {{0, 1}, {static_cast<u32>(blocks - 1), 1}};
    for (u64 part = 0; part + 2 < count; ++part) {
        const u64 first = 1 + part * (blocks - 2) / (count - 2), end = 1 + (part + 1) * (blocks - 2) / (count - 2);
        weights[static_cast<u32>(first + (part * 618 + 309) % 1000 * (end - first) / 1000)] =
            static_cast<double>(end - first);
    }
    return weights;
}

std::optional<model::KernelWork> sampled_work(const Job& job, const CostedCode& costed, double instruction_factor,
                                              u64 most_steps, Control& control) {
    const Launch& launch = job.launches[job.shown];
    const u64 blocks = launch.shape.grid.count();
    // A block runs alone even if it reads what others write. If blocks wait for each other, the first stands for all.
    const bool waits =
        launch.cooperative_sms != 0 || ptx::sync_analysis_of(job.program, launch.entry).waits_for_global_memory();
    sim::Rerun rerun(marked_job(job, costed.code), std::vector<LaunchSummary>(job.launches.size()));
    const auto observe = [&](const std::map<u32, double>& weights) {
        WorkObserver observer(costed, job, weights, most_steps);
        const auto keys = std::views::keys(weights);
        rerun.blocks(std::vector(keys.begin(), keys.end()), observer, control);
        const u64 steps = observer.block_steps();
        return std::pair(observer.work(instruction_factor), steps);
    };
    auto [work, steps] = observe({{0, static_cast<double>(blocks)}});
    if (work && blocks > 1 && !waits && steps <= sampled_steps) {
        const u64 affordable = std::min(sampled_steps / std::max<u64>(steps, 1), blocks / 16);
        const u64 count = std::min(blocks, std::clamp(affordable, fewest_sampled_blocks, most_sampled_blocks));
        work = observe(sample_of(blocks, count)).first;
    }
    if (!work) return std::nullopt;
    const ptx::Module& module = costed.code.marked->module;
    const u64 shared =
        launch.shape.shared_bytes + ptx::static_shared_bytes(module, *module.find_function(launch.entry));
    work->block = {static_cast<u32>(launch.shape.block.count()), std::max(launch.registers, usual_registers),
                   static_cast<u32>(shared)};
    return with_blocks(*work, blocks);
}

/// What tells one launch of a kernel from another.
std::string launch_key(const Launch& launch, u64 data) {
    const LaunchShape& shape = launch.shape;
    const std::array<u64, 8> numbers = {data,         shape.shared_bytes, shape.grid.x,  shape.grid.y,
                                        shape.grid.z, shape.block.x,      shape.block.y, shape.block.z};
    std::string key(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
    for (const Argument& argument : launch.arguments)
        key.append(reinterpret_cast<const char*>(argument.bytes.data()), argument.bytes.size());
    return key;
}

}  // namespace

struct WorkMeter::Kernel {
    std::optional<CostedCode> optimised, debug;
    std::map<std::string, std::optional<model::KernelWork>> known;  ///< by launch_key()
    std::optional<model::KernelWork> latest;
    u64 launches = 0;  ///< that were not known
};

WorkMeter::WorkMeter(ReleasePtx release_ptx, u64 most_steps)
    : release_ptx_(std::move(release_ptx)), most_steps_(most_steps) {}

WorkMeter::~WorkMeter() = default;

WorkMeter::Kernel& WorkMeter::kernel_of(const Job& job) {
    const std::string& entry = job.launches[job.shown].entry;
    std::unique_ptr<Kernel>& kernel = kernels_[{job.program, entry}];
    if (kernel) return *kernel;
    kernel = std::make_unique<Kernel>();
    try {
        if (release_ptx_) kernel->optimised.emplace(ptx::parse(release_ptx_(job)), entry);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the -G code is measured instead
    }
    return *kernel;
}

std::optional<model::KernelWork> WorkMeter::work_of(const Job& job, Control& control) {
    Kernel& kernel = kernel_of(job);
    try {
        if (kernel.optimised) return sampled_work(job, *kernel.optimised, 1, most_steps_, control);
    } catch (const Error&) {
        kernel.optimised.reset();
    }
    try {
        has_used_debug_code_ = true;
        if (!kernel.debug) kernel.debug.emplace(job.program->module, job.launches[job.shown].entry);
        return sampled_work(job, *kernel.debug, debug_code_factor, most_steps_, control);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<model::KernelWork> WorkMeter::repeated_work_of(const Job& job, u64 data, Control& control) {
    // The sample of a launch with many blocks is a small part of it.
    constexpr u64 always_measured = 64, many_blocks = 256, measured_one_in = 16;
    const Launch& launch = job.launches[job.shown];
    Kernel& kernel = kernel_of(job);
    std::string key = launch_key(launch, data);
    if (const auto known = kernel.known.find(key); known != kernel.known.end()) return known->second;
    const u64 blocks = launch.shape.grid.count();
    ++kernel.launches;
    const bool is_due = kernel.launches <= always_measured || kernel.launches % measured_one_in == 0;
    if (!is_due && blocks < many_blocks && kernel.latest && kernel.latest->block.threads == launch.shape.block.count())
        return with_blocks(*kernel.latest, blocks);
    return kernel.known[std::move(key)] = kernel.latest = work_of(job, control);
}

std::string WorkMeter::caveat() const {
    return has_used_debug_code_ ? " Some kernels' times are rougher: there is no optimised build of them." : "";
}

Job with_only_launch(Job job, std::size_t launch) {
    job.launches = {job.launches[launch]};
    job.shown = 0;
    return job;
}

}  // namespace gridlens::measure
