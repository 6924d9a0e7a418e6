#include "app/run/host_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/scene/host_script.h"
#include "gpu/base/text.h"
#include "gpu/measure/footprints.h"
#include "gpu/measure/kernel_work.h"
#include "gpu/model/host_memory.h"
#include "gpu/model/host_races.h"
#include "gpu/source/rewrite.h"

namespace gridlens::run {
namespace {

using model::host::Call, model::host::CallType, model::host::Program, model::host::Use, model::host::launch_code,
    model::host::stream_code;
using scene::HostStep;

constexpr u64 most_host_steps = 100'000;

/// Lists a scene's calls at one setting of its sliders, and holds them against the launches that ran.
class CallWriter {
public:
    CallWriter(const Outcome& outcome, const scene::HostScript& script, Control& control)
        : outcome_(outcome), job_(outcome.job()), script_(script), values_(outcome.setup.values) {
        for (std::size_t buffer = 0; buffer < job_.buffers.size(); ++buffer) allocate(buffer);
        bool exact = true;
        for (const LaunchSummary& launch : outcome.record.launches) {
            for (const Use& use : footprints_.emplace_back(measure::summarised_uses(job_, launch)))
                exact &= use.sure != 0 && job_.buffers[use.array].type.is_scalar();
        }
        auto found = exact ? std::nullopt : measure::exact_uses(job_, outcome.record.launches, control);
        program_.complete = exact || found;
        if (found) footprints_ = std::move(*found);
    }

    Program stated() {
        take(*script_.calls);
        if (launched_ != job_.launches.size()) {
            throw BadInput(
                fmt::format("{}: the host's calls never make launch {} ({}), which ran. They must make each "
                            "launch once, in order.",
                            script_.place, launched_, outcome_.plan.launches[launched_].kernel));
        }
        program_.origin = "The calls are the scene's.";
        if (!program_.complete)
            program_.origin +=
                " The run is too large to see which part of a buffer each launch uses, or to check that.";
        return std::move(program_);
    }

    Program plain() {
        std::vector<std::size_t> results;
        for (std::size_t buffer = 0; buffer < job_.buffers.size(); ++buffer) {
            if (job_.buffers[buffer].fill != Fill::Unset) copy({HostStep::Kind::ToDevice, buffer});
            const auto writes = [buffer](const LaunchSummary& launch) { return launch.buffers[buffer].written != 0; };
            if (std::ranges::any_of(outcome_.record.launches, writes)) results.push_back(buffer);
        }
        while (launched_ < job_.launches.size()) launch({});
        const std::size_t before = program_.calls.size();
        for (const std::size_t buffer : results) copy({HostStep::Kind::ToHost, buffer});
        if (program_.calls.size() == before) take(HostStep{.kind = HostStep::Kind::Sync});
        for (const std::size_t buffer : results) {
            if (is_managed(buffer)) touch({HostStep::Kind::Read, buffer});
        }
        program_.origin = "The scene states no calls, so these are a plain program's.";
        return std::move(program_);
    }

private:
    /// A buffer's arrays, which are the same for managed memory.
    struct ArrayPair {
        u32 host = 0, device = 0;
    };

    bool is_managed(std::size_t buffer) const { return pairs_[buffer].host == pairs_[buffer].device; }

    bool holds(const scene::Expression& condition) const { return scene::evaluate_integer(condition, values_) != 0; }

    /// Throws BadInput, naming `what`, outside 0 to `most`.
    u64 number(const std::optional<scene::Expression>& expression, std::string_view what, u64 most,
               u64 usual = 0) const {
        if (!expression) return usual;
        const i64 value = scene::evaluate_integer(*expression, values_);
        if (value < 0 || std::cmp_greater(value, most))
            throw BadInput(fmt::format("{}: {} is {}, and must be from 0 to {}", expression->place, what,
                                       grouped(value), grouped(most)));
        return value;
    }

    /// The number of a stream or an event.
    u32 handle(const std::optional<scene::Expression>& expression, std::string_view what) const {
        return static_cast<u32>(number(expression, what, most_host_steps));
    }

