// Serves a program's runtime calls, one after another, until it ends.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "gpu/capture/server/host_notes.h"
#include "gpu/capture/server/order.h"
#include "gpu/platform/files.h"

namespace gridlens::capture {
namespace {

/// What the model charges for any call that goes to the GPU.
constexpr u64 call_nanoseconds = 5000;

/// A real GPU drops older text too, when its buffer is full.
constexpr std::size_t most_held_bytes = std::size_t{64} << 20;

Values serve(Session& /*session*/, const LocalResult& ask) {
    if (ask.code != CudaError::Success)
        throw CallFailed{ask.code, {ask.reason.begin(), std::ranges::find(ask.reason, '\0')}};
    return {};
}

/// These come from the stand-in runtime itself, and stand for no call of the program's.
bool is_message(const RequestBody& ask) {
    return std::holds_alternative<UsedMemory>(ask) || std::holds_alternative<Sleep>(ask) ||
           std::holds_alternative<BeginCallback>(ask);
}

Values dispatch(Session& session, const RequestBody& question) {
    return std::visit([&session](const auto& ask) { return serve(session, ask); }, question);
}

void note_failure(Session& session, const Request& request, const CallFailed& failure) {
    Call& call = session.call;
    call.error = error_text(failure.code).name;
    if (!failure.reason.empty()) {
        add_host_finding(session, FindingKind::ApiError, call.function + " fails",
                         fmt::format("{}{} fails with {}. {}", call.function, on_line_text(session.capture, call.where),
                                     call.error, failure.reason));
    }
    session.allocation_failed |= call.function.starts_with("cudaMalloc") || call.function == "cudaHostAlloc";
    // A race that follows from a wait that failed needs no finding of its own.
    const bool orders = request.mode == CallMode::Blocking ||
                        model::host::ordering_type_of(call.function) != model::host::CallType::Other;
    if (orders && failure.code != CudaError::NotReady) session.order.races.forgive();
}

Answer answer_to(Session& session, const Request& request) {
    Capture& capture = session.capture;
    Call& call = session.call = {
        .function = request.function.data(), .where = user_line(session, request.callers), .stream = request.stream};
    if (is_message(request.body)) {
        call.function = host_code_name;
        return {.values = dispatch(session, request.body)};
    }
    open_log_entry(session, request);
    if (request.mode == CallMode::Blocking || session.held_output.size() > most_held_bytes) deliver_text(session);
    const bool listed = request.mode >= CallMode::Async;
    if (listed) session.nanoseconds += call_nanoseconds;
    if (listed) session.order.slept = 0;
    const std::size_t findings_before = capture.findings.size();
    Answer answer;
    try {
        // The kernel's fault has its finding, and what follows from it needs none.
        const bool works = request.mode == CallMode::Local || std::holds_alternative<ResetDevice>(request.body);
        if (session.sticky != CudaError::Success && !works) throw CallFailed{session.sticky};
        answer.values = dispatch(session, request.body);
    } catch (const CallFailed& failure) {
        answer.code = failure.code;
        note_failure(session, request, failure);
    }
    describe_log_entry(session);
    if (request.mode >= CallMode::Poll) judge_order(session);
    std::optional<std::size_t> number;
    if (call.launch || capture.findings.size() > findings_before || (listed && capture.calls.size() < most_calls)) {
        number = capture.calls.size();
        capture.calls.push_back(call);
    } else if (listed) {
        ++capture.calls_left_out;
    }
    if (number || request.mode >= CallMode::Poll) close_log_entry(session, number);
    answer.nanoseconds = session.nanoseconds;
    return answer;
}

/// A call that never returned may have left a launch or a finding.
void keep_unfinished_call(Session& session) {
    Capture& capture = session.capture;
    const std::size_t number = capture.calls.size();
    const bool has_launch = !capture.launches.empty() && capture.launches.back().call == number;
    if (!has_launch && std::ranges::count(capture.findings, std::optional(number), &ProgramFinding::call) == 0) return;
    capture.calls.push_back(session.call);
    add_log_entry(session.log, {.function = session.call.function, .stream = session.call.stream, .listed = number});
}

void serve_to_the_end(Session& session) {
    Ending& ending = session.capture.ending;
    bool serving = false;
    try {
        for (;; serving = false) {
            const Request request = session.child.next_request();
            serving = true;
            session.child.answer(answer_to(session, request));
        }
    } catch (const ProgramEnded& ended) {
        keep_unfinished_call(session);
        explain_end(session, ended);
        keep_unfinished_call(session);
    } catch (const Cancelled&) {
        keep_unfinished_call(session);
        const Call& call = session.call;
        const std::string place = serving ? call.function + on_line_text(session.capture, call.where) : "its host code";
        ending = session.child.is_out_of_time()
                     ? Ending{Ending::Kind::Hung, 128 + SIGKILL, session.child.timeout_text(" in " + place)}
                     : Ending{Ending::Kind::Interrupted, 128 + SIGKILL,
                              fmt::format("The program was stopped in {}.", place)};
    } catch (const Unsupported& error) {
        keep_unfinished_call(session);
        const Call& call = session.call;
        const bool known = serving && call.where.line != 0;
        ending = {Ending::Kind::Refused, 128 + SIGKILL,
                  known ? fmt::format("Gridlens stopped the program at {}{}. {}", call.function,
                                      on_line_text(session.capture, call.where), error.what())
                        : error.what()};
    }
}

/// A capture may be handed on, and only the files' numbers matter from here on.
void drop_folders(std::string& ptx) {
    constexpr std::string_view directive = ".file\t";
    for (std::size_t at = 0; (at = ptx.find(directive, at)) != std::string::npos; at += directive.size()) {
        const std::size_t end = ptx.find('\n', at), open = ptx.find('"', at), slash = ptx.rfind('/', end);
        if (open < slash && slash < end) ptx.erase(open + 1, slash - open);
    }
}

void conclude(Session& session) {
    Capture& capture = session.capture;
    const bool exited = capture.ending.kind == Ending::Kind::Exited;
    // After an early end, the launch that would have written the rest may be missing.
    for (const auto& [address, allocation] : session.allocations.all()) {
        if (exited && session.sticky == CudaError::Success) judge_unwritten(session, allocation);
        if (!allocation.freed) conclude_notes(session, allocation);
    }
    if (capture.findings.empty()) std::ranges::move(session.untouched_notes, std::back_inserter(capture.notes));
    if (exited && capture.ending.status == 0 && capture.findings.empty())
        std::ranges::move(session.unread_notes, std::back_inserter(capture.notes));
    std::ranges::stable_sort(capture.findings, {},
                             [](const ProgramFinding& finding) { return finding.call.value_or(SIZE_MAX); });
    if (exited && !session.held_output.empty()) {
        capture.notes.push_back(
            {capture.launches.size() - 1,
             "What the kernels printed is not shown: the program ends without waiting for them, so on a "
             "real GPU it may be lost. Call cudaDeviceSynchronize() before the end."});
    }
    Record stops = {.launches = session.stopped};
    if (!exited) stops.launches.push_back({.threads = {.not_run = 1}});
    capture.checks = findings::checks_of(stops);
    for (const FindingKind kind : {FindingKind::ApiError, FindingKind::StreamRace})
        capture.checks.emplace_back(findings::name_of(kind));
    capture.not_checked = findings::not_checked(stops);
    finish_log(session);
    for (std::vector<std::string>& texts : capture.code) std::ranges::for_each(texts, drop_folders);
    std::tie(capture.output, capture.errors) = session.child.take_output();
}

}  // namespace

void deliver_text(Session& session) {
    session.child.print(STDOUT_FILENO, std::exchange(session.held_output, {}));
    session.child.print(STDERR_FILENO, std::exchange(session.held_errors, {}));
}

Session::Session(const compile::Executable& built, const RunOptions& run_options, Control& run_control)
    : executable(built),
      options(run_options),
      lines(read_file(built.path())),
      child(built.path(), options, run_control),
      control(child.control()) {
    for (const compile::SourceFile& source : built.project().sources)
        capture.files.push_back({source.name, source.text});
}

Capture run_program(const compile::Executable& executable, const RunOptions& options, Control& control) {
    Session session(executable, options, control);
    serve_to_the_end(session);
    conclude(session);
    return std::move(session.capture);
}

}  // namespace gridlens::capture
