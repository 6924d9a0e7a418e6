// The one HTML file: a viewer and a bundle. Whatever an author wrote is in the bundle, which is compressed and in
// base64, so the title is the only such text that a browser parses as HTML.
#pragma once

#include <filesystem>

#include "app/page/bundle.h"

namespace gridlens::page_file {

/// The files that `./run viewer` builds.
struct Viewer {
    std::string script, style;
    std::map<std::string, std::string> parts;  ///< by name: those that the script unpacks
};

/// Throws Unsupported if a file is missing, or cannot stand in an HTML element.
Viewer read_viewer(const std::filesystem::path& folder);

std::string html_of(const page::Bundle& bundle, const Viewer& viewer);

}  // namespace gridlens::page_file
