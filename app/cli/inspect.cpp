// gridlens inspect
#include <fmt/format.h>

#include <algorithm>

#include "app/cli/capture.h"
#include "app/cli/counters.h"
#include "app/cli/options.h"
#include "app/cli/report.h"
#include "app/native/engine.h"
#include "gpu/base/text.h"
#include "gpu/explain/explain.h"
#include "gpu/sim/replay/replay.h"

namespace gridlens::cli {
namespace {

struct InspectOptions {
    native::SceneChoice scene;
    native::EngineChoice engine = native::EngineChoice::Auto;
    std::vector<std::string> allow;
    bool counters = false;
};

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

/// The shown launch's run, and the trace of the thread that the options select, if any.
struct Inspected {
    std::shared_ptr<const Outcome> outcome;
    std::unique_ptr<ThreadTrace> trace;
    std::string trace_text;
};

Inspected run_and_trace(const InspectOptions& options, const std::shared_ptr<const scene::Scene>& scene,
                        Control& control) {
    const scene::State& state = scene->deck.current.state;
    const auto outcome = native::make_runner(options.engine)->run(scene, state.setup, control);
    native::check_thread(options.scene, state, *outcome);
    if (!options.scene.selects_thread() || outcome->summary().refusal) return {outcome};
    sim::Replay replay(outcome->job(), outcome->summary());
    const u64 thread = launch_rank(*state.selection.thread, outcome->shape());
    const ThreadTrace trace = replay.trace(thread, control);
    return {outcome, std::make_unique<ThreadTrace>(trace), trace_text(*outcome, trace)};
}

/// A program has the report that `gridlens capture` gives, for which no launch has to run again.
int inspect_program(const InspectOptions& options, const std::shared_ptr<const scene::Scene>& scene,
                    const capture::Capture& run, Invocation& call) {
    Control control;
    const auto [counters, counters_text] = options.counters ? count_requests(run, control) : CountedRequests();
    const Inspected shown = options.scene.selects_thread() ? run_and_trace(options, scene, control) : Inspected();
    call.give(capture_text(run) + counters_text + shown.trace_text,
              capture_report(run, shown.outcome.get(), shown.trace.get(), counters));
    return capture_status(run, options.allow);
}

void add_inspect_options(CLI::App& app, InspectOptions& options) {
    app.add_option("scene", options.scene.name, scene_help)->required();
    add_scene_options(app, options.scene, options.engine);
    add_allow_option(app, options.allow);
    app.add_flag("--counters", options.counters, "Count memory requests, sectors and wavefronts");
}

int inspect(const InspectOptions& options, Invocation& call) {
    check_kinds(options.allow);
    const auto scene = call.open(options.scene);
    if (const auto run = scene->capture()) return inspect_program(options, scene, *run, call);

    Control control;
    const Inspected shown = run_and_trace(options, scene, control);
    const std::shared_ptr<const Outcome>& outcome = shown.outcome;
    const Record& record = outcome->record;
    std::string text = fmt::format("{}: ran on {}\n", scene->title,
                                   record.engine == Engine::Simulator ? run::engine_text(record) : record.device);
    for (std::size_t i = 0; i < outcome->job().launches.size(); ++i) {
        text += fmt::format("\n{}\n{}", outcome->plan.launches[i].call,
                            counts_text(outcome->job().launches[i].shape, record.launches[i]));
    }
    const auto [counters, counters_text] = options.counters ? count_requests(*outcome, control) : CountedRequests();
    text += counters_text;
    if (!record.output.empty()) text += "\nThe kernels printed:\n" + record.output;
    call.give(text + shown.trace_text + findings_text(*outcome), run_report(*outcome, shown.trace.get(), counters));

    const auto allowed = [&](const findings::Finding& finding) { return is_allowed(finding, options.allow); };
    if (!std::ranges::all_of(outcome->verdict.findings, allowed)) return 1;
    return outcome->verdict.not_judged.empty() ? 0 : status_unsupported;
}

}  // namespace

Action add_inspect(CLI::App& app) { return action_of(app, add_inspect_options, inspect); }

}  // namespace gridlens::cli
