// The real window in this process, with its input, its clock and its frames in the test's hands.
#pragma once

#include "app/ui/frames.h"
#include "app/ui/keys.h"
#include "tests/support/folders.h"

namespace gridlens::test {

class Puppet {
public:
    Puppet(ui::App& shown, ui::Desktop& desktop);

    /// One frame, this much later than the last. An error of Dear ImGui's or of GL's fails the test.
    void frame(double seconds = 0.001, bool pixels = false);
    /// Whether work in the background has still to reach the picture.
    bool busy() const;
    /// Draws frames until the condition holds; false if that takes longer than `patience`, in real seconds.
    bool wait_for(const std::function<bool()>& condition, double patience = 120);
    /// Draws the frames that the window asks for at once; false if it never stops asking.
    bool rest();
    /// Both of these.
    void settle();

    // Each gives the input, and draws the frames that take it in.
    void press(int chord, char32_t character = 0);
    void type(std::string_view text);
    void move(picture::Point to);
    void button(bool down);
    void click(picture::Point at);
    /// The control whose name starts like this, which must be in sight.
    void click(std::string_view name);
    void wheel(float turns);
    void resize(int width, int height);

    ui::App& app;
    std::string clipboard;
    std::function<void()> before_frame;
    u64 frames = 0;

private:
    ui::Desktop& desktop_;
    double clock_ = 1;
};

/// Opens a file or a lesson in a window whose current, home and temporary folders are all `home`.
void with_puppet(const Scratch& home, const std::string& name, const std::function<void(Puppet&)>& body,
                 native::EngineChoice engine = native::EngineChoice::Cpu);

}  // namespace gridlens::test
