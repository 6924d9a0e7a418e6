#include "app/picture/lens.h"

#include <cmath>

#include "app/picture/theme.h"

namespace gridlens::picture {
namespace {

constexpr double nearest_view = 2.5;  // cells across the viewport's shorter side

float drawable(double pixel) { return static_cast<float>(std::clamp(pixel, -1e5, 1e5)); }

/// Where the sheet starts along one axis, if `centre` is to be in the middle but no more paper shown than need be.
double origin(double from, double size, double length, double scale, double centre) {
    const double half = size / 2 / scale;
    const double slack = std::min(0.5, half / 8);
    centre = length <= 2 * half ? length / 2 : std::clamp(centre, half - slack, length - half + slack);
    return std::round(from + size / 2 - centre * scale);
}

Projection projection(const Axis& axis, const Axis& other, double origin, double scale, float room) {
    constexpr double least_share = 0.25, longest_cell = 24, thin = 8;
    const double length = axis.length();
    if (other.length() < thin * length) return {origin, scale};
    // The stretch fades as cells grow large enough for shapes, so that zooming is smooth.
    const double wanted = std::min(least_share * room / length, longest_cell);
    const double stretched = std::max(scale, std::lerp(wanted, scale, std::min(scale / smallest_shape, 1.0)));
    return {origin - length * (stretched - scale) / 2, stretched};
}

/// The pixels of a placed slot with its gutter, or else those of the fold that hides it.
std::pair<float, float> placed_span(const std::vector<Band>& bands, u64 slot, float gutter) {
    const auto next = std::ranges::lower_bound(bands, slot, {}, &Band::index);
    if (next == bands.end()) return {bands.back().to, bands.back().to};
    if (next->index == slot) return {next->from - std::floor(gutter / 2), next->to + std::ceil(gutter / 2)};
    return {next == bands.begin() ? next->from : std::prev(next)->to + gutter, next->from - gutter};
}

std::optional<u64> placed_slot(const std::vector<Band>& bands, float at, float gutter) {
    const auto band = std::ranges::lower_bound(bands, at - gutter, {}, &Band::to);
    return band != bands.end() && band->from <= at + gutter ? std::optional(band->index) : std::nullopt;
}

std::vector<Band> axis_bands(const Axis& axis, Projection projection, double gutter, float from, float to, u64 merge) {
    const auto [origin, scale] = projection;
    // A gap of less than a pixel would come and go, as stripes that mean nothing.
    const bool seamless = gutter == 0 && axis.tile_gap * scale < 1;
    const u64 stride = axis.stride();
    const u64 last = axis.slot_at((to - origin) / scale) / merge;
    std::vector<Band> bands;
    double previous = -1e30;
    for (u64 index = axis.slot_at((from - origin) / scale) / merge; index <= last; ++index) {
        const u64 first_slot = index * merge;
        if (first_slot % stride >= axis.cells) {
            index = (first_slot / stride + 1) * stride / merge - 1;  // on to the next slice
            continue;
        }
        u64 last_slot = std::min(first_slot + merge, axis.slots()) - 1;
        last_slot = last_slot / stride * stride + std::min(last_slot % stride, axis.cells - 1);
        const bool ends_slice = last_slot % stride == axis.cells - 1;
        const bool joins = ends_slice ? axis.slice_gap * scale < 1 && last_slot + 1 < axis.slots() : seamless;
        const u64 next_slot = ends_slice ? (last_slot / stride + 1) * stride : last_slot + 1;
        const double begin = std::max(previous, std::round(origin + axis.start(first_slot) * scale));
        double end = std::round(origin + (joins ? axis.start(next_slot) : axis.start(last_slot) + 1) * scale);
        end = std::max(end, begin + (last_slot + 1 == axis.slots() ? 2 : 1));
        previous = end;
        bands.push_back({index, drawable(begin + std::floor(gutter / 2)), drawable(end - std::ceil(gutter / 2))});
    }
    return bands;
}

}  // namespace

Projection Lens::across(const Lattice& lattice) const {
    return projection(lattice.x, lattice.y, x, scale, viewport.width());
}

Projection Lens::down(const Lattice& lattice) const {
    return projection(lattice.y, lattice.x, y, scale, viewport.height());
}

Rect Lens::rect_of(const Lattice& lattice, Slot first, Slot last) const {
    if (placed) {
        const float gutter = gutter_for(scale);
        return {placed_span(placed->columns, first.x, gutter).first, placed_span(placed->rows, first.y, gutter).first,
                placed_span(placed->columns, last.x, gutter).second, placed_span(placed->rows, last.y, gutter).second};
    }
    const Projection to_x = across(lattice), to_y = down(lattice);
    return {drawable(to_x.pixel(lattice.x.start(first.x))), drawable(to_y.pixel(lattice.y.start(first.y))),
            drawable(to_x.pixel(lattice.x.start(last.x) + 1)), drawable(to_y.pixel(lattice.y.start(last.y) + 1))};
}

float gutter_for(double cell) {
    return cell < smallest_shape - 1 ? 0 : cell < 16 ? 1 : static_cast<float>(std::round(cell / 16 + 0.4));
}

Band band_within(u64 index, float from, float size, float gutter) {
    return {index, from + std::floor(gutter / 2), from + size - std::ceil(gutter / 2)};
}

Lens placed_lens(const Bands& bands, float cell, float margin) {
    const Rect cells = {bands.columns.front().from, bands.rows.front().from, bands.columns.back().to,
                        bands.rows.back().to};
    return {cells.inset(-std::round(margin)), cell, cells.left, cells.top, std::make_shared<Bands>(bands)};
}

Rect Lens::sheet_rect(const Lattice& lattice) const {
    return rect_of(lattice, {}, {lattice.x.slots() - 1, lattice.y.slots() - 1});
}

double fit_scale(const Lattice& lattice, const Rect& viewport) {
    constexpr double margin = 10;  // for outlines, and for a last band that is wider than its cells
    return std::min(std::max(viewport.width() - margin, 1.0) / lattice.x.length(),
                    std::max(viewport.height() - margin, 1.0) / lattice.y.length());
}

Lens lens_of(const Lattice& lattice, const Rect& viewport, const std::optional<scene::Camera>& camera, double largest) {
    const double width = viewport.width(), height = viewport.height();
    double scale = std::min(fit_scale(lattice, viewport), largest);
    if (scale > 5) scale = std::floor(scale);  // so that all cells are the same size
    if (camera) {
        const double nearest = std::max(scale, std::min(width, height) / nearest_view);
        scale = std::clamp(std::min(width / camera->width, height / camera->height), scale, nearest);
    }
    const scene::Camera at = camera.value_or(scene::Camera{});
    return {viewport, scale, origin(viewport.left, width, lattice.x.length(), scale, at.x),
            origin(viewport.top, height, lattice.y.length(), scale, at.y)};
}

scene::Camera camera_of(const Lens& lens, const Lattice& lattice) {
    const Point middle = lens.viewport.centre();
    const auto cells = [&](float pixels) { return std::max(pixels / lens.scale, 0.5); };
    const double x = (middle.x - lens.x) / lens.scale, y = (middle.y - lens.y) / lens.scale;
    const auto [wrap, fold] = lattice.wrapping;
    return {x, y, cells(lens.viewport.width()), cells(lens.viewport.height()), wrap, fold};
}

Lens zoomed(const Lens& lens, double factor, Point anchor) {
    const double nearest = std::min(lens.viewport.width(), lens.viewport.height()) / nearest_view;
    factor = std::min(factor, std::max(nearest / lens.scale, 1.0));
    return {lens.viewport, lens.scale * factor, anchor.x - (anchor.x - lens.x) * factor,
            anchor.y - (anchor.y - lens.y) * factor};
}

Lens centred(const Lens& lens, const Lattice& lattice, Slot slot, double scale) {
    const Point middle = lens.viewport.centre();
    return {lens.viewport, scale, middle.x - (lattice.x.start(slot.x) + 0.5) * scale,
            middle.y - (lattice.y.start(slot.y) + 0.5) * scale};
}

std::optional<Slot> slot_under(const Lens& lens, const Lattice& lattice, Point point) {
    if (lens.placed) {
        const auto x = placed_slot(lens.placed->columns, point.x, gutter_for(lens.scale));
        const auto y = placed_slot(lens.placed->rows, point.y, gutter_for(lens.scale));
        return x && y ? std::optional(Slot{*x, *y}) : std::nullopt;
    }
    if (!lens.viewport.contains(point) || !lens.sheet_rect(lattice).inset(-2).contains(point)) return std::nullopt;
    return Slot{lattice.x.slot_at(lens.across(lattice).length(point.x)),
                lattice.y.slot_at(lens.down(lattice).length(point.y))};
}

Bands bands_of(const Lens& lens, const Lattice& lattice, double smallest) {
    if (lens.placed) return *lens.placed;
    Bands bands;
    // Padding takes no room, so across slices a band holds fewer cells than slots.
    const auto pixels = [&](const Axis& axis) {
        const u64 slices = bands.merge / axis.stride();
        const bool across = slices > 0 && axis.slices > 1;
        return lens.scale * (across ? static_cast<double>(slices) * (axis.slice_length() + axis.slice_gap)
                                    : static_cast<double>(bands.merge));
    };
    while (std::min(pixels(lattice.x), pixels(lattice.y)) < smallest) bands.merge *= 2;
    const Rect& view = lens.viewport;
    if (view.empty()) return bands;
    const double gutter = bands.merge > 1 ? 0 : gutter_for(lens.scale);
    bands.columns = axis_bands(lattice.x, lens.across(lattice), gutter, view.left, view.right, bands.merge);
    bands.rows = axis_bands(lattice.y, lens.down(lattice), gutter, view.top, view.bottom, bands.merge);
    return bands;
}

}  // namespace gridlens::picture
