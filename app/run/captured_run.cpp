#include "app/run/captured_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "app/run/commands.h"
#include "app/run/onlooker.h"
#include "gpu/base/text.h"
#include "gpu/measure/shapes.h"

namespace gridlens::run {
namespace {

constexpr std::size_t most_findings_elsewhere = 30;

std::vector<findings::Finding> captured_findings(const capture::Capture& run, const Outcome& outcome) {
    const std::size_t shown = outcome.setup.launch;
    // The wording follows the buffers' shapes, which may have been corrected since.
    const std::vector<findings::Finding> replayed = findings::verdict_of(outcome.job(), outcome.record).findings;
    std::vector<findings::Finding> here, elsewhere;
    std::set<std::tuple<FindingKind, std::string, u32>> seen;
    for (const capture::ProgramFinding& found : run.findings) {
        if (!found.in_launch || found.finding.launch != shown) continue;
        here.push_back(capture::reworded(found, replayed));
        seen.emplace(found.finding.kind, found.finding.array, found.finding.line);
    }
    for (const capture::ProgramFinding& found : run.findings) {
        const findings::Finding& finding = found.finding;
        if (elsewhere.size() == most_findings_elsewhere ||
            !seen.emplace(finding.kind, found.in_launch ? finding.array : finding.title, finding.line).second)
            continue;
        elsewhere.push_back(finding);
        if (!found.in_launch) elsewhere.back().launch = findings::host_code;
        if (found.file == run.units[run.launches[shown].unit].file) continue;
        // Its lines are not those of the listing.
        elsewhere.back().line = elsewhere.back().other_line = 0;
        elsewhere.back().message.insert(0, fmt::format("In {}: ", run.files[found.file].name));
    }
    here.insert(here.end(), elsewhere.begin(), elsewhere.end());
    return here;
}

/// The kernel and the functions that it calls, without the host code around them.
std::vector<scene::ListedLine> device_lines(const Job& job, std::string_view source) {
    const ptx::Program& program = *job.program;
    const std::vector<std::string> texts = split(source, '\n');
    std::set<u32> numbers;
    for (const ptx::Function* function :
         reachable_functions(program.module, *program.module.find_function(job.launches[0].entry))) {
        const auto described = program.debug.functions.find(function->name);
        const bool users =
            described != program.debug.functions.end() && described->second.file == program.module.user_file;
        u32 first = users ? described->second.line : ~0U, last = 0;
        for (const ptx::Statement& statement : function->body) {
            const auto* const instruction = std::get_if<ptx::Instruction>(&statement);
            const u32 line = instruction != nullptr ? program.module.user_line(instruction->location) : 0;
            if (line != 0) std::tie(first, last) = std::pair(std::min(first, line), std::max(last, line));
        }
        for (u32 line = first; line <= std::min<u64>(last, texts.size()); ++line) numbers.insert(line);
    }
    std::vector<scene::ListedLine> lines;
    for (const u32 number : numbers) {
        if (number - 1 < texts.size()) lines.push_back({number, texts[number - 1]});
    }
    return lines;
}

std::string without_launch_text(const capture::Capture& run) {
    std::string text = "The program launched no kernel.";
    if (run.ending.kind != capture::Ending::Kind::Exited && run.ending.kind != capture::Ending::Kind::Hung)
        text += ' ' + run.ending.message;
    for (const capture::ProgramFinding& found : run.findings | std::views::take(5)) text += ' ' + found.finding.message;
    return text;
}

std::optional<std::size_t> buffer_at(const Job& job, u64 address) {
    const auto found = std::ranges::find(job.placements, address, &Placement::address);
    if (found == job.placements.end() || found->array >= job.buffers.size()) return std::nullopt;
    return found->array;
}

}  // namespace

void run_captured(Outcome& outcome, Control& control) {
    const capture::Capture& run = *outcome.scene->capture;
    if (run.launches.empty()) throw BadInput(without_launch_text(run));
    const capture::CapturedLaunch& launch = run.launches.at(outcome.setup.launch);
    if (!launch.job) {
        throw Unsupported(fmt::format(
            "There was no room to keep the memory that {} started from. It was checked, but cannot be drawn.",
            launch.text));
    }
    const capture::TextFile& file = run.files[run.units[launch.unit].file];
    outcome.listing.source = {file.name, file.text};
    outcome.listing.lines = device_lines(*launch.job, file.text);
    outcome.plan = {*launch.job, {{launch.kernel, launch.text, launch.shape.dimensions(), launch.first_line}}};
    outcome.record = simulate_outcome(outcome, control);
    outcome.slower_because = "A whole program's kernels always run in the simulator.";
    outcome.verdict = {.findings = captured_findings(run, outcome),
                       .not_judged = run.ending.message,
                       .checks = run.checks,
                       .not_checked = run.not_checked};
    std::ranges::copy_if(run.notes, std::back_inserter(outcome.verdict.notes),
                         [&](const findings::Note& note) { return note.launch == outcome.setup.launch; });
}

void show_call(scene::State& state, const capture::Capture& run, std::size_t call) {
    const capture::Call& chosen = run.calls.at(call);
    state.cursor.time.reset();
    if (chosen.launch) {
        show_launch(state, *chosen.launch);
        return;
    }
    const auto next = std::ranges::upper_bound(run.launches, call, {}, &capture::CapturedLaunch::call);
    const auto show = [&](const auto& launch) {
        const auto buffer = launch->job ? buffer_at(*launch->job, chosen.address) : std::nullopt;
        if (!buffer) return false;
        show_launch(state, &*launch - run.launches.data());
        state.view.buffer = launch->job->buffers[*buffer].name;
        state.view.memory_camera.reset();
        state.selection.element.reset();
        return true;
    };
    // What is copied back or freed is as an earlier launch left it.
    for (auto launch = next; !chosen.looks_back && launch != run.launches.end(); ++launch) {
        if (!show(launch)) continue;
        state.cursor.time = Time{};
        return;
    }
    for (auto launch = std::make_reverse_iterator(next); launch != run.launches.rend(); ++launch) {
        if (show(launch)) return;
    }
    if (!run.launches.empty()) show_launch(state, std::max<i64>(next - run.launches.begin(), 1) - 1);
}

std::shared_ptr<const capture::Capture> reshaped(const capture::Capture& run, std::size_t launch, std::size_t buffer,
                                                 i64 row, i64 slice_rows) {
    const Job& job = *run.launches.at(launch).job;
    const Buffer& view = job.buffers.at(buffer);
    if (row < 0 || slice_rows < 0) throw BadInput("A size cannot be negative.");
    std::vector<u64> inner;
    if (row != 0 && slice_rows != 0) inner.push_back(slice_rows);
    if (row != 0) inner.push_back(row);
    const auto shape = measure::shape_with_rows(view.elements(), inner);
    if (!shape) {
        throw BadInput(
            fmt::format("{} has {}, which do not fill {}rows of {}.", view.name, counted(view.elements(), "element"),
                        slice_rows != 0 ? fmt::format("slices of {} ", grouped(slice_rows)) : "", grouped(row)));
    }
    const u64 address = std::ranges::find(job.placements, buffer, &Placement::array)->address;
    const auto result = std::make_shared<capture::Capture>(run);
    for (capture::CapturedLaunch& each : result->launches) {
        const auto number = each.job ? buffer_at(*each.job, address) : std::nullopt;
        if (!number || each.job->buffers[*number].type != view.type ||
            each.job->buffers[*number].elements() != view.elements())
            continue;
        const auto changed = std::make_shared<Job>(*each.job);
        changed->buffers[*number].shape = *shape;
        each.job = changed;
    }
    return result;
}

}  // namespace gridlens::run
