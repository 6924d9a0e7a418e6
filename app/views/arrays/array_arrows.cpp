#include "app/views/arrays/array_arrows.h"

#include <cmath>

namespace gridlens::views::arrays {
namespace {

Point moved(Point at, Point way, float by) { return {at.x + way.x * by, at.y + way.y * by}; }

/// A point on the side that faces this way. It is a little off the middle, towards `other`, so that an arrow which
/// comes and one which goes stay apart.
Point side_of(const ArrowEnd& end, Point way, Point other) {
    Rect rect = end.cells;
    if (end.in_card && way.y < 0) rect.top = end.around.top;
    const Point middle = rect.centre();
    const auto towards = [](float offset, float length) { return std::clamp(offset / 2, -length / 4, length / 4); };
    if (way.x != 0) return {middle.x + way.x * rect.width() / 2, middle.y + towards(other.y - middle.y, rect.height())};
    return {middle.x + towards(other.x - middle.x, rect.width()), middle.y + way.y * rect.height() / 2};
}

}  // namespace

void draw_arrow(const Sketch& sketch, const ArrowEnd& from, const ArrowEnd& to, Colour colour,
                std::span<const Rect> words) {
    const float apart_x = std::max(to.around.left - from.around.right, from.around.left - to.around.right);
    const float apart_y = std::max(to.around.top - from.around.bottom, from.around.top - to.around.bottom);
    const Point way = apart_x > apart_y ? Point{to.around.left > from.around.left ? 1.0F : -1.0F, 0}
                                        : Point{0, to.around.top > from.around.top ? 1.0F : -1.0F};
    Point start = side_of(from, way, to.cells.centre());
    Point tip = moved(side_of(to, {-way.x, -way.y}, from.cells.centre()), way, -sketch.px(1));
    // Where the two sides face each other for long enough, the arrow is straight.
    // It runs from the middle of its cells if it can, which in most tiles is between two of them.
    const Rect facing = from.cells.clipped(to.cells).inset(sketch.px(10));
    const Point middle = from.cells.centre();
    if (way.x == 0 && facing.width() > 0) start.x = tip.x = std::clamp(middle.x, facing.left, facing.right);
    if (way.y == 0 && facing.height() > 0) start.y = tip.y = std::clamp(middle.y, facing.top, facing.bottom);

    const float head = sketch.px(9);
    const Point neck = moved(tip, way, -head);
    const float pull = std::max(((neck.x - start.x) * way.x + (neck.y - start.y) * way.y) * 0.55F, head);
    const std::array controls = {start, moved(start, way, pull), moved(neck, way, -pull), neck};
    constexpr int steps = 96;
    std::vector<Point> curve;
    for (int step = 0; step <= steps; ++step) {
        const float t = static_cast<float>(step) / steps, s = 1 - t;
        const std::array weights = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
        Point at;
        for (std::size_t i = 0; i < controls.size(); ++i) at = moved(at, controls.at(i), weights.at(i));
        const bool hidden = std::ranges::any_of(words, [at](const Rect& rect) { return rect.contains(at); });
        if (!hidden) curve.push_back(at);
        if (!hidden && step < steps) continue;
        if (curve.size() > 1) sketch.line(curve, colour, 1.9F);
        curve.clear();
    }
    const Point aside = {-way.y, way.x};
    sketch.drawing.emplace_back(Path{{tip, moved(neck, aside, head / 2), moved(neck, aside, -head / 2)}, colour});
}

}  // namespace gridlens::views::arrays
