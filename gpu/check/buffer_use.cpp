#include "gpu/check/buffer_use.h"

#include <cstring>
#include <functional>

#include "gpu/record/cell_store.h"

namespace gridlens::check {
namespace {

/// Element cells that are worked out when they are read.
class DerivedCells final : public CellStore<ElementCell> {
public:
    /// Fills in blank cells, from the one whose index it is given.
    using Fill = std::function<void(u64, std::span<ElementCell>)>;

    DerivedCells(u64 count, Fill fill) : CellStore(count), fill_(std::move(fill)) {}

private:
    void write_cells(u64 first, u64 count, std::byte* to) const override {
        constexpr u64 most_at_once = 128;
        for (u64 done = 0; done < count; done += most_at_once) {
            std::array<ElementCell, most_at_once> room;
            const std::span cells = std::span(room).first(std::min(most_at_once, count - done));
            fill_(first + done, cells);
            std::memcpy(to + done * sizeof(ElementCell), cells.data(), cells.size_bytes());
        }
    }

    Fill fill_;
};

}  // namespace

BufferUse buffer_use_before(const Buffer& buffer) {
    const u64 count = buffer.elements(), size = std::max(buffer.type.bytes, 1U);
    BufferUse touched = {.set = buffer.set};
    if (!buffer.set && buffer.fill == Fill::Unset) touched.set = std::make_shared<ByteSet>(buffer.bytes(), false);
    const std::shared_ptr<const ByteSet>& used = buffer.touched;
    touched.cells =
        std::make_shared<DerivedCells>(count, [used, set = touched.set, size](u64 first, std::span<ElementCell> cells) {
            if (!used) return;
            const u64 start = first * size, bytes = cells.size() * size;
            if (used->has_all(start, bytes) && (!set || set->has_all(start, bytes))) {
                std::ranges::fill(cells, ElementCell{.flags = ElementCell::written_earlier});
                return;
            }
            for (u64 at = 0; at < cells.size(); ++at) {
                const u64 byte = (first + at) * size;
                if (!used->has_any(byte, size)) continue;
                cells[at].flags =
                    !set || set->has_any(byte, size) ? ElementCell::written_earlier : ElementCell::read_earlier;
            }
        });
    // Each run of used bytes stands for a run of elements.
    for (u64 next = 0; used && next < count;) {
        const u64 begin = used->find(next * size, true);
        if (begin >= count * size) break;
        next = std::min(ceil_div(used->find(begin, false), size), count);
        touched.elements += next - begin / size;
        if (begin / size == touched.first_untouched) touched.first_untouched = next;
    }
    if (touched.elements == count) touched.first_untouched = 0;
    return touched;
}

BufferUse buffer_use_after(std::shared_ptr<const Store> cells, const BufferSummary& summary,
                           std::shared_ptr<const ByteSet> set) {
    const u64 count = cells->bytes() / sizeof(ElementCell);
    const auto pass_on = [cells = std::move(cells)](u64 first, std::span<ElementCell> into) {
        constexpr u32 written = ElementCell::written_earlier, read = ElementCell::read_earlier;
        cells->read(first * sizeof(ElementCell), std::as_writable_bytes(into));
        for (ElementCell& cell : into) {
            cell = {.flags = (cell.flags & (written | read)) | (cell.writer != 0 ? written : 0) |
                             (cell.reader != 0 ? read : 0)};
        }
    };
    return {std::make_shared<DerivedCells>(count, pass_on), count - summary.untouched, summary.first_untouched,
            std::move(set)};
}

}  // namespace gridlens::check
