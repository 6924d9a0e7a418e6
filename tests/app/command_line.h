// The command line, run in this process.
#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "app/cli/cli.h"
#include "gpu/platform/confinement.h"
#include "tests/app/scenes.h"

namespace gridlens::test {

using Json = nlohmann::json;
using Arguments = std::vector<std::string>;

struct Answer {
    int status = 0;
    std::string out, err;

    Json json() const { return Json::parse(out); }
};

/// `window`, if given, is told what the window would have been opened with. `check` confines where this system can.
inline Answer run_gridlens(Arguments arguments, std::optional<native::LaunchOptions>* window = nullptr) {
    if (!arguments.empty() && arguments[0] == "check" && confinement_problem())
        arguments.insert(arguments.begin() + 1, "--unconfined");
    const auto open = [window](const native::LaunchOptions& options) {
        if (window != nullptr) *window = options;
    };
    const cli::Desktop desktop = {open, [] { return native::Graphics{.problem = "there is no display"}; }};
    std::ostringstream out, err;
    const int status = cli::run(arguments, desktop, out, err);
    return {status, out.str(), err.str()};
}

}  // namespace gridlens::test
