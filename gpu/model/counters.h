// A launch's requests, and what they cost, summed for each load, store and atomic in the kernel.
#pragma once

#include "gpu/model/requests.h"

namespace gridlens::model {

inline constexpr std::string_view counters_basis =
    "The counters describe source-level accesses. An optimised build may merge or drop some, and a cache may serve "
    "a sector.";

struct RequestTotals {
    u64 requests = 0;
    RequestCost cost;
    bool operator==(const RequestTotals&) const = default;
};

/// The first of a site's most telling requests.
struct SiteExample {
    u64 thread = 0;  ///< the launch rank of its lowest lane
    u32 number = 0;  ///< among its warp's requests to global memory, or among those to shared and constant memory
    u32 lanes = 0;
    RequestCost cost;
};

struct SiteCounters {
    AccessSite site;
    std::string array;
    u32 namesakes_before = 0;  ///< sites that do the same to this array on this line
    RequestTotals totals;
    SiteExample example;
};

/// By line, and then in the order in which they first ran.
using LaunchCounters = std::vector<SiteCounters>;

/// With no operation, of all three.
RequestTotals totals_of(const LaunchCounters& counters, MemorySpace space, std::optional<Operation> operation = {});

/// "load", "store" or "atomic".
std::string_view operation_word(Operation operation);
/// "sector", "wavefront" or "read".
std::string_view unit_word(MemorySpace space);
/// "load a", "load a (2nd)".
std::string site_text(const SiteCounters& counted);

/// Of the bytes that global memory moves, from 0 to 100.
double percent_used(const RequestCost& cost);
/// "4", "12.5": with one decimal, unless it is whole.
std::string tenths_text(double value);

}  // namespace gridlens::model
