#include "app/ui/dialogs/page_choices.h"

namespace gridlens::ui {

void draw_page_choices(Widgets& ui, const scene::Scene& scene, const scene::Deck& deck, page_file::Choices& choices) {
    using enum figure::Carry;
    const auto offer = [&choices](const char* name, figure::Carry carry, bool is_chosen) {
        ImGui::SameLine();
        if (ImGui::RadioButton(name, is_chosen)) choices.carry = carry;
    };
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted("Carry");
    if (scene.capture()) {
        offer("What it needs", State, choices.carry == State);
        offer("Everything", All, choices.carry == All);
        ui.hint(choices.carry == All     ? "The page holds the program's whole source, its data and its output."
                : choices.carry == State ? "The page holds the kernels, the CUDA calls and the data of the launches."
                                         : "A page of a program holds some of its code and data. Choose how much.");
    } else {
        offer("What it needs", Shown, choices.carry != All);
        offer("Everything", All, choices.carry == All);
        ui.hint(choices.carry == All
                    ? "The page holds every pin, the buffers' data, and all the code with its headers."
                    : "The page holds every pin, the buffers' data, and only the code that the kernels need.");
    }
    const auto has_exercise = [](const scene::Slide& slide) { return slide.teaching.exercise.has_value(); };
    if (has_exercise(deck.current) || std::ranges::any_of(deck.pins, has_exercise))
        ImGui::Checkbox("Put the solutions of exercises in", &choices.solutions);
}

}  // namespace gridlens::ui
