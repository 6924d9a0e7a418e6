#include "app/scene/fitting.h"

#include <algorithm>

namespace gridlens::scene {
namespace {

void fit_state(const Scene& scene, State& state) {
    Setup& setup = state.setup;
    Values values = initial_state(scene).setup.values;
    for (auto& [name, value] : values) {
        if (const auto kept = setup.values.find(name); kept != setup.values.end()) value = kept->second;
    }
    setup.values = std::move(values);
    if (setup.launch >= scene.launch_count()) {
        setup.launch = 0;
        state.cursor.time.reset();
    }
    if (scene.launch_list->grid_modes(scene, setup).size() == 1)
        setup = {.values = setup.values, .launch = setup.launch};
    if (setup.hand_launch >= scene.launch_count()) {
        setup.hand_launch = 0;
        if (setup.grid == GridMode::ByHand) setup.grid = GridMode::AsWritten;
    }
    const auto names = scene.launch_list->buffer_names(scene);
    if (!state.view.buffer.empty() && names && std::ranges::count(*names, state.view.buffer) == 0) {
        state.view.buffer.clear();
        state.view.memory_camera.reset();
        if (state.selection.array.empty()) state.selection.element.reset();
    }
}

void follow_definitions(const Scene& before, const Scene& after, State& state) {
    state.cursor.time.reset();  // a time belongs to one run
    for (const Slider& slider : after.sliders) {
        const auto old = std::ranges::find(before.sliders, slider.name, &Slider::name);
        i64& value = state.setup.values.at(slider.name);
        if (old == before.sliders.end() || value == old->value) {
            value = slider.value;
        } else if (slider.min != old->min || slider.max != old->max) {
            value = std::clamp(value, slider.min, slider.max);
        }
    }
}

}  // namespace

void fit_slide(const Scene& scene, Slide& slide) {
    fit_state(scene, slide.state);
    if (slide.beside) fit_state(scene, *slide.beside);
}

Deck fitted_deck(const Scene& before, const Scene& after, Deck deck) {
    fit_slide(after, deck.current);
    follow_definitions(before, after, deck.current.state);
    if (deck.current.beside) follow_definitions(before, after, *deck.current.beside);
    for (Slide& pin : deck.pins) fit_slide(after, pin);
    std::erase_if(deck.presented,
                  [&](const std::string& name) { return !deck.current.state.setup.values.contains(name); });
    return deck;
}

void rename_in_deck(Scene& scene, const std::map<std::string, std::string>& new_names) {
    const auto rename = [&new_names](std::string& name) {
        if (new_names.contains(name)) name = new_names.at(name);
    };
    const auto rename_in_state = [&](State& state) {
        const Values old = state.setup.values;
        for (const auto& [old_name, name] : new_names) {
            if (const auto value = old.find(old_name); value != old.end()) state.setup.values[name] = value->second;
        }
        rename(state.view.buffer);
        rename(state.selection.array);
    };
    const auto rename_in_slide = [&](Slide& slide) {
        rename_in_state(slide.state);
        if (slide.beside) rename_in_state(*slide.beside);
    };
    for (Slider& slider : scene.sliders) rename(slider.name);
    rename_in_slide(scene.deck.current);
    std::ranges::for_each(scene.deck.pins, rename_in_slide);
    std::ranges::for_each(scene.deck.presented, rename);
}

}  // namespace gridlens::scene
