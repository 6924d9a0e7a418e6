// Lists the lines that threads have run, and takes the time to the chosen one.
#pragma once

#include <fmt/format.h>

#include "app/run/live_frame.h"
#include "app/ui/widgets/dialog.h"

namespace gridlens::ui {

class RunToLineDialog : public Dialog {
public:
    RunToLineDialog(DialogHost& host, run::LiveFrame& live) : Dialog(host, "run to line"), live_(live) {}

private:
    void draw() override {
        ui_.heading("Run to a line");
        const run::Outcome* outcome = live_.frame().outcome.get();
        if (outcome == nullptr || outcome->summary().line_threads.empty()) return ui_.hint("Nothing has run.");
        ui_.push_font(Font::Code, 13);
        bool first = true;
        for (const scene::ListedLine& line : outcome->listing.lines) {
            if (!outcome->summary().line_threads.contains(line.number)) continue;
            if (std::exchange(first, false)) start_here();
            const std::string text =
                shortened(ui_.style, {line.text, Font::Code}, ui_.text_size(13), ImGui::GetContentRegionAvail().x);
            ui_.load_glyphs(text, Font::Code);
            const std::string label = fmt::format("{}##{}", text, line.number);
            if (ImGui::Selectable(label.c_str(), false, ImGuiSelectableFlags_NoAutoClosePopups))
                submit([&] { live_.move({run::Move::Kind::ToLine, line.number}); });
        }
        ImGui::PopFont();
    }

    run::LiveFrame& live_;
};

}  // namespace gridlens::ui
