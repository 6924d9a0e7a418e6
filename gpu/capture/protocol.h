// What the stand-in runtime, in a user's program, and Gridlens say to each other.
//
// The program sends a Request for each runtime call, and then carries out Orders until one is its Answer. Gridlens
// holds all device memory and runs the kernels, so the program's crash takes nothing with it.
#pragma once

#include <array>
#include <string_view>
#include <variant>

#include "gpu/core/numbers.h"

namespace gridlens::capture {

inline constexpr int channel_descriptor = 198, crash_descriptor = 199;

/// What the host compiler is given for each source of a program, with commas between.
inline constexpr std::string_view hook_options = "-g1";
/// What the linker is given, likewise.
inline constexpr std::string_view hook_link_options = "--gc-sections";

/// A cudaError_t.
enum class Code : u16 {
    Success = 0,
    InvalidValue = 1,
    MemoryAllocation = 2,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidMemcpyDirection = 21,
    InvalidDeviceFunction = 98,
    InvalidDevice = 101,
    InvalidResourceHandle = 400,
    IllegalAddress = 700,
    LaunchTimeout = 702,
    Assert = 710,
    HostMemoryAlreadyRegistered = 712,
    HostMemoryNotRegistered = 713,
    MisalignedAddress = 716,
    LaunchFailure = 719,
};

struct ErrorText {
    const char *name, *meaning;
};
ErrorText error_text(Code code);

// The modelled GPU. It has an H100's limits, and the simulator's SMs.
inline constexpr int device_sms = 4;
inline constexpr u64 device_bytes = u64{16} << 30;
inline constexpr u32 default_shared_bytes = 48 << 10, opt_in_shared_bytes = 227 << 10;

enum class MemoryKind : u8 { Device, Managed, Pinned, Registered, Variable };

/// Return addresses, innermost first; then zeros.
using Callers = std::array<u64, 12>;

/// Bytes in the program's memory.
struct HostBytes {
    u64 address = 0, bytes = 0;
};

/// A call that the stand-in runtime has dealt with by itself.
struct Plain {
    Code code = Code::Success;
    std::array<char, 96> reason{};  ///< for a failure
};
/// Gives the number of its module.
struct AddCode {
    HostBytes fatbin;
    bool relocatable = false;
};
struct AddKernel {
    u64 module = 0, function = 0;
    HostBytes name;
};
/// Gives the address of a managed variable.
struct AddVariable {
    u64 module = 0, symbol = 0;
    HostBytes name;
    bool managed = false;
};
/// Gives its address and its size.
struct FindSymbol {
    u64 symbol = 0;
};
/// Gives its static shared bytes, its limit on dynamic ones, and its largest block.
struct FindKernel {
    u64 function = 0;
};
struct AllowShared {
    u64 function = 0, bytes = 0;
};
struct RunKernel {
    u64 function = 0, arguments = 0, shared_bytes = 0;
    std::array<u32, 3> grid{}, block{};
};
/// Gives the address, and the pitch.
struct Allocate {
    MemoryKind kind = MemoryKind::Device;
    u64 bytes = 0;  ///< of a row
    u64 rows = 1, slices = 1;
    bool pitched = false;
    u64 registered = 0;  ///< the address of the program's own memory, for MemoryKind::Registered
};
struct Release {
    MemoryKind kind = MemoryKind::Device;  ///< which stands for Managed too
    u64 address = 0;
};
/// Gives 1 + its MemoryKind, or 0 for a pointer into no allocation; and the device memory in use.
struct Describe {
    u64 address = 0;
};
/// Rows in memory: row `y` of slice `z` starts at `address + (z * slice_rows + y) * pitch`.
struct Rows {
    u64 address = 0, pitch = 0, slice_rows = 0;
    u64 heap_bytes = 0;  ///< at least the size of the block from malloc or new that starts there; 0 if none is known
};
struct Extent {
    u64 bytes = 0, rows = 1, slices = 1;
};
/// As cudaMemcpyKind.
enum class Direction : u8 { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default };
struct CopyBytes {
    Rows to, from;
    Extent extent;
    Direction direction = Direction::Default;
};
struct FillBytes {
    Rows to;
    Extent extent;
    u8 value = 0;
};
struct Prefetch {
    HostBytes bytes;
    bool to_device = false;
};
struct ResetDevice {};
/// The program is about to exit.
struct Leave {};
/// Host code could not reach this address. Gives 1 if that was only a guard, and it can try again.
struct Touch {
    u64 address = 0;
};

using Ask = std::variant<Plain, AddCode, AddKernel, AddVariable, FindSymbol, FindKernel, AllowShared, RunKernel,
                         Allocate, Release, Describe, CopyBytes, FillBytes, Prefetch, ResetDevice, Leave, Touch>;

/// How a call stands to the GPU's work.
enum class Manner : u8 {
    Aside,   ///< it works even after a kernel has failed, and is listed only if it fails
    Query,   ///< it fails after a kernel has; listed only if it fails
    Polls,   ///< likewise, but its success says that the work so far is done
    Queued,  ///< it returns at once
    Waits,   ///< for the kernels so far, whose printed text then appears
};

enum class StreamKind : u8 { Blocking, NonBlocking, PerThread };

struct Request {
    std::array<char, 64> function{};
    Manner manner = Manner::Aside;
    u32 stream = 0;  ///< counted from 1 in order of creation; 0 for the default one
    StreamKind stream_kind = StreamKind::Blocking;
    u32 event = 0;  ///< counted likewise
    Callers callers{};
    Ask ask;
};

struct Answer {
    Code code = Code::Success;
    std::array<u64, 3> values{};
    u64 nanoseconds = 0;  ///< the modelled time so far
};

struct Order {
    enum class Kind : u8 {
        Return,
        Send,       ///< the bytes
        Receive,    ///< the bytes, which follow
        Map,        ///< new memory at exactly that place, and send one byte: whether it worked
        MapShared,  ///< likewise, so that its pages keep their bytes when they are forgotten
        Forget,     ///< takes such pages out of the page table, until their next use
        Unmap,
        Guard,  ///< the pages, so that a use of them becomes a Touch
        Unguard,
        Print,  ///< the bytes that follow, to the descriptor whose number is the address
    };
    Kind kind = Kind::Return;
    HostBytes bytes;
    Answer answer;
};

/// The program's last words, on a pipe of their own: the channel may be in the middle of a message.
struct Crash {
    u64 address = 0;  ///< that it could not reach
    Callers callers{};
};

}  // namespace gridlens::capture
