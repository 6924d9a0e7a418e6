// Lets capture and check take the flags of an nvcc line. The parser cannot read nvcc's spellings, so each such flag is
// first made the value of a hidden option.
#pragma once

#include "app/cli/subcommands.h"
#include "gpu/compile/nvcc_flags.h"

namespace gridlens::cli {

void add_nvcc_options(Parser& parser, compile::BuildFlags& flags);

/// A subcommand's arguments as its parser can read them. They change only if it has the options above. Throws BadInput
/// for a word with one dash that is no flag.
std::vector<std::string> with_nvcc_flags_respelled(std::span<const std::string> words, const Parser& parser);

}  // namespace gridlens::cli
