// gridlens figure
#pragma once

#include "app/cli/options.h"

namespace gridlens::cli {

struct FigureOptions {
    native::SceneChoice scene;
    native::EngineChoice engine = native::EngineChoice::Cpu;  ///< whose result is the same on every machine
    std::string file;
    std::string size;  ///< "WxH", or empty
    std::string aspect = "16:9";
    std::string steps = "none";
    std::vector<std::string> parts;  ///< empty for all
    std::optional<std::string> caption;
    std::string theme = "light";
    std::string carry = "shown";
    bool colour_blind = false, transparent = false;
};

/// For the window too.
void add_measure_option(CLI::App& app, native::SceneChoice& scene);
void add_figure_options(CLI::App& app, FigureOptions& options);

int figure(const FigureOptions& options, CommandFiles& files, const Output& output);

}  // namespace gridlens::cli
