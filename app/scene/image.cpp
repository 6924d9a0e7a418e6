#include "app/scene/image.h"

#include <algorithm>
#include <array>

#include "gpu/base/task_pool.h"

namespace gridlens::scene {
namespace {

/// The old pixels along one axis that a new pixel covers.
struct Cover {
    u64 first = 0;
    std::vector<u64> weights;  ///< of the pixels from `first` on; their sum is the old size
};

std::vector<Cover> covers_of(u64 old_size, u64 size) {
    std::vector<Cover> covers(size);
    for (u64 at = 0; at < size; ++at) {
        const u64 begin = at * old_size, end = begin + old_size;
        covers[at].first = begin / size;
        for (u64 old = begin / size; old * size < end; ++old)
            covers[at].weights.push_back(std::min(end, (old + 1) * size) - std::max(begin, old * size));
    }
    return covers;
}

/// A colour counts by its alpha, so that what cannot be seen does not tint its neighbours.
void put_mean(const Pixels& from, const Cover& across, const Cover& down, u8* out) {
    const u8* const corner = &from.rgba[(down.first * from.width + across.first) * 4];
    if (across.weights.size() == 1 && down.weights.size() == 1) {
        std::copy_n(corner, 4, out);
        return;
    }
    std::array<u64, 4> sums = {};
    for (u64 y = 0; y < down.weights.size(); ++y) {
        const u8* pixel = corner + y * from.width * 4;
        for (u64 x = 0; x < across.weights.size(); ++x, pixel += 4) {
            const u64 weight = down.weights[y] * across.weights[x] * pixel[3];
            for (std::size_t channel = 0; channel < 3; ++channel) sums[channel] += weight * pixel[channel];
            sums[3] += weight;
        }
    }
    if (sums[3] == 0) return;
    const u64 area = u64{from.width} * from.height;
    for (std::size_t channel = 0; channel < 3; ++channel)
        out[channel] = static_cast<u8>((sums[channel] + sums[3] / 2) / sums[3]);
    out[3] = static_cast<u8>((sums[3] + area / 2) / area);
}

Pixels resampled(const Pixels& from, u32 width, u32 height) {
    constexpr u64 pixels_a_task = 1 << 16;
    Pixels to = {width, height, std::vector<u8>(u64{width} * height * 4)};
    if (to.rgba.empty()) return to;
    const std::vector<Cover> columns = covers_of(from.width, width), rows = covers_of(from.height, height);
    const u64 rows_a_task = ceil_div(pixels_a_task, width);
    parallel_for(ceil_div(height, rows_a_task), free_cores(), [&](u64 task, u32 /*worker*/) {
        for (u64 y = task * rows_a_task; y < std::min<u64>((task + 1) * rows_a_task, height); ++y) {
            for (u64 x = 0; x < width; ++x) put_mean(from, columns[x], rows[y], &to.rgba[(y * width + x) * 4]);
        }
    });
    return to;
}

}  // namespace

Image::Image(Pixels pixels, std::string file) : file_(std::move(file)) {
    constexpr u32 shortest_halved = 128;  // a smaller picture is quick to scale in one step
    levels_.push_back(std::move(pixels));
    while (std::min(levels_.back().width, levels_.back().height) >= shortest_halved) {
        const Pixels& last = levels_.back();
        levels_.push_back(resampled(last, (last.width + 1) / 2, (last.height + 1) / 2));
    }
}

const Pixels& Image::level_for(u32 width, u32 height) const {
    const auto is_enough = [&](const Pixels& level) { return level.width >= width && level.height >= height; };
    return *std::prev(std::partition_point(std::next(levels_.begin()), levels_.end(), is_enough));
}

Pixels Image::scaled(u32 width, u32 height) const { return resampled(level_for(width, height), width, height); }

}  // namespace gridlens::scene
