// gridlens check
#pragma once

#include "app/cli/options.h"
#include "app/document/same_output.h"

namespace gridlens::cli {

struct CheckOptions {
    std::string folder, expect, input, csv;
    std::vector<std::string> arguments, data, allow;
    document::BuildChoice build;
    double timeout = 30;
    document::Tolerance tolerance;
    std::optional<u64> loop_limit;
    u64 memory_limit = 0;  ///< in MiB; 0 for the usual one
    u32 jobs = 1;
    bool unconfined = false;
};

void add_check_options(CLI::App& app, CheckOptions& options);

int check_folder(const CheckOptions& options, const Output& output);

}  // namespace gridlens::cli
