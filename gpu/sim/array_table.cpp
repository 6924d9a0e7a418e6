#include "gpu/sim/array_table.h"

#include <algorithm>

#include "gpu/sim/decode/decode.h"

namespace gridlens::sim {

ArrayTable::ArrayTable(const Job& job, const DecodedKernel& code, const LaunchShape& shape)
    : placements_(job.placements),
      buffers_(static_cast<u32>(job.buffers.size())),
      first_shared_(buffers_ + static_cast<u32>(job.program->module.variables.size())),
      shared_(static_cast<u32>(code.shared.size())) {
    arrays_.reserve(first_local() + code.local_arrays.size() + 3);
    const auto add = [this](Array array, u64 window) {
        ranges_.push_back({static_cast<u32>(arrays_.size()), window_origin(window), array.bytes});
        arrays_.push_back(std::move(array));
    };
    for (const Buffer& buffer : job.buffers) {
        add({buffer.name, MemorySpace::Global, arrays_.size(), buffer.type, buffer.bytes(), buffer.shape},
            first_window + arrays_.size());
    }
    for (const ptx::Variable& variable : job.program->module.variables) {
        add(variable.space == ptx::Space::Shared ? Array{} : array_of(*job.program, variable),
            variable_windows + arrays_.size() - buffers_);
    }
    for (u32 number = 0; number < shared_; ++number) {
        Array array = code.shared[number];
        if (code.dynamic_shared == number) {
            array.bytes = shape.shared_bytes;
            array.extents = {array.elements()};
            array.dynamic = true;
        }
        add(std::move(array), shared_windows + number);
    }
    for (const LocalArray& local : code.local_arrays) arrays_.push_back(local.array);
    arrays_.push_back({.space = MemorySpace::Local});
    arrays_.push_back({.space = MemorySpace::Constant, .bytes = code.parameter_offsets.back()});
    arrays_.emplace_back();
}

ArrayRange ArrayTable::other_range_at(u64 address) const {
    const u64 moved = in_window(address);
    const u32 array = array_at(moved);
    if (array >= ranges_.size()) return {};
    ArrayRange range = ranges_[array];
    if (moved == address) return range;
    range.origin = latest_placement_.address;
    const bool covered = latest_placement_.begin <= range.origin && range.origin + range.bytes <= latest_placement_.end;
    return covered ? range : ArrayRange{};
}

u64 ArrayTable::in_window(u64 address) const {
    if (address < latest_placement_.begin || address >= latest_placement_.end) {
        const auto found = std::ranges::upper_bound(placements_, address, {}, &Placement::end);
        if (found == placements_.end() || address < found->begin) return address;
        latest_placement_ = *found;
    }
    const u64 array = latest_placement_.array;
    return window_origin(array < buffers_ ? first_window + array : variable_windows + array - buffers_) +
           (address - latest_placement_.address);
}

}  // namespace gridlens::sim
