// The open scene and the work done on it: the current slide, the pins, undo, and saving.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "app/document/origin.h"
#include "app/scene_file/parts.h"

namespace gridlens::document {

class Document {
public:
    /// `path` is the file that Save writes: empty for a lesson or a figure's scene.
    Document(scene::Scene scene, std::filesystem::path path);

    /// Replaces the scene; undo brings the old one back. `saved` is false for work that is in no file of the user's.
    void open(scene::Scene scene, std::filesystem::path path, bool saved = true);

    /// The work as the text of a scene that needs no other file, and the files that it belongs to.
    UnsavedWork unsaved_work() const;
    /// Opens unsaved work, as open() does. Save writes its files again, unless another program has changed them since.
    void restore(const UnsavedWork& work);

    /// Changes the scene of the open work, as one undo step. Values, pins and view stay where they still fit.
    /// The same step may give the view a new colouring.
    void revise(scene::Scene scene, std::optional<scene::Colouring> colouring = {});
    /// As revise(), where only the code differs. With `same_step`, the edit joins the last undo step.
    void edit(scene::Scene scene, bool same_step);
    /// As revise(), for a setup that was proposed for the code. The user did not ask for it, so it makes no undo step.
    void adopt(scene::Scene proposal);
    /// Puts an exercise's solution in place of the user's code, which stays the work that is saved and recovered.
    /// Editing the solution makes that the user's code.
    void show_solution(const std::string& solution);
    void hide_solution(bool same_step = false);
    /// False for code that the user typed, whatever it equals.
    bool shows_solution() const { return now_.own_code.has_value(); }
    /// A header has changed: the scene is to be compiled again.
    void refresh();
    /// A picture's file has changed. Throws, and keeps the old pictures, if one cannot be read.
    void reload_images();
    /// A number that all revisions of one opened scene share, and nothing else does.
    u64 identity() const { return now_.stored->identity; }

    const std::shared_ptr<const scene::Scene>& scene() const { return now_.scene; }
    const std::filesystem::path& path() const { return now_.stored->path; }
    scene::Deck& deck() { return now_.deck; }
    const scene::Deck& deck() const { return now_.deck; }
    scene::Slide& slide() { return now_.deck.current; }
    scene::State& state() { return now_.deck.current.state; }

    /// The pin that was last shown or made.
    std::optional<std::size_t> pin() const { return now_.pin; }
    void show_pin(std::size_t pin);
    /// As show_pin(), for work that has just been opened: it makes no undo step.
    void start_at_pin(std::size_t pin);
    /// The picture stays, without the pin's caption and words.
    void leave_pins();
    /// Goes to the next or the previous pin. Going forward first reveals what is hidden. False at either end.
    bool walk(int direction);
    /// The current slide becomes a pin, after the current one.
    void add_pin(std::string caption);
    /// A step keeps its words, and its question as that was written.
    void update_pin();
    void remove_pin();
    void move_pin(std::size_t from, std::size_t to);

    /// Makes an undo step of what has changed since the last. Call this between gestures, so that a drag is one step.
    /// Looking around (selection, camera, time) makes no step of its own.
    void checkpoint();
    /// A number that changes with each undo step that is made or taken, and with each save.
    u64 revision() const { return revision_; }
    bool undo();
    bool redo();
    /// Whether the next undo or redo step leads to another opened scene.
    bool undo_leaves_work() const { return !past_.empty() && past_.back().stored != now_.stored; }
    bool redo_leaves_work() const { return !future_.empty() && future_.back().stored != now_.stored; }

    /// Whether the file lacks more than where we are looking.
    bool modified() const;
    /// Whether the file lacks code, a setup, pins or captions: work that would take more than a moment to do again.
    bool has_unsaved_class() const;
    bool has_unsaved_code() const { return now_.scene->code != now_.stored->code; }
    const std::string& saved_code() const { return now_.stored->code; }
    /// Saves to a scene file, with edited code going to the .cu file that it names; or the code alone to a .cu file.
    /// Code from a notebook or a Python file can go back into that file, and into no other of those kinds.
    /// Each file is written atomically, and not if another program has changed it meanwhile. Text that was not edited
    /// keeps its bytes. Throws BadInput, also for a character that the file's encoding cannot be trusted to hold.
    void save(const std::filesystem::path& path);
    /// The .cu file, notebook or Python file that holds the code; empty if there is none.
    const std::filesystem::path& code_path() const { return now_.stored->code_path; }

    /// Whether the code came from a file whose encoding is not known, so that its letters may be shown wrongly.
    bool has_unknown_encoding() const;

    enum class Outside : u8 { Unchanged, Changed, Conflicting };
    /// What another program has done to the files. A change conflicts where loading it would replace unsaved work.
    Outside outside_change() const;
    /// Loads the outside change, as one undo step. Throws BadInput for a scene file that is not valid.
    void reload();
    /// Keeps the work here, and lets Save write over the outside change. Undo leads to the other program's version.
    void overrule();

private:
    /// What the scene's file has. All the versions of one scene share it.
    struct Stored {
        std::optional<scene::Deck> deck;  ///< none for work that is in no file
        std::string text, code;
        std::filesystem::path path, code_path;
        u64 setup = 0, identity = 0;
        FileBytes bytes;  ///< as they were last read or written
        u32 part = 0;     ///< see Scene::part
    };
    struct Version {
        std::shared_ptr<const scene::Scene> scene;
        u64 setup = 0;  ///< changes with the scene's sliders, buffers and launches
        scene::Deck deck;
        std::optional<std::size_t> pin;
        std::shared_ptr<Stored> stored;
        std::shared_ptr<const FileBytes> loaded;  ///< the bytes that this version's text was decoded from
        std::optional<std::string> own_code;      ///< the user's, while a solution is shown
    };
    void note_bytes(bool of_scene, bool of_code);
    void change_scene(scene::Scene scene);
    void save_code(const std::filesystem::path& file);
    void save_part();
    void reload_part(const scene_file::Part& part);
    std::optional<scene_file::Part> part_in_file() const;
    bool code_file_differs(const std::string& code) const;
    bool scene_file_changed() const;
    bool code_file_changed() const { return code_file_differs(now_.stored->code); }
    bool has_unsaved_setup() const;
    bool travel(std::vector<Version>& from, std::vector<Version>& to);

    Version now_, checkpoint_;
    std::vector<Version> past_, future_;
    u64 revision_ = 0, serial_ = 0;
};

}  // namespace gridlens::document
