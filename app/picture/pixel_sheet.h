// A buffer of [rows][columns][3] as a sheet with one cell for each pixel, for colouring by value.
#pragma once

#include "app/picture/sheet.h"

namespace gridlens::picture {

/// How many elements make a cell in the frame's view of the buffer; none unless its cells are pixels.
std::optional<u32> elements_in_cell(const run::Frame& frame, std::size_t buffer);

/// Whether the frame's buffer is coloured by value, has rows, and is too large to be labelled on any screen. It is then
/// sure to stand in place of the threads.
bool is_large_picture(const run::Frame& frame);

/// Makes the sheet's cells, count and outside cells those of pixels of `channels` elements each. A pixel has the worst
/// state of its elements. The sheet must know its findings, and have no patches yet.
void join_channels(Sheet& sheet, u32 channels);

/// The pixel that an index is in. An index below 0 is in a pixel below 0.
constexpr i64 pixel_of(i64 index, u32 channels) { return index / channels - (index % channels < 0 ? 1 : 0); }

}  // namespace gridlens::picture
