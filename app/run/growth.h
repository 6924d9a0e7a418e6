// Buffers whose size nobody has stated. Such a size is never the cause of a finding.
#pragma once

#include "app/scene/scene.h"
#include "gpu/record/record.h"

namespace gridlens::run {

/// Lengthens the guessed buffers that `record` shows to be too short, and says whether the job must run again.
/// An index below 0 or in the many millions is a fault at any size, and lengthens nothing.
bool grow_guessed(const scene::Scene& scene, const Record& record, Job& job);

/// Calls `run()`, which fills `record`, until the guessed buffers hold their accesses.
template <class Run>
void run_until_fitted(const scene::Scene& scene, const Record& record, Job& job, const Run& run) {
    constexpr int most_runs = 8;  // an index that is read from a blocked load only shows in the next run
    int runs = 0;
    do {
        run();
    } while (++runs < most_runs && grow_guessed(scene, record, job));
}

/// The numbers of the guessed buffers.
std::vector<std::size_t> guessed_buffers(const scene::Scene& scene);

}  // namespace gridlens::run
