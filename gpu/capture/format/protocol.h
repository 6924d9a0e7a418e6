// What the stand-in runtime, in a user's program, and Gridlens say to each other.
//
// The program sends a Request for each runtime call, and then carries out Directives until one is its Answer. Gridlens
// holds all device memory and runs the kernels, so the program's crash takes nothing with it.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <variant>

#include "gpu/base/numbers.h"
#include "gpu/capture/format/blas_requests.h"

namespace gridlens::capture {

inline constexpr int channel_descriptor = 198, crash_descriptor = 199;

/// What the host compiler is given for each source of a program, with commas between. GCC then calls a hook before each
/// load and store. The stand-in runtime defines the hooks, so the sanitizer's own library is not linked.
inline constexpr std::string_view hook_options =
    "-fsanitize=thread,--param=tsan-distinguish-volatile=1,--param=tsan-instrument-func-entry-exit=0,"
    "-U__SANITIZE_THREAD__,-Wno-tsan,-fno-builtin-memcpy,-fno-builtin-memmove,-fno-builtin-memset,-fno-builtin-memcmp";
/// What the linker is given, with commas between: the functions that c_library.cpp and clocks.cpp wrap.
inline constexpr std::string_view hook_link_options =
    "--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=memcmp,--wrap=strlen,--wrap=strcpy,--wrap=strncpy,"
    "--wrap=strcmp,--wrap=puts,--wrap=fputs,--wrap=fwrite,--wrap=fread,--wrap=printf,--wrap=fprintf,--wrap=sleep,"
    "--wrap=usleep,--wrap=nanosleep,--wrap=clock_nanosleep,--wrap=select,--wrap=clock_gettime,--wrap=gettimeofday,"
    "--wrap=timespec_get,--wrap=time,--wrap=clock,--wrap=getrusage,--wrap=omp_get_wtime,--wrap=syscall,"
    "--wrap=pthread_cond_timedwait,--wrap=pthread_cond_clockwait,--wrap=pthread_mutex_timedlock,"
    "--wrap=pthread_mutex_clocklock,--wrap=pthread_rwlock_timedrdlock,--wrap=pthread_rwlock_timedwrlock,"
    "--wrap=pthread_rwlock_clockrdlock,--wrap=pthread_rwlock_clockwrlock,--wrap=sem_timedwait,--wrap=sem_clockwait,"
    "--wrap=_ZNSt6chrono3_V212system_clock3nowEv,--wrap=_ZNSt6chrono3_V212steady_clock3nowEv,"
    "--wrap=_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_until"
    "EPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE,"
    "--wrap=_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steady"
    "EPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE";

/// A cudaError_t.
enum class CudaError : u16 {
    Success = 0,
    InvalidValue = 1,
    MemoryAllocation = 2,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidMemcpyDirection = 21,
    InvalidDeviceFunction = 98,
    InvalidDevice = 101,
    InvalidResourceHandle = 400,
    NotReady = 600,
    IllegalAddress = 700,
    LaunchOutOfResources = 701,
    LaunchTimeout = 702,
    Assert = 710,
    HostMemoryAlreadyRegistered = 712,
    HostMemoryNotRegistered = 713,
    MisalignedAddress = 716,
    LaunchFailure = 719,
    CooperativeLaunchTooLarge = 720,
};

struct ErrorText {
    const char *name, *meaning;
};
ErrorText error_text(CudaError code);

// The modelled GPU. It has an H100's limits and SMs.
inline constexpr int device_sms = 132;
inline constexpr u64 device_bytes = u64{16} << 30;
inline constexpr u32 default_shared_bytes = 48 << 10, opt_in_shared_bytes = 227 << 10;

/// Allocations get addresses that a process leaves unused: above its heap, and below its libraries and stacks.
inline constexpr u64 arena_begin = 0x1000'0000'0000, arena_end = 0x5000'0000'0000;

enum class MemoryKind : u8 { Device, Managed, Pinned, Registered, Variable };

/// Return addresses, innermost first; then zeros. Thrust is dozens of calls deep when it reaches the runtime.
using Callers = std::array<u64, 48>;

/// Bytes in the program's memory.
struct HostBytes {
    u64 address = 0, bytes = 0;
};

/// A call that the stand-in runtime has dealt with by itself.
struct LocalResult {
    CudaError code = CudaError::Success;
    std::array<char, 112> reason{};  ///< for a failure
};
/// A call that needs something that Gridlens lacks. It ends the program as not judged.
struct Lacking {
    std::array<char, 112> reason{};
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
struct FindKernel {
    /// The places of its answers.
    enum Fact : u8 {
        StaticShared,
        MostDynamicShared,
        LargestBlock,
        Registers,
        LocalBytes,
        ConstantBytes,
        Carveout,
        Target
    };
    u64 function = 0;
    bool with_usage = false;  ///< whether it needs the facts that take an optimised build
};
/// Gives how many blocks of the kernel an SM can hold.
struct FindOccupancy {
    u64 function = 0;
    int threads = 0;
    u64 shared_bytes = 0;  ///< dynamic
};
struct AllowShared {
    u64 function = 0, bytes = 0;
};
struct PreferCarveout {
    u64 function = 0;
    int percent = -1;
};
/// Gives its value. `limit` is a cudaLimit.
struct UseLimit {
    u32 limit = 0;
    std::optional<u64> new_value;
};
struct RunKernel {
    u64 function = 0, arguments = 0, shared_bytes = 0;
    std::array<u32, 3> grid{}, block{};
    bool cooperative = false;
};
/// Gives the address, and the pitch.
struct Allocate {
    MemoryKind kind = MemoryKind::Device;
    u64 bytes = 0;  ///< of a row
    u64 rows = 1, slices = 1;
    bool pitched = false;
    u64 registered = 0;  ///< the address of the program's own memory, for MemoryKind::Registered
    u32 flags = 0;       ///< what cudaHostGetFlags is to answer
};
struct Release {
    MemoryKind kind = MemoryKind::Device;  ///< which stands for Managed too
    u64 address = 0;
    u64 first_word = 0;  ///< as in Rows
};
struct Describe {
    /// The places of its answers. KindPlusOne is 0 for a pointer into no allocation.
    enum Fact : u8 { KindPlusOne, DeviceBytesUsed, BytesFromThere, Flags };
    u64 address = 0;
};
/// Rows in memory: row `y` of slice `z` starts at `address + (z * slice_rows + y) * pitch`.
struct Rows {
    u64 address = 0, pitch = 0, slice_rows = 0;
    u64 heap_bytes = 0;  ///< at least the size of the block from malloc or new that starts there; 0 if none is known
    // The next two show a pointer's address that was passed in place of the pointer.
    u64 first_word = 0;             ///< the eight bytes at `address`, if that is in the program's own memory
    u64 first_word_heap_bytes = 0;  ///< as `heap_bytes`, for that word
};
struct Extent {
    u64 bytes = 0, rows = 1, slices = 1;

