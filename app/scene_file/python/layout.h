// Lays CUDA code out on the lines that it has in its cell or its Python file, and takes edits of it back there.
#pragma once

#include <span>

#include "app/scene/scene.h"
#include "app/scene_file/python/traced_text.h"

namespace gridlens::scene_file::python {

struct LaidOut {
    TracedText text;         ///< a line with no CUDA is scene::python_line
    scene::Headers headers;  ///< the stretches that `text` includes, as they stand in another cell or out of order
};

/// The lines are those of the cell in which the literal `anchor` stands.
LaidOut laid_out(const TracedText& code, u32 anchor, std::span<const Literal> literals);

/// The cell's text, changed as `edited` changes the laid-out `code`. Edits of letters that are not written in the cell
/// have no effect, so the caller must read the result again and compare. See spelled() for `escapes_quotes`.
std::string with_edits(std::string_view cell, const TracedText& code, std::string_view edited,
                       std::span<const Literal> literals, bool escapes_quotes);

}  // namespace gridlens::scene_file::python
