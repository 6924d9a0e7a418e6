#include "gpu/capture/standin/callbacks.h"

#include <pthread.h>

#include <ctime>
#include <optional>

#include "gpu/capture/standin/channel.h"
#include "gpu/capture/standin/clocks.h"
#include "gpu/capture/standin/host_uses.h"

namespace gridlens::capture::standin {
namespace {

pthread_mutex_t callback_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t callback_changed = PTHREAD_COND_INITIALIZER;
std::optional<Callback> outstanding;
bool is_needed = false, has_callback_thread = false;
thread_local bool on_callback_thread = false;

/// Gives the program time to run ahead, as it would on a GPU. False if it made no call in that time, and so is taken
/// to be waiting for the function with a flag or a condition variable.
bool wait_until_needed() {
    constexpr long second = 1'000'000'000, patient_delay = second / 10, short_delay = second / 1000;
    // A program that waits so for every function is not held up each time.
    static int patience = 5;
    timespec deadline = {};
    __real_clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += patience > 0 ? patient_delay : short_delay;
    deadline.tv_sec += deadline.tv_nsec / second;
    deadline.tv_nsec %= second;
    while (!is_needed && __real_pthread_cond_timedwait(&callback_changed, &callback_lock, &deadline) == 0) continue;
    if (!is_needed && patience > 0) --patience;
    return is_needed;
}

void* run_callbacks(void* /*unused*/) {
    on_callback_thread = true;
    ::pthread_mutex_lock(&callback_lock);
    for (;;) {
        while (!outstanding) ::pthread_cond_wait(&callback_changed, &callback_lock);
        const bool awaited = !wait_until_needed();
        const Callback callback = *outstanding;
        ::pthread_mutex_unlock(&callback_lock);
        if (awaited) report_all_uses();
        tell(BeginCallback{awaited});
        if (callback.plain != nullptr) callback.plain(callback.data);
        if (callback.with_stream != nullptr) callback.with_stream(callback.stream, cudaSuccess, callback.data);
        report_own_uses();
        ::pthread_mutex_lock(&callback_lock);
        outstanding.reset();
        ::pthread_cond_broadcast(&callback_changed);
    }
    return nullptr;
}

}  // namespace

void queue_callback(const Callback& callback) {
    ::pthread_mutex_lock(&callback_lock);
    outstanding = callback;
    is_needed = false;
    pthread_t thread = {};
    if (!has_callback_thread && ::pthread_create(&thread, nullptr, run_callbacks, nullptr) != 0) __builtin_abort();
    has_callback_thread = true;
    ::pthread_cond_broadcast(&callback_changed);
    ::pthread_mutex_unlock(&callback_lock);
}

void finish_callback() {
    ::pthread_mutex_lock(&callback_lock);
    is_needed = true;
    if (outstanding) ::pthread_cond_broadcast(&callback_changed);
    while (outstanding) ::pthread_cond_wait(&callback_changed, &callback_lock);
    ::pthread_mutex_unlock(&callback_lock);
}

bool is_in_callback() { return on_callback_thread; }

}  // namespace gridlens::capture::standin
