#include "gpu/platform/text_encoding.h"

#include "gpu/base/encoding.h"

namespace gridlens {

std::string decode_source(std::string_view bytes, std::string_view /*name*/) { return decode_text(bytes); }

std::string decode_text(std::string_view bytes) { return utf8_text(std::string(bytes)); }

}  // namespace gridlens
