// Runs a scene in the simulator at every setting in some ranges of its sliders, to see where it fails.
#pragma once

#include "app/run/runner.h"

namespace gridlens::batch {

inline constexpr u64 most_sweep_runs = u64{1} << 20;

/// Of a slider or a switch; both ends count.
struct Range {
    std::string name;
    i64 from = 0, to = 0;

    u64 count() const { return static_cast<u64>(to) - static_cast<u64>(from) + 1; }
    bool operator==(const Range&) const = default;
};

/// "n=1..1024", "n=5", or a switch's name alone. Throws BadInput.
Range parse_range(const scene::Scene& scene, std::string_view text);

struct SweepRequest {
    scene::Setup setup;  ///< for all that does not vary
    std::vector<Range> ranges;
    std::vector<FindingKind> allowed;  ///< kinds that do not fail a run
    bool operator==(const SweepRequest&) const = default;
};

/// Throws BadInput for a range that is unknown, backwards or given twice, and Unsupported for too many runs.
u64 count_runs(const scene::Scene& scene, const SweepRequest& request);

/// Runs are numbered with the last range varying fastest.
scene::Setup setup_of_run(const SweepRequest& request, u64 run);

/// "rows = 3, cols = 5"
std::string run_text(const SweepRequest& request, u64 run);

enum class RunResult : u8 { Passes, Warning, Error, Skipped };

struct Sweep {
    SweepRequest request;
    std::vector<RunResult> results;  ///< for each run; Skipped where the scene gives no launch, as with a size below 0
    u64 failing = 0, skipped = 0;
    std::map<FindingKind, u64> kinds;  ///< in how many runs each fails
    std::string skipped_because;       ///< for the first such run

    /// The failing run with the least sum of the values that vary; of equals, the first.
    std::optional<u64> smallest;
    std::shared_ptr<const run::Outcome> outcome;  ///< of `smallest`, or else of the first run that was not skipped

    bool fails(u64 run) const { return results[run] == RunResult::Warning || results[run] == RunResult::Error; }
};

/// The sweep uses every core, and the result does not depend on their number. Throws as count_runs() and Runner::run(),
/// and BadInput if every run is skipped.
Sweep run_sweep(const std::shared_ptr<const scene::Scene>& scene, const SweepRequest& request, Control& control);

/// The parts of one range at which some run fails or, with `failing` false, none does.
std::vector<Range> ranges_of(const Sweep& sweep, std::size_t range, bool failing = true);

/// "Fails at n = 1..31, 33..63." or "Passes only where n is a multiple of 32."; a line for each range that matters.
std::vector<std::string> where_it_fails(const Sweep& sweep);

}  // namespace gridlens::batch
