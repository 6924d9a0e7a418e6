#include "app/document/recovery.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "gpu/base/error.h"
#include "gpu/platform/files.h"

namespace gridlens::document {
namespace {

namespace fs = std::filesystem;

// The lock is a file of its own, because each write replaces the scene's file. The system drops it if we die.
fs::path lock_of(fs::path file) { return file.replace_extension(".lock"); }

fs::path origin_of(fs::path file) { return file.replace_extension(".origin"); }

/// A file system without modes still keeps the work.
void hide_from_others(const fs::path& path) {
    std::error_code ignored;
    fs::permissions(path, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove, ignored);
}

bool owned(const fs::path& file) {
    const int lock = ::open(lock_of(file).c_str(), O_RDONLY | O_CLOEXEC);
    if (lock < 0) return false;
    const bool held = ::flock(lock, LOCK_SH | LOCK_NB) != 0;
    ::close(lock);
    if (!held) ::unlink(lock_of(file).c_str());
    return held;
}

}  // namespace

Recovery::Recovery(fs::path folder) : folder_(std::move(folder)) {
    hide_from_others(folder_);
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, no_folder)) {
        if (!entry.is_symlink(no_folder)) hide_from_others(entry.path());
    }
}

void Recovery::keep(const std::string& scene_text, const std::optional<Origin>& origin) {
    std::error_code reported_by_the_write;
    fs::create_directories(folder_, reported_by_the_write);
    hide_from_others(folder_);
    if (file_.empty()) {
        const auto now = std::chrono::system_clock::now().time_since_epoch();
        file_ = folder_ / fmt::format("{:020}-{}.toml", now / std::chrono::microseconds(1), ::getpid());
    }
    if (lock_ < 0) {
        lock_ = ::open(lock_of(file_).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        if (lock_ >= 0) ::flock(lock_, LOCK_EX | LOCK_NB);
    }
    write_file(file_, scene_text);
    hide_from_others(file_);
    if (!origin) return static_cast<void>(::unlink(origin_of(file_).c_str()));
    write_file(origin_of(file_), origin_text(*origin));
    hide_from_others(origin_of(file_));
}

UnsavedWork Recovery::read(const fs::path& file) {
    UnsavedWork work = {read_file(file)};
    try {
        work.origin = parse_origin(read_file(origin_of(file)), origin_of(file).string());
    } catch (const Error&) {
        work.origin.reset();
    }
    return work;
}

void Recovery::remove(const fs::path& file) {
    fs::remove(file);
    fs::remove(origin_of(file));
}

void Recovery::discard() {
    if (!file_.empty()) {
        ::unlink(file_.c_str());
        ::unlink(origin_of(file_).c_str());
    }
    release();
}

void Recovery::release() {
    if (lock_ >= 0) {
        ::unlink(lock_of(file_).c_str());
        ::close(lock_);
    }
    lock_ = -1;
    file_.clear();
}

std::vector<fs::path> Recovery::abandoned() const {
    std::vector<fs::path> files;
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, no_folder)) {
        // Its owner may have discarded it, and let go, since the folder was listed.
        const fs::path& file = entry.path();
        if (file.extension() == ".toml" && !owned(file) && fs::exists(file, no_folder)) files.push_back(file);
    }
    std::ranges::sort(files, std::greater());
    return files;
}

}  // namespace gridlens::document
