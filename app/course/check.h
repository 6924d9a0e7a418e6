// Whether a lesson tells the truth: every step is run, and what it says is held against the run.
#pragma once

#include "app/run/runner.h"

namespace gridlens::course {

struct Problem {
    std::size_t step = 0;  ///< from 1; 0 for the lesson as a whole
    std::string cause;
};

struct LessonReport {
    std::size_t steps = 0, numbers = 0, questions = 0, exercises = 0;
    std::vector<Problem> problems;
};

/// Each question is posed `seeds` times. Whatever is wrong with the lesson is a problem, and not an exception.
LessonReport check_lesson(const std::shared_ptr<const scene::Scene>& lesson, u64 seeds, const run::Tools& tools,
                          Control& control);

}  // namespace gridlens::course
