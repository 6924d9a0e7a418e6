// The JSON that subcommands write. docs/command-line.md lists the fields; none may be renamed or dropped.
#pragma once

#include <string>
#include <vector>

#include "app/course/check.h"
#include "app/document/counting.h"
#include "app/document/grading.h"
#include "app/document/runner.h"
#include "gpu/analysis/occupancy.h"
#include "gpu/record/trace.h"

namespace gridlens::cli {

/// A finding's message, with how many elements it is about where only its title says that.
std::string whole_message(const findings::Finding& finding);

/// `trace` may be null, and `counters` empty.
std::string run_report(const document::Outcome& outcome, const ThreadTrace* trace,
                       const document::RunCounters& counters = {});

/// `trace`, if there is one, is of a thread in `outcome`.
std::string capture_report(const capture::Capture& run, const document::Outcome* outcome = nullptr,
                           const ThreadTrace* trace = nullptr, const document::RunCounters& counters = {});

std::string check_report(std::span<const document::Grade> grades);

std::string occupancy_report(const analysis::GpuModel& gpu, const analysis::Occupancy& occupancy);

std::string lessons_report();

struct CheckedLesson {
    std::string id, title;
    course::Checked checked;
};
std::string checked_lessons_report(std::span<const CheckedLesson> lessons);

/// `carries` says what exported figures hold besides the picture.
std::string files_report(const std::vector<std::filesystem::path>& files,
                         const std::optional<std::string>& carries = {});

/// An object of these texts.
std::string facts_report(const std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace gridlens::cli
