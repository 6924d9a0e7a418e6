// Where Gridlens writes when the home folder is missing or read-only.
#pragma once

#include <filesystem>

namespace gridlens {

/// A folder under the temporary one that only this user can enter; the same one in each run, unless someone has taken
/// its name. It does not exist if nothing can be written there either.
std::filesystem::path spare_folder();

/// Whether `folder` takes new files, or could be made.
bool can_write_in(std::filesystem::path folder);

}  // namespace gridlens
