#include "app/figure/arrangement.h"

#include <cmath>

#include "app/figure/extent.h"
#include "app/picture/pixel_sheet.h"
#include "app/picture/stage.h"
#include "app/views/parts.h"

namespace gridlens::figure {
namespace {

using namespace picture;

// In units.
constexpr float card_gap = 8, picture_gap = 14, narrowest_card = 330, narrowest_picture = 360;
constexpr float narrowest_hardware_view = 780, large_picture_height = 320;

/// A launch of more threads than this is folded or merged, and needs height for its edges and its map.
constexpr u64 many_threads = 2048;

using Wish = std::pair<Card, Detail>;

/// What the cards beside threads and memory ask for, from the most important to the least.
constexpr auto mapping_wishes = std::to_array<Wish>({
    {Card::Block, Detail::Least},
    {Card::Findings, Detail::Least},
    {Card::Code, Detail::Least},
    {Card::Block, Detail::Whole},
    {Card::Lanes, Detail::Whole},
    {Card::Thread, Detail::Least},
    {Card::Code, Detail::Fair},
    {Card::Thread, Detail::Fair},
    {Card::Findings, Detail::Fair},
    {Card::Code, Detail::Whole},
    {Card::Grid, Detail::Whole},
    {Card::Findings, Detail::Whole},
    {Card::Thread, Detail::Whole},
});

/// A view of the data says by itself where the selection comes from, so the code comes before a thread's arithmetic.
constexpr auto data_wishes = std::to_array<Wish>({
    {Card::Findings, Detail::Least},
    {Card::Code, Detail::Least},
    {Card::Code, Detail::Fair},
    {Card::Code, Detail::Whole},
    {Card::Findings, Detail::Fair},
    {Card::Thread, Detail::Fair},
    {Card::Findings, Detail::Whole},
});

/// How much it matters that a wish is denied. A selected thread's card and the lanes are usually a slide's point.
int weight_of(Card card, bool has_some_room) {
    if (has_some_room || card == Card::Grid) return 1;
    return card == Card::Lanes ? 6 : 3;
}

}  // namespace

Arrangement::Arrangement(Placing placing, float width, float code_width, bool has_picture, CardChoice choice,
                         Style style)
    : placing_(placing),
      has_picture_(has_picture),
      choice_(std::move(choice)),
      style_(std::move(style)),
      width_(width),
      code_width_(width),
      is_split_(placing == Placing::Shelf && choice_.allowed.contains(Card::Code) &&
                width >= style_.px(2 * narrowest_card + card_gap)) {
    const float least = style_.px(narrowest_card);
    if (placing == Placing::Column) {
        const float most = std::min(width * 0.51F, width - style_.px(narrowest_picture + picture_gap));
        code_width_ = std::floor(std::min(std::max({code_width, least, width * 0.42F}), most));
    } else if (is_split_) {
        code_width_ = std::floor(std::min(std::max(code_width, width * 0.45F), width - least - style_.px(card_gap)));
    }
}

float Arrangement::width_of(Card card) const {
    if (card == Card::Lanes) return width_;
    return is_second(card) ? width_ - code_width_ - style_.px(card_gap) : code_width_;
}

void Arrangement::add(const Side& side) {
    is_hardware_ |= side.is_hardware();
    is_paired_ |= side.other != nullptr;
    has_mapping_ |= side.diagram == nullptr;
    if (side.diagram != nullptr) wanted_height_ = std::max(wanted_height_, side.diagram->wanted_height(style_));
    const run::Outcome& outcome = *side.frame->outcome;
    const bool is_large_launch = outcome.launch_text().dimensions > 1 && outcome.shape().threads() > many_threads;
    if (side.diagram == nullptr && (is_large_launch || is_large_picture(*side.frame)))
        wanted_height_ = std::max(wanted_height_, style_.px(large_picture_height));
    for (const Card card : all_cards) {
        if (!choice_.takes(card, side)) continue;
        for (const Detail detail : all_details) {
            const float height = std::ceil(card_height(card, detail, side, style_, width_of(card)));
            if (height == 0) break;
            float& need = needs_[card].at(static_cast<std::size_t>(detail));
            need = std::max(need, height);
        }
    }
}

/// Each card counts with the gap that follows it.
float Arrangement::stack_height(const Heights& heights, bool second) const {
    float sum = 0;
    for (const auto& [card, height] : heights) {
        if (card != Card::Lanes && is_second(card) == second) sum += height + style_.px(card_gap);
    }
    return sum;
}

/// In units. A fault and shared memory are worth a smaller picture than the other cards are.
float Arrangement::least_picture_height(Card card, const Heights& heights) const {
    if (is_hardware_) return 370;
    if (card == Card::Block && heights.at(card) == needs_.at(card).front()) return 110;
    // In the window's own style, the picture's room also holds its legend, its buttons and the lanes.
    if (!style_.sparse) return 380;
    const bool is_vital =
        card == Card::Block || (card == Card::Findings && heights.at(card) == needs_.at(card).front());
    return is_paired_ ? (is_vital ? 235.0F : 320.0F) : (is_vital ? 190.0F : 215.0F);
}

float Arrangement::spare(const Heights& heights, Card card, float height) const {
    const float gap = style_.px(card_gap);
    if (heights.contains(Card::Lanes)) height -= heights.at(Card::Lanes) + gap;
    const float stack = card == Card::Lanes ? std::max(stack_height(heights, false), stack_height(heights, true))
                                            : stack_height(heights, is_second(card));
    if (!has_picture_) return height + gap - stack;
    float least_picture = style_.px(least_picture_height(card, heights));
    // A picture that wants all the height still yields a little, for a fault's title or a few lines of code.
    const bool is_least = heights.at(card) == needs_.at(card).front() && card != Card::Thread;
    least_picture = std::max(least_picture, std::min(wanted_height_, height - (is_least ? style_.px(95) : 0)));
    if (placing_ == Placing::Shelf) return height - least_picture - stack;
    const bool too_narrow = is_hardware_ && width_ - code_width_ < style_.px(narrowest_hardware_view);
    return too_narrow || (card == Card::Lanes && height < least_picture) ? -style_.px(1000) : height + gap - stack;
}

StateArea Arrangement::place(const Rect& area) const {
    StateArea result;
    Heights heights;
    for (const auto& [card, detail] : has_mapping_ ? std::span<const Wish>(mapping_wishes) : data_wishes) {
        if (!needs_.contains(card)) continue;
        Heights larger = heights;
        larger[card] = std::max(larger[card], needs_.at(card).at(static_cast<std::size_t>(detail)));
        if (larger == heights) continue;
        const float room = spare(larger, card, area.height());
        if (room >= 0) {
            heights = larger;
            continue;
        }
        result.unmet += weight_of(card, heights.contains(card));
        // Shared memory comes before all that follows, so it takes what there is.
        if (card == Card::Block && heights.contains(card))
            heights[card] = std::max(heights[card], std::floor(larger[card] + room));
    }
    if (const auto code = heights.find(Card::Code); code != heights.end()) {
        const float granted = std::exchange(code->second, std::max(code->second, needs_.at(Card::Code).back()));
        const float lacking = std::min(spare(heights, Card::Code, area.height()), 0.0F);
        code->second = std::max(granted, std::floor(code->second + lacking));
    }
    result.complete = std::ranges::all_of(
        needs_, [&](const auto& need) { return need.first == Card::Grid || heights.contains(need.first); });

    const float gap = style_.px(card_gap);
    const std::array stacks = {stack_height(heights, false), stack_height(heights, true)};
    Rect rest = area, cards = area;
    if (const auto lanes = heights.find(Card::Lanes); lanes != heights.end()) {
        if (!has_picture_) rest.bottom = rest.top + std::max(stacks[0], stacks[1]) + lanes->second;
        result.cards[Card::Lanes] = rest.cut_bottom(lanes->second);
        rest.cut_bottom(gap);
    }
    if (has_picture_ && stacks[0] + stacks[1] > 0) {
        cards = placing_ == Placing::Column ? rest.cut_right(code_width_)
                                            : rest.cut_bottom(std::max(stacks[0], stacks[1]) - gap);
        placing_ == Placing::Column ? rest.cut_right(style_.px(picture_gap)) : rest.cut_bottom(gap);
    }
    if (has_picture_) result.stage = rest;
    std::array columns = {cards, cards};
    if (stacks[0] > 0 && stacks[1] > 0)
        columns = {Rect(cards).cut_left(code_width_), Rect(cards).cut_right(width_of(Card::Findings))};
    for (const auto& [card, height] : heights) {
        if (card == Card::Lanes) continue;
        Rect& column = columns.at(is_second(card) ? 1 : 0);
        result.cards[card] = column.cut_top(height);
        column.cut_top(gap);
    }
    return result;
}

void draw_cards(Drawing& drawing, const StateArea& area, const Side& side, const CardChoice& choice,
                const Style& style) {
    std::map<float, float> unused;  // by the left edge of a stack
    for (auto [card, room] : area.cards) {
        const bool takes = choice.takes(card, side);
        if (card == Card::Lanes) {
            if (takes) draw_card(drawing, card, side, style, room);
            continue;
        }
        room.top -= unused[room.left];
        const float height = takes ? draw_card(drawing, card, side, style, room) : 0;
        // The code's window changes with every step, and the cards under it must not follow it.
        if (card != Card::Code || !side.frame->stop)
            unused[room.left] = std::floor(room.height() - height) + (height == 0 ? style.px(card_gap) : 0);
    }
}

Placing better_placing(const StateArea& column, const StateArea& shelf, const Side& side, const Style& style,
                       const StageOptions& options) {
    if (side.other != nullptr || shelf.stage.empty()) return Placing::Shelf;
    if (side.is_hardware()) return column.unmet < shelf.unmet ? Placing::Column : Placing::Shelf;
    const auto worth = [&](const StateArea& area) {
        Drawing drawing;
        std::vector<views::KeyEntry> key;
        if (side.diagram != nullptr) {
            draw_diagram(drawing, *side.diagram, *side.frame, style, area.stage, {}, &key);
        } else {
            draw_stage(drawing, lay_out_stage(*side.frame, area.stage, style, options), *side.frame, style);
        }
        const float wanted = side.diagram != nullptr ? side.diagram->wanted_height(style) : 0;
        const float fullness = area.stage.height() / std::max(wanted, area.stage.height());
        // More cards do not make up for a picture that leaves most of its room empty.
        const float covered = covered_area(drawing, area.stage) + 1;
        const float use = std::min(covered / (0.3F * area.stage.width() * area.stage.height() + 1), 1.0F);
        return covered * use * fullness * fullness * std::pow(0.87F, static_cast<float>(area.unmet));
    };
    return worth(shelf) > worth(column) ? Placing::Shelf : Placing::Column;
}

}  // namespace gridlens::figure
