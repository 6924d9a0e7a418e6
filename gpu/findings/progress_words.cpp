#include "gpu/findings/progress_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/core/text.h"
#include "gpu/findings/phrases.h"
#include "gpu/findings/race_causes.h"

namespace gridlens::findings {
namespace {

void word_repetition(Finding& finding, const Fault& fault, const Clues& clues) {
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

void word_stuck(Finding& finding, const Fault& fault, const LaunchShape& shape, u64 budget) {
    finding.title = "The kernel does not finish";
    const std::string why =
        fault.detail.empty()
            ? fmt::format(" after {} of its loops. That is an endless loop, or too much work", counted(budget, "turn"))
            : ": " + fault.detail.substr(0, fault.detail.find_last_not_of('.') + 1);
    finding.message = fmt::format("Gridlens stopped {}{}{}. The findings up to there are kept.",
                                  who(fault.thread, shape, false), on_line(fault.line), why);
}

}  // namespace

void word_no_progress(Finding& finding, const Fault& fault, const Clues& clues) {
    if (fault.halt != Halt::Stuck) return word_repetition(finding, fault, clues);
    word_stuck(finding, fault, clues.shape(), clues.job.loop_budget);
}

std::string out_of_steps_text(const Fault& fault, const Clues& clues) {
    return fmt::format("Gridlens stopped {}{} at its limit of {} of a thread's loops. --loop-limit raises it.",
                       who(fault.thread, clues.shape(), false), on_line(fault.line),
                       counted(clues.job.loop_budget, "iteration"));
}

}  // namespace gridlens::findings
