// Where everything on a page goes, and the page drawn there. Pages that are laid out together share one layout, with
// room for the largest of each part, so that nothing moves from one to the next.
#pragma once

#include <functional>
#include <set>

#include "app/figure/paint_list.h"
#include "app/figure/parts.h"

namespace gridlens::figure {

/// One state's share of the page.
struct StateArea {
    picture::Rect stage;                  ///< empty if neither threads nor memory are drawn
    std::map<Card, picture::Rect> cards;  ///< those that some page has, and that there is room for
    picture::Rect omission;               ///< for the note that a card had no room; otherwise empty
};

struct PageLayout {
    PageSetup setup;
    picture::Rect headline, passage, legend, footer;
    float headline_size = 0, passage_size = 0;
    std::vector<StateArea> sides;
    Density density;
    bool stepping = false;
};

/// Calls its argument with each page in turn. The pages all have a state beside, or none has.
using EachPage = std::function<void(const std::function<void(const FigurePage&)>&)>;

struct PageSeries {
    EachPage each_page;
    bool paired = false;
    bool stepping = false;               ///< some page shows a launch in flight
    std::vector<std::string> headlines;  ///< all that the layout leaves room for
    std::vector<course::Passage> passages;
};

/// Throws BadInput for a size that is too small, and Unsupported for one that is too large.
void check_size(const Options& options);

PageLayout lay_out(const PageSeries& series, const Options& options);

/// The source lines that the page's code cards show.
std::set<u32> code_lines_of(const FigurePage& page, const PageLayout& layout, const Options& options);

/// Cells merge until they are `smallest_cell` units or more.
picture::Drawing compose(const FigurePage& page, const PageLayout& layout, const Options& options,
                         float smallest_cell = 2);

}  // namespace gridlens::figure
