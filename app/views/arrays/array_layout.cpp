#include "app/views/arrays/array_layout.h"

#include <cmath>

namespace gridlens::views::arrays {
namespace {

using picture::Point, picture::Rect, picture::Style;

/// One array, or boxes side by side or one above the other.
struct Box {
    enum class Kind : u8 { Array, Row, Column };
    Kind kind = Kind::Array;
    std::vector<Box> parts;
    std::size_t array = 0;
    bool is_card = false;
    float align = 0.5F;  ///< of its parts: 0 at a row's top or a column's left, and 1 at the other side
};
using Boxes = std::vector<Box>;

bool has_card(const Box& box) { return box.is_card || std::ranges::any_of(box.parts, has_card); }

Boxes joined(std::initializer_list<Boxes> lists) {
    Boxes all;
    for (const Boxes& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
}

/// One box, or none for no parts.
Boxes group(Box::Kind kind, Boxes parts, float align) {
    if (parts.size() < 2) return parts;
    return {{.kind = kind, .parts = std::move(parts), .align = align}};
}
Boxes row(Boxes parts, float align = 0.5F) { return group(Box::Kind::Row, std::move(parts), align); }
Boxes column(Boxes parts) { return group(Box::Kind::Column, std::move(parts), 0); }
Boxes centred(Boxes parts) { return group(Box::Kind::Column, std::move(parts), 0.5F); }

struct Arrangement {
    /// In a stack or a table, arrays that line up share their rulers.
    enum class Kind : u8 { Loose, Stack, Table };
    Box root;
    Kind kind = Kind::Loose;
};

/// The outlines, sorted by where they go.
struct Cast {
    Boxes main, left, above, inputs, small, outputs, untouched, shared;

    explicit Cast(std::span<const Outline> outlines) {
        const auto cells = [](const Outline& any) { return u64{any.shape.height()} * any.shape.width(); };
        const u64 most = cells(*std::ranges::max_element(outlines, {}, cells));
        for (std::size_t i = 0; i < outlines.size(); ++i) {
            const Outline& outline = outlines[i];
            Boxes& list = outline.role == Role::Output      ? (i == 0 ? main : outputs)
                          : outline.role == Role::Shared    ? shared
                          : outline.role == Role::Untouched ? untouched
                          : outline.follows.rows            ? left
                          : outline.follows.columns         ? above
                          : cells(outline) * 3 <= most      ? small
                                                            : inputs;
            list.push_back({.array = i});
        }
        // Each tile is on the side of the array that it copies.
        std::ranges::stable_partition(shared, [&](const Box& box) { return outlines[box.array].follows.rows; });
    }

    Boxes card(Box::Kind kind, bool reversed = false) const {
        if (shared.empty()) return {};
        Box box = {.kind = kind, .parts = shared, .is_card = true, .align = 0};
        if (reversed) std::ranges::reverse(box.parts);
        return {box};
    }
};

/// The boxes in so many columns, the first of which are filled first.
Boxes in_columns(const Boxes& boxes, std::size_t count) {
    Boxes columns;
    const auto each = static_cast<std::ptrdiff_t>(ceil_div(boxes.size(), count));
    for (auto first = boxes.begin(); first != boxes.end();) {
        const auto end = first + std::min(each, boxes.end() - first);
        columns.push_back(column({first, end}).front());
        first = end;
    }
    return row(columns, 0);
}

/// The ways to arrange the arrays that keep inputs in line with the main output. The better ones come first.
std::vector<Arrangement> arrangements_of(std::span<const Outline> outlines) {
    using enum Arrangement::Kind;
    const Cast cast(outlines);
    const auto by_rows_alone = [&](const Box& box) { return !outlines[box.array].follows.columns; };
    const bool is_table =
        std::ranges::any_of(cast.left, by_rows_alone) || (!cast.above.empty() && !outlines[0].shape.is_row());
    const bool all_rows = std::ranges::all_of(
        outlines, [](const Outline& any) { return any.shape.is_row() || any.role == Role::Shared; });
    const Boxes inputs = joined({cast.inputs, cast.left, cast.above}), rest = joined({cast.outputs, cast.untouched});
    const Boxes outputs = joined({cast.main, rest});
    std::vector<Arrangement> all;
    const auto add = [&all](const Boxes& root, Arrangement::Kind kind) { all.push_back({root.front(), kind}); };
    for (const Box::Kind way : {Box::Kind::Row, Box::Kind::Column}) {
        if (way == Box::Kind::Column && cast.shared.size() < 2) break;
        const Boxes card = cast.card(way, is_table && way == Box::Kind::Column), middle = joined({cast.small, card});
        if (is_table) {
            const Boxes corner = joined({cast.inputs, middle}), left = row(cast.left, 1);
            const Boxes right = column(joined({cast.above, cast.main}));
            add(row(joined({column(joined({corner, left})), right, column(rest)}), 1), Table);
            add(row(joined({column(corner), left, right, column(rest)}), 1), Table);
            continue;
        }
        add(column(joined({cast.small, inputs, card, outputs})), Stack);
        if (all_rows || !cast.above.empty()) {
            add(row(joined({column(joined({inputs, outputs})), column(middle)})), Stack);
            continue;
        }
        add(row(joined({inputs, column(middle), outputs})), Loose);
        add(row(joined({column(inputs), column(middle), column(outputs)})), Loose);
        add(row(joined({column(joined({inputs, outputs})), column(middle)})), Loose);
        // Here the tiles are in the middle, below the gap between the inputs and the outputs.
        Boxes lower = joined({card, cast.small});
        if (!card.empty())
            std::ranges::stable_partition(lower[0].parts,
                                          [&](const Box& box) { return outlines[box.array].is_threads; });
        add(centred(joined({row(joined({inputs, outputs})), row(lower)})), Loose);
    }
    // Many arrays may not fit at all in those ways.
    const Boxes every = joined({cast.small, inputs, cast.card(Box::Kind::Column), outputs});
    for (std::size_t count = 2; count * 2 <= every.size() && every.size() > 5; ++count)
        add(in_columns(every, count), Loose);
    return all;
}

/// `lead` is how far the cells begin from the left edge, after a ruler.
struct Size {
    float width = 0, height = 0, lead = 0;
};

/// How large everything is drawn, in pixels.
struct Scale {
    float pitch = 0;        ///< a cell's height
    bool labelled = false;  ///< cells are square unless only wider ones have room for their values
    Point spread;           ///< added to each gap between arrays
};

struct Fit {
    const Arrangement* arrangement = nullptr;
    Scale scale;
};

class Fitter {
public:
    Fitter(std::span<const Outline> outlines, const LayoutNeeds& needs, const Style& style, Rect area)
        : outlines_(outlines),
          needs_(needs),
          style_(style),
          area_(area),
          arrangements_(arrangements_of(outlines)),
          label_height_(std::max(style.smallest_text * 1.3F, style.px(14))) {
        for (std::size_t i = 0; i < outlines.size(); ++i) {
            kept_.push_back({kept(i, &Outline::kept_rows, &Fitter::shares_rows),
                             kept(i, &Outline::kept_columns, &Fitter::shares_columns)});
            // Arrays with as many columns have cells of one width, so that those can line up.
            float widest = 0;
            for (const Outline& other : outlines) {
                if (other.shape.width() == outlines[i].shape.width()) widest = std::max(widest, other.label_width);
            }
            label_widths_.push_back(std::ceil(widest / 0.86F));
        }
    }

    /// A matrix is whole while its cells can be told apart, and a row while its values can be read. Past that, they
    /// fold. A matrix that would then be nearly all dots, or have no values, is magnified instead.
    Layout best() {
        set_axes([](u32 size, const auto& /*kept*/) { return Axis(size); });
        if (const auto fit = fit_with(true, label_height_)) return placed(*fit);
        rulers_ = true;
        const Fit whole = best_fit(false);
        const bool has_matrix = std::ranges::any_of(
            outlines_, [](const Outline& any) { return !any.shape.is_row() && any.role != Role::Shared; });
        if (!needs_.may_fold || (has_matrix && whole.scale.pitch >= style_.px(5))) return placed(whole);
        std::optional<Fit> fit = widest_fold(has_matrix ? 1 : 0, true, label_height_);
        if (!fit && !has_matrix) fit = widest_fold(0, false, style_.px(13));
        if (!fit && !has_matrix) fit = widest_fold(0, false, style_.px(9));
        if (fit) return placed(*fit);
        set_axes([](u32 size, const auto& /*kept*/) { return Axis(size); });
        for (std::size_t i = 0; i < outlines_.size(); ++i) {
            const Point cells = cells_size(i, whole.scale);
            for (const std::size_t way : {0U, 1U}) {
                Axis& axis = axes_[i].at(way);
                if ((way == 0 ? cells.y : cells.x) < style_.px(3) * static_cast<float>(axis.size()))
                    axis = Axis::magnified(axis.size(), kept_[i].at(way));
            }
        }
        return placed(whole);
    }

private:
    bool shares_rows(std::size_t i) const {
        const Outline& outline = outlines_[i];
        return outline.role != Role::Shared && outline.shape.height() == outlines_[0].shape.height() &&
               (outline.follows.rows || outline.role != Role::Input);
    }

    bool shares_columns(std::size_t i) const {
        const Outline& outline = outlines_[i];
        return outline.role != Role::Shared && outline.shape.width() == outlines_[0].shape.width() &&
               (outline.follows.columns || outline.role != Role::Input || outline.shape.is_row());
    }

    /// Arrays that line up fold alike.
    std::vector<u32> kept(std::size_t i, std::vector<u32> Outline::* axis,
                          bool (Fitter::*shares)(std::size_t) const) const {
        std::vector<u32> all = outlines_[i].*axis;
        for (std::size_t other = 0; other < outlines_.size() && (this->*shares)(i); ++other) {
            if (other == i || !(this->*shares)(other)) continue;
            std::vector<u32> both;
            std::ranges::set_union(all, outlines_[other].*axis, std::back_inserter(both));
            all = std::move(both);
        }
        return all;
    }

    /// `make(size, kept)` gives an axis.
    template <class Make>
    void set_axes(const Make& make) {
        axes_.clear();
        for (std::size_t i = 0; i < outlines_.size(); ++i)
            axes_.push_back(
                {make(outlines_[i].shape.height(), kept_[i][0]), make(outlines_[i].shape.width(), kept_[i][1])});
    }

    void fold(u32 reach) {
        constexpr u32 never_folded = 10;
        set_axes([reach](u32 size, const auto& kept) {
            return size <= never_folded ? Axis(size) : Axis::folded(size, kept, reach);
        });
    }

    /// Folds as little as leaves the cells large enough.
    std::optional<Fit> widest_fold(u32 least_reach, bool labelled, float least_pitch) {
        constexpr u32 most_reach = 64;
        u32 enough = least_reach;
        fold(enough);
        std::optional<Fit> fit = fit_with(labelled, least_pitch);
        for (u32 too_wide = most_reach; fit && too_wide - enough > 1;) {
            const u32 reach = (enough + too_wide) / 2;
            fold(reach);
            const std::optional<Fit> wider = fit_with(labelled, least_pitch);
            (wider ? enough : too_wide) = reach;
            if (wider) fit = wider;
        }
        fold(enough);
        return fit;
    }

    std::optional<Fit> fit_with(bool labelled, float least_pitch) const {
        const Fit fit = best_fit(labelled);
        return fit.scale.pitch >= std::floor(least_pitch) ? std::optional(fit) : std::nullopt;
    }

    Fit best_fit(bool labelled) const {
        Fit best;
        for (const Arrangement& arrangement : arrangements_) {
            const auto fits_at = [&](float pitch) { return fits({&arrangement, {pitch, labelled}}); };
            // A later arrangement must be clearly better.
            float enough = std::max(best.scale.pitch * 1.1F, 1e-7F), too_much = style_.px(56);
            if (enough > too_much || !fits_at(enough)) continue;
            while (too_much > enough * 1.004F) {
                const float pitch = std::sqrt(enough * too_much);
                (fits_at(pitch) ? enough : too_much) = pitch;
            }
            best = {&arrangement, {enough >= 8 ? std::floor(enough) : enough, labelled}};
        }
        return best;
    }

    bool fits(const Fit& fit) const {
        const Size size = size_of(fit.arrangement->root, fit);
        return size.width <= area_.width() && size.height <= area_.height();
    }

    /// Whether array `i` has a ruler for its rows, and one for its columns.
    std::array<bool, 2> rulers_of(std::size_t i, const Fit& fit) const {
        const Outline& outline = outlines_[i];
        const auto& [rows, columns] = axes_[i];
        const bool in_card = outline.role == Role::Shared;
        constexpr u32 countable = 8;
        const bool is_large = rows.folds() || columns.folds() ||
                              (rulers_ && !in_card && std::max(rows.size(), columns.size()) > countable);
        std::array has = {rows.size() > 1 && is_large, columns.size() > 1 && (is_large || outline.shape.is_row())};
        if (fit.arrangement->kind == Arrangement::Kind::Loose || in_card) return has;
        // The first input of those that line up carries their ruler.
        for (std::size_t other = 1; other < outlines_.size(); ++other) {
            const Outline& input = outlines_[other];
            const bool before = input.role == Role::Input && (outline.role != Role::Input || other < i);
            if (fit.arrangement->kind == Arrangement::Kind::Stack) {
                has[1] &= !(before && shares_columns(other) && shares_columns(i) &&
                            (input.follows.columns || outline.role != Role::Input));
            } else if (i == 0) {
                has[0] &= !(before && shares_rows(other));
                has[1] &= !(before && shares_columns(other) && !input.follows.rows && input.follows.columns);
            }
        }
        return has;
    }

    /// A small array beside large ones keeps cells that can be read, and no array becomes a hairline.
    Point cells_size(std::size_t i, const Scale& scale) const {
        const auto rows = static_cast<float>(axes_[i][0].slots()), columns = static_cast<float>(axes_[i][1].slots());
        const auto channels = static_cast<float>(outlines_[i].shape.channels);
        const bool lines_up = (shares_rows(i) && rows > 1) || (shares_columns(i) && columns > 1);
        const float allowed = std::min(area_.width(), area_.height()) * 0.22F / std::max(rows, columns);
        const float readable = std::ceil(std::max(label_height_, std::min(label_widths_[i], label_height_ * 2)));
        const float pitch = lines_up ? scale.pitch : std::max(scale.pitch, std::min(readable, allowed));
        const float width = std::max(pitch / channels, scale.labelled ? label_widths_[i] : 0);
        return {std::max((width >= 8 ? std::round(width) : width) * columns, label_height_),
                std::max(pitch * rows, label_height_)};
    }

    float title_height() const { return std::round(title_size(style_) * 1.35F); }
    float ruler_height() const { return std::round(ruler_size(style_) * 1.3F); }
    float card_padding() const { return style_.px(8); }

    Point gap_in(const Box& box, const Fit& fit) const {
        if (box.is_card) return {style_.px(14), style_.px(3)};
        // Arrows that end at the top of the card need a gap to be seen in.
        const bool has_arrows = fit.arrangement->kind != Arrangement::Kind::Table && has_card(box);
        return {style_.px(20) + fit.scale.spread.x, style_.px(has_arrows ? 22 : 5) + fit.scale.spread.y};
    }

    Size size_of(const Box& box, const Fit& fit) const {
        if (box.kind == Box::Kind::Array) {
            const auto [row_ruler, column_ruler] = rulers_of(box.array, fit);
            const Point cells = cells_size(box.array, fit.scale);
            const auto digits = static_cast<float>(std::to_string(axes_[box.array][0].size() - 1).size());
            const float lead = row_ruler ? std::round((digits * 0.64F + 0.35F) * ruler_size(style_)) : 0;
            return {lead + std::max(cells.x, outlines_[box.array].title_width),
                    title_height() + (column_ruler ? ruler_height() : 0) + cells.y, lead};
        }
        const Size inner = inner_size(box, fit);
        if (!box.is_card) return inner;
        return {std::max(inner.width, needs_.card_title_width) + 2 * card_padding(),
                inner.height + title_height() + card_padding() * 1.5F};
    }

    Size inner_size(const Box& box, const Fit& fit) const {
        const Point gap = gap_in(box, fit);
        Size all;
        for (const Box& part : box.parts) {
            const Size size = size_of(part, fit);
            if (&part == box.parts.data()) {
                all = size;
            } else if (box.kind == Box::Kind::Row) {
                all = {all.width + gap.x + size.width, std::max(all.height, size.height), all.lead};
            } else {
                const float lead = std::max(all.lead, size.lead);
                all = {lead + std::max(all.width - all.lead, size.width - size.lead), all.height + gap.y + size.height,
                       lead};
            }
        }
        return all;
    }

    /// `room` is the width that the box may spread its title over.
    void place(const Box& box, const Fit& fit, Point at, float room, Layout& layout) const {
        at = {std::round(at.x), std::round(at.y)};
        const Size size = size_of(box, fit);
        if (box.kind == Box::Kind::Array) {
            const Point cells = cells_size(box.array, fit.scale);
            const auto [row_ruler, column_ruler] = rulers_of(box.array, fit);
            const float left = at.x + size.lead, bottom = at.y + size.height;
            layout.arrays[box.array] = {axes_[box.array][0],
                                        axes_[box.array][1],
                                        {left, bottom - cells.y, left + cells.x, bottom},
                                        {left, at.y, at.x + room, at.y + title_height()},
                                        row_ruler,
                                        column_ruler};
            return;
        }
        const Size inner = inner_size(box, fit);
        if (box.is_card) {
            layout.card = {at.x, at.y, at.x + size.width, at.y + size.height};
            const float top = at.y + card_padding() / 2;
            layout.card_title = {at.x + card_padding(), top, layout.card.right - card_padding(), top + title_height()};
            at = {at.x + (size.width - inner.width) / 2, layout.card_title.bottom};
        }
        const Point gap = gap_in(box, fit);
        for (const Box& part : box.parts) {
            const Size own = size_of(part, fit);
            if (box.kind == Box::Kind::Row) {
                place(part, fit, {at.x, at.y + (inner.height - own.height) * box.align}, own.width, layout);
                at.x += own.width + gap.x;
                continue;
            }
            const float spare = inner.width - inner.lead - own.width;
            const float indent = inner.lead - own.lead + (part.is_card ? spare / 2 : (spare + own.lead) * box.align);
            place(part, fit, {at.x + indent, at.y}, inner.width - indent, layout);
            at.y += own.height + gap.y;
        }
    }

    Layout placed(Fit fit) const {
        if (fit.arrangement == nullptr) return {};
        // Spare room widens the gaps, which arrows cross.
        for (float Point::* axis : {&Point::x, &Point::y}) {
            float& spread = fit.scale.spread.*axis;
            for (spread = style_.px(32); spread > 0 && !fits(fit);) spread = std::max(spread - style_.px(2), 0.0F);
        }
        Layout layout = {std::vector<PlacedArray>(outlines_.size())};
        layout.is_table = fit.arrangement->kind == Arrangement::Kind::Table;
        const Size size = size_of(fit.arrangement->root, fit);
        const Point corner = {area_.centre().x - size.width / 2, area_.centre().y - size.height / 2};
        place(fit.arrangement->root, fit, corner, size.width, layout);
        return layout;
    }

    std::span<const Outline> outlines_;
    const LayoutNeeds& needs_;
    const Style& style_;
    Rect area_;
    std::vector<Arrangement> arrangements_;
    float label_height_;                                 ///< of the smallest cell that has room for its value
    std::vector<float> label_widths_;                    ///< by array: the width of that cell
    std::vector<std::array<std::vector<u32>, 2>> kept_;  ///< by array: rows and columns
    std::vector<std::array<Axis, 2>> axes_;              ///< likewise
    bool rulers_ = false;                                ///< a matrix has them only when it is too large to count in
};

}  // namespace

Rect PlacedArray::slot_rect(u32 row_slot, u32 column_slot) const {
    const auto x = [this](u32 slot) { return cells.left + static_cast<float>(columns.edge(slot) * cells.width()); };
    const auto y = [this](u32 slot) { return cells.top + static_cast<float>(rows.edge(slot) * cells.height()); };
    return {x(column_slot), y(row_slot), x(column_slot + 1), y(row_slot + 1)};
}

Rect PlacedArray::rect_of(const Region& region) const {
    const Rect first = slot_rect(rows.slot_of(region.top), columns.slot_of(region.left));
    const Rect last = slot_rect(rows.slot_of(region.bottom - 1), columns.slot_of(region.right - 1));
    return {first.left, first.top, last.right, last.bottom};
}

float title_size(const Style& style) { return style.text_size(15); }

float ruler_size(const Style& style) { return std::max(style.smallest_text, style.px(11)); }

Layout lay_out(std::span<const Outline> outlines, const LayoutNeeds& needs, const Style& style, Rect area) {
    return Fitter(outlines, needs, style, area).best();
}

}  // namespace gridlens::views::arrays
