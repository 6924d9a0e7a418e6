#include "app/guess/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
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
constexpr u64 lone_thread_iterations = u64{1} << 19;
constexpr u64 tile_iterations = u64{1} << 22;  ///< where a thread works out a tile of its own
constexpr i64 least_trial_elements = 1 << 14, most_trial_elements = 1 << 19;

/// The guess as a scene, over buffers that grow.
scene::Scene trial_scene(const KernelFacts& kernel, const Guess& guess) {
    scene::Draft draft = {.launches = {launch_of(kernel, guess)}};
    for (const auto& [name, value] : guess.values) draft.sliders.push_back({name, value, value, value});
    // A run of a tiled kernel is long, so it should not have to be repeated over larger buffers.
    i64 side = 0;
    for (const std::string& name : kernel.integers) side = std::clamp<i64>(guess.values.at(name), side, 1024);
    const i64 elements = std::clamp(guess.whole_tiles ? side * side : 0, least_trial_elements, most_trial_elements);
    for (std::size_t i = 0; i < kernel.pointers.size(); ++i)
        draft.buffers.push_back({kernel.pointers[i].name, {std::to_string(elements)}, guess.fills[i], true});
    return scene::scene_of(draft, {kernel.name});
}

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

Guess first_guess(const KernelFacts& kernel) {
    Guess guess = {.shared = std::to_string(kernel.most_dynamic_bytes), .multiples = kernel.multiples};
    for (const PointerParameter& pointer : kernel.pointers) {
        // Counting up makes every value a valid index, but a signed byte would wrap.
        const bool bytes = !pointer.type.scalars.empty() && pointer.type.scalars[0].bytes == 1;
        guess.fills.push_back(bytes ? Fill::Random : Fill::Index);
    }
    for (const std::string& name : kernel.integers) guess.set(name, small_value_for(name).value_or(8));
    for (int axis = 0; axis < 3; ++axis) {
        guess.axes[axis].free = kernel.block[axis];
        guess.values[grid_slider(axis)] = 2;
        guess.values[block_slider(axis)] = 1;
    }
    return guess;
}

bool ends_range(const KernelFacts& kernel, const Guess& guess, const std::string& name) {
    const std::optional<int> axis = guess.axis_of(name);
    if (!axis || sounds_like_size(name)) return false;
    const auto starts_range = [&](const std::string& other) {
        return guess.axes.at(*axis).formula.find(fmt::format("{} - {}", name, other)) != std::string::npos;
    };
    const auto is_length = [&](const std::string& other) {
        return kernel.unused.contains(other) && sounds_like_size(other);
    };
    return std::ranges::any_of(kernel.integers, starts_range) && std::ranges::any_of(kernel.integers, is_length);
}

