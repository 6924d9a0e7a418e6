#include "app/editor/text_buffer.h"

#include <ranges>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/tokens.h"

namespace gridlens::editor {
namespace {

enum class Letter : u8 { Blank, Newline, Name, Sign };

Letter letter_of(char c) {
    if (c == ' ' || c == '\t') return Letter::Blank;
    if (c == '\n') return Letter::Newline;
    return source::is_name_character(c) ? Letter::Name : Letter::Sign;
}

std::size_t next_column(std::size_t column, char c) {
    return column + (c == '\t' ? tab_columns - column % tab_columns : 1);
}

/// Past the letters of one kind, in either direction.
std::size_t past_letters(std::string_view text, std::size_t at, int by, Letter kind) {
    while (by > 0 && at < text.size() && letter_of(text[at]) == kind) ++at;
    while (by < 0 && at > 0 && letter_of(text[at - 1]) == kind) --at;
    return at;
}

std::size_t past_word(std::string_view text, std::size_t from, int by) {
    const std::size_t at = past_letters(text, from, by, Letter::Blank);
    if (at == (by > 0 ? text.size() : 0)) return at;
    const Letter kind = letter_of(text[by > 0 ? at : at - 1]);
    if (kind != Letter::Newline) return past_letters(text, at, by, kind);
    return at != from ? at : by > 0 ? at + 1 : at - 1;
}

/// How many bytes two texts share at their starts, and then at their ends.
std::pair<std::size_t, std::size_t> shared_ends(std::string_view a, std::string_view b) {
    const std::size_t most = std::min(a.size(), b.size());
    std::size_t head = 0, tail = 0;
    while (head < most && a[head] == b[head]) ++head;
    while (head + tail < most && a[a.size() - 1 - tail] == b[b.size() - 1 - tail]) ++tail;
    return {head, tail};
}

}  // namespace

TextBuffer::TextBuffer(std::string text) : text_(std::move(text)) { index_lines(); }

void TextBuffer::index_lines() {
    starts_ = {0};
    for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
        starts_.push_back(at + 1);
}

std::size_t TextBuffer::line_of(std::size_t place) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, place) - starts_.begin()) - 1;
}

std::string_view TextBuffer::line(std::size_t number) const {
    const std::size_t end = number + 1 < starts_.size() ? starts_[number + 1] - 1 : text_.size();
    return std::string_view(text_).substr(starts_[number], end - starts_[number]);
}

std::string_view TextBuffer::indent_of(std::size_t number) const {
    return line(number).substr(0, line(number).find_first_not_of(" \t"));
}

std::string TextBuffer::indent_unit() const {
    for (std::size_t number = 1; number < line_count(); ++number) {
        const std::string_view outer = indent_of(number - 1), inner = indent_of(number);
        const bool opens = trimmed(line(number - 1)).ends_with('{') && outer.find('\t') == std::string_view::npos;
        if (opens && inner.size() > outer.size() && inner.size() - outer.size() <= tab_columns)
            return std::string(inner.substr(outer.size()));
    }
    return "    ";
}

std::size_t TextBuffer::column_of(std::size_t place) const {
    std::size_t column = 0;
    for (std::size_t at = starts_[line_of(place)]; at < place; at = character_end(text_, at))
        column = next_column(column, text_[at]);
    return column;
}

void TextBuffer::place(std::size_t at, bool extend) {
    for (caret_ = std::min(at, text_.size()); caret_ > 0 && is_inside_character(text_, caret_);) --caret_;
    if (!extend) anchor_ = caret_;
    column_.reset();
}

std::size_t TextBuffer::reached(Motion motion, int by) const {
    const std::size_t number = line_of(caret_), start = starts_[number];
    if (motion == Motion::Word) return past_word(text_, caret_, by);
    if (motion == Motion::Character) {
        std::size_t at = by > 0 ? character_end(text_, caret_) : std::max<std::size_t>(caret_, 1) - 1;
        while (at > 0 && is_inside_character(text_, at)) --at;
        return at;
    }
    if (motion == Motion::LineEdge) {
        const std::size_t code = start + indent_of(number).size();
        return by > 0 ? start + line(number).size() : caret_ == code ? start : code;
    }
    const i64 target = static_cast<i64>(number) + by;
    if (motion == Motion::All || target < 0 || target >= std::ssize(starts_)) return by > 0 ? text_.size() : 0;
    const std::size_t end = starts_[target] + line(target).size(), wanted = column_.value_or(column_of(caret_));
    std::size_t at = starts_[target];
    for (std::size_t column = 0; at < end && column < wanted; at = character_end(text_, at))
        column = next_column(column, text_[at]);
    return at;
}

void TextBuffer::move(Motion motion, int by, bool extend) {
    if (motion == Motion::Character && !extend && caret_ != anchor_)
        return place(by > 0 ? selection_end() : selection_start());
    const std::size_t column = column_.value_or(column_of(caret_));
    place(reached(motion, by), extend);
    if (motion == Motion::Line) column_ = column;
}

