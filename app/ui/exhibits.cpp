#include "app/ui/exhibits.h"

#include "app/ui/dialogs.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

using picture::Font;

void show_subject(App& app, scene::Subject subject) {
    scene::Slide& slide = app.document.slide();
    slide.state.view.subject = subject;
    if (slide.beside) slide.beside->view.subject = subject;
}

void take_hotspots(App& app, scene::State& state, const std::vector<views::Hotspot>& hotspots, const Rect& area) {
    const Point mouse = point_of(ImGui::GetIO().MousePos);
    const auto under = std::find_if(hotspots.rbegin(), hotspots.rend(),
                                    [&](const views::Hotspot& hotspot) { return hotspot.rect.contains(mouse); });
    const bool found = under != hotspots.rend();
    const Hit hit = hit_area(app, "exhibit", area, found ? under->tip : "");
    if (!found || !under->choose || !hit.hovered || !app.pointer_live) return;
    fill(app, under->rect.inset(-1), {}, app.style().px(2), app.style().theme.accent);
    if (hit.clicked) attempt(app, [&](App&) { under->choose(state); });
}

/// Off the bottom of `area`.
void draw_measure_button(App& app, Rect& area) {
    const std::string text = "Measure: run this code on my computer";
    Rect row = area.cut_bottom(app.style().px(28));
    area.cut_bottom(app.style().px(6));
    if (button(app, row.cut_left(button_width(app, text)), text,
               "The code will run natively, with your rights. Do this only for code that you trust. (Ctrl+M)"))
        attempt(app, measure_speed);
}

std::optional<i64> listed_choice(App& app, const views::ViewControl& knob, const Rect& rect) {
    for (const std::string& text : knob.choices) app.style().measure(text, Font::Text);
    std::optional<i64> chosen;
    Fonts& fonts = app.canvas.fonts();
    ImGui::PushFont(fonts.face(Font::Text), fonts.line_size(Font::Text, app.style().text_size(13)));
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, std::max((rect.height() - ImGui::GetFontSize()) / 2, 0.0F));
    ImGui::SetCursorScreenPos({rect.left, rect.top});
    ImGui::SetNextItemWidth(rect.width());
    const i64 count = std::ssize(knob.choices);
    if (ImGui::BeginCombo("##choices", knob.choices[std::clamp<i64>(knob.value, 0, count - 1)].c_str(),
                          ImGuiComboFlags_HeightLarge)) {
        for (i64 i = 0; i < count; ++i) {
            ImGui::PushID(static_cast<int>(i));
            if (ImGui::Selectable(knob.choices[i].c_str(), i == knob.value)) chosen = i;
            ImGui::PopID();
        }
        ImGui::EndCombo();
    }
    ImGui::PopStyleVar();
    ImGui::PopFont();
    return chosen;
}

}  // namespace

std::string draw_hardware_view(App& app, scene::State& state, Side& side, Rect area, const std::string& heading) {
    const views::ShownDiagram* shown = side.exhibit.shown();
    side.stage = side.shown = {};
    if (shown == nullptr) {
        if (side.exhibit.error().empty())
            label(app, area, {"Working it out…", Font::Text, app.style().theme.muted}, 15, picture::Align::Centre);
        return side.exhibit.error();
    }
    if (shown->diagram->offers_timing()) {
        ImGui::PushID(&side);
        draw_measure_button(app, area);
        ImGui::PopID();
    }
    picture::Drawing drawing;
    const auto hotspots = draw_diagram(drawing, *shown->diagram, shown->frame, app.style(), area, heading);
    app.canvas.paint(drawing);
    ImGui::PushID(&side);
    // What an older scene's picture offers may no longer exist.
    if (shown->frame.outcome->scene == app.document.scene()) take_hotspots(app, state, hotspots, area);
    ImGui::PopID();
    return side.exhibit.error();
}

std::vector<views::ViewControl> knobs_of(const App& app) {
    const views::ShownDiagram* shown = app.main.exhibit.shown();
    return shown != nullptr ? shown->diagram->controls() : std::vector<views::ViewControl>();
}

void draw_knob(App& app, const views::ViewControl& knob, Rect area) {
    const picture::Style& style = app.style();
    ImGui::PushID(knob.label.c_str());
    std::optional<i64> value;
    hit_area(app, "tip", Rect(area).cut_top(area.height() * 0.4F).cut_left(area.width() * 0.45F), knob.tip);
    if (knob.choices.empty()) {
        value = slider_control(app, {knob.label, knob.label, knob.value, knob.min, knob.max}, Font::Text, area);
        if (value) value = std::clamp(*value, knob.min, std::max(knob.min, knob.max));
    } else {
        label(app, area.cut_top(area.height() * 0.4F), {knob.label, Font::Text, style.theme.ink}, 13);
        area.cut_bottom(style.px(2));
        if (choice_width(app, knob.choices) > area.width()) {
            value = listed_choice(app, knob, area);
        } else if (const auto chosen = choice(app, area, knob.choices, knob.value, knob.tip)) {
            value = static_cast<i64>(*chosen);
        }
    }
    ImGui::PopID();
    if (value) attempt(app, [&](App&) { knob.set(app.state(), *value); });
}

run::Frame code_frame(const App& app) {
    run::Frame frame = app.frame();
    const views::ShownDiagram* shown = app.main.exhibit.shown();
    if (shown != nullptr && shown->frame.outcome == frame.outcome) frame.marked = shown->diagram->marked_line();
    return frame;
}

void allow_timing(App& app) {
    for (Side* side : {&app.main, &app.beside}) side->exhibit.allow_timing(app.document.scene());
    app.wake_in(0);
}

void measure_speed(App& app) {
    // The view may still be that of other code, which is not what the user would be agreeing to.
    const auto offers = [&](const Side& side) {
        const views::ShownDiagram* shown = side.exhibit.shown();
        return shown != nullptr && shown->diagram->offers_timing() &&
               shown->frame.outcome->scene == app.document.scene();
    };
    if (!offers(app.main) && !offers(app.beside))
        throw BadInput("There is nothing to measure. Only the view \"Time against size\" measures code.");
    allow_timing(app);
}

void next_subject(App& app, int by) {
    constexpr auto count = static_cast<int>(scene::subject_words.size());
    show_subject(app, static_cast<scene::Subject>((static_cast<int>(app.state().view.subject) + count + by) % count));
}

void subject_dialog_body(App& app) {
    heading(app, "Show");
    for (std::size_t i = 0; i < scene::subject_words.size(); ++i) {
        const auto subject = static_cast<scene::Subject>(i);
        const bool shown = subject == app.state().view.subject;
        if (shown) start_here(app);
        if (ImGui::Selectable(std::string(views::title_of(subject)).c_str(), shown,
                              ImGuiSelectableFlags_NoAutoClosePopups))
            submit(app, [&] { show_subject(app, subject); });
        ImGui::SameLine(app.style().px(176));
        hint(app, std::string(views::purpose_of(subject)));
    }
}

}  // namespace gridlens::ui
