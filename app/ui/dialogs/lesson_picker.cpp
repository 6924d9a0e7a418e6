#include "app/ui/dialogs/lesson_picker.h"

#include <fmt/format.h>

#include "app/run/lessons.h"
#include "app/ui/work/lesson_step.h"

namespace gridlens::ui {

constexpr float least_card_width = 160, thumbnail_shape = 0.5F;

void LessonPicker::follow_thumbnails(u32 width, u32 height) {
    if (cards_.empty()) {
        for (const run::Lesson& lesson : run::lessons())
            cards_.push_back({lesson.id, std::make_shared<scene::Scene>(run::lesson_scene(lesson))});
    }
    const picture::Theme& theme = ui_.theme;
    const bool stale = std::exchange(thumbnail_width_, width) != width || theme_ != theme;
    theme_ = theme;
    for (Card& card : cards_) {
        if (stale || (!card.tried && !card.task)) {
            card.tried = false;
            card.task = std::make_unique<Future<cairo::Thumbnail>>(queue_, [=, scene = card.scene](Control& control) {
                return std::make_shared<cairo::Thumbnail>(cairo::thumbnail_of(scene, width, height, theme, control));
            });
        }
        if (!card.task || !card.task->wait({})) continue;
        // Without its picture, a lesson can still be chosen; opening it says what is wrong.
        if (const auto made = card.task->value())
            card.texture = render::make_texture(render::pixel_format, made->width, made->height, made->pixels.data());
        card.task.reset();
        card.tried = true;
    }
}

void LessonPicker::draw_card(std::size_t number, std::optional<std::size_t> open_lesson, Rect rect,
                             float thumbnail_height) {
    const Card& card = cards_[number];
    ImGui::SetCursorScreenPos({rect.left, rect.top});
    if (open_lesson.value_or(0) == number) start_here();
    const bool chosen =
        ImGui::InvisibleButton(card.id.c_str(), {rect.width(), rect.height()}, ImGuiButtonFlags_EnableNav);
    if (ImGui::GetIO().NavVisible ? ImGui::IsItemFocused() : ImGui::IsItemHovered()) described_ = number;
    const bool lit = described_ == number;

    ui_.fill(rect, lit ? ui_.theme.highlight : ui_.theme.panel, ui_.px(6));
    const Rect whole = rect, image = rect.cut_top(thumbnail_height);
    ui_.fill(image, ui_.theme.paper);
    if (card.texture.name() != 0)
        ImGui::GetWindowDrawList()->AddImage(ImTextureID{card.texture.name()}, {image.left, image.top},
                                             {image.right, image.bottom});
    ui_.fill(whole, {}, ui_.px(3), lit || open_lesson == number ? ui_.theme.accent : ui_.theme.border);
    rect = rect.inset(ui_.px(3));
    picture::Drawing drawing = {picture::Clip{whole}};
    picture::flow(drawing, ui_.style,
                  {{fmt::format("{} ", number + 1), Font::TextBold, ui_.theme.accent}, ui_.plain(card.scene->title)},
                  ui_.text_size(12), {rect.left + ui_.px(3), rect.top}, rect.width() - ui_.px(5));
    drawing.emplace_back(picture::Unclip{});
    ui_.paint(drawing);

    const bool by_number =
        number < 9 && ImGui::IsKeyPressed(static_cast<ImGuiKey>(ImGuiKey_1 + static_cast<int>(number)));
    if (chosen || by_number) submit([&] { opener_.open(card.id); });
}

void LessonPicker::follow() {
    if (is_open()) return;
    for (Card& card : cards_) card.task.reset();
}

void LessonPicker::draw() {
    const Point corner = point_of(ImGui::GetCursorScreenPos());
    const float width = ImGui::GetContentRegionAvail().x, gap = ui_.whole_px(8);
    const auto across =
        std::max<std::size_t>(static_cast<std::size_t>((width + gap) / (ui_.px(least_card_width) + gap)), 1);
    const float pitch = std::floor((width + gap) / static_cast<float>(across)),
                card_width = std::max(pitch - gap, 16.0F);
    const float image = std::round(card_width * thumbnail_shape), topic = std::round(ui_.text_size(12) * 1.9F);
    const float card_height = image + std::round(ui_.text_size(12) * 2 * picture::line_spacing + ui_.px(6));
    follow_thumbnails(static_cast<u32>(card_width), static_cast<u32>(image));
    const std::optional<std::size_t> open_lesson = lesson_number(*document_.scene());

    Rect area = {corner.x, corner.y, corner.x + width, corner.y + 1e6F};
    Rect top = area.cut_top(ui_.whole_px(27));
    top.cut_right(ui_.px(34));  // for the button that closes the dialog
    if (ui_.button_right(top, 0, "Glossary", "Look a word up (Ctrl+G)") ||
        ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_G))
        glossary_.open();
    ui_.label(top.cut_left(ui_.px(76)), ui_.bold("Lessons"), 16);
    top.cut_right(gap);
    ui_.label(top, ui_.plain(cards_.at(described_).scene->summary), 14);

    for (std::size_t first = 0; first < cards_.size(); first += across) {
        const Rect names = area.cut_top(topic + gap / 2), row = area.cut_top(card_height);
        const std::size_t end = std::min(first + across, cards_.size());
        const auto left_of = [&](std::size_t number) { return row.left + pitch * static_cast<float>(number - first); };
        for (std::size_t from = first, to = first; from < end; from = to) {
            const std::string& name = cards_[from].scene->topic;
            while (to < end && cards_[to].scene->topic == name) ++to;
            Rect span = {left_of(from), names.top + gap / 2, left_of(to) - gap, names.bottom};
            if (from == 0 || cards_[from - 1].scene->topic != name) {
                ui_.label(span, {name, Font::TextBold, ui_.theme.muted}, 12);
                span.cut_left(ui_.text_width(name, Font::TextBold, 12) + gap);
            }
            ui_.fill({span.left, span.centre().y, span.right, span.centre().y + 1}, ui_.theme.border);
        }
        for (std::size_t number = first; number < end; ++number)
            draw_card(number, open_lesson, {left_of(number), row.top, left_of(number) + card_width, row.bottom}, image);
    }
    ImGui::SetCursorScreenPos({area.left, area.top - 1});
    ImGui::Dummy({width, 1});
}

}  // namespace gridlens::ui
