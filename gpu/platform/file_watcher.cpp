#include "gpu/platform/file_watcher.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <utility>

namespace gridlens {
namespace {

namespace fs = std::filesystem;

/// Empty where there is no file.
std::string stamp_of(const fs::path& file) {
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0) return {};
    return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace

FileWatcher::FileWatcher(std::function<void()> wake) : wake_(std::move(wake)) {
    queue_.post([this] { poll_until_closed(); });
}

FileWatcher::~FileWatcher() {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    changed_.notify_one();
}

void FileWatcher::watch(const Paths& files) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(files_, [&](const auto& entry) { return !files.contains(entry.first); });
    for (const fs::path& file : files) {
        if (!files_.contains(file)) files_[file].stamp = stamp_of(file);
    }
    changed_.notify_one();
}

Paths FileWatcher::take_changes() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(changes_, {});
}

void FileWatcher::poll_until_closed() {
    using std::chrono::milliseconds;
    std::unique_lock lock(mutex_);
    for (bool unsettled = false;;) {
        changed_.wait(lock, [this] { return closing_ || !files_.empty(); });
        if (changed_.wait_for(lock, milliseconds(unsettled ? 60 : 250), [this] { return closing_; })) return;
        auto looked = files_;
        lock.unlock();  // a slow share must not hold up the window
        for (auto& [file, watched] : looked) watched.stamp = stamp_of(file);
        lock.lock();
        unsettled = false;
        bool news = false;
        for (auto& [file, watched] : files_) {
            const auto now = looked.find(file);
            if (now == looked.end()) continue;
            const bool moved = std::exchange(watched.stamp, now->second.stamp) != now->second.stamp;
            if (std::exchange(watched.unsettled, moved) && !moved) news |= changes_.insert(file).second;
            unsettled |= moved;
        }
        if (news && wake_) wake_();
    }
}

}  // namespace gridlens
