// The tools of a page, which has no compiler, no stopwatch and no GPU.
#pragma once

#include "app/page/bundle.h"

namespace gridlens::page {

/// The compiler gives what the bundle has: the output, or the source::CompileError that nvcc gave. For any other code
/// it throws Unsupported. The bundle must outlive this object, and this object every Runner and Outcome that uses it.
class BundleTools {
public:
    explicit BundleTools(const Bundle& bundle);
    const run::Tools& tools() const { return tools_; }

private:
    std::unique_ptr<run::Compiler> compiler_;
    run::Tools tools_;
};

}  // namespace gridlens::page
