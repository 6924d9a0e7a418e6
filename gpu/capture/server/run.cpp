// Serves a program's runtime calls, one after another, until it ends.
//
// To add a runtime call, define it in the stand-in runtime. If it needs Gridlens, add its request to RequestBody in
// protocol.h, and a serve() for that request to the part whose state it uses. A request with no serve() does not
// compile.
#include "gpu/capture/server/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "gpu/capture/server/blas.h"
#include "gpu/capture/server/copies.h"
#include "gpu/capture/server/device_memory.h"
#include "gpu/capture/server/ending.h"
#include "gpu/capture/server/host_accesses.h"
#include "gpu/capture/server/launcher.h"

namespace gridlens::capture {
namespace {

/// A real GPU drops older text too, when its buffer is full.
constexpr std::size_t most_held_bytes = std::size_t{64} << 20;

/// Whether a request comes from the stand-in runtime itself, and stands for no call of the program's.
bool is_message(const RequestBody& body) {
    return std::holds_alternative<UsedMemory>(body) || std::holds_alternative<Sleep>(body) ||
           std::holds_alternative<BeginCallback>(body) || std::holds_alternative<UseClock>(body);
}

/// Hands a request to the first part that has a serve() for it.
template <class Body, class Part, class... Others>
Values serve_by(const Body& body, Part& part, Others&... others) {
    if constexpr (requires { part.serve(body); }) {
        return part.serve(body);
    } else {
        return serve_by(body, others...);
    }
}

/// Owns the parts, and does for each call what all calls have in common.
class Dispatcher {
public:
    Dispatcher(const compile::Executable& executable, const RunOptions& options, Control& control)
        : executable_(executable), options_(options), child_(executable, options, control) {}

    Capture run() { return conclude(serve_to_the_end()); }

    static Values serve(const LocalResult& ask) {
        if (ask.code == CudaError::Success) return {};
        throw CallFailed{ask.code, {ask.reason.begin(), std::ranges::find(ask.reason, '\0')}};
    }

    Values serve(const ResetDevice& /*ask*/) {
        memory_.release_all();
        modules_.reset_variables();
        device_.reset();
        return {};
    }

private:
    Values dispatch(const RequestBody& any) {
        const auto serve_body = [this](const auto& body) {
            return serve_by(body, *this, timeline_.clock(), modules_, device_, memory_, copies_, blas_, launcher_,
                            order_, host_accesses_);
        };
        return std::visit(serve_body, any);
    }

    void note_failure(const Request& request, const CallFailed& failure) {
        const std::string& function = calls_.current.function;
        calls_.current.error = error_text(failure.code).name;
        if (!failure.reason.empty()) findings_.add_failure(failure.reason);
        allocations_.one_has_failed |= function.starts_with("cudaMalloc") || function == "cudaHostAlloc";
        // A race that follows from a wait that failed needs no finding of its own.
        const bool orders = request.mode == CallMode::Blocking ||
                            model::host::ordering_type_of(function) != model::host::CallType::Other;
        if (orders && failure.code != CudaError::NotReady) order_.forgive();
    }

    Answer answer_to(const Request& request) {
        calls_.current = {.function = request.function.data(),
                          .where = sources_.line_of(request.callers),
                          .stream = request.stream,
                          .library = sources_.library_of(request.callers)};
        if (is_message(request.body)) {
            calls_.current.function = model::host::host_code_name;
            return {.values = dispatch(request.body)};
        }
        timeline_.open_entry(request);
        if (request.mode == CallMode::Blocking || device_.held_bytes() > most_held_bytes) device_.deliver_text();
        const bool is_ordered = request.mode >= CallMode::Poll, is_work = request.mode >= CallMode::Async;
        if (is_work) order_.forget_sleep();
        const std::size_t findings_before = findings_.all.size();
        Answer answer;
        try {
            // The kernel's fault has its finding, and what follows from it needs none.
            const bool works = request.mode == CallMode::Local || std::holds_alternative<ResetDevice>(request.body);
            if (device_.failure != CudaError::Success && !works) throw CallFailed{device_.failure};
            answer.values = dispatch(request.body);
        } catch (const CallFailed& failure) {
            answer.code = failure.code;
            note_failure(request, failure);
        }
        timeline_.describe_entry();
        if (is_ordered) order_.judge_call();
        if (calls_.current.launch || findings_.all.size() > findings_before || (is_work && !calls_.is_full())) {
            timeline_.entry.listed = calls_.list_current();
        } else if (is_work) {
            ++calls_.left_out;
        }
        if (timeline_.entry.listed || is_ordered) timeline_.add_entry(std::move(timeline_.entry));
        return answer;
    }

    /// A call that never returned may have left a launch or a finding.
    void keep_unfinished_call() {
        const std::size_t number = calls_.number();
        const bool has_launch = !launches_.all.empty() && launches_.all.back().call == number;
        if (!has_launch && std::ranges::count(findings_.all, std::optional(number), &ProgramFinding::call) == 0) return;
        const Call& call = calls_.current;
        timeline_.add_entry({.function = call.function, .stream = call.stream, .listed = calls_.list_current()});
    }

