// The block's size, and the bounds checks that decide the grid's.
#pragma once

#include "app/guess/trial.h"

namespace gridlens::guess {

/// Sets the block that fits the kernel's tiles and shared arrays.
void choose_block(const TrialRunner& runner, Guess& guess);

/// Sets the axis's total to the arguments that the kernel's own bounds check holds it to, if there are any.
void follow_guard(const TrialRunner& runner, Guess& guess, int axis);

/// Sets the axis's total to the constant that the kernel's own bounds check holds it to, if there is one.
void follow_constant_guard(const TrialRunner& runner, Guess& guess, int axis);

}  // namespace gridlens::guess
