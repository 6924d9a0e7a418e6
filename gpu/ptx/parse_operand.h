// Parses PTX's numbers, operands and declarations of variables. Each function takes its rule's tokens, or throws.
#pragma once

#include <vector>

#include "gpu/ptx/lexer.h"
#include "gpu/ptx/module.h"

namespace gridlens::ptx {

/// A plain number, without sign or operators.
u64 parse_count(Lexer& in);

/// "+8", "+-4" or "-4" after a name; 0 where there is none.
i64 parse_offset(Lexer& in);

/// An integer expression.
i64 parse_integer(Lexer& in);

Operand parse_operand(Lexer& in);

/// A list in parentheses, as `call` takes.
Operand parse_list(Lexer& in);

bool at_variable(const Lexer& in);

/// The declaration of one name, as in a parameter list.
Variable parse_parameter(Lexer& in);

/// The declaration of one or more names, and its semicolon.
std::vector<Variable> parse_variables(Lexer& in);

}  // namespace gridlens::ptx
