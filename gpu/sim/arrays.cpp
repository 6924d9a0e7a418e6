// The part of the Machine that knows a launch's arrays, and which of them an address is aimed at.
#include <algorithm>

#include "gpu/sim/machine.h"

namespace gridlens::sim {

std::vector<Array> Machine::arrays_of(const Job& job, const Code& code, const LaunchShape& shape) {
    std::vector<Array> arrays;
    arrays.reserve(job.buffers.size() + job.program->module.variables.size() + code.shared.size() + 3);
    for (const Buffer& buffer : job.buffers) {
        arrays.push_back({buffer.name, MemorySpace::Global, arrays.size(), buffer.type, buffer.bytes(), buffer.shape});
    }
    for (const ptx::Variable& variable : job.program->module.variables) {
        arrays.push_back(variable.space == ptx::Space::Shared ? Array{} : array_of(*job.program, variable));
    }
    for (u32 number = 0; number < code.shared.size(); ++number) {
        Array& array = arrays.emplace_back(code.shared[number]);
        if (code.dynamic_shared != number) continue;
        array.bytes = shape.shared_bytes;
        array.extents = {array.elements()};
        array.dynamic = true;
    }
    for (const LocalArray& local : code.local_arrays) arrays.push_back(local.array);
    arrays.push_back({.space = MemorySpace::Local});
    arrays.push_back({.space = MemorySpace::Constant, .bytes = code.parameter_offsets.back()});
    arrays.emplace_back();
    return arrays;
}

void Machine::find_targets() {
    for (u32 array = 0; array < first_local_array(); ++array) {
        const u64 window = array < buffers_              ? first_window + array
                           : array < first_shared_array_ ? variable_windows + array - buffers_
                                                         : shared_windows + array - first_shared_array_;
        targets_.push_back({array, window_origin(window), arrays_[array].bytes});
    }
}

Target Machine::far_target_of(u64 address) const {
    const u64 moved = in_window(address);
    const u32 array = array_at(moved);
    if (array >= targets_.size()) return {};
    Target target = targets_[array];
    if (moved == address) return target;
    target.origin = latest_placement_.address;
    const bool covered =
        latest_placement_.begin <= target.origin && target.origin + target.bytes <= latest_placement_.end;
    return covered ? target : Target{};
}

u64 Machine::in_window(u64 address) const {
    if (address < latest_placement_.begin || address >= latest_placement_.end) {
        const auto found = std::ranges::upper_bound(job_.placements, address, {}, &Placement::end);
        if (found == job_.placements.end() || address < found->begin) return address;
        latest_placement_ = *found;
    }
    const u64 array = latest_placement_.array, buffers = job_.buffers.size();
    const u64 origin = array < buffers ? buffer_address(array) : window_origin(variable_windows + array - buffers);
    return origin + (address - latest_placement_.address);
}

u32 Machine::array_at(u64 address) const {
    const u64 window = window_of(address);
    const u64 buffers = job_.buffers.size();
    if (window - first_window < buffers) return static_cast<u32>(window - first_window);
    if (window - shared_windows < code_->shared.size())
        return first_shared_array() + static_cast<u32>(window - shared_windows);
    if (window == local_window) return last_array(LastArray::Stack);
    if (window - variable_windows < first_shared_array() - buffers)
        return static_cast<u32>(buffers + window - variable_windows);
    return last_array(window == parameter_window ? LastArray::Parameters : LastArray::Nothing);
}

}  // namespace gridlens::sim
