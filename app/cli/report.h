// The reports on runs. docs/command-line.md lists the fields; none may be renamed or dropped.
#pragma once

#include "app/cli/subcommands.h"
#include "gpu/capture/format/capture.h"
#include "gpu/measure/counters.h"
#include "gpu/record/trace.h"

namespace gridlens::cli {

/// A finding's message, with how many elements it is about where only its title says that.
std::string whole_message(const findings::Finding& finding);

/// A launch's threads and warps, or its refusal, as indented lines.
std::string counts_text(const LaunchShape& shape, const LaunchSummary& summary);

/// `trace` may be null, and `counters` empty.
Json run_report(const run::Outcome& outcome, const ThreadTrace* trace, const measure::RunCounters& counters = {});

/// `trace`, if there is one, is of a thread in `outcome`.
Json capture_report(const capture::Capture& run, const run::Outcome* outcome = nullptr,
                    const ThreadTrace* trace = nullptr, const measure::RunCounters& counters = {});

}  // namespace gridlens::cli
