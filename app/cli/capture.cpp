#include "app/cli/capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "app/cli/nvcc_options.h"
#include "app/cli/options.h"
#include "app/cli/report.h"
#include "app/guess/launch_scene.h"
#include "app/native/tools.h"
#include "app/run/gpus.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/text.h"
#include "gpu/capture/format/file.h"
#include "gpu/capture/format/folded_calls.h"
#include "gpu/capture/server/run.h"
#include "gpu/platform/file_pieces.h"
#include "gpu/platform/files.h"
#include "gpu/platform/interrupt.h"

namespace gridlens::cli {
namespace {

struct CaptureOptions {
    std::vector<std::string> files, allow;
    native::BuildChoice build;
    native::EngineChoice engine = native::EngineChoice::Auto;
    std::string save, scene;
    std::string gpu{run::default_gpu};
    std::size_t launch = 0;  ///< that becomes the scene
    std::optional<double> timeout;
    std::optional<u64> loop_limit;
    u64 memory_limit = 0;  ///< in MiB; 0 for the usual one
};

using capture::Capture;
using capture::Ending;

constexpr std::size_t most_listed_launches = 40, most_listed_findings = 100;

/// Launches that differ only in their arguments are listed once.
std::string launches_text(const Capture& run) {
    std::vector<std::pair<std::size_t, u64>> groups;  // the first, and how many
    std::size_t unlisted = 0;
    for (std::size_t number = 0; number < run.launches.size(); ++number) {
        const capture::CapturedLaunch& launch = run.launches[number];
        if (!library_of(run, launch).empty()) continue;
        const auto group = std::ranges::find_if(groups, [&](const auto& known) {
            const capture::CapturedLaunch& first = run.launches[known.first];
            return run.calls[first.call].where == run.calls[launch.call].where && first.kernel == launch.kernel &&
                   first.device == launch.device && first.shape == launch.shape &&
                   first.summary.threads == launch.summary.threads;
        });
        if (group != groups.end()) {
            ++group->second;
        } else if (groups.size() < most_listed_launches) {
            groups.emplace_back(number, 1);
        } else {
            ++unlisted;
        }
    }
    std::string text;
    for (const auto& [number, count] : groups) {
        const capture::CapturedLaunch& launch = run.launches[number];
        text += fmt::format("\nLaunch {}{}{}{}: {}\n{}", number, on_line_text(run, run.calls[launch.call].where),
                            count > 1 ? fmt::format(", and {} more like it", grouped(count - 1)) : "",
                            launch.device.empty() ? "" : ", on the GPU", launch.text,
                            counts_text(launch.shape, launch.summary));
    }
    if (unlisted != 0) text += fmt::format("\n{} more; --report lists them all.\n", grouped(unlisted));
    return text + library_launches_text(run);
}

/// A launch in a loop has the same finding each time, which is said once.
std::string program_findings_text(const Capture& run) {
    std::vector<std::pair<const capture::ProgramFinding*, u64>> groups;
    std::map<std::tuple<FindingKind, std::string, u32, u32>, std::size_t> numbers;
    for (const capture::ProgramFinding& found : run.findings) {
        const findings::Finding& finding = found.finding;
        const std::string& subject = found.in_launch && finding.line != 0 ? finding.array : finding.message;
        const auto [known, fresh] =
            numbers.try_emplace({finding.kind, subject, found.file, finding.line}, groups.size());
        if (fresh) groups.emplace_back(&found, 0);
        ++groups[known->second].second;
    }
    std::string text = groups.empty() && run.ending.kind == Ending::Kind::Exited && gpu_launches_text(run).empty()
                           ? "\nNo findings.\n"
                           : "\n";
    for (const auto& [found, count] : std::span(groups).first(std::min(groups.size(), most_listed_findings))) {
        const findings::Finding& finding = found->finding;
        const std::string place = place_text(run, {found->file, finding.line});
        text += fmt::format("{}{}: {}{}{}: {}\n", place.empty() ? "" : place + ": ",
                            findings::name_of(finding.severity), findings::name_of(finding.kind),
                            found->in_launch ? fmt::format(" in launch {}", finding.launch) : "",
                            count > 1 ? fmt::format(" and {} more", grouped(count - 1)) : "", whole_message(finding));
    }
    if (groups.size() > most_listed_findings)
        text += fmt::format("{} more; --report lists them all.\n", grouped(groups.size() - most_listed_findings));
    std::set<std::string_view> said;
    for (const findings::Note& note : run.notes) {
        if (said.size() == most_listed_findings || !said.insert(note.text).second) continue;
        const bool in_launch = note.launch != findings::host_code;
        text += fmt::format("note{}: {}\n", in_launch ? fmt::format(" in launch {}", note.launch) : "", note.text);
    }
    return text + run.not_checked + '\n';
}

/// Shows the launch's progress until the result is dropped.
std::shared_ptr<void> show_launch(ProgressDisplay& display, capture::RunningLaunch launch) {
    const std::string advice =
        "Most mistakes show at a small size too: press Ctrl+C, and run the program with a smaller one. "
        "If you would rather wait, --timeout allows more time. ";
    display.begin({"Running " + launch.kernel, advice + launch.left_because, std::move(launch.program_waits)});
    return {&display, [](ProgressDisplay* shown) { shown->end(); }};
}

Capture run_or_reopen(const CaptureOptions& options, std::span<const std::filesystem::path> files, Invocation& call) {
    if (const auto saved = scene_file::read_contents(files[0]).run) {
        if (files.size() > 1)
            throw BadInput(fmt::format("{} is a saved capture, which goes with no other file.", files[0].string()));
        return std::move(*saved);
    }
    const model::GpuModel gpu = run::gpu_named(options.gpu, native::tools());
    Control& control = call.control;
    const Interrupt interrupt(control);
    const auto large_launches = native::make_large_launches(options.engine);
    const auto executable = capture::build_program(native::project_of(files, options.build), control);
    // Without --timeout a long simulation may finish, and yet an endless loop around a launch ends.
    capture::RunOptions run = {.arguments = call.program_arguments, .total_time = std::chrono::minutes(10)};
    if (options.timeout) run.total_time = run.host_time = milliseconds_of(*options.timeout);
    run.gpu = gpu;
    run.loop_budget = options.loop_limit;
    run.memory_limit = options.memory_limit << 20;
    if (options.save.empty() && options.scene.empty()) run.kept_bytes = 0;
    if (large_launches) run.other_engine = std::bind_front(&native::LargeLaunches::run, large_launches.get());
    if (call.progress.is_on_terminal()) run.on_launch = std::bind_front(show_launch, std::ref(call.progress));
    call.out.flush();
    return capture::run_program(*executable, run, control);
}

void add_capture_options(Parser& parser, CaptureOptions& options) {
    parser.add_option("files", options.files, "The program's sources, or a saved capture")->required();
    add_build_options(parser, options.build);
    add_nvcc_options(parser, options.build.flags);
    add_allow_option(parser, options.allow);
    parser.add_option("--save", options.save, "Write a capture file, which the window opens without the source")
        ->type_name("FILE");
    CLI::Option* scene =
        parser.add_option("--scene", options.scene, "Write a launch as a scene with sliders")->type_name("FILE");
    parser.add_option("--launch", options.launch, "That launch, counted from 0")->type_name("N")->needs(scene);
    parser.add_option("--gpu", options.gpu, "The GPU whose times the program's clocks estimate, such as t4 or a100")
        ->capture_default_str();
    parser.add_option("--timeout", options.timeout, "Processor time for the host code and the simulator together")
        ->check(seconds_range());
    add_engine_option(parser, options.engine,
                      "auto gives a GPU the launches that are too large to simulate, with fewer checks");
    add_memory_option(parser, options.memory_limit);
    add_loop_option(parser, options.loop_limit);
}

void check_capture_files(const CaptureOptions& options, Invocation& call) {
    call.add_output(options.save, native::FileKind::Capture);
    call.add_output(options.scene, native::FileKind::Scene);
    if (call.outputs.empty()) return;
    for (const std::string& file : options.files)
        call.add_inputs(native::source_files(file, options.build.include_folders));
    call.inputs.emplace_back("/dev/stdin");
    call.check_files();
}

/// The standard output is the program's, so Gridlens talks on the standard error.
int capture_program(const CaptureOptions& options, Invocation& call) {
    check_capture_files(options, call);
    if (call.report == "-" || options.save == "-" || options.scene == "-") {
        throw BadInput(
            "capture leaves the standard output to the program, so each of its own files needs a name, not -");
    }
    const std::vector<std::filesystem::path> files(options.files.begin(), options.files.end());
    const Capture run = run_or_reopen(options, files, call);
    call.err << capture_text(run) << std::flush;
    if (!call.report.empty()) write_file(call.report, report_text(capture_report(run)));
    if (!options.save.empty()) {
        write_pieces(options.save, [&run](const PieceSink& sink) { capture::write_capture(run, sink); });
        const auto unkept = std::ranges::count(run.launches, nullptr, &capture::CapturedLaunch::job);
        const std::string lacking = fmt::format(
            "; there was no room for the memory of {} of its launches, which cannot be drawn.", grouped(unkept));
        call.err << fmt::format("Saved {}{}\n", options.save, unkept == 0 ? "" : lacking);
    }
    if (!options.scene.empty()) {
        scene::Scene scene =
            guess::scene_of_launch(run, options.launch, std::filesystem::absolute(files[0]).parent_path());
        if (native::is_source_file(files[0]) || scene_file::is_cuda_source(files[0]))
            native::carry_build(scene, native::project_of(files, options.build));
        write_file(options.scene, native::with_stamp(scene_file::text(scene, scene.deck)));
        call.err << fmt::format("Wrote launch {} as the scene {}\n", options.launch, options.scene);
        for (const std::string& remark : scene.remarks) call.err << remark << '\n';
    }
    return capture_status(run, options.allow);
}

}  // namespace

std::string capture_text(const Capture& run) {
    const std::size_t launches = run.launches.size();
    const bool exited = run.ending.kind == Ending::Kind::Exited;
    const std::string on_gpu = gpu_launches_text(run);
    const std::string made = launches == 0
                                 ? (exited ? "launched no kernel" : "finished no launch")
                                 : fmt::format("made {} {}{}", grouped(launches), launches == 1 ? "launch" : "launches",
                                               on_gpu.empty() ? " in the CPU simulator" : "");
    std::string ending =
        exited ? "" : fmt::format("\n{}{}\n", run.ending.is_not_judged() ? "Not judged. " : "", run.ending.message);
    if (!on_gpu.empty()) ending += fmt::format("\n{}{}\n", run.findings.empty() ? "Not judged. " : "", on_gpu);
    const std::string timing = fmt::format(
        "The GPU times that it read are estimates for the {}, not measurements. --gpu chooses another GPU.\n",
        run.timed_for);
    return fmt::format("\ngridlens: {} {}{}.\n{}{}{}{}", run.files[0].name, made,
                       exited ? fmt::format(", and exited with status {}", run.ending.status) : "",
                       run.timed_for.empty() ? "" : timing, launches_text(run), program_findings_text(run), ending);
}

int capture_status(const Capture& run, const std::vector<std::string>& allow) {
    const auto allowed = [&](const capture::ProgramFinding& found) { return is_allowed(found.finding, allow); };
    if (!std::ranges::all_of(run.findings, allowed)) return 1;
    if (run.ending.is_not_judged()) return status_unsupported;
    if (run.ending.kind != Ending::Kind::Exited) return 1;
    return gpu_launches_text(run).empty() ? 0 : status_unsupported;
}

Action add_capture(Parser& parser) { return action_of(parser, add_capture_options, capture_program); }

}  // namespace gridlens::cli
