#include "app/ui/lesson_picker.h"

#include <fmt/format.h>

#include <cmath>

#include "app/cairo/thumbnail.h"
#include "app/run/lessons.h"
#include "app/ui/dialogs.h"
#include "app/ui/files.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

using picture::Font;

constexpr float least_card_width = 160, thumbnail_shape = 0.5F;

void follow_thumbnails(App& app, u32 width, u32 height) {
    LessonPicker& picker = app.picker;
    if (picker.cards.empty()) {
        for (const run::Lesson& lesson : run::lessons()) {
            picker.cards.push_back({lesson.id, std::make_shared<scene::Scene>(run::lesson_scene(lesson))});
        }
    }
    const picture::Theme& theme = app.style().theme;
    const bool stale = std::exchange(picker.width, width) != width || picker.theme != theme;
    picker.theme = theme;
    for (LessonPicker::Card& card : picker.cards) {
        if (stale || (!card.tried && !card.task)) {
            card.tried = false;
            card.task = std::make_unique<Task>(picker.worker, [=, scene = card.scene](Control& control) {
                return std::make_shared<cairo::Thumbnail>(cairo::thumbnail_of(scene, width, height, theme, control));
            });
        }
        if (!card.task || !card.task->wait({})) continue;
        // Without its picture, a lesson can still be chosen; opening it says what is wrong.
        if (const auto made = std::static_pointer_cast<const cairo::Thumbnail>(card.task->value()))
            card.texture = render::make_texture(render::pixel_format, made->width, made->height, made->pixels.data());
        card.task.reset();
        card.tried = true;
    }
}

void draw_lesson_card(App& app, std::size_t number, std::optional<std::size_t> open_lesson, Rect rect,
                      float thumbnail_height) {
    const picture::Style& style = app.style();
    LessonPicker& picker = app.picker;
    const LessonPicker::Card& card = picker.cards[number];
    const bool is_open = open_lesson == number;
    ImGui::SetCursorScreenPos({rect.left, rect.top});
    if (open_lesson.value_or(0) == number) start_here(app);
    const bool chosen =
        ImGui::InvisibleButton(card.id.c_str(), {rect.width(), rect.height()}, ImGuiButtonFlags_EnableNav);
    const bool by_keys = ImGui::GetIO().NavVisible;
    if (by_keys ? ImGui::IsItemFocused() : ImGui::IsItemHovered()) picker.described = number;
    const bool lit = picker.described == number;

    fill(app, rect, lit ? style.theme.highlight : style.theme.panel, style.px(6));
    const Rect whole = rect, image = rect.cut_top(thumbnail_height);
    fill(app, image, style.theme.paper);
    if (card.texture.name() != 0)
        ImGui::GetWindowDrawList()->AddImage(ImTextureID{card.texture.name()}, {image.left, image.top},
                                             {image.right, image.bottom});
    fill(app, whole, {}, style.px(3), lit || is_open ? style.theme.accent : style.theme.border);
    rect = rect.inset(style.px(3));
    picture::Drawing drawing = {picture::Clip{whole}};
    flow(drawing, style,
         {{fmt::format("{} ", number + 1), Font::TextBold, style.theme.accent},
          {card.scene->title, Font::Text, style.theme.ink}},
         style.text_size(12), {rect.left + style.px(3), rect.top}, rect.width() - style.px(5));
    drawing.emplace_back(picture::Unclip{});
    app.canvas.paint(drawing);

    const bool by_number =
        number < 9 && ImGui::IsKeyPressed(static_cast<ImGuiKey>(ImGuiKey_1 + static_cast<int>(number)));
    if (chosen || by_number) submit(app, [&] { open(app, card.id); });
}

}  // namespace

void follow_picker(App& app) {
    if (app.dialog.kind == Dialog::Lessons) return;
    for (LessonPicker::Card& card : app.picker.cards) card.task.reset();
}

void lesson_picker_body(App& app) {
    const picture::Style& style = app.style();
    const Point corner = point_of(ImGui::GetCursorScreenPos());
    const float width = ImGui::GetContentRegionAvail().x, gap = std::round(style.px(8));
    const auto across =
        std::max<std::size_t>(static_cast<std::size_t>((width + gap) / (style.px(least_card_width) + gap)), 1);
    const float pitch = std::floor((width + gap) / static_cast<float>(across)),
                card_width = std::max(pitch - gap, 16.0F);
    const float image = std::round(card_width * thumbnail_shape), topic = std::round(style.text_size(12) * 1.9F);
    const float card_height = image + std::round(style.text_size(12) * 2 * picture::line_spacing + style.px(6));
    follow_thumbnails(app, static_cast<u32>(card_width), static_cast<u32>(image));
    const std::vector<LessonPicker::Card>& cards = app.picker.cards;
    const std::optional<std::size_t> open_lesson = lesson_number(app);

    Rect area = {corner.x, corner.y, corner.x + width, corner.y + 1e6F};
    Rect top = area.cut_top(std::round(style.px(27)));
    top.cut_right(style.px(34));  // for the button that closes it
    if (button(app, top.cut_right(button_width(app, "Glossary")), "Glossary", "Look a word up (Ctrl+G)") ||
        ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_G))
        app.open_dialog(Dialog::Glossary);
    label(app, top.cut_left(style.px(76)), {"Lessons", Font::TextBold, style.theme.ink}, 16);
    top.cut_right(gap);
    label(app, top, {cards.at(app.picker.described).scene->summary, Font::Text, style.theme.ink}, 14);

    for (std::size_t first = 0; first < cards.size(); first += across) {
        const Rect names = area.cut_top(topic + gap / 2), row = area.cut_top(card_height);
        const std::size_t end = std::min(first + across, cards.size());
        const auto left_of = [&](std::size_t number) { return row.left + pitch * static_cast<float>(number - first); };
        for (std::size_t from = first, to = first; from < end; from = to) {
            const std::string& name = cards[from].scene->topic;
            while (to < end && cards[to].scene->topic == name) ++to;
            Rect span = {left_of(from), names.top + gap / 2, left_of(to) - gap, names.bottom};
            if (from == 0 || cards[from - 1].scene->topic != name) {
                label(app, span, {name, Font::TextBold, style.theme.muted}, 12);
                span.cut_left(style.width(name, Font::TextBold, style.text_size(12)) + gap);
            }
            fill(app, {span.left, span.centre().y, span.right, span.centre().y + 1}, style.theme.border);
        }
        for (std::size_t number = first; number < end; ++number)
            draw_lesson_card(app, number, open_lesson,
                             {left_of(number), row.top, left_of(number) + card_width, row.bottom}, image);
    }
    ImGui::SetCursorScreenPos({area.left, area.top - 1});
    ImGui::Dummy({width, 1});
}

}  // namespace gridlens::ui
