// Gridlens's icon, as pixels.
#pragma once

#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::cairo {

struct Icon {
    int width = 0, height = 0;
    std::vector<u8> rgba;  ///< top row first
};

Icon icon();

}  // namespace gridlens::cairo
