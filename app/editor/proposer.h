// Gives bare code a scene, and keeps a scene fitting its code as that is edited, without making the UI thread wait.
#pragma once

#include "app/document/document.h"
#include "app/run/live_frame.h"

namespace gridlens::editor {

class Proposer {
public:
    explicit Proposer(std::function<void()> wake) : queue_(std::move(wake)) {}

    /// Call it every frame, after `live` has followed the document. `held` says that more edits are on their way.
    /// True when the document has just been given a proposal.
    bool follow(document::Document& document, const run::LiveFrame& live, bool held);

    /// Whether a proposal may still come for the code as it is.
    bool busy() const { return due_; }
    /// Why bare code has no proposal, and the scene that this error is about.
    const std::string& error() const { return error_; }
    const std::shared_ptr<const scene::Scene>& tried() const { return tried_; }

private:
    std::shared_ptr<const scene::Scene> seen_, tried_;
    u64 identity_ = 0;
    bool due_ = false;
    std::string error_;
    TaskQueue queue_;
    Latest<std::shared_ptr<const scene::Scene>, scene::Scene> proposal_;
};

}  // namespace gridlens::editor
