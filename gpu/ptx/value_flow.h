// How values and control flow through a flat kernel. The answers hold for every launch, and err on the side of more
// dependence. Arrays are told apart by the parameter or the variable that their addresses come from.
#pragma once

#include <bitset>
#include <span>

#include "gpu/ptx/control_flow.h"
#include "gpu/ptx/flat_kernel.h"

namespace gridlens::ptx {

using ArraySet = std::bitset<128>;

/// Bits that say what a value depends on.
enum Trait : u8 {
    ByThread = 1,
    ByBlock = 2,
    ByIteration = 4,
    FromMemory = 8,
    /// Several threads are meant to get the same value: it comes from their data, from a clamp or from a product.
    Scattered = 16,
};

/// The steps from a backward branch's target up to that branch.
struct StepRange {
    u32 first = 0, last = 0;
    bool has(u32 step) const { return first <= step && step <= last; }
};

/// A value as an expression plus a constant. Two accesses by one thread with equal addresses reach the same bytes.
struct Sum {
    u32 base = 0;
    u64 offset = 0;  ///< modulo 2^64
    bool operator==(const Sum&) const = default;
};

class ValueFlow {
public:
    explicit ValueFlow(FlatKernel kernel);

    u32 size() const { return static_cast<u32>(kernel_.steps.size()); }
    const FlatStep& operator[](u32 step) const { return kernel_.steps[step]; }
    std::span<const FlatValue> values() const { return kernel_.values; }

    // Control. The number size() stands for the thread's end.
    std::span<const u32> successors(u32 step) const { return successors_[step]; }
    /// The branches that directly decide whether the step runs.
    std::span<const u32> controllers(u32 step) const { return controllers_[step]; }
    /// The loops in the order of their ends, so a loop comes before those around it.
    std::span<const StepRange> loops() const { return loops_; }
    /// By step: whether a thread that is at one of `starts` can come to it without going through one of `walls`.
    std::vector<bool> reachable(std::span<const u32> starts, std::span<const u32> walls = {}) const;
    /// By step: whether a thread that is there can come to `goal` without going through `wall`.
    std::vector<bool> leading_to(u32 goal, std::optional<u32> wall = std::nullopt) const;

    // Values.
    std::span<const u32> writers(u32 value) const { return writers_[value]; }
    std::span<const u32> readers(u32 value) const { return readers_[value]; }
    u8 traits(u32 value) const { return traits_[value]; }
    /// The traits of all the step's inputs together.
    u8 input_traits(u32 step) const;
    /// The first value that is computed by the same expression.
    u32 canonical(u32 value) const { return canonical_[value]; }
    Sum sum_of(u32 value) const;
    bool is_number(u32 value) const { return values()[canonical(value)].kind == FlatValue::Kind::Number; }

    // Memory.
    /// The steps that load, store or do an atomic.
    std::span<const u32> accesses() const { return accesses_; }
    Sum address_of(u32 access) const;
    bool may_overlap(u32 access, u32 other) const { return (arrays_of(access) & arrays_of(other)).any(); }
    /// Whether the access may reach that space. Constant memory counts as global.
    bool may_reach(u32 access, Space space) const { return (arrays_of(access) & arrays_in(space)).any(); }
    bool is_local(u32 access) const { return (arrays_of(access) & ~arrays_in(Space::Local)).none(); }

private:
    void find_control();
    void find_canonical_values();
    void find_arrays();
    bool spread_arrays(const FlatStep& step, std::vector<ArraySet>& contents);
    void find_traits();
    u8 result_traits(u32 step, std::span<const u8> contents) const;
    bool steps_by_thread(u32 value) const;
    ArraySet arrays_of(u32 access) const;
    const ArraySet& arrays_in(Space space) const;

    FlatKernel kernel_;
    // By step.
    Graph successors_, predecessors_, controllers_;
    std::vector<u32> joins_;
    // By value.
    std::vector<std::vector<u32>> writers_, readers_;
    std::vector<u32> canonical_;
    std::vector<ArraySet> arrays_;
    std::vector<u8> traits_;

    std::vector<StepRange> loops_;
    std::vector<u32> accesses_;
    ArraySet global_, shared_, local_;
};

}  // namespace gridlens::ptx
