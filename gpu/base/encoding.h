// To be removed: include utf8.h, or gpu/platform/text_encoding.h.
#pragma once

#include <bit>
#include <optional>

#include "gpu/base/utf8.h"

namespace gridlens {

std::string utf8_text(std::string bytes);
bool is_utf16(std::string_view bytes);
std::optional<std::endian> utf16_order(std::string_view bytes);

}  // namespace gridlens
