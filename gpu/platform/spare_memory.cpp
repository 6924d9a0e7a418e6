#include "gpu/platform/spare_memory.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace gridlens {

u64 spare_memory() {
    u64 spare = std::numeric_limits<u64>::max();
    std::ifstream info("/proc/meminfo");
    for (std::string word; info >> word;) {
        if (u64 kib = 0; word == "MemAvailable:" && info >> kib) spare = kib * 1024;
    }
    if (u64 limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) spare = std::min(spare, limit);
    return spare;
}

bool has_room(u64 bytes) { return bytes < u64{64} << 20 || bytes <= spare_memory(); }

}  // namespace gridlens
