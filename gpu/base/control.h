// How long work is cancelled, and how it says how far it is. Either side may be on any thread.
#pragma once

#include <atomic>

#include "gpu/base/error.h"

namespace gridlens {

class Control {
public:
    void cancel() { cancelled_ = true; }
    bool cancelled() const { return cancelled_; }

    /// Work calls this every few milliseconds.
    void throw_if_cancelled() const {
        if (cancelled_) throw Cancelled();
    }

    void set_progress(float fraction) { progress_ = fraction; }
    float progress() const { return progress_; }

private:
    std::atomic<bool> cancelled_ = false;
    std::atomic<float> progress_ = 0.0F;
};

}  // namespace gridlens
