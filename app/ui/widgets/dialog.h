// Modal dialogs, one at a time. All of them work from the keyboard.
#pragma once

#include "app/ui/widgets/keyboard.h"
#include "app/ui/widgets/widgets.h"

namespace gridlens::ui {

class Dialog;

/// Draws the frame of the dialog that is open, and closes that dialog on Esc or a click beside it.
class DialogHost {
public:
    /// `opened` is called whenever a dialog opens.
    DialogHost(Widgets& ui, Keyboard& keyboard, Action opened)
        : ui_(ui), keyboard_(keyboard), opened_(std::move(opened)) {}

    /// Null if no dialog is open.
    const Dialog* current() const { return current_; }
    /// Call it every frame, after the panels.
    void draw();

private:
    friend class Dialog;
    bool close_button();

    Widgets& ui_;
    Keyboard& keyboard_;
    Action opened_;
    Dialog* current_ = nullptr;
    bool refocus_ = false;   ///< the dialog's first control takes the keyboard again in the next frame
    bool has_list_ = false;  ///< one of the dialog's drop-down lists is open
};

class Dialog {
public:
    Dialog(const Dialog&) = delete;
    Dialog& operator=(const Dialog&) = delete;
    virtual ~Dialog() = default;

    /// Shows the dialog in place of any other.
    virtual void open() { show({}); }
    bool is_open() const { return host_.current_ == this; }
    const std::string& name() const { return name_; }
    const std::string& text() const { return text_; }
    const std::string& error() const { return error_; }

protected:
    /// No two dialogs have the same `name`.
    Dialog(DialogHost& host, std::string name, float width = 560)
        : ui_(host.ui_), host_(host), name_(std::move(name)), width_(width) {}

    virtual void draw() = 0;

    void show(std::string text, std::string error = {});
    void close() { host_.current_ = nullptr; }
    /// Gives the keyboard to the item that comes next, when the dialog has just opened.
    void start_here() const;
    /// The field for `text_`, which has the keyboard to begin with. True on Enter.
    bool text_field();
    /// Does the action and closes the dialog; or keeps it open and shows why the action failed, or what it asks for.
    void submit(const Action& action);

    Widgets& ui_;
    std::string text_;
    std::string error_;   ///< shown under the dialog's body
    bool fresh_ = false;  ///< the first control takes the keyboard in this frame

private:
    friend class DialogHost;

    DialogHost& host_;
    std::string name_;
    float width_;
};

}  // namespace gridlens::ui
