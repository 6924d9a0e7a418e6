// The pieces of a page besides its cards. Those that are drawn at a picture::Spot give the height that they took.
#pragma once

#include "app/figure/cards.h"
#include "app/figure/figure.h"
#include "app/picture/stage.h"
#include "app/views/parts.h"

namespace gridlens::figure {

/// The page's states, from left to right. They refer to the page.
std::vector<Side> sides_of(const FigurePage& page);

/// A stage for each state, in these areas of equal size. Two that are side by side are arranged alike, with cells of
/// one size, so that they can be compared.
std::vector<picture::Stage> stages_of(const FigurePage& page, std::span<const picture::Rect> areas,
                                      const picture::Style& style, const Options& options);

/// Draws each state's picture in its area. Gives the keys of the views as one, for draw_key().
std::vector<views::KeyEntry> draw_pictures(picture::Drawing& drawing, const FigurePage& page,
                                           std::span<const picture::Rect> areas, const picture::Style& style,
                                           const Options& options);

/// The caption, or else the scene's title.
std::string headline_of(const scene::Slide& slide, const course::Passage& passage, const scene::Scene& scene);

/// A step's text, and what it asks for.
float draw_passage(picture::Drawing& drawing, const course::Passage& passage, const Options& options,
                   picture::Spot spot);

/// What would go below `most_height` becomes an ellipsis.
float draw_headline(picture::Drawing& drawing, const std::string& text, const Options& options, float size,
                    picture::Spot spot, float most_height);

/// One key for all the sides: the states of the main picture's cells, and then the views' `entries`.
/// Without the sides' `stages`, it may have more entries.
float draw_key(picture::Drawing& drawing, std::span<const Side> sides, const std::vector<views::KeyEntry>& entries,
               const picture::Style& style, bool stepping, picture::Spot spot,
               std::span<const picture::Stage> stages = {});

/// What a slide must say about itself: with `stepping`, the time and that the order is only one of many; what in its
/// view is a model; and which GPU ran it. With `names_simulator`, it also says when none did.
std::vector<picture::Run> footer_of(std::span<const Side> sides, const picture::Style& style, bool stepping,
                                    bool names_simulator);

}  // namespace gridlens::figure
