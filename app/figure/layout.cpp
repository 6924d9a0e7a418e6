#include "app/figure/layout.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "app/figure/code_excerpt.h"
#include "app/figure/extent.h"

namespace gridlens::figure {
namespace {

using namespace picture;

constexpr float margin = 44, bare_margin = 12, gap = 14, side_gap = 52;
/// With text of slide_points, a page is at least this many units wide and high, and exactly one of the two.
constexpr double least_width = 1440, least_height = 1080;

bool has_picture(const Options& options) { return options.parts.threads || options.parts.memory; }

CardChoice card_choice(const Parts& parts) {
    CardChoice choice = {.keeps_code = true};
    std::erase_if(choice.allowed, [&](Card card) { return !(card == Card::Code ? parts.code : parts.arithmetic); });
    return choice;
}

/// What a first look at the pages finds.
struct Survey {
    /// The pictures are judged by a few pages: the last one of each of the first runs, and the last one of all.
    std::vector<FigurePage> samples;
    float code_width = 0;
    std::size_t pages = 0;
};

Survey survey_of(const PageSeries& series, const Options& options) {
    constexpr std::size_t most_samples = 4;
    Survey survey;
    series.each_page([&](const FigurePage& page) {
        std::vector<FigurePage>& samples = survey.samples;
        if (!samples.empty() && (samples.back().frame.outcome == page.frame.outcome || samples.size() == most_samples))
            samples.pop_back();
        samples.push_back(page);
        ++survey.pages;
        for (const Side& side : sides_of(page)) {
            const float width = CodeExcerpt(side).width(options.slide_style());
            survey.code_width = std::max(survey.code_width, width);
        }
    });
    return survey;
}

std::array<Rect, 2> stages_in(const PageLayout& layout) {
    return {layout.sides.front().stage, layout.sides.back().stage};
}

Spot spot_of(const Rect& rect) { return {{rect.left, rect.top}, rect.width()}; }

/// Gives where the longest headline ends.
float place_headline(PageLayout& layout, Rect& body, const PageSeries& series, const Options& options) {
    constexpr float usual_height = 156, most_height = 256;
    Drawing drawing;
    float height = 0;
    for (const float size : {56.0F, 52.0F, 48.0F, 44.0F, 40.0F, 36.0F}) {
        layout.headline_size = size;
        height = 0;
        drawing.clear();
        for (const std::string& text : series.headlines)
            height = std::max(height, draw_headline(drawing, text, options, size, spot_of(body), 1e9F));
        // One line is better than two larger ones.
        if (height <= (size > 44 ? size * line_spacing + 1 : usual_height)) break;
    }
    layout.headline = body.cut_top(std::min(std::ceil(height), most_height));
    return text_right(drawing, options.slide_style());
}

float draw_page_key(Drawing& drawing, const FigurePage& page, const std::vector<views::KeyEntry>& entries,
                    const Options& options, bool stepping, Spot spot, std::span<const Stage> stages = {}) {
    if (!options.parts.legend || !has_picture(options)) return 0;
    return draw_key(drawing, sides_of(page), entries, options.slide_style(), stepping, spot, stages);
}

std::vector<Run> page_footer(const FigurePage& page, const Options& options, bool stepping, bool names_simulator) {
    const Style style = options.slide_style();
    std::vector<Run> runs;
    if (!options.bare) runs = footer_of(sides_of(page), style, stepping, names_simulator);
    if (!options.bare && !page.setting.empty()) runs.insert(runs.begin(), style.bold(page.setting + ". "));
    return runs;
}

/// What the foot of the page needs for the largest key and footer.
struct FootNeeds {
    float key_height = 0, key_width = 0;
    std::array<float, 2> footer_height{}, footer_width{};  ///< without the simulator's name, and with it

