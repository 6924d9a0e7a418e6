// The top-level declarations of a source: which names each one defines, and which it needs. They are judged by their
// tokens alone, so the result must be checked with a compiler.
#pragma once

#include <set>

#include "gpu/source/tokens.h"

namespace gridlens::source {

using NameSet = std::set<std::string_view>;

struct Declaration {
    Tokens tokens;
    /// Other declarations need it without naming it: it opens or closes a namespace, or it is `using namespace`.
    bool is_structure = false;
};

/// The end of the statement, definition or line of prose that starts at `begin`.
std::size_t piece_end(Tokens tokens, std::size_t begin);

/// `tokens` have no preprocessor lines. Each declaration in a namespace is one of its own.
std::vector<Declaration> declarations_in(Tokens tokens);

/// The names by which device code can use the declaration. A host function or a host variable has none.
/// Any of `macros` may stand for `__device__`.
NameSet device_names(Tokens declaration, const NameSet& macros);

/// The names that the declaration takes from elsewhere: not its parameters, its locals or the fields that it reads.
NameSet needed_names(Tokens declaration, const NameSet& macros);

}  // namespace gridlens::source
