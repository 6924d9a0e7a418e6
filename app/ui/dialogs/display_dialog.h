// Chooses the theme, the interface's size, and the sliders that stay in view when presenting.
#pragma once

#include <fmt/format.h>

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/display.h"

namespace gridlens::ui {

class DisplayDialog : public Dialog {
public:
    DisplayDialog(DialogHost& host, document::Document& document, Display& display)
        : Dialog(host, "display"), document_(document), display_(display) {}

private:
    void draw() override {
        Settings& settings = display_.settings;
        ui_.heading("Display");
        start_here();
        for (int theme = 0; const char* name : {"Light", "Dark", "High contrast"}) {
            const auto kind = static_cast<picture::ThemeKind>(theme++);
            if (theme > 1) ImGui::SameLine();
            if (ImGui::RadioButton(name, settings.theme == kind)) settings.theme = kind;
        }
        ImGui::Checkbox("Colour-blind-safe hues", &settings.colour_blind);
        if (ImGui::Button("Smaller")) display_.zoom(-1);
        ImGui::SameLine();
        if (ImGui::Button("Larger")) display_.zoom(1);
        ImGui::SameLine();
        ImGui::Text("%.0f%%", static_cast<double>(settings.zoom) * 100);

        if (!document_.state().setup.values.empty()) ui_.heading("Keep in view when presenting");
        std::vector<std::string>& presented = document_.deck().presented;
        const auto offer = [&](const std::string& name, const std::string& text) {
            bool on = std::ranges::find(presented, name) != presented.end();
            if (!ImGui::Checkbox(fmt::format("{}##{}", text, name).c_str(), &on)) return;
            on ? presented.push_back(name) : static_cast<void>(std::erase(presented, name));
        };
        for (const scene::Slider& slider : document_.scene()->sliders) offer(slider.name, slider.label);
        for (const scene::Switch& option : document_.scene()->switches) offer(option.name, option.label);
    }

    document::Document& document_;
    Display& display_;
};

}  // namespace gridlens::ui
