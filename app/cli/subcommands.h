// Each subcommand is one file, which defines one of the functions at the end of this header.
#pragma once

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "app/cli/progress.h"
#include "app/native/outputs.h"
#include "gpu/platform/interrupt.h"

namespace gridlens::cli {

inline constexpr int status_bad_input = 2, status_unsupported = 3;

using Json = nlohmann::ordered_json;
using Parser = CLI::App;  ///< of the whole command line, or of one subcommand

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// One use of the command line: where its answer goes, and the files that it reads and writes.
struct Invocation {
    const Desktop& desktop;
    std::ostream &out, &err;
    std::string report;  ///< the file for the JSON; "-" puts the JSON on `out`, in place of the text
    std::vector<std::string> program_arguments;  ///< what followed "--"
    std::vector<native::OutputFile> outputs;
    native::InputFiles inputs;
    bool checked = false;  ///< whether check_files() has passed

    Control control;
    std::optional<Interrupt> interrupt;
    ProgressDisplay progress{desktop.terminal, control};

    /// Gives `control`, whose progress a terminal shows until give() is called.
    Control& begin_work(WorkTitle title);
    /// As begin_work(), for running the scene's launches.
    Control& begin_running(const scene::Scene& scene);

    /// An empty name and "-" are no files.
    void add_output(const std::string& name, native::FileKind kind);
    void add_inputs(const native::InputFiles& files);
    /// Throws BadInput if an output must not be written. Call this before any long work.
    void check_files();

    /// Opens a scene, and checks the outputs against the scene's files.
    scene::Scene open_scene(const std::string& name, const native::SourceChoice& source = {});
    /// As open_scene(), with the choice's changes. What Gridlens proposed is printed.
    std::shared_ptr<const scene::Scene> open(native::SceneChoice choice);

    /// Prints `text`, and writes the report with these fields.
    void give(const std::string& text, const Json& fields);
};

/// A whole report: its format, and then the fields.
std::string report_text(const Json& fields);

/// Does a subcommand's work once its options are parsed. Gives the exit status, or throws an Error.
using Action = std::function<int(Invocation&)>;

/// Adds a subcommand's options to `parser`, and gives the action that calls `run` with their values.
template <class Options>
Action action_of(Parser& parser, void (*add_options)(Parser&, Options&), int (*run)(const Options&, Invocation&)) {
    const auto options = std::make_shared<Options>();
    add_options(parser, *options);
    return [options, run](Invocation& call) { return run(*options, call); };
}

Action add_inspect(Parser& parser);
Action add_sweep(Parser& parser);
Action add_figure(Parser& parser);
Action add_page(Parser& parser);
Action add_capture(Parser& parser);
Action add_check(Parser& parser);
Action add_occupancy(Parser& parser);
Action add_lessons(Parser& parser);
Action add_doctor(Parser& parser);

}  // namespace gridlens::cli
