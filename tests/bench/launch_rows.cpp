// Whole programs with many launches, run as `capture` runs them but without the time of nvcc.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "app/scene_file/scene_file.h"
#include "gpu/base/error.h"
#include "gpu/capture/format/file.h"
#include "gpu/capture/server/run.h"
#include "gpu/platform/file_pieces.h"
#include "gpu/platform/files.h"
#include "gpu/platform/temporary_folder.h"
#include "gpu/record/recycled_store.h"
#include "tests/bench/rows.h"
#include "tests/support/folders.h"

namespace gridlens::bench {
namespace {
namespace launch_rows {

constexpr int small_bytes = 4 << 10, large_bytes = 16 << 20, jacobi_side = 2048, jacobi_steps = 100;

const compile::Executable& program() {
    static const std::unique_ptr<compile::Executable> built = [] {
        Control control;
        const std::string text = read_file(test::source_folder() / "tests/data/workloads/launches.cu");
        return capture::build_program({.sources = {{"launches.cu", text}}}, control);
    }();
    return *built;
}

capture::Capture captured(const std::string& name, int size, u64 kept_bytes) {
    Control control;
    const capture::RunOptions options = {
        .arguments = {name, std::to_string(size)}, .input = "", .kept_bytes = kept_bytes};
    return capture::run_program(program(), options, control);
}

Samples run_times(const std::string& name, int size, double result, int count) {
    program();
    return timed(count, [&] {
        const capture::Capture run = captured(name, size, 0);
        if (run.output != fmt::format("{:g}", result) || !run.findings.empty())
            throw std::logic_error(fmt::format("The program printed {}, and not {:g}.", run.output, result));
    });
}

double diagonals_loop(int n) {
    std::vector<int> table(static_cast<std::size_t>(n + 1) * (n + 1));
    for (int sum = 2; sum <= 2 * n; ++sum) {
        for (int row = std::max(1, sum - n); row <= std::min(n, sum - 1); ++row) {
            int* const cell = &table[row * (n + 1) + sum - row];
            *cell = (row * 7 + (sum - row) * 3) % 4 == 0 ? cell[-n - 2] + 1 : std::max(cell[-n - 1], cell[-1]);
        }
    }
    return table.back();
}

double jacobi_loop() {
    constexpr std::size_t n = jacobi_side;
    std::vector<float> from(n * n);
    for (std::size_t i = 0; i < from.size(); ++i) from[i] = static_cast<float>(i * i % 101);
    std::vector<float> to = from;
    for (int step = 0; step < jacobi_steps; ++step, from.swap(to)) {
        for (std::size_t y = 1; y < n - 1; ++y) {
            for (std::size_t i = y * n + 1; i < (y + 1) * n - 1; ++i)
                to[i] = 0.25F * (from[i - 1] + from[i + 1] + from[i - n] + from[i + n]);
        }
    }
    return from[n * n / 2 + n / 2];
}

template <class Loop>
Samples loop_times(int count, const Loop& loop) {
    return timed(count, [&loop] {
        double result = loop();
        benchmark::DoNotOptimize(result);
    });
}

/// The most that the process grows by during `work`, in MiB.
double peak_of(const std::function<void()>& work) {
    release_recycled_memory();
    if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush))
        throw Unsupported("This system cannot reset a process's peak memory.");
    const u64 before = process_bytes("VmRSS");
    work();
    return static_cast<double>(process_bytes("VmHWM") - before) / (1 << 20);
}

/// While a capture is made and saved, and while it is opened. Its values do not pack, so the file is as large.
std::pair<double, double> file_peaks() {
    static const std::pair peaks = [] {
        program();
        const TemporaryFolder folder;
        const std::filesystem::path file = folder.path() / "run.glcap";
        const double saving = peak_of([&file] {
            const capture::Capture run = captured("scramble", 1000, capture::RunOptions().kept_bytes);
            write_pieces(file, [&run](const PieceSink& sink) { capture::write_capture(run, sink); });
        });
        return std::pair(saving, peak_of([&file] { scene_file::load(file); }));
    }();
    return peaks;
}

const bool added = add_rows({
    {"launches/large-allocation",
     "300 launches of 64 threads in an allocation of 16 MiB",
     [] { return run_times("small", large_bytes, 300, 9); },
     within_times(1.2),
     {"launches/small-allocation"}},
    {"launches/small-allocation", "the same in 4 KiB", [] { return run_times("small", small_bytes, 300, 9); }},
    {"launches/large-managed",
     "300 launches of 64 threads in 16 MiB of managed memory",
     [] { return run_times("managed", large_bytes, 300, 3); },
     {},
     {"launches/small-managed"}},
    {"launches/small-managed", "the same in 4 KiB", [] { return run_times("managed", small_bytes, 300, 9); }},
    {"launches/diagonals-1024",
     "dynamic programming in a table of 1024 x 1024, with a launch for each anti-diagonal",
     [] { return run_times("diagonals", 1024, diagonals_loop(1024), 3); },
     within_times(4.5),
     {"launches/diagonals-512", "launches/diagonals-loop"}},
    {"launches/diagonals-512", "the same for 512 x 512",
     [] { return run_times("diagonals", 512, diagonals_loop(512), 3); }},
    {"launches/diagonals-loop", "a serial loop that fills the table of 1024 x 1024",
     [] { return loop_times(5, [] { return diagonals_loop(1024); }); }},
    {"launches/repeat-300",
     "a program that repeats one launch of 2^24 threads 300 times",
     [] { return run_times("repeat", 300, 3, 3); },
     within_times(1.2),
     {"launches/repeat-2"}},
    {"launches/repeat-2", "the same with 2 launches", [] { return run_times("repeat", 2, 3, 3); }},
    {"launches/jacobi",
     "100 Jacobi steps on 2048 x 2048 floats",
     [] { return run_times("jacobi", jacobi_steps, jacobi_loop(), 1); },
     at_most(6000),
     {"launches/jacobi-loop"}},
    {"launches/jacobi-loop", "a serial loop with the same result", [] { return loop_times(3, jacobi_loop); }},
    {"launches/save-memory",
     "growth of the process while it runs and saves 1,000 launches that each rewrite 1 MiB",
     [] { return Samples{file_peaks().first}; },
     at_most(512),
     {},
     "MiB"},
    {"launches/open-memory",
     "the same while it opens that capture",
     [] { return Samples{file_peaks().second}; },
     at_most(512),
     {},
     "MiB"},
});

}  // namespace launch_rows
}  // namespace
}  // namespace gridlens::bench
