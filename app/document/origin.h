// The files that unsaved work belongs to, so that it can be saved to them after it has been restored.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::document {

/// The contents of a scene file and of a .cu file. Either is empty where the work has no such file. Of a notebook or a
/// Python file, only the open part's code is here.
struct FileBytes {
    std::string scene, code;
};

struct Origin {
    std::filesystem::path path;       ///< the file that Save writes
    std::filesystem::path code_path;  ///< the .cu file
    std::string scene_text;           ///< as Save would write it: it names the source file and its headers
    FileBytes stored;                 ///< as last read or written, to tell whether another program has changed them
    FileBytes loaded;                 ///< what the work's text was decoded from
    bool proposed = false;            ///< see Scene::proposed
    std::vector<std::string> stated;  ///< see Scene::stated
    u32 part = 0;                     ///< see Scene::part
};

struct UnsavedWork {
    std::string scene_text;  ///< with the code and its headers in it
    std::optional<Origin> origin;
};

/// The origin as TOML. Paths and contents are in hexadecimal, because they need not be UTF-8.
std::string origin_text(const Origin& origin);

/// `name` is for messages. Throws BadInput for other text, and for a later format.
Origin parse_origin(std::string_view text, const std::string& name);

}  // namespace gridlens::document
