// cudaDeviceSetLimit and cudaDeviceGetLimit, with an H100's answers.
#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/capture/server/session.h"

namespace gridlens::capture {

Values serve(Session& session, const UseLimit& ask) {
    constexpr u64 stack_unit = 16, largest_stack = (u64{512} << 10) - 1024;
    DeviceLimits& limits = session.limits;
    if (ask.limit >= limits.values.size()) throw CallFailed{CudaError::InvalidValue, "There is no such limit."};
    u64& value = limits.values[ask.limit];
    if (!ask.new_value) return {value};
    if (ask.limit == DeviceLimits::StackSize && *ask.new_value > largest_stack) {
        throw CallFailed{CudaError::InvalidValue,
                         fmt::format("A thread's stack can have at most {}.", counted(largest_stack, "byte"))};
    }
    if (ask.limit == DeviceLimits::PrintfFifoSize && limits.has_printed)
        throw CallFailed{CudaError::InvalidValue,
                         "A kernel has already called printf: set the limit before that launch."};
    value = ask.limit == DeviceLimits::StackSize ? ceil_div(*ask.new_value, stack_unit) * stack_unit : *ask.new_value;
    return {value};
}

}  // namespace gridlens::capture
