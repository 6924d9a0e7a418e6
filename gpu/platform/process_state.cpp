#include "gpu/platform/process_state.h"

#include <unistd.h>

#include <fstream>

#include "gpu/base/text.h"

namespace gridlens {

std::optional<ProcessState> process_state(const std::filesystem::path& folder) {
    std::string line;
    std::getline(std::ifstream(folder / "stat"), line, '\0');
    // proc(5) numbers the fields from 1. The second is a name in brackets, which may hold any character.
    constexpr std::size_t state = 3, user_time = 14, resident_pages = 24;
    const std::vector<std::string> fields = split(trimmed(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
    if (fields.size() <= resident_pages - state) return std::nullopt;
    const auto number = [&fields](std::size_t field) {
        return std::strtoll(fields[field - state].c_str(), nullptr, 10);
    };
    const i64 ticks = number(user_time) + number(user_time + 1) + number(user_time + 2) + number(user_time + 3);
    return ProcessState{fields[0] != "R" && fields[0] != "D",
                        std::chrono::milliseconds(ticks * 1000 / ::sysconf(_SC_CLK_TCK)),
                        static_cast<u64>(number(resident_pages) * ::sysconf(_SC_PAGESIZE))};
}

}  // namespace gridlens
