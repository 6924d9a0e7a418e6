// PTX text to a Module.
#pragma once

#include <string_view>

#include "gpu/ptx/module.h"

namespace gridlens::ptx {

/// `user_file_name` is the last path component of the `.file` entry that becomes Module::user_file.
/// Throws Unsupported, with the line of PTX, for text that it cannot read.
Module parse(std::string_view text, std::string_view user_file_name = {});

}  // namespace gridlens::ptx
