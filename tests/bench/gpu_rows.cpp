// The GPU engine alone: from a job to its record and findings.
#include <fmt/format.h>

#include "app/native/tools.h"
#include "app/render/shared_buffers.h"
#include "app/scene/listing.h"
#include "app/scene/plan.h"
#include "app/ui/widgets/desktop.h"
#include "gpu/device/driver_backend.h"
#include "gpu/device/interop.h"
#include "gpu/findings/verdict.h"
#include "gpu/ptx/parse.h"
#include "tests/bench/rows.h"
#include "tests/bench/scenes.h"
#include "tests/support/kernels.h"

extern "C" const char gridlens_baseline_ptx[];

namespace gridlens::bench {
namespace {

constexpr int gpu_threads = 1 << 24;

Samples engine_times(const scene::Scene& scene, bool interop) {
    // First, so that having no GPU is the reason given, before having no display.
    const auto present = device::open_driver_backend();
    note_hardware("GPU", present->info().name);
    std::optional<ui::Desktop> desktop;
    if (interop) desktop.emplace(64, 64);
    const auto gpu = device::Gpu::open(interop ? render::make_shared_buffers() : nullptr);
    if (interop && !gpu->interop_refusal().empty()) throw Unsupported(gpu->interop_refusal());

    Control control;
    const scene::Setup& setup = scene.deck.current.state.setup;
    const auto program = native::tools().compiler.program(scene, setup.values, control);
    const Job job = scene::plan_of(scene, setup, program).job;
    const auto run = [&] {
        const Record record = gpu->run(job, control);
        const bool clean = findings::verdict_of(job, record).findings.empty();
        if (!clean || record.launches[0].buffers[2].written != job.buffers[2].elements())
            throw std::logic_error("the record is wrong");
    };
    return interop ? timed(41, run, 3) : timed(3, run);
}

Samples hand_written_times() {
    const auto machine = device::open_driver_backend();
    const ui::Desktop desktop(64, 64);
    device::InteropCellStorage canvas(*machine, render::make_shared_buffers());
    constexpr u64 bytes = gpu_threads * sizeof(ThreadCell);
    if (canvas.page_bytes() < bytes) throw Unsupported("One GL buffer cannot hold 2^24 cells here.");
    const auto code = machine->load(ptx::parse(gridlens_baseline_ptx));
    const device::Memory values = allocate_cleared(*machine, 3 * sizeof(float) * gpu_threads);
    const auto run = [&] {
        const auto sheets = canvas.open({bytes});
        const auto buffer = [&](u64 number) { return test::scalar(values.address + number * values.bytes / 3).bytes; };
        machine->launch(*code, {"record_add",
                                {{gpu_threads / 256}, {256}},
                                {buffer(0), buffer(1), buffer(2), test::scalar(gpu_threads).bytes,
                                 test::scalar(sheets->pages(0).front()).bytes}});
        sheets->finish();
    };
    return timed(41, run, 3);
}

const bool gpu_rows = add_rows({
    {"gpu/hand-written", "a kernel written to record the threads of that vector add, into a GL buffer",
     hand_written_times},
    {"gpu/host-copy", "vector add, 2^24 threads, with the record copied to the host",
     [] { return engine_times(vector_add_scene(gpu_threads), false); }},
    {"gpu/vector-add",
     "vector add, 2^24 threads, from filling the buffers to the findings and the record in GL buffers",
     [] { return engine_times(vector_add_scene(gpu_threads), true); },
     at_most(1.2),
     {"gpu/hand-written", "gpu/host-copy"}},
    {"gpu/matrix-add",
     "the same for 4096 x 4096 matrices",
     [] { return engine_times(matrix_add_scene(4096), true); },
     at_most(1.2),
     {"gpu/hand-written", "gpu/host-copy"}},
    {"gpu/ten-times",
     "vector add with ten times 2^24 threads",
     [] { return engine_times(vector_add_scene(i64{10} * gpu_threads), true); },
     within_times(10),
     {"gpu/vector-add"}},
});

}  // namespace
}  // namespace gridlens::bench
