// A GPU's answers to a family of trials, kept in tests/data/gpu_answers.
//
// A line has a trial's name, a digest of all its answers, and the first answers in hexadecimal; an approximate trial
// has them all. Lines that start with ">" are what the trial before them printed.
#pragma once

#include "tests/instructions/trial.h"

namespace gridlens::test {

/// Fails the running test for each trial that the simulator answers otherwise. The environment may change that:
///
///   GRIDLENS_RECORD=1          first runs the trials on the GPU, and writes the family's file anew
///   GRIDLENS_ALL_ANSWERS=DIR   uses a file in that folder, which has every answer in full
void compare_with_gpu(const std::string& family, const std::vector<Trial>& trials, Build build);

}  // namespace gridlens::test
