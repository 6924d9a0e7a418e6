// The host's timeline in words.
#include <fmt/format.h>

#include "app/run/commands.h"
#include "app/views/host/host_view.h"
#include "gpu/base/text.h"

namespace gridlens::views::host {
namespace {

struct Teller {
    const Story& story;
    const Call& call;
    const CallTiming& timing;

    std::string time(u64 nanoseconds) const { return answer(story.frame, duration_text(nanoseconds)); }
    std::string size() const { return answer(story.frame, byte_size(call.amount)); }
    std::string pages() const {
        return answer(story.frame, grouped(timing.pages)) +
               (timing.pages == 1 && !story.frame.view.hidden ? " page" : " pages");
    }
    const model::host::Array& array(std::size_t use = 0) const { return story.program->arrays[call.uses[use].array]; }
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
        const Task& task = story.schedule->tasks[*timing.task];
        if (task.stalled != 0) {
            return fmt::format("The launch returns at once. The kernel stalls {} while {}, and runs for {}.",
                               time(task.stalled),
                               timing.pages != 0 ? pages() + " move to the device" : "it is given its pages",
                               time(task.end - task.start));
        }
        return fmt::format(
            "The launch returns at once. The kernel {}runs for {}.",
            task.start >= timing.end + 1000 ? fmt::format("starts {} later, and ", time(task.start - timing.end)) : "",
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
        return fmt::format("{} gets {} {}.", array().name, answer(story.frame, byte_size(array().bytes)),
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

std::string account_of(const Story& story, std::size_t call) {
    const auto mistake = story.schedule->mistakes.find(call);
    if (mistake != story.schedule->mistakes.end() && !story.frame.view.hidden) return mistake->second;
    return Teller{story, story.program->calls[call], story.schedule->calls[call]}.text();
}

bool can_show(const run::Frame& frame, const Call& call) {
    return call.launch && frame.outcome->source->launch(*frame.outcome, *call.launch).can_show;
}

Hotspot hotspot_of(const Story& story, std::size_t call, Rect rect) {
    const Call& made = story.program->calls[call];
    const auto launch = can_show(story.frame, made) ? made.launch : std::nullopt;
    return {rect, fmt::format("Call {}: {}\n{}", call, made.code, picture::without_backticks(account_of(story, call))),
            [call, launch](scene::State& state) {
                if (launch) run::show_launch(state, *launch);
                state.view.hardware.call = launch ? std::nullopt : std::optional(static_cast<u32>(call));
            }};
}

}  // namespace gridlens::views::host