    /// A call with `uses` moves as many bytes as the first of them has.
    Call& add(CallType type, const std::string& function, std::string_view arguments, u32 stream = 0,
              const std::vector<Use>& uses = {}) {
        return program_.calls.emplace_back(
            Call{.type = type,
                 .function = function,
                 .async = function.ends_with("Async"),
                 .stream = stream,
                 .non_blocking = stream != 0 && script_.non_blocking && holds(*script_.non_blocking),
                 .amount = uses.empty() ? 0 : uses[0].bytes,
                 .uses = uses,
                 .code = fmt::format("{}({});", function, arguments)});
    }

    u32 add_array(model::host::Array array, const char* function) {
        const auto made = static_cast<u32>(program_.arrays.size());
        if (function != nullptr)
            add(CallType::Allocate, function, fmt::format("&{}, {}", array.name, array.bytes)).uses = {
                {made, 0, array.bytes}};
        program_.arrays.push_back(std::move(array));
        return made;
    }

    void allocate(std::size_t index) {
        using enum model::host::Memory;
        const Buffer& buffer = job_.buffers[index];
        const auto is = [&](const std::map<std::size_t, scene::Expression>& kind) {
            return kind.contains(index) && holds(kind.at(index));
        };
        const bool filled = buffer.fill != Fill::Unset;
        ArrayPair& arrays = pairs_.emplace_back();
        if (is(script_.managed)) {
            arrays.host = arrays.device =
                add_array({buffer.name, Managed, buffer.bytes(), filled}, "cudaMallocManaged");
        } else {
            const bool pinned = is(script_.pinned);
            arrays.host = add_array({"h_" + buffer.name, pinned ? Pinned : Pageable, buffer.bytes(), filled},
                                    pinned ? "cudaMallocHost" : nullptr);
            arrays.device =
                add_array({"d_" + buffer.name, Device, buffer.bytes(), false, filled, arrays.host}, "cudaMalloc");
        }
        device_names_[buffer.name] = program_.arrays[arrays.device].name;
    }

    /// The step's part of its buffer in that array, and a pointer to that part.
    std::pair<Use, std::string> part(const HostStep& step, u32 array, bool writes) const {
        const Buffer& buffer = job_.buffers[step.buffer];
        const u64 first = number(step.first, "first", buffer.elements()), room = buffer.elements() - first;
        const u64 bytes = number(step.count, "count", room, room) * buffer.type.bytes;
        return {{array, first * buffer.type.bytes, bytes, bytes, writes},
                program_.arrays[array].name + (first == 0 ? "" : fmt::format(" + {}", first))};
    }

    void copy(const HostStep& step) {
        if (is_managed(step.buffer)) return;
        const ArrayPair& arrays = pairs_[step.buffer];
        const bool in = step.kind == HostStep::Kind::ToDevice;
        const auto [from, source] = part(step, in ? arrays.host : arrays.device, false);
        const auto [to, target] = part(step, in ? arrays.device : arrays.host, true);
        const u32 stream = handle(step.stream, "stream");
        add(CallType::Copy, step.stream ? "cudaMemcpyAsync" : "cudaMemcpy",
            fmt::format("{}, {}, ...{}", target, source, step.stream ? ", " + stream_code(stream) : ""), stream,
            {from, to});
    }

    void prefetch(const HostStep& step) {
        if (!is_managed(step.buffer)) return;
        auto [use, pointer] = part(step, pairs_[step.buffer].host, false);
        use.sure = 0;  // it neither reads nor writes
        const bool in = step.kind == HostStep::Kind::Prefetch;
        const u32 stream = handle(step.stream, "stream");
        const std::string arguments = fmt::format("{}, ..., {}, ...{}", pointer, in ? "gpu" : "cpu",
                                                  stream != 0 ? ", " + stream_code(stream) : "");
        add(CallType::Prefetch, "cudaMemPrefetchAsync", arguments, stream, {use}).to_device = in;
    }

    void touch(const HostStep& step) {
        const bool writes = step.kind == HostStep::Kind::Write;
        const ArrayPair& arrays = pairs_[step.buffer];
        const auto [use, pointer] = part(step, arrays.host, writes);
        if (writes) {
            const Buffer& buffer = job_.buffers[step.buffer];
            if (buffer.fill == Fill::Unset)
                throw BadInput(
                    fmt::format("{}: write gives {} the values of its fill, and it has none", step.place, buffer.name));
            const auto overlaps = [&, first = use.first, end = use.end()](const Use& used) {
                return used.array == step.buffer && first < used.end() && used.first < end;
            };
            if (program_.complete && std::ranges::any_of(used_, overlaps))
                throw BadInput(fmt::format(
                    "{}: the host cannot write {} after a launch has used it, since the launches ran without that",
                    step.place, buffer.name));
            program_.arrays[arrays.host].set = false;
            program_.arrays[arrays.host].awaited = true;
        }
        add(CallType::HostAccess, writes ? "fill" : "read", pointer, 0, {use});
    }

