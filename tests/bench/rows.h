// The rows of `./run bench`. A file adds its own with `const bool name = add_rows({...});`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::bench {

using Samples = std::vector<double>;

struct Target {
    enum class Kind : u8 { None, AtMost, TimesFaster, TimesSlower };
    Kind kind = Kind::None;
    double value = 0;
};

/// In the row's unit.
inline Target at_most(double figure) { return {Target::Kind::AtMost, figure}; }
/// At least so many times faster than the row's first baseline.
inline Target times_faster(double factor) { return {Target::Kind::TimesFaster, factor}; }
/// At most so many times the figure of the row's first baseline.
inline Target within_times(double factor) { return {Target::Kind::TimesSlower, factor}; }

struct Row {
    std::string id;  ///< "gpu/vector-add". Rows that begin "gpu/" run on the user's display, the rest on a private one.
    std::string work;
    /// The figure is the median, and less is better. To be skipped, it throws Unsupported with the reason.
    std::function<Samples()> measure;
    Target target;
    std::vector<std::string> baselines;  ///< ids of rows, which run whenever this one does
    std::string unit = "ms";
};

/// Returns true.
bool add_rows(std::vector<Row> rows);

/// By the wall clock.
double milliseconds(const std::function<void()>& work);

/// Does `work` `warm_ups` times, and then times it `count` times, in milliseconds.
Samples timed(int count, const std::function<void()>& work, int warm_ups = 1);

/// A size in /proc/self/status: "VmRSS" is the memory that this process holds, and "VmHWM" the most it has held.
u64 process_bytes(const std::string& field);

/// Names something that the figures were measured on, above the table: ("GPU", "NVIDIA H100").
void note_hardware(const std::string& what, const std::string& name);

}  // namespace gridlens::bench
