#include "gpu/sim/warp.h"

namespace gridlens::sim {
namespace {

template <class T>
void blend_row(void* to, const void* from, u32 lanes) {
    Row<T> fresh, kept;
    copy_row<T>(fresh.data(), from);
    copy_row<T>(kept.data(), to);
    for (u32 lane = 0; lane < warp_size; ++lane) {
        const auto running = static_cast<T>(-static_cast<i32>((lanes & lane_bits[lane]) != 0));
        kept[lane] ^= (kept[lane] ^ fresh[lane]) & running;
    }
    copy_row<T>(to, kept.data());
}

}  // namespace

void OpContext::blend(Ref ref, const void* values) {
    u32* const to = frame->words.data() + ref.word;
    (ref.width == Width::Wide ? blend_row<u64> : blend_row<u32>)(to, values, lanes);
}

void OpContext::fill(Ref ref, u64 value) {
    if (ref.width == Width::Wide) {
        Row<u64> row;
        row.fill(value);
        put<u64>(ref, row.data());
    } else if (ref.width == Width::Narrow) {
        Row<u32> row;
        row.fill(static_cast<u32>(value));
        put<u32>(ref, row.data());
    } else if (ref.width == Width::Bit) {
        set_predicate(ref, value != 0 ? ~0U : 0);
    }
}

}  // namespace gridlens::sim
