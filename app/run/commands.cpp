#include "app/run/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "app/scene/grid.h"
#include "gpu/base/text.h"
#include "gpu/flow/follower.h"

namespace gridlens::run {

using scene::GridMode;
using scene::State;

namespace {

i64 number_in(std::string_view text, const scene::Values& values, const std::string& place = "Go to") {
    return scene::evaluate_integer(scene::parse_expression(std::string(trimmed(text)), place), values);
}

std::string_view without_parentheses(std::string_view text) {
    const bool enclosed = text.starts_with('(') && text.ends_with(')') && text.find(',') != std::string_view::npos;
    return enclosed ? text.substr(1, text.size() - 2) : text;
}

/// "c is float[10][20]"
std::string declared_text(const Array& array) {
    const std::string sizes = array.extents.empty() ? "" : fmt::format("[{}]", fmt::join(array.extents, "]["));
    return fmt::format("{} is {}{}", array.name, array.type.name, sizes);
}

BadInput no_such_element(const Array& array) {
    return BadInput{fmt::format("{}, so it has no such element.", declared_text(array))};
}

bool has_element(const Array& array, i64 index) { return index >= 0 && static_cast<u64>(index) < array.elements(); }

Array array_named(const Outcome& outcome, const std::string& name) {
    std::vector<std::string> names;
    for (const Array& array : flow::arrays_of(outcome.job())) {
        if (array.name.empty()) continue;
        if (array.name == name) return array;
        names.push_back(array.name);
    }
    if (name.empty()) throw BadInput("Put an array's name in front of the index, as in c[5].");
    throw BadInput(fmt::format("There is no array named {}{}", name, scene::suggestion(name, names)));
}

/// The flat index that subscripts such as "[8][13]" or "[173]" give. Only a flat one may be outside the array.
i64 flat_index(const Array& array, std::string_view subscripts, const scene::Values& values) {
    const std::vector<std::string> parts = split(subscripts.substr(1), '[');
    if (parts.empty() || (parts.size() != 1 && parts.size() != array.extents.size()))
        throw BadInput(fmt::format("{}: give a flat index, or one for each of its sizes.", declared_text(array)));
    i64 index = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const i64 part = number_in(std::string_view(parts[i]).substr(0, parts[i].find(']')), values, "The index");
        if (parts.size() == 1) return part;
        if (part < 0 || static_cast<u64>(part) >= array.extents[i]) throw no_such_element(array);
        index = index * static_cast<i64>(array.extents[i]) + part;
    }
    return index;
}

void go_to_element(State& state, const Outcome& outcome, std::string_view text) {
    const std::string_view subscripts = text.substr(text.find('['));
    std::string name(trimmed(text.substr(0, text.find('['))));
    const bool named = !name.empty();
    if (const auto shown = shown_buffer(outcome, state.view); !named && shown)
        name = outcome.job().buffers[*shown].name;
    const Array array = array_named(outcome, name);
    const i64 index = flat_index(array, subscripts, outcome.setup.values);
    if (!has_element(array, index) && !(array.buffer && final_cell(outcome, *array.buffer, index).touched()))
        throw no_such_element(array);
    if (array.buffer && state.view.kind == scene::ViewKind::Mapping) {
        if (named) state.view.buffer = name;
        state.selection = {.element = index};
        return;
    }
    // Only the views of the data have the other arrays. An element of shared memory stays in the selected block.
    if (!array.buffer && !shows_data(state.view.kind)) state.view.kind = scene::ViewKind::Arrays;
    const std::optional<Dim3> block = array.space == MemorySpace::Shared ? state.selection.block : std::nullopt;
    state.selection = {.element = index, .array = name, .block = block};
}

void go_to_block(State& state, const Outcome& outcome, std::string_view text) {
    if (outcome.summary().refusal) throw BadInput("The launch was refused, so it has no blocks.");
    const std::vector<std::string> parts = split(without_parentheses(text), ',');
    const int dimensions = outcome.launch_text().dimensions;
    if (parts.empty() || std::ssize(parts) > dimensions)
        throw BadInput(fmt::format("Give a block's index, such as block {}.", index_text({1, 0, 0}, dimensions)));
    Dim3 block = {0, 0, 0};
    for (int axis = 0; axis < std::ssize(parts); ++axis) {
        const i64 index = number_in(parts[axis], outcome.setup.values), size = outcome.shape().grid[axis];
        if (index < 0 || index >= size)
            throw BadInput(fmt::format("blockIdx.{} goes from 0 to {}.", axis_name(axis), grouped(size - 1)));
        block[axis] = static_cast<u32>(index);
    }
    if (state.view.kind == scene::ViewKind::Mapping) state.view.kind = scene::ViewKind::Arrays;
    state.selection = {.block = block};
}

void go_to_thread(State& state, const Outcome& outcome, std::string_view text) {
    const LaunchShape& shape = outcome.shape();
    const std::vector<std::string> parts = split(text, ',');
    if (outcome.summary().refusal) throw BadInput("The launch was refused, so it has no threads.");
    if (parts.empty() || std::ssize(parts) > outcome.launch_text().dimensions) {
        throw BadInput(fmt::format("Give a thread's global index, such as {}, or an element, such as [5].",
                                   index_text({5, 2, 0}, outcome.launch_text().dimensions)));
    }
    ThreadPlace place = {{0, 0, 0}, {0, 0, 0}};
    for (int axis = 0; axis < std::ssize(parts); ++axis) {
        const i64 index = number_in(parts[axis], outcome.setup.values);
        const i64 size = i64{shape.grid[axis]} * shape.block[axis];
        if (index < 0 || index >= size) {
            throw BadInput(fmt::format("Global indices along {} go from 0 to {}.", axis_name(axis), grouped(size - 1)));
        }
        place.block[axis] = static_cast<u32>(index / shape.block[axis]);
        place.thread[axis] = static_cast<u32>(index % shape.block[axis]);
    }
    state.selection = {.thread = place};
}

std::vector<std::string> setup_differences(const scene::Scene& scene, const scene::Setup& setup,
                                           const scene::Setup& other) {
    constexpr std::array grids = {"Grid as written", "Grid rounded up", "Grid rounded down", "Grid set by hand"};
    std::vector<std::string> parts;
    if (setup.launch != other.launch) parts.push_back(fmt::format("Launch {}", setup.launch));
    const GridMode mode = scene.launch_list->grid_mode(scene, setup);
    if (mode != scene.launch_list->grid_mode(scene, other) || setup.hand_grid != other.hand_grid)
        parts.emplace_back(grids.at(static_cast<std::size_t>(mode)));
    for (const scene::Slider& slider : scene.sliders) {
        const i64 value = setup.values.at(slider.name);
        if (value != other.values.at(slider.name)) parts.push_back(fmt::format("{} = {}", slider.label, value));
    }
    for (const scene::Switch& option : scene.switches) {
        const i64 value = setup.values.at(option.name);
        if (value != other.values.at(option.name)) parts.push_back(option.label + (value != 0 ? " on" : " off"));
    }
    return parts;
}

}  // namespace

