// Text with a caret and a selection, and what keys do to them. Places are byte offsets, between UTF-8 characters.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::editor {

inline constexpr std::size_t tab_columns = 4;

enum class Motion : u8 { Character, Word, Line, LineEdge, All };

class TextBuffer {
public:
    explicit TextBuffer(std::string text = {});

    const std::string& text() const { return text_; }
    std::size_t caret() const { return caret_; }
    std::size_t selection_start() const { return std::min(caret_, anchor_); }
    std::size_t selection_end() const { return std::max(caret_, anchor_); }
    std::string selected() const { return text_.substr(selection_start(), selection_end() - selection_start()); }

    // Lines count from 0. Text that ends in a newline has an empty line after it.
    std::size_t line_count() const { return starts_.size(); }
    std::size_t line_of(std::size_t place) const;
    std::size_t line_start(std::size_t number) const { return starts_[number]; }
    std::string_view line(std::size_t number) const;

    /// With `extend`, the selection's other end stays.
    void place(std::size_t at, bool extend = false);
    /// `by` is negative for backwards. Only lines go by more than one.
    void move(Motion motion, int by, bool extend = false);
    void select_word(std::size_t at);
    void select_line(std::size_t number);

    /// Puts the text in place of the selection.
    void insert(std::string_view text);
    /// As insert(), but a `}` that begins a line goes under the line of its `{`.
    void type(std::string_view character);
    /// Erases the selection, or else as far as the caret would move.
    void erase(Motion motion, int by);
    /// Starts a new line, indented as the code before it suggests.
    void break_line();
    /// Tab, or with -1 Shift+Tab. The lines of a selection are shifted.
    void indent(int by);
    /// Takes text that was changed elsewhere, with the caret at the end of the difference.
    void assign(std::string text);

private:
    std::size_t reached(Motion motion, int by) const;
    std::size_t column_of(std::size_t place) const;
    std::string_view indent_of(std::size_t number) const;
    std::string indent_unit() const;
    void replace(std::size_t from, std::size_t to, std::string_view text);
    void index_lines();

    std::string text_;
    std::vector<std::size_t> starts_;
    std::size_t caret_ = 0, anchor_ = 0;
    std::optional<std::size_t> column_;  ///< the column that the caret returns to after passing shorter lines
};

/// Follows lines, numbered from 1, from one version of a text to another.
class LineMap {
public:
    LineMap(std::string_view before, std::string_view after);
    /// 0 for a line that has been changed.
    u32 now(u32 line) const;

private:
    u32 first_changed_ = ~0U, first_after_ = ~0U;
    i64 shift_ = 0;
};

/// Which edits undo together: a word with the blanks after it, or a run of deletions.
class EditGroups {
public:
    enum class Kind : u8 { Word, Blank, Deletion, Other };

    /// Notes an edit, at a time in seconds, and says whether it belongs with the one before.
    bool joins(Kind kind, double time);
    void end() { last_ = Kind::Other; }

private:
    Kind last_ = Kind::Other;
    double time_ = 0;
};

}  // namespace gridlens::editor
