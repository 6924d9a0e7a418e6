// As much of Python's syntax as it takes to find strings. Any text is taken, and nothing fails.
#pragma once

#include "app/scene_file/python/traced_text.h"
#include "gpu/source/tokens.h"

namespace gridlens::scene_file::python {

/// The tokens outside comments and outside IPython's lines, which start with ! or %. Each statement ends with a ";".
/// A Quoted token has its prefix and its quotes.
std::vector<source::Token> python_tokens(std::string_view cell);

struct PythonString {
    Literal literal;  ///< without its cell and name
    bool is_formatted = false;
    TracedText letters;
};

/// What a Quoted token of `cell` stands for. Its letters get the number `literal`.
PythonString read_string(const source::Token& token, std::string_view cell, u32 literal);

/// How `text` is written in a literal, next to a letter of it. Some quotes need no backslash, unless `escapes_quotes`.
std::string spelled(std::string_view text, const Literal& literal, const Letter& neighbour, bool escapes_quotes);

}  // namespace gridlens::scene_file::python
