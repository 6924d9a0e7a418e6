// Saves the work, and asks for a file's name where one is needed.
#pragma once

#include "app/document/document.h"
#include "app/ui/dialogs/path_dialog.h"

namespace gridlens::ui {

class SaveDialog : public PathDialog {
public:
    SaveDialog(DialogHost& host, document::Document& document) : PathDialog(host, "save as"), document_(document) {}
    void open() override;
    /// Opens the dialog only where the work has no file.
    void save() { document_.path().empty() ? open() : save_to(document_.path()); }

private:
    void draw() override;
    std::filesystem::path chosen_path() const;
    void save_chosen(bool replace_work);
    void save_to(const std::filesystem::path& path);

    document::Document& document_;
    std::filesystem::path holds_work_;  ///< the file that the user has been told holds other work
};

}  // namespace gridlens::ui
