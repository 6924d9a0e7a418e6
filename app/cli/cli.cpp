#include "app/cli/cli.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/nvcc_options.h"
#include "app/cli/options.h"
#include "app/run/lessons.h"
#include "gpu/base/lookalikes.h"
#include "gpu/base/utf8.h"
#include "gpu/compile/failure.h"

namespace gridlens::cli {
namespace {

struct Subcommand {
    const char *name, *description;
    Action (*add)(Parser&);
};

constexpr std::array<Subcommand, 9> all_subcommands = {
    {{"inspect", "Run a scene and report on its threads and findings", add_inspect},
     {"sweep", "Run a scene over ranges of its sliders, and say where it fails", add_sweep},
     {"figure", "Draw a scene for a slide", add_figure},
     {"page", "Write one HTML file in which a browser runs the scenes", add_page},
     {"capture", "Run a whole program, and report on every launch", add_capture},
     {"check", "Run and grade a folder of programs", add_check},
     {"occupancy", "Say how many blocks fit on an SM, and what runs out", add_occupancy},
     {"lessons", "List the built-in lessons, copy one, or check some", add_lessons},
     {"doctor", "Say what was found on this computer, and which engine will run", add_doctor}}};

bool names_file(const std::string& argument) {
    std::error_code ignored;
    return std::filesystem::exists(argument, ignored);
}

/// Names the first argument that is none of `options` but starts as one does. Empty if there is none.
std::string unknown_option_text(const std::vector<std::string>& arguments, const std::vector<std::string>& options) {
    for (const std::string& argument : arguments) {
        if (argument == "--") break;
        const std::string name = argument.substr(0, argument.find('='));
        if (!name.starts_with('-') || name.size() < 3 || std::ranges::count(options, name) != 0) continue;
        if (names_file(argument)) return fmt::format("{0} reads as an option: write ./{0} for the file", argument);
        if (name.starts_with("--"))
            return fmt::format("there is no option {}{}", name, scene::suggestion(name, options));
    }
    return {};
}

/// Where `message` quotes an argument's character that is from a slide, a line that names it. Otherwise empty.
std::string pasted_argument_text(const std::vector<std::string>& arguments, std::string_view message) {
    for (const std::string& argument : arguments) {
        for (const char32_t character : decode_utf8(names_file(argument) ? "" : argument)) {
            const std::string spelled = encode_utf8(character), found = lookalike_in(spelled);
            if (found.empty() || message.find(spelled) == std::string_view::npos) continue;
            return message.find(found) != std::string_view::npos ? "" : fmt::format("{} has {}.\n", argument, found);
        }
    }
    return {};
}

/// Takes what follows "--" out of a command that runs a program.
std::vector<std::string> take_program_arguments(std::vector<std::string>& arguments) {
    const auto dashes = std::ranges::find(arguments, "--");
    if (dashes == arguments.end() || (arguments[0] != "capture" && arguments[0] != "check")) return {};
    std::vector<std::string> taken(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
    return taken;
}

/// The parser's own words do not say what was probably meant.
std::string usage_complaint(Parser& parser, const std::vector<std::string>& arguments, const CLI::ParseError& error) {
    const std::vector<Parser*> chosen = parser.get_subcommands();
    std::vector<std::string> options, subcommands;
    for (const CLI::Option* option : (chosen.empty() ? parser : *chosen[0]).get_options()) {
        if (option->get_group().empty()) continue;  // it is hidden
        for (const std::string& name : option->get_lnames()) options.push_back("--" + name);
    }
    for (const Parser* subcommand : parser.get_subcommands({})) subcommands.push_back(subcommand->get_name());
    if (chosen.empty() && arguments.size() > 1 && !arguments[0].starts_with('-') && !arguments[1].starts_with('-')) {
        const std::string meant = scene::suggestion(arguments[0], subcommands);
        if (meant.ends_with('?')) return "there is no subcommand " + arguments[0] + meant;
    }
    const std::string unknown = unknown_option_text(arguments, options);
    return unknown.empty() ? std::string(error.what()) + "; see gridlens --help" : unknown;
}

int dispatch(std::vector<std::string> arguments, const Desktop& desktop, std::ostream& out, std::ostream& err) {
    Parser parser("Gridlens shows which CUDA thread touches which element. With no subcommand it opens the window.",
                  "gridlens");
    parser.set_version_flag("--version", "gridlens " GRIDLENS_VERSION);
    parser.require_subcommand(0, 1);
    native::LaunchOptions window = {.scene = {.name = std::string(run::opening_lesson)}};
    std::string window_size;
    parser.add_option("scene", window.scene.name,
                      "A scene file, a figure that carries one, a .cu file, or a lesson's id");
    add_scene_options(parser, window.scene, window.engine);
    add_view_options(parser, window.scene);
    parser.add_flag("!--no-interop", window.interop, "Copy the GPU's record through the host");
    parser.add_option("--window", window_size, "The window's size in pixels")->type_name("WxH");

    Invocation call = {desktop, out, err, {}, take_program_arguments(arguments)};
    std::map<const Parser*, Action> actions;
    for (const Subcommand& subcommand : all_subcommands) {
        Parser* const own = parser.add_subcommand(subcommand.name, subcommand.description);
        actions[own] = subcommand.add(*own);
        own->add_option("--report", call.report, "Write JSON to this file; - is the standard output")
            ->type_name("FILE");
        if (!arguments.empty() && arguments[0] == subcommand.name)
            arguments = with_nvcc_flags_respelled(arguments, *own);
    }
    try {
        parser.parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0) return parser.exit(error, out, out);
        throw BadInput(usage_complaint(parser, arguments, error));
    }
    if (const std::vector<Parser*> chosen = parser.get_subcommands(); !chosen.empty()) {
        for (const CLI::Option* option : parser.get_options()) {
            if (option->count() > 0) throw BadInput(option->get_name() + " stands before the subcommand; put it after");
        }
        call.add_output(call.report, native::FileKind::Report);
        return actions.at(chosen[0])(call);
    }
    window.scene.tell = [&out](const std::string& text) { out << text << std::flush; };
    if (!window_size.empty()) std::tie(window.width, window.height) = parse_size("--window", window_size);
    constexpr u32 largest_window_side = 16384;
    if (std::max(window.width, window.height) > largest_window_side)
        throw Unsupported(fmt::format("--window: the limit is {} pixels a side", largest_window_side));
    window.named = parser.count("scene") > 0;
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
