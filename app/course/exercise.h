// Judging an attempt at an exercise: at each size, no finding, and the same output as the solution.
#pragma once

#include "app/run/runner.h"

namespace gridlens::course {

struct ExerciseResult {
    bool passed = false;
    std::string text;  ///< sentences for the student
    /// The smallest size that fails, with what is wrong in view. None if it passed, or did not compile.
    std::optional<scene::State> failure;
};

/// `attempt` is the lesson with the student's code, and `step` has the exercise. It stops at the first failure, so an
/// endless loop is paid for once. Throws BadInput where the exercise itself is at fault.
ExerciseResult judge(const std::shared_ptr<const scene::Scene>& attempt, const scene::Slide& step,
                     const run::Tools& tools, Control& control);

/// The lesson with the solution as its code.
std::shared_ptr<const scene::Scene> solved(const scene::Scene& scene, const scene::Exercise& exercise);

}  // namespace gridlens::course
