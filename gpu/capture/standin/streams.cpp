// Streams and events. All work is done as it is issued, which is one of the orders that streams allow.
#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "gpu/capture/standin/callbacks.h"
#include "gpu/capture/standin/channel.h"
#include "gpu/capture/standin/clocks.h"

// The runtime's header leaves these two for its implementation to define. They are never freed, so that a handle
// which was destroyed is still known.
struct CUstream_st {
    gridlens::u64 mark;
    gridlens::u32 number, flags;
    int priority;
    gridlens::u32 resets;  ///< of the device, before it was made
};
struct CUevent_st {
    gridlens::u64 mark, nanoseconds;
    gridlens::u64 record;  ///< the number of its latest record among those of all events, from 1; 0 for none
    bool timed;
    gridlens::u32 number, resets;
};

/// The linker defines this for a program that is built with --default-stream per-thread.
extern "C" [[gnu::weak]] const char gridlens_per_thread_streams;

namespace gridlens::capture::standin {
namespace {

constexpr u64 stream_mark = 0x5354'5245'414d'2121, event_mark = 0x4556'454e'5421'2121;
constexpr const char* reset_event = "cudaDeviceReset has destroyed the event.";
constexpr int least_priority = 0, greatest_priority = -5;
std::atomic<u32> streams_made = 0, events_made = 0, resets = 0;
std::atomic<u64> records_made = 0;

bool is_default(cudaStream_t stream) { return number_of(stream) <= 2; }  // or the legacy one, or the thread's

template <class Handle>
cudaError_t make(const char* function, Handle** out, const Handle& handle, bool good_flags) {
    if (out == nullptr) return fail_on_null({function});
    if (!good_flags) return fail_on_flags({function});
    *out = static_cast<Handle*>(std::malloc(sizeof(Handle)));
    **out = handle;
    return pass({function, CallMode::Query});
}

cudaError_t make_stream(const char* function, cudaStream_t* out, unsigned flags, int priority) {
    return make(function, out,
                {stream_mark, ++streams_made, flags, std::clamp(priority, greatest_priority, least_priority), resets},
                flags <= cudaStreamNonBlocking);
}

cudaError_t make_event(const char* function, cudaEvent_t* out, unsigned flags) {
    const bool timed = (flags & cudaEventDisableTiming) == 0;
    return make(function, out, {event_mark, 0, 0, timed, ++events_made, resets},
                flags <= 7 && (!timed || (flags & cudaEventInterprocess) == 0));
}

bool is_event(cudaEvent_t event) { return number_of(event) > 4096 && event->mark == event_mark; }

Result use_event(ApiCall call, cudaEvent_t event, const RequestBody& body = LocalResult{}) {
    if (!is_event(event))
        return {fail(call, cudaErrorInvalidResourceHandle, "The event was destroyed, or never created.")};
    if (event->resets != resets) return {fail(call, cudaErrorContextIsDestroyed, reset_event)};
    call.event = event->number;
    return ask(call, body);
}

cudaError_t refuse_event_flags(const char* function, unsigned flags) {
    if (flags != cudaEventRecordExternal) return fail_on_flags({function});
    return fail({function}, cudaErrorIllegalState, "That flag is only for a stream that is capturing a graph.");
}

cudaError_t record(const char* function, cudaEvent_t event, cudaStream_t stream) {
    const Result result = use_event({function, CallMode::Async, stream}, event);
    if (result.error != cudaSuccess) return result.error;
    event->nanoseconds = result.done_time;
    event->record = ++records_made;
    if (event->timed) note_timing(0);
    return cudaSuccess;
}

}  // namespace

void destroy_handles() { ++resets; }

bool is_stream(cudaStream_t stream) {
    return is_default(stream) || (number_of(stream) > 4096 && stream->mark == stream_mark && stream->resets == resets);
}
u32 stream_number(cudaStream_t stream) { return is_default(stream) ? 0 : stream->number; }

StreamKind stream_kind(cudaStream_t stream) {
    const bool is_per_thread = stream == nullptr ? &gridlens_per_thread_streams != nullptr : number_of(stream) == 2;
    if (is_default(stream)) return is_per_thread ? StreamKind::PerThread : StreamKind::Blocking;
    return stream->flags == cudaStreamNonBlocking ? StreamKind::NonBlocking : StreamKind::Blocking;
}

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* out) { return make_stream(__func__, out, 0, 0); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* out, unsigned flags) {
    return make_stream(__func__, out, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* out, unsigned flags, int priority) {
    return make_stream(__func__, out, flags, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    if (is_default(stream)) return fail({__func__}, cudaErrorInvalidResourceHandle, "That is the default stream.");
    const cudaError_t error = pass({__func__, CallMode::Query, stream});
    if (error == cudaSuccess) stream->mark = 0;
    return error;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least != nullptr) *least = least_priority;
    if (greatest != nullptr) *greatest = greatest_priority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    const cudaError_t error = pass({__func__, CallMode::Query, stream});
    return error != cudaSuccess ? error : give({__func__}, priority, is_default(stream) ? 0 : stream->priority);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    const cudaError_t error = pass({__func__, CallMode::Query, stream});
    return error != cudaSuccess ? error : give({__func__}, flags, is_default(stream) ? 0 : stream->flags);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return pass({__func__, CallMode::Blocking, stream}); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return ask({__func__, CallMode::Poll, stream}, Poll{}).error; }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    if (flags != 0) return refuse_event_flags(__func__, flags);
    return use_event({__func__, CallMode::Async, stream}, event).error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
    if (callback == nullptr || flags != 0) return refuse({__func__}, "It needs a function, and flags of 0.");
    const Callback queued = {.with_stream = callback, .stream = stream, .data = data};
    return pass({.function = __func__, .mode = CallMode::Async, .stream = stream, .callback = &queued});
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    if (function == nullptr) return refuse({__func__}, "The function is null.");
    const Callback queued = {.plain = function, .data = data};
    return pass({.function = __func__, .mode = CallMode::Async, .stream = stream, .callback = &queued});
}

