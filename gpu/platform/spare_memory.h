// To be removed: include gpu/base/system.h.
#pragma once

#include "gpu/base/system.h"
