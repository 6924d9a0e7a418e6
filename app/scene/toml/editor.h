// Changes to a TOML text that leave the rest as it is written, and lose no comment.
//
// The changes replace the source regions that toml++ reports. toml11 4.4, which writes comments back, was tried: it
// loses those between blank lines, after a table's last key, before a closing bracket and at the end of the file, moves
// the others, and reorders tables.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "app/scene/toml/reader.h"

namespace gridlens::scene {

/// A key, and its value as TOML.
using TomlEntry = std::pair<std::string, std::string>;
using TomlEntries = std::vector<TomlEntry>;

/// A line for each entry.
std::string entries_text(const TomlEntries& entries);

/// "{ a = 1, b = 2 }"
std::string inline_table_text(const TomlEntries& entries);

/// A blank line, the header and the entries. Empty if there are no entries.
std::string table_text(std::string_view header, const TomlEntries& entries);

/// Every Field that an editor is given must come from its root(). Changes take effect in text(), and must not overlap.
class TomlEditor {
public:
    /// The arguments are those of parse_toml().
    TomlEditor(std::string text, const std::string& name, std::string what);

    const Field& root() const { return root_; }

    /// Whether the field is a table under a header, and no further header or dotted key adds to it.
    bool is_plain_table(const Field& field) const;

    void set_key(const Field& field, const std::string& key);

    /// The comments inside the old value move above its line.
    void set_value(const Field& field, std::string value);

    /// Removes an entry of a table that is not inline, or one table of an [[array]]. Its comments stay.
    void remove(const Field& field);

    /// Adds whole lines above the first line of `field`, or below its last.
    void insert_before(const Field& field, std::string lines);
    void insert_after(const Field& field, std::string lines);
    void append(std::string lines);

    /// Makes the root, or a plain table, have the entries `after` in place of `before`. An entry that both have stays
    /// as it is written. A new key in the position of one that goes takes over its line.
    void update(const Field& table, const TomlEntries& before, const TomlEntries& after);

    std::string text() const;

private:
    struct Change {
        std::size_t begin = 0, end = 0;  ///< the bytes that are replaced
        std::string text;
        bool follows_line = false;  ///< the text belongs with the line before it, so no other insertion comes between
    };

    std::size_t offset_of(TextPosition position) const;
    std::size_t line_start(u32 line) const;
    void insert_below(u32 line, std::string lines);
    std::string comments_between(std::size_t begin, std::size_t end) const;

    std::string text_;
    Field root_;
    std::vector<std::size_t> line_starts_;
    std::vector<Change> changes_;
};

}  // namespace gridlens::scene
