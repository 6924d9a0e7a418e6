// The host's calls around a scene's launches: those that the scene states, or those that a plain program would make.
#pragma once

#include "app/run/outcome.h"
#include "gpu/model/host_program.h"

namespace gridlens::run {

/// If the scene states the host's calls, adds their mistakes to the verdict, and keeps the calls in the outcome. Calls
/// that do not fit the launches get no finding: scene_host_calls() says what is wrong with them.
void judge_host_calls(Outcome& outcome, Control& control);

/// Each call has the message of its first finding. Throws BadInput, with the scene's line, where the stated calls do
/// not make each launch once and in order, or do not fit the buffers.
model::host::Program scene_host_calls(const Outcome& outcome, Control& control);

}  // namespace gridlens::run
