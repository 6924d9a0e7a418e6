#include "gpu/capture/server/device_state.h"

#include <unistd.h>

#include "gpu/base/text.h"
#include "gpu/findings/phrases.h"

namespace gridlens::capture {
namespace {

/// The faults after which a real GPU fails every call. An access that merely overruns its array mostly does not.
CudaError failure_of(const Fault& fault) {
    if (fault.kind == FindingKind::Assertion)
        return fault.detail.empty() ? CudaError::LaunchFailure : CudaError::Assert;
    if (fault.kind == FindingKind::StackOverflow) return CudaError::IllegalAddress;
    if (fault.kind == FindingKind::InvalidAtomic) return CudaError::LaunchFailure;
    if (fault.kind == FindingKind::Misaligned) return CudaError::MisalignedAddress;
    if (fault.kind == FindingKind::NoProgress && fault.halt != Halt::AllAlike) return CudaError::LaunchTimeout;
    const bool is_wild =
        fault.kind == FindingKind::OutOfBounds && fault.space == MemorySpace::Global && fault.array.empty();
    return is_wild ? CudaError::IllegalAddress : CudaError::Success;
}

}  // namespace

void DeviceState::add_launch(const Record& record, const LaunchShape& shape) {
    held_output_ += record.output;
    limits_.has_printed |= !record.output.empty();
    for (const Fault& fault : record.launches[0].faults) {
        if (failure == CudaError::Success) failure = failure_of(fault);
        if (fault.kind == FindingKind::Assertion) held_errors_ += findings::assertion_output(fault, shape);
    }
}

void DeviceState::deliver_text() {
    child_.print(STDOUT_FILENO, std::exchange(held_output_, {}));
    child_.print(STDERR_FILENO, std::exchange(held_errors_, {}));
}

void DeviceState::reset() {
    failure = CudaError::Success;
    stuck.reset();
    limits_ = {};
}

Values DeviceState::serve(const Lacking& ask) {
    throw Unsupported(std::string(ask.reason.begin(), std::ranges::find(ask.reason, '\0')));
}

Values DeviceState::serve(const UseLimit& ask) {
    constexpr u64 stack_unit = 16, largest_stack = (u64{512} << 10) - 1024;
    if (ask.limit >= limits_.values.size()) refuse_value("There is no such limit.");
    u64& value = limits_.values[ask.limit];
    if (!ask.new_value) return {value};
    if (ask.limit == Limits::StackSize && *ask.new_value > largest_stack)
        refuse_value("A thread's stack can have at most {}.", counted(largest_stack, "byte"));
    if (ask.limit == Limits::PrintfFifoSize && limits_.has_printed)
        refuse_value("A kernel has already called printf: set the limit before that launch.");
    value = ask.limit == Limits::StackSize ? ceil_div(*ask.new_value, stack_unit) * stack_unit : *ask.new_value;
    return {value};
}

}  // namespace gridlens::capture
