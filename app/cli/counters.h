// What inspect --counters prints.
#pragma once

#include "app/run/counting.h"

namespace gridlens::cli {

/// A table for each launch; nothing where `counters` is empty.
std::string counters_text(const run::Outcome& outcome, const measure::RunCounters& counters);
std::string counters_text(const capture::Capture& run, const measure::RunCounters& counters);

}  // namespace gridlens::cli
