// Follows what other programs do to the work's files.
#pragma once

#include "app/document/document.h"
#include "app/ui/widgets/redraw.h"
#include "app/ui/work/autosave.h"
#include "gpu/platform/file_watcher.h"

namespace gridlens::ui {

class OutsideEdits {
public:
    OutsideEdits(document::Document& document, Autosave& autosave, Notices& notices)
        : document_(document), autosave_(autosave), notices_(notices) {}

    /// Call it every frame, before the pictures follow the document.
    void follow(bool typing);

    /// Whether another program has changed a file that has unsaved work here.
    bool conflict() const { return conflict_; }
    // The two ways to end a conflict.
    void load();
    void overrule();

private:
    void take_change();

    document::Document& document_;
    Autosave& autosave_;
    Notices& notices_;
    FileWatcher watcher_{wake_window};
    std::pair<std::shared_ptr<const scene::Scene>, u64> watched_;  ///< the scene and revision whose files are watched
    u64 identity_ = 0;
    bool conflict_ = false;
};

}  // namespace gridlens::ui
