#include "gpu/flow/slices.h"

#include <functional>
#include <set>

#include "gpu/sim/launches.h"

namespace gridlens::flow {
namespace {

using AccessHandler = std::function<void(u32 block, const WarpAccess&)>;

/// Runs the launch, and calls `handle` for each access to global and constant memory.
void for_each_access(sim::Executor& executor, const AccessHandler& handle, Control& control) {
    struct Forwarder final : Listener {
        Forwarder(const AccessHandler& to, u32 arrays) : handler(to), end(arrays) {}
        void accessed(const WarpPlace& warp, const WarpAccess& access) override {
            if (access.array < end) handler(warp.block, access);
        }
        const AccessHandler& handler;
        u32 end;
    } forwarder(handle, executor.arrays().first_shared());
    executor.listeners = {&forwarder};
    run_blocks(executor, 0, executor.shape().grid.count(), control);
    executor.listeners.clear();
}

}  // namespace

BlockDependences::BlockDependences(sim::Executor& executor, std::span<const Array> arrays, Control& control)
    : writers_(arrays.size()) {
    std::vector<u32> needed_by(executor.shape().grid.count());  // 1 + the latest block that needs each
    const auto handle = [&](u32 block, const WarpAccess& access) {
        const Array& array = arrays[access.array];
        std::vector<u32>& writers = writers_[access.array];
        const bool writes = access.operation != Operation::Read;
        if (writers.empty() && !writes) return;
        writers.resize(array.elements());
        // A store to a part of an element keeps the other parts.
        const bool replaces = access.operation == Operation::Write && access.bytes % array.type.bytes == 0;
        for_each_element(access, array, [&](u32 index) {
            const u32 writer = writes ? std::exchange(writers[index], block + 1) : writers[index];
            if (replaces || writer == 0 || writer == block + 1) return;
            if (std::exchange(needed_by[writer - 1], block + 1) != block + 1) edges_.emplace_back(block, writer - 1);
        });
    };
    for_each_access(executor, handle, control);
}

std::vector<u32> BlockDependences::leading_to(Element element) const {
    const std::vector<u32>& writers = writers_[element.array];
    if (writers.empty() || writers[element.index] == 0) return {};
    std::set<u32> needed = {writers[element.index] - 1};
    for (auto edge = edges_.rbegin(); edge != edges_.rend(); ++edge) {
        if (needed.contains(edge->first)) needed.insert(edge->second);
    }
    return {needed.begin(), needed.end()};
}

std::vector<u32> blocks_reached_from(Element element, sim::Executor& executor, std::span<const Array> arrays,
                                     Control& control) {
    std::vector<std::vector<bool>> reached(arrays.size());
    reached[element.array].resize(arrays[element.array].elements());
    reached[element.array][element.index] = true;
    std::vector<u32> blocks;
    const auto handle = [&](u32 block, const WarpAccess& access) {
        const Array& array = arrays[access.array];
        std::vector<bool>& marks = reached[access.array];
        const auto is_reached = [&] { return !blocks.empty() && blocks.back() == block; };
        if (!is_reached() && !marks.empty()) {
            for_each_element(access, array, [&](u32 index) {
                if (marks[index] && !is_reached()) blocks.push_back(block);
            });
        }
        if (!is_reached() || access.operation == Operation::Read) return;
        marks.resize(array.elements());
        for_each_element(access, array, [&marks](u32 index) { marks[index] = true; });
    };
    for_each_access(executor, handle, control);
    return blocks;
}

}  // namespace gridlens::flow
