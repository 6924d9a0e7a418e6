// What the coalescing view and the banks view share: one request's lanes above a diagram, its array, and the list of
// the kernel's accesses.
#pragma once

#include "app/views/memory/access_choice.h"
#include "app/views/parts.h"

namespace gridlens::views {

namespace requests {

struct Sketch {
    Drawing& drawing;
    const Style& style;
    std::vector<Hotspot> hotspots;
};

/// The part of `rect` from `from` to `to`, of `parts` equal parts.
Rect across(const Rect& rect, u64 from, u64 to, u64 parts);
Rect down(const Rect& rect, u64 from, u64 to, u64 parts);

/// Null if the choice has a request; otherwise a diagram that says why not.
std::shared_ptr<const Diagram> without_request(const Choice& choice);

/// Turns to this request of the warp in view. While stepping, it goes to the line that made it.
void show_request(scene::State& state, const WarpLog& log, bool stepping, std::size_t number);

struct ListLayout {
    std::size_t rows = 0;
    float row_height = 0, text_size = 0;  ///< in pixels, and in units
};

/// No higher than `room`.
ListLayout lay_out_list(const Style& style, const Choice& choice, float room);
void draw_list(Sketch& sketch, const Choice& choice, const ListLayout& layout, Rect area);

class RequestView : public Diagram {
public:
    explicit RequestView(Choice chosen);

    std::vector<Hotspot> draw(Drawing& drawing, const Style& style, Rect area) const final;
    Facts facts() const final;
    std::vector<ViewControl> controls() const final;
    u32 marked_line() const final { return choice.earlier ? 0 : request.site.line; }

protected:
    virtual std::vector<Headline> headlines(const picture::Theme& theme) const = 0;
    virtual std::vector<KeyEntry> key(const picture::Theme& theme) const = 0;
    /// Below the lanes, which stand in the 32 equal parts of its width. Names go in `gutter`, to its left.
    virtual void draw_memory(Sketch& sketch, Rect gutter, Rect area) const = 0;
    /// Of an element that no lane uses, in the array's map; no colour to leave it plain.
    virtual Colour map_colour(u64 address, const picture::Theme& theme) const = 0;
    virtual void add_facts(Facts& facts) const = 0;

    /// From each lane, at the top of `area`, to the point that `end_of` gives for it.
    void draw_wires(Sketch& sketch, const Rect& area, const std::function<Point(u32)>& end_of) const;
    Colour hue(const picture::Theme& theme) const;
    /// None where the selected thread is in another warp.
    std::optional<u32> selected_lane() const;
    /// "tile[3][0]", "a[96]".
    std::string element_text(u64 address) const;
    u64 element_index(u64 address) const;
    /// Whether every element in use can be labelled in this width. A few labels would look special.
    bool indices_fit(const Style& style, float width) const;
    /// "lanes 0 to 7", "lane 3", "12 lanes".
    static std::string lanes_text(u32 lanes);
    /// In the singular or the plural, unless that would give a hidden answer away.
    std::string noun_for(u64 count, std::string_view noun) const;
    /// The end of a basis: that the totals are of a sample, or that the warp's list is cut; or nothing.
    std::string limits_text() const;

    const Choice choice;
    const model::Request& request;
    const model::RequestCost cost;
    const std::vector<u64> addresses;  ///< distinct

private:
    void draw_heading(Sketch& sketch, Rect row) const;
    void draw_lanes(Sketch& sketch, const Rect& row) const;
    bool has_map() const;
    void draw_map(Sketch& sketch, Rect area) const;
};

}  // namespace requests
}  // namespace gridlens::views
