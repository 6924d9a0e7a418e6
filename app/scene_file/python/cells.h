// The code cells of a Jupyter notebook, and the notebook with one of them changed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpu/base/numbers.h"

namespace gridlens::scene_file::python {

struct Cell {
    u32 number = 0;  ///< among all the notebook's cells, from 1; 0 for a Python file, which counts as one cell
    std::string text;
    std::string_view json;  ///< the value of the cell's "source", in the notebook's text
};

/// `name` is for messages. Throws BadInput if the text is no notebook.
std::vector<Cell> cells_of(std::string_view notebook, const std::string& name);

/// The notebook with other text in one of its cells. Nothing else changes, and nor do the cell's other lines.
std::string with_cell_text(std::string_view notebook, const Cell& cell, std::string_view text);

}  // namespace gridlens::scene_file::python
