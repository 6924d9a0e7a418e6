#include "gpu/findings/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/findings/index_causes.h"
#include "gpu/findings/kinds.h"
#include "gpu/findings/library_faults.h"
#include "gpu/findings/progress_words.h"
#include "gpu/findings/race_words.h"
#include "gpu/findings/unset_words.h"
#include "gpu/findings/unwritten.h"
#include "gpu/ptx/libraries.h"

namespace gridlens::findings {
namespace {

Finding refusal_finding(const Refusal& refusal, const LaunchShape& shape) {
    const bool bad_shape = refusal_of(LaunchShape{shape.grid, shape.block}).has_value();
    return {.kind = FindingKind::InvalidLaunch,
            .title = "A GPU refuses this launch",
            .message = fmt::format("{} CUDA 13 answers {}{}. The kernel does not run, and nothing is printed unless "
                                   "the program checks cudaGetLastError().",
                                   refusal.reason, refusal.cuda_error,
                                   bad_shape ? " (older versions: cudaErrorInvalidConfiguration)" : ""),
            .cause = cause_of_refusal(shape)};
}

std::vector<Note> notes_of(const Job& job, const Record& record) {
    std::vector<Note> notes;
    for (std::size_t launch = 0; launch < record.launches.size(); ++launch) {
        const Clues clues = clues_of(job, record, launch);
        const LaunchSummary& summary = clues.summary;
        const ThreadCounts& threads = summary.threads;
        if (ptx::is_library_kernel(clues.launch.entry)) continue;
        if (threads.masked != 0 && was_stopped(summary)) {
            notes.push_back({launch, "Threads that had touched nothing when the launch was stopped count as masked."});
        } else if (threads.masked != 0 && threads.masked == threads.launched && !job.buffers.empty()) {
            notes.push_back({launch, "Every thread is masked, so the launch does nothing to its buffers."});
        }
        if (summary.lost_values) notes.push_back({launch, lost_values_note(clues)});
        if (std::string text = waiting_blocks_note(clues); !text.empty()) notes.push_back({launch, std::move(text)});
        if (threads.launched != 1) continue;
        std::string text = "The launch has one thread, so nothing runs in parallel.";
        const auto most = std::ranges::max_element(summary.buffers, {}, &BufferSummary::written);
        if (most != summary.buffers.end() && most->written > 1) {
            text += fmt::format(" It writes {} of `{}`, one after another.", counted(most->written, "element"),
                                job.buffers[most - summary.buffers.begin()].name);
        }
        notes.push_back({launch, text});
    }
    if (record.output.size() >= most_output_bytes) {
        notes.push_back(
            {record.launches.size() - 1,
             fmt::format("What the kernels print is cut off at the limit of {}.", byte_size(most_output_bytes))});
    }
    return notes;
}

Finding finding_of(const Fault& fault, const Clues& clues) {
    const KindRow& kind = kind_of(fault.kind);
    Finding finding{.kind = fault.kind,
                    .severity = fault.tolerated ? Severity::Warning : Severity::Error,
                    .line = fault.line,
                    .thread = fault.thread,
                    .other_thread = fault.other_thread,
                    .other_line = fault.evidence.other_line};
    if (kind.points_at != PointsAt::Nothing) {
        finding.space = fault.space;
        finding.array = fault.array;
        finding.buffer = fault.buffer;
        if (!fault.array.empty()) finding.index = fault.index;
    }
    if (kind.points_at == PointsAt::Elements) finding.elements = fault.elements;
    kind.describe(finding, fault, clues);
    if (std::string cause = cause_in_library_memory(clues, fault); !cause.empty()) finding.cause = std::move(cause);
    return finding;
}

void put_in_order(std::vector<Finding>& findings) {
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
        return std::pair(finding.launch, finding.severity != Severity::Error);
    });
}

