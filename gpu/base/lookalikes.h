// The characters that slides, PDFs and word processors put in place of ASCII.
#pragma once

#include <string>
#include <string_view>

namespace gridlens {

/// `text` with each lookalike as the ASCII that it stands for. An em dash stays: it may be - or --.
std::string plain_characters(std::string_view text);

/// The first lookalike in `text`, in words: "an en dash (U+2013) in place of -". Empty if there is none.
std::string lookalike_in(std::string_view text);

}  // namespace gridlens
