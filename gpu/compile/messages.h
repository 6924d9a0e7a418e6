// The places that the lines of nvcc's messages name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/base/numbers.h"

namespace gridlens::compile {

struct ErrorLine {
    std::string file;
    u32 line = 0;
    std::string text;
};

/// None if this line of the messages is no error.
std::optional<ErrorLine> error_in(std::string_view message);

/// The #include through which the preprocessor came to an error, if this line names one. It has no text.
std::optional<ErrorLine> includer_in(std::string_view message);

}  // namespace gridlens::compile
