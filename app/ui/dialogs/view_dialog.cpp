#include "app/ui/dialogs/view_dialog.h"

#include "app/views/diagram.h"

namespace gridlens::ui {

void ViewDialog::choose(scene::Subject subject) {
    scene::Slide& slide = document_.slide();
    slide.state.view.subject = subject;
    if (slide.beside) slide.beside->view.subject = subject;
}

void ViewDialog::choose_next(int by) {
    constexpr auto count = static_cast<int>(scene::subject_words.size());
    choose(static_cast<scene::Subject>((static_cast<int>(document_.state().view.subject) + count + by) % count));
}

void ViewDialog::draw() {
    ui_.heading("Show");
    for (std::size_t i = 0; i < scene::subject_words.size(); ++i) {
        const auto subject = static_cast<scene::Subject>(i);
        const bool shown = subject == document_.state().view.subject;
        if (shown) start_here();
        if (ImGui::Selectable(std::string(views::title_of(subject)).c_str(), shown,
                              ImGuiSelectableFlags_NoAutoClosePopups))
            submit([&] { choose(subject); });
        ImGui::SameLine(ui_.px(176));
        ui_.hint(std::string(views::purpose_of(subject)));
    }
}

}  // namespace gridlens::ui
