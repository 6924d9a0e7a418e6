#include "app/views/host/host_timeline.h"

#include <fmt/format.h>

#include <set>

#include "app/run/commands.h"
#include "gpu/base/text.h"

namespace gridlens::views::host {
namespace {

double progress_of(const run::Frame& frame) {
    if (!frame.stop) return 1;
    const Moment& moment = frame.stop->moment;
    const u64 waves = run::wave_count(*frame.outcome, moment.order), ticks = frame.stop->wave_ticks;
    const double part = ticks == 0 ? 0 : static_cast<double>(moment.time.tick) / static_cast<double>(ticks);
    return waves == 0 ? 1 : std::min((static_cast<double>(moment.time.wave) + part) / static_cast<double>(waves), 1.0);
}

/// When the chosen call's work is done; but a mistake is shown as it is made, and the shown launch at the time cursor.
u64 moment_of(const HostTimeline& timeline) {
    const CallTiming& timing = timeline.timing();
    if (timeline.chosen == timeline.shown && timeline.progress < 1 && timing.task) {
        const Task& task = timeline.schedule->tasks[*timing.task];
        const u64 start = task.start - task.stalled;
        return start + static_cast<u64>(timeline.progress * static_cast<double>(task.end - start));
    }
    return timeline.schedule->mistakes.contains(timeline.chosen) ? timing.begins : timing.done;
}

std::vector<Slice> slices_of(const Schedule& schedule) {
    constexpr u64 count = 120;
    const double each = static_cast<double>(schedule.totals.elapsed) / count;
    const auto slice_at = [each](u64 time) {
        return std::min(static_cast<u64>(static_cast<double>(time) / each), count - 1);
    };
    std::vector<Slice> slices(count);
    for (const Task& task : schedule.tasks) {
        for (u64 at = slice_at(task.start); at <= slice_at(task.end); ++at) {
            const double first = std::max(static_cast<double>(task.start) / each, static_cast<double>(at));
            const double end = std::min(static_cast<double>(task.end) / each, static_cast<double>(at + 1));
            slices[at].busy = std::min(slices[at].busy + static_cast<float>(end - first), 1.0F);
        }
    }
    for (std::size_t call = schedule.calls.size(); call-- != 0;) {
        const CallTiming& timing = schedule.calls[call];
        for (u64 at = slice_at(timing.begins); at <= slice_at(timing.done); ++at) slices[at].call = call;
    }
    for (u64 at = 1; at < count; ++at) slices[at].call = slices[at].call != 0 ? slices[at].call : slices[at - 1].call;
    for (const auto& [call, text] : schedule.mistakes) {
        Slice& slice = slices[slice_at(schedule.calls[call].begins)];
        if (!slice.mistaken) slice = {slice.busy, call, true};
    }
    return slices;
}

/// Sets the part of the run that the rows show, around the moment.
void choose_part(HostTimeline& timeline) {
    constexpr std::ptrdiff_t most_whole = 160, each_side = 32;
    const Schedule& schedule = *timeline.schedule;
    std::vector<u64> starts;
    starts.reserve(schedule.calls.size() + schedule.tasks.size());
    for (const CallTiming& timing : schedule.calls) starts.push_back(timing.start);
    for (const Task& task : schedule.tasks) starts.push_back(task.start);
    timeline.to = std::max<u64>(schedule.totals.elapsed, 1);
    if (std::ssize(starts) > most_whole && schedule.totals.elapsed != 0) {
        std::ranges::sort(starts);
        const std::ptrdiff_t middle = std::clamp(std::ranges::lower_bound(starts, timeline.moment) - starts.begin(),
                                                 each_side, std::ssize(starts) - each_side);
        timeline.from = starts[middle - each_side];
        if (middle + each_side < std::ssize(starts))
            timeline.to = std::max(starts[middle + each_side], timeline.from + 1);
        timeline.slices = slices_of(schedule);
    }
    for (std::size_t call = 0; call < schedule.calls.size(); ++call) {
        if (schedule.calls[call].end > timeline.from && schedule.calls[call].start < timeline.to)
            timeline.calls.push_back(call);
    }
    std::set<u32> streams;
    for (std::size_t number = 0; number < schedule.tasks.size(); ++number) {
        const Task& task = schedule.tasks[number];
        if (!task.faults) streams.insert(timeline.program->calls[task.call].stream);
        if (task.end > timeline.from && task.start - task.stalled < timeline.to) timeline.tasks.push_back(number);
    }
    timeline.streams.assign(streams.begin(), streams.end());
}

struct CallDescriber {
    const HostTimeline& timeline;
    const Call& call;
    const CallTiming& timing;

