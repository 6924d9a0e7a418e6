#include "app/ui/work/autosave.h"

#include <imgui.h>

#include "app/scene_file/scene_file.h"
#include "gpu/base/error.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {

void Autosave::checkpoint(bool typing) {
    document_.checkpoint();
    if (kept_revision_ == document_.revision() || (typing && ImGui::GetTime() <= kept_at_ + 2)) return;
    if (!write_copy()) notices_.warn("Unsaved work would not survive a crash: " + error_);
}

bool Autosave::write_copy() {
    kept_revision_ = document_.revision();
    kept_at_ = ImGui::GetTime();
    error_.clear();
    // Undo can lead to another scene, and that must not take this one's file.
    if (kept_identity_ != 0 && kept_identity_ != document_.identity()) recovery_.release();
    kept_identity_ = document_.has_unsaved_class() ? document_.identity() : 0;
    if (!document_.modified()) {
        recovery_.discard();
        return true;
    }
    try {
        const document::UnsavedWork work = document_.unsaved_work();
        recovery_.keep(work.scene_text, work.origin);
    } catch (const Error& error) {
        if (document_.has_unsaved_class()) error_ = error.what();
    }
    return error_.empty();
}

void Autosave::let_go_of_copy() {
    document_.has_unsaved_class() ? recovery_.release() : recovery_.discard();
    kept_identity_ = 0;
}

void Autosave::when_kept(const Action& action) {
    document_.checkpoint();
    if (write_copy()) return action();  // even if the copy was written before: something may have deleted it
    asked_about_ = action;
    notices_.clear();
    ask_();
}

void Autosave::leave(const Action& action) {
    when_kept([this, action] {
        let_go_of_copy();
        action();
    });
}

void Autosave::undo() {
    const auto step = [this] { document_.undo(); };
    document_.checkpoint();
    document_.undo_leaves_work() ? when_kept(step) : step();
}

void Autosave::redo() {
    const auto step = [this] { document_.redo(); };
    document_.checkpoint();
    document_.redo_leaves_work() ? when_kept(step) : step();
}

void Autosave::close() {
    checkpoint();
    let_go_of_copy();
}

scene::Scene Autosave::abandoned_scene() const {
    return scene_file::parse(read_file(abandoned_.at(0)), "Untitled", {});
}

void Autosave::discard_abandoned() {
    if (!abandoned_.empty()) document::Recovery::remove(abandoned_.front());
    find_abandoned();
}

}  // namespace gridlens::ui
