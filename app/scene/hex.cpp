#include "app/scene/hex.h"

#include <charconv>
#include <memory>

#include "gpu/base/numbers.h"

namespace gridlens::scene {

std::string hex_lines(std::string_view bytes) {
    constexpr std::size_t bytes_a_line = 60;
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (at % bytes_a_line == 0) text += '\n';
        text += digits[static_cast<u8>(bytes[at]) >> 4];
        text += digits[static_cast<u8>(bytes[at]) & 15];
    }
    return text + '\n';
}

std::optional<std::string> from_hex(std::string_view text) {
    std::string bytes;
    for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) < text.size(); at += 2) {
        const std::string_view pair = text.substr(at, 2);
        u8 byte = 0;
        const char *const first = std::to_address(pair.begin()), *const last = std::to_address(pair.end());
        if (pair.size() != 2 || std::from_chars(first, last, byte, 16).ptr != last) return std::nullopt;
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

}  // namespace gridlens::scene
