// The bytes of a text file after an edit. Text that was not edited keeps its bytes, whatever their encoding is.
#pragma once

#include <string>
#include <string_view>

namespace gridlens {

/// `text` is decode_text(old) after an edit. The result has the encoding and the mark of `old`, and each line keeps its
/// own line end. Throws BadInput with `name` for letters that the encoding lacks or, where it is only assumed, that
/// `old` does not have.
std::string edited_bytes(std::string_view old, std::string_view text, std::string_view name);

/// Unsaved work may hold the file `old` as Windows-1252 shows it, although the file's encoding is recognised. This
/// gives such lines of `text` their true letters, so that saving keeps their bytes.
std::string with_true_letters(std::string_view text, std::string_view old);

}  // namespace gridlens
