// Every way of putting other work into the document. Failures throw, for the caller to show.
#pragma once

#include "app/document/document.h"
#include "app/ui/work/autosave.h"

namespace gridlens::ui {

/// Goes to the first step, if the scene that was opened by this name is a lesson with no saved state to come back to.
void start_lesson(document::Document& document, const std::string& name);

/// The folder of the work's file, or the current folder for work that has no file.
std::filesystem::path working_folder(const document::Document& document);
/// "STEM-1.EXTENSION", or the first higher number that is free, in the working folder.
std::filesystem::path unused_file(const document::Document& document, std::string_view stem,
                                  std::string_view extension);

/// New work may open later than the call, after the user has been asked about the work that it replaces.
class WorkOpener {
public:
    /// `opened` is called each time that other work has been opened.
    WorkOpener(document::Document& document, Autosave& autosave, Notices& notices, Action opened)
        : document_(document), autosave_(autosave), notices_(notices), opened_(std::move(opened)) {}

    /// A file or a lesson.
    void open(const std::string& name);
    /// Another part of the open notebook or Python file, from 1.
    void open_part(u32 number);
    /// A scene that has no file, and nothing to lose yet. The user is told `notice` once the scene is open.
    void open_new(scene::Scene scene, const std::string& notice) {
        replace(std::move(scene), {}, true, [this, notice] { notices_.tell(notice); });
    }
    /// `then` follows once the kernel is open.
    void open_starter_kernel(const Action& then);
    /// Opens the clipboard's text as unsaved work.
    void paste_kernel();
    /// Opens the newest work that was left unsaved, if there is any.
    void restore_abandoned();

private:
    void replace(scene::Scene scene, std::filesystem::path path, bool saved, const Action& then);

    document::Document& document_;
    Autosave& autosave_;
    Notices& notices_;
    Action opened_;
};

}  // namespace gridlens::ui
