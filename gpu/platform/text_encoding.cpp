#include "gpu/platform/text_encoding.h"

#include <fmt/format.h>
#include <iconv.h>
#include <uchardet/uchardet.h>

#include <algorithm>
#include <map>
#include <memory>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/tokens.h"

namespace gridlens {
namespace {

using Kind = Encoding::Kind;

constexpr const char *utf8 = "UTF-8", *windows_1252 = "CP1252", *latin_1 = "ISO-8859-1", *shift_jis = "CP932";

struct Conversion {
    std::string bytes;
    bool is_exact = true;
};

/// Input that cannot be converted makes the result inexact, and gives U+FFFD in UTF-8.
Conversion convert(std::string_view input, const char* from, const char* to) {
    const std::unique_ptr<void, int (*)(iconv_t)> converter(::iconv_open(to, from), ::iconv_close);
    const std::size_t unit = std::string_view(from).starts_with("UTF-16") ? 2 : 1;
    Conversion result = {std::string(input.size() * 4, '\0')};
    char *in = const_cast<char*>(input.data()), *out = result.bytes.data();
    std::size_t in_left = input.size(), out_left = result.bytes.size();
    while (::iconv(converter.get(), &in, &in_left, &out, &out_left) != 0) {
        result.is_exact = false;
        if (in_left < unit) break;
        in += unit;
        in_left -= unit;
        out = std::ranges::copy(std::string_view("\uFFFD"), out).out;
        out_left -= 3;
    }
    result.bytes.resize(result.bytes.size() - out_left);
    return result;
}

/// Goes by the mark, or else by the zero bytes of the two ASCII characters that the text starts with.
const char* utf16_name(std::string_view bytes) {
    const auto starts_with_ascii = [bytes](std::size_t low) {
        const auto is_letter = [bytes](std::size_t at) {
            return bytes[at ^ 1] == '\0' && bytes[at] >= '\t' && is_ascii(bytes[at]);
        };
        // A scene may start with a comment in any script, so `#` is enough.
        return bytes.size() >= 4 && bytes.size() % 2 == 0 && is_letter(low) &&
               (is_letter(low + 2) || bytes[low] == '#');
    };
    if (bytes.starts_with("\xFF\xFE") || starts_with_ascii(0)) return "UTF-16LE";
    return bytes.starts_with("\xFE\xFF") || starts_with_ascii(1) ? "UTF-16BE" : nullptr;
}

/// The detector cannot be asked this. Of 40 short comments in GBK, Shift-JIS and Windows-1251 it named 10 rightly and
/// called 16 Windows-1252, and for 5 of 29 Western ones it named no encoding, or one such as VISCII.
///
/// In Western text, a byte beyond ASCII stands alone, or beside one more within a word. Shift-JIS can look so too, but
/// starts its common letters with the bytes of Windows-1252's quotes and dashes. Of those, only an apostrophe is often
/// followed by a letter.
bool looks_western(std::string_view bytes) {
    const auto is_letter = [bytes](std::size_t at) {
        return at < bytes.size() && (bytes[at] | ' ') >= 'a' && (bytes[at] | ' ') <= 'z';
    };
    for (std::size_t at = 0, run = 0; at <= bytes.size(); ++at) {
        if (at < bytes.size() && !is_ascii(bytes[at])) {
            ++run;
            continue;
        }
        // The letter of an escape such as "\n" is not part of a word.
        const bool follows_word = is_letter(at - run - 1) && (at < run + 2 || bytes[at - run - 2] != '\\');
        if (run > 2 || (run == 2 && !is_letter(at) && !follows_word)) return false;
        run = 0;
    }
    const auto starts_kanji = [](u8 first, u8 second) {
        return first > 0x80 && first < 0xA0 && (first != 0x92 || second == '\\');
    };
    const bool may_be_japanese = std::ranges::adjacent_find(bytes, starts_kanji) != bytes.end();
    return convert(bytes, windows_1252, utf8).is_exact &&
           !(may_be_japanese && convert(bytes, shift_jis, utf8).is_exact);
}

/// The detector's answer if it is believed, as the superset that Windows writes; otherwise null. The detector cannot
/// tell the encodings of Latin letters apart in a source's few words.
const char* recognised_name(std::string_view sample) {
    const std::map<std::string_view, const char*> believed = {
        {"GB18030", "GB18030"}, {"SHIFT_JIS", shift_jis}, {"BIG5", "CP950"}, {"WINDOWS-1251", "CP1251"}};
    const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(::uchardet_new(), ::uchardet_delete);
    ::uchardet_handle_data(detector.get(), sample.data(), sample.size());
    ::uchardet_data_end(detector.get());
    const auto found = believed.find(::uchardet_get_charset(detector.get()));
    return found == believed.end() ? nullptr : found->second;
}

/// The first line with a string or a character constant that goes beyond ASCII; 0 if there is none.
u32 line_of_foreign_literal(std::string_view text) {
    for (const source::Token& token : source::all_tokens(text)) {
        if (token.kind == source::Token::Kind::Quoted && !std::ranges::all_of(token.text, is_ascii)) return token.line;
    }
    return 0;
}

/// The first line that ends in a backslash after a character beyond ASCII; 0 if there is none. In Shift-JIS, GBK and
/// Big5, that byte can be the second half of the character.
u32 line_of_doubtful_splice(std::string_view text) {
    for (u32 number = 1; const RawLine& whole : raw_lines(text)) {
        const std::string_view line = trimmed(whole.body);
        if (line.size() > 1 && line.ends_with('\\') && !is_ascii(line[line.size() - 2])) return number;
        ++number;
    }
    return 0;
}

[[noreturn]] void refuse_encoding(std::string_view place, std::string_view consequence) {
    throw BadInput(
        fmt::format("{}: the file is not in UTF-8, and Gridlens cannot tell whether it is in Shift-JIS, GBK, "
                    "Windows-1251 (CP1251) or another encoding. {} Save the file as UTF-8.",
                    place, consequence));
}

}  // namespace

std::vector<RawLine> raw_lines(std::string_view bytes, const std::string& cr, const std::string& lf) {
    const std::string crlf = cr + lf;
    std::vector<RawLine> lines;
    std::size_t start = 0;
    for (std::size_t at = 0; at < bytes.size(); at = std::max(at + lf.size(), start)) {
        const std::string_view end = bytes.substr(at, bytes.substr(at).starts_with(crlf) ? crlf.size() : lf.size());
        if (end != crlf && end != cr && end != lf) continue;
        lines.push_back({bytes.substr(start, at - start), end});
        start = at + end.size();
    }
    lines.push_back({bytes.substr(start), {}});
    return lines;
}

Encoding encoding_of(std::string_view bytes) {
    if (const char* const name = utf16_name(bytes)) return {Kind::Utf16, name};
    if (is_utf8(bytes)) return {};
    std::string sample;
    for (const auto& [line, end] : raw_lines(bytes.substr(bytes.starts_with(utf8_mark) ? utf8_mark.size() : 0))) {
        if (!is_utf8(line)) sample.append(line).append(end.substr(0, 1));
    }
    if (looks_western(sample)) return {Kind::Western, windows_1252};
    // The bytes must come back as they were, or saving an edited line could change the rest of it.
    const char* const name = recognised_name(sample.substr(0, 1 << 16));
    if (name != nullptr && !bytes.starts_with(utf8_mark) &&
        convert(convert(bytes, name, utf8).bytes, utf8, name).bytes == bytes) {
        return {Kind::Recognised, name};
    }
    return {Kind::Unknown, windows_1252};
}

std::string decode_as(std::string_view bytes, const Encoding& encoding) {
    if (encoding.kind == Kind::Utf8) return normalized_text(bytes);
    if (!encoding.is_assumed()) return normalized_text(convert(bytes, encoding.name, utf8).bytes);
    std::string text;
    if (bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
    for (const auto& [line, end] : raw_lines(bytes)) {
        const Conversion western = convert(line, is_utf8(line) ? utf8 : windows_1252, utf8);
        text += western.is_exact ? western.bytes : convert(line, latin_1, utf8).bytes;  // which has every byte
        text += end;
    }
    return normalized_text(text);
}

std::string decode_text(std::string_view bytes) { return decode_as(bytes, encoding_of(bytes)); }

std::string decode_source(std::string_view bytes, std::string_view name) {
    const Encoding encoding = encoding_of(bytes);
    std::string text = decode_as(bytes, encoding);
    if (encoding.kind == Kind::Utf8 || encoding.kind == Kind::Utf16) return text;
    if (const u32 line = line_of_doubtful_splice(text); line != 0) {
        refuse_encoding(fmt::format("{}:{}", name, line),
                        "This line ends in a letter in some encodings, and in others in a backslash that joins the "
                        "next line to it.");
    }
    if (const u32 line = encoding.kind == Kind::Unknown ? line_of_foreign_literal(text) : 0; line != 0)
        refuse_encoding(fmt::format("{}:{}", name, line), "The text in quotes on this line depends on that.");
    return text;
}

std::string decode_exactly(std::string_view bytes, std::string_view name) {
    const Encoding encoding = encoding_of(bytes);
    if (encoding.kind == Kind::Unknown) refuse_encoding(name, "Its letters depend on that.");
    return decode_as(bytes, encoding);
}

bool needs_decoding(std::string_view bytes) {
    const Encoding encoding = encoding_of(bytes);
    if (encoding.kind != Kind::Recognised) return encoding.kind == Kind::Utf16;
    const std::string text = decode_as(bytes, encoding);
    return std::ranges::count(text, '\\') != std::ranges::count(bytes, '\\') || line_of_foreign_literal(text) != 0;
}

std::optional<std::string> encode_text(std::string_view text, const Encoding& encoding) {
    for (const char* name : {encoding.name, encoding.is_assumed() ? latin_1 : encoding.name}) {
        // iconv may store a letter as a similar one, such as "¥" as a backslash.
        std::string bytes = convert(text, utf8, name).bytes;
        if (convert(bytes, name, utf8).bytes == text) return bytes;
    }
    return std::nullopt;
}

bool is_unknown_encoding(std::string_view bytes) { return utf16_name(bytes) == nullptr && !is_utf8(bytes); }

}  // namespace gridlens
