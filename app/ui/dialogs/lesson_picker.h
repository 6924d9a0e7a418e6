// The dialog that offers the lessons, each with a picture of its own run.
#pragma once

#include "app/cairo/thumbnail.h"
#include "app/document/document.h"
#include "app/render/gl_objects.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/work_opener.h"
#include "gpu/base/task.h"

namespace gridlens::ui {

class LessonPicker : public Dialog {
public:
    LessonPicker(DialogHost& host, const document::Document& document, WorkOpener& opener, Dialog& glossary)
        : Dialog(host, "lessons", 1230), document_(document), opener_(opener), glossary_(glossary) {}
    /// Call it every frame. Pictures are not made while the dialog is closed, when the lesson needs the processor.
    void follow();

private:
    struct Card {
        std::string id;
        std::shared_ptr<const scene::Scene> scene;
        std::unique_ptr<Future<cairo::Thumbnail>> task;
        render::GlObject texture;
        bool tried = false;  ///< in this theme and at this width
    };

    void draw() override;
    void follow_thumbnails(u32 width, u32 height);
    void draw_card(std::size_t number, std::optional<std::size_t> open_lesson, Rect rect, float thumbnail_height);

    const document::Document& document_;
    WorkOpener& opener_;
    Dialog& glossary_;
    TaskQueue queue_{wake_window};
    std::vector<Card> cards_;  ///< none until the dialog is first opened
    // The theme and the width that the pictures were asked for in.
    picture::Theme theme_;
    u32 thumbnail_width_ = 0;
    std::size_t described_ = 0;
};

}  // namespace gridlens::ui
