// Drawing a page into its layout.
#include "app/figure/layout.h"
#include "app/picture/typeset.h"

namespace gridlens::figure {
namespace {

using namespace picture;

/// The box that explains a refused launch is as tall as its text, so in a short pane the text shrinks.
void draw_fitted(Drawing& drawing, const Stage& stage, const document::Frame& frame, Style style) {
    const std::size_t start = drawing.size();
    const auto spills = [&](const Mark& mark) {
        const auto* box = std::get_if<Box>(&mark);
        return box != nullptr && box->fill == style.theme.bad_wash && box->rect.bottom > stage.threads->area.bottom;
    };
    for (;; style.scale *= 0.9F) {
        draw_stage(drawing, stage, frame, style);
        const bool refused = stage.threads && !stage.threads->sheet;
        if (!refused || style.scale < 0.75F || std::ranges::none_of(std::span(drawing).subspan(start), spills)) return;
        drawing.resize(start);
    }
}

}  // namespace

Drawing compose(const Page& page, const Layout& layout, const Options& options, float smallest_cell) {
    const auto spot_of = [](const Rect& rect) { return Spot{{rect.left, rect.top}, rect.width()}; };
    Style style = style_of(options.theme, slide_scale);
    style.smallest_cell = smallest_cell;
    Drawing drawing;
    draw_headline(drawing, headline_of(page.slide, *page.frame.outcome->scene), options, layout.headline_size,
                  spot_of(layout.headline), layout.headline.height());
    const std::array areas = {layout.sides.front().stage, layout.sides.back().stage};
    const std::vector<Stage> stages =
        areas[0].empty() ? std::vector<Stage>() : stages_of(page, areas, style, options.parts);
    auto side = layout.sides.begin();
    for (const document::Frame* frame : frames_of(page)) {
        if (!stages.empty()) draw_fitted(drawing, stages[side - layout.sides.begin()], *frame, style);
        for (const auto& [card, rect] : side->cards) {
            draw_card(drawing, card, *frame, options, layout.density, spot_of(rect));
        }
        if (!side->apology.empty()) {
            put(drawing, style, {"Some details are left out for lack of room.", Font::Text, style.theme.muted}, 18,
                {side->apology.left, side->apology.centre().y});
        }
        ++side;
    }
    draw_legends(drawing, page, options, layout.stepping, spot_of(layout.legend));
    draw_footer(drawing, page, options, layout.stepping, spot_of(layout.footer));
    return drawing;
}

}  // namespace gridlens::figure
