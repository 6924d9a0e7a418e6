// The dialog that offers the lessons, each with a picture of its own run.
#pragma once

#include <memory>
#include <optional>

#include "app/picture/theme.h"
#include "app/render/gl_objects.h"
#include "app/scene/scene.h"
#include "gpu/base/worker.h"

namespace gridlens::ui {

struct App;

inline constexpr float lesson_picker_width = 1230;

struct LessonPicker {
    explicit LessonPicker(const std::function<void()>& wake) : worker(wake) {}

    struct Card {
        std::string id;
        std::shared_ptr<const scene::Scene> scene;
        std::unique_ptr<Task> task;  ///< gives a cairo::Thumbnail
        render::GlObject texture;
        bool tried = false;  ///< in this theme and at this width
    };

    Worker worker;
    std::vector<Card> cards;  ///< none until it is first opened
    /// What the pictures were asked for in.
    picture::Theme theme;
    u32 width = 0;
    std::size_t described = 0;
};

void lesson_picker_body(App& app);
/// Call it every frame. Pictures are not made while the dialog is closed, when the lesson needs the processor.
void follow_picker(App& app);

}  // namespace gridlens::ui
