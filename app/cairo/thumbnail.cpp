#include "app/cairo/thumbnail.h"

#include "app/cairo/fonts.h"
#include "app/cairo/painter.h"
#include "app/figure/pages.h"
#include "app/native/tools.h"
#include "app/run/runner.h"

namespace gridlens::cairo {
namespace {

/// The first pin of the view that most of the deck's pins show, or else the deck's current state.
scene::State thumbnail_state(const scene::Deck& deck) {
    const scene::State* best = &deck.current.state;
    i64 most = 0;
    for (const scene::Slide& pin : deck.pins) {
        const scene::ViewKind subject = pin.state.view.kind;
        if (subject == scene::ViewKind::Speed) continue;  // that view takes seconds to measure
        const i64 count = std::ranges::count_if(
            deck.pins, [&](const scene::Slide& other) { return other.state.view.kind == subject; });
        // The mapping looks alike in many scenes, so a hardware view counts double.
        const i64 weight = subject == scene::ViewKind::Mapping ? count : 2 * count;
        if (weight > most) std::tie(best, most) = std::pair(&pin.state, weight);
    }
    scene::State state = *best;
    state.view.hidden = false;
    if (state.view.kind == scene::ViewKind::Speed) state.view.kind = scene::ViewKind::Mapping;
    return state;
}

}  // namespace

Thumbnail thumbnail_of(const std::shared_ptr<const scene::Scene>& scene, u32 width, u32 height,
                       const picture::Theme& theme, Control& control) {
    using namespace figure;
    run::Runner runner(native::tools());
    const FigurePage page =
        FigurePages(scene, {.current = {thumbnail_state(scene->deck)}}, Steps::None, runner, control).page(0);

    const float units = page.diagram ? 620 : 420;
    const PageSetup setup = {units, units * static_cast<float>(height) / static_cast<float>(width),
                             width / double{units}, theme.paper};
    const picture::Rect area = picture::Rect{0, 0, setup.width, setup.height}.inset(10);
    picture::Style style = Options{.theme = theme, .measure = text_width}.style(1);
    style.smallest_cell = static_cast<float>(2 / setup.zoom);
    picture::Drawing drawing;
    if (page.diagram) {
        page.diagram->draw(drawing, style, area);
    } else {
        draw_stage(drawing, lay_out_stage(page.frame, area, style, {.call = false}), page.frame, style);
    }
    std::erase_if(drawing, [](const picture::Mark& mark) { return std::holds_alternative<picture::Text>(mark); });
    return {setup.pixel_width(), setup.pixel_height(), pixels_of(paint_list_of(drawing, theme, {}), setup)};
}

}  // namespace gridlens::cairo
