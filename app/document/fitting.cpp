#include "app/document/fitting.h"

#include <algorithm>

namespace gridlens::document {
namespace {

void fit_state(const scene::Scene& scene, scene::State& state) {
    scene::Setup& setup = state.setup;
    scene::Values values = scene::initial_state(scene).setup.values;
    for (auto& [name, value] : values) {
        if (const auto kept = setup.values.find(name); kept != setup.values.end()) value = kept->second;
    }
    setup.values = std::move(values);
    if (setup.launch >= scene.launches.size()) {
        setup.launch = 0;
        state.cursor.time.reset();
    }
    if (setup.hand_launch >= scene.launches.size()) {
        setup.hand_launch = 0;
        if (setup.grid == scene::GridMode::ByHand) setup.grid = scene::GridMode::AsWritten;
    }
    if (!state.view.buffer.empty() &&
        std::ranges::find(scene.buffers, state.view.buffer, &scene::BufferSpec::name) == scene.buffers.end()) {
        state.view.buffer.clear();
        state.view.memory_camera.reset();
        state.selection.element.reset();
    }
}

void follow_definitions(const scene::Scene& before, const scene::Scene& after, scene::State& state) {
    state.cursor.time.reset();  // a time belongs to one run
    for (const scene::Slider& slider : after.sliders) {
        const auto old = std::ranges::find(before.sliders, slider.name, &scene::Slider::name);
        i64& value = state.setup.values.at(slider.name);
        if (old == before.sliders.end() || value == old->value) {
            value = slider.value;
        } else if (slider.min != old->min || slider.max != old->max) {
            value = std::clamp(value, slider.min, slider.max);
        }
    }
}

}  // namespace

void fit_slide(const scene::Scene& scene, scene::Slide& slide) {
    fit_state(scene, slide.state);
    if (slide.beside) fit_state(scene, *slide.beside);
}

scene::Deck fitted_deck(const scene::Scene& before, const scene::Scene& after, scene::Deck deck) {
    fit_slide(after, deck.current);
    follow_definitions(before, after, deck.current.state);
    if (deck.current.beside) follow_definitions(before, after, *deck.current.beside);
    for (scene::Slide& pin : deck.pins) fit_slide(after, pin);
    std::erase_if(deck.presented,
                  [&](const std::string& name) { return !deck.current.state.setup.values.contains(name); });
    return deck;
}

}  // namespace gridlens::document
