// gridlens inspect
#include <fmt/format.h>

#include <algorithm>

#include "app/cli/capture.h"
#include "app/cli/counters.h"
#include "app/cli/report.h"
#include "gpu/base/text.h"
#include "gpu/explain/explain.h"
#include "gpu/sim/replay/replay.h"

namespace gridlens::cli {
namespace {

using run::Outcome;

std::string trace_text(const Outcome& outcome, const ThreadTrace& trace) {
    std::string text = fmt::format("\n{} (warp {}, lane {}): {}\n", thread_text(trace.thread, outcome.shape()),
                                   trace.warp, trace.lane, findings::name_of(trace.state));
    for (const auto& line : explain::explain(outcome.listing.source.text, outcome.shape(), trace)) {
        const char* remark = line.out_of_bounds ? "  (out of bounds)"
                             : !line.condition  ? ""
                             : *line.condition  ? "  (true)"
                                                : "  (false)";
        text += fmt::format("  {:>4}  {}{}\n", line.line != 0 ? std::to_string(line.line) : "", line.text(), remark);
    }
    return text;
}

std::string findings_text(const Outcome& outcome) {
    const auto in_launch = [&outcome](std::size_t launch) {
        if (launch == findings::host_code) return std::string(" in the host's calls");
        return outcome.job().launches.size() > 1 ? fmt::format(" in launch {}", launch) : "";
    };
    std::string text = "\n";
    for (const findings::Finding& finding : outcome.verdict.findings) {
        text += fmt::format("{}: {}{}: {}\n", findings::name_of(finding.severity), findings::name_of(finding.kind),
                            in_launch(finding.launch), whole_message(finding));
    }
    if (outcome.verdict.findings.empty() || !outcome.verdict.not_judged.empty())
        text += outcome.verdict.no_findings_text() + '\n';
    for (const findings::Note& note : outcome.verdict.notes)
        text += fmt::format("note{}: {}\n", in_launch(note.launch), note.text);
    return text + outcome.verdict.not_checked + '\n';
}

}  // namespace

int inspect(const InspectOptions& options, const Output& output) {
    check_kinds(options.allow);
    const auto scene = std::make_shared<const scene::Scene>(native::open_choice(options.scene));
    Control control;
    measure::RunCounters counters;
    if (scene->capture && options.counters) counters = run::count_requests(*scene->capture, control);
    if (scene->capture && options.scene.block.empty() && options.scene.thread.empty()) {
        output.give(capture_text(*scene->capture) + counters_text(*scene->capture, counters),
                    capture_report(*scene->capture, nullptr, nullptr, counters));
        return capture_status(*scene->capture, options.allow);
    }
    const scene::State& state = scene->deck.current.state;
    run::Runner runner(options.engine);
    const auto outcome = runner.run(scene, state.setup, control);
    native::check_thread(options.scene, state, *outcome);

    std::optional<ThreadTrace> trace;
    if ((!options.scene.block.empty() || !options.scene.thread.empty()) && !outcome->summary().refusal) {
        trace = sim::Replay(outcome->job(), outcome->summary())
                    .trace(launch_rank(*state.selection.thread, outcome->shape()), control);
    }
    if (scene->capture) {
        output.give(capture_text(*scene->capture) + counters_text(*scene->capture, counters) +
                        (trace ? trace_text(*outcome, *trace) : ""),
                    capture_report(*scene->capture, outcome.get(), trace ? &*trace : nullptr, counters));
        return capture_status(*scene->capture, options.allow);
    }
    const Record& record = outcome->record;
    std::string text = fmt::format("{}: ran on {}\n", scene->title,
                                   record.engine == Engine::Simulator ? run::engine_text(record) : record.device);
    for (std::size_t i = 0; i < outcome->job().launches.size(); ++i) {
        text += fmt::format("\n{}\n{}", outcome->plan.launches[i].call,
                            counts_text(outcome->job().launches[i].shape, record.launches[i]));
    }
    if (options.counters) counters = run::count_requests(*outcome, control);
    text += counters_text(*outcome, counters);
    if (!record.output.empty()) text += "\nThe kernels printed:\n" + record.output;
    if (trace) text += trace_text(*outcome, *trace);
    output.give(text + findings_text(*outcome), run_report(*outcome, trace ? &*trace : nullptr, counters));

    const auto allowed = [&](const findings::Finding& finding) { return is_allowed(finding, options.allow); };
    if (!std::ranges::all_of(outcome->verdict.findings, allowed)) return 1;
    return outcome->verdict.not_judged.empty() ? 0 : status_unsupported;
}

}  // namespace gridlens::cli
