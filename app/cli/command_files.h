// What each subcommand reads and writes, so that document::check_outputs() can judge its outputs before it starts.
#pragma once

#include "app/cli/capture.h"
#include "app/cli/check.h"
#include "app/cli/figure.h"
#include "app/document/outputs.h"

namespace gridlens::cli {

class CommandFiles {
public:
    explicit CommandFiles(const Output& output) { add_output(output.report, document::FileKind::Report); }

    void add(const document::SceneChoice& scene);
    void add(const FigureOptions& options);
    void add(const CaptureOptions& options);
    void add(const CheckOptions& options);
    void add(const LessonsOptions& options);

    /// Throws BadInput.
    void check() const { document::check_outputs(outputs_, inputs_); }

private:
    /// An empty name and "-" are no files.
    void add_output(const std::string& name, document::FileKind kind);
    void add_inputs(const document::InputFiles& files);
    void add_scene(const std::string& name);
    void add_arguments(const std::vector<std::string>& arguments);

    std::vector<document::OutputFile> outputs_;
    document::InputFiles inputs_;
};

}  // namespace gridlens::cli
