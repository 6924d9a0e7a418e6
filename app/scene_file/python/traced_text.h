// Text that knows where each of its letters stands in a notebook's cell or a Python file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::scene_file::python {

/// A stretch of a cell in which text is spelled in one way.
struct Literal {
    enum class Kind : u8 {
        String,
        CellBody,  ///< the lines below a `%%` line
        Comments,  ///< such lines behind "# ", as Colab writes them into a Python file
    };
    static constexpr std::size_t other_module = SIZE_MAX;

    Kind kind = Kind::String;
    std::size_t cell = 0;  ///< its place among the code cells; `other_module` in an imported file
    std::string name;      ///< of the variable that it is assigned to, if any
    std::string quote;     ///< one character or three
    bool is_raw = false, is_bytes = false;
};

/// One byte of text.
struct Letter {
    static constexpr u32 no_literal = ~u32{0};

    char value = 0;
    bool doubles_braces = false, doubles_percent = false;  ///< the text went through format() or through %
    u32 literal = no_literal;  ///< none for what Python or Gridlens put in, which the fields below do not describe
    u32 line = 0;              ///< of the cell, from 1
    u32 begin = 0, end = 0;    ///< the bytes of the cell that spell it

    bool is_written() const { return literal != no_literal; }
};

using TracedText = std::vector<Letter>;

/// This letter ends a line unless the line is empty or ends there anyway. It is in no text otherwise.
inline constexpr char soft_break = '\r';

inline void append(TracedText& text, std::string_view unwritten) {
    for (const char value : unwritten) text.push_back({value});
}

inline std::string plain_text(const TracedText& text) {
    std::string plain;
    for (const Letter& letter : text) plain += letter.value == soft_break ? '\n' : letter.value;
    return plain;
}

}  // namespace gridlens::scene_file::python
