// The program's end of the channel to Gridlens. Any of its threads may call these, even before main().
#pragma once

#include <cuda_runtime_api.h>

#include "gpu/capture/format/protocol.h"

namespace gridlens::capture::standin {

struct Callback;

/// The runtime call that the program made.
struct ApiCall {
    const char* function = "";
    CallMode mode = CallMode::Local;
    cudaStream_t stream = nullptr;
    const Callers* callers = nullptr;  ///< null for the present ones
    u32 event = 0;
    const Callback* callback = nullptr;  ///< what the call queues, if it succeeds
};

struct Result {
    cudaError_t error = cudaSuccess;
    Values values{};
    u64 done_time = 0;  ///< as in Answer
};

/// For a call that the program has made. A failure also becomes this thread's last error.
Result ask(const ApiCall& call, const RequestBody& body);
/// For the stand-in runtime's own messages. It does nothing in a forked process, or while this thread is in a request.
void tell(const RequestBody& message);
/// Whether this thread is in the middle of a request, so that the memory that it uses is not the program's doing.
bool is_asking();

/// For a call that needs nothing of Gridlens: it is listed, and fails if an earlier kernel has.
cudaError_t pass(const ApiCall& call);
cudaError_t fail(const ApiCall& call, cudaError_t error, const char* reason);
/// Fails with cudaErrorInvalidValue.
inline cudaError_t refuse(const ApiCall& call, const char* reason) { return fail(call, cudaErrorInvalidValue, reason); }
cudaError_t fail_on_null(const ApiCall& call);
cudaError_t fail_on_flags(const ApiCall& call);
cudaError_t fail_on_device(const ApiCall& call);

/// Gives Gridlens's answer through `out`, which must not be null.
template <class T, class Value>
cudaError_t give(const ApiCall& call, T* out, Value value) {
    if (out == nullptr) return fail_on_null(call);
    *out = static_cast<T>(value);
    return cudaSuccess;
}

/// Asks, and gives the answer's value number `which` through `out`.
template <class T>
cudaError_t ask_for(const ApiCall& call, const RequestBody& body, T* out, std::size_t which = 0) {
    const Result result = ask(call, body);
    return result.error != cudaSuccess ? result.error : give({call.function}, out, result.values[which]);
}

Callers present_callers();

/// For Rows::heap_bytes.
u64 heap_bytes_at(u64 address);
/// Whether this thread is in free().
bool is_freeing();
/// For Rows::first_word. It is 0 where nothing is mapped.
u64 first_word_at(u64 address);

/// After cudaDeviceReset, no stream or event that was made before exists.
void destroy_handles();

/// Whether a handle is the default stream or one that exists.
bool is_stream(cudaStream_t stream);
u32 stream_number(cudaStream_t stream);
StreamKind stream_kind(cudaStream_t stream);

inline u64 number_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
// NOLINTNEXTLINE(performance-no-int-to-ptr): addresses arrive as numbers
inline void* pointer_to(u64 address) { return reinterpret_cast<void*>(address); }

}  // namespace gridlens::capture::standin
