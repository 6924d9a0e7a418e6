// Asks for a caption: that of a new pin, or another for the state on the screen.
#pragma once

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
    void open() override { show(new_pin_ ? "" : document_.slide().caption); }

private:
    void draw() override {
        ui_.heading(new_pin_ ? "Pin this state" : "Caption");
        ui_.hint(new_pin_ ? "Type its caption, and press Enter." : "It stands above the picture, and in figures.");
        if (!text_field()) return;
        submit([&] {
            if (new_pin_) return document_.add_pin(text_);
            if (scene::teaches(document_.slide())) scene::parse_prose(text_, "A step's caption is prose");
            document_.slide().caption = text_;
            if (const auto pin = document_.pin()) document_.deck().pins[*pin].caption = text_;
        });
    }

    document::Document& document_;
    bool new_pin_;
};

}  // namespace gridlens::ui
