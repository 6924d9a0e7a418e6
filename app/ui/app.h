// What the panels share. Each panel is a function of this, in a file of its own.
#pragma once

#include <random>

#include "app/document/document.h"
#include "app/document/recovery.h"
#include "app/figure/figure.h"
#include "app/picture/stage.h"
#include "app/run/live_frame.h"
#include "app/ui/canvas.h"
#include "app/ui/editor.h"
#include "app/ui/guessed_sizes.h"
#include "app/ui/lesson.h"
#include "app/ui/lesson_picker.h"
#include "app/ui/program.h"
#include "app/ui/settings.h"
#include "app/ui/setup_dialog.h"
#include "app/ui/sweep_dialog.h"
#include "app/views/live_diagram.h"

namespace gridlens::ui {

using picture::Point;
using picture::Rect;

enum class Dialog : u8 {
    None,
    Lessons,
    Open,
    SaveAs,
    Export,
    Pin,
    Caption,
    GoTo,
    RunToLine,
    View,
    Keys,
    Setup,
    Sweep,
    Run,
    Subject,
    Glossary,
    Unsaved
};

enum class PaneKind : u8 { Threads, Memory };

/// One of the two states that can be on the stage.
struct Side {
    Side(run::RunService& service, const std::function<void()>& wake) : live(service), exhibit(wake) {}

    bool settled() const { return live.settled() && exhibit.settled(); }

    run::LiveFrame live;
    views::LiveDiagram exhibit;
    picture::Stage stage;  ///< as its cameras say, from the last frame
    picture::Stage shown;  ///< as it was drawn, on its way there
    std::optional<scene::Selection> pointed;
    bool reveal = false;           ///< bring the selection into view once its frame is ready
    bool reveal_closely = false;   ///< and zoom in until cells have labels
    Point lanes_room;              ///< the width that the lanes were last given, and the most height they took at it
    bool stepped = false;          ///< the time was last changed by a step, and not by showing a pin
    std::optional<Tick> followed;  ///< the last tick that was brought into view
};

struct Notice {
    std::string text;
    bool is_error = false;
    double until = 0;
};

struct Player {
    bool playing = false;
    int speed = 2;
    double last_step = 0;
};

/// The number entries, which Tab walks through.
struct Entries {
    int drawn = 0, active = -1, wanted = -1;
    int first = 0;     ///< where Tab starts
    int tab = 0;       ///< 1 for Tab in this frame, -1 for Shift+Tab
    std::string text;  ///< of the active one
};

/// The frames that Dear ImGui may take to move the keyboard to another field.
inline constexpr int focus_frames = 4;

/// A key with its modifiers, and the character that it types.
struct Keystroke {
    int chord = 0;
    char32_t character = 0;
    bool repeated = false;
};

struct DialogState {
    Dialog kind = Dialog::None;
    std::string text, error;
    bool fresh = false;              ///< its first control takes the keyboard in this frame
    bool refocus = false;            ///< and in the next
    bool has_list = false;           ///< one of its drop-down lists is open
    std::string confirmed;           ///< the file that the user has been told exists
    std::filesystem::path folder;    ///< that a file dialog last listed
    std::vector<std::string> names;  ///< and what it offers of it
};

/// The visible part of something that takes the mouse.
struct Target {
    std::string name;
    u32 id = 0;  ///< Dear ImGui's
    Rect rect;
};

struct ExportChoice {
    figure::Options options;
    figure::Steps steps = figure::Steps::None;
    std::string file;
};

struct App {
    App(document::Document opened, document::Recovery& unsaved, run::RunService& service,
        const std::function<void()>& wake);

    document::Document document;
    Side main, beside;
    u64 followed = 0;  ///< the identity of the work that they show
    Canvas canvas;

    Editor editor;
    ProgramRun program;
    Settings settings;
    float most_zoom = Settings::largest_zoom;  ///< at which the panels still fit the window
    bool presenting = false;
    bool presents_code = true;
    PaneKind active_pane = PaneKind::Threads;  ///< the one that keys zoom and pan
    bool pointer_live = false;                 ///< the mouse has moved since the last key
    std::size_t next_finding = 0;              ///< one more than that which the user last went to
    Player player;
    Entries entries;
    std::deque<Keystroke> keystrokes;
    int key_wait = 0;  ///< frames before the next is handled
    DialogState dialog;
    Notice notice;
    std::string defect;                               ///< the latest failure that was Gridlens's own fault
    std::vector<Target> targets;                      ///< of the last frame, so that a test can click as a user does
    std::minstd_rand random{std::random_device()()};  ///< for questions and shuffles

    document::Recovery& recovery;
    u64 kept_revision = 0;
    double kept_at = 0;
    u64 kept_class = 0;      ///< the identity of the work whose unsaved code or pins are in the recovery file
    std::string keep_error;  ///< why the recovery file lacks the unsaved work; empty if it has it
    std::function<void(App&)> after_asking;  ///< what the user asked for, which would lose that work
    std::vector<std::filesystem::path> abandoned;
    std::pair<std::filesystem::path, std::string> offered;  ///< the first of those, and its title

    ExportChoice export_choice;
    std::function<void(App&)> when_settled;  ///< work that needs the finished frame
    Worker export_worker;
    std::unique_ptr<Task> export_task;  ///< gives a message, as a std::string

    LessonPicker picker;
    SetupDialog setup_dialog;
    GuessedSizes guessed_sizes;
    SweepDialog sweep_dialog;
    LessonPanel lesson;

    // For the window's loop.
    std::string dropped;  ///< a file that was dropped on the window
    std::optional<double> wake_at;
    bool wants_screenshot = false, wants_quit = false;

    const picture::Style& style() const { return canvas.style(); }
    scene::State& state() { return document.state(); }
    const scene::Scene& scene() const { return *document.scene(); }
    const run::Frame& frame() const { return main.live.frame(); }
    /// Null before the scene's first good run.
    const run::Outcome* outcome() const { return frame().outcome.get(); }

    /// Asks for another frame within this time; without one, the window sleeps until there is input.
    void wake_in(double seconds);
    void tell(std::string text, bool is_error = false);
    void open_dialog(Dialog kind, std::string text = {});
};

/// On to the next of an enum's `count` values, and round.
template <class Enum>
void cycle(Enum& value, std::size_t count) {
    value = static_cast<Enum>((static_cast<std::size_t>(value) + 1) % count);
}

/// One frame of the whole interface. A part that fails says so, and the other parts go on.
void draw_app(App& app);

}  // namespace gridlens::ui
