// gridlens_bench gpu|cpu [TEXT...] [--benchmark_out=FILE]: runs the rows whose id has one of the texts, or all, and
// prints each figure beside its baselines and its target.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <utility>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "tests/bench/rows.h"

namespace gridlens::bench {
namespace {

struct Result {
    double median = 0, least = 0, most = 0;
    std::string skipped, failed;  ///< why there is no figure
    bool measured() const { return skipped.empty() && failed.empty(); }
};

std::vector<Row>& all_rows() {
    static std::vector<Row> rows;
    return rows;
}

std::map<std::string, std::string> hardware_notes;

void measure_row(benchmark::State& state, const Row& row) {
    try {
        for ([[maybe_unused]] auto once : state) {
            Samples samples = row.measure();
            std::ranges::sort(samples);
            const double median = samples.at(samples.size() / 2);
            state.SetIterationTime(row.unit == "ms" ? median / 1000 : 0);
            state.counters = {{"median", median}, {"least", samples.front()}, {"most", samples.back()}};
        }
    } catch (const Unsupported& reason) {
        state.SkipWithMessage(reason.what());
    } catch (const std::exception& error) {
        state.SkipWithError(error.what());
    }
}

/// Keeps the results for the table, which can only be printed once the baselines are in.
struct Collector final : benchmark::BenchmarkReporter {
    std::map<std::string, Result> results;

    bool ReportContext(const Context& context) override {
        for (const std::string& line : split(read_file("/proc/cpuinfo"), '\n')) {
            if (!line.starts_with("model name")) continue;
            note_hardware("CPU", fmt::format("{} x {}", context.cpu_info.num_cpus, trimmed(split(line, ':').back())));
        }
        const std::vector<double>& load = context.cpu_info.load_avg;
        if (!load.empty()) note_hardware("Load before", fmt::format("{:.1f}", load.front()));
        return true;
    }

    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs) {
            Result& result = results[run.run_name.function_name];
            if (run.skipped == benchmark::internal::NotSkipped) {
                result = {run.counters.at("median"), run.counters.at("least"), run.counters.at("most")};
            } else {
                (run.skipped == benchmark::internal::SkippedWithError ? result.failed : result.skipped) =
                    run.skip_message;
            }
        }
    }
};

std::string figure_text(double value) { return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : 2); }

std::string verdict_text(const Row& row, const std::map<std::string, Result>& results) {
    const double figure = results.at(row.id).median, wanted = row.target.value;
    const auto word = [](bool met) { return met ? "met" : "MISSED"; };
    if (row.target.kind == Target::Kind::AtMost)
        return fmt::format("at most {} {}: {}", wanted, row.unit, word(figure <= wanted));
    const bool faster = row.target.kind == Target::Kind::TimesFaster;
    const std::string target = faster ? fmt::format("at least {} times as fast as {}", wanted, row.baselines.at(0))
                                      : fmt::format("at most {} times {}", wanted, row.baselines.at(0));
    const Result& baseline = results.at(row.baselines.at(0));
    if (!baseline.measured()) return target + ": not judged";
    const double factor = faster ? baseline.median / figure : figure / baseline.median;
    return fmt::format("{}: {} times, {}", target, figure_text(factor),
                       word(faster ? factor >= wanted : factor <= wanted));
}

void print_table(const std::vector<Row>& rows, const std::map<std::string, Result>& results) {
    for (const auto& [what, name] : hardware_notes) fmt::print("{}: {}\n", what, name);
    std::map<std::string, std::string> skipped;  // ids by reason
    for (const Row& row : rows) {
        const Result& result = results.at(row.id);
        if (!result.skipped.empty()) skipped[result.skipped] += " " + row.id;
        if (!result.failed.empty()) fmt::print("\n{}: FAILED: {}\n", row.id, result.failed);
        if (!result.measured()) continue;
        fmt::print("\n{}: {}\n  {:<9}{} {} ({} to {})\n", row.id, row.work, "median", figure_text(result.median),
                   row.unit, figure_text(result.least), figure_text(result.most));
        if (row.target.kind != Target::Kind::None) fmt::print("  {:<9}{}\n", "target", verdict_text(row, results));
        for (const std::string& id : row.baselines) {
            const Result& baseline = results.at(id);
            fmt::print("  {:<9}{}: {}\n", "baseline", id,
                       baseline.measured() ? figure_text(baseline.median) + " " + row.unit : "no figure");
        }
    }
    for (const auto& [reason, ids] : skipped) fmt::print("\nSkipped{}\n  {}\n", ids, reason);
    fmt::print("\n");
}

std::vector<Row> chosen_rows(bool gpu, const std::vector<std::string>& texts) {
    std::set<std::string> ids;
    for (const Row& row : all_rows()) {
        const auto in_id = [&row](const std::string& text) { return row.id.find(text) != std::string::npos; };
        if (row.id.starts_with("gpu/") != gpu || (!texts.empty() && std::ranges::none_of(texts, in_id))) continue;
        ids.insert(row.id);
    }
    // A baseline may have baselines of its own.
    for (std::size_t known = 0; std::exchange(known, ids.size()) != ids.size();) {
        for (const Row& row : all_rows()) {
            if (ids.contains(row.id)) ids.insert(row.baselines.begin(), row.baselines.end());
        }
    }
    std::vector<Row> rows = all_rows();
    std::erase_if(rows, [&ids](const Row& row) { return !ids.contains(row.id); });
    return rows;
}

int run_rows(const std::vector<std::string>& words) {
    if (words.empty() || (words[0] != "gpu" && words[0] != "cpu"))
        throw BadInput("usage: gridlens_bench gpu|cpu [TEXT...] [--benchmark_out=FILE]");
    const std::vector<Row> rows = chosen_rows(words[0] == "gpu", {words.begin() + 1, words.end()});
    if (rows.empty()) return 0;
    for (const Row& row : rows) {
        benchmark::RegisterBenchmark(row.id, measure_row, row)
            ->Iterations(1)
            ->UseManualTime()
            ->Unit(benchmark::kMillisecond);
    }
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector);
    print_table(rows, collector.results);
    return std::ranges::all_of(collector.results, [](const auto& entry) { return entry.second.failed.empty(); }) ? 0
                                                                                                                 : 1;
}

}  // namespace

bool add_rows(std::vector<Row> rows) {
    std::ranges::move(rows, std::back_inserter(all_rows()));
    return true;
}

double milliseconds(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

Samples timed(int count, const std::function<void()>& work, int warm_ups) {
    for (int turn = 0; turn < warm_ups; ++turn) work();
    Samples samples(count);
    for (double& sample : samples) sample = milliseconds(work);
    return samples;
}

u64 process_bytes(const std::string& field) {
    const std::string status = read_file("/proc/self/status");
    const std::size_t at = status.find(field + ":");
    if (at == std::string::npos) throw Unsupported(fmt::format("This system does not report {}.", field));
    return std::stoull(status.substr(at + field.size() + 1)) << 10;
}

void note_hardware(const std::string& what, const std::string& name) { hardware_notes[what] = name; }

}  // namespace gridlens::bench

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    return gridlens::bench::run_rows({argv + 1, argv + argc});
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputs("\n", stderr);
    return 2;
}
