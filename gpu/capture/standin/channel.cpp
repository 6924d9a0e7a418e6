#include "gpu/capture/standin/channel.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <utility>

#include "gpu/capture/standin/callbacks.h"
#include "gpu/capture/standin/clocks.h"
#include "gpu/capture/standin/host_uses.h"

namespace gridlens::capture::standin {
namespace {

pthread_mutex_t channel_lock = PTHREAD_MUTEX_INITIALIZER;
/// Held from before the host's uses of memory are reported until the call that follows them has been served.
pthread_mutex_t order_lock = PTHREAD_MUTEX_INITIALIZER;
thread_local cudaError_t last_error = cudaSuccess;
thread_local bool asking = false;
pid_t own_process = 0;

/// Bytes pass through here, so that a bad host pointer crashes the program, as it would in the real runtime.
std::array<char, std::size_t{128} << 10> staging;
std::array<char, std::size_t{64} << 10> crash_stack;

/// Without Gridlens the program cannot go on.
template <class Byte, class Move>
void move_all(Byte* bytes, u64 count, Move move) {
    while (count != 0) {
        const ssize_t moved = move(channel_descriptor, bytes, count);
        if (moved < 0 && errno == EINTR) continue;
        if (moved <= 0) ::_exit(125);
        bytes += moved;
        count -= moved;
    }
}

void send(const void* bytes, u64 count) { move_all(static_cast<const char*>(bytes), count, ::write); }
void receive(void* bytes, u64 count) { move_all(static_cast<char*>(bytes), count, ::read); }

void carry_out(const Directive& directive) {
    using enum Directive::Kind;
    const auto [address, bytes] = directive.bytes;
    auto* const start = static_cast<char*>(pointer_to(address));
    if (directive.kind == Map) {
        const bool mapped =
            ::mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == start;
        // Gridlens looks at which pages are present, so one use must bring in only one.
        if (mapped) ::madvise(start, bytes, MADV_NOHUGEPAGE);
        return send(&mapped, 1);
    }
    if (directive.kind == Unmap) {
        ::munmap(start, bytes);
        return;
    }
    for (u64 done = 0; done < bytes; done += staging.size()) {
        const u64 count = std::min<u64>(bytes - done, staging.size());
        if (directive.kind == Send) {
            std::memcpy(staging.data(), start + done, count);
            send(staging.data(), count);
            continue;
        }
        receive(staging.data(), count);
        if (directive.kind == Receive) std::memcpy(start + done, staging.data(), count);
        if (directive.kind == Print) std::fwrite(staging.data(), 1, count, address == STDERR_FILENO ? stderr : stdout);
    }
}

/// The signal then ends the program as it would have.
void report_crash(int signal, siginfo_t* info, void* /*context*/) {
    const Crash crash = {signal == SIGSEGV || signal == SIGBUS ? number_of(info->si_addr) : 0, present_callers(),
                         is_freeing()};
    [[maybe_unused]] const ssize_t ignored = ::write(crash_descriptor, &crash, sizeof crash);
    std::signal(signal, SIG_DFL);
    ::raise(signal);
}

/// Before the program's own constructors.
[[gnu::constructor(101)]] void prepare_program() {
    own_process = ::getpid();
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int descriptor : {channel_descriptor, crash_descriptor}) ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    const rlimit no_core_file = {0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core_file);
    // What was printed before a crash or a hang then shows, as it does on a terminal.
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    const stack_t stack = {crash_stack.data(), 0, crash_stack.size()};
    ::sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = report_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    // Gridlens sends SIGXCPU to learn where a hung program is.
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU}) ::sigaction(signal, &action, nullptr);
}

/// Results in managed memory are often read after the last call.
[[gnu::destructor(101)]] void leave_program() {
    if (own_process == ::getpid() && !asking) report_all_uses();
}

template <std::size_t size>
void copy_text(std::array<char, size>& to, const char* text) {
    std::memcpy(to.data(), text, std::min(std::strlen(text), size - 1));
}

