// A source file's statements, and which may follow which. nvcc gives one location to all that shares a line, so
// only this can say which part of `if (i < n) c[i] = 0;` a thread ran.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "gpu/source/expression.h"

namespace gridlens::source {

/// The smallest piece that gets a line of explanation. A `for` header is at least three; `int a = 1, b = 2;` is two.
struct Clause {
    enum class Kind : u8 {
        Action,  ///< an expression, or a declarator as an assignment
        Check,   ///< the condition of an `if` or a loop
        Jump,    ///< return, break, continue or goto
        Fork,    ///< a `switch` or a range `for`: the trace does not say which way it went
    };
    Kind kind = Kind::Action;
    Tokens tokens;
    std::string_view keyword;        ///< of a Jump or a `switch`
    std::optional<Node> expression;  ///< none if there is none, or it could not be read
    bool declares = false;
    bool declares_reference = false;
    std::vector<std::size_t> next;             ///< after a Check, where it holds
    std::vector<std::size_t> otherwise;        ///< after a Check that does not
    std::size_t loop_begin = 0, loop_end = 0;  ///< for a loop's Check: the clauses that repeat

    bool is_loop() const { return loop_end != 0; }
    u32 line() const { return tokens.front().line; }
};

/// Neighbouring clauses that share lines, so that a trace cannot tell them apart by line.
struct LineGroup {
    std::size_t begin = 0, end = 0;  ///< its clauses
    u32 first_line = 0, last_line = 0;
    std::size_t function = 0;
};

/// Names that stand for one number all through the file: `#define TILE 16`, `constexpr int N = 8;`.
using Constants = std::map<std::string_view, std::string_view>;

/// An outline points into the source, which must outlive it.
struct Outline {
    std::vector<Token> tokens;
    Constants constants;
    std::vector<Clause> clauses;    ///< in the order of the source
    std::vector<LineGroup> groups;  ///< in the order of the source

    /// Null for a line without a statement.
    const LineGroup* group_at(u32 line) const;
};

Outline outline_of(std::string_view source);

}  // namespace gridlens::source
