// A whole program in the left panel: the button that runs it, how it ended, its calls, and the shape of the buffer in
// view. No other part of the window asks whether the launches come from a program.
#pragma once

#include <set>

#include "app/document/document.h"
#include "app/run/live_frame.h"
#include "app/ui/dialogs/run_dialog.h"
#include "app/ui/work/work_opener.h"
#include "gpu/capture/format/folded_calls.h"

namespace gridlens::ui {

class ProgramPanel {
public:
    /// `adopted` is called when a program's own launches take the place of a scene's.
    ProgramPanel(Widgets& ui, document::Document& document, run::LiveFrame& live, RunDialog& dialog, WorkOpener& opener,
                 Action adopted)
        : ui_(ui), document_(document), live_(live), dialog_(dialog), opener_(opener), adopted_(std::move(adopted)) {}

    /// Call it every frame. It shows a run that has ended.
    void follow();
    /// Asks first, unless the user has run this work before. Stops a run that is under way.
    void run_or_stop();
    /// Opens the shown launch as a scene with sliders.
    void open_launch();

    // Each takes its room from the top of `area`, and none where it has nothing to show.
    void draw_run_button(Rect& area);
    void draw_run(Rect& area, float panel_height);

private:
    /// Null unless the launches are those of a program's run.
    const capture::Capture* last_run() const { return document_.scene()->capture().get(); }
    bool has_program();
    /// One call, or the heading of a library's calls.
    struct CallRow {
        capture::FoldedCalls calls;
        bool is_heading = false;
    };
    void list_calls();
    void draw_heading(const capture::Capture& run, const capture::FoldedCalls& calls, Rect row);
    /// Draws a row's background and its line's number, and leaves `row` its second line. Returns its first line.
    Rect begin_row(Rect& row, capture::FileLine where, bool shown, bool hovered);
    void draw_call(const capture::Capture& run, std::size_t number, Rect row);
    void draw_calls(Rect& area, const capture::Capture& run, float most_height);
    void draw_shape(Rect& area);

    Widgets& ui_;
    document::Document& document_;
    run::LiveFrame& live_;
    RunDialog& dialog_;
    WorkOpener& opener_;
    Action adopted_;
    std::shared_ptr<const scene::Scene> judged_;  ///< the scene that `has_program_` is about
    bool has_program_ = false;
    std::optional<std::size_t> followed_launch_;      ///< the launch that the list of calls last scrolled to
    std::shared_ptr<const capture::Capture> listed_;  ///< the run that `rows_` are of; null when they are out of date
    std::vector<CallRow> rows_;
    std::set<std::size_t> unfolded_;  ///< the first call under each heading that is open
};

}  // namespace gridlens::ui
