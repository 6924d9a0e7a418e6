// Cells that hold CUDA code in place of Python, under a line such as `%%writefile add.cu` or `%%cuda`.
#pragma once

#include <optional>

#include "app/scene_file/python/traced_text.h"

namespace gridlens::scene_file::python {

struct CudaCell {
    TracedText code;
    u32 literal = 0;
    std::string file;      ///< the name that the cell is written to; empty for none
    std::string group;     ///< nvcc4jupyter builds the files of a group together
    bool appends = false;  ///< to the file, as `%%writefile -a` does
};

/// None for a cell of Python, or of another language. The body is added to `literals`.
std::optional<CudaCell> cuda_cell_of(std::string_view text, std::size_t cell, std::vector<Literal>& literals);

/// The CUDA cells that Colab has turned into comments of a Python file.
std::vector<CudaCell> commented_cells_in(std::string_view text, std::size_t cell, std::vector<Literal>& literals);

/// The words of a command line, without their quotes.
std::vector<std::string> words_in(std::string_view line);

}  // namespace gridlens::scene_file::python
