// An expression with one thread's values in place of its names.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpu/explain/arithmetic.h"
#include "gpu/explain/explain.h"

namespace gridlens::explain {

/// What holds just before one clause runs. A name that is not here stays a name.
struct KnownValues {
    const LaunchShape& shape;
    ThreadPlace place;
    const std::map<std::string_view, std::string_view>& constants;
    std::map<std::string, VariableValue> variables;
    std::vector<Access> accesses;         ///< of this clause and those that the trace cannot tell from it
    std::map<std::string, int> mentions;  ///< by array: how many places in those clauses reach into it
    /// What each call of a shuffle gave, by source::Node::at. Empty unless calls and shuffles pair off.
    std::map<std::size_t, Shuffled> shuffles;

    /// The lookup for check_value(). This object must outlive it.
    Lookup lookup() const;
};

/// Whether the node calls __shfl_sync() or one of its kin, or the like member of a cooperative group.
bool is_shuffle(const source::Node& node);

/// Appends what a shuffle gave, and from where: "26 (v of lane 13)". `name` may be empty. With `after_sign`, a negative
/// value is put in parentheses.
void print_shuffled(const Shuffled& shuffled, std::string_view name, bool after_sign, std::vector<Piece>& pieces);

/// Where a pointer or an array's name leads.
struct PointerTarget {
    std::string array;
    i64 offset = 0;
};

/// The name at the bottom of `v.x`, `p[i].x`, `tile[y][x]` or `*(p + 1)`; null if there is none.
const source::Node* root_of(const source::Node& node);

PointerTarget target_of(const source::Node& name, const KnownValues& known);

/// Appends the expression. If `known` is null, it reads as in the source.
void print(const source::Node& node, const KnownValues* known, std::vector<Piece>& pieces);

/// Appends the left side of an assignment. Its subscripts get values, but its name stays.
void print_place(const source::Node& node, const KnownValues* known, std::vector<Piece>& pieces);

void append(std::vector<Piece>& pieces, std::string_view text, Role role = Role::Plain);

}  // namespace gridlens::explain