    std::string time(u64 nanoseconds) const { return answer(timeline.frame, duration_text(nanoseconds)); }
    std::string size() const { return answer(timeline.frame, byte_size(call.amount)); }
    std::string pages() const {
        return answer(timeline.frame, grouped(timing.pages)) +
               (timing.pages == 1 && !timeline.frame.view.hidden ? " page" : " pages");
    }
    const model::host::Array& array(std::size_t use = 0) const {
        return timeline.program->arrays[call.uses[use].array];
    }
    u64 blocked() const { return timing.resumed - timing.blocked; }

    std::string returning() const {
        return blocked() == 0 ? "The call returns at once." : fmt::format("The host waits {}.", time(blocked()));
    }

    std::string waiting(const std::string& what) const {
        return blocked() == 0 ? fmt::format("It waits for {}, which is already done.", what)
                              : fmt::format("The host waits {} for {}.", time(blocked()), what);
    }

    std::string copy() const {
        const bool pageable = array(0).memory == Memory::Pageable || array(1).memory == Memory::Pageable;
        std::string text = fmt::format("{} from {} to {}", size(), array(0).name, array(1).name);
        if (timing.task) text += " in " + time(timing.done - timing.begins);
        if (pageable && call.async && blocked() != 0)
            return fmt::format("{}. The memory is pageable, so the host waits {}.", text, time(blocked()));
        return text + ". " + returning();
    }

    std::string launch() const {
        if (!timing.task) return "Nothing runs.";
        const Task& task = timeline.schedule->tasks[*timing.task];
        if (task.stalled != 0) {
            return fmt::format("The launch returns at once. The kernel stalls {} while {}, and runs for {}.",
                               time(task.stalled),
                               timing.pages != 0 ? pages() + " move to the device" : "it is given its pages",
                               time(task.end - task.start));
        }
        const bool late = task.start >= timing.end + 1000;
        return fmt::format("The launch returns at once. The kernel {}runs for {}.",
                           late ? fmt::format("starts {} later, and ", time(task.start - timing.end)) : "",
                           time(task.end - task.start));
    }

    std::string touch() const {
        if (call.polled)
            return fmt::format("The host polls {} until call {} has written it.", array().name, *call.polled);
        const std::string_view verb = call.function == model::host::host_code_name ? "uses"
                                      : call.uses[0].writes                        ? "writes"
                                                                                   : "reads";
        std::string text = fmt::format("The host {} {} of {}.", verb, size(), array().name);
        if (timing.pages == 0) return text;
        return fmt::format("{} It stalls {} for {} to come back from the device.", text, time(blocked()), pages());
    }

    std::string allocation() const {
        constexpr std::array<std::string_view, 4> places = {"on the host", "on the host, pinned", "on the device",
                                                            "of managed memory, for both sides"};
        return fmt::format("{} gets {} {}.", array().name, answer(timeline.frame, byte_size(array().bytes)),
                           places.at(static_cast<u8>(array().memory)));
    }