    u64 total() const { return saturating_mul(bytes, saturating_mul(rows, slices)); }
    /// The bytes from the start of the first of these rows to the end of the last.
    u64 reach(const Rows& in) const { return ((slices - 1) * in.slice_rows + rows - 1) * in.pitch + bytes; }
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
    int value = 0;  ///< only its lowest byte is used
};
struct Prefetch {
    HostBytes bytes;
    bool to_device = false;
};
struct ResetDevice {};
/// Answers cudaErrorNotReady unless the request's stream, or its event if it has one, is done.
struct Poll {};
/// Fails with cudaErrorNotReady unless the request's event is done.
struct ReadTimer {};
struct Sleep {
    u64 nanoseconds = 0;
};
/// The program has looked at the time, by a clock or by an event. This comes only when it has something new to say.
struct UseClock {
    bool is_fine = false;       ///< finer than whole seconds
    bool has_interval = false;  ///< it has taken two moments' times, and so can say how long something took
};
/// The latest host function is about to run.
struct BeginCallback {
    bool awaited = false;  ///< the program seems to be waiting for it by means of its own
};

enum class HostUse : u8 {
    Read,
    Write,
    Poll,    ///< a volatile or atomic read
    Signal,  ///< a volatile or atomic write
};
/// An instruction of the host code that has used managed or pinned memory.
struct HostAccessSite {
    Callers callers{};
    HostUse use = HostUse::Read;
};
struct UsedPage {
    static constexpr u64 size = 4096;
    u64 address = 0;
    u64 site = 0;
    std::array<u64, size / 64> bytes{};  ///< a bit for each
};
inline constexpr u64 most_sites = 1024, most_used_pages = u64{1} << 16;
/// What one thread's host code has used since it last said so: its HostAccessSites, in the order of their first use,
/// and their UsedPages. This comes before any request that queues work or waits for it.
struct UsedMemory {
    HostBytes sites, pages;
    bool in_callback = false;
};

using RequestBody = std::variant<LocalResult, Lacking, AddCode, AddKernel, AddVariable, FindSymbol, FindKernel,
                                 FindOccupancy, AllowShared, PreferCarveout, UseLimit, RunKernel, Allocate, Release,
                                 Describe, CopyBytes, FillBytes, ComputeBlas, FailBlas, Prefetch, ResetDevice, Poll,
                                 ReadTimer, Sleep, UseClock, BeginCallback, UsedMemory>;

/// How a call stands to the GPU's work.
enum class CallMode : u8 {
    Local,     ///< works even after a kernel has failed, and is listed only if it fails
    Query,     ///< fails after a kernel has failed, and is listed only if it fails
    Poll,      ///< a query whose answer depends on whether earlier work is done
    Async,     ///< queues work and returns at once
    Blocking,  ///< waits for the kernels so far, whose printed text then appears
};

enum class StreamKind : u8 { Blocking, NonBlocking, PerThread };

struct Request {
    std::array<char, 64> function{};
    CallMode mode = CallMode::Local;
    u32 stream = 0;  ///< counted from 1 in order of creation; 0 for the default one
    StreamKind stream_kind = StreamKind::Blocking;
    u32 event = 0;  ///< counted from 1 in order of creation; 0 for none
    Callers callers{};
    u64 host_time = 0;  ///< the program's virtual time, in nanoseconds
    RequestBody body;
};

using Values = std::array<u64, 8>;

struct Answer {
    CudaError code = CudaError::Success;
    Values values{};
    u64 host_time = 0, done_time = 0;  ///< the virtual times at which the call returns, and at which its work is done
};

struct Directive {
    enum class Kind : u8 {
        Return,
        Send,     ///< the bytes
        Receive,  ///< the bytes, which follow
        Map,      ///< new memory at exactly that place, and send one byte: whether it worked
        Unmap,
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
    bool in_free = false;  ///< the program was in free() or delete
};

}  // namespace gridlens::capture
