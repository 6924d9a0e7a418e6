// What an engine is asked to run: buffers, and launches over them in order.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/launch/launch.h"
#include "gpu/launch/value_type.h"
#include "gpu/ptx/program.h"
#include "gpu/record/byte_set.h"
#include "gpu/record/fill.h"
#include "gpu/record/store.h"

namespace gridlens {

class UnsetValues;

inline constexpr u64 most_threads = u64{1} << 28;   ///< in one launch
inline constexpr u64 most_elements = u64{1} << 28;  ///< in one buffer
inline constexpr std::size_t most_buffers = 64;
inline constexpr std::size_t most_placed_buffers = 65000;  ///< in a job with placements

struct Buffer {
    std::string name;
    ValueType type;
    std::vector<u64> shape;  ///< reads like a C array: {rows, cols}. A size may be 0.
    Fill fill = Fill::Unset;

    std::shared_ptr<const Store> contents;  ///< in place of the fill's values

    // What a whole program has done with the buffer. Only the simulator reads these.
    std::shared_ptr<const ByteSet> set;      ///< the bytes that something has set; null to go by the fill
    std::shared_ptr<const ByteSet> touched;  ///< the bytes that earlier kernels used, and pitch padding; null for none
    u32 spare_bytes = 0;                     ///< after the last whole element

    u64 elements() const { return saturating_product(shape); }
    u64 bytes() const { return saturating_mul(elements(), type.bytes) + spare_bytes; }
    /// Whether some byte of the element is set before the first launch.
    bool is_set(u64 index) const { return set ? set->has_any(index * type.bytes, type.bytes) : fill != Fill::Unset; }
    bool operator==(const Buffer&) const = default;
};

/// Kernels see the same pointers on both engines. Each buffer starts in the middle of its own window of addresses,
/// so that an access far outside it is still known to be aimed at it.
inline constexpr int window_bits = 44;
inline constexpr u64 first_window = 0x10000;
constexpr u64 buffer_address(u64 buffer) { return ((first_window + buffer) * 2 + 1) << (window_bits - 1); }

struct Argument {
    std::optional<std::size_t> buffer;  ///< which buffer a pointer points to
    std::vector<std::byte> bytes;       ///< the value passed; for a pointer, buffer_address()
    bool operator==(const Argument&) const = default;
};

struct Launch {
    std::string entry;  ///< the kernel's PTX name
    LaunchShape shape;
    std::vector<Argument> arguments;
    /// For replaying a launch that was cut short: the launch stops when the warp that begins with this launch rank
    /// ends.
    std::optional<u64> last_warp;
    /// The most dynamic shared bytes, where a program has set that with cudaFuncSetAttribute.
    std::optional<u64> allowed_shared_bytes;
    u32 registers = 0;  ///< of a thread, in an optimised build; 0 where that is not known or cannot matter
    /// A cooperative launch runs all its blocks together, and they must fit on this many SMs. 0 for a plain launch.
    u32 cooperative_sms = 0;
    bool operator==(const Launch&) const = default;
};

/// Where a whole program believes an array to be. An address from `begin` up to `end` is aimed at it.
struct Placement {
    u64 begin = 0, end = 0;
    u64 address = 0;  ///< of its first byte
    u32 array = 0;    ///< counting the job's buffers, and then the module's variables
    bool operator==(const Placement&) const = default;
};

struct Job {
    std::shared_ptr<const ptx::Program> program;
    std::vector<Buffer> buffers;
    std::vector<Launch> launches;
    std::size_t shown = 0;           ///< the launch whose cells and values the record keeps
    u64 loop_budget = u64{1} << 25;  ///< backward branches that one thread may take; past it, the launch is not judged
    u64 work_budget = ~u64{0};       ///< warp-wide instructions in one launch; past it the simulator throws Unsupported

    // For a launch of a whole program.
    std::vector<Placement> placements;                    ///< in order of address, and without overlaps
    std::vector<std::shared_ptr<const Store>> variables;  ///< the module's; empty, or null, for its initial value
    /// The unset values that earlier launches stored, in each buffer and then each variable; empty, or null, for none.
    std::vector<std::shared_ptr<const UnsetValues>> unset;
    bool leaves_results = true;  ///< false if it is not known yet whether what the last launch stores is a result
    u64 stack_bytes = 1024;      ///< for each thread: cudaLimitStackSize
    bool operator==(const Job&) const = default;
};

/// Why a GPU would refuse this launch, its kernel's own shared memory and __launch_bounds__ included.
std::optional<Refusal> refusal_of(const Launch& launch, const ptx::Program& program);

/// The size of the shown launch's cells and values.
u64 record_bytes(const Job& job);

/// Throws Unsupported, naming the limit, for a job past the limits above. Refused launches have no threads.
void check_limits(const Job& job);

}  // namespace gridlens