    std::string text() const {
        const std::string stream = call.stream == 0 ? "the default stream" : lowered(stream_text(call.stream));
        switch (call.type) {
            case CallType::Other: break;
            case CallType::Allocate: return allocation();
            case CallType::Free:
                return fmt::format("{} is freed. {}", array().name,
                                   call.async ? returning() : waiting("all the GPU's work"));
            case CallType::Copy: return copy();
            case CallType::Fill: return fmt::format("It sets {} of {}. {}", size(), array().name, returning());
            case CallType::Launch: return launch();
            case CallType::Prefetch:
                return fmt::format("It moves {} of {} to the {} in {}, with no faults. {}", pages(), array().name,
                                   call.to_device ? "device" : "host", time(timing.done - timing.begins), returning());
            case CallType::HostWork: return fmt::format("The host does {} of its own work.", time(call.amount));
            case CallType::HostAccess: return touch();
            case CallType::WaitForDevice: return waiting("all the GPU's work");
            case CallType::WaitForStream: return waiting("the work in " + stream);
            case CallType::WaitForEvent: return waiting("the work before the event");
            case CallType::Record: return fmt::format("The event marks this point in {}. {}", stream, returning());
            case CallType::StreamWaits:
                return fmt::format("Later work in {} waits for the event. The host does not.", stream);
            case CallType::Callback:
                return fmt::format("A host function runs when {} gets here. {}", stream, returning());
        }
        if (call.error == "cudaErrorNotReady") return "The work is not done yet, so it answers cudaErrorNotReady.";
        return call.error.empty() ? "The model gives this call no effect."
                                  : fmt::format("It fails with {}.", call.error);
    }
};

}  // namespace

HostTimeline timeline_of(const run::Frame& frame, std::shared_ptr<const Program> program,
                         std::shared_ptr<const Schedule> schedule, Control& control) {
    HostTimeline timeline = {
        .frame = frame, .program = std::move(program), .schedule = std::move(schedule), .progress = progress_of(frame)};
    const std::vector<Call>& calls = timeline.program->calls;
    const auto shown = std::ranges::find(calls, std::optional(frame.outcome->setup.launch), &Call::launch);
    if (shown != calls.end()) timeline.shown = shown - calls.begin();
    const auto wanted = frame.view.hardware.call;
    timeline.chosen = std::min(wanted ? *wanted : timeline.shown.value_or(calls.size()), calls.size() - 1);
    timeline.moment = moment_of(timeline);
    timeline.memories = memories_at(*timeline.program, *timeline.schedule, timeline.moment, control);
    choose_part(timeline);
    return timeline;
}

std::string duration_text(u64 nanoseconds) {
    const u64 microseconds = (nanoseconds + 500) / 1000;
    if (nanoseconds != 0 && microseconds == 0) return "under 1 µs";
    if (microseconds < 10'000) return grouped(microseconds) + " µs";
    const double milliseconds = static_cast<double>(nanoseconds) / 1e6;
    return milliseconds < 1000 ? fmt::format("{:.1f} ms", milliseconds) : fmt::format("{:.2f} s", milliseconds / 1000);
}

std::string stream_text(u32 stream) {
    if (stream == model::host::per_thread_stream) return "Own stream";
    return stream == 0 ? "Default" : fmt::format("Stream {}", stream);
}

std::string account_of(const HostTimeline& timeline, std::size_t call) {
    if (timeline.shows_mistake(call)) return timeline.schedule->mistakes.at(call);
    return CallDescriber{timeline, timeline.program->calls[call], timeline.schedule->calls[call]}.text();
}

bool continues_library_call(const Program& program, std::size_t call) {
    if (call == 0 || call >= program.calls.size()) return false;
    const Call &own = program.calls[call], &before = program.calls[call - 1];
    const bool of_library = own.function.starts_with("thrust::") || own.function.starts_with("cub::");
    return of_library && own.function == before.function && own.line == before.line;
}

bool can_show(const run::Frame& frame, const Call& call) {
    return call.launch && frame.outcome->source->launch(*frame.outcome, *call.launch).can_show;
}

Hotspot hotspot_of(const HostTimeline& timeline, std::size_t call, Rect rect) {
    const Call& made = timeline.program->calls[call];
    const auto launch = can_show(timeline.frame, made) ? made.launch : std::nullopt;
    return {rect,
            fmt::format("Call {}: {}\n{}", call, made.code, picture::without_backticks(account_of(timeline, call))),
            [call, launch](scene::State& state) {
                if (launch) run::show_launch(state, *launch);
                state.view.hardware.call = launch ? std::nullopt : std::optional(static_cast<u32>(call));
            }};
}

}  // namespace gridlens::views::host
