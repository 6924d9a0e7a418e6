// What is said about a run. The report, the picture, the legend, the timeline and a grade all read this.
#pragma once

#include "gpu/findings/finding.h"

namespace gridlens::findings {

/// The levels of a verdict, from the best to the worst.
enum class Level : u8 {
    Clean,      ///< every check has finished, found nothing, and nothing was guessed
    Guessed,    ///< as Clean, but the size of some array is a guess
    Checking,   ///< nothing is found so far, and some checks are still running
    NotJudged,  ///< nothing is found, and some checks could not finish
    Warning,
    Error,
};

struct Verdict {
    std::vector<Finding> findings;  ///< one for each kind, array and launch; by launch, errors first
    std::vector<Note> notes;
    std::string not_judged;            ///< why some checks could not finish, in whole sentences; empty if all did
    bool checking = false;             ///< the simulator has yet to finish its checks
    std::vector<std::string> guessed;  ///< the buffers whose size is a guess
    std::vector<std::string> checks;   ///< the names of the kinds that were looked for
    std::string not_checked;           ///< a sentence on what was not looked for

    Level level() const;
    /// What to say when there are no findings. Only a Clean or a Guessed run is said to have none.
    std::string no_findings_text() const;
    /// The verdict on one array: whether the array has a finding of this kind in this launch.
    bool blames(std::size_t launch, std::size_t buffer, FindingKind kind) const;
};

/// `guessed` has the numbers of the buffers whose size nobody has stated. For a GPU's record that the simulator has not
/// checked yet, the verdict is `checking`, and has only the findings that the simulator cannot take back.
Verdict verdict_of(const Job& job, const Record& record, std::span<const std::size_t> guessed = {});

/// Like verdict_of(), but leaves out the untouched elements, which a whole program's later launches may yet reach.
Verdict verdict_of_faults(const Job& job, const Record& record);

/// Whether a failed assertion, a stack overflow or no-progress ended the launch.
bool was_stopped(const LaunchSummary& launch);

/// False if a launch was refused or stopped. `unwritten` is then not judged: it would only echo that fault.
bool ran_to_the_end(const Record& record);

/// The names of the findings that were looked for.
std::vector<std::string> checks_of(const Record& record);

/// What was not looked for, as one short sentence, so that no findings never reads as no faults.
std::string not_checked(const Record& record);

}  // namespace gridlens::findings
