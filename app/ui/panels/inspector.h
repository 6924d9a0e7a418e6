// The right panel: the code, the selected thread or the block in flight, and the findings.
#pragma once

#include "app/document/document.h"
#include "app/ui/editor/code_status.h"
#include "app/ui/panels/guessed_sizes.h"
#include "app/ui/work/pictures.h"
#include "app/ui/work/work_opener.h"

namespace gridlens::ui {

class Inspector {
public:
    Inspector(Widgets& ui, document::Document& document, LiveView& view, Navigator& navigator, CodeStatus& code,
              WorkOpener& opener)
        : ui_(ui),
          document_(document),
          view_(view),
          navigator_(navigator),
          code_(code),
          opener_(opener),
          sizes_(ui, document) {}
    /// Under the editor, the code is left out, and nvcc's errors take the place of everything else.
    void draw(Rect area, bool under_editor);
    /// Draws the verdict alone, on one line, where there is no room for the rest.
    void draw_verdict(Rect area);

private:
    u32 draw_parts(Rect& area);
    void draw_kernel(Rect& area, float panel_height);
    void draw_selection(Rect& area);
    void draw_findings(Rect& area);
    void draw_errors(Rect& area);
    void draw_remarks(Rect& area);
    void draw_output(Rect& area);

    Widgets& ui_;
    const document::Document& document_;
    LiveView& view_;
    Navigator& navigator_;
    CodeStatus& code_;
    WorkOpener& opener_;
    GuessedSizes sizes_;
    std::pair<u32, float> followed_;  ///< the line that long code last scrolled to, and the height that the code had
};

}  // namespace gridlens::ui