    void launch(const HostStep& step) {
        const u64 wanted = number(step.number, "launch", job_.launches.size() - 1, launched_);
        if (wanted != launched_) {
            throw BadInput(fmt::format(
                "{}: this makes launch {} {}. The host's calls must make each launch once, in order.", step.place,
                wanted, wanted < launched_ ? "again" : fmt::format("before launch {}", launched_)));
        }
        const scene::LaunchText& text = outcome_.plan.launches[launched_];
        const LaunchShape& shape = job_.launches[launched_].shape;
        const LaunchSummary& summary = outcome_.record.launches[launched_];
        Call& call = add(CallType::Launch, text.kernel, "", handle(step.stream, "stream"));
        const std::size_t close = text.call.rfind(">>>(");
        call.code = launch_code(text.call.substr(0, close) + source::renamed(text.call.substr(close), device_names_),
                                shape, call.stream);
        call.launch = launched_;
        for (std::size_t buffer = 0; buffer < job_.buffers.size(); ++buffer)
            call.amount +=
                (summary.buffers[buffer].read + summary.buffers[buffer].written) * job_.buffers[buffer].type.bytes;
        call.uses = std::move(footprints_[launched_++]);
        used_.insert(used_.end(), call.uses.begin(), call.uses.end());
        for (Use& use : call.uses) use.array = pairs_[use.array].device;
    }

    void repeat(const HostStep& step) {
        for (u64 round = 0, rounds = number(step.number, "repeat", most_host_steps); round < rounds; ++round) {
            if (!step.name.empty()) values_[step.name] = static_cast<i64>(round);
            if (step.body.empty()) break;
            take(step.body);
        }
    }

    void order(CallType type, const std::string& function, u32 stream, u32 event) {
        const std::string in = stream_code(stream), at = fmt::format("e{}", event);
        const std::string arguments = type == CallType::Record          ? at + ", " + in
                                      : type == CallType::StreamWaits   ? in + ", " + at
                                      : type == CallType::WaitForStream ? in
                                                                        : at;
        add(type, function, arguments, stream).event = event;
    }

    void take(const std::vector<HostStep>& steps) {
        for (const HostStep& step : steps) {
            if (++steps_ > most_host_steps)
                throw Unsupported(fmt::format("{}: the host's calls come to more than {}, which is Gridlens's limit",
                                              step.place, grouped(most_host_steps)));
            if (!step.condition || holds(*step.condition)) take(step);
        }
    }

    void take(const HostStep& step) {
        constexpr u64 most_microseconds = 60'000'000;
        const auto of_event = [&](CallType type, const char* function) {
            order(type, function, handle(step.stream, "stream"), handle(step.number, "the event"));
        };
        using Kind = HostStep::Kind;
        switch (step.kind) {
            case Kind::ToDevice:
            case Kind::ToHost: copy(step); break;
            case Kind::Prefetch:
            case Kind::PrefetchToHost: prefetch(step); break;
            case Kind::Read:
            case Kind::Write: touch(step); break;
            case Kind::Launch: launch(step); break;
            case Kind::Work:
                add(CallType::HostWork, step.name.empty() ? "work" : step.name, "").amount =
                    number(step.number, "work", most_microseconds) * 1000;
                break;
            case Kind::Sync: add(CallType::WaitForDevice, "cudaDeviceSynchronize", ""); break;
            case Kind::SyncStream:
                order(CallType::WaitForStream, "cudaStreamSynchronize", handle(step.number, "the stream"), 0);
                break;
            case Kind::SyncEvent: of_event(CallType::WaitForEvent, "cudaEventSynchronize"); break;
            case Kind::Record: of_event(CallType::Record, "cudaEventRecord"); break;
            case Kind::WaitEvent: of_event(CallType::StreamWaits, "cudaStreamWaitEvent"); break;
            case Kind::Repeat: repeat(step); break;
        }
    }

