// The simulator as a page runs it: within what a browser's tab can hold, and saying how far it is.
#pragma once

#include "app/run/engine.h"

namespace gridlens::viewer {

/// Is told the share of a long run that is done, a few times a second.
using ProgressListener = std::function<void(float)>;

class PageEngine final : public run::ExecutionEngine {
public:
    explicit PageEngine(ProgressListener listener) : listener_(std::move(listener)) {}

    /// Throws Unsupported, naming the limit, before it runs a job that is past one of those in app/page/limits.h.
    run::Execution run(const Job& job, const sim::Options& simulating, Control& control) override;

private:
    ProgressListener listener_;
};

}  // namespace gridlens::viewer
