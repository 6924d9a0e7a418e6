// The unset values that launches have stored in one array, as opposed to bytes that nothing has written. Storing an
// unset value is no fault. The store becomes a fault if those bytes turn out to be a result, so each byte keeps the
// faults that explain it.
#pragma once

#include <memory>
#include <vector>

#include "gpu/record/record.h"

namespace gridlens {

/// Ranges are given as in a ByteSet.
class UnsetValues {
public:
    /// An uninitialized-read whose use is UnsetUse::Result. Its threads and lines are of the launch that stored the
    /// value. The same explanation keeps the same address from launch to launch, and through copies.
    using Explanation = std::shared_ptr<const Fault>;

    struct Layer {
        ByteSet bytes;
        Explanation fault;
    };

    explicit UnsetValues(u64 array_bytes) : size_(array_bytes) {}

    bool empty() const { return layers_.empty(); }
    /// A byte is in one layer for each place that its value came from.
    const std::vector<Layer>& layers() const { return layers_; }

    /// What to report if the range is a result. The list is empty if the range holds no stored unset value.
    std::vector<Explanation> faults_in(u64 first, u64 bytes) const;

    /// If a layer already tells of the same origin and the same store, that layer takes the bytes and keeps its own
    /// fault.
    void add(Layer layer);
    /// Drops the unset values in a range that has been overwritten.
    void forget(u64 first, u64 bytes);
    void forget(const ByteSet& bytes);
    /// Makes the range at `first` like `other`'s at `other_first`. `other` may be this object.
    void copy(u64 first, const UnsetValues& other, u64 other_first, u64 bytes);

private:
    u64 size_;
    std::vector<Layer> layers_;  ///< none is empty
};

/// Whether two uninitialized-reads tell of values from one array, variable or shuffle.
bool same_origin(const Fault& a, const Fault& b);

}  // namespace gridlens
