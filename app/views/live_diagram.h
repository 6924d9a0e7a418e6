// Keeps the hardware view up to date with a frame that changes, without making the UI thread wait.
#pragma once

#include "app/views/diagram.h"
#include "gpu/base/task.h"

namespace gridlens::views {

class LiveDiagram {
public:
    explicit LiveDiagram(std::function<void()> wake) : queue_(std::move(wake)) {}

    /// For every frame of the window.
    void follow(const run::Frame& frame);

    /// The user asks for this scene to be timed. An edit, a reload or another file makes another scene.
    void allow_timing(const std::shared_ptr<const scene::Scene>& scene) { timed_ = scene; }
    Timing timing_of(const std::shared_ptr<const scene::Scene>& scene) const {
        return timed_.lock() == scene ? Timing::Asked : Timing::Unasked;
    }

    /// The latest diagram of the frame's subject and scene; null for the mapping, and until there is one.
    const ShownDiagram* shown() const { return shown_.get(); }
    /// Why the frame's diagram could not be made.
    const std::string& error() const { return error_; }
    bool settled() const { return latest_.task() == nullptr; }
    /// None until the work has taken long enough to notice.
    std::optional<float> progress() const;

private:
    using Key = std::tuple<std::shared_ptr<const run::Outcome>, scene::View, scene::Selection, scene::Cursor, Timing>;

    std::weak_ptr<const scene::Scene> timed_;
    std::shared_ptr<const ShownDiagram> shown_;
    std::string error_;
    std::shared_ptr<ViewCache> cache_;  ///< used by the queue's tasks only
    TaskQueue queue_;
    Latest<Key, ShownDiagram> latest_;
};

}  // namespace gridlens::views
