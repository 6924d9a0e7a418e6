// Chooses what the stage shows: the mapping, or one of the hardware views.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"

namespace gridlens::ui {

class ViewDialog : public Dialog {
public:
    ViewDialog(DialogHost& host, document::Document& document) : Dialog(host, "view", 600), document_(document) {}
    /// Goes `by` views on in the list, and round, without opening the dialog.
    void choose_next(int by);

private:
    void draw() override;
    void choose(scene::Subject subject);

    document::Document& document_;
};

}  // namespace gridlens::ui
