// Judges the order of a running program's work. Here every call's work is done when the call returns, so a program that
// does not wait would seem right; on a GPU it is not.
#pragma once

#include "gpu/capture/server/reach.h"

namespace gridlens::capture {

/// Hands the call that is being served, with the bytes in its log entry, to the check for races.
void judge_order(Session& session);
/// Adds a finding for each race, on the line that is being served.
void report_races(Session& session, std::span<const model::host::Race> races);

/// Lets the check run this launch again, should it need to know exactly which bytes it uses.
void offer_exact_footprint(Session& session, const Reach& reach, const Module& module, const LaunchSummary& summary);

}  // namespace gridlens::capture
