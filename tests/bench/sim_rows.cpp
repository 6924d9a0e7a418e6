// The simulator with every check on, from the call of sim::run to its record. That includes filling the buffers.
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "gpu/base/system.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"
#include "gpu/platform/process.h"
#include "gpu/record/recycled_store.h"
#include "gpu/sim/simulator.h"
#include "tests/bench/rows.h"
#include "tests/support/folders.h"
#include "tests/support/kernels.h"
#include "tests/wasm/probe/client.h"

namespace gridlens::bench {
namespace {
namespace simulated {

constexpr u32 many = 1 << 24, block = 256, side = 256, tile = 16;

/// This source is CUDA C++ or OpenCL C, by what comes before it.
constexpr std::string_view kernels = R"(
KERNEL void add(GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c, int n) {
    int i = BX * DX + TX;
    if (i < n) c[i] = a[i] + b[i];
}
KERNEL void scatter(GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c, int n) {
    unsigned i = BX * DX + TX, j = (i ^ i >> 1) % n;
    c[j] = a[j] + b[j];
}
KERNEL void product(GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c, int n) {
    SHARED float as[16][16], bs[16][16];
    int row = BY * 16 + TY, col = BX * 16 + TX;
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        as[TY][TX] = row < n && t + TX < n ? a[row * n + t + TX] : 0;
        bs[TY][TX] = col < n && t + TY < n ? b[(t + TY) * n + col] : 0;
        SYNC;
        for (int k = 0; k < 16; ++k) sum += as[TY][k] * bs[k][TX];
        SYNC;
    }
    if (row < n && col < n) c[row * n + col] = sum;
}
)";

std::string source_for(bool cuda) {
    constexpr std::array<std::array<const char*, 3>, 9> words = {
        {{"KERNEL", "__global__", "kernel"},
         {"GLOBAL", "", "global"},
         {"SHARED", "__shared__", "local"},
         {"SYNC", "__syncthreads()", "barrier(CLK_LOCAL_MEM_FENCE)"},
         {"TX", "threadIdx.x", "get_local_id(0)"},
         {"TY", "threadIdx.y", "get_local_id(1)"},
         {"BX", "blockIdx.x", "get_group_id(0)"},
         {"BY", "blockIdx.y", "get_group_id(1)"},
         {"DX", "blockDim.x", "get_local_size(0)"}}};
    std::string text;
    for (const auto& word : words) text += fmt::format("#define {} {}\n", word[0], word[cuda ? 1 : 2]);
    return text + std::string(kernels);
}

LaunchShape shape_for(std::string_view kernel, u32 n) {
    if (kernel == "product") return {{n / tile, n / tile}, {tile, tile}};
    return {{static_cast<u32>(ceil_div(n, block))}, {block}};
}

Job job_for(std::string_view kernel, u32 n) {
    const u64 elements = kernel == "product" ? n * n : n;
    Job job = {test::program(source_for(true)),
               {test::floats("a", {elements}, Fill::Index), test::floats("b", {elements}, Fill::Ones),
                test::floats("c", {elements})}};
    job.launches = {{test::entry(*job.program, kernel),
                     shape_for(kernel, n),
                     {test::pointer(0), test::pointer(1), test::pointer(2), test::scalar(n)}}};
    return job;
}

Record checked_run(const Job& job, u32 threads) {
    Control control;
    Record record = sim::run(job, control, {.threads = threads});
    const LaunchSummary& summary = record.launches[0];
    if (!summary.faults.empty() || summary.buffers[2].untouched != 0) throw std::logic_error("the record is wrong");
    return record;
}

Samples run_times(std::string_view kernel, u32 n, u32 threads, int count = 7) {
    if (threads > usable_cores()) throw Unsupported(fmt::format("It needs {} cores.", threads));
    const Job job = job_for(kernel, n);
    if (threads != 1 && checked_run(job, threads).launches != checked_run(job, 1).launches)
        throw std::logic_error("the report differs from that of one core");
    return timed(count, [&] { checked_run(job, threads); });
}

/// Node.js compiles a function well only once it has run for a while, so the first runs are left out.
Samples wasm_times(std::string_view kernel, u32 n, u32 count) {
    if (const std::string reason = test::why_no_probe(); !reason.empty()) throw Unsupported(reason);
    constexpr u32 warm_ups = 3;
    const test::Simulation result =
        test::Probe().simulate({test::ptx_of(source_for(true)), job_for(kernel, n), warm_ups + count, false});
    if (!result.faults.empty() || result.untouched != 0) throw std::logic_error("the record is wrong");
    Samples samples;
    for (const u64 time : std::span(result.microseconds).subspan(warm_ups))
        samples.push_back(static_cast<double>(time) / 1000);
    return samples;
}

/// What a second core is worth at best on this computer: it may be the other half of the first.
Samples side_by_side_times() {
    if (usable_cores() < 2) throw Unsupported("It needs 2 cores.");
    const Job job = job_for("add", many / 2), other = job_for("add", many / 2);
    return timed(7, [&] {
        auto second = std::async(std::launch::async, [&] { checked_run(other, 1); });
        checked_run(job, 1);
        second.get();
    });
}

/// This loop keeps a core busy with arithmetic and uses no memory, so two threads gain only if they have a core each.
[[gnu::noinline]] void add_in_registers(u64 turns) {
    u64 a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
    for (u64 turn = 0; turn < turns; ++turn) {
        // The compiler must then do each sum.
        asm volatile(""
                     : "+r"(a += turn), "+r"(b += turn), "+r"(c += turn), "+r"(d += turn), "+r"(e += turn),
                       "+r"(f += turn));
    }
}

Samples sums_times(u32 threads) {
    if (threads > usable_cores()) throw Unsupported("It needs 2 cores.");
    const u64 turns = u64{8} * many / threads;
    return timed(7, [&] {
        const std::jthread second = threads > 1 ? std::jthread(add_in_registers, turns) : std::jthread();
        add_in_registers(turns);
    });
}

Samples first_run_times() {
    const Job job = job_for("add", many);
    return timed(3, [&] {
        release_recycled_memory();
        checked_run(job, 1);
    });
}

Samples spelled_out_times() {
    const Job job = job_for("add", many);
    std::vector<std::byte> room(u64{256} << 10);
    return timed(3, [&] {
        const Cells cells = checked_run(job, 1).cells;
        for (const auto& store : {cells.threads, cells.elements[0], cells.elements[1], cells.elements[2]}) {
            for (u64 at = 0; at < store->bytes(); at += room.size()) store->read(at, room);
        }
    });
}

/// This baseline checks nothing but bounds, and writes into memory that is already there.
Samples native_times() {
    // Arrays that are a power of two apart compete for the same places in the cache.
    constexpr u32 pitch = many + 1104;
    HostStore numbers(u64{3} * pitch * sizeof(float)), thread_cells(u64{many} * sizeof(ThreadCell)),
        element_cells(u64{3} * pitch * sizeof(ElementCell));
    float *const a = numbers.writable<float>().data(), *const b = a + pitch, *const c = b + pitch;
    ThreadCell* const threads = thread_cells.writable<ThreadCell>().data();
    ElementCell* const elements = element_cells.writable<ElementCell>().data();
    return timed(3, [&] {
        for (u32 i = 0; i < many; ++i) {
            a[i] = static_cast<float>(i);
            b[i] = 1;
        }
        for (u32 i = 0; i < many; ++i) {
            constexpr u32 flags = ThreadCell::ran | ThreadCell::read | ThreadCell::wrote;
            const auto sm = static_cast<u16>(i / block % 4);
            c[i] = a[i] + b[i];
            threads[i] = {i / block, i % block | flags, static_cast<i32>(i), 3, sm};
            elements[i] = elements[pitch + i] = {0, i + 1, 0, sm};
            elements[2 * pitch + i] = {i + 1, 0, 0, sm};
        }
    });
}

double oclgrind_time(std::string_view kernel, u32 n) {
    std::filesystem::path program;
    for (const std::string& folder : split(environment("PATH"), ':')) {
        if (program.empty() || !std::filesystem::exists(program)) program = folder + "/oclgrind-kernel";
    }
    if (!std::filesystem::exists(program)) throw Unsupported("Oclgrind is not installed.");
    const test::Scratch folder;
    const LaunchShape shape = shape_for(kernel, n);
    folder.write("kernels.cl", source_for(false));
    folder.write("run.sim", fmt::format("kernels.cl\n{0}\n{1} {2} 1\n{3} {4} 1\n<size={5} fill=1>\n<size={5} fill=1>\n"
                                        "<size={5} fill=0>\n<size=4> {6}\n",
                                        kernel, shape.grid.x * shape.block.x, shape.grid.y * shape.block.y,
                                        shape.block.x, shape.block.y, shape.threads() * sizeof(float), n));
    return milliseconds([&] {
        Control control;
        const ProcessResult outcome =
            run_process({{program, "--data-races", "--num-threads", "1", "run.sim"}, {}, folder.path()}, control);
        if (outcome.status != 0 || !outcome.output.empty()) throw std::runtime_error("Oclgrind: " + outcome.output);
    });
}

/// Oclgrind would take minutes at the full size. The difference of two smaller runs leaves out its start.
Samples oclgrind_times(std::string_view kernel, u32 small, u32 large, double scale) {
    oclgrind_time(kernel, small);
    Samples samples(3);
    for (double& sample : samples) sample = (oclgrind_time(kernel, large) - oclgrind_time(kernel, small)) * scale;
    return samples;
}

/// The most that a run holds beyond its buffers, for each thread and element.
Samples bytes_a_cell(std::string_view kernel, u32 n) {
    const Job job = job_for(kernel, n);
    checked_run(job_for(kernel, block), 1);
    release_recycled_memory();
    if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush))
        throw Unsupported("This system cannot reset a process's peak memory.");
    const u64 before = process_bytes("VmRSS");
    const Record record = checked_run(job, 0);
    return {static_cast<double>(process_bytes("VmHWM") - before - 3 * job.buffers[0].bytes()) / (4.0 * n)};
}

