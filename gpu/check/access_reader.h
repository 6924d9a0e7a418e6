// The base of a check that judges each access to one array by itself. access_checks.h lists these checks.
#pragma once

#include "gpu/record/events.h"

namespace gridlens::check {

/// No call is virtual: a derived class hides the defaults that it needs to. It must also have these members:
///
///     static constexpr FindingKind kind;
///     void accessed(const WarpPlace&, const WarpAccess&, const Array&);
///     void absorb(Derived& other);  // takes what other blocks have shown to `other`, and leaves `other` empty
///     void report(const Array&, std::vector<Fault>&);
///
/// Blocks may come in any order, so the example of a fault should be the lowest index, and for it the lowest thread.
struct AccessReader {
    /// Whether the check must see the array's ordinary accesses of this kind that are in bounds. Those take the
    /// simulator's slower path.
    static bool needs_coalesced(const Array& /*array*/, Operation /*operation*/) { return false; }

    /// For a check with a colour: its flag in an ElementCell, and which elements get that flag.
    static constexpr u32 cell_flag = 0;
    static bool marks_any() { return false; }
    static bool marks(u64 /*index*/) { return false; }
};

}  // namespace gridlens::check
