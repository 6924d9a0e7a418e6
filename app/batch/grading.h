// Runs a folder of submissions, each on its own, and judges them. They are native code, so they are confined.
#pragma once

#include <chrono>
#include <functional>

#include "app/batch/same_output.h"
#include "app/native/project.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::batch {

struct Rubric {
    native::BuildChoice build;
    std::vector<std::string> arguments;
    std::string input;
    std::vector<std::filesystem::path> data;  ///< files that each finds in the folder where it runs
    std::optional<std::string> expected;
    Tolerance tolerance;
    std::chrono::milliseconds time_limit = std::chrono::seconds(30);  ///< as RunOptions::total_time
    std::optional<u64> loop_budget;                                   ///< as in RunOptions
    u64 memory_limit = 0;                                             ///< as in RunOptions
    std::vector<std::string> allowed;                                 ///< kinds of finding
    bool confined = true;                        ///< else submissions are built and run with our rights
    std::vector<std::filesystem::path> secrets;  ///< files that no confined one may read, such as the expected output
};

struct Grade {
    enum class Result : u8 { Pass, Fail, Unsupported };

    std::string name;
    Result result = Result::Fail;
    bool compiled = false;
    u64 launches = 0;
    std::optional<bool> output_matches;  ///< none where nothing is expected
    std::optional<int> exit_status;
    std::vector<std::string> kinds;  ///< of its findings, each once
    std::string not_checked;
    std::string reason;  ///< the first reason why it failed, or why it was not judged
};

/// "pass"
std::string_view name_of(Grade::Result result);

/// The sources, archives and folders in the folder, in order of name, but for the rubric's own. Throws BadInput if
/// there are none.
std::vector<std::filesystem::path> submissions_in(const std::filesystem::path& folder, const Rubric& rubric);

/// Runs `jobs` at a time. `done` hears of each in order, on any thread but never on two at once.
/// Throws Unsupported, before anything runs, if the submissions are to be confined and this system cannot do that.
std::vector<Grade> grade_all(std::span<const std::filesystem::path> submissions, const Rubric& rubric, u32 jobs,
                             Control& control, const std::function<void(const Grade&)>& done);

/// A header and a row for each. No cell reads to a spreadsheet as a formula, and no name as a number or a date.
std::string grades_csv(std::span<const Grade> grades);

}  // namespace gridlens::batch