void lengthen_rows(Guess& guess) {
    for (const auto& [name, sizes] : guess.row_lengths) {
        i64 length = guess.values[name] = 0;
        for (const std::string& size : sizes) length = std::max(length, guess.values.at(size));
        while (std::ranges::count(guess.values | std::views::values, length) > 0) length += 4;
        guess.set(name, length);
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

void Guess::set(const std::string& name, i64 wish) {
    const i64 step = multiple_of(name);
    values[name] = (wish + step - 1) / step * step;
}

void Guess::assume_multiple(const std::string& name, i64 step) {
    if (step > 1) multiples[name] = std::lcm(multiple_of(name), step);
    set(name, values.at(name));
}

std::string Guess::grid(int axis) const {
    const auto& [block, total, cover, free, formula] = axes.at(axis);
    if (free) return grid_slider(axis);
    if (!formula.empty()) return formula;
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

bool Guess::sizes_block(const std::string& name) const {
    return std::ranges::any_of(axes, [&](const AxisGuess& axis) { return source::has_name(axis.block, name); });
}

bool Guess::is_size(const std::string& name) const {
    return axis_of(name) || sounds_like_size(name) || (whole_tiles && multiples.contains(name)) ||
           std::ranges::count(sizes, name) > 0 || row_lengths.contains(name);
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
    const scene::Scene scene = trial_scene(kernel, guess);
    Trial trial = {.buffers = std::vector<BufferUse>(kernel.pointers.size())};
    Job job;
    try {
        job = scene::plan_of(scene, scene.deck.current.state.setup, program).job;
    } catch (const BadInput&) {
        return trial;  // these values make a size negative, or divide by zero
    }
    trial.shape = job.launches[0].shape;
    if (trial.shape.threads() > most_trial_threads || refusal_of(job.launches[0], *program)) return trial;
    const u64 iterations = guess.whole_tiles ? tile_iterations : guess.iterations;
    job.loop_budget = trial.shape.threads() == 1
                          ? lone_thread_iterations
                          : std::clamp<u64>(iterations / ceil_div(trial.shape.threads(), warp_size), 2048, 1 << 16);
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

std::string TrialRunner::refusal(const Guess& guess) const {
    const scene::Scene scene = trial_scene(kernel, guess);
    try {
        const Job job = scene::plan_of(scene, scene.deck.current.state.setup, program).job;
        return refusal_of(job.launches[0], *program).value_or(Refusal()).reason;
    } catch (const BadInput& error) {
        return error.what();
    }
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

i64 inner_width(const KernelFacts& kernel, const Guess& guess) {
    const i64 width = guess.value(guess.axes[0].block);
    const auto sizes = std::ranges::count_if(kernel.integers, [&](const auto& name) { return guess.is_size(name); });
    const bool much_work = sizes > 2 || kernel.dimensions() > 1;
    return much_work ? std::min<i64>(width, warp_size) : width;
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
        const bool room = 2 * guess.block_threads() <= kernel.most_threads;
        if (variant == 1 && room && kernel.shared.empty() && block <= (kernel.dimensions() == 1 ? 256 : 8)) block *= 2;
    }
    std::size_t turn = 0;
    for (const std::string& name : kernel.integers) {
        if (guess.sizes_block(name)) guess.set(name, pick(multiples, turn++) * 4);
    }
    const i64 width = inner_width(kernel, guess);
    const bool tiled = !guess.whole_tiles && (kernel.cooperates() || (kernel.thread[0] && !kernel.block_size[0]));
    const bool sized = std::ranges::any_of(kernel.integers, [&](const auto& name) { return guess.is_in_launch(name); });
    const bool subtracts = std::ranges::any_of(
        kernel.host.derived, [](const auto& entry) { return entry.second.find(" - ") != std::string::npos; });
    std::set<int> covered;
    std::size_t smalls = 2;
    for (const std::string& name : kernel.integers) {
        if (guess.sizes_block(name)) continue;
        const std::optional<int> axis = guess.axis_of(name);
        i64& value = guess.values[name];
        const AxisGuess& along = guess.axes.at(axis.value_or(0));
        const std::size_t sides = along.total.size();
        if (axis && (sides == 2 || sides == 3) && along.formula.empty() && guess.value(along.cover) % 64 == 0) {
            // The sides share a large block between them, or their product would be huge.
            const i64 cover = guess.value(along.cover), root = sides == 3 ? 4 : cover <= 256 ? 16 : 32;
            const i64 rest = cover / std::gcd(cover, sides == 3 ? root * root : root);
            const i64 step = name == along.total[0] ? std::lcm(root, rest) : root;
            value = std::lcm(step, guess.multiple_of(name)) * pick(multiples, turn++);
        } else if (axis && covered.insert(*axis).second) {
            const i64 cover = guess.value(guess.axes[*axis].cover);
            value = std::lcm(cover, guess.multiple_of(name)) * pick(cover < 4 ? primes : multiples, turn++);
        } else if (guess.multiples.contains(name)) {
            const bool fine = guess.multiple_of(name) < 8 && !guess.whole_tiles;
            value = guess.multiple_of(name) * pick(fine ? primes : multiples, turn++);
        } else if (const auto small = small_value_for(name); small && !axis) {
            value = *small + (*small == 3 ? 2 : 1) * (pick(multiples, smalls++) - 1);
        } else {
            const bool in_tiles = tiled && !axis && width >= 4 && !guess.most.contains(name) &&
                                  (sounds_like_size(name) || (!kernel.shared.empty() && sized));
            value = in_tiles ? width * pick(multiples, turn++) : pick(primes, turn++);
            if (subtracts && !in_tiles) value += 24;  // the host may take a filter's width off it
        }
    }
    lengthen_rows(guess);
    return guess;
}

}  // namespace gridlens::guess
