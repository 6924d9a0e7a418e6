#include "gpu/findings/progress_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/findings/phrases.h"
#include "gpu/findings/race_words.h"

namespace gridlens::findings {
namespace {

void describe_repetition(Finding& finding, const Fault& fault, const Clues& clues) {
    const ThreadCounts& threads = clues.summary.threads;
    const std::string work = repeated_work(clues, fault);
    finding.title = work.empty() ? "The threads repeat each other's work" : work;
    finding.message =
        fmt::format("Gridlens stopped after {} of the {}: the others would {}, and that is too much work.",
                    grouped(threads.launched - threads.not_run), counted(threads.launched, "thread"),
                    fault.halt == Halt::AllAlike ? "only repeat them" : "reach the same elements or none");
    finding.cause = cause_of_repeated_work(clues, fault);
    const auto race = std::ranges::find(clues.summary.faults, FindingKind::WriteRace, &Fault::kind);
    if (race != clues.summary.faults.end()) finding.line = race->line;
}

void describe_too_many_blocks(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "The blocks wait for each other, and do not all fit the GPU";
    finding.message = fmt::format(
        "{} waits{} for a value in memory to change, and so does every other block that is running. The launch has {}, "
        "but only {} can be resident together on an H100. The others cannot start until one of those ends, so a real "
        "GPU hangs. The findings up to there are kept.",
        thread_name(fault.thread, clues.shape()), on_line(fault.line), counted(clues.shape().grid.count(), "block"),
        grouped(clues.summary.blocks_together));
    finding.cause =
        "Blocks may wait for each other only if all fit the GPU at once: use fewer blocks with a "
        "grid-stride loop, or split the kernel into two launches.";
}

void describe_missing_block(Finding& finding, const Fault& fault, const Clues& clues) {
    finding.title = "Only part of the grid reaches its sync()";
    finding.message = fmt::format(
        "{} waits at the grid's sync(){}, but {} has ended without reaching it. The grid's barrier waits for every "
        "block, so a real GPU hangs. The findings up to there are kept.",
        thread_name(fault.thread, clues.shape()), on_line(fault.line),
        thread_name(fault.other_thread.value_or(0), clues.shape(), false));
    finding.cause =
        "The sync() is behind a return, a condition or a loop that differs between blocks: guard only the work, and "
        "let every thread reach the sync().";
}

}  // namespace

void describe_no_progress(Finding& finding, const Fault& fault, const Clues& clues) {
    if (fault.evidence.at_grid_sync) return describe_missing_block(finding, fault, clues);
    if (fault.halt != Halt::Stuck) return describe_repetition(finding, fault, clues);
    if (fault.evidence.device_is_full) return describe_too_many_blocks(finding, fault, clues);
    finding.title = "The kernel does not finish";
    const std::string why = fault.detail.substr(0, fault.detail.find_last_not_of('.') + 1);
    finding.message =
        fmt::format("Gridlens stopped {}{}{}{}. The findings up to there are kept.",
                    thread_name(fault.thread, clues.shape(), false), on_line(fault.line), why.empty() ? "" : ": ", why);
}

std::string out_of_steps_text(const Fault& fault, const Clues& clues) {
    return fmt::format(
        "Gridlens stopped {}{} at its limit of {}. The loop may be endless, or only long. `--loop-limit` raises the "
        "limit.",
        thread_name(fault.thread, clues.shape(), false), on_line(fault.line),
        fault.detail.empty() ? counted(clues.job.loop_budget, "iteration") + " of one thread's loops" : fault.detail);
}

std::string waiting_blocks_note(const Clues& clues) {
    const LaunchSummary& summary = clues.summary;
    if (summary.blocks_together == 1 || clues.launch.cooperative_sms != 0 ||
        std::ranges::count(summary.faults, FindingKind::NoProgress, &Fault::kind) != 0 ||
        !clues.sync_analysis().waits_for_global_memory())
        return {};
    return fmt::format(
        "Blocks of this launch wait for later ones, so Gridlens ran {} at once. A GPU that cannot hold the waiting "
        "blocks together hangs, and only a cooperative launch checks that beforehand.",
        grouped(summary.blocks_together));
}

}  // namespace gridlens::findings
