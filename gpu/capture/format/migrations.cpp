#include "gpu/capture/format/migrations.h"

#include <algorithm>
#include <set>

#include "gpu/model/host_race_words.h"

namespace gridlens::capture {
namespace {

/// Format 2 has the calls that races follow from, but left the races to the timeline. It tells exactly of only some
/// bytes, so the capture still says that races between streams are not checked.
void add_stream_races(Capture& capture) {
    const model::host::Program& program = *capture.host;
    const auto where = [&](std::size_t call) {
        const std::optional<std::size_t> listed = program.calls[call].listed;
        return listed ? capture.calls[*listed].where : FileLine{};
    };
    std::set<std::tuple<u32, u32, u32>> seen;
    for (const model::host::Race& race :
         races_in(program, [&](std::size_t call) { return on_line_text(capture, where(call)); })) {
        const FileLine place = where(race.later.number);
        if (!seen.emplace(race.array, place.file, place.line).second) continue;
        findings::Finding finding = model::host::race_finding(race, program.arrays[race.array].name);
        finding.line = place.line;
        capture.findings.push_back({std::move(finding), false, program.calls[race.later.number].listed, place.file});
    }
    std::ranges::stable_sort(capture.findings, {},
                             [](const ProgramFinding& found) { return found.call.value_or(SIZE_MAX); });
}

}  // namespace

void migrate(Capture& capture, u32 version) {
    if (version < 3 && capture.host) add_stream_races(capture);
}

}  // namespace gridlens::capture
