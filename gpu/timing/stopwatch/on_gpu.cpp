// Times optimised PTX on the first GPU, as a plain CUDA program would see it: by the host's clock, with pageable
// memory.
#include <algorithm>
#include <cstdlib>

#include "gpu/device/driver_loader.h"
#include "gpu/timing/stopwatch/timed_job.h"

void gridlens::device::Driver::report_missing(const char* function) {
    timing::give_up(function != nullptr ? "the NVIDIA driver lacks " : "there is no NVIDIA driver", function);
}

namespace gridlens::timing {
namespace {

using device::driver;

CUmodule loaded_module = nullptr;

void require(CUresult result) {
    if (result == CUDA_SUCCESS) return;
    const char* text = nullptr;
    driver().error_text(result, &text);
    give_up("the CUDA driver answered: ", text != nullptr ? text : "an unknown error");
}

void wait_for_gpu() { require(driver().wait_for_stream(nullptr)); }

void copy_buffers(const TimedJob& job, std::byte* host, CUdeviceptr device, bool back) {
    for (std::size_t number = 0; number < job.buffers.size(); ++number) {
        const WireBuffer& buffer = job.buffers[number];
        const u64 offset = offset_of(job, number);
        if (buffer.bytes() == 0) continue;
        if (!back && buffer.copied_in) require(driver().upload_now(device + offset, host + offset, buffer.bytes()));
        if (back && buffer.copied_back) require(driver().download_now(host + offset, device + offset, buffer.bytes()));
    }
}

/// Returns once the kernels have ended.
void run_all(const TimedJob& job, const CUfunction* kernels, void** arguments) {
    for (const WireLaunch& launch : job.launches) {
        const auto& [grid, block, shared] = launch.shape;
        require(driver().launch(*kernels++, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                static_cast<unsigned>(shared), nullptr, arguments + launch.first_argument, nullptr));
    }
    wait_for_gpu();
}

}  // namespace

void open_gpu(const char* ptx) {
    CUdevice device = 0;
    CUcontext context = nullptr;
    require(driver().init(0));
    require(driver().device(&device, 0));
    require(driver().retain_context(&context, device));
    require(driver().set_context(context));
    require(driver().load_module_file(&loaded_module, ptx));
}

BestTimes time_gpu(const TimedJob& job) {
    const u64 bytes = offset_of(job, job.buffers.size()) + 1;
    std::byte* const host = allocate(bytes);
    CUdeviceptr device = 0;
    require(driver().allocate(&device, bytes));
    require(driver().set_bytes_now(device, 0, bytes));
    void** const arguments = arguments_at(job, device);
    auto* const kernels = reinterpret_cast<CUfunction*>(allocate(job.launches.size() * sizeof(CUfunction)));
    for (std::size_t number = 0; number < job.launches.size(); ++number) {
        const char* const name = reinterpret_cast<const char*>(&job.words[job.launches[number].name]);
        require(driver().get_function(&kernels[number], loaded_module, name));
    }

    BestTimes best;
    // An idle GPU takes a moment to raise its clocks.
    static const double awake = seconds_now() + 0.15;
    double start = seconds_now();
    for (int runs = 0; runs_again(runs, start) || seconds_now() < awake; ++runs) {
        fill_buffers(job, host, runs > 0);
        wait_for_gpu();
        const double before = seconds_now();
        copy_buffers(job, host, device, false);
        wait_for_gpu();
        const double copied = seconds_now();
        run_all(job, kernels, arguments);
        best.seconds = std::min(best.seconds, seconds_now() - copied);
        copy_buffers(job, host, device, true);
        best.with_copies = std::min(best.with_copies, seconds_now() - before);
        if (runs == 0) start = seconds_now();  // the first run also sets the driver up
    }
    // Large copies leave the host's caches cold, which slows the launch after them. Kernels that do not change their
    // own input can be run again without any.
    const auto is_changed_input = [](const WireBuffer& buffer) { return buffer.copied_in && buffer.written; };
    const bool repeatable = std::ranges::none_of(job.buffers, is_changed_input);
    start = seconds_now();
    for (int runs = 0; repeatable && runs_again(runs, start); ++runs) {
        const double before = seconds_now();
        run_all(job, kernels, arguments);
        best.seconds = std::min(best.seconds, seconds_now() - before);
    }
    best.digest = digest_of_results(job, host);
    require(driver().free(device));
    std::free(static_cast<void*>(kernels));
    std::free(static_cast<void*>(arguments));
    std::free(host);
    return best;
}

}  // namespace gridlens::timing
