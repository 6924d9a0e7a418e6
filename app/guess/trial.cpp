#include "app/guess/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/guess/names.h"
#include "app/run/growth.h"
#include "app/scene/plan.h"
#include "gpu/base/text.h"
#include "gpu/sim/simulator.h"
#include "gpu/source/rewrite.h"

namespace gridlens::guess {
namespace {

constexpr u64 most_trial_threads = u64{1} << 17;
constexpr u64 trial_iterations = u64{1} << 16;  ///< of loops, shared out among the warps
constexpr u64 lone_thread_iterations = u64{1} << 19;

BufferUse use_of(const Record& record, std::size_t buffer, const LaunchShape& shape) {
    const BufferSummary& summary = record.launches[0].buffers[buffer];
    BufferUse use = {.read = summary.read > 0,
                     .stored = summary.store_line != 0,
                     .atomic = summary.written > 0 && summary.store_line == 0,
                     .cells = record.cells.elements[buffer]->cells<ElementCell>()};
    for (const OutsideCell& outside : summary.outside) use.first = std::min(use.first, outside.index);
    for (std::size_t index = 0; index < use.cells.size(); ++index) {
        if (!use.cells[index].touched()) continue;
        use.end = static_cast<i64>(index) + 1;
        ++use.touched;
        const ThreadPlace place = place_of(use.cells[index].owner(), shape);
        for (int axis = 0; axis < 3; ++axis) {
            use.blocks[axis] = std::max(use.blocks[axis], place.block[axis] + 1);
            use.threads[axis] =
                std::max(use.threads[axis], place.block[axis] * shape.block[axis] + place.thread[axis] + 1);
        }
    }
    return use;
}

}  // namespace

void lengthen_rows(Guess& guess) {
    for (const auto& [name, sizes] : guess.row_lengths) {
        i64 length = guess.values[name] = 0;
        for (const std::string& size : sizes) length = std::max(length, guess.values.at(size));
        while (std::ranges::count(guess.values | std::views::values, length) > 0) length += 4;
        guess.values[name] = length;
    }
}

Guess along(Guess guess, int axis, i64 blocks) {
    for (int other = 0; other < 3; ++other) {
        guess.axes[other].free = true;
        guess.values[grid_slider(other)] = other == axis ? blocks : 1;
    }
    return guess;
}

std::string block_slider(int axis) { return {'b', axis_name(axis)}; }
std::string grid_slider(int axis) { return {'g', axis_name(axis)}; }

std::string product_text(const std::vector<std::string>& factors) {
    std::string text;
    for (const std::string& factor : factors) {
        if (factor == "1") continue;
        const bool enclose = std::ssize(factors) - std::ranges::count(factors, "1") > 1 &&
                             factor.find_first_of("+-/") != std::string::npos;
        text += (text.empty() ? "" : " * ") + (enclose ? "(" + factor + ")" : factor);
    }
    return text.empty() ? "1" : text;
}

i64 Guess::value(const std::string& expression) const {
    return scene::evaluate_integer(scene::parse_expression(expression, "a guess"), values);
}

std::string Guess::grid(int axis) const {
    const auto& [block, total, cover, free] = axes.at(axis);
    if (free) return grid_slider(axis);
    std::string length = product_text(total);
    if (total.empty() || cover == "1") return length;
    if (std::isdigit(static_cast<unsigned char>(cover[0])) != 0 && cover.find(' ') == std::string::npos)
        return fmt::format("({} + {}) / {}", length, value(cover) - 1, cover);
    return fmt::format("({} + {} - 1) / {}", length, cover,
                       cover.find(' ') == std::string::npos ? cover : "(" + cover + ")");
}

std::optional<int> Guess::axis_of(const std::string& name) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::ranges::count(axes[axis].total, name) > 0) return axis;
    }
    return std::nullopt;
}

bool Guess::sizes_block(const std::string& name) const { return std::ranges::count(axes, name, &AxisGuess::block) > 0; }

bool Guess::is_size(const std::string& name) const {
    return axis_of(name) || sounds_like_size(name) || std::ranges::count(sizes, name) > 0 || row_lengths.contains(name);
}

scene::LaunchDraft launch_of(const KernelFacts& kernel, const Guess& guess) {
    scene::LaunchDraft launch = {.kernel = kernel.name, .shared = guess.shared};
    for (int axis = 0; axis < kernel.dimensions(); ++axis) {
        launch.grid.push_back(guess.grid(axis));
        launch.block.push_back(guess.axes[axis].block);
    }
    for (const std::string& argument : kernel.arguments)
        launch.arguments.push_back(source::renamed(argument, guess.ties));
    return launch;
}

bool Trial::overruns(std::optional<MemorySpace> space) const {
    return std::ranges::any_of(faults, [&](const Fault& fault) {
        return fault.kind == FindingKind::OutOfBounds && !fault.buffer && (!space || fault.space == space);
    });
}

bool Trial::has(FindingKind kind, std::optional<MemorySpace> space) const {
    return std::ranges::any_of(
        faults, [&](const Fault& fault) { return fault.kind == kind && (!space || fault.space == space); });
}

