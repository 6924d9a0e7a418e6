#include "gpu/platform/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace gridlens {

FileLock::FileLock(std::filesystem::path file)
    : file_(std::move(file)), descriptor_(::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {
    ::flock(descriptor_.number(), LOCK_EX | LOCK_NB);
}

FileLock::~FileLock() { ::unlink(file_.c_str()); }

bool FileLock::is_held(const std::filesystem::path& file) {
    const Descriptor lock(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (lock.number() < 0) return false;
    if (::flock(lock.number(), LOCK_SH | LOCK_NB) != 0) return true;
    ::unlink(file.c_str());
    return false;
}

}  // namespace gridlens
