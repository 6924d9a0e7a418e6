#include "app/ui/work/outside_edits.h"

#include "app/scene_file/scene_file.h"
#include "gpu/compile/includes.h"

namespace gridlens::ui {

void OutsideEdits::take_change() {
    using enum document::Document::Outside;
    const auto change = document_.outside_change();
    // Once the user has been asked, the answer is theirs, even if they undo their edits first.
    conflict_ = change == Conflicting || (change == Changed && conflict_);
    if (change != Changed || conflict_) return;
    document_.reload();
    if (notices_.latest().is_error) notices_.clear();  // the error may be about the file as it was saved before
}

void OutsideEdits::follow(bool typing) {
    const auto look = [this] { notices_.attempt([this] { take_change(); }); };
    const bool other_work = std::exchange(identity_, document_.identity()) != document_.identity();
    if (const std::pair now(document_.scene(), document_.revision()); !typing && std::exchange(watched_, now) != now) {
        Paths files;
        for (const std::filesystem::path& folder : document_.scene()->header_folders())
            files.merge(compile::header_places(document_.scene()->code, folder));
        files.insert({document_.path(), document_.code_path()});
        std::ranges::copy(scene_file::image_files(*document_.scene()), std::inserter(files, files.end()));
        files.erase(std::filesystem::path());
        watcher_.watch(files);
        // Undo can lead back to work whose file has changed since; and saving under another name ends a conflict.
        if (other_work) conflict_ = false;
        if (conflict_ || other_work) look();
    }
    Paths changed = watcher_.take_changes();
    if (changed.erase(document_.path()) + changed.erase(document_.code_path()) > 0) look();
    std::size_t images = 0;
    if (!changed.empty()) {
        for (const std::filesystem::path& file : scene_file::image_files(*document_.scene()))
            images += changed.erase(file);
    }
    if (!changed.empty()) document_.refresh();
    if (images == 0) return;
    document_.reload_images();
    if (notices_.latest().is_error) notices_.clear();  // the error may be about the picture when it was half written
}

void OutsideEdits::load() {
    if (!conflict_) return;
    autosave_.leave([this] {
        document_.reload();
        conflict_ = false;
        notices_.tell("The file is loaded. Ctrl+Z brings your edits back.");
    });
}

void OutsideEdits::overrule() {
    if (!conflict_) return;
    document_.overrule();
    conflict_ = false;
    notices_.tell("Save will replace the file. Ctrl+Z shows the other program's version.");
}

}  // namespace gridlens::ui
