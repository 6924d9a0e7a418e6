#include "app/views/live_diagram.h"

namespace gridlens::views {

void LiveDiagram::follow(const run::Frame& frame) {
    error_.clear();
    if (!frame.outcome || frame.view.kind == scene::ViewKind::Mapping) {
        latest_.want_nothing();
        shown_.reset();
        cache_.reset();  // the cache holds a run, which may be large
        return;
    }
    if (!cache_) cache_ = std::make_shared<ViewCache>();
    const Timing timing = timing_of(frame.outcome->scene);
    const Key key = {frame.outcome, frame.view, frame.selection, frame.cursor, timing};
    latest_.want(key, queue_, [frame, timing, cache = cache_](Control& control) {
        return std::make_shared<ShownDiagram>(ShownDiagram{frame, make_diagram(frame, *cache, control, timing)});
    });
    if (latest_.has(key)) error_ = latest_.answer()->error;
    if (const auto* answer = latest_.answer(); answer != nullptr && answer->value) shown_ = answer->value;
    // An older diagram may stand in for a moment, but must not give away answers that are now hidden.
    if (shown_ && (shown_->frame.view.kind != frame.view.kind || (frame.view.hidden && !shown_->frame.view.hidden)))
        shown_.reset();
}

std::optional<float> LiveDiagram::progress() const {
    const Task* task = latest_.task();
    if (task == nullptr || task->age() <= std::chrono::milliseconds(150)) return std::nullopt;
    return task->progress();
}

}  // namespace gridlens::views
