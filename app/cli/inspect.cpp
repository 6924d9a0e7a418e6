// gridlens inspect
#include <fmt/format.h>

#include <algorithm>

#include "app/cli/capture.h"
#include "app/cli/flow_report.h"
#include "app/cli/options.h"
#include "app/cli/report.h"
#include "app/run/frame.h"
#include "gpu/base/text.h"
#include "gpu/sim/simulator.h"

namespace gridlens::cli {
namespace {

struct InspectOptions {
    native::SceneChoice scene;
    native::EngineChoice engine = native::EngineChoice::Auto;
    std::vector<std::string> allow;
    bool counters = false;
};

struct CountedRequests {
    measure::RunCounters counters;
    std::string tables;  ///< one for each launch

    std::string text() const { return tables.empty() ? "" : fmt::format("{}\n{}\n", tables, model::counters_basis); }
};

/// The cells of a table's row: what is counted, its requests, its units, and how good that is.
using CounterRow = std::array<std::string, 4>;

CounterRow counter_row(const std::string& name, MemorySpace space, const model::RequestTotals& totals) {
    const model::RequestCost& cost = totals.cost;
    const double each = static_cast<double>(cost.units) / static_cast<double>(totals.requests);
    std::string verdict = fmt::format("{} a request", model::tenths_text(each));
    if (space == MemorySpace::Global) {
        verdict +=
            fmt::format(", {} of {} bytes used ({}%)", grouped(cost.bytes_used),
                        grouped(cost.units * model::sector_bytes), model::tenths_text(model::percent_used(cost)));
    } else if (space == MemorySpace::Shared) {
        verdict += cost.excess() == 0 ? ", no conflict" : fmt::format(", {} from conflicts", grouped(cost.excess()));
    } else {
        verdict += cost.excess() == 0 ? ", all broadcast" : fmt::format(", {} serialised", grouped(cost.excess()));
    }
    return {name, counted(totals.requests, "request"), counted(cost.units, model::unit_word(space)), verdict};
}

std::vector<CounterRow> counter_rows(const model::LaunchCounters& counters) {
    std::vector<CounterRow> rows;
    for (const MemorySpace space : {MemorySpace::Global, MemorySpace::Shared, MemorySpace::Constant}) {
        for (const Operation operation : {Operation::Read, Operation::Write, Operation::Atomic}) {
            const model::RequestTotals totals = model::totals_of(counters, space, operation);
            if (totals.requests == 0) continue;
            const std::string name = fmt::format("{} {}s", findings::name_of(space), model::operation_word(operation));
            rows.push_back(counter_row(name, space, totals));
            for (const model::SiteCounters& each : counters) {
                if (each.site.space != space || each.site.operation != operation) continue;
                const std::string place = fmt::format("  line {}: {}", each.site.line, site_text(each));
                rows.push_back(counter_row(place, space, each.totals));
            }
        }
    }
    return rows;
}

std::string counters_table(const std::string& call, const LaunchSummary& summary,
                           const std::optional<model::LaunchCounters>& counters) {
    std::string text = fmt::format("\nMemory requests of {}\n", call);
    if (!counters) return text + "  Not counted: there was no room to keep the memory that it started from.\n";
    const std::vector<CounterRow> table = counter_rows(*counters);
    std::array<std::size_t, 3> widths{};
    for (const CounterRow& row : table) {
        for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    for (const auto& [name, requests, units, verdict] : table)
        text += fmt::format("  {:<{}}  {:>{}}  {:>{}}  {}\n", name, widths[0], requests, widths[1], units, widths[2],
                            verdict);
    if (table.empty()) text += "  None.\n";
    if (summary.threads.not_run != 0) text += "  The launch was stopped, so only the threads that ran are counted.\n";
    if (summary.threads.out_of_bounds != 0) text += "  Accesses out of bounds were blocked, and are not counted.\n";
    return text;
}

std::optional<model::LaunchCounters> counters_of(const capture::CapturedLaunch& launch, Control& control) {
    if (launch.summary.refusal) return model::LaunchCounters();
    if (!launch.job) return std::nullopt;
    // A capture does not keep where a launch was cut short.
    const std::vector<LaunchSummary> summaries =
        launch.summary.threads.not_run != 0 ? sim::run(*launch.job, control).launches : std::vector{launch.summary};
    return measure::count_requests(*launch.job, summaries, control).at(0);
}

/// Every block runs again in the simulator, whichever engine ran it first.
CountedRequests count_requests(const run::Outcome& outcome, Control& control) {
    CountedRequests all = {measure::count_requests(outcome.job(), outcome.record.launches, control)};
    for (std::size_t i = 0; i < all.counters.size(); ++i)
        all.tables += counters_table(outcome.plan.launches[i].call, outcome.record.launches[i], all.counters[i]);
    return all;
}

CountedRequests count_requests(const capture::Capture& run, Control& control) {
    CountedRequests all;
    for (const capture::CapturedLaunch& launch : run.launches) {
        all.counters.push_back(counters_of(launch, control));
        all.tables += counters_table(launch.text, launch.summary, all.counters.back());
    }
    return all;
}

std::string trace_text(const run::Frame& frame) {
    if (!frame.trace) return {};
    const ThreadTrace& trace = *frame.trace;
    std::string text = fmt::format("\n{} (warp {}, lane {}): {}\n", thread_text(trace.thread, frame.outcome->shape()),
                                   trace.warp, trace.lane, findings::name_of(trace.state));
    for (const auto& line : *frame.explanation) {
        const char* remark = line.out_of_bounds ? "  (out of bounds)"
                             : !line.condition  ? ""
                             : *line.condition  ? "  (true)"
                                                : "  (false)";
        text += fmt::format("  {:>4}  {}{}\n", line.line != 0 ? std::to_string(line.line) : "", line.text(), remark);
    }
    return text;
}

std::string findings_text(const run::Outcome& outcome) {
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

/// The shown launch after its end, with the thread that the options select, if any.
run::Frame run_frame(const InspectOptions& options, const std::shared_ptr<const scene::Scene>& scene,
                     Control& control) {
    const scene::State& state = scene->deck.current.state;
    const auto outcome = native::make_runner(options.engine)->run(scene, state.setup, control);
    native::check_thread(options.scene, *outcome);
    run::Timeline timeline(outcome);
    scene::Selection selection;
    if (options.scene.selects_thread()) selection.thread = options.scene.named_thread();
    return run::complete_frame(outcome, {.selection = selection}, timeline, control);
}

/// A program has the report that `gridlens capture` gives, for which no launch has to run again.
int inspect_program(const InspectOptions& options, const std::shared_ptr<const scene::Scene>& scene,
                    const capture::Capture& run, Invocation& call) {
    Control& control = call.begin_work({"Running the program's launches again"});
    const CountedRequests requests = options.counters ? count_requests(run, control) : CountedRequests();
    const bool selects = options.scene.selects_thread() || !options.scene.element.empty();
    const run::Frame shown = selects ? run_frame(options, scene, control) : run::Frame();
    Json report = capture_report(run, shown.outcome.get(), shown.trace.get(), requests.counters);
    const std::string flow = selects ? report_flow(options.scene, *shown.outcome, report, control) : "";
    call.give(capture_text(run) + requests.text() + trace_text(shown) + flow, report);
    return capture_status(run, options.allow);
}

void add_inspect_options(Parser& parser, InspectOptions& options) {
    parser.add_option("scene", options.scene.name, scene_help)->required();
    add_scene_options(parser, options.scene, options.engine);
    add_allow_option(parser, options.allow);
    parser.add_flag("--counters", options.counters, "Count memory requests, sectors and wavefronts");
}

int inspect(const InspectOptions& options, Invocation& call) {
    const auto scene = call.open(options.scene);
    if (const auto run = scene->capture()) return inspect_program(options, scene, *run, call);

    Control& control = call.begin_running(*scene);
    const run::Frame shown = run_frame(options, scene, control);
    const run::Outcome& outcome = *shown.outcome;
    const Record& record = outcome.record;
    std::string text = fmt::format("{}: ran on {}\n", scene->title,
                                   record.engine == Engine::Simulator ? run::engine_text(record) : record.device);
    for (std::size_t i = 0; i < outcome.job().launches.size(); ++i) {
        text += fmt::format("\n{}\n{}", outcome.plan.launches[i].call,
                            counts_text(outcome.job().launches[i].shape, record.launches[i]));
    }
    const CountedRequests requests = options.counters ? count_requests(outcome, control) : CountedRequests();
    text += requests.text();
    if (!record.output.empty()) text += "\nThe kernels printed:\n" + record.output;
    Json report = run_report(outcome, shown.trace.get(), requests.counters);
    const std::string flow = report_flow(options.scene, outcome, report, control);
    call.give(text + trace_text(shown) + flow + findings_text(outcome), report);

    const auto allowed = [&](const findings::Finding& finding) { return is_allowed(finding, options.allow); };
    if (!std::ranges::all_of(outcome.verdict.findings, allowed)) return 1;
    return outcome.verdict.not_judged.empty() ? 0 : status_unsupported;
}

}  // namespace

Action add_inspect(Parser& parser) { return action_of(parser, add_inspect_options, inspect); }

}  // namespace gridlens::cli
