#include "app/cli/counters.h"

#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/sim/simulator.h"

namespace gridlens::cli {
namespace {

struct CounterRow {
    std::string name;
    MemorySpace space = MemorySpace::Global;
    model::RequestTotals totals;
};

/// What it is, its requests, its units, and how good that is.
std::array<std::string, 4> counter_cells(const CounterRow& row) {
    const model::RequestCost& cost = row.totals.cost;
    std::string verdict = fmt::format(
        "{} a request", model::tenths_text(static_cast<double>(cost.units) / static_cast<double>(row.totals.requests)));
    if (row.space == MemorySpace::Global) {
        verdict +=
            fmt::format(", {} of {} bytes used ({}%)", grouped(cost.bytes_used),
                        grouped(cost.units * model::sector_bytes), model::tenths_text(model::percent_used(cost)));
    } else if (row.space == MemorySpace::Shared) {
        verdict += cost.excess() == 0 ? ", no conflict" : fmt::format(", {} from conflicts", grouped(cost.excess()));
    } else {
        verdict += cost.excess() == 0 ? ", all broadcast" : fmt::format(", {} serialised", grouped(cost.excess()));
    }
    return {row.name, counted(row.totals.requests, "request"), counted(cost.units, model::unit_word(row.space)),
            verdict};
}

std::vector<CounterRow> counter_rows(const model::LaunchCounters& counters) {
    std::vector<CounterRow> rows;
    for (const MemorySpace space : {MemorySpace::Global, MemorySpace::Shared, MemorySpace::Constant}) {
        for (const Operation operation : {Operation::Read, Operation::Write, Operation::Atomic}) {
            const model::RequestTotals totals = model::totals_of(counters, space, operation);
            if (totals.requests == 0) continue;
            rows.push_back(
                {fmt::format("{} {}s", findings::name_of(space), model::operation_word(operation)), space, totals});
            for (const model::SiteCounters& each : counters) {
                if (each.site.space == space && each.site.operation == operation)
                    rows.push_back({fmt::format("  line {}: {}", each.site.line, site_text(each)), space, each.totals});
            }
        }
    }
    return rows;
}

std::string counters_table(const std::string& call, const LaunchSummary& summary,
                           const std::optional<model::LaunchCounters>& counters) {
    std::string text = fmt::format("\nMemory requests of {}\n", call);
    if (!counters) return text + "  Not counted: there was no room to keep the memory that it started from.\n";
    std::vector<std::array<std::string, 4>> table;
    std::array<std::size_t, 3> widths{};
    for (const CounterRow& row : counter_rows(*counters)) {
        table.push_back(counter_cells(row));
        for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], table.back()[i].size());
    }
    for (const auto& [name, requests, units, verdict] : table)
        text += fmt::format("  {:<{}}  {:>{}}  {:>{}}  {}\n", name, widths[0], requests, widths[1], units, widths[2],
                            verdict);
    if (table.empty()) text += "  None.\n";
    if (summary.threads.not_run != 0) text += "  The launch was stopped, so only the threads that ran are counted.\n";
    if (summary.threads.out_of_bounds != 0) text += "  Accesses out of bounds were blocked, and are not counted.\n";
    return text;
}

std::string with_counters_basis(const std::string& tables) {
    return tables.empty() ? tables : fmt::format("{}\n{}\n", tables, model::counters_basis);
}

std::optional<model::LaunchCounters> counters_of(const capture::CapturedLaunch& launch, Control& control) {
    if (launch.summary.refusal) return model::LaunchCounters();
    if (!launch.job) return std::nullopt;
    // A capture does not keep where a launch was cut short.
    const std::vector<LaunchSummary> summaries =
        launch.summary.threads.not_run != 0 ? sim::run(*launch.job, control).launches : std::vector{launch.summary};
    return measure::count_requests(*launch.job, summaries, control).at(0);
}

}  // namespace

CountedRequests count_requests(const run::Outcome& outcome, Control& control) {
    const measure::RunCounters counters = measure::count_requests(outcome.job(), outcome.record.launches, control);
    std::string text;
    for (std::size_t i = 0; i < counters.size(); ++i)
        text += counters_table(outcome.plan.launches[i].call, outcome.record.launches[i], counters[i]);
    return {counters, with_counters_basis(text)};
}

CountedRequests count_requests(const capture::Capture& run, Control& control) {
    measure::RunCounters counters;
    std::string text;
    for (const capture::CapturedLaunch& launch : run.launches) {
        counters.push_back(counters_of(launch, control));
        text += counters_table(launch.text, launch.summary, counters.back());
    }
    return {counters, with_counters_basis(text)};
}

}  // namespace gridlens::cli
