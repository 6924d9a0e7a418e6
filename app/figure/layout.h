// Where everything on a page goes, and the page drawn there. Pages that are laid out together share one layout, with
// room for the largest of each part, so that nothing moves from one to the next.
#pragma once

#include <functional>
#include <set>

#include "app/figure/arrangement.h"
#include "app/figure/paint_list.h"
#include "app/figure/parts.h"

namespace gridlens::figure {

struct PageLayout {
    PageSetup setup;
    picture::Rect headline, passage, legend, footer;
    float points = slide_points;  ///< the size of its words
    float headline_size = 0;
    std::vector<StateArea> sides;
    bool stepping = false;
    bool keys_steps = false;       ///< the key has the states of every step, so that it stays put
    bool names_simulator = false;  ///< the footer has room for that too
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

/// Text has the options' size, and the page has the cards that there is room for. Text is smaller only where a step's
/// words or the parts that the user named would not fit otherwise.
PageLayout lay_out(const PageSeries& series, const Options& options);

/// The source lines that the page's code cards show.
std::set<u32> code_lines_of(const FigurePage& page, const PageLayout& layout, const Options& options);

/// Cells merge until they are `smallest_cell` units or more.
picture::Drawing compose(const FigurePage& page, const PageLayout& layout, const Options& options,
                         float smallest_cell = 2);

}  // namespace gridlens::figure
