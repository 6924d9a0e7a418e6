// Takes edits of laid-out code back into its cell.
#include <algorithm>
#include <functional>
#include <map>

#include "app/scene/fragment.h"
#include "app/scene_file/python/layout.h"
#include "app/scene_file/python/python_tokens.h"
#include "gpu/base/utf8.h"

namespace gridlens::scene_file::python {
namespace {

/// A stretch of the old text, and what takes its place.
struct Change {
    std::string_view before, after;
};

/// Each has its line end, and the last is empty.
std::vector<std::string_view> whole_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    for (; !text.empty(); text.remove_prefix(lines.back().size()))
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    lines.push_back(text);
    return lines;
}

/// The change without the characters that stay at its ends.
Change narrowed(Change change) {
    auto& [before, after] = change;
    if (before.find(scene::python_line) != std::string_view::npos) return change;  // none of that line can stay
    auto head = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
    while (head > 0 && is_inside_character(before, head)) --head;
    before.remove_prefix(head);
    after.remove_prefix(head);
    auto tail = static_cast<std::size_t>(
        std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin());
    while (tail > 0 && is_inside_character(before, before.size() - tail)) --tail;
    return {before.substr(0, before.size() - tail), after.substr(0, after.size() - tail)};
}

/// Where the texts agree again after a difference: how many lines to pass in each, the fewest first.
std::pair<std::size_t, std::size_t> lines_to_agreement(std::span<const std::string_view> a,
                                                       std::span<const std::string_view> b) {
    for (std::size_t total = 1;; ++total) {
        for (std::size_t i = total < b.size() ? 0 : total - b.size() + 1; i <= total && i < a.size(); ++i) {
            // A blank line or a lone brace is too weak a sign.
            if (a[i] == b[total - i] && (a[i].empty() || a[i].find_first_not_of(" \t\n{}") != std::string_view::npos))
                return {i, total - i};
        }
    }
}

std::vector<Change> changes_between(std::string_view before, std::string_view after) {
    const std::vector<std::string_view> old_lines = whole_lines(before), new_lines = whole_lines(after);
    std::vector<Change> changes;
    for (std::span a = old_lines, b = new_lines; a.size() > 1 || b.size() > 1;) {
        const auto [gone, come] = a[0] == b[0] ? std::pair<std::size_t, std::size_t>(1, 1) : lines_to_agreement(a, b);
        for (std::size_t line = 0; gone == come && line < gone; ++line) {
            if (a[line] != b[line]) changes.push_back(narrowed({a[line], b[line]}));
        }
        if (gone != come)
            changes.push_back(narrowed({{a[0].begin(), a[gone].begin()}, {b[0].begin(), b[come].begin()}}));
        a = a.subspan(gone);
        b = b.subspan(come);
    }
    return changes;
}

std::string without_python_lines(std::string_view text) {
    std::string result;
    for (const std::string_view line : whole_lines(text)) {
        if (line != std::string(scene::python_line) + '\n') result += line;
    }
    return result;
}

}  // namespace

std::string with_edits(std::string_view cell, const TracedText& code, std::string_view edited,
                       std::span<const Literal> literals, bool escapes_quotes) {
    const std::string plain = plain_text(code);
    std::vector<bool> is_deleted(cell.size());
    std::map<std::size_t, std::string> inserted;  // by the byte of the cell that they go in front of
    for (const Change& change : changes_between(plain, edited)) {
        const auto first = code.begin() + (change.before.data() - plain.data()),
                   last = first + std::ssize(change.before);
        for (const Letter& letter : std::span(first, last))
            std::fill(is_deleted.begin() + letter.begin, is_deleted.begin() + letter.end, true);
        // The new text goes where the old was, or else after the letter before it, or else next to the nearest one.
        std::string text = without_python_lines(change.after);
        const auto next = std::find_if(first, code.end(), std::mem_fn(&Letter::is_written));
        const auto previous = std::find_if(std::reverse_iterator(first), code.rend(), std::mem_fn(&Letter::is_written));
        const bool is_adjacent = previous != code.rend() && previous.base() == first;
        const bool follows = next == code.end() || (next >= last && is_adjacent);
        if (follows && previous == code.rend()) continue;
        if (follows && previous->value != '\n' && first[-1].value == '\n' && text.ends_with('\n'))
            std::ranges::rotate(text, text.end() - 1);
        const Letter& neighbour = follows ? *previous : *next;
        inserted[follows ? neighbour.end : neighbour.begin] +=
            spelled(text, literals[neighbour.literal], neighbour, escapes_quotes);
    }
    std::string result;
    for (std::size_t at = 0; at <= cell.size(); ++at) {
        if (const auto found = inserted.find(at); found != inserted.end()) result += found->second;
        if (at < cell.size() && !is_deleted[at]) result += cell[at];
    }
    return result;
}

}  // namespace gridlens::scene_file::python
