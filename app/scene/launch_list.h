// A scene's launches are either written out in its file, with sliders and buffers, or captured from a run of a whole
// program. This is what can be asked of both without running them; run::LaunchSource has the rest.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "app/scene/state.h"

namespace gridlens::capture {
struct Capture;
}

namespace gridlens::scene {

struct Scene;
struct Deck;

/// The texts of headers, by the names that include them.
using Headers = std::map<std::string, std::string>;

/// Where a scene's text is to be kept.
enum class Destination : u8 {
    SameFolder,   ///< a scene file that finds the source file and the headers where they are
    OtherFolder,  ///< a scene file that finds neither
    Embedded,     ///< a figure or a recovery file, which must need no other file and should stay small
};

struct PrintedText {
    std::string_view title, text;
};

/// A list never changes. Each `scene` is one that has this list.
class LaunchList {
public:
    virtual ~LaunchList() = default;

    /// At least 1, so that a setup always has a launch to name.
    virtual std::size_t count(const Scene& scene) const = 0;
    /// The names that a view may give as its buffer; none where only a run can tell.
    virtual std::optional<std::vector<std::string_view>> buffer_names(const Scene& scene) const = 0;

    /// The modes that make a difference to the shown launch's grid.
    virtual std::vector<GridMode> grid_modes(const Scene& scene, const Setup& setup) const = 0;
    /// Which of those modes is in force.
    virtual GridMode grid_mode(const Scene& scene, const Setup& setup) const = 0;
    /// The shown launch's grid with the values put in, an axis a line: "(20 + 8 - 1) / 8 = 3".
    virtual std::vector<std::string> grid_arithmetic(const Scene& scene, const Setup& setup) const = 0;

    /// Whether an edit of the scene's code changes what the launches do.
    virtual bool follows_code() const = 0;
    /// Why there are no sliders, buffers and launches to edit; empty if there are.
    virtual std::string no_setup_because(const Scene& scene) const = 0;
    /// What was printed, under headings. `by_kernels` is the output of the shown run, if there is one.
    virtual std::vector<PrintedText> printed(std::string_view by_kernels) const = 0;

    /// The source file that the scene's text names in place of holding the code; empty if there is none.
    virtual std::filesystem::path named_source(const Scene& scene) const = 0;
    /// See scene_text(). `headers` are all that the code needs.
    virtual std::string text(const Scene& scene, const Deck& deck, Destination destination,
                             const Headers& headers) const = 0;
    /// Whether the text for Destination::Embedded leaves nothing out.
    virtual bool embeds_whole() const = 0;

    /// The run of a whole program, or null. Only code whose subject is such a run asks for it.
    virtual std::shared_ptr<const capture::Capture> capture() const = 0;
};

/// The list of a scene that writes its launches out, in Scene::launches.
std::shared_ptr<const LaunchList> written_launches();

}  // namespace gridlens::scene
