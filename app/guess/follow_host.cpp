#include "app/guess/follow_host.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/guess/blocks.h"
#include "gpu/base/error.h"
#include "gpu/base/text.h"

namespace gridlens::guess {
namespace {

constexpr i64 longest_total = 1 << 20;

using Names = std::vector<std::string>;

Names integers_in(const KernelFacts& kernel, const std::string& formula) {
    Names names;
    std::ranges::copy_if(kernel.integers, std::back_inserter(names),
                         [&](const std::string& name) { return source::has_name(formula, name); });
    return names;
}

/// The formula's value when the integers have these values; 0 where it has none.
i64 formula_at(Guess guess, const std::string& formula, const scene::Values& changes) {
    for (const auto& [name, value] : changes) guess.values[name] = value;
    try {
        return guess.value(formula);
    } catch (const BadInput&) {
        return 0;
    }
}

/// By how much `name` must grow for the formula to grow by one, while the `others` are 1.
i64 period_of(const Guess& guess, const std::string& formula, const std::string& name, const Names& others) {
    scene::Values changes;
    for (const std::string& other : others) changes[other] = 1;
    const auto at = [&](i64 value) {
        changes[name] = value;
        return formula_at(guess, formula, changes);
    };
    const auto first_above = [&](i64 blocks) {
        const auto values = std::views::iota(i32{1}, i32{longest_total});
        return std::ranges::partition_point(values, [&](i64 value) { return at(value) <= blocks; }) - values.begin();
    };
    const i64 start = std::max<i64>(at(1), 1);
    return std::max<i64>(first_above(start + 1) - first_above(start), 1);
}

/// Whether the formula is `total` over `cover`, rounded up or else down.
bool divides_total(const Guess& guess, const std::string& formula, const Names& total, i64 cover, bool up) {
    return std::ranges::all_of(std::array{1, 2, 5}, [&](i64 blocks) {
        scene::Values changes;
        i64 next = blocks * cover + cover / 2;
        for (const std::string& name : total) changes.try_emplace(name, next += total.size() > 1 ? 1 : 0);
        const i64 length = formula_at(guess, product_text(total), changes);
        return length > 0 && formula_at(guess, formula, changes) == (length + (up ? cover - 1 : 0)) / cover;
    });
}

void follow_host_grid(const KernelFacts& kernel, Guess& guess, int axis) {
    const std::string& formula = kernel.host.grid.at(axis);
    AxisGuess& along = guess.axes.at(axis);
    if (formula == "1" && !whole_number(along.block)) along = {.block = along.block, .formula = formula};
    const Names names = integers_in(kernel, formula);
    Names total;
    std::ranges::copy_if(names, std::back_inserter(total), [&](const std::string& name) {
        return formula_at(guess, formula, {{name, longest_total}}) > formula_at(guess, formula, {{name, 1}});
    });
    if (total.empty()) return;
    const i64 period = period_of(guess, formula, total[0], total);
    along = {along.block, total, std::to_string(period), false, formula};
    if (const std::string& block = along.block; block != "1" && period == formula_at(guess, block, {}))
        along.cover = block;
    if (names != total) return;
    const i64 block = formula_at(guess, along.block, {});
    for (const auto& [factors, cover] : {std::pair(total, period), {{total[0], total[0]}, std::max<i64>(block, 1)}}) {
        const bool up = divides_total(guess, formula, factors, cover, true);
        if (!up && (factors.size() > 1 || !divides_total(guess, formula, factors, cover, false))) continue;
        along = {along.block, factors, std::to_string(cover)};
        if (!up) guess.assume_multiple(total[0], cover);
        return;
    }
}

/// Why the host's block cannot be taken as it is; empty if it can.
std::string objection_to_block(const KernelFacts& kernel) {
    const std::optional<Dim3> block = constant_size(kernel.host.block);
    if (!block || kernel.allows(*block)) return {};
    const std::optional<Refusal> refusal = refusal_of(LaunchShape{.block = *block});
    return refusal ? refusal->reason
                   : fmt::format("The block has {}, and the kernel allows {}.", counted(block->count(), "thread"),
                                 grouped(kernel.most_threads));
}

}  // namespace

void follow_host(const TrialRunner& runner, Guess& guess) {
    const KernelFacts& kernel = runner.kernel;
    const HostLaunch& host = kernel.host;
    if (!host.complete || !objection_to_block(kernel).empty()) return;
    for (int axis = 0; axis < 3; ++axis) {
        const std::string& size = host.block.at(axis);
        if (size.empty() || whole_number(size).value_or(1) < 1 || (size != "1" && !kernel.thread.at(axis))) return;
    }
    scene::Values ones;
    for (const std::string& name : kernel.integers) ones[name] = 1;
    Dim3 smallest;
    for (int axis = 0; axis < 3; ++axis)
        smallest[axis] = static_cast<u32>(std::clamp<i64>(formula_at(guess, host.block.at(axis), ones), 1, 2048));
    if (!kernel.allows(smallest)) return;
    guess.hosts_block = true;
    for (int axis = 0; axis < 3; ++axis) guess.axes.at(axis).block = host.block.at(axis);
    for (int axis = 0; axis < kernel.dimensions(); ++axis) follow_host_grid(kernel, guess, axis);

    // The block's sizes are sliders only where all else that the host says would follow them.
    const std::optional<Dim3> block = constant_size(host.block);
    const auto follows_block = [](const AxisGuess& along) {
        return along.formula.empty() && (along.cover == along.block || along.cover == "1");
    };
    if (!block || hosts_shared(kernel, guess) || !std::ranges::all_of(guess.axes, follows_block) ||
        !guess.multiples.empty() || !host.derived.empty() || !block_may_vary(runner, first_guess(kernel), *block))
        return;
    set_block(guess, kernel, *block, true);
    for (AxisGuess& along : guess.axes) {
        if (along.cover != "1") along.cover = along.block;
    }
}

bool hosts_shared(const KernelFacts& kernel, const Guess& guess) {
    return guess.hosts_block && kernel.dynamic_element != 0 && !kernel.host.shared.empty();
}

void remark_on_host(const KernelFacts& kernel, const Guess& guess, std::vector<std::string>& remarks) {
    if (const std::string objection = objection_to_block(kernel); !objection.empty()) {
        remarks.push_back(
            fmt::format("A GPU refuses the launch of `{}` on line {}, so the proposal has another block. {}",
                        kernel.name, kernel.host.line, objection));
    } else if (guess.hosts_block) {
        remarks.push_back(fmt::format("`{}` follows the launch on line {}.", kernel.name, kernel.host.line));
    }
}

}  // namespace gridlens::guess
