// The system's fonts, for the characters that the embedded fonts lack.
#pragma once

#include <filesystem>
#include <optional>

namespace gridlens::cairo {

struct SystemFont {
    std::filesystem::path path;
    int face = 0;  ///< the font's number within the file
    bool operator==(const SystemFont&) const = default;
};

/// An outline font that has the character. The first call reads the system's font list, which can take a while.
std::optional<SystemFont> system_font_for(char32_t character);

}  // namespace gridlens::cairo
