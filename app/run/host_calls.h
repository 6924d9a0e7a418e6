// The host's calls around a run's launches: those that its scene states, those that a plain program would make, or
// those that a whole program made.
#pragma once

#include "app/run/runner.h"
#include "gpu/capture/format/capture.h"
#include "gpu/model/host_program.h"

namespace gridlens::run {

/// For a scene that is no capture. Each call has the message of its first finding. Throws BadInput, with the scene's
/// line, where its calls do not make each launch once and in order, or do not fit its buffers.
model::host::Program scene_host_calls(const Outcome& outcome, Control& control);

/// What is wrong with the order of the calls that a scene states. It is empty, at no cost, for a scene that states
/// none, and also if they do not fit its launches: the timeline says so. The outcome's verdict is not read.
std::vector<findings::Finding> host_findings(const Outcome& outcome, Control& control);

model::host::Program captured_host_calls(const capture::Capture& run, Control& control);

/// "0", "s2".
std::string stream_code(u32 stream);
/// A launch's text as a statement that names its stream.
std::string launch_code(std::string text, const LaunchShape& shape, u32 stream);

/// What a record alone says: whole buffers, with no byte sure where the launch uses only a part.
std::vector<model::host::Use> summarised_uses(const Job& job, const LaunchSummary& launch);

/// The threads of all launches that are run again to see which bytes they use.
inline constexpr u64 most_retraced_threads = u64{1} << 23;

/// For each launch of the job, the bytes that it uses; their `array` is the number of a buffer. None if the simulator
/// cannot find that out soon.
std::optional<std::vector<std::vector<model::host::Use>>> footprints_of(const Job& job,
                                                                        std::span<const LaunchSummary> summaries,
                                                                        Control& control);

}  // namespace gridlens::run