cudaError_t cudaEventCreate(cudaEvent_t* out) { return make_event(__func__, out, 0); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* out, unsigned flags) { return make_event(__func__, out, flags); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) { return record(__func__, event, stream); }

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return flags != 0 ? refuse_event_flags(__func__, flags) : record(__func__, event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return use_event({__func__, CallMode::Poll}, event, Poll{}).error; }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return use_event({__func__, CallMode::Blocking}, event).error; }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    if (is_event(event) && event->resets != resets) return fail({__func__}, cudaErrorDeviceUninitialized, reset_event);
    const cudaError_t error = use_event({__func__, CallMode::Query}, event).error;
    if (error == cudaSuccess) event->mark = 0;
    return error;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    if (milliseconds == nullptr) return fail_on_null({__func__});
    for (cudaEvent_t event : {start, end}) {
        const cudaError_t error = use_event({__func__, CallMode::Query}, event).error;
        if (error != cudaSuccess) return error;
        if (event->record == 0) return fail({__func__}, cudaErrorInvalidResourceHandle, "An event was never recorded.");
        if (!event->timed) return fail({__func__}, cudaErrorInvalidResourceHandle, "An event has its timing disabled.");
    }
    // By the time that the host has waited for the later event, a GPU has passed the earlier one, even in another
    // stream.
    cudaEvent_t later = end->record >= start->record ? end : start;
    const cudaError_t error = use_event({__func__, CallMode::Query}, later, ReadTimer{}).error;
    if (error != cudaSuccess) return error;
    note_timing(2);
    *milliseconds = static_cast<float>(static_cast<i64>(end->nanoseconds - start->nanoseconds)) / 1e6F;
    return cudaSuccess;
}
}

}  // namespace gridlens::capture::standin
