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

std::vector<Band> axis_bands(const Axis& axis, double origin, double scale, float from, float to, u64 merge) {
    const double gutter = merge > 1 || scale < smallest_shape - 1 ? 0 : scale < 16 ? 1 : std::round(scale / 16 + 0.4);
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

Rect Lens::rect_of(const Lattice& lattice, Slot first, Slot last) const {
    return {drawable(x + lattice.x.start(first.x) * scale), drawable(y + lattice.y.start(first.y) * scale),
            drawable(x + (lattice.x.start(last.x) + 1) * scale), drawable(y + (lattice.y.start(last.y) + 1) * scale)};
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

Lens zoomed(Lens lens, double factor, Point anchor) {
    const double nearest = std::min(lens.viewport.width(), lens.viewport.height()) / nearest_view;
    factor = std::min(factor, std::max(nearest / lens.scale, 1.0));
    return {lens.viewport, lens.scale * factor, anchor.x - (anchor.x - lens.x) * factor,
            anchor.y - (anchor.y - lens.y) * factor};
}

Lens centred(Lens lens, const Lattice& lattice, Slot slot, double scale) {
    const Point middle = lens.viewport.centre();
    return {lens.viewport, scale, middle.x - (lattice.x.start(slot.x) + 0.5) * scale,
            middle.y - (lattice.y.start(slot.y) + 0.5) * scale};
}

std::optional<Slot> slot_under(const Lens& lens, const Lattice& lattice, Point point) {
    if (!lens.viewport.contains(point) || !lens.sheet_rect(lattice).inset(-2).contains(point)) return std::nullopt;
    return Slot{lattice.x.slot_at((point.x - lens.x) / lens.scale), lattice.y.slot_at((point.y - lens.y) / lens.scale)};
}

Bands bands_of(const Lens& lens, const Lattice& lattice, double smallest) {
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
    bands.columns = axis_bands(lattice.x, lens.x, lens.scale, view.left, view.right, bands.merge);
    bands.rows = axis_bands(lattice.y, lens.y, lens.scale, view.top, view.bottom, bands.merge);
    return bands;
}

}  // namespace gridlens::picture
