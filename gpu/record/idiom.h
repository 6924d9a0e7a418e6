// Patterns that break one of CUDA's rules by the letter, and are safe on every GPU.
#pragma once

#include "gpu/core/numbers.h"

namespace gridlens {

enum class Idiom : u8 { None };

}  // namespace gridlens
