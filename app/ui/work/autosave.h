// Work that is in no file yet: its recovery copy, and the question that is asked before it would be lost.
#pragma once

#include "app/document/document.h"
#include "app/document/recovery.h"
#include "app/ui/widgets/notices.h"

namespace gridlens::ui {

class Autosave {
public:
    /// `ask` puts the question to the user. The answer "go on" calls go_on().
    Autosave(document::Document& document, document::Recovery& recovery, Notices& notices, Action ask)
        : document_(document), recovery_(recovery), notices_(notices), ask_(std::move(ask)) {}

    /// Makes an undo step, and brings the recovery copy up to date. While the user is `typing`, the copy is written
    /// only every two seconds.
    void checkpoint(bool typing = false);
    /// Writes the recovery copy at once. False if the unsaved work is not in it.
    bool write_copy();
    /// Why the recovery copy lacks the unsaved work; empty if the copy has it.
    const std::string& error() const { return error_; }

    /// `action` follows at once if the work is saved or has a recovery copy, and otherwise only if the user agrees to
    /// lose the work.
    void when_kept(const Action& action);
    /// As when_kept(), for an action that replaces the work. The copy is left for a later offer.
    void leave(const Action& action);
    void go_on() { asked_about_(); }
    void undo();
    void redo();
    /// Call it when the window closes. The recovery copy stays only if it has unsaved code, setup or pins.
    void close();

    /// The copies that no running window owns, newest first, as of the last call of find_abandoned().
    const std::vector<std::filesystem::path>& abandoned() const { return abandoned_; }
    void find_abandoned() { abandoned_ = recovery_.abandoned(); }
    /// The scene of the newest abandoned copy; there must be one.
    scene::Scene abandoned_scene() const;
    void discard_abandoned();

private:
    void let_go_of_copy();

    document::Document& document_;
    document::Recovery& recovery_;
    Notices& notices_;
    Action ask_, asked_about_;
    u64 kept_revision_ = 0;
    double kept_at_ = 0;
    u64 kept_identity_ = 0;  ///< of the work whose unsaved code or pins are in the recovery copy
    std::string error_;
    std::vector<std::filesystem::path> abandoned_ = recovery_.abandoned();
};

}  // namespace gridlens::ui
