// What a program asks of the GPU, call by call: all that the model of the host's timeline needs to know.
// Capture files hold these, so no enum here may be renumbered.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/model/kernel_time.h"
#include "gpu/record/byte_set.h"

namespace gridlens::model::host {

/// Managed memory moves in pages of this size.
inline constexpr u64 page_bytes = u64{64} << 10;
/// A larger copy from pageable memory holds the host until all but this much of it has crossed.
inline constexpr u64 staged_bytes = u64{64} << 10;

enum class Memory : u8 { Pageable, Pinned, Device, Managed };

struct Array {
    std::string name;
    Memory memory = Memory::Pageable;
    u64 bytes = 0;
    bool set = false;         ///< it holds values from the start; if it is managed, on the host
    bool awaited = false;     ///< its launches ran with values that it has yet to be given
    std::optional<u32> twin;  ///< the array on the host that stands for the same buffer
};

/// A run of an array's bytes that a call reads or writes.
struct Use {
    u32 array = 0;
    u64 first = 0, bytes = 0;
    u64 sure = 0;  ///< how many from `first` on are certainly used; the rest may have gaps
    bool writes = false;
    bool atomic = false;

    u64 end() const { return first + bytes; }
};

enum class CallType : u8 {
    Other,  ///< it takes the time of a call and does nothing else, as one that fails does
    Allocate,
    Free,
    Copy,  ///< its uses are its source and its destination
    Fill,
    Launch,
    Prefetch,
    HostWork,    ///< the host's own work, which uses no array
    HostAccess,  ///< the host's own code reads or writes memory
    WaitForDevice,
    WaitForStream,
    WaitForEvent,
    Record,
    StreamWaits,  ///< for an event
    Callback,
};

/// The number of cudaStreamPerThread. That of the legacy default stream is 0.
inline constexpr u32 per_thread_stream = ~0U;

/// Stands for a function's name in a call that is a recorded program's own use of memory.
inline constexpr std::string_view host_code_name = "host code";

struct Call {
    CallType type = CallType::Other;
    std::string function;  ///< "cudaMemcpy"; a kernel's name; what the host's own code does
    bool async = false;    ///< the function has Async in its name
    u32 stream = 0, event = 0;
    bool non_blocking = false;       ///< the stream was made with cudaStreamNonBlocking
    bool to_device = false;          ///< of a prefetch
    u64 amount = 0;                  ///< the bytes of a copy or a fill, or that a kernel uses; the nanoseconds of work
    std::optional<KernelWork> work;  ///< of a launch, unless it is refused; a capture has it only where it was measured
    std::vector<Use> uses;
    std::optional<std::size_t> launch;  ///< its number in the scene or the program
    std::optional<std::size_t> listed;  ///< its number among a captured program's listed calls
    std::optional<std::size_t> polled;  ///< the earlier call whose result a HostAccess waits for, by polling it

    // For showing it; a capture file has these elsewhere.
    std::string code;
    std::string line;   ///< of a captured program's source: "line 12", or "util.cu:12"
    std::string fault;  ///< the message of its first finding
    std::string error;  ///< what it answers, if that is not cudaSuccess
};

struct Program {
    std::vector<Array> arrays;
    std::vector<Call> calls;
    /// All that the host does to its arrays is among the calls, so what each array holds is known.
    bool complete = false;
    std::string origin;  ///< where the calls come from, and what is not known of them; whole sentences
};

/// What a function of CUDA's runtime does, if it only waits or puts work in order; otherwise CallType::Other.
CallType ordering_type_of(std::string_view function);

/// Whether the host changes what some memory holds, so that a launch may then have other work to do.
inline bool gives_new_data(const Call& call) {
    const bool is_hosts =
        call.type == CallType::Copy || call.type == CallType::Fill || call.type == CallType::HostAccess;
    return is_hosts && std::ranges::any_of(call.uses, &Use::writes);
}

/// A stream as code names it: "0", "s2".
std::string stream_code(u32 stream);
/// A launch's text as a statement that names its stream.
std::string launch_code(std::string text, const LaunchShape& shape, u32 stream);

/// Adds uses like `kind` for the members of `bytes`. Many runs are joined across gaps, at first across those that
/// hold no whole page.
void add_uses(std::vector<Use>& uses, std::span<const ByteRun> bytes, Use kind);
inline void add_uses(std::vector<Use>& uses, const ByteSet& bytes, Use kind) { add_uses(uses, bytes.runs(), kind); }

}  // namespace gridlens::model::host