void judge_launch(Verdict& verdict, const Clues& clues) {
    const std::size_t launch = clues.launch_number();
    const auto add = [&](Finding finding) {
        finding.launch = launch;
        set_cause(finding, std::exchange(finding.cause, {}));
        verdict.findings.push_back(std::move(finding));
    };
    if (clues.summary.refusal) add(refusal_finding(*clues.summary.refusal, clues.shape()));
    for (const Fault& fault : clues.summary.faults) {
        // The GPU engine knows no fences and no idioms, and cannot tell a long loop from an endless one.
        if (verdict.checking && kind_of(fault.kind).checked_by != CheckedBy::AnyEngine) continue;
        if (is_librarys_own(fault, clues)) continue;
        // What a stopped launch leaves unset only echoes its own fault.
        if (fault.kind == FindingKind::UninitializedRead && fault.buffer &&
            std::ranges::any_of(clues.earlier, was_stopped))
            continue;
        if (fault.idiom != Idiom::None) {
            verdict.notes.push_back({launch, idiom_note(fault, clues)});
        } else if (fault.kind == FindingKind::NoProgress && fault.halt == Halt::OutOfSteps) {
            if (verdict.not_judged.empty()) verdict.not_judged = out_of_steps_text(fault, clues);
        } else {
            add(finding_of(fault, clues));
        }
    }
}

}  // namespace

Level Verdict::level() const {
    if (std::ranges::count(findings, Severity::Error, &Finding::severity) != 0) return Level::Error;
    if (!findings.empty()) return Level::Warning;
    if (!not_judged.empty()) return Level::NotJudged;
    if (checking) return Level::Checking;
    return guessed.empty() ? Level::Clean : Level::Guessed;
}

bool Verdict::blames(std::size_t launch, std::size_t buffer, FindingKind kind) const {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
        return finding.kind == kind && finding.launch == launch && finding.buffer == buffer;
    });
}

std::string Verdict::no_findings_text() const {
    if (!not_judged.empty()) return "Not judged. " + not_judged;
    if (checking) return "Checking. The simulator is still looking for races, unset values and other faults.";
    if (guessed.empty()) return "No findings.";
    return fmt::format("No findings, but Gridlens guessed the size of `{}`. A wrong size can hide a bug.",
                       fmt::join(guessed, "` and `"));
}

Verdict verdict_of_faults(const Job& job, const Record& record) {
    Verdict verdict = {.notes = notes_of(job, record),
                       .checking = !record.all_checked,
                       .checks = checks_of(record),
                       .not_checked = not_checked(record)};
    for (std::size_t launch = 0; launch < record.launches.size(); ++launch)
        judge_launch(verdict, clues_of(job, record, launch));
    put_in_order(verdict.findings);
    return verdict;
}

Verdict verdict_of(const Job& job, const Record& record, std::span<const std::size_t> guessed) {
    Verdict verdict = verdict_of_faults(job, record);
    for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) {
        if (std::ranges::count(guessed, buffer) != 0) {
            verdict.guessed.push_back(job.buffers[buffer].name);
        } else if (record.all_checked && ran_to_the_end(record)) {
            std::optional<Untouched> untouched = untouched_in(buffer, job, record);
            if (untouched && untouched->finding) verdict.findings.push_back(std::move(*untouched->finding));
            if (untouched && !untouched->finding) verdict.notes.push_back(std::move(untouched->note));
        }
    }
    put_in_order(verdict.findings);
    return verdict;
}

bool was_stopped(const LaunchSummary& launch) {
    return launch.threads.not_run != 0 || std::ranges::any_of(launch.faults, [](const Fault& fault) {
               return fault.stops_launch() || fault.kind == FindingKind::Assertion;
           });
}

bool ran_to_the_end(const Record& record) {
    return std::ranges::none_of(record.launches,
                                [](const LaunchSummary& launch) { return launch.refusal || was_stopped(launch); });
}

std::vector<std::string> checks_of(const Record& record) {
    std::vector<std::string> names;
    for (const KindRow& each : all_kinds()) {
        if (each.checked_by == CheckedBy::Program || (!record.all_checked && each.checked_by != CheckedBy::AnyEngine))
            continue;
        if (each.kind != FindingKind::Unwritten || ran_to_the_end(record)) names.emplace_back(each.name);
    }
    return names;
}

std::string not_checked(const Record& record) {
    const char* also = !record.all_checked       ? "unwritten elements, races, barriers, unset values and "
                       : !ran_to_the_end(record) ? "unwritten elements and "
                                                 : "";
    return fmt::format("Not checked: {}whether the values are right.", also);
}

}  // namespace gridlens::findings
