// The pieces of a page that are mostly text. Each is drawn at a picture::Spot, and gives the height that it took.
#pragma once

#include "app/figure/figure.h"
#include "app/picture/stage.h"
#include "app/picture/typeset.h"

namespace gridlens::figure {

/// Of the stage and the legend: on a 1080p slide their text reads from the back of a room.
inline constexpr float slide_scale = 1.5F;

/// Between two states side by side.
inline constexpr float side_gap = 56;

/// The page's states, from left to right.
std::vector<const run::Frame*> frames_of(const FigurePage& page);

/// A stage for each state, in these areas of equal size. Two that are side by side are arranged alike, with cells of
/// one size, so that they can be compared.
std::vector<picture::Stage> stages_of(const FigurePage& page, std::span<const picture::Rect> areas,
                                      const picture::Style& style, const Parts& parts);

/// In the order in which they are stacked.
enum class Card : u8 { Code, Grid, Lanes, Block, Thread, Findings };
inline constexpr std::array all_cards = {Card::Code,  Card::Grid,   Card::Lanes,
                                         Card::Block, Card::Thread, Card::Findings};

/// How much room the cards take.
struct Density {
    float scale = slide_scale;
    std::size_t code_lines = 1000, thread_lines = 1000;
    bool explained = false;  ///< a lone finding has its sentences, and a clean run says so
    bool grid = true;        ///< the grid's arithmetic is shown even beside a thread's or a block's
    float lanes_scale = scale;
};

/// `frame` is one of the page's.
float draw_card(picture::Drawing& drawing, Card card, const FigurePage& page, const run::Frame& frame,
                const Options& options, const Density& density, picture::Spot spot);

/// The caption, or else the scene's title.
std::string headline_of(const scene::Slide& slide, const course::Passage& passage, const scene::Scene& scene);

/// A step's text, and what it asks for.
float draw_passage(picture::Drawing& drawing, const course::Passage& passage, const Options& options, float size,
                   picture::Spot spot);

/// What would go below `most_height` becomes an ellipsis.
float draw_headline(picture::Drawing& drawing, const std::string& text, const Options& options, float size,
                    picture::Spot spot, float most_height);

/// One legend, or two where the states side by side need different ones.
float draw_legends(picture::Drawing& drawing, const FigurePage& page, const Options& options, bool stepping,
                   picture::Spot spot);

/// What ran the kernel; with `stepping`, also the time, and that the order is only one of many.
float draw_footer(picture::Drawing& drawing, const FigurePage& page, const Options& options, bool stepping,
                  picture::Spot spot);

}  // namespace gridlens::figure
