// What the subcommands share, and those that have no header of their own. Each gives its exit status, or throws an
// Error.
#pragma once

#include <chrono>

#include "app/cli/cli.h"
#include "app/native/project.h"
#include "gpu/model/occupancy.h"

namespace gridlens::cli {

class CommandFiles;

inline constexpr int status_bad_input = 2, status_unsupported = 3;

/// Where a subcommand's answer goes.
struct Output {
    std::ostream& out;
    std::string report;  ///< the file for the JSON; "-" puts it on `out`, in place of the text

    void give(const std::string& text, const std::string& json) const;
};

/// "1920x1080". Throws BadInput, naming `option`.
std::pair<u32, u32> parse_size(std::string_view option, const std::string& text);

/// For --allow. Throws BadInput for a word that is not a kind of finding.
void check_kinds(const std::vector<std::string>& kinds);
bool is_allowed(const findings::Finding& finding, const std::vector<std::string>& kinds);

/// A launch's threads and warps, or its refusal, as indented lines.
std::string counts_text(const LaunchShape& shape, const LaunchSummary& summary);

std::chrono::milliseconds milliseconds_of(double seconds);

struct InspectOptions {
    native::SceneChoice scene;
    native::EngineChoice engine = native::EngineChoice::Auto;
    std::vector<std::string> allow;
    bool counters = false;
};
int inspect(const InspectOptions& options, CommandFiles& files, const Output& output);

struct SweepOptions {
    native::SceneChoice scene;
    std::vector<std::string> vary;  ///< "NAME=FROM..TO"
    std::vector<std::string> allow;
};
int sweep(const SweepOptions& options, CommandFiles& files, const Output& output);

struct OccupancyOptions {
    std::string gpu = "h100";
    model::BlockNeeds block = {.registers = 32};
};
int occupancy(const OccupancyOptions& options, const Output& output);

struct LessonsOptions {
    bool check = false;
    std::vector<std::string> names;  ///< to check; empty for all that are built in
    u64 seeds = 25;
    std::vector<std::string> copy;  ///< an id and a file, or empty
};
int lessons(const LessonsOptions& options, CommandFiles& files, const Output& output);

int doctor(const Desktop& desktop, const Output& output);

}  // namespace gridlens::cli