void TextBuffer::select_word(std::size_t at) {
    place(at);
    const Letter before = caret_ > 0 ? letter_of(text_[caret_ - 1]) : Letter::Newline,
                 after = caret_ < text_.size() ? letter_of(text_[caret_]) : Letter::Newline;
    const Letter kind = before == Letter::Name || after == Letter::Newline ? before : after;
    if (kind == Letter::Newline) return;
    anchor_ = past_letters(text_, caret_, -1, kind);
    caret_ = past_letters(text_, caret_, 1, kind);
}

void TextBuffer::select_line(std::size_t number) {
    place(starts_[number]);
    place(starts_[number] + line(number).size() + 1, true);
}

void TextBuffer::replace(std::size_t from, std::size_t to, std::string_view text) {
    text_.replace(from, to - from, text);
    index_lines();
    place(from + text.size());
}

void TextBuffer::insert(std::string_view text) { replace(selection_start(), selection_end(), text); }

void TextBuffer::type(std::string_view character) {
    const std::size_t number = line_of(selection_start()), start = starts_[number];
    if (character == "}" && selection_start() <= start + indent_of(number).size()) {
        int depth = 1;
        for (const source::Token& token : source::code_tokens({text_.data(), start}) | std::views::reverse) {
            depth += token.text == "}" ? 1 : token.text == "{" ? -1 : 0;
            if (depth > 0) continue;
            // Where a list of parameters runs over several lines, the first of them has the indent.
            std::size_t opener = line_of(token.offset_in(text_));
            while (opener > 0 && trimmed(line(opener - 1)).ends_with(',')) --opener;
            return replace(start, selection_end(), std::string(indent_of(opener)) + '}');
        }
    }
    insert(character);
}

void TextBuffer::erase(Motion motion, int by) {
    if (caret_ == anchor_) anchor_ = reached(motion, by);
    insert({});
}

void TextBuffer::break_line() {
    const std::size_t from = selection_start(), number = line_of(from);
    const std::size_t to = past_letters(text_, selection_end(), 1, Letter::Blank);
    const std::string_view before = line(number).substr(0, from - starts_[number]);
    const std::string outer = '\n' + std::string(indent_of(number).substr(0, before.size()));
    if (trimmed(before).empty()) {  // the blanks go down with the caret, and none are left behind
        const std::string blanks = std::string(before) + text_.substr(selection_end(), to - selection_end());
        return replace(starts_[number], to, '\n' + blanks);
    }
    const bool opens = trimmed(before).ends_with('{');
    const std::string inner = opens ? outer + indent_unit() : outer;
    replace(from, to, opens && text_[to] == '}' ? inner + outer : inner);
    place(from + inner.size());
}

void TextBuffer::indent(int by) {
    const std::string unit = indent_unit();
    const std::size_t first = line_of(selection_start());
    if (by > 0 && first == line_of(selection_end()))
        return insert(unit.substr(column_of(selection_start()) % unit.size()));
    const bool selects = caret_ != anchor_;
    const std::size_t last = line_of(selection_end() - (selects ? 1 : 0));
    const std::size_t from = starts_[first], to = starts_[last] + line(last).size(), from_end = to - caret_;
    std::string lines;
    for (std::size_t number = first; number <= last; ++number) {
        const std::string_view text = line(number);
        const std::size_t dropped = text.starts_with('\t') ? 1 : std::min(indent_of(number).size(), unit.size());
        if (number > first) lines += '\n';
        if (by > 0 && !text.empty()) lines += unit;
        lines += text.substr(by > 0 ? 0 : dropped);
    }
    replace(from, to, lines);
    selects ? static_cast<void>(anchor_ = from) : place(caret_ - std::min(from_end, lines.size()));
}

void TextBuffer::assign(std::string text) {
    std::size_t end = text.size() - shared_ends(text_, text).second;
    while (is_inside_character(text, end)) ++end;
    text_ = std::move(text);
    index_lines();
    place(end);
}

LineMap::LineMap(std::string_view before, std::string_view after) {
    if (before == after) return;
    const auto [head, tail] = shared_ends(before, after);
    const auto lines_in = [](std::string_view text) { return static_cast<u32>(std::ranges::count(text, '\n')); };
    const auto starts_line = [tail](std::string_view text) {
        return text.size() == tail || text[text.size() - tail - 1] == '\n';
    };
    first_changed_ = lines_in(before.substr(0, head)) + 1;
    first_after_ =
        lines_in(before.substr(0, before.size() - tail)) + (starts_line(before) && starts_line(after) ? 1 : 2);
    shift_ = i64{lines_in(after)} - lines_in(before);
}

u32 LineMap::now(u32 line) const {
    return line < first_changed_ ? line : line < first_after_ ? 0 : static_cast<u32>(line + shift_);
}

bool EditGroups::joins(Kind kind, double time) {
    constexpr double longest_pause = 2;
    const Kind last = std::exchange(last_, kind);
    if (time - std::exchange(time_, time) > longest_pause || kind == Kind::Other) return false;
    return kind == last || (kind == Kind::Blank && last == Kind::Word);
}

}  // namespace gridlens::editor
