// What the coalescing view and the banks view share: one request's lanes above a diagram, its array, and the list of
// the kernel's accesses.
#pragma once

#include "app/views/memory/access_choice.h"
#include "app/views/parts.h"

namespace gridlens::views::requests {

/// Null if the choice has a request; otherwise a diagram that says why not.
std::shared_ptr<const Diagram> without_request(const RequestChoice& choice);

class RequestDiagram : public Diagram {
public:
    explicit RequestDiagram(RequestChoice chosen);

    void paint(const Sketch& sketch, Rect area) const final;
    Facts facts() const final;
    std::vector<ViewControl> controls() const final;
    u32 marked_line() const final { return choice.earlier ? 0 : request.site.line; }

protected:
    virtual std::vector<Headline> headlines(const Theme& theme) const = 0;
    virtual std::vector<KeyEntry> key(const Theme& theme) const = 0;
    /// Draws below the lanes, which stand in the 32 equal parts of the area's width. Names go in `gutter`, to its left.
    virtual void draw_memory(const Sketch& sketch, Rect gutter, Rect area) const = 0;
    /// The colour of an element in the array's map; no colour to leave it plain.
    virtual Colour map_colour(u64 address, const Theme& theme) const = 0;
    virtual void add_facts(Facts& facts) const = 0;

    /// A wire from each lane, at the top of `area`, to the point that `end_of` gives for it.
    void draw_wires(const Sketch& sketch, const Rect& area, const std::function<Point(u32)>& end_of) const;
    Colour hue(const Theme& theme) const { return block_colour(choice.frame, choice.log->place.block, theme); }
    /// The selected thread's lane, if the thread is in the warp in view and among `lanes`.
    std::optional<u32> selected_lane(u32 lanes) const;
    /// For a hotspot: selects the lane's thread, and stays with this request.
    Action choosing_lane(u32 lane) const;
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

    const RequestChoice choice;
    const model::Request& request;
    const model::RequestCost cost;
    const std::vector<u64> addresses;  ///< distinct

private:
    void draw_heading(const Sketch& sketch, Rect row) const;
    void draw_lanes(const Sketch& sketch, const Rect& row) const;
    const Array& array_at(u64 address) const { return choice.log->arrays[model::array_in(address)]; }
    bool has_map() const;
    void draw_map(const Sketch& sketch, Rect area) const;
};

template <class Kind>
std::shared_ptr<const Diagram> make_request_diagram(const run::Frame& frame, Family family,
                                                    const ViewContext& context) {
    if (const auto& refusal = frame.outcome->summary().refusal) return remark("Nothing ran. " + refusal->reason);
    RequestChoice choice = choose(frame, family, context.cache, context.control);
    if (auto none = without_request(choice)) return none;
    return std::make_shared<Kind>(std::move(choice));
}

}  // namespace gridlens::views::requests
