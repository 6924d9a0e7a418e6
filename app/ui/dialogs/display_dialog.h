// Chooses the theme, the interface's size, and the sliders that stay in view when presenting.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/display.h"

namespace gridlens::ui {

class DisplayDialog : public Dialog {
public:
    DisplayDialog(DialogHost& host, document::Document& document, Display& display)
        : Dialog(host, "display"), document_(document), display_(display) {}

private:
    void draw() override;

    document::Document& document_;
    Display& display_;
};

}  // namespace gridlens::ui
