#include "app/run/host_captured.h"

#include <fmt/format.h>

#include "gpu/measure/footprints.h"
#include "gpu/ptx/libraries.h"
#include "gpu/source/tokens.h"

namespace gridlens::run {
namespace {

using model::host::Call, model::host::CallType, model::host::host_code_name, model::host::Program;

/// Gives the launches their uses by running them again, as far as that is quick.
void measure_launches(const capture::Capture& run, const std::map<u64, u32>& arrays, Program& program,
                      Control& control) {
    // Setting a launch up takes time for all its memory, however few threads it has.
    constexpr u64 least_threads = 4096;
    u64 threads = 0;
    bool all_known = true;
    for (Call& call : program.calls) {
        if (!call.listed || !run.calls[*call.listed].launch) continue;
        const capture::CapturedLaunch& launch = run.launches[*run.calls[*call.listed].launch];
        threads += std::max(launch.shape.threads(), least_threads);
        const bool whole = launch.job && launch.summary.threads.not_run == 0 && threads <= measure::most_rerun_threads;
        const auto uses = whole ? measure::exact_uses(*launch.job, {&launch.summary, 1}, control) : std::nullopt;
        all_known &= uses.has_value();
        if (!uses) continue;
        for (model::host::Use use : uses->front()) {
            const auto placed = std::ranges::find(launch.job->placements, use.array, &Placement::array);
            call.amount += use.bytes;
            if (placed == launch.job->placements.end() || !arrays.contains(placed->address)) continue;
            use.array = arrays.at(placed->address);
            use.sure = 0;
            if (use.end() <= program.arrays[use.array].bytes) call.uses.push_back(use);
        }
    }
    if (!all_known) program.origin += " Some launches' bytes are not known.";
}

constexpr std::size_t most_line_bytes = 200;

/// The code of the function's call from this line that has so many before it; empty if that cannot be told. What
/// follows the call, such as the end of a macro that checks it, is left out.
std::string call_on_line(std::string_view line, const std::string& function, std::size_t before) {
    const std::vector<source::Token> tokens = source::code_tokens(line);
    std::vector<std::size_t> opens;
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        if (tokens[at].text == "(" && tokens[at - 1].text.ends_with(function)) opens.push_back(at);
    }
    const bool in_order =
        line.size() < most_line_bytes && !source::mentions(tokens, {"if", "else", "for", "while", "?"});
    if (opens.empty() || (opens.size() > 1 && !in_order)) return {};
    const std::size_t open = opens[before % opens.size()], close = open + 1 + source::inside(tokens, open).size();
    const std::size_t start = tokens[open - 1].end_in(line) - function.size();
    if (close == tokens.size()) return std::string(line.substr(start)) + " ...";
    return std::string(line.substr(start, tokens[close].end_in(line) - start)) + ';';
}

/// Host code is not seen filling its own arrays, but one that is first of all read must have been filled.
void presume_filled(Program& program) {
    std::vector<bool> seen(program.arrays.size());
    for (const Call& call : program.calls) {
        if (call.type != CallType::Copy && call.type != CallType::Launch) continue;
        for (const model::host::Use& use : call.uses) {
            model::host::Array& array = program.arrays[use.array];
            array.set |= !seen[use.array] && !use.writes && array.memory <= model::host::Memory::Pinned;
            seen[use.array] = true;
        }
    }
}

/// A capture has the work of those launches that the program's clocks needed. The others are measured now.
void add_missing_work(Program& program, const capture::Capture& run, const measure::WorkMeter::ReleasePtx& release_ptx,
                      Control& control) {
    measure::WorkMeter meter(release_ptx, measure::most_steps_for_a_view);
    u64 changes = 0;
    for (Call& call : program.calls) {
        changes += model::host::gives_new_data(call) ? 1 : 0;
        if (!call.launch || call.work) continue;
        const capture::CapturedLaunch& launch = run.launches[*call.launch];
        if (launch.summary.refusal) continue;
        if (launch.job && launch.summary.threads.not_run == 0 && !ptx::is_library_kernel(launch.job->launches[0].entry))
            call.work = meter.repeated_work_of(*launch.job, changes, control);
        if (!call.work) call.work = model::streaming_work(launch.shape, call.amount);
    }
    program.origin += meter.caveat();
}

}  // namespace

Program captured_host_calls(const capture::Capture& run, Control& control,
                            const measure::WorkMeter::ReleasePtx& release_ptx) {
    Program program = *run.host;
    if (run.unmeasured_arrays) measure_launches(run, *run.unmeasured_arrays, program, control);
    program.origin.insert(0, "The calls are the program's; the time of its own code is left out.");
    presume_filled(program);
    std::map<std::size_t, std::string> faults;
    for (const capture::ProgramFinding& found : run.findings) {
        if (found.call) faults.try_emplace(*found.call, found.finding.message);
    }
    // Looking a line up takes time for the whole file.
    std::map<std::pair<u32, u32>, std::pair<std::string, std::map<std::string, std::size_t>>> lines;
    for (Call& call : program.calls) {
        control.throw_if_cancelled();
        call.code = call.function == host_code_name ? "// host code" : call.function + "(...);";
        if (call.type == CallType::HostAccess)
            call.code = "// host code uses " + program.arrays[call.uses[0].array].name;
        // A query is listed only if it fails, which this answer is not.
        if (call.type == CallType::Other && call.function.ends_with("Query")) call.error = "cudaErrorNotReady";
        if (!call.listed) continue;
        const capture::Call& listed = run.calls[*call.listed];
        call.error = listed.error;
        if (listed.where.line != 0) {
            call.line = run.files.size() == 1 ? fmt::format("line {}", listed.where.line)
                                              : capture::place_text(run, listed.where);
        }
        if (const auto fault = faults.find(*call.listed); fault != faults.end()) call.fault = fault->second;
        const auto [line, is_new] = lines.try_emplace({listed.where.file, listed.where.line});
        auto& [text, calls] = line->second;
        if (is_new) text = capture::line_text(run, listed.where).substr(0, most_line_bytes);
        if (call.function == host_code_name && !text.empty()) call.code = text;
        if (std::string code = call_on_line(text, call.function, calls[call.function]++); !code.empty())
            call.code = std::move(code);
        if (listed.launch) {
            const capture::CapturedLaunch& launch = run.launches[*listed.launch];
            call.type = CallType::Launch;
            call.launch = listed.launch;
            call.code = model::host::launch_code(launch.text, launch.shape, call.stream);
        }
        if (listed.library.empty()) continue;
        call.function = listed.library;
        call.code = text.find_first_of("(=[") == std::string::npos ? "// " + listed.library : text;
    }
    add_missing_work(program, run, release_ptx, control);
    return program;
}

}  // namespace gridlens::run
