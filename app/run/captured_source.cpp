// The launches of a captured program. A capture keeps each launch's findings and the memory that it started from, but
// no cells, so the shown launch runs by itself in the simulator to give its picture.
#include "app/run/captured_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "app/run/host_captured.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/capture.h"
#include "gpu/sim/simulator.h"

namespace gridlens::run {
namespace {

/// The shown launch's findings, and then the first of each other finding in the program.
std::vector<findings::Finding> captured_findings(const capture::Capture& run, const Outcome& outcome,
                                                 const Record& record) {
    constexpr std::size_t most_findings_elsewhere = 30;
    const std::size_t shown = outcome.setup.launch;
    // The wording follows the buffers' shapes, which may have been corrected since.
    const std::vector<findings::Finding> replayed = findings::verdict_of(outcome.job(), record).findings;
    std::vector<findings::Finding> listed;
    std::set<std::tuple<FindingKind, std::string, u32>> seen;
    for (const capture::ProgramFinding& found : run.findings) {
        if (!found.in_launch || found.finding.launch != shown) continue;
        listed.push_back(capture::reworded(found, replayed));
        seen.emplace(found.finding.kind, found.finding.array, found.finding.line);
    }
    const std::size_t most = listed.size() + most_findings_elsewhere;
    for (const capture::ProgramFinding& found : run.findings) {
        const findings::Finding& finding = found.finding;
        if (listed.size() == most) break;
        if (!seen.emplace(finding.kind, found.in_launch ? finding.array : finding.title, finding.line).second) continue;
        findings::Finding& added = listed.emplace_back(finding);
        if (!found.in_launch) added.launch = findings::host_code;
        if (found.file == run.units[run.launches[shown].unit].file) continue;
        // The finding is in another file than the listing, so its lines must not be marked there.
        added.line = added.other_line = 0;
        added.message.insert(0, fmt::format("In {}: ", run.files[found.file].name));
    }
    return listed;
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
        for (const ptx::Instruction& instruction : function->all<ptx::Instruction>()) {
            const u32 line = program.module.user_line(instruction.location);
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

/// A kernel's operations and constants, which do not depend on what its file was called.
std::string kernel_outline(const ptx::Module& module, const std::string& entry) {
    const ptx::Function* kernel = module.find_function(entry);
    if (kernel == nullptr) return {};
    std::string outline = std::to_string(ptx::static_shared_bytes(module, *kernel));
    for (const ptx::Function* function : ptx::reachable_functions(module, *kernel)) {
        for (const ptx::Instruction& instruction : function->all<ptx::Instruction>()) {
            outline += instruction.spelling();
            for (const ptx::Operand& operand : instruction.operands) outline += fmt::format(" {}", operand.value);
        }
    }
    return outline;
}

class CapturedSource final : public LaunchSource {
public:
    CapturedSource(std::shared_ptr<const capture::Capture> run, const Tools& tools)
        : LaunchSource(tools), run_(std::move(run)) {}

    void plan(Outcome& outcome, Control& /*control*/) override {
        if (run_->launches.empty()) throw BadInput(without_launch_text(*run_));
        const capture::CapturedLaunch& shown = run_->launches.at(outcome.setup.launch);
        if (const std::string& library = run_->calls[shown.call].library; !shown.job && !library.empty()) {
            throw Unsupported(
                fmt::format("{}{} made this launch. It was checked, but a library's larger launches are not drawn.",
                            library, on_line_text(*run_, run_->calls[shown.call].where)));
        }
        if (!shown.job) {
            throw Unsupported(fmt::format(
                "There was no room to keep the memory that {} started from. It was checked, but cannot be drawn.",
                shown.text));
        }
        const capture::TextFile& file = run_->files[run_->units[shown.unit].file];
        outcome.listing = {{file.name, file.text}, device_lines(*shown.job, file.text)};
        outcome.plan = {*shown.job, {{shown.kernel, shown.text, shown.shape.dimensions(), shown.first_line}}};
    }

    std::string needs_simulator_because() const override {
        return "A whole program's launch is always drawn from a run in the simulator.";
    }

    findings::Verdict verdict(const Outcome& outcome, const Record& record) const override {
        findings::Verdict result = {.findings = captured_findings(*run_, outcome, record),
                                    .not_judged = capture::not_judged_text(*run_),
                                    .checks = run_->checks,
                                    .not_checked = run_->not_checked};
        std::ranges::copy_if(run_->notes, std::back_inserter(result.notes),
                             [&](const findings::Note& note) { return note.launch == outcome.setup.launch; });
        return result;
    }

    LaunchInfo launch(const Outcome& /*outcome*/, std::size_t number) const override {
        const capture::CapturedLaunch& made = run_->launches[number];
        return {made.shape, made.summary.threads.not_run != 0, made.job != nullptr};
    }

    RanJob job_with(const Outcome& outcome, std::size_t number, Control& control) const override {
        const Job& job = *run_->launches[number].job;
        return {job, number == outcome.setup.launch ? outcome.record.launches : sim::run(job, control).launches,
                number};
    }

    model::host::Program host_calls(const Outcome& outcome, Control& control) const override {
        return captured_host_calls(*run_, control,
                                   [&](const Job& job) { return release_code_of(outcome, job, control).ptx; });
    }

    bool host_calls_follow_setup() const override { return false; }

    ReleaseCode release_code(const Outcome& outcome, Control& control) const override {
        return release_code_of(outcome, outcome.job(), control);
    }

    std::string not_timed_because() const override {
        return "A whole program's launch has one size, and is not timed. Make a scene of it to vary its size.";
    }

    std::optional<std::string_view> code_as_run(const Outcome& outcome) const override {
        if (outcome.listing.source.name != outcome.scene->source_name) return std::nullopt;
        return outcome.listing.source.text;
    }

    std::vector<u32> switched_off_lines(const Outcome& /*outcome*/) const override { return {}; }

private:
    /// A capture keeps its files but not its defines, so its source counts only if it gives the captured kernel again.
    ReleaseCode release_code_of(const Outcome& outcome, const Job& job, Control& control) const {
        const source::CompileInput input = release_input(outcome);
        const std::string& entry = job.launches[job.shown].entry;
        try {
            if (kernel_outline(tools().compiler.program(input, control)->module, entry) !=
                kernel_outline(job.program->module, entry)) {
                return {.lacking_because = "The captured source, compiled by itself, does not give this kernel."};
            }
            return {tools().compiler.optimised_ptx(input, control)};
        } catch (const source::CompileError&) {
            return {.lacking_because = "The captured source does not compile by itself."};
        }
    }

    std::shared_ptr<const capture::Capture> run_;
};

}  // namespace

source::CompileInput release_input(const Outcome& outcome) {
    source::CompileInput input = outcome.listing.source;
    for (const capture::TextFile& file : outcome.scene->capture()->files) {
        const std::filesystem::path name = std::filesystem::path(file.name).filename();
        if (name.has_extension()) input.headers[name.string()] = file.text;
    }
    if (!outcome.scene->folder.empty()) input.include_folders.push_back(outcome.scene->folder);
    return input;
}

std::shared_ptr<LaunchSource> source_of(const scene::Scene& scene, const Tools& tools) {
    const auto run = scene.capture();
    return run ? std::make_shared<CapturedSource>(run, tools) : written_source(tools);
}

}  // namespace gridlens::run
