// Draws one array: its title, its rulers, and its cells in the tones of what is lit up.
#pragma once

#include "app/views/arrays/array_layout.h"
#include "app/views/arrays/highlights.h"
#include "app/views/parts.h"

namespace gridlens::views::arrays {

/// How strongly a cell has its hue.
enum class Tone : u8 { None, Pale, Middle, Strong };

Colour fill_of(Tone tone, u8 hue, const Theme& theme);
/// For outlines, arrows and names, on the paper.
Colour line_of(u8 hue, const Theme& theme);

struct Layer {
    Regions regions;
    Tone tone = Tone::None;
    u8 hue = 0;
};

/// What a cell shows of its element.
struct CellValue {
    std::string label;
    Colour colour;            ///< of its value, if the view is coloured so and the element is set
    picture::CellCode fault;  ///< Empty unless a finding is about the element
};

struct Panel {
    std::string name;
    std::string kind;   ///< "constant" or "device", which is always written; or empty
    std::string sizes;  ///< "1024 × 1024", which is written for a large or 3D array if there is room; or empty
    std::string note;   ///< "36 read", which is written in place of the sizes
    ArrayShape shape;
    u8 hue = 0;
    std::vector<Layer> layers;  ///< later ones cover earlier ones; the first has every element
    Regions outlined, linked, stepped, selected;
    bool by_value = false;  ///< values give the colours, so only outlines show what is lit up

    /// Of these elements, whose indices rise. It reads the record, which only the drawing thread may do.
    std::function<std::vector<CellValue>(std::span<const u64>)> values;

    /// Has no role, no alignment and no width of labels.
    Outline outline(const Style& style) const;
};

/// Gives where the words are.
Rect draw_title(const Sketch& sketch, const Panel& panel, const PlacedArray& placed);
void draw_rulers(const Sketch& sketch, const Panel& panel, const PlacedArray& placed);

/// The cells of a panel in their places. Where they are very small, only the panel's layers are drawn.
class PanelCells {
public:
    /// The panel and its place must outlive the cells.
    PanelCells(const Style& style, const Panel& panel, const PlacedArray& placed);

    void draw(const Sketch& sketch) const;
    /// The largest size of text at which all the labels fit; none if that is too small to read.
    std::optional<float> label_size() const { return label_size_; }
    void draw_labels(const Sketch& sketch, float size) const;

private:
    struct Slot {
        const Layer* layer = nullptr;  ///< the topmost; null between slices
        CellValue value;               ///< empty where the slot is folded
    };

    Rect rect_of(std::size_t slot) const;
    Colour ink_of(const Slot& slot, const Theme& theme) const;
    void read_values();

    const Panel& panel_;
    const PlacedArray& placed_;
    std::vector<Slot> slots_;  ///< row after row; empty if the cells are very small
    std::optional<float> label_size_;
};

void draw_outlines(const Sketch& sketch, const Panel& panel, const PlacedArray& placed);

/// Of the outlines of a block's part and of linked elements, over colours of any value.
inline constexpr Colour block_line_by_value = picture::rgb(0x00a550), link_line_by_value = picture::rgb(0xe8178a);

/// A region's rectangle, grown where it would be too thin to see.
Rect visible_rect(const Style& style, const PlacedArray& placed, const Region& region);

}  // namespace gridlens::views::arrays
