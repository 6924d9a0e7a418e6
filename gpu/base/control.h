// How long work is cancelled, and how it says how far it is. Either side may be on any thread.
#pragma once

#include <atomic>

#include "gpu/base/error.h"

namespace gridlens {

/// Work that has more to report than a fraction, such as partial results, takes a class derived from this one.
class Control {
public:
    /// The stretch of a parent's progress that a part of its work fills.
    struct Share {
        float from = 0, to = 1;
    };

    Control() = default;

    /// For work that is cancelled with `parent`, and can also be cancelled alone. The parent must outlive it.
    explicit Control(Control* parent) : parent_(parent) {}

    /// For such work whose progress also moves the parent's, through `share`.
    Control(Control* parent, Share share) : parent_(parent), share_(share), reports_to_parent_(true) {}

    void cancel() { cancelled_ = true; }
    bool cancelled() const { return cancelled_ || (parent_ != nullptr && parent_->cancelled()); }

    /// Work calls this every few milliseconds.
    void throw_if_cancelled() const {
        if (cancelled()) throw Cancelled();
    }

    void set_progress(float fraction) {
        progress_ = fraction;
        if (reports_to_parent_) parent_->set_progress(share_.from + (share_.to - share_.from) * fraction);
    }
    float progress() const { return progress_; }

private:
    Control* parent_ = nullptr;
    Share share_;
    bool reports_to_parent_ = false;
    std::atomic<bool> cancelled_ = false;
    std::atomic<float> progress_ = 0.0F;
};

}  // namespace gridlens
