// The pieces of CUDA code in a notebook or a Python file, its parts. No Python is run.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene_file {

/// Whether the extension is .py or .ipynb.
bool has_parts(const std::filesystem::path& path);

/// It holds nothing of the file but CUDA code.
struct Part {
    std::string name;        ///< for messages: "sums.ipynb, cell 3"
    std::string code;        ///< each line has the number that it has in its cell, or in the Python file
    scene::Headers headers;  ///< what the code includes from elsewhere in the file
    scene::FilePart place;
    bool has_kernel = false;
    bool is_program = false;                    ///< it has a main()
    std::map<std::string, std::string> linked;  ///< by name, the other cells that the notebook builds it with
};

/// The parts in the text of the file `name`, in order. Strings may be imported from modules in `folder`. Throws
/// BadInput if there is none, or Unsupported if the kernels are written in Python.
std::vector<Part> parts_of(std::string_view text, const std::string& name, const std::filesystem::path& folder = {});

/// Reads the file. Throws as read_text_file() and parts_of().
std::vector<Part> parts_in(const std::filesystem::path& file);

/// The scene with the part's code, headers and name.
scene::Scene with_part(const scene::Scene& scene, const Part& part);

/// The part with this number, from 1. With 0, the first that has a kernel. Throws BadInput.
const Part& part_numbered(const std::vector<Part>& parts, u32 number);

/// As part_numbered(), but 0 means the file's one whole program.
const Part& program_numbered(const std::vector<Part>& parts, u32 number);

/// The text of the file `path`, changed only where `code` differs from that part's. Throws BadInput if the result would
/// not give that code.
std::string with_part_edited(std::string_view text, const std::filesystem::path& path, u32 number,
                             std::string_view code);

/// Throws Unsupported if the text is Python whose kernels are Numba's or Triton's.
void refuse_python_kernels(std::string_view text, const std::string& name);

}  // namespace gridlens::scene_file
