// What a program does not say about its memory, worked out from what its kernels do with it.
#pragma once

#include "gpu/record/record.h"

namespace gridlens::measure {

/// {elements / (8 * 4), 8, 4} for an `inner` of {8, 4}; none if they do not fill whole rows.
std::optional<std::vector<u64>> shape_with_rows(u64 elements, std::vector<u64> inner);

/// Whether a size argument's name says that it is the length of a row.
bool names_width(std::string name);

/// Gives a type to each buffer that has none, such as one behind a void*, by how wide the first block's accesses are.
/// The buffers need no shape yet.
void guess_types(Job& job);

/// Gives flat buffers rows and slices, where neighbouring threads or the launch's arguments show them.
void infer_shapes(Job& job, const Record& record);

}  // namespace gridlens::measure
