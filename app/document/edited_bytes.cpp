#include "app/document/edited_bytes.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>
#include <vector>

#include "gpu/base/encoding.h"
#include "gpu/base/error.h"

namespace gridlens::document {
namespace {

/// `order` is that of UTF-16, or none for UTF-8.
std::string in_unicode(std::string_view text, std::optional<std::endian> order) {
    if (!order) return std::string(text);
    std::string bytes;
    for (const char16_t unit : std::filesystem::path(std::u8string(text.begin(), text.end())).u16string()) {
        const auto high = static_cast<char>(unit >> 8), low = static_cast<char>(unit);
        bytes += order == std::endian::big ? std::string{high, low} : std::string{low, high};
    }
    return bytes;
}

struct RawLine {
    std::string_view body, end;
};

/// The last line has no end, and may be empty.
std::vector<RawLine> raw_lines(std::string_view bytes, std::optional<std::endian> order) {
    const std::string cr = in_unicode("\r", order), lf = in_unicode("\n", order), crlf = cr + lf;
    std::vector<RawLine> lines;
    for (std::size_t at = 0; at < bytes.size();) {
        const std::string_view rest = bytes.substr(at);
        if (!rest.starts_with(cr) && !rest.starts_with(lf)) {
            at += lf.size();
            continue;
        }
        lines.push_back({bytes.substr(0, at), rest.substr(0, rest.starts_with(crlf) ? crlf.size() : lf.size())});
        bytes = rest.substr(lines.back().end.size());
        at = 0;
    }
    lines.push_back({bytes, {}});
    return lines;
}

/// Takes the longest start of `rest` that is all ASCII, or has none.
std::string_view take_run(std::string_view& rest) {
    const auto end =
        is_ascii(rest[0]) ? std::ranges::find_if_not(rest, is_ascii) : std::ranges::find_if(rest, is_ascii);
    const std::string_view run(rest.begin(), end);
    rest.remove_prefix(run.size());
    return run;
}

/// For each new line, the old line that it is; or else the old line in whose place it stands.
std::vector<std::size_t> match_lines(const std::vector<RawLine>& before, const std::vector<RawLine>& after) {
    const std::size_t most = std::min(before.size(), after.size());
    std::size_t head = 0, tail = 0;
    while (head < most && before[head].body == after[head].body) ++head;
    while (head + tail < most &&
           before.rbegin()[static_cast<i64>(tail)].body == after.rbegin()[static_cast<i64>(tail)].body)
        ++tail;
    std::map<std::string_view, std::deque<std::size_t>> unused;
    for (std::size_t line = head; line + tail < before.size(); ++line) unused[before[line].body].push_back(line);
    std::vector<std::size_t> matches;
    for (std::size_t line = 0, next = 0; line < after.size(); ++line) {
        if (line + tail >= after.size()) {
            next = before.size() - (after.size() - line);
        } else if (std::deque<std::size_t>& same = unused[after[line].body]; line >= head && !same.empty()) {
            next = same.front();
            same.pop_front();
        }
        matches.push_back(std::min(next++, before.size() - 1));
    }
    return matches;
}

/// Each stretch of letters outside ASCII, as it is shown, with its bytes in the file.
using Spellings = std::map<std::string_view, std::string_view>;

void add_spellings(Spellings& spellings, std::string_view shown, std::string_view raw) {
    while (!shown.empty() && !raw.empty()) {
        const std::string_view letters = take_run(shown), bytes = take_run(raw);
        if (!is_ascii(letters[0])) spellings[letters] = bytes;
    }
}

/// What was typed into a stretch of letters: that stretch without the old ones around it.
std::string_view new_letters(std::string_view run, const Spellings& spellings) {
    std::string_view shortest = run;
    for (const auto& [known, bytes] : spellings) {
        if (known.size() >= run.size() || run.size() - known.size() >= shortest.size()) continue;
        if (run.starts_with(known)) shortest = run.substr(known.size());
        if (run.ends_with(known)) shortest = run.substr(0, run.size() - known.size());
    }
    return shortest;
}

}  // namespace

bool is_unknown_encoding(std::string_view bytes) {
    return !is_utf16(bytes) && !bytes.starts_with(utf8_mark) && !is_utf8(bytes);
}

std::string edited_bytes(std::string_view old, std::string_view text, std::string_view name) {
    const std::optional<std::endian> order = utf16_order(old);
    const std::string mark = in_unicode(utf8_mark, order), old_text = utf8_text(std::string(old));
    const std::string cr = in_unicode("\r", order), lf = in_unicode("\n", order);
    std::string bytes = old.starts_with(mark) ? mark : "";
    const std::vector<RawLine> raw = raw_lines(old.substr(bytes.size()), order), before = raw_lines(old_text, {}),
                               after = raw_lines(text, {});
    const std::vector<std::size_t> matches = match_lines(before, after);
    Spellings spellings;
    if (!order) add_spellings(spellings, old_text, old.substr(bytes.size()));

    const bool unknown = is_unknown_encoding(old);
    const auto spell = [&](std::size_t line) {
        Spellings own;  // a file that mixes encodings may spell the same letters in two ways
        if (!order) add_spellings(own, before[matches[line]].body, raw.at(matches[line]).body);
        for (std::string_view rest = after[line].body; !rest.empty();) {
            const std::string_view run = take_run(rest);
            if (spellings.contains(run)) {
                bytes += (own.contains(run) ? own : spellings).at(run);
            } else if (is_ascii(run[0]) || !unknown) {
                bytes += in_unicode(run, order);
            } else {
                throw BadInput(fmt::format(
                    "{} is not saved, because “{}” on line {} cannot be stored in it. The file is not in UTF-8, and "
                    "Gridlens does not know its encoding. Your edits are still here. Take that change back and save "
                    "again, or convert the file to UTF-8 in another editor.",
                    name, new_letters(run, spellings), line + 1));
            }
        }
    };
    for (std::size_t line = 0; line < after.size(); ++line) {
        const RawLine& match = raw.at(matches[line]);
        before[matches[line]].body == after[line].body ? static_cast<void>(bytes += match.body) : spell(line);
        if (after[line].end.empty()) break;
        const std::string_view end = !match.end.empty() ? match.end : raw.size() > 1 ? raw[0].end : lf;
        bytes += end == lf && bytes.ends_with(cr) ? cr : end;  // CR and LF together would be one line end
    }
    return order && utf16_order(bytes) != order ? mark + bytes : bytes;
}

}  // namespace gridlens::document
