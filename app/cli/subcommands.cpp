#include "app/cli/subcommands.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "gpu/base/lookalikes.h"
#include "gpu/base/text.h"
#include "gpu/findings/kinds.h"
#include "gpu/platform/files.h"

namespace gridlens::cli {

void Output::give(const std::string& text, const std::string& json) const {
    if (!report.empty() && report != "-") write_file(report, json + '\n');
    out << (report == "-" ? json + '\n' : text) << std::flush;
    if (!out) throw BadInput("cannot write to the standard output");
}

std::pair<u32, u32> parse_size(std::string_view option, const std::string& text) {
    std::string pair = plain_characters(text);
    std::ranges::replace_if(pair, [](char c) { return c == 'x' || c == 'X' || c == '*'; }, ',');
    const auto size = std::ranges::count(pair, ',') == 1 ? scene::parse_dim3(pair, 0) : std::nullopt;
    if (!size || size->x == 0 || size->y == 0) {
        throw BadInput(fmt::format("{} needs WIDTHxHEIGHT in pixels, such as 1920x1080, not {}", option, text));
    }
    return {size->x, size->y};
}

void check_kinds(const std::vector<std::string>& kinds) {
    std::vector<std::string> known;
    for (const findings::KindRow& kind : findings::all_kinds()) known.emplace_back(kind.name);
    for (const std::string& kind : kinds) {
        if (findings::finding_kind_named(kind)) continue;
        throw BadInput(fmt::format("--allow: {} is not a kind of finding{}", kind, scene::suggestion(kind, known)));
    }
}

bool is_allowed(const findings::Finding& finding, const std::vector<std::string>& kinds) {
    return std::ranges::find(kinds, findings::name_of(finding.kind)) != kinds.end();
}

std::string counts_text(const LaunchShape& shape, const LaunchSummary& summary) {
    if (summary.refusal) return fmt::format("  refused: {}\n", summary.refusal->cuda_error);
    const ThreadCounts& counts = summary.threads;
    const auto some = [](u64 count, std::string_view what) {
        return count == 0 ? "" : fmt::format(", {} {}", grouped(count), what);
    };
    return fmt::format("  {}, {}: {} working, {} masked{}{}\n  {}: {} partly masked, {} fully masked\n",
                       counted(shape.grid.count(), "block"), counted(counts.launched, "thread"),
                       grouped(counts.working()), grouped(counts.masked), some(counts.out_of_bounds, "out of bounds"),
                       some(counts.not_run, "not run"), counted(counts.warps, "warp"),
                       grouped(counts.partly_masked_warps), grouped(counts.fully_masked_warps));
}

std::chrono::milliseconds milliseconds_of(double seconds) {
    return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace gridlens::cli
