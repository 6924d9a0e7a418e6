// A program's findings and notes while it runs.
#pragma once

#include <set>

#include "gpu/capture/server/allocations.h"
#include "gpu/capture/server/call_log.h"

namespace gridlens::capture {

class FindingLog {
public:
    explicit FindingLog(const CallLog& calls) : calls_(calls) {}

    std::vector<ProgramFinding> all;
    std::vector<findings::Note> notes;
    std::vector<findings::Note> notes_unless_findings;  ///< beside a finding they would only echo it
    std::vector<findings::Note> notes_if_successful;    ///< they hold only if nothing at all has gone wrong
    /// A finding that holds only if the program later crashes.
    std::optional<ProgramFinding> crash_cause;

    /// Places a fault of the host code on the current call and its line.
    ProgramFinding in_current_call(findings::Finding finding) const;
    /// Adds such a fault, unless a loop has already made the same one. `about` gives the finding its array.
    void add_host_fault(findings::Finding finding, const Allocation* about = nullptr);
    void add_api_error(std::string title, std::string message);

    /// The current call has failed, and has its error's name.
    void add_failure(std::string_view reason);
    /// Takes back the failure of the previous call, which the current call repeats.
    void retract_failure();

    /// Whether this is the first time that a launch's finding of this kind, array and line is asked about.
    bool is_first(const findings::Finding& finding);

    /// Gives the capture the findings in the order of their calls, and the notes that its ending leaves true.
    void move_into(Capture& capture);

private:
    const CallLog& calls_;
    std::set<std::tuple<FindingKind, std::string, u32>> launch_faults_;     ///< by array and line
    std::set<std::tuple<FindingKind, std::string, u32, u32>> host_faults_;  ///< by title, file and line
};

}  // namespace gridlens::capture
