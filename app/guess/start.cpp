#include "app/guess/start.h"

#include <algorithm>
#include <bit>

#include "app/guess/names.h"

namespace gridlens::guess {
namespace {

/// A few blocks, of which the last is partly idle.
i64 readable_length(const Kernel& kernel, const Guess& guess, const std::string& name, int axis) {
    const AxisGuess& along = guess.axes[axis];
    const i64 cover = guess.value(along.cover);
    if (along.total.size() > 1) {
        if (along.total[0] == along.total[1]) return along.total.size() == 2 ? 13 : 5;
        const i64 place = std::ranges::find(along.total, name) - along.total.begin();
        const i64 outward = axis_suggested_by(name).value_or(std::ssize(along.total) - 1 - place);
        return along.total.size() == 2 ? (outward == 0 ? 21 : 10) : std::max<i64>(7 - 2 * outward, 2);
    }
    if (cover == 1) return kernel.dimensions() == 1 ? 6 : 5 - axis;
    if (kernel.dimensions() == 1) return 3 * cover + std::max<i64>(cover / 8, 1);
    const bool square = axis > 0 && guess.value(guess.axes[0].cover) <= cover;
    return square ? cover + cover * 3 / 4 : 2 * cover + cover / 2;
}

void choose_values(const Kernel& kernel, Guess& guess) {
    const std::optional<Dim3>& hinted = kernel.hint.grid;
    for (int axis = 0; axis < 3; ++axis) {
        const i64 usual = kernel.dimensions() == 1 ? 4 : axis == 0 ? 3 : 2;
        guess.values[grid_slider(axis)] =
            hinted && hinted->count() > 1 && hinted->count() <= 64 ? (*hinted)[axis] : usual;
    }
    const i64 width = guess.value(guess.axes[0].block);
    for (const std::string& name : kernel.integers) {
        i64& value = guess.values[name];
        if (guess.sizes_block(name)) {
            value = guess.axes[0].block != name ? 6 : kernel.thread[1] ? 8 : kernel.cooperates() ? 32 : 20;
        } else if (const auto axis = guess.axis_of(name)) {
            value = readable_length(kernel, guess, name, *axis);
        } else if (kernel.thread[0] && (kernel.cooperates() || !kernel.block[0]) && guess.is_size(name)) {
            value = width + width / 2;
        } else {
            value = small_value_for(name).value_or(sounds_like_size(name) ? 12 : 3);
        }
    }
}

bool equals_another_size(const Kernel& kernel, const Guess& guess, const std::string& name) {
    return std::ranges::count(kernel.integers, name) > 0 && guess.is_size(name) &&
           std::ranges::any_of(kernel.integers, [&](const std::string& other) {
               return other != name && guess.is_size(other) && guess.values.at(other) == guess.values.at(name);
           });
}

/// Equal sizes hide the use of one for the other.
void separate_sizes(const Kernel& kernel, Guess& guess) {
    lengthen_rows(guess);
    std::vector<std::string> names(kernel.integers.rbegin(), kernel.integers.rend());
    std::ranges::stable_partition(names, [&](const std::string& name) { return !guess.axis_of(name); });
    for (const std::string& name : names) {
        if (!equals_another_size(kernel, guess, name)) continue;
        const std::optional<int> axis = guess.axis_of(name);
        const i64 cover = axis ? guess.value(guess.axes[*axis].cover) : 1;
        i64& value = guess.values[name];
        const i64 step = !axis && value % 4 == 0 ? 4 : 1;  // a kernel may read four elements at a time
        if (!axis && value > 4) value -= step;  // the later of two may be an index, which must stay below the size
        while (equals_another_size(kernel, guess, name) || (cover > 1 && value % cover == 0)) value += step;
    }
    lengthen_rows(guess);
}

/// With a block for each element, a short array may never show what the blocks' other threads do.
void give_second_thread_work(const TrialRunner& runner, Guess& guess) {
    const AxisGuess& along = guess.axes[0];
    if (runner.kernel.dimensions() > 1 || !runner.kernel.thread[0] || along.cover != "1" || along.total.size() != 1)
        return;
    const i64 block = guess.value(along.block);
    for (const BufferUse& use : runner.run(guess).buffers) {
        const auto by_other = [block](const ElementCell& cell) { return cell.touched() && cell.owner() % block != 0; };
        if (std::ranges::any_of(use.cells, by_other)) return;
    }
    if (guess.values.contains(along.total[0])) guess.values[along.total[0]] = block + 4;
}

/// A grid-stride loop does all its work at any gridDim, and shows more with too few blocks.
void free_strided_axes(const TrialRunner& runner, Guess& guess) {
    const auto work = [&](const Guess& tried) {
        i64 most = 0;
        for (const BufferUse& use : runner.run(tried).buffers) most = std::max(most, use.touched);
        return most;
    };
    for (int axis = 0; axis < 3; ++axis) {
        if (!runner.kernel.grid_size[axis] || guess.axes[axis].total.empty()) continue;
        Guess few = guess;
        few.axes[axis].free = true;
        few.values[grid_slider(axis)] = 1;
        if (work(few) != work(guess)) continue;
        guess = few;
        guess.values[grid_slider(axis)] = 2;
    }
}

/// A kernel that steps by another axis's blockDim seems to cover more with each block, and leaves gaps.
void undo_borrowed_covers(const TrialRunner& runner, Guess& guess) {
    for (int axis = 0; axis < 3; ++axis) {
        AxisGuess& along = guess.axes[axis];
        if (along.block != block_slider(axis) || runner.kernel.block_size[axis] || along.total.empty()) continue;
        for (std::size_t buffer = 0; buffer < guess.fills.size() && along.cover != along.block; ++buffer) {
            if (!runner.run(guess).buffers[buffer].dense() && gaps_follow_block(runner, guess, buffer))
                along.cover = along.block;
        }
    }
}

/// Rows that overlap are a race, so a pitch that follows no size is made long enough.
void lengthen_pitches(const TrialRunner& runner, Guess& guess) {
    for (const std::string& name : runner.kernel.integers) {
        const bool pitch = sounds_like_pitch(name) ||
                           (std::ranges::count(guess.steps, name) > 0 && std::ranges::count(guess.sizes, name) == 0);
        if (!pitch || guess.axis_of(name) || guess.ties.contains(name)) continue;
        for (Guess tried = guess; tried.values[name] <= 256;
             tried.values[name] = static_cast<i64>(std::bit_ceil<u64>(tried.values[name] + 1))) {
            if (equals_another_size(runner.kernel, tried, name) || runner.run(tried).has(FindingKind::WriteRace))
                continue;
            guess = tried;
            break;
        }
    }
}

/// Looks for a fill or a value under which the kernel keeps to its own arrays and assertions. The block stays: a
/// smaller one would hide a real overrun.
void respect_fixed_arrays(const TrialRunner& runner, Guess& guess) {
    const Kernel& kernel = runner.kernel;
    const auto sound = [&](const Guess& tried) {
        const Trial trial = runner.run(tried);
        const bool fine = trial.ran && !trial.overruns() && !trial.has(FindingKind::Assertion);
        if (fine) guess = tried;
        return fine;
    };
    if (sound(guess)) return;
    for (std::size_t i = 0; i < kernel.pointers.size(); ++i) {
        for (const Fill fill : {Fill::Random, Fill::Ones}) {
            Guess tried = guess;
            tried.fills[i] = fill;
            if (sound(tried)) return;
        }
    }
    std::vector<std::string> names = kernel.integers;
    std::ranges::stable_partition(names, [&](const std::string& name) { return !guess.axis_of(name); });
    for (int axis = 0; axis < 3; ++axis) {
        if (guess.axes[axis].free) names.push_back(grid_slider(axis));
    }
    for (const std::string& name : names) {
        for (const i64 value : {256, 64, 32, 16, 8, 4, 2, 1}) {
            Guess tried = guess;
            tried.values[name] = value;
            if (value < guess.values[name] && !equals_another_size(kernel, tried, name) && sound(tried)) return;
        }
    }
}

}  // namespace

void choose_start(const TrialRunner& runner, Guess& guess) {
    choose_values(runner.kernel, guess);
    give_second_thread_work(runner, guess);
    separate_sizes(runner.kernel, guess);
    free_strided_axes(runner, guess);
    undo_borrowed_covers(runner, guess);
    lengthen_pitches(runner, guess);
    respect_fixed_arrays(runner, guess);
}

}  // namespace gridlens::guess
