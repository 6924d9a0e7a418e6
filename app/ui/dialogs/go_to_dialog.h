// Asks for a thread, an element or a block to select.
#pragma once

#include "app/ui/widgets/dialog.h"
#include "app/ui/work/pictures.h"

namespace gridlens::ui {

class GoToDialog : public Dialog {
public:
    GoToDialog(DialogHost& host, Navigator& navigator) : Dialog(host, "go to"), navigator_(navigator) {}

private:
    void draw() override {
        ui_.heading("Go to");
        ui_.hint(
            "A thread by its global index: 517, or 13, 8.\nAn element: [173], [8][13], or with an array's name in "
            "front.\nA whole block: block 1, 1.");
        if (text_field()) submit([&] { navigator_.go_to(text_); });
    }

    Navigator& navigator_;
};

}  // namespace gridlens::ui
