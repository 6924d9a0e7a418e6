// The controls, drawn in the picture's own style at rectangles that the panels choose. Sizes are in units of
// Style::px unless a comment says pixels.
#pragma once

#include <cmath>

#include "app/picture/typeset.h"
#include "app/scene/state.h"
#include "app/ui/widgets/canvas.h"
#include "app/ui/widgets/notices.h"
#include "app/ui/widgets/redraw.h"

namespace gridlens::ui {

using picture::Align;
using picture::Colour;
using picture::Font;
using picture::Point;
using picture::Rect;

/// Where a card goes that is drawn at the top of `area`.
inline picture::Spot spot_in(const Rect& area) { return {{area.left, std::round(area.top)}, area.width()}; }

struct Hit {
    bool hovered = false, held = false, clicked = false;
};

/// The visible part of something that takes the mouse.
struct MouseTarget {
    std::string name;
    u32 id = 0;  ///< Dear ImGui's
    Rect rect;
};

class Widgets {
public:
    Widgets(Canvas& canvas, Notices& messages, Redraw& redraw)
        : style(canvas.style()), notices(messages), canvas_(canvas), redraw_(redraw) {}

    /// Call it before the frame's first control.
    void begin_frame();

    float px(float units) const { return style.px(units); }
    float whole_px(float units) const { return std::round(px(units)); }
    float text_size(float units) const { return style.text_size(units); }
    float text_width(std::string_view text, Font font, float size) const {
        return style.width(text, font, text_size(size));
    }
    picture::Run plain(std::string text) const { return {std::move(text), Font::Text, theme.ink}; }
    picture::Run bold(std::string text) const { return {std::move(text), Font::TextBold, theme.ink}; }
    picture::Run muted(std::string text) const { return {std::move(text), Font::Text, theme.muted}; }
    // Each cuts a strip of `size` pixels off one side of `area`, and then a gap. It gives the strip.
    Rect take_top(Rect& area, float size, float gap) const { return take(area, &Rect::cut_top, size, gap); }
    Rect take_bottom(Rect& area, float size, float gap) const { return take(area, &Rect::cut_bottom, size, gap); }
    Rect take_left(Rect& area, float size, float gap) const { return take(area, &Rect::cut_left, size, gap); }
    Rect take_right(Rect& area, float size, float gap) const { return take(area, &Rect::cut_right, size, gap); }
    void paint(const picture::Drawing& drawing) { canvas_.paint(drawing); }
    render::Resolver& resolver() { return canvas_.resolver(); }
    void wake_in(double seconds) { redraw_.in(seconds); }
    /// Does what a control was used for. A failure becomes a notice, and the panel goes on drawing.
    void attempt(const Action& action) { notices.attempt(action); }

    /// An area that takes the mouse. `tip` shows after a moment.
    Hit hit_area(const std::string& id, const Rect& rect, const std::string& tip = {});
    void fill(const Rect& rect, Colour colour, float radius = 0, Colour stroke = {});
    /// One line, in the middle of the rectangle's height and cut to its width.
    void label(const Rect& rect, const picture::Run& run, float size, Align align = Align::Left);
    /// Flowed text, off the top of `area`. `size` and `indent` are in pixels.
    void paragraph(Rect& area, const std::vector<picture::Run>& runs, float size, float indent = 0);
    /// A small heading in capitals, off the top of `area`.
    void section(Rect& area, const std::string& title, const std::string& right = {});

    float button_width(std::string_view text) const;
    bool button(const Rect& rect, const std::string& text, const std::string& tip = {}, bool strong = false);
    /// Takes a button, and then a gap, off the right of `row`.
    bool button_right(Rect& row, float gap, const std::string& text, const std::string& tip, bool strong = false);
    /// Buttons that share the rectangle by their texts' widths, one of them on. Gives the one that was clicked.
    std::optional<std::size_t> choice(const Rect& rect, const std::vector<std::string>& texts, std::size_t on,
                                      const std::string& tip);
    /// A choice between the values of an enum, in their order.
    template <class Enum>
    void choose(const Rect& rect, const std::vector<std::string>& texts, Enum& value, const std::string& tip) {
        if (const auto i = choice(rect, texts, static_cast<std::size_t>(value), tip)) value = static_cast<Enum>(*i);
    }
    float choice_width(const std::vector<std::string>& texts) const;
    bool toggle(const Rect& rect, const std::string& text, bool on, const std::string& tip);
    /// A slider's track. Gives where along it, from 0 to 1, the mouse is holding it.
    std::optional<double> track(const std::string& id, const Rect& rect, double at);
    /// A panel that scrolls. `draw` cuts what it needs off the top of the rectangle that it is given.
    void scrolling(const char* id, const Rect& area, float padding, const std::function<void(Rect&)>& draw);

    // Entries are the panels' text fields, which Tab walks through.
    /// Enter or Tab takes the number, and Up and Down change it by one. A sum over `names`, such as 64*n, will do.
    std::optional<i64> number_entry(const std::string& id, const Rect& rect, i64 value, const scene::Values& names);
    /// True on Enter.
    bool text_entry(const std::string& hint, const Rect& rect, std::string& text);
    /// The first Tab passes over the entry that is drawn next, unless an earlier entry takes that Tab.
    void put_entry_last() { entries_.first += entries_.first == entries_.drawn ? 1 : 0; }
    /// Moves the keyboard to the next entry in the coming frame; with -1, to the entry before.
    void tab(int direction) { entries_.tab = direction; }
    bool entry_has_keyboard() const { return entries_.active >= 0; }

    // Text that Dear ImGui lays out, for dialogs.
    void heading(const std::string& text);
    void wrapped(const std::string& text, Colour colour);
    void hint(const std::string& text) { wrapped(text, theme.muted); }
    /// End it with ImGui::PopFont().
    void push_font(Font font, float size);
    /// Text that goes straight to Dear ImGui must pass through here to get its fallback fonts.
    void load_glyphs(std::string_view text, Font font = Font::Text) const { style.measure(text, font); }

    const picture::Style& style;
    const picture::Theme& theme = style.theme;
    Notices& notices;
    bool pointer_live = false;         ///< the mouse has moved since the last key
    std::vector<MouseTarget> targets;  ///< of the last frame, so that a test can click as a user does

private:
    Rect take(Rect& area, Rect (Rect::*cut)(float), float size, float gap) const;
    void entry_field(const Rect& rect, const Action& input);

    Canvas& canvas_;
    Redraw& redraw_;
    struct {
        int drawn = 0, active = -1, wanted = -1;
        int first = 0;  ///< where Tab starts
        int tab = 0;
        std::string text;  ///< of the active entry
    } entries_;
};

}  // namespace gridlens::ui
