// The CUDA driver's errors as exceptions, and owners for its handles.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "gpu/device/driver_loader.h"

namespace gridlens::device {

/// "out of memory (CUDA_ERROR_OUT_OF_MEMORY)"
std::string error_text(CUresult result);

/// Throws Unsupported unless the call succeeded. `action` completes "The CUDA driver could not ...".
void check(CUresult result, std::string_view action);

/// Calls `release`, a member of Driver, on the handle when it goes.
template <class T, auto release>
class Handle {
public:
    explicit Handle(T value) : value_(value) {}
    Handle(Handle&& other) noexcept : value_(other.value_), owned_(std::exchange(other.owned_, false)) {}
    ~Handle() {  // NOLINT(bugprone-exception-escape): a handle exists only once the driver has loaded
        if (owned_) (driver().*release)(value_);
    }

    T get() const { return value_; }

private:
    T value_;
    bool owned_ = true;
};

/// Makes a context current on this thread while it lives.
class ContextScope {
public:
    explicit ContextScope(CUcontext context) { check(driver().push_context(context), "use its context"); }
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope() {  // NOLINT(bugprone-exception-escape): the constructor has loaded the driver
        CUcontext popped = nullptr;
        driver().pop_context(&popped);
    }
};

}  // namespace gridlens::device
