// Follows an expression in host code back through the variables and macros that it names.
#pragma once

#include <optional>

#include "app/scene/expression.h"
#include "gpu/source/directives.h"
#include "gpu/source/expression.h"

namespace gridlens::guess {

struct HostValue {
    std::string key;        ///< equal for two expressions that the host works out in the same way
    std::string text;       ///< a scene's expression over the bound names; empty if the value depends on anything else
    bool compound = false;  ///< the value is the result of arithmetic
    int level = 20;         ///< how tightly the text's outermost operator binds

    std::optional<i64> number() const;
};

/// The code must outlive this.
class HostValues {
public:
    explicit HostValues(std::string_view code);

    source::Tokens tokens() const { return tokens_; }

    /// From now on, the value with this key is called `name`. An empty name makes it unknown.
    void bind(const std::string& key, std::string name) { bound_[key] = std::move(name); }
    bool is_bound(const std::string& key) const { return bound_.contains(key); }

    /// The value that `expression`, a part of tokens(), has where it stands. With an `axis`, the expression is a dim3.
    HostValue value_of(source::Tokens expression, std::optional<int> axis = {});

    /// The places of the braces that are open at `place`, the innermost first.
    std::vector<std::size_t> open_braces(std::size_t place) const;

private:
    struct Assignment {
        std::size_t place = 0;  ///< of the name
        source::Tokens value;   ///< `256`, or `block(16, 16)` for a dim3 with a constructor
        bool real = false;      ///< the variable is a float or a double
    };

    std::optional<Assignment> assignment_of(std::string_view name, std::size_t place) const;
    bool changes(std::string_view name, std::size_t assigned, std::size_t place) const;
    HostValue follow(source::Tokens expression, std::size_t place, std::optional<int> axis);
    HostValue follow(const source::Node& node, std::size_t place, std::optional<int> axis = {});
    HostValue follow_name(const std::string& name, std::size_t place, std::optional<int> axis);
    HostValue follow_call(const source::Node& call, std::size_t place);
    HostValue follow_number(const source::Node& node, std::size_t place);

    std::vector<source::Token> tokens_;
    std::vector<source::Directive> directives_;
    scene::Values constants_;
    std::map<std::string, std::string> bound_;
    int steps_left_ = 0;  ///< bounds the work on macros that name each other
};

}  // namespace gridlens::guess
