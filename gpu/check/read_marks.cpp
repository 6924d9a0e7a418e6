#include "gpu/check/read_marks.h"

#include "gpu/check/row_access.h"

namespace gridlens::check {
namespace {

constexpr u32 blocks_shift = 8;

/// One sum has both the counts of a MarkedLanes.
template <bool all_run = false>
[[gnu::always_inline]] inline u32 mark_lanes(ReadMark* __restrict marks, u32 lanes, u32 reader, u32 first_thread,
                                             u32 threads) {
    u32 counts = 0;
#pragma GCC unroll 2
    for (u32 lane = 0; lane < half_lanes; ++lane) {
        const u32 runs = all_run ? ~0U : lane_mask(lanes, lane);
        const ReadMark old = marks[lane], next = marked(old, reader + lane, first_thread, threads);
        marks[lane] = old ^ ((old ^ next) & runs);
        counts += (u32{old == 0} | next / mark_several_blocks << blocks_shift) & runs;
    }
    return counts;
}

GRIDLENS_VECTOR_CLONES u32 mark_some_lanes(ReadMark* marks, u32 lanes, u32 reader, u32 first_thread, u32 threads) {
    return mark_lanes(marks, lanes, reader, first_thread, threads);
}

GRIDLENS_VECTOR_CLONES u32 mark_all_lanes(ReadMark* low, ReadMark* high, u32 reader, u32 first_thread, u32 threads) {
    const u32 counts = mark_lanes<true>(low, 0, reader, first_thread, threads);
    return counts + mark_lanes<true>(high, 0, reader + half_lanes, first_thread, threads);
}

MarkedLanes from_counts(u32 counts) { return {counts % (1U << blocks_shift), counts >> blocks_shift != 0}; }

}  // namespace

MarkedLanes mark_half(ReadMark* marks, u32 lanes, u32 reader, const BlockOrdering& ordering) {
    return from_counts(mark_some_lanes(marks, lanes, reader, ordering.first_thread(), ordering.threads()));
}

MarkedLanes mark_halves(ReadMark* low, ReadMark* high, u32 reader, const BlockOrdering& ordering) {
    return from_counts(mark_all_lanes(low, high, reader, ordering.first_thread(), ordering.threads()));
}

u32 merge_marks(std::span<ReadMark> marks, std::span<const ReadMark> others) {
    u32 shared = 0;
    for (std::size_t at = 0; at < marks.size(); ++at) {
        const ReadMark own = marks[at], other = others[at];
        const bool both = own != 0 && other != 0;
        marks[at] = both ? std::min(own & mark_reader, other & mark_reader) | ~mark_reader : own | other;
        shared += both ? 1 : 0;
    }
    return shared;
}

}  // namespace gridlens::check
