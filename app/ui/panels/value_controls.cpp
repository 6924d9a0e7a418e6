#include "app/ui/panels/value_controls.h"

#include <fmt/format.h>

#include "app/explore/slider_scale.h"
#include "app/run/commands.h"

namespace gridlens::ui {
namespace {

/// Gives the value that was typed or dragged to. A typed one may be outside the range.
std::optional<i64> slider_control(Widgets& ui, const scene::Slider& slider, const scene::Values& names, Font font,
                                  Rect area) {
    Rect line = area.cut_top(area.height() * 0.56F);
    const float digits = font == Font::Code || slider.max >= 100'000 ? 6.4F : 4.6F;
    const Rect entry = line.cut_right(std::min(ui.text_size(13) * digits, line.width() * 0.5F));
    ui.label(line, {slider.label, font, ui.theme.ink}, font == Font::Code ? 13.5F : 13);
    const auto typed = ui.number_entry(slider.name, entry, slider.value, names);
    const explore::SliderScale scale = {slider.min, slider.max};
    const auto at = ui.track(slider.name, area, scale.position(slider.value));
    return at ? scale.value_at(*at, area.width()) : typed;
}

std::optional<i64> listed_choice(Widgets& ui, const views::ViewControl& control, const Rect& rect) {
    for (const std::string& text : control.choices) ui.load_glyphs(text);
    std::optional<i64> chosen;
    ui.push_font(Font::Text, 13);
    ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, std::max((rect.height() - ImGui::GetFontSize()) / 2, 0.0F));
    ImGui::SetCursorScreenPos({rect.left, rect.top});
    ImGui::SetNextItemWidth(rect.width());
    const i64 count = std::ssize(control.choices);
    if (ImGui::BeginCombo("##choices", control.choices[std::clamp<i64>(control.value, 0, count - 1)].c_str(),
                          ImGuiComboFlags_HeightLarge)) {
        for (i64 i = 0; i < count; ++i) {
            ImGui::PushID(static_cast<int>(i));
            if (ImGui::Selectable(control.choices[i].c_str(), i == control.value)) chosen = i;
            ImGui::PopID();
        }
        ImGui::EndCombo();
    }
    ImGui::PopStyleVar();
    ImGui::PopFont();
    return chosen;
}

}  // namespace

float value_control_height(const Widgets& ui) { return std::round(ui.text_size(13) * 3.3F); }

void draw_value_control(Widgets& ui, document::Document& document, const std::string& name, Rect area) {
    const scene::Scene& scene = *document.scene();
    scene::State& state = document.state();
    const i64 now = state.setup.values.at(name);
    if (const auto found = std::ranges::find(scene.sliders, name, &scene::Slider::name); found != scene.sliders.end()) {
        const scene::Slider slider = {name, found->label, now, found->min, found->max};
        if (const auto value = slider_control(ui, slider, state.setup.values, Font::Code, area))
            run::set_value(state, name, *value);
        return;
    }
    const auto option = std::ranges::find(scene.switches, name, &scene::Switch::name);
    const std::string key =
        option == scene.switches.begin() ? "B" : std::to_string(option - scene.switches.begin() + 1);
    if (ui.toggle(area, option->label, now != 0, fmt::format("Changes the kernel's code ({})", key)))
        run::set_value(state, name, now != 0 ? 0 : 1);
}

void draw_view_control(Widgets& ui, scene::State& state, const views::ViewControl& control, Rect area) {
    ImGui::PushID(control.label.c_str());
    std::optional<i64> value;
    ui.hit_area("tip", Rect(area).cut_top(area.height() * 0.4F).cut_left(area.width() * 0.45F), control.tip);
    if (control.choices.empty()) {
        value = slider_control(ui, {control.label, control.label, control.value, control.min, control.max},
                               state.setup.values, Font::Text, area);
        if (value) value = std::clamp(*value, control.min, std::max(control.min, control.max));
    } else {
        ui.label(area.cut_top(area.height() * 0.4F), ui.plain(control.label), 13);
        area.cut_bottom(ui.px(2));
        if (ui.choice_width(control.choices) > area.width()) {
            value = listed_choice(ui, control, area);
        } else if (const auto chosen = ui.choice(area, control.choices, control.value, control.tip)) {
            value = static_cast<i64>(*chosen);
        }
    }
    ImGui::PopID();
    if (value) ui.attempt([&] { control.set(state, *value); });
}

}  // namespace gridlens::ui
