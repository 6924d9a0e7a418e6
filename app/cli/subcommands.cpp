#include "app/cli/subcommands.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "gpu/core/files.h"

namespace gridlens::cli {

void Output::give(const std::string& text, const std::string& json) const {
    if (!report.empty() && report != "-") write_file(report, json + '\n');
    out << (report == "-" ? json + '\n' : text) << std::flush;
    if (!out) throw BadInput("cannot write to the standard output");
}

std::pair<u32, u32> parse_size(std::string_view option, const std::string& text) {
    std::string pair = text;
    std::ranges::replace_if(pair, [](char c) { return c == 'x' || c == 'X'; }, ',');
    const auto size = std::ranges::count(pair, ',') == 1 ? scene::parse_dim3(pair, 0) : std::nullopt;
    if (!size || size->x == 0 || size->y == 0) {
        throw BadInput(fmt::format("{} needs WIDTHxHEIGHT in pixels, such as 1920x1080, not {}", option, text));
    }
    return {size->x, size->y};
}

}  // namespace gridlens::cli
