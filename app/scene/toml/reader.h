// Typed values out of a TOML document, and strings for one.
// Whatever is wrong throws BadInput with the file, the line and the key.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::scene {

inline constexpr std::size_t most_items = 10000;  ///< of any array or table: launches, pins

/// Lines and columns count from 1, and columns count characters.
struct TextPosition {
    u32 line = 0, column = 0;
};

struct TextRegion {
    TextPosition begin, end;  ///< `end` is past the last character
};

/// A value, and the key that it stands under. A field keeps its document alive.
class Field {
public:
    enum class Kind : u8 { Integer, Real, Boolean, Text, Array, InlineTable, Table, DateOrTime };

    Kind kind() const;
    /// Where the value stands. For a Table, only the beginning is of use: its header or its first dotted key.
    TextRegion region() const;
    TextRegion key_region() const { return key_region_; }
    /// This field under another name in messages.
    Field called(std::string what) const { return {node_, std::move(what), key_region_}; }

    const std::string& key() const { return key_; }
    /// "add.toml:12"
    std::string place() const;
    [[noreturn]] void fail(std::string_view what) const;

    i64 integer(i64 least = std::numeric_limits<i64>::min(), i64 most = std::numeric_limits<i64>::max()) const;
    double real() const;
    bool boolean() const;
    std::string text() const;
    /// The position of the text among `words`.
    std::size_t choice(std::span<const std::string_view> words) const;

    /// An array's items, up to Gridlens's limit. Any other value counts as an array of one.
    std::vector<Field> items(std::size_t least = 0, std::size_t most = SIZE_MAX) const;

    /// A table's entries, in the order of the file. Throws Unsupported past the limit.
    std::vector<Field> entries(std::size_t limit = most_items) const;
    void allow_only(const std::vector<std::string>& keys) const;
    std::optional<Field> find(std::string_view key) const;
    Field at(std::string_view key) const;

private:
    friend Field parse_toml(std::string_view text, const std::string& name, std::string what);
    struct Library;

    Field(std::shared_ptr<const void> node, std::string key, TextRegion key_region)
        : node_(std::move(node)), key_(std::move(key)), key_region_(key_region) {}
    void check_limit(std::size_t count, std::size_t most) const;

    std::shared_ptr<const void> node_;  ///< a toml::node: only reader.cpp compiles the library
    std::string key_;
    TextRegion key_region_;
};

/// The document's root table. Messages call the file `name`, and the table `what`: "the scene".
Field parse_toml(std::string_view text, const std::string& name, std::string what);

/// The place after the TOML string or comment that starts at `at`.
std::size_t past_string_or_comment(std::string_view text, std::size_t at);

/// `text` as a TOML string on one line.
std::string toml_string(std::string_view text);

/// `text` as a TOML string, over several lines where it can be.
std::string block_string(const std::string& text);

/// `key`, in quotes if it needs them.
std::string toml_key(const std::string& key);

}  // namespace gridlens::scene