LocalResult refusal(cudaError_t error, const char* reason) {
    LocalResult failure = {static_cast<CudaError>(error)};
    copy_text(failure.reason, reason);
    return failure;
}

Answer exchange(Request request) {
    const int kept_errno = errno;
    const ClockPause pause;
    request.host_time = pause.start();
    asking = true;
    ::pthread_mutex_lock(&channel_lock);
    send(&request, sizeof request);
    Directive directive;
    for (receive(&directive, sizeof directive); directive.kind != Directive::Kind::Return;
         receive(&directive, sizeof directive))
        carry_out(directive);
    ::pthread_mutex_unlock(&channel_lock);
    ClockPause::wait_until(directive.answer.host_time);
    asking = false;
    errno = kept_errno;
    return directive.answer;
}

}  // namespace

Callers present_callers() {
    const ClockPause pause;
    struct Walk {
        Callers callers{};
        std::size_t count = 0;
    } walk;
    const auto step = [](_Unwind_Context* context, void* state) {
        Walk& so_far = *static_cast<Walk*>(state);
        int at_instruction = 0;
        const u64 address = _Unwind_GetIPInfo(context, &at_instruction);
        // The program lies in the first 2 GiB, and the libraries' frames would only crowd out its own.
        if (address != 0 && address >> 31 == 0)
            so_far.callers[so_far.count++] = address - (at_instruction != 0 ? 0 : 1);
        return so_far.count < so_far.callers.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(step, &walk);
    return walk.callers;
}

Result ask(const ApiCall& call, const RequestBody& body) {
    Request request = {.mode = call.mode, .event = call.event, .body = body};
    if (is_in_callback()) {
        request.mode = CallMode::Local;
        request.body = refusal(cudaErrorNotPermitted, "A host function must not call the CUDA runtime.");
    } else if (is_stream(call.stream)) {
        request.stream = stream_number(call.stream);
        request.stream_kind = stream_kind(call.stream);
    } else {
        request.body = refusal(cudaErrorInvalidResourceHandle,
                               "The stream was destroyed, by cudaStreamDestroy or cudaDeviceReset, or never created.");
    }
    copy_text(request.function, call.function);
    request.callers = call.callers != nullptr ? *call.callers : present_callers();
    const bool ordered = request.mode >= CallMode::Poll;
    if (ordered) {
        ::pthread_mutex_lock(&order_lock);
        finish_callback();
        report_all_uses();
    }
    const Answer answer = exchange(request);
    if (call.callback != nullptr && answer.code == CudaError::Success) queue_callback(*call.callback);
    if (ordered) ::pthread_mutex_unlock(&order_lock);
    const auto error = static_cast<cudaError_t>(answer.code);
    if (error != cudaSuccess && error != cudaErrorNotReady) last_error = error;
    return {error, answer.values, answer.done_time};
}

void tell(const RequestBody& message) {
    if (!asking && ::getpid() == own_process) exchange({.body = message});
}

bool is_asking() { return asking; }

cudaError_t pass(const ApiCall& call) { return ask(call, LocalResult{}).error; }

cudaError_t fail(const ApiCall& call, cudaError_t error, const char* reason) {
    return ask(call, refusal(error, reason)).error;
}

cudaError_t fail_on_device(const ApiCall& call) {
    return fail(call, cudaErrorInvalidDevice, "There is one device, and its number is 0.");
}

cudaError_t fail_on_flags(const ApiCall& call) { return refuse(call, "Its flags are not ones that it knows."); }
cudaError_t fail_on_null(const ApiCall& call) {
    return refuse(call, "The pointer that is to take its answer is null.");
}

extern "C" {

cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
const char* cudaGetErrorName(cudaError_t error) { return error_text(static_cast<CudaError>(error)).name; }
const char* cudaGetErrorString(cudaError_t error) { return error_text(static_cast<CudaError>(error)).meaning; }
}

}  // namespace gridlens::capture::standin
