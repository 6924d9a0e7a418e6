// Notices that files have been saved. It polls, since that also works on network shares and on WSL's Windows drives.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "gpu/base/task_pool.h"

namespace gridlens {

using Paths = std::set<std::filesystem::path>;

class FileWatcher {
public:
    /// `wake` is called on another thread when there is a change to take.
    explicit FileWatcher(std::function<void()> wake);
    ~FileWatcher();

    /// Watches these files in place of the earlier ones. They need not exist.
    void watch(const Paths& files);
    /// The files that have been written, replaced or made since the last call, and have then stayed as they are.
    Paths take_changes();

private:
    struct WatchedFile {
        std::string stamp;
        bool unsettled = false;
    };
    void poll_until_closed();

    std::function<void()> wake_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::map<std::filesystem::path, WatchedFile> files_;
    Paths changes_;
    bool closing_ = false;
    TaskQueue queue_;  ///< last, so that the polling ends before the other members go
};

}  // namespace gridlens
