// What Open, Save as and Export share: a path to type, over a list of the folder that the path is in.
#pragma once

#include "app/native/outputs.h"
#include "app/ui/widgets/dialog.h"

namespace gridlens::ui {

class PathDialog : public Dialog {
protected:
    using Dialog::Dialog;
    enum class Access : u8 { Read, Write };

    /// Opens the dialog on this path.
    void ask(const std::filesystem::path& path, std::string error = {});
    /// Throws BadInput if the field is empty.
    std::filesystem::path typed_path() const;
    /// Choosing a folder goes into it, and keeps the name of a file to write. Choosing a file puts its name in the
    /// field, and gives true.
    bool browse(const std::vector<std::string>& extensions, float rows, Access access);
    /// Throws unless the rule for outputs allows the file. Even then it refuses once where the file exists, so that it
    /// takes a second Enter to replace the file.
    void confirm_replacing(const native::OutputFile& output, const native::InputFiles& inputs);

private:
    std::filesystem::path folder_;     ///< the folder that was last listed
    std::vector<std::string> names_;   ///< what the list offers of that folder
    std::filesystem::path confirmed_;  ///< the file that the user has been told exists
};

}  // namespace gridlens::ui
