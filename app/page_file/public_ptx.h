// PTX as a page holds it. What nvcc writes names the folders that it was compiled in, and has every function of the
// source with the names of its variables.
#pragma once

#include <set>
#include <span>

#include "app/page_file/path_filter.h"
#include "gpu/ptx/module.h"

namespace gridlens::page_file {

/// Takes the paths out of the module's list of files, its DWARF, and the strings that __FILE__ gave. Every variable and
/// every section keeps its size.
void remove_paths(ptx::Module& module, const PathFilter& filter);

/// The bytes of one of the module's variables without the paths of its files, and with zeros after them to keep the
/// size.
std::string without_paths_of_files(std::string_view bytes, const ptx::Module& module, const PathFilter& filter);

/// Removes each function that none of `kernels` can call, and blanks its name and those of its variables in the DWARF.
/// The modules are linked with each other. Their variables stay, because a capture counts them.
void keep_kernels(std::span<ptx::Module> modules, const std::set<std::string>& kernels);

/// The module as text for the simulator, with its DWARF. ptxas takes it only if it has none.
std::string text_with_dwarf(const ptx::Module& module);

}  // namespace gridlens::page_file
