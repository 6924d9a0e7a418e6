// The four faces that all text is set in, and the system's fonts for the characters that they lack.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens::resources {

enum class Font : u8 { Text, TextBold, Code, CodeBold };
inline constexpr int font_count = 4;

/// A TrueType file, for as long as the program runs.
std::string_view font_bytes(Font font);

struct SystemFont {
    std::filesystem::path path;
    int face = 0;  ///< its number within the file
    bool operator==(const SystemFont&) const = default;
};

/// An outline font that has the character. The first call reads the system's font list, which can take a while.
std::optional<SystemFont> system_font_for(char32_t character);

}  // namespace gridlens::resources
