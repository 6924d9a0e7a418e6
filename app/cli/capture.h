// gridlens capture
#pragma once

#include "app/cli/options.h"

namespace gridlens::cli {

struct CaptureOptions {
    std::vector<std::string> files, arguments, allow;
    native::BuildChoice build;
    std::string save, scene;
    std::size_t launch = 0;  ///< that becomes the scene
    std::optional<double> timeout;
    std::optional<u64> loop_limit;
    u64 memory_limit = 0;  ///< in MiB; 0 for the usual one
};

void add_capture_options(CLI::App& app, CaptureOptions& options);

/// It talks on `err`.
int capture_program(const CaptureOptions& options, const Output& output, std::ostream& err);

std::string capture_text(const capture::Capture& run);
int capture_status(const capture::Capture& run, const std::vector<std::string>& allow);

}  // namespace gridlens::cli
