#include "gpu/check/touched.h"

#include <cstring>
#include <functional>
#include <stdexcept>

namespace gridlens::check {
namespace {

/// Element cells that are worked out when they are read.
class DerivedCells final : public Store {
public:
    /// Fills in blank cells, from the one whose index it is given.
    using Fill = std::function<void(u64, std::span<ElementCell>)>;

    DerivedCells(u64 count, Fill fill) : count_(count), fill_(std::move(fill)) {}

    u64 bytes() const override { return count_ * sizeof(ElementCell); }

    void read(u64 offset, std::span<std::byte> into) const override {
        constexpr u64 size = sizeof(ElementCell), most_at_once = 4096;
        if (offset > bytes() || into.size() > bytes() - offset)
            throw std::out_of_range("read past the end of a record");
        std::vector<ElementCell> cells;
        while (!into.empty()) {
            const u64 skip = offset % size, part = std::min<u64>(into.size(), most_at_once * size - skip);
            cells.assign(ceil_div(skip + part, size), {});
            fill_(offset / size, cells);
            std::memcpy(into.data(), std::as_bytes(std::span(cells)).subspan(skip).data(), part);
            offset += part;
            into = into.subspan(part);
        }
    }

private:
    u64 count_;
    Fill fill_;
};

}  // namespace

Touched touched_before(const Buffer& buffer) {
    const u64 count = buffer.elements(), size = std::max(buffer.type.bytes, 1U);
    Touched touched = {.set = buffer.set};
    if (!buffer.set && buffer.fill == Fill::Unset) touched.set = std::make_shared<ByteSet>(buffer.bytes(), false);
    const std::shared_ptr<const ByteSet>& used = buffer.touched;
    touched.cells =
        std::make_shared<DerivedCells>(count, [used, set = touched.set, size](u64 first, std::span<ElementCell> cells) {
            for (u64 at = 0; used && at < cells.size(); ++at) {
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

Touched touched_after(std::shared_ptr<const Store> cells, const BufferSummary& summary,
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
