#include "gpu/capture/server/launch_causes.h"

#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/capture/server/library_calls.h"
#include "gpu/findings/phrases.h"

namespace gridlens::capture {
namespace {

/// An access that is aimed at nothing, or at freed memory, is the host code's fault where the pointer came from there.
void blame_pointer(const Reach& reach, findings::Finding& finding) {
    if (finding.kind != FindingKind::OutOfBounds || finding.space != MemorySpace::Global) return;
    const std::string use = fmt::format("{} uses it{}", thread_text(*finding.thread, reach.job.launches[0].shape),
                                        findings::on_line(finding.line));
    constexpr std::string_view fatal = "A real GPU stops the kernel with cudaErrorIllegalAddress.";
    const auto blame = [&](const std::string& name, std::string_view fault, std::string what, std::string cause) {
        finding = {.kind = FindingKind::ApiError,
                   .launch = finding.launch,
                   .space = MemorySpace::Global,
                   .array = name,
                   .line = finding.line,
                   .title = fmt::format("`{}` {}", name, fault),
                   .message = std::move(what),
                   .thread = finding.thread};
        set_cause(finding, std::move(cause));
    };
    if (finding.buffer) {
        const Allocation& allocation = *reach.allocations[*finding.buffer];
        if (!allocation.freed) return;
        const std::string name = finding.array;
        blame(name, "is used after it was freed",
              fmt::format("The memory behind `{}` is gone, and {}. A real GPU may fault, or use whatever is there now.",
                          name, use),
              fmt::format("It was freed{}: free it after its last launch.", allocation.freed_on_line()));
    } else if (finding.array.empty() && reach.host_pointer) {
        const std::string& name = reach.host_pointer->name;
        blame(name, "is a host pointer",
              fmt::format("`{}` does not point to memory that the GPU can reach, and {}. {}", name, use, fatal),
              reach.host_pointer->is_symbol
                  ? "It is a __device__ variable named in host code: get its address with cudaGetSymbolAddress."
                  : "Give the kernel memory from cudaMalloc or cudaMallocManaged, and copy the data there.");
    } else if (finding.array.empty() && reach.null_pointer) {
        const std::string& name = reach.null_pointer->name;
        blame(name, "is a null pointer", fmt::format("`{}` is null, and {}. {}", name, use, fatal),
              "No cudaMalloc has set it: it needs the pointer's address, and must succeed.");
    }
}

/// A size that was given in elements, or as that of a pointer, leaves the rest of an array unset.
void blame_short_fill(const Reach& reach, findings::Finding& finding) {
    if (finding.kind != FindingKind::UninitializedRead || !finding.buffer) return;
    const Buffer& buffer = reach.job.buffers[*finding.buffer];
    const auto& [call, bytes] = reach.allocations[*finding.buffer]->latest_fill;
    const bool counted_elements = bytes == buffer.elements() && buffer.type.bytes > 1;
    const bool sized_pointer = bytes == sizeof(void*) && buffer.type.bytes != bytes;
    if (bytes == 0 || bytes != buffer.set->count() || (!counted_elements && !sized_pointer)) return;
    const std::string advice = counted_elements
                                   ? fmt::format("the size is in bytes, so multiply by sizeof({}).", buffer.type.name)
                                   : "is that the sizeof of a pointer, and not of the array?";
    set_cause(finding, fmt::format("{} sets only {} of its {}: {}", call, grouped(bytes),
                                   counted(buffer.bytes(), "byte"), advice));
}

/// A pitch in bytes that is added to a pointer to larger elements skips rows, and then leaves the array.
void blame_pitch_in_elements(const Reach& reach, findings::Finding& finding) {
    if (finding.kind != FindingKind::OutOfBounds || !finding.buffer || finding.index.value_or(-1) < 0) return;
    const Allocation& allocation = *reach.allocations[*finding.buffer];
    const Buffer& buffer = reach.job.buffers[*finding.buffer];
    const u64 size = buffer.type.bytes, pitch = allocation.pitch, index = *finding.index;
    if (pitch == 0 || size == 1 || allocation.freed || allocation.bytes < 2 * pitch) return;
    const bool skips_second_row = !allocation.touched->has_any(pitch, allocation.row_bytes);
    if (!skips_second_row || index / pitch >= allocation.bytes / pitch || index % pitch >= allocation.row_bytes / size)
        return;
    set_cause(finding, fmt::format("The pitch, {0}, is in bytes, but the kernel uses it as a number of elements: "
                                   "find a row as ({1}*)((char*){2} + row * pitch).",
                                   grouped(pitch), buffer.type.name, buffer.name));
}

}  // namespace

void find_host_cause(const FinishedLaunch& launch, findings::Finding& finding) {
    // Inside a library, only a functor's line has a pointer that the user knows by name.
    if (!launch.caller || finding.line != 0) blame_pointer(launch, finding);
    if (launch.caller && finding.kind != FindingKind::ApiError) reword_for_caller(launch, finding);
    blame_short_fill(launch, finding);
    blame_pitch_in_elements(launch, finding);
}

}  // namespace gridlens::capture
