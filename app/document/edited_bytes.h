// The bytes of a text file after an edit. Text that was not edited keeps its bytes, whatever their encoding is.
#pragma once

#include <string>
#include <string_view>

namespace gridlens::document {

/// Whether a file is in neither UTF-8 nor UTF-16, and has no mark that says so.
bool is_unknown_encoding(std::string_view bytes);

/// `text` is utf8_text(old) after an edit. The result has the encoding and the mark of `old`, and each line keeps its
/// own line end. Where the encoding is unknown, throws BadInput with `name` for letters that `old` does not spell.
std::string edited_bytes(std::string_view old, std::string_view text, std::string_view name);

}  // namespace gridlens::document
