// The common part of NVTX's interface for C++. Like the functions for C, it does nothing.
#pragma once

#include "../nvToolsExt.h"

namespace nvtx3 {

/// It can be made from anything, and keeps nothing.
struct ignored {
    template <class... Attributes>
    constexpr ignored(const Attributes&...) {}
};

struct domain {
    struct global {};
};

using rgb = ignored;
using argb = ignored;
using color = ignored;
using category = ignored;
using message = ignored;
using payload = ignored;
using event_attributes = ignored;
using range_handle = ignored;
using scoped_range = ignored;
using unique_range = ignored;
template <class Domain = domain::global>
using scoped_range_in = ignored;
template <class Domain = domain::global>
using unique_range_in = ignored;

template <class... Attributes>
void mark(const Attributes&...) {}
template <class Domain = domain::global, class... Attributes>
void mark_in(const Attributes&...) {}
template <class... Attributes>
range_handle start_range(const Attributes&...) {
    return {};
}
inline void end_range(range_handle) {}

}  // namespace nvtx3

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IN(domain)
