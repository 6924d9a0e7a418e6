#include "app/figure/thumbnail.h"

#include "app/figure/pages.h"

namespace gridlens::figure {

scene::State telling_state(const scene::Deck& deck) {
    const scene::State* best = &deck.current.state;
    i64 most = 0;
    for (const scene::Slide& pin : deck.pins) {
        const scene::Subject subject = pin.state.view.subject;
        if (subject == scene::Subject::Speed) continue;  // it takes seconds to measure
        const i64 count = std::ranges::count_if(
            deck.pins, [&](const scene::Slide& other) { return other.state.view.subject == subject; });
        // The mapping looks alike in many scenes, so a hardware view counts double.
        const i64 weight = subject == scene::Subject::Mapping ? count : 2 * count;
        if (weight > most) std::tie(best, most) = std::pair(&pin.state, weight);
    }
    scene::State state = *best;
    state.view.hidden = false;
    if (state.view.subject == scene::Subject::Speed) state.view.subject = scene::Subject::Mapping;
    return state;
}

Thumbnail thumbnail_of(const std::shared_ptr<const scene::Scene>& scene, u32 width, u32 height,
                       const picture::Theme& theme, Control& control) {
    run::Runner runner(run::EngineChoice::Cpu);
    const Page page = Pages(scene, {.current = {telling_state(scene->deck)}}, Steps::None, runner, control).page(0);

    const float units = page.exhibit ? 620 : 420;
    const Canvas canvas = {units, units * static_cast<float>(height) / static_cast<float>(width), width / double{units},
                           theme.paper};
    const picture::Rect area = picture::Rect{0, 0, canvas.width, canvas.height}.inset(10);
    picture::Style style = style_of(theme, 1);
    style.smallest_cell = static_cast<float>(2 / canvas.zoom);
    picture::Drawing drawing;
    if (page.exhibit) {
        page.exhibit->draw(drawing, style, area);
    } else {
        draw_stage(drawing, lay_out_stage(page.frame, area, style, {.call = false}), page.frame, style);
    }
    std::erase_if(drawing, [](const picture::Mark& mark) { return std::holds_alternative<picture::Text>(mark); });
    return {canvas.pixel_width(), canvas.pixel_height(), pixels_of(artwork_of(drawing, theme, {}), canvas)};
}

}  // namespace gridlens::figure
