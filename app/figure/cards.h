// The cards beside a slide's picture. Their text has one size, so a card that lacks room says less.
#pragma once

#include "app/picture/drawing.h"
#include "app/run/commands.h"
#include "app/views/diagram.h"

namespace gridlens::figure {

/// One of a slide's states. It refers to frames and a diagram that others own.
struct Side {
    const run::Frame* frame = nullptr;
    const views::Diagram* diagram = nullptr;     ///< null for threads and memory
    const run::Frame* other = nullptr;           ///< the state beside this one
    const findings::Finding* finding = nullptr;  ///< the one finding to show, in place of the launch's own

    /// Whether the picture is a hardware view, which is about no thread and needs the whole width of a slide.
    bool is_hardware() const { return diagram != nullptr && !run::shows_data(frame->view.kind); }
};

/// In the order in which they are stacked.
enum class Card : u8 { Code, Grid, Lanes, Block, Thread, Findings };
inline constexpr std::array all_cards = {Card::Code,  Card::Grid,   Card::Lanes,
                                         Card::Block, Card::Thread, Card::Findings};

/// How much a card says.
enum class Detail : u8 { Least, Fair, Whole };
inline constexpr std::array all_details = {Detail::Least, Detail::Fair, Detail::Whole};

/// Whether the side has a block in flight whose shared memory is not in its picture.
bool needs_shared_memory(const Side& side);

/// Whether the card serves the side's point. Any other card is drawn only if the user names it.
bool serves_point(Card card, const Side& side);

/// Gives 0 if the side has nothing for this card.
float card_height(Card card, Detail detail, const Side& side, const picture::Style& style, float width);

/// Draws as much of the card as `room` holds, and gives the height that it took.
float draw_card(picture::Drawing& drawing, Card card, const Side& side, const picture::Style& style,
                const picture::Rect& room);

}  // namespace gridlens::figure
