// The open scene and the work done on it: the current slide, the pins, undo, and saving.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "app/scene/scene.h"

namespace gridlens::document {

class Document {
public:
    /// `path` is the file that Save writes: empty for a lesson, a figure's scene or recovered work.
    Document(scene::Scene scene, std::filesystem::path path);

    /// Replaces the scene; undo brings the old one back. `saved` is false for work that is in no file of the user's.
    void open(scene::Scene scene, std::filesystem::path path, bool saved = true);

    const std::shared_ptr<const scene::Scene>& scene() const { return now_.scene; }
    const std::filesystem::path& path() const { return now_.path; }
    scene::Deck& deck() { return now_.deck; }
    const scene::Deck& deck() const { return now_.deck; }
    scene::Slide& slide() { return now_.deck.current; }
    scene::State& state() { return now_.deck.current.state; }

    /// The pin that was last shown or made.
    std::optional<std::size_t> pin() const { return now_.pin; }
    void show_pin(std::size_t pin);
    /// One click of a clicker. Going forward, it first reveals what is hidden. False at either end.
    bool walk(int direction);
    /// The current slide becomes a pin, after the current one.
    void add_pin(std::string caption);
    void update_pin();
    void remove_pin();
    void move_pin(std::size_t from, std::size_t to);

    /// Makes an undo step of what has changed since the last. Call it between gestures, so that a drag is one step.
    /// Looking around (selection, camera, time) makes no step of its own.
    void checkpoint();
    /// It changes with each undo step that is made or taken, and with each save.
    u64 revision() const { return revision_; }
    bool undo();
    bool redo();

    /// Whether the file lacks more than where we are looking.
    bool modified() const;
    /// Whether it lacks pins or captions: work that would take more than a moment to do again.
    bool has_unsaved_class() const;
    /// Atomic. Throws BadInput with the cause, and then nothing has changed. It will not write over the scene's own
    /// file if another program has changed that meanwhile.
    void save(const std::filesystem::path& path);

private:
    /// What the scene's file has. All the versions of one scene share it.
    struct Stored {
        std::optional<scene::Deck> deck;  ///< none for work that is in no file
        std::string text;
    };
    struct Version {
        std::shared_ptr<const scene::Scene> scene;
        std::filesystem::path path;
        scene::Deck deck;
        std::optional<std::size_t> pin;
        std::shared_ptr<Stored> stored;
    };
    bool travel(std::vector<Version>& from, std::vector<Version>& to);

    Version now_, checkpoint_;
    std::vector<Version> past_, future_;
    u64 revision_ = 0;
};

}  // namespace gridlens::document
