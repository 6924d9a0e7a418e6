#include "gpu/findings/notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/check/recorder.h"
#include "gpu/findings/progress_words.h"
#include "gpu/findings/unset_words.h"
#include "gpu/findings/verdict.h"

namespace gridlens::findings {

std::vector<Note> notes_of(const Job& job, const Record& record) {
    std::vector<Note> notes;
    for (std::size_t launch = 0; launch < record.launches.size(); ++launch) {
        const LaunchSummary& summary = record.launches[launch];
        const ThreadCounts& threads = summary.threads;
        if (threads.masked != 0 && was_stopped(summary)) {
            notes.push_back({launch, "Threads that had touched nothing when the launch was stopped count as masked."});
        } else if (threads.masked != 0 && threads.masked == threads.launched && !job.buffers.empty()) {
            notes.push_back({launch, "Every thread is masked, so the launch does nothing to its buffers."});
        }
        if (summary.lost_values) notes.push_back({launch, lost_values_note({job, job.launches[launch], summary})});
        if (std::string text = waiting_blocks_note(job, job.launches[launch], summary); !text.empty())
            notes.push_back({launch, std::move(text)});
        if (threads.launched != 1) continue;
        std::string text = "The launch has one thread, so nothing runs in parallel.";
        const auto most = std::ranges::max_element(summary.buffers, {}, &BufferSummary::written);
        if (most != summary.buffers.end() && most->written > 1) {
            text += fmt::format(" It writes {} of `{}`, one after another.", counted(most->written, "element"),
                                job.buffers[most - summary.buffers.begin()].name);
        }
        notes.push_back({launch, text});
    }
    if (record.output.size() >= check::most_output_bytes) {
        notes.push_back(
            {record.launches.size() - 1, fmt::format("What the kernels print is cut off at the limit of {}.",
                                                     byte_size(check::most_output_bytes))});
    }
    return notes;
}

}  // namespace gridlens::findings