    const Outcome& outcome_;
    const Job& job_;
    const scene::HostScript& script_;
    scene::Values values_;  ///< with the counters of the loops
    Program program_;
    std::vector<ArrayPair> pairs_;                     ///< by buffer
    std::map<std::string, std::string> device_names_;  ///< by the buffer's name
    std::vector<std::vector<Use>> footprints_;
    std::vector<Use> used_;  ///< by the launches so far; their arrays are buffers
    std::size_t launched_ = 0;
    u64 steps_ = 0;
};

/// Marks each call with its first mistake, and gives the mistakes in the order of their calls.
std::vector<findings::Finding> mark_mistakes(Program& program, Control& control) {
    std::multimap<std::size_t, findings::Finding> found;
    const auto place_of = [](std::size_t call) { return fmt::format(" (call {})", call); };
    for (const model::host::Race& race : races_in(program, place_of))
        found.emplace(race.later.number, race_finding(race, program.arrays[race.array].name));
    if (program.complete) {
        for (auto& [call, finding] : stale_uses(program, control)) {
            if (!found.contains(call)) found.emplace(call, std::move(finding));
        }
    }
    std::vector<findings::Finding> distinct;
    for (auto& [call, finding] : found) {
        if (program.calls[call].fault.empty()) program.calls[call].fault = finding.message;
        // A call in a loop has the same finding each time.
        if (std::ranges::count(distinct, finding.title, &findings::Finding::title) == 0)
            distinct.push_back(std::move(finding));
    }
    return distinct;
}

/// Gives each launch that a GPU would not refuse its work.
void add_work(Program& program, const Outcome& outcome, Control& control) {
    // After this many threads, the earlier launches do not run again to give a launch its true input.
    constexpr u64 most_earlier_threads = u64{1} << 18;
    constexpr std::size_t most_earlier_launches = 32;
    measure::WorkMeter meter([&](const Job& /*job*/) { return outcome.source->release_code(outcome, control).ptx; },
                             measure::most_steps_for_a_view);
    Job job = outcome.job();
    u64 threads = 0;
    bool all_ended = true;
    for (Call& call : program.calls) {
        if (!call.launch) continue;
        job.shown = *call.launch;
        const LaunchShape& shape = job.launches[job.shown].shape;
        const LaunchSummary& summary = outcome.record.launches[job.shown];
        const bool ended = !summary.refusal && std::ranges::none_of(summary.faults, &Fault::stops_launch);
        const bool follows = all_ended && threads <= most_earlier_threads && job.shown <= most_earlier_launches;
        if (ended) call.work = meter.work_of(follows ? job : measure::with_only_launch(job, job.shown), control);
        if (!call.work && !summary.refusal) call.work = model::streaming_work(shape, call.amount);
        threads += summary.threads.launched;
        all_ended &= ended;
    }
    program.origin += meter.caveat();
}

Program analysed_calls(const Outcome& outcome, Control& control) {
    if (outcome.stated_calls) return *outcome.stated_calls;
    const scene::HostScript none, &script = outcome.scene->host ? *outcome.scene->host : none;
    CallWriter writer(outcome, script, control);
    if (!script.calls) return writer.plain();
    Program program = writer.stated();
    mark_mistakes(program, control);
    return program;
}

}  // namespace

void judge_host_calls(Outcome& outcome, Control& control) {
    if (!outcome.scene->host || !outcome.scene->host->calls) return;
    for (const FindingKind kind : {FindingKind::ApiError, FindingKind::StreamRace})
        outcome.verdict.checks.emplace_back(findings::name_of(kind));
    Program program;
    try {
        program = CallWriter(outcome, *outcome.scene->host, control).stated();
    } catch (const BadInput&) {
        return;
    } catch (const Unsupported&) {
        return;
    }
    std::ranges::move(mark_mistakes(program, control), std::back_inserter(outcome.verdict.findings));
    outcome.stated_calls = std::make_shared<Program>(std::move(program));
}

Program scene_host_calls(const Outcome& outcome, Control& control) {
    Program program = analysed_calls(outcome, control);
    add_work(program, outcome, control);
    for (const findings::Finding& finding : outcome.verdict.findings) {
        const auto call = std::ranges::find(program.calls, std::optional(finding.launch), &Call::launch);
        if (call != program.calls.end() && call->fault.empty()) call->fault = finding.message;
    }
    return program;
}

}  // namespace gridlens::run
