#include "gpu/check/buffer_use.h"

#include <cstddef>
#include <cstring>
#include <utility>

namespace gridlens::check {
namespace {

/// Calls `each(first, end)` for the runs of the elements from `first` up to `end` that have a byte in the set.
template <class Each>
void for_each_element_run(const ByteSet& set, u64 first, u64 end, u64 size, const Each& each) {
    for (u64 at = set.find(first * size, true, end * size); at < end * size;) {
        const u64 next = ceil_div(set.find(at, false, end * size), size);
        each(at / size, next);
        at = set.find(next * size, true, end * size);
    }
}

}  // namespace

EarlierCells::EarlierCells(const Buffer& buffer, const std::shared_ptr<const ByteSet>& set)
    : CellStore(buffer.elements()), elements_(buffer.elements()), element_bytes_(std::max(buffer.type.bytes, 1U)) {
    const u64 size = std::max(buffer.bytes(), elements_);
    const ByteSet none(size, false), given = buffer.touched ? *buffer.touched : none;
    sets_ = {given, set ? *set : ByteSet(size, true), none, none, given};
}

EarlierCells::EarlierCells(const EarlierCells& before, std::shared_ptr<const Store> cells, const BufferSummary& summary)
    : CellStore(before.elements_),
      elements_(before.elements_),
      element_bytes_(before.element_bytes_),
      sets_(before.sets()),
      latest_(std::move(cells)),
      latest_counts_{.written = summary.written, .read = summary.read} {}

const EarlierCells::Sets& EarlierCells::sets() const {
    std::call_once(folded_, [this] {
        if (!latest_) return;
        const std::shared_ptr<const UsedElements> used = used_elements(*latest_, latest_counts_);
        sets_.read.add(bytes_of(used->read, element_bytes_));
        sets_.written.add(bytes_of(used->written, element_bytes_));
        sets_.touched.add(bytes_of(used->touched, element_bytes_));
        latest_.reset();
    });
    return sets_;
}

void EarlierCells::add_flags(u64 first, u64 count, std::byte* to) const {
    const Sets& all = sets();
    const u64 size = element_bytes_;
    const auto adding = [first, to](u32 flag) {
        return [first, to, flag](u64 from, u64 end) {
            for (u64 index = from; index < end; ++index) {
                std::byte* const place = to + (index - first) * sizeof(ElementCell) + offsetof(ElementCell, flags);
                u32 flags = 0;
                std::memcpy(&flags, place, sizeof flags);
                flags |= flag;
                std::memcpy(place, &flags, sizeof flags);
            }
        };
    };
    const auto add_read = adding(ElementCell::read_earlier), add_written = adding(ElementCell::written_earlier);
    for_each_element_run(all.read, first, first + count, size, add_read);
    for_each_element_run(all.written, first, first + count, size, add_written);
    // Of an element that was used before the job, it is known only whether it is set.
    for_each_element_run(all.given, first, first + count, size, [&](u64 from, u64 end) {
        for_each_element_run(all.given_set, from, end, size, [&](u64 set_from, u64 set_end) {
            add_read(std::exchange(from, set_end), set_from);
            add_written(set_from, set_end);
        });
        add_read(from, end);
    });
}

std::optional<u32> EarlierCells::common_flags(u64 first, u64 count) const {
    const Sets& all = sets();
    const u64 start = first * element_bytes_, size = count * element_bytes_;
    bool alike = true;
    const auto has = [&](const ByteSet& set) {
        const bool any = set.has_any(start, size);
        alike = alike && (!any || set.has_all(start, size));
        return any;
    };
    u32 flags = (has(all.read) ? ElementCell::read_earlier : 0) | (has(all.written) ? ElementCell::written_earlier : 0);
    if (has(all.given)) flags |= has(all.given_set) ? ElementCell::written_earlier : ElementCell::read_earlier;
    return alike ? std::optional(flags) : std::nullopt;
}

u64 EarlierCells::touched_in(ElementRun run) const {
    return sets().touched.count_elements(run.first, run.end - run.first, element_bytes_);
}

u64 EarlierCells::next_untouched(u64 first) const {
    const ByteSet& touched = sets().touched;
    for (; first < elements_; ++first) {
        first = touched.find(first * element_bytes_, false) / element_bytes_;
        if (first >= elements_ || !touched.has_any(first * element_bytes_, element_bytes_)) break;
    }
    return std::min(first, elements_);
}

void EarlierCells::write_cells(u64 first, u64 count, std::byte* to) const {
    std::memset(to, 0, count * sizeof(ElementCell));
    add_flags(first, count, to);
}

BufferUse buffer_use_before(const Buffer& buffer) {
    BufferUse use = {.set = buffer.set};
    if (!buffer.set && buffer.fill == Fill::Unset) use.set = std::make_shared<ByteSet>(buffer.bytes(), false);
    use.cells = std::make_shared<EarlierCells>(buffer, use.set);
    use.elements = use.cells->touched_in({0, static_cast<u32>(buffer.elements())});
    if (use.elements != buffer.elements()) use.first_untouched = use.cells->next_untouched(0);
    return use;
}

void add_launch(BufferUse& use, std::shared_ptr<const Store> cells, BufferSummary& summary) {
    const u64 count = cells->bytes() / sizeof(ElementCell);
    if (use.elements == count) summary.untouched = 0;
    if (use.elements != 0 && summary.untouched != 0) {
        const std::shared_ptr<const UsedElements> used = used_elements(*cells, summary);
        summary.untouched -= use.elements;
        summary.first_untouched = use.first_untouched;
        for (const ElementRun& run : used->touched) {
            summary.untouched += use.cells->touched_in(run);  // which both have counted
            if (run.first <= summary.first_untouched && summary.first_untouched < run.end)
                summary.first_untouched = use.cells->next_untouched(run.end);
        }
    }
    if (summary.untouched == 0) summary.first_untouched = 0;
    use.elements = count - summary.untouched;
    use.first_untouched = summary.first_untouched;
    if (use.cells) use.cells = std::make_shared<EarlierCells>(*use.cells, std::move(cells), summary);
}

}  // namespace gridlens::check
