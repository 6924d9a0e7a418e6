// Asks for a file to open.
#pragma once

#include "app/document/document.h"
#include "app/ui/dialogs/path_dialog.h"
#include "app/ui/work/work_opener.h"

namespace gridlens::ui {

class OpenDialog : public PathDialog {
public:
    OpenDialog(DialogHost& host, const document::Document& document, WorkOpener& opener)
        : PathDialog(host, "open"), document_(document), opener_(opener) {}
    void open() override { ask(working_folder(document_) / ""); }

private:
    void draw() override {
        ui_.heading("Open");
        ui_.hint(
            "A .cu file, a notebook, a Python file, a scene, a capture, or a figure that Gridlens made. You can also "
            "drop one on the window.");
        const bool entered = text_field();
        const bool chosen =
            browse({".cu", ".cuh", ".ipynb", ".py", ".toml", ".glcap", ".png", ".svg"}, 10, Access::Read);
        if (!ImGui::Button("Open") && !chosen && !entered) return;
        submit([&] {
            const std::filesystem::path path = typed_path();
            if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
                text_ = (path / "").string();
                throw BadInput("That is a folder: choose a file in it.");
            }
            opener_.open(path.string());
        });
    }

    const document::Document& document_;
    WorkOpener& opener_;
};

}  // namespace gridlens::ui
