// The parts of the picture that are mostly text. Each is drawn from its top left corner at a given width, and gives
// the height that it took: 0 if it has nothing to show. To measure one, draw it into a drawing that is thrown away.
#pragma once

#include "app/picture/typeset.h"

namespace gridlens::picture {

struct Spot {
    Point corner;
    float width = 0;
};

struct CodeCard {
    float height = 0;
    std::vector<std::pair<u32, Rect>> lines;  ///< by their numbers in the source file
};

/// The line that is marked: the one being stepped, or the selected thread's check, race or bad access.
/// 0 for none.
u32 marked_line(const run::Frame& frame);

/// The code that ran, with how many threads ran each line. Of a longer listing, `most_lines` around the marked line,
/// or from the kernel's start.
CodeCard draw_code(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot,
                   std::size_t most_lines = 1000);

/// The selected thread's lines with its values put in, and its accesses; for a selected element, its threads first.
float draw_thread(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot,
                  std::size_t most_lines = 1000);

/// The 32 lanes of the warp that has just run, side by side with their variables. It is best given a wide spot.
float draw_lanes(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot);

/// That warp's block: what each warp is doing, and its shared memory.
float draw_block(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot);

/// Whether the frame is at a grain and a time at which the two cards above have something to show.
bool shows_block(const run::Frame& frame);

/// The states of cells, and what the hues mean. With `stepping`, also the states that only a launch in flight has.
/// Faults that the run does not have are left out where that saves a row.
float draw_legend(Drawing& drawing, const run::Frame& frame, const Style& style, Spot spot, bool stepping);

/// The findings in one line.
Run verdict_of(const run::Outcome& outcome, const Theme& theme);

/// One finding; or, for null, the verdict on a run that has none. That card is green only if the run is clean.
/// A `brief` finding has only its title.
float draw_finding(Drawing& drawing, const run::Outcome& outcome, const findings::Finding* finding, const Style& style,
                   Spot spot, bool brief = false);

}  // namespace gridlens::picture
