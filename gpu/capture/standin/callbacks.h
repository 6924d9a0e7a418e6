// Host functions in a stream. They run on a thread of their own, and the call that queues one returns at once.
//
// Gridlens does all work when it is issued, so a function must have returned before the program's next call that
// queues work or waits for it. Thus at most one is outstanding.
#pragma once

#include <cuda_runtime_api.h>

namespace gridlens::capture::standin {

/// A callback has either `plain` or `with_stream`.
struct Callback {
    cudaHostFn_t plain = nullptr;
    cudaStreamCallback_t with_stream = nullptr;
    cudaStream_t stream = nullptr;
    void* data = nullptr;
};

/// No other callback may be outstanding. The callback starts at finish_callback(), or after a short delay if that does
/// not come.
void queue_callback(const Callback& callback);
/// Returns when none is outstanding.
void finish_callback();
bool is_in_callback();

}  // namespace gridlens::capture::standin
