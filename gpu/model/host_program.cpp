#include "gpu/model/host_program.h"

#include <fmt/format.h>

#include <utility>

namespace gridlens::model::host {

CallType ordering_type_of(std::string_view function) {
    using enum CallType;
    if (function == "cudaDeviceSynchronize" || function == "cudaDeviceReset") return WaitForDevice;
    if (function == "cudaDeviceSetLimit") return WaitForDevice;
    // A query that succeeds has told the program that the work is done.
    if (function == "cudaStreamSynchronize" || function == "cudaStreamQuery") return WaitForStream;
    if (function == "cudaEventSynchronize" || function == "cudaEventQuery") return WaitForEvent;
    if (function == "cudaStreamAddCallback" || function == "cudaLaunchHostFunc") return Callback;
    if (function == "cudaStreamWaitEvent") return StreamWaits;
    return function.starts_with("cudaEventRecord") ? Record : Other;
}

std::string stream_code(u32 stream) {
    if (stream == per_thread_stream) return "cudaStreamPerThread";
    return stream == 0 ? "0" : fmt::format("s{}", stream);
}

std::string launch_code(std::string text, const LaunchShape& shape, u32 stream) {
    if (const std::size_t close = text.rfind(">>>("); stream != 0 && close != std::string::npos)
        text.insert(close, (shape.shared_bytes == 0 ? ", 0, " : ", ") + stream_code(stream));
    return text + ';';
}

void add_uses(std::vector<Use>& uses, std::span<const ByteRun> bytes, Use kind) {
    constexpr std::size_t most_runs = 64, most_joined_runs = 1024;
    std::vector<Use> runs;
    u64 gap = 0;
    const auto add = [&](const Use& run) {
        if (!runs.empty() && run.first - runs.back().end() < gap) {
            runs.back().bytes = run.end() - runs.back().first;
        } else {
            runs.push_back(run);
        }
    };
    for (const auto& [first, end] : bytes) {
        kind.first = first;
        kind.sure = kind.bytes = end - first;
        add(kind);
        while (runs.size() > (gap == 0 ? most_runs : most_joined_runs)) {
            gap = gap == 0 ? page_bytes : gap * 2;
            for (const Use& run : std::exchange(runs, {})) add(run);
        }
    }
    uses.insert(uses.end(), runs.begin(), runs.end());
}

}  // namespace gridlens::model::host
