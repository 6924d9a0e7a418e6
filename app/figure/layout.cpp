#include "app/figure/layout.h"

#include <fmt/format.h>

#include <cmath>

#include "app/picture/code_card.h"
#include "app/picture/typeset.h"

namespace gridlens::figure {
namespace {

using namespace picture;

constexpr float margin = 44, gap = 16, column_gap = 36, omission_height = 28;
/// A page is at least this many units wide and high, and exactly one of the two.
constexpr double least_width = 1440, least_height = 1080;

/// From the most generous to the least: the first that fits is taken. Those above slide_scale are for cards alone.
constexpr std::array<Density, 17> densities = {{
    {2.4F, 1000, 1000, true},
    {1.9F, 1000, 1000, true},
    {1.9F, 1000, 1000, false},
    {1.5F, 1000, 1000, true},
    {1.5F, 1000, 1000, false},
    {1.5F, 1000, 12, false, false},
    {1.35F, 24, 10, false, false},
    {1.35F, 16, 8, false, false},
    {1.25F, 14, 7, false, false},
    {1.25F, 10, 6, false, false},
    {1.15F, 14, 4, false, false},
    {1.15F, 10, 4, false, false},
    {1.2F, 7, 5, false, false},
    {1.1F, 6, 5, false, false},
    {1.0F, 5, 3, false, false},
    {0.9F, 4, 3, false, false},
    {0.8F, 3, 3, false, false},
}};

using Heights = std::array<float, all_cards.size()>;

float& of(Heights& heights, Card card) { return heights.at(static_cast<std::size_t>(card)); }

/// How one state's share of the page is divided. No column depends on a height, so heights are measured in one pass
/// over the pages.
struct Columns {
    float side = 0;            ///< the width of one state's share
    float stage = 0;           ///< the width of the stage, and of the lanes below it
    float code = 0, card = 0;  ///< the widths of the code, and of the other cards
    bool shelf = false;        ///< the cards stand below the stage, and not to its right
    bool split = false;        ///< on the shelf, the code has a column of its own
    bool staged = false;

