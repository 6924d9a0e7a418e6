// Typed values out of a TOML document. Whatever is wrong throws BadInput with the file, the line and the key.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/scene/limits.h"
#include "app/scene/toml_library.h"
#include "gpu/base/numbers.h"

namespace gridlens::scene {

toml::table parse_toml(std::string_view text, const std::string& name);

/// A value, and the key that it stands under.
class Field {
public:
    Field(const toml::node& node, std::string key) : node_(&node), key_(std::move(key)) {}

    const toml::node& node() const { return *node_; }
    const std::string& key() const { return key_; }
    /// "add.toml:12"
    std::string place() const;
    [[noreturn]] void fail(std::string_view what) const;

    i64 integer(i64 least = std::numeric_limits<i64>::min(), i64 most = std::numeric_limits<i64>::max()) const;
    double real() const;
    bool boolean() const;
    std::string text() const;
    /// The position of its text among `words`.
    std::size_t choice(std::span<const std::string_view> words) const;

    /// An array's items, up to Gridlens's limit. Any other value counts as an array of one.
    std::vector<Field> items(std::size_t least = 0, std::size_t most = SIZE_MAX) const;

    /// A table's entries, in the order of the file. Throws Unsupported past the limit.
    std::vector<Field> entries(std::size_t limit = most_items) const;
    void allow_only(const std::vector<std::string>& keys) const;
    std::optional<Field> find(std::string_view key) const;
    Field at(std::string_view key) const;

private:
    const toml::table& table() const;
    void check_limit(std::size_t count, std::size_t most) const;

    const toml::node* node_;
    std::string key_;
};

}  // namespace gridlens::scene
