// A scene's code under its switches and constants: the text that is compiled, and the lines of it that are shown.
#pragma once

#include "app/scene/scene.h"
#include "gpu/source/compile_input.h"

namespace gridlens::scene {

struct ListedLine {
    u32 number = 0;  ///< in the source file, as findings and nvcc count
    std::string text;
};

struct Listing {
    /// `#if` on a switch, with its `#else`, its `#endif` and the branch not taken, has become empty lines.
    source::CompileInput source;
    std::vector<ListedLine> lines;  ///< all the others
    source::Omissions omissions;    ///< known once the source is compiled
};

Listing listing_of(const Scene& scene, const Values& values);

/// The lines of the scene's code that were not compiled, as they are no device code or include a missing header.
std::set<u32> set_aside_lines(const Scene& scene, const Listing& listing);

}  // namespace gridlens::scene
