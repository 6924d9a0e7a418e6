// The dialog that edits a scene's sliders, buffers and launches. Nothing changes until the user applies the draft, and
// what was typed stays if the dialog is closed before that.
#pragma once

#include "app/document/document.h"
#include "app/guess/proposal.h"
#include "app/guess/setup_edit.h"
#include "app/ui/widgets/dialog.h"
#include "gpu/base/task.h"

namespace gridlens::ui {

class SetupDialog : public Dialog {
public:
    SetupDialog(DialogHost& host, document::Document& document) : Dialog(host, "setup", 1040), document_(document) {}

    /// What is wrong with the draft.
    const std::optional<guess::SetupProblem>& problem() const { return problem_; }
    /// Whether the dialog is waiting for work in the background.
    bool busy() const { return proposing_ || (is_open() && kernels_.task() != nullptr); }

    /// Makes a dropped picture the fill of the buffer under the pointer. Throws BadInput if there is none.
    void take_picture(const std::filesystem::path& file);

private:
    using Part = guess::SetupProblem::Part;

    void draw() override;
    void follow_document();
    void draw_sliders();
    void draw_buffers();
    void draw_launches();
    template <class Row, class Draw>
    void draw_rows(Part part, std::vector<Row>& list, const Draw& draw_row,
                   const std::function<void(Row&)>& draw_below = {});
    void fill_menu(scene::BufferDraft& buffer);
    void fill_field(scene::BufferDraft& buffer);
    void name_field(std::string& value);
    void kernel_menu(const char* id, const std::string& shown, std::size_t place);
    void argument_fields(scene::LaunchDraft& launch);
    void complain(Part part, std::size_t row);

    document::Document& document_;
    std::shared_ptr<const scene::Scene> scene_;
    scene::Draft original_, draft_;  ///< that scene's, and what the fields hold
    std::string old_name_;           ///< of the slider or buffer that is being renamed
    std::optional<std::size_t> pointed_buffer_;
    std::map<std::string, std::string> picture_errors_;  ///< why a typed name gave no picture
    std::array<float, 3> heights_{};  ///< of the parts in the last frame; a change takes a few frames to settle

    const guess::Compiled* compiled_ = nullptr;  ///< null until the code has compiled
    std::optional<guess::SetupProblem> problem_;
    std::optional<std::pair<scene::Draft, const guess::Compiled*>> judged_;  ///< what `problem_` is about

    TaskQueue queue_{wake_window};
    Latest<std::shared_ptr<const scene::Scene>, guess::Compiled> kernels_;
    std::unique_ptr<Future<scene::Draft>> proposing_;  ///< gives the draft with a launch of the chosen kernel
};

}  // namespace gridlens::ui
