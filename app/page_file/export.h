// Writes a page, for the command line and the window.
#pragma once

#include <filesystem>
#include <span>

#include "app/page_file/choices.h"

namespace gridlens::page_file {

/// Whether the name ends in .html or .htm.
bool names_page(const std::filesystem::path& path);

/// What to tell the user before an export that must first build the viewer; empty if it need not.
std::string_view viewer_notice();

struct Written {
    u64 bytes = 0;
    std::vector<std::string> ids;  ///< of the scenes, as the page's address names them
    std::string manifest;          ///< what went in: whole sentences, a line each
};

/// The caller has checked `path` against the rule for outputs. The file is written last, and whole or not at all.
/// In a checkout this may first build the viewer, which takes minutes.
Written export_page(std::span<const scene::Scene> scenes, const Choices& choices, const std::filesystem::path& path,
                    Control& control, const Progress& progress = {});

}  // namespace gridlens::page_file