    void add(const FigurePage& page, const Options& options, const PageLayout& layout, std::span<const Rect> areas,
             float width) {
        const Style style = options.slide_style();
        Drawing scrap, key;
        std::vector<views::KeyEntry> entries;
        if (page.diagram || page.diagram_beside) entries = draw_pictures(scrap, page, areas, style, options);
        key_height =
            std::max(key_height, std::ceil(draw_page_key(key, page, entries, options, layout.keys_steps, {{}, width})));
        key_width = std::max(key_width, std::ceil(text_right(key, style)));
        for (const std::size_t names : {0U, 1U}) {
            const std::vector<Run> runs = page_footer(page, options, layout.stepping, names == 1);
            if (runs.empty()) continue;
            const float size = style.smallest_words;
            footer_width.at(names) = std::max(footer_width.at(names), std::ceil(width_of(style, runs, size)));
            footer_height.at(names) =
                std::max(footer_height.at(names), std::ceil(flow_height(style, runs, size, width)));
        }
    }

    bool shares_row(bool names, float width) const { return key_width + 3 * gap + footer_width.at(names) <= width; }
    float height(bool names, float width) const {
        return shares_row(names, width) ? std::max(key_height, footer_height.at(names))
                                        : key_height + footer_height.at(names);
    }
};

/// The footer stands to the right of the key if it can. It names the simulator only where that takes no room from the
/// picture.
void place_foot(PageLayout& layout, Rect& body, const FootNeeds& needs) {
    const float width = body.width();
    const bool names = needs.height(true, width) <= needs.height(false, width) + 4;
    Rect foot = body.cut_bottom(needs.height(names, width));
    if (!foot.empty()) body.cut_bottom(gap / 2);
    layout.names_simulator = names;
    if (needs.shares_row(names, width)) {
        layout.footer = foot.cut_right(needs.footer_width.at(names) + 1);
        layout.footer.cut_top(std::max(layout.footer.height() - needs.footer_height.at(names) - 2, 0.0F));
    } else {
        layout.footer = foot.cut_bottom(needs.footer_height.at(names));
    }
    layout.legend = foot;
}

void shift(Rect& rect, Point by) { rect = {rect.left + by.x, rect.top + by.y, rect.right + by.x, rect.bottom + by.y}; }

void shift(StateArea& side, Point by) {
    shift(side.stage, by);
    for (auto& entry : side.cards) shift(entry.second, by);
}

/// A short column of cards stands halfway down the picture, so that no corner of the page is left empty.
void centre_column(StateArea& side) {
    const auto is_beside = [&](const auto& card) { return card.second.left > side.stage.right; };
    float unused = side.stage.height();
    for (const auto& card : side.cards | std::views::filter(is_beside))
        unused = std::min(unused, side.stage.bottom - card.second.bottom);
    if (unused < side.stage.height() / 5) return;
    for (auto& card : side.cards | std::views::filter(is_beside)) shift(card.second, {0, std::floor(unused / 2)});
}

void centre_cards(StateArea& side, const Rect& area) {
    float unused = area.height();
    for (const auto& card : side.cards) unused = std::min(unused, area.bottom - card.second.bottom);
    for (auto& card : side.cards) shift(card.second, {0, std::floor(unused / 2)});
}

/// How much of the stages' width or height no sample needs: without it, the cells and the labels are as they were.
float unused_room(const Survey& survey, const PageLayout& layout, const Options& options, bool of_width, float most) {
    const Style style = options.slide_style();
    const auto measured = [&](const FigurePage& page, float less) {
        std::array<Rect, 2> areas = stages_in(layout);
        for (Rect& area : areas) of_width ? area.cut_right(less) : area.cut_bottom(less);
        Drawing drawing;
        draw_pictures(drawing, page, areas, style, options);
        const Rect all = {areas[0].left, areas[0].top, areas[1].right, areas[1].bottom};
        return std::pair(covered_area(drawing, all), text_length(drawing));
    };
    for (const FigurePage& page : survey.samples) {
        const auto whole = measured(page, 0);
        float enough = 0;
        for (float too_much = most + 8; too_much - enough > 8;) {
            const float less = std::floor((enough + too_much) / 2);
            const auto [area, text] = measured(page, less);
            (area >= whole.first * 0.97F && text >= whole.second ? enough : too_much) = less;
        }
        most = std::min(most, enough);
    }
    return std::max(most, 0.0F);
}

/// Takes the unused room out of the page. `words_right` is where the words above the picture end.
void tighten(PageLayout& layout, const Survey& survey, const Options& options, float words_right, float key_width) {
    constexpr Point least_stage = {500, 300};
    const Rect stage = layout.sides[0].stage;
    const auto is_below = [&](const auto& card) { return card.second.left < stage.right; };
    const auto sides = static_cast<float>(layout.sides.size());
    if (!stage.empty() && std::ranges::none_of(layout.sides[0].cards, is_below)) {
        const bool shares_row = layout.footer.left > layout.legend.left;
        const float foot_spare = options.bare ? 1e9F : shares_row ? layout.legend.width() - key_width - 3 * gap : 0;
        const float most = std::min(
            {(layout.headline.right - words_right - 2) / sides, foot_spare / sides, stage.width() - least_stage.x});
        const float less = std::floor(unused_room(survey, layout, options, true, most));
        for (StateArea& side : layout.sides) {
            side.stage.right -= less;
            for (auto& entry : side.cards) shift(entry.second, {-less, 0});
        }
        if (layout.sides.size() > 1) shift(layout.sides[1], {-less, 0});
        for (Rect* rect : {&layout.headline, &layout.passage, &layout.legend}) rect->right -= less * sides;
        shift(layout.footer, {-less * sides, 0});
        layout.setup.width -= less * sides;
    }
    // The cards that stand beside the picture keep their room.
    float beside = stage.top, bottom = layout.passage.bottom;
    for (const auto& card : layout.sides[0].cards) {
        if (!is_below(card)) beside = std::max(beside, card.second.bottom);
    }
    const float most = std::min(stage.bottom - beside, stage.height() - least_stage.y);
    const float less = stage.empty() ? 0 : std::floor(unused_room(survey, layout, options, false, most));
    for (StateArea& side : layout.sides) {
        side.stage.bottom -= less;
        bottom = std::max(bottom, side.stage.bottom);
        for (auto& [card, rect] : side.cards) {
            if (rect.top >= stage.bottom) shift(rect, {0, -less});
            bottom = std::max(bottom, rect.bottom);
        }
    }
    const float unused = std::max(std::floor(layout.legend.top - (options.bare ? 0 : gap / 2) - bottom), 0.0F);
    for (Rect* rect : {&layout.legend, &layout.footer}) shift(*rect, {0, -unused});
    layout.setup.height -= unused;
}

/// None if the step's words would leave the picture less than half of the page.
std::optional<PageLayout> lay_out_at(const PageSeries& series, const Survey& survey, const Options& options,
                                     float points) {
    const double zoom = std::min(options.width / least_width, options.height / least_height) * points / slide_points;
    const auto width = static_cast<float>(options.width / zoom), height = static_cast<float>(options.height / zoom);
    PageLayout layout = {.setup = {width, height, zoom, options.transparent ? Colour{} : options.theme.paper},
                         .points = points,
                         .stepping = series.stepping,
                         .keys_steps = series.stepping && survey.pages > 1};
    const Rect page = {0, 0, std::floor(width), std::floor(height)};
    Rect body = options.bare ? page.inset(bare_margin)
                             : Rect{margin, margin / 2, page.right - margin, page.bottom - margin * 0.4F};
    const Style style = options.slide_style();
    const float headline_right = place_headline(layout, body, series, options);
    Drawing words;
    float words_height = 0;
    for (const course::Passage& passage : series.passages)
        words_height = std::max(words_height, draw_passage(words, passage, options, spot_of(body)));
    layout.passage = body.cut_top(std::ceil(words_height));
    if (layout.passage.bottom > layout.headline.top) body.cut_top(gap);
    if (words_height > 0 && body.height() < height * 0.57F) return std::nullopt;

    const float side_width = series.paired ? std::floor((body.width() - side_gap) / 2) : body.width();
    const auto arranged = [&](Placing placing) {
        return Arrangement(placing, side_width, survey.code_width, has_picture(options), card_choice(options.parts),
                           style);
    };
    Arrangement column = arranged(Placing::Column), shelf = arranged(Placing::Shelf);
    const std::array trial_areas = {Rect(body).cut_left(side_width), Rect(body).cut_right(side_width)};
    FootNeeds foot;
    series.each_page([&](const FigurePage& each) {
        foot.add(each, options, layout, trial_areas, body.width());
        for (const Side& side : sides_of(each)) {
            shelf.add(side);
            if (!series.paired) column.add(side);
        }
    });
    place_foot(layout, body, foot);

    const Rect area = body.cut_left(side_width);
    const StateArea beside = column.place(area), below = shelf.place(area);
    const Side sample = sides_of(survey.samples.back()).back();
    const bool in_column =
        beside.stage != below.stage &&
        better_placing(beside, below, sample, style,
                       {.threads = options.parts.threads, .memory = options.parts.memory}) == Placing::Column;
    layout.sides = {in_column ? beside : below};
    if (in_column && !options.tight) centre_column(layout.sides[0]);
    if (!has_picture(options) && !options.tight) centre_cards(layout.sides[0], area);
    if (series.paired) shift(layout.sides.emplace_back(StateArea(layout.sides[0])), {side_width + side_gap, 0});
    if (options.tight)
        tighten(layout, survey, options, std::max(headline_right, text_right(words, style)), foot.key_width);
    return layout;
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
    const Survey survey = survey_of(series, options);
    // Without a picture, the cards fill the page.
    if (!has_picture(options) && options.points == slide_points) {
        for (const float points : {most_points, 27.0F, 22.0F}) {
            const auto layout = lay_out_at(series, survey, options, points);
            const auto is_wide = [&](const auto& card) {
                return card.first != Card::Code || card.second.width() >= survey.code_width;
            };
            if (layout && layout->sides[0].unmet == 0 && std::ranges::all_of(layout->sides[0].cards, is_wide))
                return *layout;
        }
    }
    for (float points = options.points;; points = std::max(points - 2, fewest_points)) {
        const auto layout = lay_out_at(series, survey, options, points);
        if (layout && (!options.parts.named || layout->sides[0].complete || points == fewest_points)) return *layout;
        if (points == fewest_points) throw BadInput("a step's words do not fit on a page: make several steps of them");
    }
}

std::set<u32> code_lines_of(const FigurePage& page, const PageLayout& layout, const Options& options) {
    std::set<u32> lines;
    auto area = layout.sides.begin();
    for (const Side& side : sides_of(page)) {
        const std::map<Card, Rect>& cards = area++->cards;
        if (!cards.contains(Card::Code) || !card_choice(options.parts).takes(Card::Code, side)) continue;
        Drawing unused;
        const CodeExcerpt excerpt(side);
        for (const u32 line : excerpt.draw(unused, options.slide_style(), cards.at(Card::Code))) lines.insert(line);
    }
    return lines;
}

Drawing compose(const FigurePage& page, const PageLayout& layout, const Options& options, float smallest_cell) {
    Style style = options.slide_style();
    style.smallest_cell = smallest_cell;
    Drawing drawing;
    draw_headline(drawing, headline_of(page.slide, page.passage, *page.frame.outcome->scene), options,
                  layout.headline_size, spot_of(layout.headline), layout.headline.height());
    draw_passage(drawing, page.passage, options, spot_of(layout.passage));
    std::vector<views::KeyEntry> key = draw_pictures(drawing, page, stages_in(layout), style, options);
    for (std::size_t i = 0; const Side& side : sides_of(page))
        draw_cards(drawing, layout.sides[i++], side, card_choice(options.parts), style);
    // A view may have more entries in its real area than in the one that its key was measured with.
    const auto areas = stages_in(layout);
    const std::vector<Stage> stages = areas[0].empty() ? std::vector<Stage>() : stages_of(page, areas, style, options);
    const auto key_height = [&](Drawing& marks) {
        return draw_page_key(marks, page, key, options, layout.keys_steps, spot_of(layout.legend), stages);
    };
    for (Drawing scrap; !key.empty() && key_height(scrap) > layout.legend.height() + 1;) key.pop_back();
    key_height(drawing);
    const std::vector<Run> footer = page_footer(page, options, layout.stepping, layout.names_simulator);
    const float spare = std::max(layout.footer.width() - width_of(style, footer, style.smallest_words), 0.0F);
    picture::flow(drawing, style, footer, style.smallest_words, {layout.footer.left + spare, layout.footer.top},
                  layout.footer.width() - spare + 1);
    return drawing;
}

}  // namespace gridlens::figure
