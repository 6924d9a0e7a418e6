// Puts the window together: it owns every part, gives each the others that it uses, and runs them in order. No part
// knows of this class.
#pragma once

#include "app/ui/dialogs/caption_dialog.h"
#include "app/ui/dialogs/display_dialog.h"
#include "app/ui/dialogs/export_dialog.h"
#include "app/ui/dialogs/glossary_dialog.h"
#include "app/ui/dialogs/go_to_dialog.h"
#include "app/ui/dialogs/keys_dialog.h"
#include "app/ui/dialogs/lesson_picker.h"
#include "app/ui/dialogs/open_dialog.h"
#include "app/ui/dialogs/run_to_line_dialog.h"
#include "app/ui/dialogs/save_dialog.h"
#include "app/ui/dialogs/setup_dialog.h"
#include "app/ui/dialogs/sweep_dialog.h"
#include "app/ui/dialogs/unsaved_dialog.h"
#include "app/ui/dialogs/view_dialog.h"
#include "app/ui/editor/editor_panel.h"
#include "app/ui/panels/controls_panel.h"
#include "app/ui/panels/inspector.h"
#include "app/ui/panels/lesson_panel.h"
#include "app/ui/panels/pin_strip.h"
#include "app/ui/panels/presenter.h"
#include "app/ui/panels/question_bar.h"
#include "app/ui/panels/stage_panel.h"
#include "app/ui/panels/status_overlay.h"
#include "app/ui/panels/timeline_bar.h"
#include "app/ui/panels/top_bar.h"
#include "app/ui/widgets/desktop.h"

namespace gridlens::test {
class Puppet;
}

namespace gridlens::ui {

/// What a window starts from. After a reset of the graphics driver, it is what the window before had.
struct WindowState {
    document::Document document;
    bool presenting = false, editor_open = false;
    std::string notice;          ///< why the window has opened again
    std::string recovery_error;  ///< why the unsaved work has no recovery copy
};

class App {
public:
    /// Dear ImGui must have its context. The App takes the window's keys and dropped files.
    App(Desktop& desktop, WindowState state, document::Recovery& recovery, run::RunService& service);

    /// Draws frames, and sleeps between them, until the user quits or the graphics driver is reset.
    void run();
    /// Takes the input that has arrived, and draws one frame into the back buffer. A part that fails says so, and the
    /// other parts go on. Without `pixels`, all is done but the painting, which on software GL is most of the work.
    void draw_frame(bool pixels = true);
    /// Call it last. After a reset of the graphics driver, it gives what the next window starts from.
    std::optional<WindowState> close();

    document::Document& document() { return document_; }
    Pictures& pictures() { return pictures_; }

private:
    friend class test::Puppet;

    void follow();
    void take_dropped(const std::string& file);
    bool take_key(const Keystroke& stroke);
    void draw_workspace(Rect area);
    void draw_presentation(Rect area);
    void welcome_code();
    void new_kernel();
    void escape();
    void quit();
    void add_stage_keys();
    void add_work_keys();

    Desktop& desktop_;
    Canvas canvas_;
    Redraw redraw_;
    Notices notices_;
    Widgets ui_{canvas_, notices_, redraw_};
    Keyboard keyboard_;
    Shortcuts keys_;
    std::string dropped_;  ///< a file that was dropped on the window
    bool wants_screenshot_ = false, wants_quit_ = false;
    std::minstd_rand random_{std::random_device()()};  ///< for questions and shuffles

    document::Document document_;
    Display display_{notices_};
    Pictures pictures_;
    LiveView& view_ = pictures_.main;
    WindowHost host_{document_, notices_, redraw_};
    Navigator navigator_{host_, view_};
    Player player_{host_, view_, random_};
    LessonStep step_{document_, pictures_, player_, navigator_, redraw_, random_};
    Autosave autosave_;
    WorkOpener opener_;
    OutsideEdits outside_{document_, autosave_, notices_};
    Exporter exporter_{document_, pictures_, step_, canvas_.style().theme, notices_};
    CodeEditor editor_;
    CodeStatus code_{document_, pictures_, editor_, notices_, redraw_};

    DialogHost dialogs_;
    CaptionDialog pin_dialog_{dialogs_, document_, CaptionDialog::Purpose::NewPin};
    CaptionDialog caption_dialog_{dialogs_, document_, CaptionDialog::Purpose::Edit};
    DisplayDialog display_dialog_{dialogs_, document_, display_};
    ExportDialog export_dialog_{dialogs_, document_, code_, exporter_};
    GlossaryDialog glossary_{dialogs_, opener_};
    GoToDialog go_to_dialog_{dialogs_, navigator_};
    KeysDialog keys_dialog_{dialogs_, keys_};
    LessonPicker lesson_picker_{dialogs_, document_, opener_, glossary_};
    OpenDialog open_dialog_{dialogs_, document_, opener_};
    RunDialog run_dialog_{dialogs_, document_};
    RunToLineDialog line_dialog_{dialogs_, view_.live};
    SaveDialog save_dialog_{dialogs_, document_};
    SetupDialog setup_dialog_{dialogs_, document_};
    SweepDialog sweep_dialog_{dialogs_, document_};
    UnsavedDialog unsaved_dialog_{dialogs_, document_, autosave_, save_dialog_};
    ViewDialog view_dialog_{dialogs_, document_};

    TopBar top_bar_;
    QuestionBar question_bar_{ui_, outside_, autosave_, opener_};
    LessonPanel lesson_panel_;
    PinStrip pin_strip_{ui_, document_, step_, pin_dialog_, caption_dialog_};
    ProgramPanel program_panel_;
    ControlsPanel controls_{ui_, document_, view_, program_panel_, setup_dialog_, sweep_dialog_};
    EditorPanel editor_panel_{ui_, document_, view_, editor_, code_, [this] { new_kernel(); }};
    Inspector inspector_{ui_, document_, view_, navigator_, code_, opener_};
    TimelineBar timeline_{ui_, document_, view_, player_, pin_dialog_};
    StagePanel stage_{ui_, document_, pictures_, navigator_, code_, go_to_dialog_};
    Presenter presenter_{ui_, document_, pictures_, navigator_, step_, display_};
    StatusOverlay status_{ui_, view_, exporter_};
};

}  // namespace gridlens::ui
