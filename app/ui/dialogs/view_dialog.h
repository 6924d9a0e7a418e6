// Chooses what the stage shows: the mapping, or one of the hardware views.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "app/views/diagram.h"

namespace gridlens::ui {

class ViewDialog : public Dialog {
public:
    ViewDialog(DialogHost& host, document::Document& document) : Dialog(host, "view", 600), document_(document) {}
    /// Goes `by` views on in the list, and round, without opening the dialog.
    void choose_next(int by) {
        constexpr auto count = static_cast<int>(scene::view_kind_words.size());
        choose(static_cast<scene::ViewKind>((static_cast<int>(document_.state().view.kind) + count + by) % count));
    }

private:
    void draw() override {
        ui_.heading("Show");
        for (std::size_t i = 0; i < scene::view_kind_words.size(); ++i) {
            const auto subject = static_cast<scene::ViewKind>(i);
            const bool shown = subject == document_.state().view.kind;
            if (shown) start_here();
            if (ImGui::Selectable(std::string(views::title_of(subject)).c_str(), shown,
                                  ImGuiSelectableFlags_NoAutoClosePopups))
                submit([&] { choose(subject); });
            ImGui::SameLine(ui_.px(176));
            ui_.hint(std::string(views::purpose_of(subject)));
        }
    }
    void choose(scene::ViewKind subject) {
        scene::Slide& slide = document_.slide();
        slide.state.view.kind = subject;
        if (slide.beside) slide.beside->view.kind = subject;
    }

    document::Document& document_;
};

}  // namespace gridlens::ui
