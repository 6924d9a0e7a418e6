// What has come of the code as it stands: a proposed setup, nvcc's errors, or another reason for having no picture.
#pragma once

#include "app/document/document.h"
#include "app/editor/diagnostics.h"
#include "app/editor/proposer.h"
#include "app/ui/editor/code_editor.h"
#include "app/ui/work/pictures.h"

namespace gridlens::ui {

class CodeStatus {
public:
    CodeStatus(document::Document& document, Pictures& pictures, CodeEditor& editor, Notices& notices, Redraw& redraw)
        : document_(document), pictures_(pictures), editor_(editor), notices_(notices), redraw_(redraw) {}

    /// Call it every frame, after the pictures have followed the document.
    void follow();

    /// Whether a proposal may still come for the code as it is.
    bool proposing() const { return proposer_.busy(); }
    /// Whether the problem and the errors are those of the document's present code.
    bool current() const { return diagnosed_ == document_.scene(); }
    /// Why there is no picture of the code, in full.
    const std::string& problem() const { return problem_; }
    const std::vector<editor::Diagnostic>& errors() const { return errors_; }
    /// The errors' lines in the editor's text, in their order; 0 for an error that has none.
    std::vector<u32> error_lines() const;
    void go_to_error(std::size_t number) { editor_.go_to_line(error_lines().at(number)); }
    void go_to_next_error();

private:
    document::Document& document_;
    Pictures& pictures_;
    CodeEditor& editor_;
    Notices& notices_;
    Redraw& redraw_;
    editor::Proposer proposer_{wake_window};
    std::shared_ptr<const scene::Scene> diagnosed_;  ///< the scene whose lines the errors count
    std::string problem_;
    std::vector<editor::Diagnostic> errors_;
};

}  // namespace gridlens::ui
