// The editor's text with its gutter, and the mouse in it. Only the lines in view are drawn.
#pragma once

#include <map>

#include "app/ui/editor/code_editor.h"
#include "app/ui/widgets/widgets.h"

namespace gridlens::ui {

/// What is shown on a line of the code besides its text.
struct LineMark {
    picture::Colour colour, wash;  ///< of an error or a finding
    bool underlined = false, stepped = false;
    bool dim = false;  ///< the line is not compiled
    std::string tip, count;
};

/// By line, from 1.
using LineMarks = std::map<u32, LineMark>;

class TextView {
public:
    TextView(Widgets& ui, CodeEditor& editor) : ui_(ui), editor_(editor) {}
    void draw(Rect area, const LineMarks& marks);

private:
    Widgets& ui_;
    CodeEditor& editor_;
    u32 followed_line_ = 0;  ///< the stepped line that was last scrolled to
};

}  // namespace gridlens::ui
