#include "app/figure/extent.h"

#include <cmath>

namespace gridlens::figure {
namespace {

using namespace picture;

/// Empty for text, lines and clips.
Rect solid_rect(const Mark& mark) {
    if (const auto* field = std::get_if<CellField>(&mark)) return field->area();
    const auto rect_of = []<class Kind>(const Kind& any) {
        if constexpr (requires { any.rect; } && !std::is_same_v<Kind, Clip>) {
            return any.rect;
        } else {
            return Rect{};
        }
    };
    return std::visit(rect_of, mark);
}

}  // namespace

float covered_area(const Drawing& drawing, const Rect& area) {
    constexpr float pitch = 6;
    if (area.empty()) return 0;
    const auto steps = [](float length) { return static_cast<std::size_t>(std::lround(length / pitch)); };
    const std::size_t columns = steps(area.width());
    std::vector<u8> covered(columns * steps(area.height()));
    for (const Mark& mark : drawing) {
        const Rect rect = solid_rect(mark).clipped(area);
        if (rect.empty()) continue;
        for (std::size_t y = steps(rect.top - area.top); y < steps(rect.bottom - area.top); ++y) {
            const std::span<u8> row = std::span(covered).subspan(y * columns, steps(rect.right - area.left));
            std::ranges::fill(row.subspan(steps(rect.left - area.left)), u8{1});
        }
    }
    return static_cast<float>(std::ranges::count(covered, 1)) * pitch * pitch;
}

float text_right(const Drawing& drawing, const Style& style) {
    float right = 0;
    for (const Mark& mark : drawing) {
        if (const auto* text = std::get_if<Text>(&mark))
            right = std::max(right, text->at.x + style.width(text->text, text->font, text->size));
    }
    return right;
}

std::size_t text_length(const Drawing& drawing) {
    std::size_t length = 0;
    for (const Mark& mark : drawing) {
        if (const auto* text = std::get_if<Text>(&mark)) length += text->text.size();
    }
    return length;
}

}  // namespace gridlens::figure
