// Asks for a caption: that of a new pin, or another for the state on the screen. Two states side by side may
// also have a heading each.
#pragma once

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/document/document.h"
#include "app/scene/prose.h"
#include "app/ui/widgets/dialog.h"

namespace gridlens::ui {

class CaptionDialog : public Dialog {
public:
    enum class Purpose : u8 { NewPin, Edit };

    CaptionDialog(DialogHost& host, document::Document& document, Purpose purpose)
        : Dialog(host, purpose == Purpose::NewPin ? "pin" : "caption"),
          document_(document),
          new_pin_(purpose == Purpose::NewPin) {}
    void open() override {
        const scene::Slide& slide = document_.slide();
        headings_ = {slide.beside ? slide.beside->view.heading : "", slide.state.view.heading};
        show(new_pin_ ? "" : slide.caption);
    }

private:
    void draw() override {
        ui_.heading(new_pin_ ? "Pin this state" : "Caption");
        ui_.hint(new_pin_ ? "Type its caption, and press Enter." : "It stands above the picture, and in figures.");
        bool entered = text_field();
        for (std::size_t side = 0; document_.slide().beside && side < headings_.size(); ++side) {
            ui_.load_glyphs(headings_.at(side));
            entered |= ImGui::InputTextWithHint(side == 0 ? "Left heading" : "Right heading", "how this side differs",
                                                &headings_.at(side), ImGuiInputTextFlags_EnterReturnsTrue);
        }
        if (!entered) return;
        submit([&] {
            if (!new_pin_ && scene::teaches(document_.slide())) scene::parse_prose(text_, "A step's caption is prose");
            set_headings(document_.slide());
            if (new_pin_) return document_.add_pin(text_);
            document_.slide().caption = text_;
            if (const auto pin = document_.pin()) {
                document_.deck().pins[*pin].caption = text_;
                if (document_.slide().beside) set_headings(document_.deck().pins[*pin]);
            }
        });
    }

    void set_headings(scene::Slide& slide) const {
        if (!slide.beside) return;
        slide.beside->view.heading = headings_[0];
        slide.state.view.heading = headings_[1];
    }

    document::Document& document_;
    std::array<std::string, 2> headings_;  ///< of the left and the right
    bool new_pin_;
};

}  // namespace gridlens::ui
