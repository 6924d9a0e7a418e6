#include "gpu/record/used_elements.h"

#include "gpu/record/cell_store.h"

namespace gridlens {

std::shared_ptr<const UsedElements> used_elements(const Store& cells, const BufferSummary& summary) {
    const auto count = static_cast<u32>(cells.bytes() / sizeof(ElementCell));
    const auto is_all_or_none = [count](u64 used) { return used == 0 || used == count; };
    const auto used = std::make_shared<UsedElements>();
    if (is_all_or_none(summary.read) && is_all_or_none(summary.written)) {
        used->add({0, count}, {.writer = summary.written != 0 ? 1U : 0U, .reader = summary.read != 0 ? 1U : 0U});
        return used;
    }
    if (const auto* const knowing = dynamic_cast<const KnowsUsedElements*>(&cells)) return knowing->used_elements();
    CellReader<ElementCell> reader(cells);
    for (u32 index = 0; index < count; ++index) used->add({index, index + 1}, reader[index]);
    return used;
}

std::vector<ByteRun> bytes_of(std::span<const ElementRun> runs, u64 element_bytes) {
    std::vector<ByteRun> bytes;
    bytes.reserve(runs.size());
    for (const ElementRun& run : runs) bytes.push_back({run.first * element_bytes, run.end * element_bytes});
    return bytes;
}

}  // namespace gridlens
