// gridlens sweep
#include "app/batch/sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/options.h"
#include "app/cli/report.h"
#include "gpu/base/text.h"

namespace gridlens::cli {
namespace {

struct SweepOptions {
    native::SceneChoice scene;
    std::vector<std::string> vary;  ///< "NAME=FROM..TO"
    std::vector<std::string> allow;
};

using batch::Sweep;
using namespace std::string_view_literals;

/// The first range down and the second across. Where they are too long, it shows how they start.
std::string sweep_map(const Sweep& sweep) {
    constexpr u64 most_rows = 32, most_columns = 64;
    const batch::Range &down = sweep.request.ranges[0], &across = sweep.request.ranges[1];
    const u64 rows = std::min(down.count(), most_rows), columns = std::min(across.count(), most_columns);
    const auto value = [](const batch::Range& range, u64 step) { return range.from + static_cast<i64>(step); };
    const std::size_t margin =
        std::max({down.name.size(), std::to_string(down.from).size(), std::to_string(value(down, rows - 1)).size()});
    std::string text = fmt::format("\n  {:>{}}  {} = {}..{}\n", down.name, margin, across.name, across.from,
                                   value(across, columns - 1));
    for (u64 row = 0; row < rows; ++row) {
        text += fmt::format("  {:>{}}  ", value(down, row), margin);
        for (u64 column = 0; column < columns; ++column)
            text += std::string_view(".wX-").at(static_cast<std::size_t>(sweep.results[row * across.count() + column]));
        text += '\n';
    }
    return text + fmt::format("  . passes, X error, w warning{}{}\n", sweep.skipped > 0 ? ", - skipped" : "",
                              rows * columns < sweep.results.size() ? "; only the first values are shown" : "");
}

std::string shell_word(const std::string& word) {
    const auto safe = [](unsigned char c) { return std::isalnum(c) != 0 || std::ranges::count("_-./=,+:"sv, c) != 0; };
    if (std::ranges::all_of(word, safe)) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

std::string command_to_see(const native::SceneChoice& choice, const Sweep& sweep) {
    std::string command = "gridlens " + shell_word(choice.name.starts_with('-') ? "./" + choice.name : choice.name);
    if (choice.pin) command += fmt::format(" --pin {}", *choice.pin);
    if (choice.launch) command += fmt::format(" --launch {}", *choice.launch);
    if (!choice.grid.empty()) command += " --grid " + shell_word(choice.grid);
    for (const std::string& assignment : choice.set) command += " --set " + shell_word(assignment);
    for (const batch::Range& range : sweep.request.ranges)
        command += fmt::format(" --set {}={}", range.name, sweep.outcome->setup.values.at(range.name));
    return command;
}

std::string sweep_text(const native::SceneChoice& choice, const Sweep& sweep) {
    const run::Outcome& outcome = *sweep.outcome;
    std::vector<std::string> ranges, kinds;
    for (const batch::Range& range : sweep.request.ranges)
        ranges.push_back(fmt::format("{} = {}..{}", range.name, range.from, range.to));
    for (const auto& [kind, runs] : sweep.kinds)
        kinds.push_back(fmt::format("{} in {}", findings::name_of(kind), grouped(runs)));
    std::string text = fmt::format("{}: {} on the CPU simulator, over {}\n\n", outcome.scene->title,
                                   counted(sweep.results.size(), "run"), fmt::join(ranges, " and "));
    const std::string guess = outcome.verdict.guessed.empty() ? "" : outcome.verdict.no_findings_text() + '\n';
    text += sweep.failing == 0 ? "No run fails.\n" + guess
                               : fmt::format("{} {}: {}.\n", counted(sweep.failing, "run"),
                                             sweep.failing == 1 ? "fails" : "fail", fmt::join(kinds, ", "));
    for (const std::string& line : batch::where_it_fails(sweep)) text += line + '\n';
    if (sweep.skipped > 0)
        text += fmt::format("{} could not start, as {}\n", counted(sweep.skipped, "run"), sweep.skipped_because);
    if (sweep.smallest) {
        if (sweep.request.ranges.size() == 2) text += sweep_map(sweep);
        text += fmt::format("\nThe smallest failing case is {}:\n", batch::run_text(sweep.request, *sweep.smallest));
        for (const findings::Finding& finding : outcome.verdict.findings) {
            text += fmt::format("{}: {}: {}\n", findings::name_of(finding.severity), findings::name_of(finding.kind),
                                whole_message(finding));
        }
        text += fmt::format("To see it: {}\n\n", command_to_see(choice, sweep));
    }
    return text + outcome.verdict.not_checked + '\n';
}

Json sweep_report(const Sweep& sweep) {
    // The findings are those of inspect's report, field for field.
    const Json run = run_report(*sweep.outcome, nullptr);
    Json report = {{"engine", run["engine"]},
                   {"checks", run["checks"]},
                   {"not_checked", run["not_checked"]},
                   {"runs", sweep.results.size()},
                   {"failing", sweep.failing},
                   {"skipped", sweep.skipped},
                   {"smallest", nullptr},
                   {"findings", sweep.smallest ? run["findings"] : Json::array()},
                   {"failing_ranges", Json::object()}};
    for (std::size_t i = 0; i < sweep.request.ranges.size(); ++i) {
        const std::string& name = sweep.request.ranges[i].name;
        if (sweep.smallest) report["smallest"][name] = sweep.outcome->setup.values.at(name);
        Json& list = report["failing_ranges"][name] = Json::array();
        for (const batch::Range& stretch : batch::ranges_of(sweep, i)) list.push_back({stretch.from, stretch.to});
    }
    return report;
}

void add_sweep_options(Parser& parser, SweepOptions& options) {
    parser.add_option("scene", options.scene.name, scene_help)->required();
    parser.add_option("--vary", options.vary, "Run every value of this slider or switch, both ends included")
        ->type_name("NAME=FROM..TO")
        ->allow_extra_args(false)
        ->required();
    add_setup_options(parser, options.scene);
    add_allow_option(parser, options.allow);
}

int sweep(const SweepOptions& options, Invocation& call) {
    const auto scene = call.open(options.scene);
    batch::SweepRequest request = {.setup = scene->deck.current.state.setup};
    for (const std::string& name : options.allow) request.allowed.push_back(*findings::finding_kind_named(name));
    for (const std::string& range : options.vary) request.ranges.push_back(batch::parse_range(*scene, range));
    Control& control = call.begin_work({"Sweeping", "For fewer or smaller runs, press Ctrl+C and shorten --vary."});
    const Sweep result = batch::run_sweep(scene, request, control);
    call.give(sweep_text(options.scene, result), sweep_report(result));
    return result.failing > 0 ? 1 : 0;
}

}  // namespace

Action add_sweep(Parser& parser) { return action_of(parser, add_sweep_options, sweep); }

}  // namespace gridlens::cli
