// Points and rectangles in pixels, with y downwards.
#pragma once

#include <algorithm>

namespace gridlens::picture {

struct Point {
    float x = 0, y = 0;
    bool operator==(const Point&) const = default;
};

/// Where a card or a paragraph goes. A function that draws at a spot gives the height that it took: 0 if it has nothing
/// to show. To measure a card, draw it into a drawing that is thrown away.
struct Spot {
    Point corner;
    float width = 0;
};

struct Rect {
    float left = 0, top = 0, right = 0, bottom = 0;

    float width() const { return right - left; }
    float height() const { return bottom - top; }
    bool empty() const { return right <= left || bottom <= top; }
    Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
    bool contains(Point p) const { return p.x >= left && p.x < right && p.y >= top && p.y < bottom; }
    Rect inset(float by) const { return {left + by, top + by, right - by, bottom - by}; }
    Rect clipped(const Rect& to) const {
        return {std::max(left, to.left), std::max(top, to.top), std::min(right, to.right), std::min(bottom, to.bottom)};
    }

    /// Each cut takes a strip off this rectangle, and gives the strip.
    Rect cut_top(float size) {
        const float edge = top;
        top = std::min(top + size, std::max(top, bottom));
        return {left, edge, right, top};
    }
    Rect cut_bottom(float size) {
        const float edge = bottom;
        bottom = std::max(bottom - size, std::min(top, bottom));
        return {left, bottom, right, edge};
    }
    Rect cut_left(float size) {
        const float edge = left;
        left = std::min(left + size, std::max(left, right));
        return {edge, top, left, bottom};
    }
    Rect cut_right(float size) {
        const float edge = right;
        right = std::max(right - size, std::min(left, right));
        return {right, top, edge, bottom};
    }
    bool operator==(const Rect&) const = default;
};

}  // namespace gridlens::picture
