#include "app/render/colour_painter.h"

#include "app/render/screen.h"

namespace gridlens::render {

const ColourPainter::Prepared* ColourPainter::prepare(const picture::ColourField& field, picture::Colour paper,
                                                      float density) {
    const picture::Rect area = field.pixel_rect(density);
    if (area.empty()) return nullptr;
    for (Kept& kept : kept_) {
        if (kept.field != field || kept.paper != paper || kept.prepared.area != area) continue;
        kept.used = true;
        return &kept.prepared;
    }
    Prepared prepared = {area, field.pixels(density, paper)};
    if (!is_software()) {
        prepared.texture = make_texture(pixel_format, static_cast<u64>(area.width()), static_cast<u64>(area.height()),
                                        prepared.pixels.data());
    }
    return &kept_.emplace_back(Kept{field, paper, std::move(prepared)}).prepared;
}

void ColourPainter::end_frame() {
    std::erase_if(kept_, [](Kept& kept) { return !std::exchange(kept.used, false); });
}

}  // namespace gridlens::render
