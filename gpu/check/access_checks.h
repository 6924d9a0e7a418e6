// What looks for each kind of finding. A check that needs only the accesses is an AccessReader in the list below.
#pragma once

#include <tuple>

#include "gpu/check/blocked_accesses.h"

namespace gridlens::check {

template <class... Readers>
class ReaderList {
public:
    static constexpr std::size_t size = sizeof...(Readers);
    static_assert(((Readers::cell_flag | ...) & ~ElementCell::finding_flags) == 0, "A flag is not in finding_flags.");

    static constexpr bool looks_for(FindingKind kind) { return ((Readers::kind == kind) || ...); }
    static bool need_coalesced(const Array& array, Operation operation) {
        return (Readers::needs_coalesced(array, operation) || ...);
    }

    template <class Reader>
    Reader& get() {
        return std::get<Reader>(readers_);
    }
    void accessed(const WarpPlace& warp, const WarpAccess& access, const Array& array) {
        (get<Readers>().accessed(warp, access, array), ...);
    }
    void absorb(ReaderList& other) { (get<Readers>().absorb(other.get<Readers>()), ...); }
    void report(const Array& array, std::vector<Fault>& faults) { (get<Readers>().report(array, faults), ...); }
    bool mark_any() const { return (std::get<Readers>(readers_).marks_any() || ...); }
    u32 flags_of(u64 index) const {
        return ((std::get<Readers>(readers_).marks(index) ? Readers::cell_flag : 0) | ...);
    }

private:
    std::tuple<Readers...> readers_;
};

using AccessChecks = ReaderList<OutOfBoundsCheck, MisalignedCheck>;

inline constexpr std::array kinds_found_elsewhere = {
    // By ArrayChecks, from the order of accesses.
    FindingKind::WriteRace, FindingKind::ReadWriteRace,
    // By the simulator as it runs an instruction, and sent as Listener::failed().
    FindingKind::Assertion, FindingKind::NoProgress, FindingKind::BarrierDivergence, FindingKind::DivisionByZero,
    FindingKind::StackOverflow, FindingKind::InvalidAtomic, FindingKind::InvalidPrintf,
    // By the trackers, which run blocks again.
    FindingKind::UninitializedRead, FindingKind::SharedOverlap,
    // From a launch's summary, and from a whole program's calls.
    FindingKind::InvalidLaunch, FindingKind::Unwritten, FindingKind::ApiError, FindingKind::StreamRace};

static_assert(AccessChecks::size + kinds_found_elsewhere.size() == static_cast<std::size_t>(FindingKind::Count) &&
                  std::ranges::none_of(kinds_found_elsewhere, AccessChecks::looks_for),
              "Every FindingKind needs a reader in AccessChecks, or a place in kinds_found_elsewhere.");

}  // namespace gridlens::check
