// Figures from the window: to a file, to the clipboard, or as a screenshot. Each follows `options`, and then says what
// it carries. Failures throw, for the caller to show.
#pragma once

#include "app/cairo/export.h"
#include "app/document/document.h"
#include "app/page_file/choices.h"
#include "app/render/field_painter.h"
#include "app/ui/work/lesson_step.h"
#include "app/ui/work/pictures.h"
#include "gpu/base/task.h"

namespace gridlens::ui {

class Exporter {
public:
    Exporter(document::Document& document, const Pictures& pictures, const LessonStep& step,
             const picture::Theme& theme, Notices& notices)
        : document_(document), pictures_(pictures), step_(step), theme_(theme), notices_(notices) {}

    /// Call it every frame. A figure of the state on the screen waits until the window has `settled`.
    void follow(bool settled);

    /// A single page is the state on the screen. Other sequences are drawn in the background.
    void write(const std::filesystem::path& path, const figure::Sequence& sequence);
    /// The open scene with its pins, as a page for a browser. It is compiled and written in the background.
    void write_page(const std::filesystem::path& path, const page_file::Choices& choices);
    /// The figure of the state on the screen, in at most this many pixels. None until the window has settled.
    std::optional<cairo::Preview> preview(u32 most_width, u32 most_height) const;
    void copy();
    /// Saves the frame that has just been drawn.
    void save_screenshot(const render::Surface& surface, bool shows_code);

    /// Whether a figure is waiting for the window to settle.
    bool waiting() const { return when_settled_ != nullptr; }
    /// Null unless steps are being drawn, or a page is being made.
    const Task* task() const { return task_.get(); }
    void cancel() { task_.reset(); }

    figure::Options options;
    bool bare = false;  ///< it leaves `options` as they are, for when it is turned off again
    /// What the next figure is drawn with.
    figure::Options look() const;

private:
    figure::FigurePage page_on_screen() const;
    std::string figure_on_screen(cairo::Format format, figure::Manifest& manifest) const;

    document::Document& document_;
    const Pictures& pictures_;
    const LessonStep& step_;
    const picture::Theme& theme_;
    Notices& notices_;
    bool settled_ = false;
    Action when_settled_;
    TaskQueue queue_{wake_window};
    std::unique_ptr<Future<std::string>> task_;  ///< gives a message for the user
};

}  // namespace gridlens::ui
