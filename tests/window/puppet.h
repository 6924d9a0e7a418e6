// The real window in this process, with its input, its clock and its frames in the test's hands.
#pragma once

#include "app/native/engine.h"
#include "app/ui/app.h"
#include "tests/support/folders.h"

namespace gridlens::test {

class Puppet {
    ui::App& app_;

public:
    explicit Puppet(ui::App& app);

    /// One frame, this much later than the last. An error of Dear ImGui's or of GL's fails the test.
    void frame(double seconds = 0.001, bool pixels = false);
    /// Whether work in the background has still to reach the picture.
    bool busy() const;
    /// Draws frames until the condition holds; false if that takes longer than `patience`, in real seconds.
    bool wait_for(const std::function<bool()>& condition, double patience = 120);
    /// Draws the frames that the window asks for at once; false if it never stops asking.
    bool rest();
    /// Waits until the window is not busy, and rests.
    void settle();

    // Each gives the input, and draws the frames that take it in.
    void press(int chord, char32_t character = 0);
    void type(std::string_view text);
    void move(picture::Point to);
    void button(bool down);
    void click(picture::Point at);
    /// Clicks the control whose name starts like this, which must be in sight.
    void click(std::string_view name);
    void wheel(float turns);
    void drop(const std::string& file);
    void resize(int width, int height);

    const scene::Scene& scene() const { return *document.scene(); }
    const run::Outcome* outcome() const { return view.outcome(); }
    /// The name of the dialog that is open; empty if none is.
    std::string dialog() const { return dialogs.current() != nullptr ? dialogs.current()->name() : ""; }

    // The parts of the window that tests look at.
    document::Document& document = app_.document_;
    ui::Pictures& pictures = app_.pictures_;
    ui::LiveView& view = pictures.main;
    ui::Widgets& widgets = app_.ui_;
    ui::Notices& notices = app_.notices_;
    ui::Display& display = app_.display_;
    ui::CodeEditor& editor = app_.editor_;
    ui::LessonStep& step = app_.step_;
    ui::Exporter& exporter = app_.exporter_;
    ui::RunDialog& program = app_.run_dialog_;
    ui::SweepDialog& sweep = app_.sweep_dialog_;
    std::minstd_rand& random = app_.random_;
    const ui::CodeStatus& code = app_.code_;
    const ui::Player& player = app_.player_;
    const ui::Autosave& autosave = app_.autosave_;
    const ui::Shortcuts& keys = app_.keys_;
    const ui::DialogHost& dialogs = app_.dialogs_;
    const ui::SetupDialog& setup = app_.setup_dialog_;
    const ui::ExportDialog& export_dialog = app_.export_dialog_;
    const ui::Presenter& presenter = app_.presenter_;
    const ui::PinStrip& pin_strip = app_.pin_strip_;
    const bool& wants_quit = app_.wants_quit_;

    std::string clipboard;
    std::function<void()> before_frame;
    u64 frames = 0;

private:
    double clock_ = 1;
};

/// Opens a file or a lesson in a window whose current, home and temporary folders are all `home`.
void with_puppet(const Scratch& home, const std::string& name, const std::function<void(Puppet&)>& body,
                 native::EngineChoice engine = native::EngineChoice::Cpu);

}  // namespace gridlens::test