constexpr double cube(double n) { return n * n * n; }

const bool added = add_rows({
    {"sim/vector-add",
     "guarded vector add, 2^24 threads, one core",
     [] { return run_times("add", many, 1); },
     times_faster(500),
     {"sim/oclgrind-add", "sim/native-add"}},
    {"sim/oclgrind-add", "the same in Oclgrind with --data-races, scaled up from 2^17 threads",
     [] { return oclgrind_times("add", block, block + (1 << 17), many >> 17); }},
    {"sim/native-add", "a native loop that fills the buffers, adds and writes the same cells", native_times},
    {"sim/first-run",
     "sim/vector-add with no memory left from an earlier run",
     first_run_times,
     {},
     {"sim/vector-add"}},
    {"sim/every-cell", "sim/vector-add, and then reading every cell", spelled_out_times, {}, {"sim/native-add"}},
    {"sim/two-cores",
     "sim/vector-add on two cores",
     [] { return run_times("add", many, 2); },
     times_faster(1.7),
     {"sim/vector-add", "sim/side-by-side", "sim/sums-two-cores"}},
    {"sim/sums", "a native loop of sums in registers", [] { return sums_times(1); }},
    {"sim/sums-two-cores", "sim/sums on two cores", [] { return sums_times(2); }, times_faster(1.7), {"sim/sums"}},
    {"sim/side-by-side", "two runs of half the size that share nothing, a core each", side_by_side_times},
    {"sim/tenth",
     "sim/vector-add with a tenth of the threads",
     [] { return run_times("add", many / 10, 1); },
     {},
     {"sim/vector-add"}},
    {"sim/slider", "guarded vector add, 2^20 threads, all cores", [] { return run_times("add", 1 << 20, 0, 21); }},
    {"sim/product",
     "tiled 256 x 256 product, one core",
     [] { return run_times("product", side, 1, 5); },
     at_most(500),
     {"sim/oclgrind-product"}},
    {"sim/product-two-cores",
     "sim/product on two cores",
     [] { return run_times("product", side, 2, 5); },
     times_faster(1.7),
     {"sim/product"}},
    {"sim/oclgrind-product", "the same in Oclgrind with --data-races, scaled up from 64 x 64",
     [] { return oclgrind_times("product", tile, 64, cube(side) / (cube(64) - cube(tile))); }},
    {"page/sim-vector-add",
     "guarded vector add, 2^22 threads, in WebAssembly under Node.js",
     [] { return wasm_times("add", many / 4, 15); },
     within_times(2),
     {"page/native-vector-add"}},
    {"page/native-vector-add", "the same natively, on one core", [] { return run_times("add", many / 4, 1, 15); }},
    {"page/sim-product",
     "sim/product in WebAssembly under Node.js",
     [] { return wasm_times("product", side, 5); },
     within_times(2),
     {"sim/product"}},
    {"sim/memory",
     "beyond the buffers of sim/vector-add, for each thread and element",
     [] { return bytes_a_cell("add", many); },
     at_most(16),
     {},
     "bytes"},
    {"sim/memory-scattered",
     "the same for 2^22 threads, whose elements are shuffled",
     [] { return bytes_a_cell("scatter", many / 4); },
     at_most(16),
     {},
     "bytes"},
});

}  // namespace simulated
}  // namespace
}  // namespace gridlens::bench
