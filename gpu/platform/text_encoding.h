// Text as editors save it. Each decoder gives UTF-8 with "\n" line ends and no byte-order mark.
//
// A few words are too few to tell GBK from Shift-JIS or Windows-1251. Such a file is shown as Windows-1252, which keeps
// its bytes, and is refused wherever that reading could change a result.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens {

struct Encoding {
    enum class Kind : u8 {
        Utf8,
        Utf16,
        Recognised,  ///< an older encoding that the detector names, such as GBK
        Western,     ///< the text looks like Windows-1252
        Unknown,     ///< the text does not, and is only shown as Windows-1252
    };
    Kind kind = Kind::Utf8;
    const char* name = "UTF-8";  ///< iconv's

    /// Whether a file is taken for Windows-1252 for want of better. Those of its lines that are UTF-8 are read as that.
    bool is_assumed() const { return kind == Kind::Western || kind == Kind::Unknown; }
};

struct RawLine {
    std::string_view body, end;
};

/// Splits at CR, LF and CRLF, as an encoding spells them. The last line has no end, and may be empty.
std::vector<RawLine> raw_lines(std::string_view bytes, const std::string& cr = "\r", const std::string& lf = "\n");

Encoding encoding_of(std::string_view bytes);
std::string decode_as(std::string_view bytes, const Encoding& encoding);

/// Decodes text on which no result depends, such as text that is only shown. Never throws.
std::string decode_text(std::string_view bytes);

/// Decodes the source or scene `name`. Throws BadInput, with the line, where another encoding that the bytes may be in
/// would give other code.
std::string decode_source(std::string_view bytes, std::string_view name);

/// Decodes the file `name`, in which every letter counts. Throws BadInput if its encoding is unknown.
std::string decode_exactly(std::string_view bytes, std::string_view name);

/// Whether a compiler must be given the decoded text of this source, because the bytes would give other code.
bool needs_decoding(std::string_view bytes);

/// UTF-8 `text` in `encoding`, with no mark added. None if the encoding lacks one of its characters.
std::optional<std::string> encode_text(std::string_view text, const Encoding& encoding);

/// Whether a file is in neither UTF-8 nor UTF-16, so that its letters may be shown wrongly.
bool is_unknown_encoding(std::string_view bytes);

}  // namespace gridlens
