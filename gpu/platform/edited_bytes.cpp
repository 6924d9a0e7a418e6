#include "gpu/platform/edited_bytes.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <set>

#include "gpu/base/error.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/text_encoding.h"

namespace gridlens {
namespace {

/// For each new line, the old line that it is; or else the old line in whose place it stands.
std::vector<std::size_t> match_lines(const std::vector<RawLine>& before, const std::vector<RawLine>& after) {
    const auto equal_lines = [](const auto& a, const auto& b) -> std::size_t {
        return std::ranges::mismatch(a, b, {}, &RawLine::body, &RawLine::body).in1 - a.begin();
    };
    const std::size_t head = equal_lines(before, after), rest = std::min(before.size(), after.size()) - head;
    const std::size_t tail = std::min(equal_lines(std::views::reverse(before), std::views::reverse(after)), rest);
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

/// The stretches of characters beyond ASCII.
std::vector<std::string_view> foreign_runs(std::string_view text) {
    std::vector<std::string_view> runs;
    for (auto at = text.begin(); (at = std::find_if_not(at, text.end(), is_ascii)) != text.end();
         at = runs.back().end())
        runs.emplace_back(at, std::find_if(at, text.end(), is_ascii));
    return runs;
}

/// What was typed into a stretch of letters: that stretch without the old ones around it.
std::string_view new_letters(std::string_view run, const std::set<std::string_view>& old_runs) {
    std::string_view shortest = run;
    for (const std::string_view known : old_runs) {
        if (known.size() >= run.size() || run.size() - known.size() >= shortest.size()) continue;
        if (run.starts_with(known)) shortest = run.substr(known.size());
        if (run.ends_with(known)) shortest = run.substr(0, run.size() - known.size());
    }
    return shortest;
}

}  // namespace

std::string edited_bytes(std::string_view old, std::string_view text, std::string_view name) {
    const Encoding encoding = encoding_of(old);
    const auto in_unicode = [&encoding](std::string_view part) {
        return encode_text(part, encoding.kind == Encoding::Kind::Utf16 ? encoding : Encoding()).value_or("");
    };
    const std::string mark = in_unicode(utf8_mark), cr = in_unicode("\r"), lf = in_unicode("\n");
    const std::string old_text = decode_as(old, encoding);
    std::string bytes = old.starts_with(mark) ? mark : "";
    const std::vector<RawLine> raw = raw_lines(old.substr(bytes.size()), cr, lf), before = raw_lines(old_text),
                               after = raw_lines(text);
    const std::vector<std::size_t> matches = match_lines(before, after);
    std::set<std::string_view> old_runs;
    for (const std::string_view run : foreign_runs(old_text)) old_runs.insert(run);

    const auto encode_line = [&](std::size_t line) {
        const std::string_view typed = after[line].body, was = raw.at(matches[line]).body;
        const bool stays_utf8 = encoding.is_assumed() && is_utf8(was) && !foreign_runs(was).empty();
        if (encoding.kind == Encoding::Kind::Utf8 || stays_utf8) return std::string(typed);
        std::string encoded;
        std::string_view rest = typed;
        for (const std::string_view run : foreign_runs(typed)) {
            const std::optional<std::string> letters = encode_text(run, encoding);
            if (!letters || (encoding.is_assumed() && !old_runs.contains(run))) {
                throw BadInput(fmt::format(
                    "{} is not saved, because “{}” on line {} cannot be stored in it. The file is not in UTF-8, and "
                    "{}. Your edits are still here. Take that change back and save again, or convert the file to UTF-8 "
                    "in another editor.",
                    name, new_letters(run, old_runs), line + 1,
                    encoding.is_assumed() ? "Gridlens does not know its encoding" : "its encoding lacks a letter"));
            }
            encoded += in_unicode({rest.begin(), run.begin()}) + *letters;
            rest = {run.end(), typed.end()};
        }
        return encoded + in_unicode(rest);
    };
    for (std::size_t line = 0; line < after.size(); ++line) {
        const RawLine& match = raw.at(matches[line]);
        bytes += before[matches[line]].body == after[line].body ? std::string(match.body) : encode_line(line);
        if (after[line].end.empty()) break;
        const std::string_view end = !match.end.empty() ? match.end : raw.size() > 1 ? raw[0].end : lf;
        bytes += end == lf && bytes.ends_with(cr) ? cr : end;  // CR and LF together would be one line end
    }
    // UTF-16 without a mark is known only by its first characters.
    const bool needs_mark =
        encoding.kind == Encoding::Kind::Utf16 && std::string_view(encoding_of(bytes).name) != encoding.name;
    return needs_mark ? mark + bytes : bytes;
}

std::string with_true_letters(std::string_view text, std::string_view old) {
    const Encoding encoding = encoding_of(old), shown = {Encoding::Kind::Unknown, "CP1252"};
    if (encoding.kind != Encoding::Kind::Recognised) return std::string(text);
    const auto is_old = [old](std::string_view run) { return old.find(run) != std::string_view::npos; };
    std::string result;
    for (const auto& [line, end] : raw_lines(text)) {
        std::string bytes;  // with "\r", which no line has, for a letter that Windows-1252 lacks
        for (const char32_t letter : decode_utf8(line)) bytes += encode_text(encode_utf8(letter), shown).value_or("\r");
        const bool is_misread =
            bytes.find('\r') == std::string::npos && std::ranges::all_of(foreign_runs(bytes), is_old);
        result.append(is_misread ? decode_as(bytes, encoding) : line).append(end);
    }
    return result;
}

}  // namespace gridlens
