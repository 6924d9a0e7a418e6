// The shaders' pyramid of summaries, built by the CPU itself. A software renderer takes ten times as long to run the
// shaders, since it cannot use that neighbouring cells are mostly alike; and this way needs no copy of the record.
#pragma once

#include <array>
#include <vector>

#include "app/picture/cell_rule.h"

namespace gridlens::render {

/// Whether two sheets differ in nothing but the time.
bool same_but_for_time(const picture::Sheet& a, const picture::Sheet& b);
/// Whether two sheets differ in nothing.
bool same_sheet(const picture::Sheet& a, const picture::Sheet& b);

class SoftwarePyramid {
public:
    /// Any thread must be able to read the sheet's cells.
    explicit SoftwarePyramid(std::shared_ptr<const picture::Sheet> sheet)
        : sheet_(std::move(sheet)), outside_(outside_owners(*sheet_)) {}

    const picture::Sheet& sheet() const { return *sheet_; }

    /// The code at each crossing of bands, row by row. `now` is the pyramid's sheet at any time.
    std::vector<picture::CellCode> codes(const picture::Sheet& now, const picture::Bands& bands);

    /// The Summary of shaders/code.glsl for each square of slots, row after row.
    struct Level {
        /// The first block in the order that makes a cell read; written; masked or faulty, with a place for each
        /// state of a fault; and out of bounds.
        using Times = std::array<u32, 3 + picture::fault_state_count>;
        static constexpr Times never = [] {
            Times times{};
            times.fill(picture::no_block);
            return times;
        }();

        u64 width, height;
        std::vector<picture::CellCode> final = std::vector<picture::CellCode>(width * height), rest = final;
        std::vector<Times> since = std::vector(width * height, never);
    };

private:
    const Level& level_for(u64 merge);

    std::shared_ptr<const picture::Sheet> sheet_;
    std::vector<u32> outside_;
    std::vector<Level> levels_;  ///< of squares with 4, 8, 16, ... slots a side
};

}  // namespace gridlens::render
