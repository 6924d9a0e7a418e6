// The JSON that subcommands write. docs/command-line.md lists the fields; none may be renamed or dropped.
#pragma once

#include <string>
#include <vector>

#include "app/batch/grading.h"
#include "app/course/check.h"
#include "app/run/counting.h"
#include "app/run/runner.h"
#include "gpu/model/occupancy.h"
#include "gpu/record/trace.h"

namespace gridlens::cli {

/// A finding's message, with how many elements it is about where only its title says that.
std::string whole_message(const findings::Finding& finding);

/// `trace` may be null, and `counters` empty.
std::string run_report(const run::Outcome& outcome, const ThreadTrace* trace,
                       const measure::RunCounters& counters = {});

/// `trace`, if there is one, is of a thread in `outcome`.
std::string capture_report(const capture::Capture& run, const run::Outcome* outcome = nullptr,
                           const ThreadTrace* trace = nullptr, const measure::RunCounters& counters = {});

std::string check_report(std::span<const batch::Grade> grades);

std::string occupancy_report(const model::GpuModel& gpu, const model::Occupancy& occupancy);

std::string lessons_report();

struct CheckedLesson {
    std::string id, title;
    course::LessonReport checked;
};
std::string checked_lessons_report(std::span<const CheckedLesson> lessons);

/// `carries` says what exported figures hold besides the picture.
std::string files_report(const std::vector<std::filesystem::path>& files,
                         const std::optional<std::string>& carries = {});

/// An object of these texts.
std::string facts_report(const std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace gridlens::cli
