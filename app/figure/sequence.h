// Which pages an export has.
#pragma once

#include <limits>

#include "app/scene/scene.h"

namespace gridlens::figure {

/// A page for each stop of the timeline at that grain, or for each pin.
enum class Steps : u8 { None, Launch, Block, Barrier, Warp, Line, Lesson };
inline constexpr std::array<std::string_view, 7> steps_words = {"none", "launch", "block", "barrier",
                                                                "warp", "line",   "lesson"};

inline constexpr std::size_t most_pages = 2000;

struct Sequence {
    Sequence(Steps kind = Steps::None) : steps(kind) {}

    Steps steps;
    /// With Steps::None: the slider or switch that takes each of `values` in turn. May be empty.
    std::string slider;
    std::vector<i64> values;
    /// The pages to keep, counted from 1. The last may lie past the end.
    u64 first = 1, last = std::numeric_limits<u64>::max();

    bool is_single() const { return steps == Steps::None && slider.empty(); }
};

/// A page for each value in "n=1..8" or "bx=32,64,128"; for a bare name, for each that the slider offers.
/// Throws BadInput, or Unsupported for more than most_pages.
Sequence slider_sequence(const scene::Scene& scene, const scene::Setup& setup, std::string_view text);

/// Keeps the pages "3..10", "3..", "..10" or "3". Throws BadInput.
void keep_range(Sequence& sequence, std::string_view text);

}  // namespace gridlens::figure
