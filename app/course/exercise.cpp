#include "app/course/exercise.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/course/facts.h"
#include "app/run/commands.h"
#include "app/scene/prose.h"
#include "gpu/base/text.h"

namespace gridlens::course {
namespace {

/// Floats that are added in another order differ by far less.
constexpr double float_tolerance = 1e-4;
constexpr std::size_t most_exercise_runs = 10000;

/// Every setting that `vary` allows, the least sum of values first.
std::vector<scene::Values> sizes_of(const scene::Varied& vary, const scene::Values& sliders) {
    std::vector<scene::Values> sizes = {sliders};
    for (const auto& [name, choices] : vary) {
        if (!sliders.contains(name)) throw BadInput(fmt::format("vary: there is no slider or switch named {}", name));
        const std::vector<scene::ValueRange> ranges = scene::parse_choices(choices, "vary");
        for (const scene::Values& before : std::exchange(sizes, {})) {
            for (const scene::ValueRange& range : ranges) {
                const i64 last = evaluate_integer(range.to, before);
                for (i64 value = evaluate_integer(range.from, before); value <= last; ++value) {
                    if (sizes.size() == most_exercise_runs)
                        throw BadInput(fmt::format("vary: an exercise may have {} runs", grouped(most_exercise_runs)));
                    sizes.emplace_back(before)[name] = value;
                    if (value == last) break;
                }
            }
        }
        if (sizes.empty()) throw BadInput(fmt::format("vary: {} has no value to take in \"{}\"", name, choices));
    }
    std::ranges::stable_sort(sizes, {}, [](const scene::Values& values) {
        return std::accumulate(values.begin(), values.end(), 0.0,
                               [](double sum, const auto& entry) { return sum + static_cast<double>(entry.second); });
    });
    return sizes;
}

/// "at n = 33", or "here" where nothing varies.
std::string size_text(const scene::Varied& vary, const scene::Values& values) {
    std::vector<std::string> parts;
    for (const auto& entry : vary) parts.push_back(fmt::format("{} = {}", entry.first, values.at(entry.first)));
    return parts.empty() ? "here" : fmt::format("at {}", fmt::join(parts, ", "));
}

bool same_value(const ValueType& type, std::span<const std::byte> got, std::span<const std::byte> wanted) {
    return std::ranges::all_of(type.scalars, [&](const Scalar& scalar) {
        if (std::ranges::equal(got.subspan(scalar.offset, scalar.bytes), wanted.subspan(scalar.offset, scalar.bytes)))
            return true;
        const double a = scalar_number(scalar, got), b = scalar_number(scalar, wanted);
        const bool near = std::isfinite(b) && std::abs(a - b) <= float_tolerance * std::max(1.0, std::abs(b));
        return scalar.kind == ScalarKind::Float && (near || (std::isnan(a) && std::isnan(b)));
    });
}

/// How one buffer differs from the solution's, if it does; `state` then shows that.
std::optional<std::string> difference_in(std::size_t number, const run::Outcome& attempt, const run::Outcome& solution,
                                         scene::State& state) {
    const auto show = [&](std::optional<i64> element) {
        run::show_buffer(state, attempt, number);
        state.selection = {.element = element};
        state.view.memory_label = scene::MemoryLabel::Value;
    };
    const Buffer& buffer = solution.job().buffers[number];
    const ValueType &type = buffer.type, &own = attempt.job().buffers[number].type;
    if (own.scalars != type.scalars || own.bytes != type.bytes) {
        show(std::nullopt);
        return fmt::format("{} holds {}, and should hold {}.", buffer.name, own.name, type.name);
    }
    const Cells &mine = attempt.record.cells, &right = solution.record.cells;
    const auto my_cells = mine.elements[number]->cells<ElementCell>(),
               cells = right.elements[number]->cells<ElementCell>();
    const auto my_bytes = mine.values[number]->cells<std::byte>(), bytes = right.values[number]->cells<std::byte>();
    for (u64 i = 0; i < buffer.elements(); ++i) {
        const bool unset = buffer.fill == Fill::Unset;
        if (unset && !was_written(cells[i])) continue;
        const auto got = std::span(my_bytes).subspan(i * type.bytes, type.bytes);
        const auto wanted = std::span(bytes).subspan(i * type.bytes, type.bytes);
        if (same_value(type, got, wanted) && (!unset || was_written(my_cells[i]))) continue;
        show(static_cast<i64>(i));
        return fmt::format("{}[{}] is {}, and should be {}.", buffer.name, i,
                           was_written(my_cells[i]) ? value_text(type, got) : "never written",
                           value_text(type, wanted));
    }
    return std::nullopt;
}

/// What is wrong with one run, if anything is; `state` then shows it.
std::optional<std::string> fault_of(const run::Outcome& attempt, const run::Outcome& solution, scene::State& state) {
    if (!attempt.verdict.findings.empty()) {
        run::show_finding(state, attempt, attempt.verdict.findings[0]);
        return attempt.verdict.findings[0].title + ".";
    }
    for (std::size_t number = 0; number < solution.job().buffers.size(); ++number) {
        if (auto difference = difference_in(number, attempt, solution, state)) return difference;
    }
    return std::nullopt;
}

std::shared_ptr<const run::Outcome> run_solution(run::Runner& runner,
                                                 const std::shared_ptr<const scene::Scene>& solution,
                                                 const scene::Setup& setup, const std::string& size, Control& control) {
    try {
        auto outcome = runner.run(solution, setup, control);
        if (!outcome->verdict.findings.empty()) throw BadInput(outcome->verdict.findings[0].title);
        return outcome;
    } catch (const BadInput& error) {
        throw BadInput(fmt::format("the solution itself fails {}: {}", size, error.what()));
    }
}

}  // namespace

std::shared_ptr<const scene::Scene> solved(const scene::Scene& scene, const scene::Exercise& exercise) {
    return std::make_shared<const scene::Scene>(scene::with_code(scene, exercise.solution));
}

ExerciseResult judge(const std::shared_ptr<const scene::Scene>& attempt, const scene::Slide& step,
                     const run::Tools& tools, Control& control) {
    if (!attempt->launch_list->follows_code())
        throw BadInput("an exercise needs a scene with sliders, and this is a program's run");
    const scene::Exercise& exercise = step.teaching.exercise.value();
    const std::vector<scene::Values> sizes = sizes_of(exercise.vary, step.state.setup.values);
    const auto solution = solved(*attempt, exercise);
    scene::State state = {.setup = step.state.setup, .view = step.state.view};
    state.setup.launch = attempt->launch_count() - 1;  // the record keeps the values after the shown launch
    state.view.thread_camera = state.view.memory_camera = std::nullopt;
    state.view.kind = scene::ViewKind::Mapping;
    state.view.hidden = false;
    run::Runner attempts(tools), solutions(tools);
    float done = 0;
    for (const scene::Values& values : sizes) {
        control.throw_if_cancelled();
        state.setup.values = values;
        const std::string size = size_text(exercise.vary, values);
        std::shared_ptr<const run::Outcome> outcome;
        try {
            outcome = attempts.run(attempt, state.setup, control);
        } catch (const source::CompileError&) {
            return {.text = "The code does not compile."};
        } catch (const BadInput& error) {
            return {false, fmt::format("It cannot run {}: {}", size, error.what()), state};
        }
        if (outcome->verdict.level() == findings::Level::NotJudged)
            return {false, fmt::format("It is not judged {}: {}", size, outcome->verdict.not_judged), state};
        const auto right = attempt->code == solution->code && outcome->verdict.findings.empty()
                               ? outcome
                               : run_solution(solutions, solution, state.setup, size, control);
        if (const auto fault = fault_of(*outcome, *right, state))
            return {false, fmt::format("It fails {}: {}", size, *fault), state};
        control.set_progress(++done / static_cast<float>(sizes.size()));
    }
    return {true, fmt::format("It has no findings and the right output in {}.",
                              sizes.size() == 1 ? "its run" : "all " + counted(sizes.size(), "run"))};
}

}  // namespace gridlens::course
