// A bar that asks what to do about a file that has changed under unsaved edits, or else offers work that an earlier
// window left unsaved.
#pragma once

#include "app/ui/widgets/widgets.h"
#include "app/ui/work/autosave.h"
#include "app/ui/work/outside_edits.h"
#include "app/ui/work/work_opener.h"

namespace gridlens::ui {

class QuestionBar {
public:
    QuestionBar(Widgets& ui, OutsideEdits& outside, Autosave& autosave, WorkOpener& opener)
        : ui_(ui), outside_(outside), autosave_(autosave), opener_(opener) {}
    /// Takes its room from the top of `area`, and none where there is nothing to ask.
    void draw(Rect& area);

private:
    Widgets& ui_;
    OutsideEdits& outside_;
    Autosave& autosave_;
    WorkOpener& opener_;
    std::filesystem::path offered_;  ///< the recovery copy that `title_` is about
    std::string title_;
};

}  // namespace gridlens::ui
