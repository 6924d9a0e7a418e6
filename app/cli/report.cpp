#include "app/cli/report.h"

#include <fmt/format.h>

#include "gpu/base/text.h"

namespace gridlens::cli {
namespace {

using findings::name_of;

Json triple(Dim3 value) { return {value.x, value.y, value.z}; }

Json launch_json(const std::string& kernel, const LaunchShape& shape, const LaunchSummary& summary) {
    const ThreadCounts& counts = summary.threads;
    Json launch = {{"kernel", kernel},
                   {"grid", triple(shape.grid)},
                   {"block", triple(shape.block)},
                   {"shared", shape.shared_bytes},
                   {"cuda_error", summary.refusal ? summary.refusal->cuda_error : "cudaSuccess"},
                   {"threads",
                    {{"launched", counts.launched},
                     {"working", counts.working()},
                     {"masked", counts.masked},
                     {"out_of_bounds", counts.out_of_bounds}}},
                   {"warps",
                    {{"launched", counts.warps},
                     {"partly_masked", counts.partly_masked_warps},
                     {"fully_masked", counts.fully_masked_warps}}},
                   {"lines", Json::array()}};
    for (const auto& [line, threads] : summary.line_threads)
        launch["lines"].push_back({{"line", line}, {"threads", threads}});
    return launch;
}

Json memory_json(const model::LaunchCounters& counters) {
    const model::RequestTotals loads = totals_of(counters, MemorySpace::Global, Operation::Read);
    const model::RequestTotals stores = totals_of(counters, MemorySpace::Global, Operation::Write);
    return {{"load_requests", loads.requests},
            {"load_sectors", loads.cost.units},
            {"store_requests", stores.requests},
            {"store_sectors", stores.cost.units},
            {"shared_load_wavefronts", totals_of(counters, MemorySpace::Shared, Operation::Read).cost.units},
            {"shared_store_wavefronts", totals_of(counters, MemorySpace::Shared, Operation::Write).cost.units}};
}

Json site_json(const model::SiteCounters& each) {
    const std::string units = fmt::format("{}s", model::unit_word(each.site.space));
    Json site = {{"line", each.site.line},
                 {"op", name_of(each.site.operation)},
                 {"space", name_of(each.site.space)},
                 {"buffer", each.array},
                 {"lane_bytes", each.site.bytes},
                 {"requests", each.totals.requests},
                 {units, each.totals.cost.units},
                 {"fewest_" + units, each.totals.cost.fewest}};
    if (each.site.space == MemorySpace::Global) site["bytes_used"] = each.totals.cost.bytes_used;
    return site;
}

void add_counters(Json& report, const measure::RunCounters& counters) {
    for (std::size_t i = 0; i < counters.size(); ++i) {
        Json& launch = report["launches"][i];
        launch["memory"] = counters[i] ? memory_json(*counters[i]) : Json();
        launch["accesses"] = counters[i] ? Json::array() : Json();
        if (!counters[i]) continue;
        for (const model::SiteCounters& each : *counters[i]) launch["accesses"].push_back(site_json(each));
    }
    if (!counters.empty()) report["counters_basis"] = model::counters_basis;
}

Json example_json(std::optional<u64> thread, u32 line, const LaunchShape& shape) {
    if (!thread) return {};
    const ThreadPlace place = place_of(*thread, shape);
    return {
        {"block", triple(place.block)}, {"thread", triple(place.thread)}, {"line", line != 0 ? Json(line) : Json()}};
}

Json finding_json(const findings::Finding& finding, const LaunchShape& shape) {
    return {{"kind", name_of(finding.kind)},
            {"severity", name_of(finding.severity)},
            {"space", finding.space ? Json(name_of(*finding.space)) : Json()},
            {"buffer", text_or_null(finding.array)},
            {"elements", finding.elements},
            {"launch", finding.launch != findings::host_code ? Json(finding.launch) : Json()},
            {"line", finding.line != 0 ? Json(finding.line) : Json()},
            {"message", whole_message(finding)},
            {"cause", text_or_null(finding.cause)},
            {"index", finding.index ? Json(*finding.index) : Json()},
            {"example", example_json(finding.thread, finding.line, shape)},
            {"other_example", example_json(finding.other_thread, finding.other_line, shape)}};
}

Json notes_json(const std::vector<findings::Note>& notes) {
    Json list = Json::array();
    for (const findings::Note& note : notes)
        list.push_back(
            {{"launch", note.launch != findings::host_code ? Json(note.launch) : Json()}, {"text", note.text}});
    return list;
}

Json call_json(const capture::Capture& run, const capture::Call& call) {
    const bool placed = call.where.line != 0;
    return {{"function", call.function},
            {"library", text_or_null(call.library)},
            {"what", call.what},
            {"cuda_error", call.error.empty() ? "cudaSuccess" : call.error},
            {"file", placed ? Json(run.files[call.where.file].name) : Json()},
            {"line", placed ? Json(call.where.line) : Json()},
            {"stream", call.stream},
            {"bytes", call.bytes},
            {"launch", call.launch ? Json(*call.launch) : Json()}};
}

/// A number where JSON has one for it; otherwise its text, or null where it is unavailable.
Json value_json(const VariableValue& variable) {
    if (!variable.text) return {};
    const bool plain = variable.is_number || variable.text == "true" || variable.text == "false";
    return plain && Json::accept(*variable.text) ? Json::parse(*variable.text) : Json(*variable.text);
}

Json thread_json(const run::Outcome& outcome, const ThreadTrace& trace) {
    const ThreadPlace place = place_of(trace.thread, outcome.shape());
    Json thread = {{"launch", outcome.setup.launch},
                   {"block", triple(place.block)},
                   {"thread", triple(place.thread)},
                   {"warp", trace.warp},
                   {"lane", trace.lane},
                   {"state", name_of(trace.state)},
                   {"variables", Json::object()},
                   {"parameters", Json::object()},
                   {"accesses", Json::array()},
                   {"accesses_left_out", trace.accesses_left_out}};
    for (const VariableValue& variable : trace.variables) {
        thread[variable.is_parameter ? "parameters" : "variables"][variable.name] = value_json(variable);
    }
    for (const Access& access : trace.accesses) {
        Json& entry = thread["accesses"].emplace_back();
        entry = {{"op", name_of(access.operation)},
                 {"buffer", access.array},
                 {"index", access.index},
                 {"line", access.line}};
        if (access.space != MemorySpace::Global) entry["space"] = name_of(access.space);
        if (access.out_of_bounds) entry["out_of_bounds"] = true;
    }
    return thread;
}

}  // namespace

std::string whole_message(const findings::Finding& finding) {
    const bool titled_with_count =
        finding.kind != FindingKind::Unwritten && finding.title.starts_with(grouped(finding.elements) + ' ');
    return titled_with_count ? fmt::format("{}. {}", finding.title, finding.message) : finding.message;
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

Json run_report(const run::Outcome& outcome, const ThreadTrace* trace, const measure::RunCounters& counters) {
    Json report = {{"engine", outcome.record.engine == Engine::Simulator ? "cpu" : "gpu"},
                   {"checks", outcome.verdict.checks},
                   {"not_checked", outcome.verdict.not_checked},
                   {"not_judged", text_or_null(outcome.verdict.not_judged)},
                   {"guessed", outcome.verdict.guessed},
                   {"missing_headers", outcome.listing.omissions.missing},
                   {"set_aside", set_aside_lines(*outcome.scene, outcome.listing)},
                   {"launches", Json::array()},
                   {"findings", Json::array()},
                   {"notes", notes_json(outcome.verdict.notes)}};
    for (std::size_t i = 0; i < outcome.job().launches.size(); ++i)
        report["launches"].push_back(
            launch_json(outcome.plan.launches[i].kernel, outcome.job().launches[i].shape, outcome.record.launches[i]));
    for (const findings::Finding& finding : outcome.verdict.findings) {
        const bool in_launch = finding.launch != findings::host_code;
        report["findings"].push_back(
            finding_json(finding, in_launch ? outcome.job().launches[finding.launch].shape : LaunchShape{}));
    }
    add_counters(report, counters);
    if (trace != nullptr) report["thread"] = thread_json(outcome, *trace);
    return report;
}

Json capture_report(const capture::Capture& run, const run::Outcome* outcome, const ThreadTrace* trace,
                    const measure::RunCounters& counters) {
    constexpr std::array endings = {"exited", "crashed", "hung", "interrupted", "unsupported"};
    Json report = {{"engine", capture::gpu_launches_text(run).empty() ? "cpu" : "gpu"},
                   {"checks", run.checks},
                   {"not_checked", run.not_checked},
                   {"not_judged", text_or_null(capture::not_judged_text(run))},
                   {"timed_for", text_or_null(run.timed_for)},
                   {"program_exit", run.ending.status},
                   {"ending", endings.at(static_cast<u8>(run.ending.kind))},
                   {"message", text_or_null(run.ending.labelled_message())},
                   {"launches", Json::array()},
                   {"findings", Json::array()},
                   {"notes", notes_json(run.notes)},
                   {"calls", Json::array()},
                   {"calls_left_out", run.calls_left_out}};
    for (const capture::CapturedLaunch& launch : run.launches) {
        Json& entry = report["launches"].emplace_back(launch_json(launch.kernel, launch.shape, launch.summary));
        entry["file"] = run.files[run.units[launch.unit].file].name;
        entry["call"] = launch.call;
        entry["library"] = text_or_null(run.calls[launch.call].library);
        entry["engine"] = launch.device.empty() ? "cpu" : "gpu";
    }
    for (const capture::ProgramFinding& found : run.findings) {
        const LaunchShape shape = found.in_launch ? run.launches[found.finding.launch].shape : LaunchShape{};
        Json& entry = report["findings"].emplace_back(finding_json(found.finding, shape));
        if (!found.in_launch) entry["launch"] = nullptr;
        entry["file"] = run.files[found.file].name;
        entry["call"] = found.call ? Json(*found.call) : Json();
    }
    for (const capture::Call& call : run.calls) report["calls"].push_back(call_json(run, call));
    add_counters(report, counters);
    if (trace != nullptr) report["thread"] = thread_json(*outcome, *trace);
    return report;
}

}  // namespace gridlens::cli
