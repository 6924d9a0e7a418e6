// The arrays of one launch, and which of them an address is aimed at.
#pragma once

#include "gpu/sim/addresses.h"
#include "gpu/sim/decoded_kernel.h"

namespace gridlens::sim {

/// The last three arrays of every launch. The numbers count back from the end.
enum class SpecialArray : u8 { Stack = 3, Parameters = 2, Nothing = 1 };

/// Where an array in global, constant or shared memory lies. For any other address, it has no bytes.
struct ArrayRange {
    u32 array = 0;
    u64 origin = 0, bytes = 0;  ///< the address of the first byte, and the size
};

/// The order is: the buffers, the module's variables, shared arrays, local arrays, and the SpecialArrays.
class ArrayTable {
public:
    /// `job` must outlive the table.
    ArrayTable(const Job& job, const DecodedKernel& code, const LaunchShape& shape);

    const Array& operator[](u32 array) const { return arrays_[array]; }
    const Array* begin() const { return arrays_.data(); }
    const Array* end() const { return arrays_.data() + arrays_.size(); }

    u32 first_shared() const { return first_shared_; }
    u32 first_local() const { return first_shared_ + shared_; }
    u32 special(SpecialArray which) const { return static_cast<u32>(arrays_.size()) - static_cast<u32>(which); }

    /// Moves an address of a whole program into the window of the array that it is aimed at. Any other stays as it is.
    u64 in_window(u64 address) const;
    /// The array that an address from in_window() is aimed at.
    u32 array_at(u64 address) const {
        const u64 window = window_of(address);
        if (window - first_window < buffers_) return static_cast<u32>(window - first_window);
        if (window - shared_windows < shared_) return first_shared_ + static_cast<u32>(window - shared_windows);
        if (window == local_window) return special(SpecialArray::Stack);
        if (window - variable_windows < first_shared_ - buffers_)
            return static_cast<u32>(buffers_ + window - variable_windows);
        return special(window == parameter_window ? SpecialArray::Parameters : SpecialArray::Nothing);
    }
    [[gnu::always_inline]] ArrayRange range_at(u64 address) const {
        const u64 window = window_of(address);
        if (window - first_window < buffers_) return ranges_[window - first_window];
        if (window - shared_windows < shared_) return ranges_[first_shared_ + window - shared_windows];
        return other_range_at(address);
    }

private:
    ArrayRange other_range_at(u64 address) const;

    std::span<const Placement> placements_;
    u32 buffers_, first_shared_, shared_;
    std::vector<Array> arrays_;
    std::vector<ArrayRange> ranges_;      ///< of the arrays before the local ones, each in its own window
    mutable Placement latest_placement_;  ///< the next address is likely to be in it too
};

}  // namespace gridlens::sim
