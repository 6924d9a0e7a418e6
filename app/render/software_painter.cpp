#include "app/render/software_painter.h"

#include <algorithm>
#include <cmath>

#include "app/cairo/painter.h"

namespace gridlens::render {
namespace {

using picture::CellCode;

u32 packed(picture::Colour colour) { return 0xFF000000U | colour.r << 16 | colour.g << 8 | colour.b; }

picture::Rect in_pixels(const picture::Rect& rect, float density) {
    return {std::round(rect.left * density), std::round(rect.top * density), std::round(rect.right * density),
            std::round(rect.bottom * density)};
}

}  // namespace

std::vector<SoftwarePainter::PixelSpan> SoftwarePainter::spans_of(const std::vector<picture::Band>& bands,
                                                                  float edge) const {
    const auto pixel = [&](float at) { return static_cast<int>(std::round(at * density_) - edge); };
    std::vector<PixelSpan> spans;
    spans.reserve(bands.size());
    for (const picture::Band& band : bands)
        spans.push_back({pixel(band.from), pixel(band.to), band.to - band.from < picture::smallest_shape});
    return spans;
}

SoftwarePyramid& SoftwarePainter::pyramid_of(const std::shared_ptr<const picture::Sheet>& sheet) {
    for (KeptPyramid& kept : pyramids_) {
        if (!same_but_for_time(kept.pyramid.sheet(), *sheet)) continue;
        kept.used = true;
        return kept.pyramid;
    }
    return pyramids_.emplace_back(SoftwarePyramid(sheet)).pyramid;
}

const u32* SoftwarePainter::sprite_of(CellCode code, int width, int height) {
    Sprite& sprite = sprites_[{code.bits, width, height}];
    sprite.used = true;
    if (sprite.pixels.empty()) {
        picture::Drawing marks;
        const figure::PageSetup setup = {static_cast<float>(width) / density_, static_cast<float>(height) / density_,
                                         density_, theme_.paper};
        cell_marks(marks, code, {0, 0, setup.width, setup.height}, theme_);
        sprite.pixels = cairo::pixels_of(figure::paint_list_of(marks, theme_, {}), setup);
    }
    return sprite.pixels.data();
}

void SoftwarePainter::paint_shapes(std::span<u32> pixels, const CellCode* codes, const std::vector<PixelSpan>& columns,
                                   PixelSpan row, int width) {
    const int top = std::max(row.from, 0), bottom = std::min(row.to, static_cast<int>(pixels.size() / width));
    for (const PixelSpan column : columns) {
        const CellCode code = *codes++;
        const int left = std::max(column.from, 0), right = std::min(column.to, width), size = column.to - column.from;
        if (column.plain || code == CellCode() || left >= right) continue;
        const u32* const sprite = sprite_of(code, size, row.to - row.from);
        for (int y = top; y < bottom; ++y) {
            std::copy_n(sprite + i64{y - row.from} * size + (left - column.from), right - left,
                        &pixels[i64{y} * width + left]);
        }
    }
}

std::vector<u32> SoftwarePainter::pixels_of(const picture::CellField& field, const picture::Rect& area) {
    const auto width = static_cast<int>(area.width()), height = static_cast<int>(area.height());
    const std::vector<CellCode> codes = pyramid_of(field.sheet).codes(*field.sheet, field.bands);
    const std::vector<PixelSpan> columns = spans_of(field.bands.columns, area.left);
    const bool all_plain = std::ranges::all_of(columns, &PixelSpan::plain);
    const u32 paper = packed(theme_.paper);
    // For each pixel across, its column; or one past the last, between two.
    std::vector<u32> column_at(width, static_cast<u32>(columns.size())), colours(columns.size() + 1, paper);
    for (u32 column = 0; column < columns.size(); ++column) {
        for (int x = std::max(columns[column].from, 0); x < std::min(columns[column].to, width); ++x)
            column_at[x] = column;
    }
    std::vector<u32> pixels(i64{width} * height);
    const auto line = [&](int y) { return pixels.data() + i64{y} * width; };
    int done = 0;
    const CellCode* row_codes = codes.data();
    for (const PixelSpan row : spans_of(field.bands.rows, area.top)) {
        const CellCode* const own = std::exchange(row_codes, row_codes + columns.size());
        const int top = std::max(row.from, done), bottom = std::min(row.to, height);
        if (top >= bottom) continue;
        std::fill(line(std::exchange(done, bottom)), line(top), paper);
        for (std::size_t column = 0; column < columns.size(); ++column) colours[column] = plain_[own[column].bits];
        std::ranges::transform(column_at, line(top), [table = colours.data()](u32 column) { return table[column]; });
        for (int y = top + 1; y < bottom; ++y) std::copy_n(line(top), width, line(y));
        if (!row.plain && !all_plain) paint_shapes(pixels, own, columns, row, width);
    }
    std::fill(line(done), line(height), paper);
    return pixels;
}

const SoftwarePainter::Prepared* SoftwarePainter::prepare(const picture::CellField& field, const picture::Theme& theme,
                                                          const Surface& surface) {
    const picture::Rect area = in_pixels(field.area(), surface.density);
    if (area.empty()) return nullptr;
    if (theme != theme_ || surface.density != density_) {
        theme_ = theme;
        density_ = surface.density;
        sprites_.clear();
        prepared_.remove_if([](const Prepared& old) { return !old.used; });
        for (u32 bits = 0; bits < CellCode::count; ++bits) {
            const picture::Colour plain = look_of(CellCode::of_bits(bits), theme).plain;
            plain_[bits] = packed(blend(theme.paper, plain, static_cast<float>(plain.a) / 255));
        }
    }
    for (Prepared& old : prepared_) {
        if (old.field.viewport != field.viewport || old.field.bands != field.bands ||
            !same_sheet(*old.field.sheet, *field.sheet))
            continue;
        old.used = true;
        pyramid_of(field.sheet);
        return &old;
    }
    return &prepared_.emplace_back(field, area, pixels_of(field, area));
}

void SoftwarePainter::end_frame() {
    const auto goes = [](auto& entry) { return !std::exchange(entry.used, false); };
    prepared_.remove_if(goes);
    pyramids_.remove_if(goes);
    for (auto entry = sprites_.begin(); entry != sprites_.end();)
        entry = goes(entry->second) ? sprites_.erase(entry) : std::next(entry);
}

}  // namespace gridlens::render
