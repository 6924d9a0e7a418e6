// A view makes a diagram from a frame, off the UI thread. The diagram draws itself for the window and for figures
// alike, and knows neither: it says what can be clicked and set, and the window does the rest.
#pragma once

#include <map>

#include "app/picture/drawing.h"
#include "app/run/frame.h"

namespace gridlens::views {

/// The numbers that a view shows, under the names by which a lesson's text and questions know them.
using Facts = std::map<std::string, double>;

struct Hotspot {
    picture::Rect rect;
    std::string tip;                            ///< may be empty
    std::function<void(scene::State&)> choose;  ///< what a click does; may be empty
    /// If set, it gives the hotspot under a point inside this one, such as one cell of many.
    std::function<Hotspot(picture::Point)> part_at;
};

/// A slider; or, with `choices`, one of those, counted from 0.
struct ViewControl {
    std::string label, tip;
    i64 value = 0, min = 0, max = 0;
    std::vector<std::string> choices;
    std::function<void(scene::State&, i64)> set;
    bool is_presented = true;  ///< it stays in view when presenting
};

/// Whether the user has asked for this scene's code to be timed, which runs it natively with the user's rights.
/// Nothing in a file can ask. A built-in lesson is timed either way.
enum class Timing : u8 { Unasked, Asked };

struct KeyEntry;
struct Sketch;

/// A diagram never changes. While the frame's answers are hidden, it draws a question mark for each computed number.
class Diagram {
public:
    virtual ~Diagram() = default;

    /// Stays inside `area`, which is at least 560 x 340 units unless the window is tiny. Later hotspots are on top.
    /// With `key`, the entries of the diagram's key are added to that list, for the caller to draw.
    std::vector<Hotspot> draw(picture::Drawing& drawing, const picture::Style& style, picture::Rect area,
                              std::vector<KeyEntry>* key = nullptr) const;
    /// What is measured and what is a model, in a sentence or two. A slide shows only the first sentence.
    virtual std::string basis() const = 0;
    virtual Facts facts() const = 0;
    virtual std::vector<ViewControl> controls() const { return {}; }
    /// The source line that the diagram is about, which the code beside it marks; 0 for none.
    virtual u32 marked_line() const { return 0; }
    /// The source line that a slide keeps when it has room for only a few; 0 for no wish.
    virtual u32 main_line() const { return 0; }
    /// In pixels: the height that a slide gives the diagram before it gives any to cards below it; 0 for no wish.
    virtual float wanted_height(const picture::Style& /*style*/) const { return 0; }
    /// Whether Timing::Asked would make the view measure something more.
    virtual bool offers_timing() const { return false; }

private:
    virtual void paint(const Sketch& sketch, picture::Rect area) const = 0;
};

/// A diagram, and the frame that it was made from.
struct ShownDiagram {
    run::Frame frame;
    std::shared_ptr<const Diagram> diagram;  ///< null for threads and memory
};

/// Keeps costly results from one frame to the next. For one thread at a time; a key always stands for one type.
class ViewCache {
public:
    /// Forgets what belonged to another run, or to another scene.
    void follow(const std::shared_ptr<const run::Outcome>& outcome);

    template <class T, class Make>
    std::shared_ptr<T> of_run(const std::string& key, const Make& make) {
        return kept<T>(of_run_, key, make);
    }
    /// Keeps one result under the key, that of the latest `which`. For results that may take megabytes.
    template <class T, class Which, class Make>
    std::shared_ptr<const T> latest_of_run(const std::string& key, const Which& which, const Make& make) {
        using Slot = std::pair<Which, std::shared_ptr<const T>>;
        const auto slot = of_run<Slot>(key, [] { return Slot(); });
        if (!slot->second || slot->first != which) *slot = {which, std::make_shared<const T>(make())};
        return slot->second;
    }
    /// The result outlives the sliders and the switches, so the key must hold whatever of those it depends on.
    template <class T, class Make>
    std::shared_ptr<T> of_scene(const std::string& key, const Make& make) {
        return kept<T>(of_scene_, key, make);
    }

private:
    using Shelf = std::map<std::string, std::shared_ptr<void>>;
    static constexpr std::size_t most_kept = 64;

    template <class T, class Make>
    static std::shared_ptr<T> kept(Shelf& shelf, const std::string& key, const Make& make) {
        if (const auto found = shelf.find(key); found != shelf.end()) return std::static_pointer_cast<T>(found->second);
        std::shared_ptr<T> made(new T(make()));  // NOLINT(modernize-make-shared): T need not be movable
        if (shelf.size() >= most_kept) shelf.clear();
        shelf[key] = made;
        return made;
    }

    std::shared_ptr<const run::Outcome> outcome_;
    Shelf of_run_, of_scene_;
};

/// What a view is given besides its frame.
struct ViewContext {
    ViewCache& cache;
    Control& control;
    Timing timing = Timing::Unasked;
};

/// The diagram of the frame's subject, which is not the mapping. Where there is nothing to show, the diagram says why.
/// A view needs the frame's stop and none of its detail. It reads no cells, which may be in GL buffers, except to find
/// a selected element's thread.
std::shared_ptr<const Diagram> make_diagram(const run::Frame& frame, ViewCache& cache, Control& control,
                                            Timing timing = Timing::Unasked);

/// The diagram under its subject's title, with its basis below. A sparse style has a title only if there is a
/// `heading`. A caller that gives `key` draws the key and the basis itself.
std::vector<Hotspot> draw_diagram(picture::Drawing& drawing, const Diagram& diagram, const run::Frame& frame,
                                  const picture::Style& style, picture::Rect area, const std::string& heading = {},
                                  std::vector<KeyEntry>* key = nullptr);

std::string first_sentence(const std::string& text);

/// "Blocks on SMs"
std::string_view title_of(scene::ViewKind subject);
/// What the view shows, in a few words.
std::string_view purpose_of(scene::ViewKind subject);

}  // namespace gridlens::views
