// The editor's column: its heading, and the text with what the run and nvcc say about each line.
#pragma once

#include "app/document/document.h"
#include "app/ui/editor/code_editor.h"
#include "app/ui/editor/code_status.h"
#include "app/ui/widgets/widgets.h"
#include "app/ui/work/pictures.h"

namespace gridlens::ui {

class EditorPanel {
public:
    EditorPanel(Widgets& ui, const document::Document& document, const LiveView& view, CodeEditor& editor,
                const CodeStatus& code, Action new_kernel)
        : ui_(ui), document_(document), view_(view), editor_(editor), code_(code), new_kernel_(std::move(new_kernel)) {}

    /// Takes the column from the right of `area`, and gives the part of it that is left under the text.
    Rect draw(Rect& area, bool behind_dialog);

private:
    picture::Run status_text() const;
    void draw_heading(Rect area);
    void draw_text(Rect area);

    Widgets& ui_;
    const document::Document& document_;
    const LiveView& view_;
    CodeEditor& editor_;
    const CodeStatus& code_;
    Action new_kernel_;
    u32 followed_line_ = 0;              ///< the stepped line that was last scrolled to
    float width_share_ = 0.39F;          ///< of the window's width
    std::optional<float> height_share_;  ///< of the column's height; none until the user drags it
};

}  // namespace gridlens::ui
