// The subcommands, one a file. Each gives its exit status, or throws an Error.
#pragma once

#include "app/cli/cli.h"

namespace gridlens::cli {

/// Where a subcommand's answer goes.
struct Output {
    std::ostream& out;
    std::string report;  ///< the file for the JSON; "-" puts it on `out`, in place of the text

    void give(const std::string& text, const std::string& json) const;
};

/// "1920x1080". Throws BadInput, naming `option`.
std::pair<u32, u32> parse_size(std::string_view option, const std::string& text);

struct InspectOptions {
    document::SceneChoice scene;
    document::EngineChoice engine = document::EngineChoice::Auto;
    std::vector<std::string> allow;
};
int inspect(const InspectOptions& options, const Output& output);

struct FigureOptions {
    document::SceneChoice scene;
    document::EngineChoice engine = document::EngineChoice::Cpu;  ///< whose result is the same on every machine
    std::string file;
    std::string size;  ///< "WxH", or empty
    std::string aspect = "16:9";
    std::string steps = "none";
    std::vector<std::string> parts;  ///< empty for all
    std::optional<std::string> caption;
    std::string theme = "light";
    bool colour_blind = false, transparent = false;
};
int figure(const FigureOptions& options, const Output& output);

struct SweepOptions {
    document::SceneChoice scene;
    std::vector<std::string> vary;  ///< "NAME=FROM..TO"
    std::vector<std::string> allow;
};
int sweep(const SweepOptions& options, const Output& output);

int lessons(const Output& output);
int doctor(const Desktop& desktop, const Output& output);

}  // namespace gridlens::cli
