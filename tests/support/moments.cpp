#include "tests/support/moments.h"

#include <algorithm>

namespace gridlens::test {
namespace {

ElementCell outside_cell(const std::vector<OutsideCell>& cells, i64 index) {
    const auto found = std::ranges::lower_bound(cells, index, {}, &OutsideCell::index);
    return found != cells.end() && found->index == index ? found->cell : ElementCell{};
}

bool owner_is_finished(const Moment& moment, const Job& job, const ElementCell& cell) {
    const LaunchShape& shape = job.launches[job.shown].shape;
    return cell.touched() && is_finished(moment, shape, cell.owner() / shape.block.count());
}

}  // namespace

ThreadCell thread_at(const Moment& moment, const Job& job, const Record& record, u32 thread) {
    if (moment.cells) return moment.cells->threads->cell<ThreadCell>(thread);
    if (const auto found = moment.threads.find(thread); found != moment.threads.end()) return found->second;
    const LaunchShape& shape = job.launches[job.shown].shape;
    return is_finished(moment, shape, thread / shape.block.count()) ? record.cells.threads->cell<ThreadCell>(thread)
                                                                    : ThreadCell{};
}

ElementCell element_at(const Moment& moment, const Job& job, const Record& record, std::size_t buffer, i64 index) {
    const bool inside = index >= 0 && static_cast<u64>(index) < job.buffers[buffer].elements();
    if (moment.cells)
        return inside ? moment.cells->elements[buffer]->cell<ElementCell>(index)
                      : outside_cell(moment.outside[buffer], index);
    const ElementCell full = inside ? record.cells.elements[buffer]->cell<ElementCell>(index)
                                    : outside_cell(record.launches[job.shown].buffers[buffer].outside, index);
    // A patch knows only the blocks in flight, so it gives way to a finished block that read the element first.
    if (owner_is_finished(moment, job, full)) return full;
    if (const auto found = moment.elements[buffer].find(index); found != moment.elements[buffer].end())
        return found->second.cell;
    return {.flags = full.flags & (ElementCell::written_earlier | ElementCell::read_earlier)};
}

std::vector<std::byte> value_at(const Moment& moment, const Job& job, const Record& record, std::size_t buffer,
                                u64 index) {
    const u64 size = job.buffers[buffer].type.bytes;
    if (moment.cells) return moment.cells->values[buffer]->cells<std::byte>(index * size, size);
    const auto found = moment.elements[buffer].find(static_cast<i64>(index));
    if (found != moment.elements[buffer].end()) return found->second.value;
    const bool finished = owner_is_finished(moment, job, record.cells.elements[buffer]->cell<ElementCell>(index));
    return (finished ? record.cells.values[buffer] : moment.values_before[buffer])
        ->cells<std::byte>(index * size, size);
}

}  // namespace gridlens::test
