#include "app/run/host_calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/guess/trial.h"
#include "app/run/host_call_list.h"
#include "gpu/base/text.h"
#include "gpu/measure/footprints.h"
#include "gpu/model/host_memory.h"
#include "gpu/model/host_race_words.h"
#include "gpu/source/rewrite.h"

namespace gridlens::run {
namespace {

using model::host::CallType, model::host::launch_code, model::host::stream_code;
using scene::HostStep;

bool launches_write(const Record& record, std::size_t buffer) {
    return std::ranges::any_of(record.launches,
                               [buffer](const LaunchSummary& launch) { return launch.buffers[buffer].written != 0; });
}

class CallWriter {
public:
    CallWriter(const Outcome& outcome, const scene::HostScript& script, Control& control)
        : outcome_(outcome), job_(outcome.job()), list_(outcome.job(), script, outcome.setup.values) {
        bool exact = true;
        for (const LaunchSummary& launch : outcome.record.launches) {
            for (const model::host::Use& use : footprints_.emplace_back(measure::summarised_uses(job_, launch)))
                exact &= use.sure != 0 && job_.buffers[use.array].type.is_scalar();
        }
        auto found = exact ? std::nullopt : measure::exact_uses(job_, outcome.record.launches, control);
        list_.program.complete = exact || found;
        if (found) footprints_ = std::move(*found);
    }

    model::host::Program stated() {
        take(*list_.script.calls);
        if (launched_ != job_.launches.size()) {
            throw BadInput(
                fmt::format("{}: the host's calls never make launch {} ({}), which ran. They must make each "
                            "launch once, in order.",
                            list_.script.place, launched_, outcome_.plan.launches[launched_].kernel));
        }
        list_.program.origin = "The calls are the scene's.";
        if (!list_.program.complete)
            list_.program.origin +=
                " The run is too large to see which part of a buffer each launch uses, or to check that.";
        return std::move(list_.program);
    }

    model::host::Program plain() {
        const std::size_t buffers = job_.buffers.size();
        for (std::size_t buffer = 0; buffer < buffers; ++buffer) {
            if (job_.buffers[buffer].fill != Fill::Unset) list_.copy({HostStep::Kind::ToDevice, buffer});
        }
        while (launched_ < job_.launches.size()) launch({});
        const std::size_t before = list_.program.calls.size();
        for (std::size_t buffer = 0; buffer < buffers; ++buffer) {
            if (launches_write(outcome_.record, buffer)) list_.copy({HostStep::Kind::ToHost, buffer});
        }
        if (list_.program.calls.size() == before) take(HostStep{.kind = HostStep::Kind::Sync});
        for (std::size_t buffer = 0; buffer < buffers; ++buffer) {
            if (list_.is_managed(buffer) && launches_write(outcome_.record, buffer))
                touch({HostStep::Kind::Read, buffer});
        }
        list_.program.origin = "The scene states no calls, so these are a plain program's.";
        return std::move(list_.program);
    }

private:
    void touch(const HostStep& step) {
        const bool writes = step.kind == HostStep::Kind::Write;
        const CallList::Pair& arrays = list_.pairs[step.buffer];
        const auto [use, pointer] = list_.part(step, arrays.host, writes);
        if (writes) {
            const Buffer& buffer = job_.buffers[step.buffer];
            if (buffer.fill == Fill::Unset)
                throw BadInput(
                    fmt::format("{}: write gives {} the values of its fill, and it has none", step.place, buffer.name));
            for (const model::host::Use& used : used_) {
                if (used.array != step.buffer || used.end() <= use.first || use.end() <= used.first ||
                    !list_.program.complete)
                    continue;
                throw BadInput(
                    fmt::format("{}: the host cannot write {} after a launch has used it, since the launches ran "
                                "without that",
                                step.place, buffer.name));
            }
            list_.program.arrays[arrays.host].set = false;
            list_.program.arrays[arrays.host].awaited = true;
        }
        model::host::Call& call = list_.add(CallType::HostAccess, writes ? "fill" : "read", pointer);
        call.uses = {use};
        call.amount = use.bytes;
    }

    void launch(const HostStep& step) {
        const u64 wanted = list_.number(step.number, "launch", job_.launches.size() - 1, launched_);
        if (wanted != launched_) {
            throw BadInput(fmt::format(
                "{}: this makes launch {} {}. The host's calls must make each launch once, in order.", step.place,
                wanted, wanted < launched_ ? "again" : fmt::format("before launch {}", launched_)));
        }
        const scene::LaunchText& text = outcome_.plan.launches[launched_];
        const LaunchShape& shape = job_.launches[launched_].shape;
        const LaunchSummary& summary = outcome_.record.launches[launched_];
        model::host::Call& call = list_.add(CallType::Launch, text.kernel, "", list_.handle(step.stream, "stream"));
        const std::size_t close = text.call.rfind(">>>(");
        call.code =
            launch_code(text.call.substr(0, close) + source::renamed(text.call.substr(close), list_.device_names),
                        shape, call.stream);
        call.launch = launched_;
        if (!summary.refusal) {
            call.blocks = shape.grid.count();
            call.block_threads = static_cast<u32>(shape.block.count());
        }
        for (std::size_t buffer = 0; buffer < job_.buffers.size(); ++buffer)
            call.amount +=
                (summary.buffers[buffer].read + summary.buffers[buffer].written) * job_.buffers[buffer].type.bytes;
        call.uses = std::move(footprints_[launched_++]);
        used_.insert(used_.end(), call.uses.begin(), call.uses.end());
        for (model::host::Use& use : call.uses) use.array = list_.pairs[use.array].device;
    }

