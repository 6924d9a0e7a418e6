// gridlens check
#pragma once

#include "app/batch/same_output.h"
#include "app/cli/options.h"

namespace gridlens::cli {

struct CheckOptions {
    std::string folder, expect, input, csv;
    std::vector<std::string> arguments, data, allow;
    native::BuildChoice build;
    double timeout = 30;
    batch::Tolerance tolerance;
    std::optional<u64> loop_limit;
    u64 memory_limit = 0;  ///< in MiB; 0 for the usual one
    u32 jobs = 1;
    bool unconfined = false;
};

void add_check_options(CLI::App& app, CheckOptions& options);

int check_folder(const CheckOptions& options, const Output& output);

}  // namespace gridlens::cli
