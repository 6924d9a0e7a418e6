#include "app/picture/pixel_sheet.h"

#include <cstring>

#include "app/picture/value_colours.h"
#include "gpu/record/cell_store.h"

namespace gridlens::picture {
namespace {

/// `Base` is ComputedStore where any thread can read the elements' cells, and otherwise Store.
template <class Base>
class PixelCells final : public Base {
public:
    explicit PixelCells(const Sheet& sheet)
        : elements_(sheet.cells),
          channels_(sheet.channels),
          fault_flags_(sheet.fault_flags),
          unwritten_(sheet.unwritten) {}

    u64 bytes() const override { return elements_->bytes() / channels_; }

    void read(u64 offset, std::span<std::byte> into) const override {
        constexpr u64 size = sizeof(ElementCell), most_at_once = 1 << 16;
        this->check_range(offset, into.size());
        while (!into.empty()) {
            const u64 skipped = offset % size, count = std::min(ceil_div(skipped + into.size(), size), most_at_once);
            auto cells = elements_->cells<ElementCell>(offset / size * channels_, count * channels_);
            for (u64 pixel = 0; pixel < count; ++pixel) {
                cells[pixel] = std::ranges::max(std::span(cells).subspan(pixel * channels_, channels_), {},
                                                [this](const ElementCell& cell) { return weight_of(cell); });
            }
            const u64 part = std::min<u64>(into.size(), count * size - skipped);
            std::memcpy(into.data(), &std::as_bytes(std::span(cells))[skipped], part);
            offset += part;
            into = into.subspan(part);
        }
    }

private:
    int weight_of(const ElementCell& cell) const {
        if ((cell.flags & fault_flags_) != 0) return 4;
        if (cell.touched()) return cell.writer != 0 ? 2 : 1;
        return unwritten_ && (cell.flags & (ElementCell::written_earlier | ElementCell::read_earlier)) == 0 ? 3 : 0;
    }

    std::shared_ptr<const Store> elements_;
    u32 channels_, fault_flags_;
    bool unwritten_;
};

}  // namespace

std::optional<u32> elements_in_cell(const run::Frame& frame, std::size_t buffer) {
    if (frame.view.colouring != scene::Colouring::Value || frame.view.flat) return std::nullopt;
    return elements_in_pixel(*frame.outcome, buffer);
}

bool is_large_picture(const run::Frame& frame) {
    constexpr u64 most_labelled = 4000;
    const auto shown = run::shown_buffer(*frame.outcome, frame.view);
    if (frame.view.colouring != scene::Colouring::Value || !shown || frame.outcome->summary().refusal) return false;
    const MemoryExtent extent = memory_extent(frame, *shown);
    return extent.shape.size() > 1 && extent.count() > most_labelled;
}

void join_channels(Sheet& sheet, u32 channels) {
    sheet.channels = channels;
    sheet.count /= channels;
    if (is_on_host(*sheet.cells)) {
        sheet.cells = std::make_shared<PixelCells<ComputedStore>>(sheet);
    } else {
        sheet.cells = std::make_shared<PixelCells<Store>>(sheet);
    }
    auto outside = std::make_shared<std::vector<OutsideCell>>();
    for (const OutsideCell& cell : *sheet.outside) {
        const i64 pixel = pixel_of(cell.index, channels);
        if (outside->empty() || outside->back().index != pixel) outside->push_back({pixel, cell.cell});
    }
    sheet.outside = std::move(outside);
}

}  // namespace gridlens::picture
