#include "app/native/launch_options.h"

#include <fmt/format.h>

#include "app/guess/proposal.h"
#include "app/native/tools.h"
#include "app/run/commands.h"
#include "app/scene/fragment.h"
#include "app/scene/listing.h"
#include "gpu/base/text.h"

namespace gridlens::native {
namespace {

Dim3 index_option(std::string_view option, const std::string& text) {
    const auto index = scene::parse_dim3(text.empty() ? "0" : text, 0);
    if (!index) throw BadInput(fmt::format("{} needs X,Y,Z in whole numbers, not {}", option, text));
    return *index;
}

run::Outcome planned_run(const scene::Scene& scene) {
    Control control;
    return make_runner(EngineChoice::Cpu)
        ->plan(std::make_shared<scene::Scene>(scene), scene.deck.current.state.setup, control);
}

/// What was proposed and set aside, and a blank line; empty if nothing was.
std::string opening_text(const scene::Scene& scene) {
    std::string text = guess::proposal_text(scene), omitted;
    try {
        if (Control control; scene.fragment) {
            const source::CompileInput input = listing_of(scene, scene.deck.current.state.setup.values).source;
            omitted = scene::omissions_text(source::omissions_in(tools().compiler.debug_ptx(input, control)));
        }
    } catch (const Error&) {
        omitted.clear();  // the run reports the error, unless the options set the switches otherwise
    }
    if (!omitted.empty()) text += omitted + '\n';
    std::erase(text, '`');  // the window sets what they enclose as code
    const scene::FilePart& part = scene.part;
    if (!part.remark.empty()) text += part.remark + '\n';
    if (part.titles.size() > 1)
        text += fmt::format("This is part {} of the file's CUDA code. The others are:\n", part.number);
    for (u32 number = 1; number <= part.titles.size(); ++number) {
        if (number != part.number) text += fmt::format("  --part {}  {}\n", number, part.titles[number - 1]);
    }
    return text.empty() ? text : text + '\n';
}

void show_named_buffer(scene::Scene& scene, const std::string& name) {
    const run::Outcome planned = planned_run(scene);
    const std::vector<std::string> names = scene::names_of(planned.job().buffers);
    if (std::ranges::count(names, name) == 0)
        throw BadInput(fmt::format("there is no buffer named {}{}", name, scene::suggestion(name, names)));
    const auto show = [&](scene::State& state) {
        if (std::exchange(state.view.buffer, name) != name) state.view.memory_camera.reset();
    };
    show(scene.deck.current.state);
    auto& beside = scene.deck.current.beside;
    if (beside) show(*beside);
}

void select_element(scene::Scene& scene, const SceneChoice& choice) {
    scene::State& state = scene.deck.current.state;
    const run::Outcome planned = planned_run(scene);
    state.selection = run::element_named(planned, choice.element);
    if (!choice.block.empty()) state.selection.block = choice.named_thread().block;
    const bool is_buffer = std::ranges::count(planned.job().buffers, state.selection.array, &Buffer::name) != 0;
    if (is_buffer && state.view.kind == scene::ViewKind::Mapping) state.view.buffer = state.selection.array;
}

}  // namespace

ThreadPlace SceneChoice::named_thread() const {
    return {index_option("--block", block), index_option("--thread", thread)};
}

scene::Scene open_choice(const SceneChoice& choice) {
    return with_choice(open_scene(choice.name, choice.source), choice);
}

scene::Scene with_choice(scene::Scene scene, const SceneChoice& choice) {
    if (choice.tell) choice.tell(opening_text(scene));
    scene.loop_limit = choice.loop_limit;
    scene::Deck& deck = scene.deck;
    if (choice.pin) {
        if (*choice.pin < 1 || *choice.pin > deck.pins.size()) {
            throw BadInput(fmt::format("there is no pin {}: the scene has {}, numbered from 1", *choice.pin,
                                       counted(deck.pins.size(), "pin")));
        }
        deck.current = deck.pins[*choice.pin - 1];
    }
    scene::State& state = deck.current.state;
    if (choice.launch) {
        if (*choice.launch >= scene.launch_count()) {
            throw BadInput(fmt::format("there is no launch {}: the scene's go from 0 to {}", *choice.launch,
                                       scene.launch_count() - 1));
        }
        run::show_launch(state, *choice.launch);
    }
    const scene::Setup before = state.setup;
    for (const std::string& assignment : choice.set) scene::assign(scene, state.setup, assignment);
    if (!choice.grid.empty()) scene::assign_grid(scene, state.setup, choice.grid);
    if (state.setup != before) state.cursor.time.reset();
    if (!choice.show.empty()) {
        const auto& words = scene::view_kind_words;
        const auto word = std::ranges::find(words, choice.show);
        if (word == words.end()) {
            throw BadInput(fmt::format("there is no view named {}{}", choice.show,
                                       scene::suggestion(choice.show, {words.begin(), words.end()})));
        }
        state.view.kind = static_cast<scene::ViewKind>(word - words.begin());
        if (auto& beside = deck.current.beside) beside->view.kind = state.view.kind;
    }
    if (!choice.element.empty()) {
        select_element(scene, choice);
    } else if (!choice.block.empty() && choice.thread.empty() && run::shows_data(state.view.kind)) {
        state.selection = {.block = choice.named_thread().block};
    } else if (choice.selects_thread()) {
        state.selection = {.thread = choice.named_thread()};
    }
    if (choice.colouring) {
        state.view.colouring = *choice.colouring;
        if (auto& beside = deck.current.beside) beside->view.colouring = *choice.colouring;
    }
    if (!choice.buffer.empty()) show_named_buffer(scene, choice.buffer);
    for (const std::string& assignment : choice.hardware) scene::assign_hardware(state.view.hardware, assignment);
    return scene;
}

void check_thread(const SceneChoice& choice, const run::Outcome& outcome) {
    if (!choice.selects_thread() || refusal_of(outcome.launch(), *outcome.job().program)) return;
    const ThreadPlace place = choice.named_thread();
    const LaunchShape& shape = outcome.shape();
    const auto missing = [](std::string_view noun, Dim3 index, std::string_view limit, Dim3 size) {
        return fmt::format("there is no {} {}: {} is {}", noun, index_text(index, 3), limit, index_text(size, 3));
    };
    for (int axis = 0; axis < 3; ++axis) {
        if (place.block[axis] >= shape.grid[axis]) throw BadInput(missing("block", place.block, "gridDim", shape.grid));
        if (place.thread[axis] >= shape.block[axis])
            throw BadInput(missing("thread", place.thread, "blockDim", shape.block));
    }
}

}  // namespace gridlens::native
