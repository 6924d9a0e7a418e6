// Reads one block's history at the cursor.
#pragma once

#include "app/views/arrays/highlights.h"

namespace gridlens::views::arrays {

/// Adds what the block of `highlights.block` touches and holds, and follows the selection through its shared memory.
/// A selected element of global or constant memory must have its links already.
void add_block(Highlights& highlights, const run::Frame& frame, const ArrayUses& uses, const BlockRun& block);

}  // namespace gridlens::views::arrays