    void count_step(const HostStep& step) {
        if (++steps_ > most_host_steps)
            throw Unsupported(fmt::format("{}: the host's calls come to more than {}, which is Gridlens's limit",
                                          step.place, grouped(most_host_steps)));
    }

    void repeat(const HostStep& step) {
        for (u64 round = 0, rounds = list_.number(step.number, "repeat", most_host_steps); round < rounds; ++round) {
            if (!step.name.empty()) list_.values[step.name] = static_cast<i64>(round);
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
        list_.add(type, function, arguments, stream).event = event;
    }

    void take(const std::vector<HostStep>& steps) {
        for (const HostStep& step : steps) {
            count_step(step);
            if (!step.condition || list_.holds(*step.condition)) take(step);
        }
    }

    void take(const HostStep& step) {
        constexpr u64 most_microseconds = 60'000'000;
        const auto of_event = [&](CallType type, const char* function) {
            order(type, function, list_.handle(step.stream, "stream"), list_.handle(step.number, "the event"));
        };
        using Kind = HostStep::Kind;
        switch (step.kind) {
            case Kind::ToDevice:
            case Kind::ToHost: list_.copy(step); break;
            case Kind::Prefetch:
            case Kind::PrefetchToHost: list_.prefetch(step); break;
            case Kind::Read:
            case Kind::Write: touch(step); break;
            case Kind::Launch: launch(step); break;
            case Kind::Work:
                list_.add(CallType::HostWork, step.name.empty() ? "work" : step.name, "").amount =
                    list_.number(step.number, "work", most_microseconds) * 1000;
                break;
            case Kind::Sync: list_.add(CallType::WaitForDevice, "cudaDeviceSynchronize", ""); break;
            case Kind::SyncStream:
                order(CallType::WaitForStream, "cudaStreamSynchronize", list_.handle(step.number, "the stream"), 0);
                break;
            case Kind::SyncEvent: of_event(CallType::WaitForEvent, "cudaEventSynchronize"); break;
            case Kind::Record: of_event(CallType::Record, "cudaEventRecord"); break;
            case Kind::WaitEvent: of_event(CallType::StreamWaits, "cudaStreamWaitEvent"); break;
            case Kind::Repeat: repeat(step); break;
        }
    }

    const Outcome& outcome_;
    const Job& job_;
    CallList list_;
    std::vector<std::vector<model::host::Use>> footprints_;
    std::vector<model::host::Use> used_;  ///< by the launches so far; their arrays are buffers
    std::size_t launched_ = 0;
    u64 steps_ = 0;
};

/// Marks each call with its first mistake, and gives the mistakes in the order of their calls.
std::vector<findings::Finding> mark_mistakes(model::host::Program& program, Control& control) {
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

model::host::Program analysed_calls(const Outcome& outcome, Control& control) {
    if (outcome.stated_calls) return *outcome.stated_calls;
    const scene::HostScript none, &script = outcome.scene->host ? *outcome.scene->host : none;
    CallWriter writer(outcome, script, control);
    if (!script.calls) return writer.plain();
    model::host::Program program = writer.stated();
    mark_mistakes(program, control);
    return program;
}

}  // namespace

void judge_host_calls(Outcome& outcome, Control& control) {
    if (!outcome.scene->host || !outcome.scene->host->calls) return;
    for (const FindingKind kind : {FindingKind::ApiError, FindingKind::StreamRace})
        outcome.verdict.checks.emplace_back(findings::name_of(kind));
    model::host::Program program;
    try {
        program = CallWriter(outcome, *outcome.scene->host, control).stated();
    } catch (const BadInput&) {
        return;
    } catch (const Unsupported&) {
        return;
    }
    std::ranges::move(mark_mistakes(program, control), std::back_inserter(outcome.verdict.findings));
    outcome.stated_calls = std::make_shared<model::host::Program>(std::move(program));
}

model::host::Program scene_host_calls(const Outcome& outcome, Control& control) {
    model::host::Program program = analysed_calls(outcome, control);
    for (const findings::Finding& finding : outcome.verdict.findings) {
        const auto call = std::ranges::find(program.calls, std::optional(finding.launch), &model::host::Call::launch);
        if (call != program.calls.end() && call->fault.empty()) call->fault = finding.message;
    }
    return program;
}

}  // namespace gridlens::run
