#pragma once

#include <filesystem>

#include "gpu/platform/descriptor.h"

namespace gridlens {

/// A file that shows other processes that this one is alive. The system drops the lock if the process dies.
class FileLock {
public:
    /// Makes the file and locks it, where the file system allows. The file is removed with this object.
    explicit FileLock(std::filesystem::path file);
    ~FileLock();

    /// Whether a process holds a lock on `file`. A file that nobody holds is removed.
    static bool is_held(const std::filesystem::path& file);

private:
    std::filesystem::path file_;
    Descriptor descriptor_;
};

}  // namespace gridlens
