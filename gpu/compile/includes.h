// What a source includes, as far as its lines alone can tell: no macro is expanded and no #if is judged.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"
#include "gpu/platform/confinement.h"

namespace gridlens::compile {

struct Include {
    std::string name;
    u32 line = 0;
    bool quoted = false;       ///< "name", and not <name>
    bool conditional = false;  ///< it stands under an #if
};

std::vector<Include> includes_in(std::string_view text);

/// The bytes of each; none where nothing can be read.
using Headers = std::map<std::filesystem::path, std::optional<std::string>>;

/// The headers in these folders that `text` leads to, and the other places where one in quotes would be found.
/// With `access`, a file that it does not allow counts as one that cannot be read.
Headers headers_of(std::string_view text, std::span<const std::filesystem::path> folders,
                   const std::optional<FileAccess>& access = {});

}  // namespace gridlens::compile
