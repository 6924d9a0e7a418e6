#pragma once

#include <map>
#include <string_view>

namespace gridlens::capture {

/// The files of gpu/capture/standin/include, by the names under which a program includes them.
const std::map<std::string_view, std::string_view>& standin_headers();

}  // namespace gridlens::capture
