// Runs the compiles that a page will ask for, and keeps their results as its bundle holds them.
#pragma once

#include <mutex>

#include "app/page/bundle.h"
#include "app/page_file/choices.h"
#include "app/page_file/path_filter.h"

namespace gridlens::page_file {

/// Calls `body` with each index below `count`, on every free core, and moves `control` from 0 to 1.
void compile_each(std::size_t count, std::string_view stage, const Progress& progress, Control& control,
                  const std::function<void(std::size_t, Control&)>& body);

/// Any thread may call the functions.
class Results {
public:
    explicit Results(const run::Compiler& compiler) : compiler_(compiler) {}

    /// The code's PTX or its error, and then what the hardware views need. Throws Unsupported if there is no compiler.
    void add_source(const source::CompileInput& input, const PathFilter& filter, Control& control);
    /// `ptx` as the release build of `input`, with its registers on each GPU preset. ptxas is given `as_compiled`.
    void add_release(const source::CompileInput& input, const std::string& ptx, std::string_view as_compiled,
                     Control& control);
    void add(const std::string& key, page::Compiled result);
    /// Call it where a release build was refused as Unsupported.
    void note_failed_release();

    // Once all is added.
    std::map<std::string, page::Compiled> take() { return std::move(results_); }
    /// Whether some release build was not made, for want of nvcc.
    bool lacks_release() const { return lacks_release_; }

private:
    const run::Compiler& compiler_;
    std::mutex mutex_;
    std::map<std::string, page::Compiled> results_;
    std::atomic<bool> lacks_release_ = false;
};

}  // namespace gridlens::page_file