Trial TrialRunner::run(const Guess& guess) const {
    control.throw_if_cancelled();
    scene::Draft draft = {.launches = {launch_of(kernel, guess)}};
    for (const auto& [name, value] : guess.values) draft.sliders.push_back({name, value, value, value});
    for (std::size_t i = 0; i < kernel.pointers.size(); ++i)
        draft.buffers.push_back({kernel.pointers[i].name, {"16384"}, guess.fills[i], true});
    const scene::Scene scene = scene::scene_of(draft, {kernel.name});
    Trial trial = {.buffers = std::vector<BufferUse>(kernel.pointers.size())};
    Job job;
    try {
        job = scene::plan_of(scene, scene.deck.current.state.setup, program).job;
    } catch (const BadInput&) {
        return trial;  // these values make a size negative, or divide by zero
    }
    trial.shape = job.launches[0].shape;
    if (trial.shape.threads() > most_trial_threads || refusal_of(job.launches[0], *program)) return trial;
    job.loop_budget = trial.shape.threads() == 1
                          ? lone_thread_iterations
                          : std::max<u64>(trial_iterations / ceil_div(trial.shape.threads(), warp_size), 2048);
    if (job == last_job) return last_trial;
    last_job = job;
    Record record = sim::run(job, control);
    for (int runs = 1; runs < 4 && findings::ran_to_the_end(record) && run::grow_guessed(scene, record, job); ++runs)
        record = sim::run(job, control);
    for (std::size_t i = 0; i < job.buffers.size(); ++i) trial.buffers[i] = use_of(record, i, trial.shape);
    trial.faults = std::move(record.launches[0].faults);
    trial.ran = true;
    return last_trial = std::move(trial);
}

bool stops_at_total(const TrialRunner& runner, Guess guess, std::optional<std::size_t> buffer) {
    AxisGuess& along = guess.axes[0];
    const std::vector<std::string>& integers = runner.kernel.integers;
    if (runner.kernel.dimensions() > 1 || along.total.size() != 1 || std::ranges::count(integers, along.total[0]) == 0)
        return false;
    along.free = true;
    const i64 cover = guess.value(along.cover), most_blocks = i64{most_trial_threads / 2} / guess.value(along.block);
    return std::ranges::all_of(std::array{cover + 5, (160 / cover + 1) * cover + 3}, [&](i64 total) {
        guess.values[along.total[0]] = total;
        guess.values[grid_slider(0)] = std::min(total + 2, most_blocks);  // so one result a block goes past it
        const Trial trial = runner.run(guess);
        i64 end = 0;
        for (std::size_t i = 0; i < trial.buffers.size(); ++i) {
            if (buffer.value_or(i) == i) end = std::max(end, trial.buffers[i].end);
        }
        return end == total || end == total + 1;  // i < n, or i <= n
    });
}

bool gaps_follow_block(const TrialRunner& runner, const Guess& guess, std::size_t buffer) {
    const Trial trial = runner.run(guess);
    const BufferUse& use = trial.buffers[buffer];
    if (!use.stored || std::cmp_less_equal(use.touched, trial.shape.grid.count())) return false;
    for (int axis = 0; axis < 3; ++axis) {
        if (guess.axes[axis].block != block_slider(axis) || guess.axes[axis].free) continue;
        Guess smaller = guess;
        smaller.values[block_slider(axis)] /= 2;
        const Trial other = runner.run(smaller);
        const auto touched = &ElementCell::touched;
        if (other.ran && !std::ranges::equal(use.cells, other.buffers[buffer].cells, {}, touched, touched)) return true;
    }
    return false;
}

Guess exactly_covered(const KernelFacts& kernel, Guess guess, int variant) {
    // No two columns are alike, so that no size is taken for another.
    using Table = std::array<std::array<i64, 8>, 3>;
    constexpr Table multiples = {{{3, 5, 2, 7, 4, 6, 3, 2}, {2, 5, 4, 1, 3, 2, 6, 3}, {5, 2, 3, 4, 2, 3, 4, 6}}};
    constexpr Table primes = {
        {{7, 11, 13, 17, 5, 19, 11, 7}, {13, 5, 19, 7, 11, 17, 7, 11}, {11, 17, 5, 13, 19, 7, 13, 5}}};
    const auto pick = [variant](const Table& table, std::size_t turn) { return table.at(variant)[turn % 8]; };
    for (int axis = 0; axis < 3; ++axis) {
        guess.values[grid_slider(axis)] = pick(multiples, axis + 1) + (kernel.dimensions() == 1 ? 1 : 0);
        // Only then do the numbers tell blockDim from a constant.
        i64& block = guess.values[block_slider(axis)];
        if (variant == 1 && kernel.shared.empty() && block <= (kernel.dimensions() == 1 ? 256 : 8)) block *= 2;
    }
    std::size_t turn = 0;
    for (const std::string& name : kernel.integers) {
        if (guess.sizes_block(name)) guess.values[name] = pick(multiples, turn++) * 4;
    }
    const i64 width = guess.value(guess.axes[0].block);
    const bool tiled = kernel.cooperates() || (kernel.thread[0] && !kernel.block_size[0]);
    std::set<int> covered;
    std::size_t smalls = 2;
    for (const std::string& name : kernel.integers) {
        if (guess.sizes_block(name)) continue;
        const std::optional<int> axis = guess.axis_of(name);
        i64& value = guess.values[name];
        if (axis && covered.insert(*axis).second) {
            const i64 cover = guess.value(guess.axes[*axis].cover);
            value = cover * pick(cover < 4 ? primes : multiples, turn++);
        } else if (const auto small = small_value_for(name); small && !axis) {
            value = *small + (*small == 3 ? 2 : 1) * (pick(multiples, smalls++) - 1);
        } else {
            const bool in_tiles = tiled && !axis && width >= 4 && (sounds_like_size(name) || !kernel.shared.empty());
            value = in_tiles ? width * pick(multiples, turn++) : pick(primes, turn++);
        }
    }
    lengthen_rows(guess);
    return guess;
}

}  // namespace gridlens::guess
