// A viewer's folder with a few bytes in each file, so that a page can be written without Emscripten.
#pragma once

#include <cstdlib>

#include "gpu/platform/files.h"
#include "tests/support/folders.h"

namespace gridlens::test {

/// Exports use it for as long as it lasts.
class StandInViewer {
public:
    StandInViewer() {
        for (const std::string name : {"viewer.wasm", "worker.js", "viewer.js", "viewer.css", "licences.txt"})
            folder.write(name, "/* the file " + name + " */");
        ::setenv("GRIDLENS_VIEWER", folder.path().c_str(), 1);
    }
    StandInViewer(const StandInViewer&) = delete;
    StandInViewer& operator=(const StandInViewer&) = delete;
    ~StandInViewer() { ::setenv("GRIDLENS_VIEWER", before_.c_str(), 1); }

    const Scratch folder;

private:
    std::string before_ = environment("GRIDLENS_VIEWER");
};

}  // namespace gridlens::test