void set_value(State& state, const std::string& name, i64 value) {
    if (std::exchange(state.setup.values.at(name), value) != value) state.cursor.time.reset();
}

void set_hand_grid(State& state, Dim3 grid) {
    state.setup.grid = GridMode::ByHand;
    state.setup.hand_grid = grid;
    state.setup.hand_launch = state.setup.launch;
    state.cursor.time.reset();
}

void show_launch(State& state, std::size_t launch) {
    if (std::exchange(state.setup.launch, launch) == launch) return;
    state.cursor.time.reset();
    state.view.buffer.clear();
    state.view.thread_camera = state.view.memory_camera = std::nullopt;
}

void set_grid_mode(const scene::Scene& scene, State& state, GridMode mode) {
    if (mode == scene.launch_list->grid_mode(scene, state.setup)) return;
    if (mode != GridMode::ByHand) {
        state.setup = {.values = state.setup.values, .grid = mode, .launch = state.setup.launch};
        state.cursor.time.reset();
        return;
    }
    Dim3 grid;
    for (int axis = 0; axis < 3; ++axis) {
        try {
            const i64 size =
                evaluate_integer(grid_size(scene, state.setup, state.setup.launch, axis), state.setup.values);
            grid[axis] = static_cast<u32>(std::clamp<i64>(size, 0, std::numeric_limits<u32>::max()));
        } catch (const BadInput&) {
            grid[axis] = 1;
        }
    }
    set_hand_grid(state, grid);
}

void show_buffer(State& state, const Outcome& outcome, std::size_t buffer) {
    const std::vector<Buffer>& buffers = outcome.job().buffers;
    const auto shown = shown_buffer(outcome, state.view);
    if (!shown) return;
    const Buffer& next = buffers[buffer % buffers.size()];
    if (next.shape != buffers[*shown].shape) state.view.memory_camera.reset();
    state.view.buffer = next.name;
}