    float width(Card which) const { return which == Card::Lanes ? stage : which == Card::Code ? code : card; }
};

Columns columns_of(float width, float height, float full_width, const PageSeries& series, const Parts& parts) {
    Columns columns = {.side = series.paired ? (width - side_gap) / 2 : width, .staged = parts.threads || parts.memory};
    columns.shelf = series.paired || !columns.staged || full_width < height || !(parts.code || parts.arithmetic);
    columns.split = columns.shelf && parts.code && parts.arithmetic && (columns.staged || !series.paired);
    if (columns.shelf) {
        columns.stage = columns.side;
        columns.code = columns.split ? std::round((columns.side - gap) * 0.54F) : columns.side;
        columns.card = columns.split ? columns.side - gap - columns.code : columns.side;
    } else {
        columns.code = columns.card = std::round(std::clamp(full_width * 0.34F, 530.0F, 720.0F));
        columns.stage = columns.side - columns.card - column_gap;
    }
    return columns;
}

struct Needs {
    float legend = 0, footer = 0;
    std::array<Heights, densities.size()> cards{};
};

Needs needs_of(const PageSeries& series, const Options& options, const Columns& columns, float width) {
    Needs needs;
    series.each_page([&](const FigurePage& page) {
        Drawing scrap;
        needs.legend = std::max(needs.legend, draw_legends(scrap, page, options, series.stepping, {{}, width}));
        needs.footer = std::max(needs.footer, draw_footer(scrap, page, options, series.stepping, {{}, width}));
        for (std::size_t d = 0; d < densities.size(); ++d) {
            if (columns.staged && densities.at(d).scale > slide_scale) continue;
            for (const run::Frame* frame : frames_of(page)) {
                for (const Card card : all_cards) {
                    const Spot spot = {{}, columns.width(card)};
                    const float height = draw_card(scrap, card, page, *frame, options, densities.at(d), spot);
                    of(needs.cards.at(d), card) = std::max(of(needs.cards.at(d), card), std::ceil(height));
                    scrap.clear();
                }
            }
        }
    });
    return needs;
}

/// The side, if the cards fit in it and leave the stage its share.
std::optional<StateArea> place(Rect area, const Columns& columns, Heights heights, bool omits_cards) {
    StateArea side;
    const float room = area.height();
    if (omits_cards) side.omission = area.cut_bottom(omission_height);
    std::array<float, 2> stacks{};
    for (const Card card : all_cards) {
        if (card == Card::Lanes || of(heights, card) == 0) continue;
        // Findings are measured at the narrower width, so they fit under either column.
        const bool second = columns.split && card != Card::Code && (card != Card::Findings || stacks[1] <= stacks[0]);
        const float left = second || !columns.shelf ? area.right - columns.card : area.left;
        float& top = stacks.at(second ? 1 : 0);
        side.cards[card] = {left, top, left + (second ? columns.card : columns.code), top + of(heights, card)};
        top += of(heights, card) + gap;
    }
    const float stack = std::max(stacks[0], stacks[1]), lanes = of(heights, Card::Lanes);
    const float below = (columns.shelf ? stack : 0) + (lanes > 0 ? lanes + gap : 0);
    const float share = !columns.staged ? 1 : !columns.shelf ? 0.38F : lanes > 0 ? 0.6F : 0.38F;
    if (stack - gap > area.height() || below > room * share - (room - area.height())) return std::nullopt;

    area.right = area.left + columns.stage;
    if (columns.staged) side.stage = area.cut_top(area.height() - below);
    const float top =
        columns.staged && !columns.shelf ? side.stage.top : area.top + below - stack + (columns.staged ? gap : 0);
    for (auto& [card, rect] : side.cards) rect = {rect.left, rect.top + top, rect.right, rect.bottom + top};
    if (columns.staged) area.cut_top(gap);
    if (lanes > 0) side.cards[Card::Lanes] = area.cut_top(lanes);
    return side;
}

std::pair<StateArea, Density> fit_side(const Rect& area, const Columns& columns, const Needs& needs) {
    for (std::size_t d = 0; d < densities.size(); ++d) {
        if (columns.staged && densities.at(d).scale > slide_scale) continue;
        // Lanes that stand under the stage, and not among the other cards, shrink by themselves.
        for (std::size_t lanes = d; lanes < (columns.shelf ? d + 1 : densities.size()); ++lanes) {
            Heights heights = needs.cards.at(d), smaller = needs.cards.at(lanes);
            of(heights, Card::Lanes) = of(smaller, Card::Lanes);
            Density density = densities.at(d);
            density.lanes_scale = densities.at(lanes).scale;
            if (const auto side = place(area, columns, heights, false)) return {*side, density};
        }
    }
    for (Heights heights = needs.cards.back();;) {
        *std::ranges::max_element(heights) = 0;
        if (const auto side = place(area, columns, heights, true)) return {*side, densities.back()};
    }
}

void place_headline(PageLayout& layout, Rect& body, const PageSeries& series, const Options& options) {
    constexpr float most_height = 140;
    float height = 0;
    for (const float size : {44.0F, 40.0F, 36.0F, 32.0F, 28.0F, 24.0F, 20.0F}) {
        layout.headline_size = size;
        height = 0;
        for (Drawing scrap; const std::string& text : series.headlines)
            height = std::max(height, draw_headline(scrap, text, options, size, {{}, body.width()}, 1e9F));
        // One line is better than two larger ones.
        if (height <= (size > 36 ? size * line_spacing + 1 : most_height)) break;
    }
    layout.headline = body.cut_top(std::min(std::ceil(height), most_height));
    if (height > 0) body.cut_top(gap);
}

/// The words shrink to leave the picture most of the page, and take more of it only to stay legible.
void place_passage(PageLayout& layout, Rect& body, const PageSeries& series, const Options& options) {
    float height = 0;
    for (const float size : {32.0F, 30.0F, 28.0F, 26.0F, 24.0F, 22.0F, 20.0F, 18.0F, 16.0F}) {
        layout.passage_size = size;
        height = 0;
        for (Drawing scrap; const course::Passage& passage : series.passages)
            height = std::max(height, draw_passage(scrap, passage, options, size, {{}, body.width()}));
        if (height <= body.height() * (size > 28 ? 0.15F : size > 22 ? 0.23F : 0.33F)) break;
    }
    if (height == 0) return;
    if (height > body.height() / 2) throw BadInput("a step's words do not fit on a page: make several steps of them");
    body.top -= gap * 0.75F;  // the words belong to the headline
    layout.passage = body.cut_top(std::ceil(height));
    body.cut_top(gap);
}

void shift(Rect& rect, Point by) { rect = {rect.left + by.x, rect.top + by.y, rect.right + by.x, rect.bottom + by.y}; }

void shift(StateArea& side, Point by) {
    shift(side.stage, by);
    shift(side.omission, by);
    for (auto& entry : side.cards) shift(entry.second, by);
}

/// `narrower` takes that much off the width of the page, all of it from the stages.
PageLayout lay_out_within(const PageSeries& series, const Options& options, float narrower) {
    const double zoom = std::min(options.width / least_width, options.height / least_height);
    const auto width = static_cast<float>(options.width / zoom), height = static_cast<float>(options.height / zoom);
    PageLayout layout = {
        .setup = {width - narrower, height, zoom, options.transparent ? Colour{} : options.theme.paper},
        .stepping = series.stepping};
    Rect body = {margin, margin * 0.75F, std::floor(layout.setup.width) - margin, std::floor(height - margin * 0.5F)};
    const Columns columns = columns_of(body.width(), body.height(), body.width() + narrower, series, options.parts);
    const Needs needs = needs_of(series, options, columns, body.width());
    place_headline(layout, body, series, options);
    place_passage(layout, body, series, options);
    layout.footer = body.cut_bottom(std::ceil(needs.footer));
    body.cut_bottom(gap / 4);
    layout.legend = body.cut_bottom(std::ceil(needs.legend));
    body.cut_bottom(gap * 0.75F);
    auto [side, density] = fit_side(body.cut_left(columns.side), columns, needs);
    layout.density = density;
    layout.sides = {side};
    if (series.paired) shift(layout.sides.emplace_back(side), {columns.side + side_gap, 0});
    return layout;
}

/// How much of a stage's width or height no page needs: without it, the cells are as large as with it.
float spare(const PageSeries& series, const Options& options, const Rect& area, bool width) {
    if (area.empty()) return 0;
    const Style style = options.style(slide_scale);
    float least = std::max(width ? area.width() - 640 : area.height() - 200, 0.0F);
    series.each_page([&](const FigurePage& page) {
        for (const run::Frame* frame : frames_of(page)) {
            // A hardware view, a camera or a refusal fills whatever it is given.
            if (page.diagram_of(*frame) != nullptr) least = 0;
            if (frame->view.thread_camera || frame->view.memory_camera || frame->outcome->summary().refusal) least = 0;
        }
        if (least == 0) return;
        const auto cell_sizes = [&](float less) {
            Rect smaller = area;
            width ? smaller.cut_right(less) : smaller.cut_bottom(less);
            std::vector<double> sizes;
            for (const Stage& stage : stages_of(page, std::array{smaller, smaller}, style, options.parts)) {
                if (stage.threads) sizes.push_back(stage.threads->lens.scale);
                if (stage.memory) sizes.push_back(stage.memory->lens.scale);
            }
            return sizes;
        };
        const std::vector<double> full = cell_sizes(0);
        while (least > 0 && cell_sizes(least) != full) least = std::max(least - 16, 0.0F);
    });
    return std::floor(least);
}

/// Takes the spare height out of the stages, where it would part the sheets from their headings. Gives the height that
/// is then unused above the legend.
float close_up(PageLayout& layout, float stage_spare) {
    float bottom = std::max(layout.headline.bottom, layout.passage.bottom);
    for (StateArea& side : layout.sides) {
        const float old_bottom = side.stage.bottom;
        side.stage.bottom -= stage_spare;
        bottom = std::max({bottom, side.stage.bottom, side.omission.bottom});
        for (auto& [card, rect] : side.cards) {
            if (rect.top >= old_bottom && rect.left < side.stage.right) shift(rect, {0, -stage_spare});
            bottom = std::max(bottom, rect.bottom);
        }
    }
    return std::max(std::floor(layout.legend.top - gap - bottom), 0.0F);
}

}  // namespace

void check_size(const Options& options) {
    const u32 width = options.width, height = options.height;
    if (width > largest_side || height > largest_side) {
        throw Unsupported(fmt::format("the size {}x{} is too large: a figure is at most {} pixels a side", width,
                                      height, largest_side));
    }
    if (width < smallest_width || height < smallest_height) {
        throw BadInput(fmt::format("the size {}x{} is too small to hold a figure: the least is {}x{}", width, height,
                                   smallest_width, smallest_height));
    }
}

PageLayout lay_out(const PageSeries& series, const Options& options) {
    check_size(options);
    PageLayout layout = lay_out_within(series, options, 0);
    if (options.tight) {
        const float narrower = spare(series, options, layout.sides[0].stage, true) * (series.paired ? 2.0F : 1.0F);
        if (narrower > 0) layout = lay_out_within(series, options, narrower);
    }
    const float unused = close_up(layout, spare(series, options, layout.sides[0].stage, false));
    if (options.tight) {
        shift(layout.legend, {0, -unused});
        shift(layout.footer, {0, -unused});
        layout.setup.height -= unused;
    } else {
        for (StateArea& side : layout.sides) shift(side, {0, std::floor(unused * 0.45F)});
    }
    return layout;
}

std::set<u32> code_lines_of(const FigurePage& page, const PageLayout& layout, const Options& options) {
    std::set<u32> lines;
    auto side = layout.sides.begin();
    for (const run::Frame* frame : frames_of(page)) {
        const std::map<Card, Rect>& cards = side++->cards;
        if (!cards.contains(Card::Code)) continue;
        const Spot spot = {{}, cards.at(Card::Code).width()};
        Drawing unused;
        if (draw_card(unused, Card::Code, page, *frame, options, layout.density, spot) == 0) continue;
        const CodeCard card = draw_code(unused, *frame, options.style(1), spot, layout.density.code_lines);
        for (const auto& line : card.lines) lines.insert(line.first);
    }
    return lines;
}

Drawing compose(const FigurePage& page, const PageLayout& layout, const Options& options, float smallest_cell) {
    const auto spot_of = [](const Rect& rect) { return Spot{{rect.left, rect.top}, rect.width()}; };
    Style style = options.style(slide_scale);
    style.smallest_cell = smallest_cell;
    Drawing drawing;
    draw_headline(drawing, headline_of(page.slide, page.passage, *page.frame.outcome->scene), options,
                  layout.headline_size, spot_of(layout.headline), layout.headline.height());
    draw_passage(drawing, page.passage, options, layout.passage_size, spot_of(layout.passage));
    const std::array areas = {layout.sides.front().stage, layout.sides.back().stage};
    const std::vector<Stage> stages =
        areas[0].empty() ? std::vector<Stage>() : stages_of(page, areas, style, options.parts);
    const std::vector<const run::Frame*> frames = frames_of(page);
    for (std::size_t i = 0; i < frames.size(); ++i) {
        const StateArea& side = layout.sides[i];
        if (const views::Diagram* diagram = page.diagram_of(*frames[i]); diagram != nullptr && !stages.empty()) {
            draw_diagram(drawing, *diagram, *frames[i], style, side.stage, stages[i].title);
        } else if (!stages.empty()) {
            draw_stage(drawing, stages[i], *frames[i], style);
        }
        for (const auto& [card, rect] : side.cards)
            draw_card(drawing, card, page, *frames[i], options, layout.density, spot_of(rect));
        const Point note = {side.omission.left, side.omission.centre().y};
        if (!side.omission.empty())
            put(drawing, style, style.muted("Some details are left out for lack of room."), 18, note);
    }
    draw_legends(drawing, page, options, layout.stepping, spot_of(layout.legend));
    draw_footer(drawing, page, options, layout.stepping, spot_of(layout.footer));
    return drawing;
}

}  // namespace gridlens::figure
