// Asks before work is lost that has neither a file nor a recovery copy.
#pragma once

#include <fmt/format.h>

#include "app/document/document.h"
#include "app/ui/widgets/dialog.h"
#include "app/ui/work/autosave.h"

namespace gridlens::ui {

class UnsavedDialog : public Dialog {
public:
    UnsavedDialog(DialogHost& host, const document::Document& document, Autosave& autosave, Dialog& save_as)
        : Dialog(host, "unsaved"), document_(document), autosave_(autosave), save_as_(save_as) {}

private:
    void draw() override {
        ui_.heading("This work is not saved");
        ui_.wrapped(fmt::format("If you go on, your changes to “{}” will be lost.", document_.scene()->title),
                    ui_.theme.ink);
        ui_.hint("Gridlens could not keep a recovery copy of them: " + autosave_.error());
        start_here();
        if (ImGui::Button("Save as…")) submit([&] { save_as_.open(); });
        ImGui::SameLine();
        if (ImGui::Button("Go on without saving")) submit([&] { autosave_.go_on(); });
        ImGui::SameLine();
        if (ImGui::Button("Cancel (Esc)")) close();
    }

    const document::Document& document_;
    Autosave& autosave_;
    Dialog& save_as_;
};

}  // namespace gridlens::ui
