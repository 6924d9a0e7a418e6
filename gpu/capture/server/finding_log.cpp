#include "gpu/capture/server/finding_log.h"

#include <fmt/format.h>

#include <algorithm>

namespace gridlens::capture {

ProgramFinding FindingLog::in_current_call(findings::Finding finding) const {
    finding.line = calls_.current.where.line;
    return {std::move(finding), false, calls_.number(), calls_.current.where.file};
}

void FindingLog::add_host_fault(findings::Finding finding, const Allocation* about) {
    const FileLine where = calls_.current.where;
    if (!host_faults_.emplace(finding.kind, finding.title, where.file, where.line).second) return;
    if (about != nullptr) {
        finding.space = MemorySpace::Global;
        finding.array = about->source_name();
    }
    all.push_back(in_current_call(std::move(finding)));
}

void FindingLog::add_api_error(std::string title, std::string message) {
    add_host_fault({.kind = FindingKind::ApiError, .title = std::move(title), .message = std::move(message)});
}

void FindingLog::add_failure(std::string_view reason) {
    const Call& call = calls_.current;
    add_api_error(calls_.function() + " fails", fmt::format("{} fails with {}. {}", calls_.text(), call.error, reason));
}

void FindingLog::retract_failure() {
    const Call& call = calls_.current;
    std::erase_if(all, [&](const ProgramFinding& found) {
        return found.call == calls_.number() - 1 && calls_.listed.back().where == call.where;
    });
    host_faults_.erase({FindingKind::ApiError, call.function + " fails", call.where.file, call.where.line});
}

bool FindingLog::is_first(const findings::Finding& finding) {
    return launch_faults_.emplace(finding.kind, finding.array, finding.line).second;
}

void FindingLog::move_into(Capture& capture) {
    if (all.empty()) std::ranges::move(notes_unless_findings, std::back_inserter(notes));
    if (all.empty() && capture.ending == Ending()) std::ranges::move(notes_if_successful, std::back_inserter(notes));
    sort_by_call(all);
    capture.findings = std::move(all);
    capture.notes = std::move(notes);
}

}  // namespace gridlens::capture
