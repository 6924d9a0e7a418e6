// Drawing a page into its layout.
#include "app/figure/layout.h"
#include "app/picture/typeset.h"

namespace gridlens::figure {

using namespace picture;

std::set<u32> code_lines_of(const Page& page, const Layout& layout, const Options& options) {
    std::set<u32> lines;
    auto side = layout.sides.begin();
    for (const run::Frame* frame : frames_of(page)) {
        const std::map<Card, Rect>& cards = side++->cards;
        if (!cards.contains(Card::Code)) continue;
        const Spot spot = {{}, cards.at(Card::Code).width()};
        Drawing unused;
        if (draw_card(unused, Card::Code, page, *frame, options, layout.density, spot) == 0) continue;
        const CodeCard card = draw_code(unused, *frame, style_of(options.theme, 1), spot, layout.density.code_lines);
        for (const auto& line : card.lines) lines.insert(line.first);
    }
    return lines;
}

Drawing compose(const Page& page, const Layout& layout, const Options& options, float smallest_cell) {
    const auto spot_of = [](const Rect& rect) { return Spot{{rect.left, rect.top}, rect.width()}; };
    Style style = style_of(options.theme, slide_scale);
    style.smallest_cell = smallest_cell;
    Drawing drawing;
    draw_headline(drawing, headline_of(page.slide, page.passage, *page.frame.outcome->scene), options,
                  layout.headline_size, spot_of(layout.headline), layout.headline.height());
    draw_passage(drawing, page.passage, options, layout.passage_size, spot_of(layout.passage));
    const std::array areas = {layout.sides.front().stage, layout.sides.back().stage};
    const std::vector<Stage> stages =
        areas[0].empty() ? std::vector<Stage>() : stages_of(page, areas, style, options.parts);
    auto side = layout.sides.begin();
    for (const run::Frame* frame : frames_of(page)) {
        if (const views::Exhibit* exhibit = page.exhibit_of(*frame); exhibit != nullptr && !stages.empty()) {
            draw_exhibit(drawing, *exhibit, *frame, style, side->stage, stages[side - layout.sides.begin()].title);
        } else if (!stages.empty()) {
            draw_stage(drawing, stages[side - layout.sides.begin()], *frame, style);
        }
        for (const auto& [card, rect] : side->cards) {
            draw_card(drawing, card, page, *frame, options, layout.density, spot_of(rect));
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