    Ending serve_to_the_end() {
        constexpr int killed = 128 + SIGKILL;
        bool serving = false;
        try {
            for (;; serving = false) {
                const Request request = child_.next_request();
                serving = true;
                timeline_.clock().begin(request);
                child_.answer(timeline_.clock().stamped(answer_to(request)));
            }
        } catch (const ProgramEnded& ended) {
            keep_unfinished_call();
            return ending_of(ended, child_, sources_, allocations_, calls_, findings_);
        } catch (const Cancelled&) {
            const std::string place = serving ? calls_.text() : "its host code";
            const std::string& why_slow = launcher_.engine.left_because;
            if (child_.is_out_of_time())
                return {Ending::Kind::Hung, killed,
                        child_.timeout_text(" in " + place) + (why_slow.empty() ? "" : ' ' + why_slow)};
            return {Ending::Kind::Interrupted, killed, fmt::format("The program was stopped in {}.", place)};
        } catch (const Unsupported& error) {
            if (!serving || calls_.current.where.line == 0) return {Ending::Kind::Refused, killed, error.what()};
            return {Ending::Kind::Refused, killed,
                    fmt::format("Gridlens stopped the program at {}. {}", calls_.text(), error.what())};
        }
    }

    Capture conclude(Ending ending) {
        keep_unfinished_call();
        const bool exited = ending.kind == Ending::Kind::Exited;
        for (const auto& [address, allocation] : allocations_.all()) {
            // After an early end, the launch that would have written the rest may be missing.
            if (exited && device_.failure == CudaError::Success) unwritten_.judge(allocation);
            if (!allocation.freed) notes_.conclude(allocation);
        }
        Capture capture = {.files = sources_.files(),
                           .calls = std::move(calls_.listed),
                           .calls_left_out = calls_.left_out,
                           .launches = std::move(launches_.all),
                           .ending = std::move(ending)};
        if (timeline_.clock().has_timed()) capture.timed_for = options_.gpu.name;
        findings_.move_into(capture);
        for (const std::string& text : executable_.notes) capture.notes.push_back({findings::host_code, text});
        timeline_.move_into(capture);
        modules_.move_into(capture);
        if (exited && device_.held_bytes() != 0) {
            capture.notes.push_back(
                {capture.launches.size() - 1,
                 "What the kernels printed is not shown: the program ends without waiting for them, so on a "
                 "real GPU it may be lost. Call cudaDeviceSynchronize() before the end."});
        }
        Record stops = {.all_checked = gpu_launches_text(capture).empty(), .launches = launcher_.stopped};
        if (!exited) stops.launches.push_back({.threads = {.not_run = 1}});
        capture.checks = findings::checks_of(stops);
        for (const FindingKind kind : {FindingKind::ApiError, FindingKind::StreamRace})
            capture.checks.emplace_back(findings::name_of(kind));
        capture.not_checked = findings::not_checked(stops);
        std::tie(capture.output, capture.errors) = child_.take_output();
        return capture;
    }

    const compile::Executable& executable_;
    const RunOptions& options_;
    SourceMap sources_{executable_};  ///< it reads the program's file before the program can run
    Child child_;

    // What the run leaves.
    CallLog calls_{sources_};
    TimelineLog timeline_{calls_, options_.gpu, executable_, child_.control()};
    FindingLog findings_{calls_};
    LaunchLog launches_{options_.kept_bytes};

    // The modelled GPU.
    Allocations allocations_{sources_};
    Modules modules_{executable_, sources_, child_, allocations_};
    DeviceState device_{child_};
    Repeats repeats_;

    // The checks.
    StreamOrder order_{calls_, timeline_, findings_, device_};
    UnsetCheck unset_{child_, calls_, findings_, launches_};
    UnwrittenCheck unwritten_{findings_, launches_};
    UsageNotes notes_{calls_, findings_};

    // What serves the calls that use memory.
    DeviceMemory memory_{child_, allocations_, calls_, timeline_, unwritten_, notes_, repeats_};
    Copies copies_{child_, allocations_, modules_, device_, calls_, timeline_, findings_, unset_, notes_};
    Blas blas_{child_, allocations_, device_, calls_, timeline_, findings_, unset_, notes_};
    HostAccesses host_accesses_{child_,    sources_,  allocations_, device_, calls_,
                                timeline_, findings_, order_,       unset_,  notes_};
    Launcher launcher_{options_,  child_,    allocations_, modules_, device_,    calls_, timeline_,
                       findings_, launches_, order_,       unset_,   unwritten_, notes_, repeats_};
};

}  // namespace

Capture run_program(const compile::Executable& executable, const RunOptions& options, Control& control) {
    return Dispatcher(executable, options, control).run();
}

}  // namespace gridlens::capture
