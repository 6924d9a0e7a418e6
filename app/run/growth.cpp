#include "app/run/growth.h"

#include <algorithm>
#include <utility>

#include "app/scene/fills.h"

namespace gridlens::run {

bool grow_guessed(const scene::Scene& scene, const Record& record, Job& job) {
    bool grown = false;
    for (const std::size_t number : guessed_buffers(scene)) {
        Buffer& buffer = job.buffers[number];
        const u64 limit = std::clamp(saturating_mul(buffer.elements(), 4), u64{1} << 24, most_elements / 2);
        u64 needed = 0;
        for (const LaunchSummary& launch : record.launches) {
            for (const OutsideCell& cell : launch.buffers[number].outside) {
                if (cell.index >= 0 && std::cmp_less(cell.index, limit)) needed = std::max<u64>(needed, cell.index + 1);
            }
        }
        if (needed <= buffer.elements()) continue;
        if (buffer.elements() == 0) buffer.shape = {1};
        buffer.shape[0] = ceil_div(needed, buffer.elements() / buffer.shape[0]);
        buffer.contents = scene::contents_of(scene.buffers[number], buffer);
        grown = true;
    }
    return grown;
}

std::vector<std::size_t> guessed_buffers(const scene::Scene& scene) {
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < scene.buffers.size(); ++number) {
        if (scene.buffers[number].guessed) numbers.push_back(number);
    }
    return numbers;
}

}  // namespace gridlens::run
