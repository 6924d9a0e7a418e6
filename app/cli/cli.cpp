#include "app/cli/cli.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/cli/command_files.h"
#include "app/cli/usage.h"
#include "app/run/lessons.h"
#include "gpu/compile/failure.h"

namespace gridlens::cli {
namespace {

constexpr u32 largest_window_side = 16384;

void add_occupancy_options(CLI::App& app, OccupancyOptions& options) {
    app.add_option("--gpu", options.gpu, "Which GPU, such as t4, a100, rtx4090 or attached")->capture_default_str();
    app.add_option("--block", options.block.threads, "Threads in a block")->check(CLI::Range(1, 1024))->required();
    app.add_option("--registers", options.block.registers, "Of a thread")
        ->check(CLI::Range(0, 255))
        ->capture_default_str();
    app.add_option("--shared", options.block.shared_bytes, "Bytes of shared memory in a block")
        ->check(CLI::Range(0, 1 << 30))
        ->capture_default_str();
}

void add_lessons_options(CLI::App& app, LessonsOptions& options) {
    CLI::Option* check = app.add_flag("--check", options.check, "Run every step, and check what it states and asks");
    app.add_option("lessons", options.names, "The files or ids to check; none for all")->needs(check);
    app.add_option("--seeds", options.seeds, "How many times each question is posed")
        ->check(CLI::Range(1, 100000, ""))
        ->needs(check)
        ->capture_default_str();
    app.add_option("--copy", options.copy, "Write a lesson to a new file, to change it")
        ->type_name("ID FILE")
        ->expected(2)
        ->excludes(check);
}

/// Takes what follows "--" out of a command that runs a program.
std::vector<std::string> take_program_arguments(std::vector<std::string>& arguments) {
    const auto dashes = std::ranges::find(arguments, "--");
    if (dashes == arguments.end() || (arguments[0] != "capture" && arguments[0] != "check")) return {};
    std::vector<std::string> taken(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
    return taken;
}

void add_sweep_options(CLI::App& app, SweepOptions& options) {
    app.add_option("scene", options.scene.name, scene_help)->required();
    app.add_option("--vary", options.vary, "Run every value of this slider or switch, both ends included")
        ->type_name("NAME=FROM..TO")
        ->allow_extra_args(false)
        ->required();
    add_setup_options(app, options.scene);
    add_allow_option(app, options.allow);
}

/// The parser's own words do not say what was probably meant.
std::string usage_complaint(CLI::App& app, const std::vector<std::string>& arguments, const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    std::vector<std::string> options, subcommands;
    for (const CLI::Option* option : (chosen.empty() ? app : *chosen[0]).get_options()) {
        for (const std::string& name : option->get_lnames()) options.push_back("--" + name);
    }
    for (const CLI::App* subcommand : app.get_subcommands({})) subcommands.push_back(subcommand->get_name());
    if (chosen.empty() && arguments.size() > 1 && !arguments[0].starts_with('-') && !arguments[1].starts_with('-')) {
        const std::string meant = scene::suggestion(arguments[0], subcommands);
        if (meant.ends_with('?')) return "there is no subcommand " + arguments[0] + meant;
    }
    const std::string unknown = unknown_option_text(arguments, options);
    return unknown.empty() ? std::string(error.what()) + "; see gridlens --help" : unknown;
}

int dispatch(std::vector<std::string> arguments, const Desktop& desktop, std::ostream& out, std::ostream& err) {
    CLI::App app("Gridlens shows which CUDA thread touches which element. With no subcommand it opens the window.",
                 "gridlens");
    app.set_version_flag("--version", "gridlens " GRIDLENS_VERSION);
    app.require_subcommand(0, 1);
    native::LaunchOptions window = {.scene = {.name = std::string(run::opening_lesson)}};
    std::string window_size;
    app.add_option("scene", window.scene.name, "A scene file, a figure that carries one, a .cu file, or a lesson's id");
    add_scene_options(app, window.scene, window.engine);
    add_view_options(app, window.scene);
    add_measure_option(app, window.scene);
    app.add_flag("!--no-interop", window.interop, "Copy the GPU's record through the host");
    app.add_option("--window", window_size, "The window's size in pixels")->type_name("WxH");

    InspectOptions inspect_options;
    CLI::App* inspect_app = app.add_subcommand("inspect", "Run a scene and report on its threads and findings");
    inspect_app->add_option("scene", inspect_options.scene.name, scene_help)->required();
    add_scene_options(*inspect_app, inspect_options.scene, inspect_options.engine);
    add_allow_option(*inspect_app, inspect_options.allow);
    inspect_app->add_flag("--counters", inspect_options.counters, "Count memory requests, sectors and wavefronts");
    SweepOptions sweep_options;
    CLI::App* sweep_app = app.add_subcommand("sweep", "Run a scene over ranges of its sliders, and say where it fails");
    add_sweep_options(*sweep_app, sweep_options);
    FigureOptions figure_options;
    CLI::App* figure_app = app.add_subcommand("figure", "Draw a scene for a slide");
    add_figure_options(*figure_app, figure_options);
    CaptureOptions capture_options;
    CLI::App* capture_app = app.add_subcommand(
        "capture", "Run a whole program, with its kernels in the simulator, and report on every launch");
    add_capture_options(*capture_app, capture_options);
    CheckOptions check_options;
    CLI::App* check_app = app.add_subcommand("check", "Run and grade a folder of programs");
    add_check_options(*check_app, check_options);
    capture_options.arguments = check_options.arguments = take_program_arguments(arguments);
    OccupancyOptions occupancy_options;
    CLI::App* occupancy_app = app.add_subcommand("occupancy", "Say how many blocks fit on an SM, and what runs out");
    add_occupancy_options(*occupancy_app, occupancy_options);
    LessonsOptions lessons_options;
    CLI::App* lessons_app = app.add_subcommand("lessons", "List the built-in lessons, copy one, or check some");
    add_lessons_options(*lessons_app, lessons_options);
    CLI::App* doctor_app =
        app.add_subcommand("doctor", "Say what was found on this computer, and which engine will run");

    Output output = {out};
    for (CLI::App* subcommand :
         {inspect_app, sweep_app, figure_app, capture_app, check_app, occupancy_app, lessons_app, doctor_app}) {
        subcommand->add_option("--report", output.report, "Write JSON to this file; - is the standard output")
            ->type_name("FILE");
    }
    try {
        app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0) return app.exit(error, out, out);
        throw BadInput(usage_complaint(app, arguments, error));
    }
    if (!app.get_subcommands().empty() && !app.parse_order().empty()) {
        for (const CLI::Option* option : app.get_options()) {
            if (option->count() > 0) throw BadInput(option->get_name() + " stands before the subcommand; put it after");
        }
    }
    for (auto* choice : {&window.scene, &inspect_options.scene, &sweep_options.scene, &figure_options.scene})
        choice->tell = [&](const std::string& text) { (output.report == "-" ? err : out) << text << std::flush; };
    CommandFiles files(output);
    if (*inspect_app) files.add(inspect_options.scene);
    if (*sweep_app) files.add(sweep_options.scene);
    if (*figure_app) files.add(figure_options);
    if (*capture_app) files.add(capture_options);
    if (*check_app) files.add(check_options);
    if (*lessons_app) files.add(lessons_options);
    files.check();
    if (*inspect_app) return inspect(inspect_options, files, output);
    if (*sweep_app) return sweep(sweep_options, files, output);
    if (*figure_app) return figure(figure_options, files, output);
    if (*capture_app) return capture_program(capture_options, output, err);
    if (*check_app) return check_folder(check_options, output);
    if (*occupancy_app) return occupancy(occupancy_options, output);
    if (*lessons_app) return lessons(lessons_options, files, output);
    if (*doctor_app) return doctor(desktop, output);
    if (!window_size.empty()) std::tie(window.width, window.height) = parse_size("--window", window_size);
    if (std::max(window.width, window.height) > largest_window_side)
        throw Unsupported(fmt::format("--window: the limit is {} pixels a side", largest_window_side));
    window.named = app.count("scene") > 0;
    desktop.open_window(window);
    return 0;
}

}  // namespace

int run(const std::vector<std::string>& arguments, const Desktop& desktop, std::ostream& out, std::ostream& err) {
    try {
        return dispatch(arguments, desktop, out, err);
    } catch (const Cancelled&) {
        err << "gridlens: interrupted\n";
        return 130;
    } catch (const std::bad_alloc&) {
        err << "gridlens: this computer ran out of memory\n";
        return status_unsupported;
    } catch (const std::exception& error) {
        err << "gridlens: " << error.what() << '\n' << pasted_argument_text(arguments, error.what());
        const bool is_limit = dynamic_cast<const Unsupported*>(&error) != nullptr ||
                              dynamic_cast<const compile::NestingError*>(&error) != nullptr;
        return is_limit ? status_unsupported : status_bad_input;
    }
}

}  // namespace gridlens::cli
