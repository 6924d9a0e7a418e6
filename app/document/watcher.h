// Notices that files have been saved. It polls, since that also works on network shares and on WSL's Windows drives.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "app/scene/scene.h"

namespace gridlens::document {

using Paths = std::set<std::filesystem::path>;

/// The files that the scene's code includes by name in quotes, and theirs in turn, whether or not they exist.
Paths local_headers(const scene::Scene& scene);

class Watcher {
public:
    /// `wake` is called on the watcher's thread when there is a change to take.
    explicit Watcher(std::function<void()> wake);
    Watcher(const Watcher&) = delete;
    Watcher& operator=(const Watcher&) = delete;
    ~Watcher();

    /// In place of those before.
    void watch(const Paths& files);
    /// The files that have been written, replaced or made since the last call, and have then stayed as they are.
    Paths take_changes();

private:
    struct Watched {
        std::string stamp;
        bool unsettled = false;
    };
    void loop();

    std::function<void()> wake_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::map<std::filesystem::path, Watched> files_;
    Paths changes_;
    bool closing_ = false;
    std::thread thread_;
};

}  // namespace gridlens::document
