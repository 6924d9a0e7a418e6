// What each subcommand reads and writes, so that native::check_outputs() can judge its outputs before it starts.
#pragma once

#include "app/cli/capture.h"
#include "app/cli/check.h"
#include "app/cli/figure.h"
#include "app/native/outputs.h"

namespace gridlens::cli {

class CommandFiles {
public:
    explicit CommandFiles(const Output& output) { add_output(output.report, native::FileKind::Report); }

    void add(const native::SceneChoice& scene);
    void add(const FigureOptions& options);
    void add(const CaptureOptions& options);
    void add(const CheckOptions& options);
    void add(const LessonsOptions& options);

    /// Throws BadInput.
    void check() const { native::check_outputs(outputs_, inputs_); }

    /// As native::open_scene() and native::open_choice(), but a scene that add() has read is not read again.
    scene::Scene open_scene(const std::string& name);
    std::shared_ptr<const scene::Scene> open(const native::SceneChoice& choice);

private:
    /// An empty name and "-" are no files.
    void add_output(const std::string& name, native::FileKind kind);
    void add_inputs(const native::InputFiles& files);
    void add_scene(const std::string& name);
    void add_arguments(const std::vector<std::string>& arguments);

    std::vector<native::OutputFile> outputs_;
    native::InputFiles inputs_;
    std::map<std::string, scene::Scene> loaded_;  ///< by name
};

}  // namespace gridlens::cli
