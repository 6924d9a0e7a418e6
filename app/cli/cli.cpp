#include "app/cli/cli.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/cli/subcommands.h"
#include "app/document/lessons.h"

namespace gridlens::cli {
namespace {

constexpr int status_bad_input = 2, status_unsupported = 3;

constexpr const char* scene_help = "A scene file, a .cu file with a kernel, or a lesson's id";

void add_setup_options(CLI::App& app, document::SceneChoice& scene) {
    app.add_option("--set", scene.set, "Set a slider or a switch")->type_name("NAME=VALUE")->allow_extra_args(false);
    app.add_option("--grid", scene.grid, "Round the grid, or set it by hand")->type_name("up|down|X,Y,Z");
    app.add_option("--pin", scene.pin, "Start from this pinned state, counted from 1")->type_name("N");
    app.add_option("--launch", scene.launch, "Show this launch, counted from 0")->type_name("N");
}

void add_allow_option(CLI::App& app, std::vector<std::string>& kinds) {
    app.add_option("--allow", kinds, "Exit with 0 despite this kind of finding")
        ->type_name("KIND")
        ->delimiter(',')
        ->allow_extra_args(false);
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

void add_scene_options(CLI::App& app, document::SceneChoice& scene, document::EngineChoice& engine) {
    add_setup_options(app, scene);
    app.add_option("--block", scene.block, "Select a thread of this block")->type_name("X,Y,Z");
    app.add_option("--thread", scene.thread, "Select the thread with this threadIdx")->type_name("X,Y,Z");
    const auto choose = [&engine](const std::string& word) {
        using enum document::EngineChoice;
        engine = word == "gpu" ? Gpu : word == "cpu" ? Cpu : Auto;
    };
    app.add_option_function<std::string>("--engine", choose, "What runs the kernel")
        ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
}

void add_figure_options(CLI::App& app, FigureOptions& options) {
    app.add_option("scene", options.scene.name, scene_help)->required();
    app.add_option("-o,--output", options.file, "The .png, .svg or .pdf file to write")->type_name("FILE")->required();
    add_scene_options(app, options.scene, options.engine);
    app.add_option("--size", options.size, "In pixels, up to 8192 a side")->type_name("WxH");
    app.add_option("--aspect", options.aspect, "The figure's shape")->check(CLI::IsMember({"16:9", "4:3", "tight"}));
    app.add_option("--steps", options.steps, "A page for each step, or with lesson for each pin")
        ->check(CLI::IsMember({"launch", "block", "warp", "line", "lesson"}));
    app.add_option("--parts", options.parts, "What to draw, with commas between")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"threads", "memory", "code", "arithmetic", "legend", "caption"}));
    app.add_option("--caption", options.caption, "In place of the scene's caption");
    app.add_option("--theme", options.theme, "The colours")->check(CLI::IsMember({"light", "dark", "contrast"}));
    app.add_flag("--colour-blind", options.colour_blind, "Use the colour-blind-safe hues");
    app.add_flag("--transparent", options.transparent, "Leave the background clear");
}

int dispatch(std::vector<std::string> arguments, const Desktop& desktop, std::ostream& out, std::ostream& err) {
    CLI::App app("Gridlens shows which CUDA thread touches which element. With no subcommand it opens the window.",
                 "gridlens");
    app.set_version_flag("--version", "gridlens " GRIDLENS_VERSION);
    app.require_subcommand(0, 1);
    document::LaunchOptions window = {.scene = {.name = std::string(document::opening_lesson)}};
    std::string window_size;
    app.add_option("scene", window.scene.name, "A scene file, a figure that carries one, a .cu file, or a lesson's id");
    add_scene_options(app, window.scene, window.engine);
    app.add_flag("!--no-interop", window.interop, "Copy the GPU's record through the host");
    app.add_option("--window", window_size, "The window's size in pixels")->type_name("WxH");

    InspectOptions inspect_options;
    CLI::App* inspect_app = app.add_subcommand("inspect", "Run a scene and report on its threads and findings");
    inspect_app->add_option("scene", inspect_options.scene.name, scene_help)->required();
    add_scene_options(*inspect_app, inspect_options.scene, inspect_options.engine);
    add_allow_option(*inspect_app, inspect_options.allow);
    SweepOptions sweep_options;
    CLI::App* sweep_app = app.add_subcommand("sweep", "Run a scene over ranges of its sliders, and say where it fails");
    add_sweep_options(*sweep_app, sweep_options);
    FigureOptions figure_options;
    CLI::App* figure_app = app.add_subcommand("figure", "Draw a scene for a slide");
    add_figure_options(*figure_app, figure_options);
    CLI::App* lessons_app = app.add_subcommand("lessons", "List the built-in lessons");
    CLI::App* doctor_app =
        app.add_subcommand("doctor", "Say what was found on this computer, and which engine will run");

    Output output = {out};
    for (CLI::App* subcommand : {inspect_app, sweep_app, figure_app, lessons_app, doctor_app}) {
        subcommand->add_option("--report", output.report, "Write JSON to this file; - is the standard output")
            ->type_name("FILE");
    }
    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0) return app.exit(error, out, out);
        throw BadInput(std::string(error.what()) + "; see gridlens --help");
    }
    if (!app.get_subcommands().empty() && !app.parse_order().empty()) {
        for (const CLI::Option* option : app.get_options()) {
            if (option->count() > 0) throw BadInput(option->get_name() + " stands before the subcommand; put it after");
        }
    }
    for (auto* choice : {&window.scene, &inspect_options.scene, &sweep_options.scene, &figure_options.scene})
        choice->tell = [&](const std::string& text) { (output.report == "-" ? err : out) << text << std::flush; };
    if (*inspect_app) return inspect(inspect_options, output);
    if (*sweep_app) return sweep(sweep_options, output);
    if (*figure_app) return figure(figure_options, output);
    if (*lessons_app) return lessons(output);
    if (*doctor_app) return doctor(desktop, output);
    if (!window_size.empty()) std::tie(window.width, window.height) = parse_size("--window", window_size);
    desktop.open_window(window);
    return 0;
}

}  // namespace

int run(std::vector<std::string> arguments, const Desktop& desktop, std::ostream& out, std::ostream& err) {
    try {
        return dispatch(std::move(arguments), desktop, out, err);
    } catch (const std::bad_alloc&) {
        err << "gridlens: this computer ran out of memory\n";
        return status_unsupported;
    } catch (const std::exception& error) {
        err << "gridlens: " << error.what() << '\n';
        return dynamic_cast<const Unsupported*>(&error) != nullptr ? status_unsupported : status_bad_input;
    }
}

}  // namespace gridlens::cli
