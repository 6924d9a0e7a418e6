// How one state's share of a slide is divided between its picture and its cards. Figures and the presenter share this.
#pragma once

#include <map>
#include <set>

#include "app/figure/cards.h"
#include "app/picture/stage_layout.h"

namespace gridlens::figure {

struct StateArea {
    picture::Rect stage;                  ///< for the picture; empty if there is none
    std::map<Card, picture::Rect> cards;  ///< those that there is room for
    int unmet = 0;         ///< how much the cards lack: 1 for a step of Detail, and more for a whole card
    bool complete = true;  ///< no card is left out
};

/// Which cards a slide may have.
struct CardChoice {
    std::set<Card> allowed = {all_cards.begin(), all_cards.end()};
    /// The code gets spare room even where it is not the point. A figure without code carries no scene.
    bool keeps_code = false;

    bool takes(Card card, const Side& side) const {
        return allowed.contains(card) && ((keeps_code && card == Card::Code) || serves_point(card, side));
    }
};

enum class Placing : u8 {
    Column,  ///< the cards stand to the right of the picture
    Shelf,   ///< they stand below it
};

/// Makes room for the largest of each card over all the sides that it is shown, so that nothing moves between them.
class Arrangement {
public:
    /// `code_width` is that of a card in which no line wraps. Without `has_picture`, the cards have all the room.
    Arrangement(Placing placing, float width, float code_width, bool has_picture, CardChoice choice,
                picture::Style style);

    Placing placing() const { return placing_; }
    void add(const Side& side);
    /// Gives the cards room in the order of their importance, as long as the picture keeps enough.
    /// `area` has the width that the constructor was given.
    StateArea place(const picture::Rect& area) const;

private:
    using Heights = std::map<Card, float>;
    float width_of(Card card) const;
    bool is_second(Card card) const { return is_split_ && card != Card::Code; }
    float stack_height(const Heights& heights, bool second) const;
    float least_picture_height(Card card, const Heights& heights) const;
    /// How much taller the card could be. Negative if the cards do not fit.
    float spare(const Heights& heights, Card card, float height) const;

    Placing placing_;
    bool has_picture_;
    CardChoice choice_;
    picture::Style style_;
    float width_, code_width_;
    bool is_split_;  ///< on the shelf, the code has a stack of its own
    bool is_hardware_ = false, is_paired_ = false, has_mapping_ = false;
    float wanted_height_ = 0;  ///< of the picture
    std::map<Card, std::array<float, all_details.size()>> needs_;
};

/// Draws the cards of a side. A card that takes less than its room lets those under it move up.
void draw_cards(picture::Drawing& drawing, const StateArea& area, const Side& side, const CardChoice& choice,
                const picture::Style& style);

/// Which of the two placings shows the side's picture and cards better. `options` are for the main picture.
Placing better_placing(const StateArea& column, const StateArea& shelf, const Side& side, const picture::Style& style,
                       const picture::StageOptions& options);

}  // namespace gridlens::figure