void toggle_flat(State& state) {
    state.view.flat = !state.view.flat;
    state.view.memory_camera.reset();
}

std::string contrast_text(const Frame& frame, const Frame& other) {
    if (!other.outcome || other.outcome->scene != frame.outcome->scene) return " ";
    // A state that was copied to the other side has the same heading, which then tells nothing.
    if (!frame.view.heading.empty() && frame.view.heading != other.view.heading) return frame.view.heading;
    std::vector<std::string> parts =
        setup_differences(*frame.outcome->scene, frame.outcome->setup, other.outcome->setup);
    // Two launches of different kernels are better known by their names.
    if (const std::string& kernel = frame.outcome->launch_text().kernel;
        frame.outcome->setup.launch != other.outcome->setup.launch && kernel != other.outcome->launch_text().kernel)
        parts.front() = kernel;
    const scene::Hardware &mine = frame.view.hardware, &theirs = other.view.hardware;
    if (frame.view.kind != scene::ViewKind::Mapping) {
        if (mine.sms && mine.sms != theirs.sms) parts.push_back(counted(*mine.sms, "SM"));
        if (mine.resident_warps && mine.resident_warps != theirs.resident_warps)
            parts.push_back(counted(*mine.resident_warps, "resident warp"));
        if (mine.registers && mine.registers != theirs.registers) parts.push_back(counted(*mine.registers, "register"));
    }
    return parts.empty() ? "The same launch" : fmt::format("{}", fmt::join(parts, ", "));
}

void toggle_shuffle(State& state, u64 blocks, u32 seed) {
    const auto together = static_cast<u32>(std::clamp<u64>(blocks / 2, 2, 4));
    state.cursor.order = state.cursor.order == Order{} ? Order{std::max(seed, 1U), together} : Order{};
    state.cursor.time = Time{};
}

std::optional<Move> show_finding(State& state, const Outcome& outcome, const findings::Finding& finding) {
    if (finding.launch == findings::host_code) return std::nullopt;
    const LaunchInfo launch = outcome.source->launch(outcome, finding.launch);
    show_launch(state, finding.launch);
    state.cursor = {.grain = state.cursor.grain};  // the example comes from running the blocks in rank order
    if (finding.buffer) state.view.buffer = finding.array;
    const bool raced = finding.kind == FindingKind::WriteRace || finding.kind == FindingKind::ReadWriteRace;
    if (finding.buffer && finding.index && (raced || !finding.thread)) {
        state.selection = {.element = finding.index};
    } else if (finding.thread) {
        state.selection = {.thread = place_of(*finding.thread, launch.shape)};
    }
    // A launch that was stopped has more steps than the timeline holds.
    const auto stops = [&](const findings::Finding& other) {
        return other.launch == finding.launch && other.kind == FindingKind::NoProgress;
    };
    if (!finding.thread || launch.cut_short || std::ranges::any_of(outcome.verdict.findings, stops))
        return std::nullopt;
    // A race shows once its second thread has come.
    if (raced && finding.other_thread > finding.thread)
        return Move{Move::Kind::ToThread, *finding.other_thread,
                    finding.other_line != 0 ? finding.other_line : finding.line};
    return Move{Move::Kind::ToThread, *finding.thread, finding.line};
}

void go_to(State& state, const Outcome& outcome, std::string_view text) {
    text = trimmed(text);
    if (text.find('[') != std::string_view::npos) return go_to_element(state, outcome, text);
    if (constexpr std::string_view word = "block "; text.starts_with(word))
        return go_to_block(state, outcome, trimmed(text.substr(word.size())));
    go_to_thread(state, outcome, without_parentheses(text));
}

scene::Selection element_named(const Outcome& outcome, std::string_view text) {
    const std::size_t bracket = text.find('[');
    const Array array = array_named(outcome, std::string(trimmed(text.substr(0, bracket))));
    const bool bare = bracket == std::string_view::npos;
    if (bare && array.elements() != 1)
        throw BadInput(fmt::format("{}: name one element, such as {}[0].", declared_text(array), array.name));
    const i64 index = bare ? 0 : flat_index(array, text.substr(bracket), outcome.setup.values);
    if (!has_element(array, index)) throw no_such_element(array);
    return {.element = index, .array = array.name};
}

}  // namespace gridlens::run
