#include "gpu/device/job_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/system.h"
#include "gpu/base/text.h"
#include "gpu/device/instrument.h"
#include "gpu/ptx/parse.h"
#include "gpu/record/repeated_store.h"

extern "C" const char gridlens_summary_ptx[];

namespace gridlens::device {
namespace {

constexpr std::size_t most_programs_kept = 16;

void check_memory(const Job& job, const Backend& backend, const CellStorage& storage) {
    u64 threads = 0;
    for (const Launch& launch : job.launches) {
        if (!refusal_of(launch, *job.program)) threads = std::max(threads, launch.shape.threads());
    }
    u64 bytes = threads * sizeof(ThreadCell);
    for (const Buffer& buffer : job.buffers) bytes += buffer.bytes() + buffer.elements() * sizeof(ElementCell);
    if (job.launches.size() > 1) {
        // The cells of a launch that is not shown, a history for each element, and the values after the shown one.
        const bool copied = job.shown + 1 < job.launches.size();
        bytes += threads * sizeof(ThreadCell);
        for (const Buffer& buffer : job.buffers)
            bytes += buffer.elements() * (sizeof(ElementCell) + 1) + (copied ? buffer.bytes() : 0);
    }
    u64 available = backend.idle_bytes() + storage.idle_bytes();
    if (bytes > available) available += backend.free_bytes();
    if (bytes <= available) return;
    throw Unsupported(fmt::format("The buffers and their record need {}, and the GPU has {} free.", byte_size(bytes),
                                  byte_size(available)));
}

void check_host_memory(const Job& job) {
    const u64 bytes = record_bytes(job);
    if (has_room(bytes)) return;
    throw Unsupported(fmt::format(
        "Copying the record from the GPU needs {} of memory, which this computer cannot spare.", byte_size(bytes)));
}

/// The driver reads as many bytes as each parameter has, whatever it is given.
void check_arguments(const Launch& launch, const ptx::Function& kernel) {
    if (launch.arguments.size() != kernel.parameters.size()) {
        throw BadInput(fmt::format("The kernel takes {}, and the launch gives {}.",
                                   counted(kernel.parameters.size(), "argument"), launch.arguments.size()));
    }
    for (std::size_t place = 0; place < kernel.parameters.size(); ++place) {
        if (launch.arguments[place].bytes.size() == kernel.parameters[place].bytes()) continue;
        throw BadInput(fmt::format("Argument {} has {}, and the kernel takes {}.", place + 1,
                                   counted(launch.arguments[place].bytes.size(), "byte"),
                                   kernel.parameters[place].bytes()));
    }
}

/// Only one copy of a pattern crosses to the GPU, which doubles it from there.
void upload_contents(Backend& backend, const Store& contents, const Memory& values) {
    const u64 bytes = contents.bytes();
    if (bytes == 0) return;
    const std::vector<std::byte> pattern = pattern_of(contents);
    backend.upload(values.address, pattern);
    for (u64 done = pattern.size(); done < bytes; done *= 2)
        backend.copy(values.address + done, values.address, std::min(done, bytes - done));
}

void fill_buffer(Backend& backend, LoadedModule& summary, const Buffer& buffer, u32 number, const Memory& values) {
    if (buffer.bytes() == 0) return;
    if (buffer.contents) return upload_contents(backend, *buffer.contents, values);
    std::vector<FillTask::Scalar> scalars;
    u64 covered = 0;
    for (const Scalar& scalar : buffer.type.scalars) {
        scalars.push_back({scalar.kind, scalar.bytes, scalar.offset});
        covered += std::min(scalar.bytes, 8U);
    }
    const bool zeros = buffer.fill == Fill::Unset || buffer.fill == Fill::Zeros;
    if (zeros || covered != buffer.type.bytes) backend.clear(values.address, values.bytes);
    if (zeros) return;
    const Memory table = upload(backend, scalars);
    const auto elements = static_cast<u32>(buffer.elements());
    const auto parts = static_cast<u32>(scalars.size());
    run_task(backend, summary, "gridlens_fill", elements,
             FillTask{{values.address}, {table.address}, elements, buffer.type.bytes, parts, number, buffer.fill});
}

/// Where the module's variable is on the GPU; none for one in shared memory.
std::optional<Memory> memory_of_variable(const JobState& state, std::size_t variable) {
    const auto found = state.statics.numbers.find(state.job.program->module.variables[variable].name);
    if (found == state.statics.numbers.end()) return std::nullopt;
    const ArrayInfo& array = state.statics.arrays[found->second - most_buffers];
    return Memory{state.static_values.address + array.offset, array.bytes};
}

/// The values of Job::variables as they are now. One that has not changed keeps its store.
std::vector<std::shared_ptr<const Store>> variables_now(const JobState& state) {
    std::vector<std::shared_ptr<const Store>> stores = state.job.variables;
    for (std::size_t number = 0; number < stores.size(); ++number) {
        const std::optional<Memory> memory = memory_of_variable(state, number);
        if (!memory) continue;
        const auto now = HostCellStorage(state.backend).keep(*memory, false);
        if (!stores[number] || stores[number]->cells<std::byte>() != now->cells<std::byte>()) stores[number] = now;
    }
    return stores;
}

void fill_state(const JobState& state) {
    state.backend.upload(state.static_values.address, state.statics.image);
    for (std::size_t number = 0; number < state.job.variables.size(); ++number) {
        const std::optional<Memory> memory = memory_of_variable(state, number);
        if (memory && state.job.variables[number])
            upload_contents(state.backend, *state.job.variables[number], *memory);
    }
    for (u32 number = 0; number < state.values.size(); ++number) {
        fill_buffer(state.backend, state.summary, state.job.buffers[number], number, state.values[number]);
        state.backend.clear(state.histories[number].address, state.histories[number].bytes);
    }
}

}  // namespace

JobRunner::Prepared& JobRunner::prepare(const Job& job) {
    std::erase_if(prepared_, [](const Prepared& entry) { return entry.program.expired(); });
    auto found = std::ranges::find(prepared_, job.program, [](const Prepared& entry) { return entry.program.lock(); });
    if (found == prepared_.end()) found = prepared_.insert(found, {job.program, lay_out_statics(*job.program)});
    prepared_.splice(prepared_.begin(), prepared_, found);
    if (prepared_.size() > most_programs_kept) prepared_.pop_back();

    for (const Launch& launch : job.launches) {
        if (refusal_of(launch, *job.program)) continue;
        const ptx::Function& kernel = *job.program->module.find_function(launch.entry);
        check_arguments(launch, kernel);
        if (found->kernels.contains(launch.entry)) continue;
        KernelAnalysis analysis = analyse_kernel(*job.program, found->statics, kernel);
        std::shared_ptr<LoadedModule> code = backend_.load(instrument(job.program->module, analysis));
        found->kernels[launch.entry] = {std::move(analysis), std::move(code)};
    }
    if (!summary_) summary_ = backend_.load(ptx::parse(gridlens_summary_ptx));
    return *found;
}

std::optional<Record> JobRunner::attempt(const Job& job, Prepared& prepared, CellStorage& storage,
                                         std::vector<LaunchNeeds>& needs, Control& control) {
    JobState state{backend_, *summary_, job, prepared.statics, backend_.allocate(prepared.statics.image.size())};
    for (const Buffer& buffer : job.buffers) {
        state.values.push_back(backend_.allocate(buffer.bytes()));
        state.histories.push_back(job.launches.size() > 1 ? backend_.allocate(buffer.elements()) : Memory{});
    }
    Record record{.engine = storage.engine(), .all_checked = false};
    HostCellStorage scratch(backend_, storage.page_bytes());
    bool complete = true;
    for (std::size_t place = 0; place < job.launches.size(); ++place) {
        control.throw_if_cancelled();
        const Launch& launch = job.launches[place];
        const std::optional<Refusal> refusal = refusal_of(launch, *job.program);
        // An attempt that is already lost goes on only to learn what the later launches need.
        const bool shown = place == job.shown && complete;
        Kernel* const kernel = refusal ? nullptr : &prepared.kernels.at(launch.entry);
        LaunchRun run(state, launch, kernel, shown ? storage : scratch, needs[place]);
        // Only now, with the cell arrays open: mapping them takes the GPU to GL and back, if CUDA has it by then.
        if (place == 0) fill_state(state);
        const auto progress = [&](float part) {
            control.set_progress((static_cast<float>(place) + part) / static_cast<float>(job.launches.size()));
        };
        run.execute(control, progress);
        if (run.raise(needs[place])) complete = false;
        if (kernel != nullptr && !run.learn(*kernel)) complete = false;
        progress(1);
        if (!complete) continue;
        record.launches.push_back(run.summary());
        record.launches.back().refusal = refusal;
        if (!shown) continue;
        const std::vector<std::shared_ptr<const Store>> stores = run.finish_cells();
        record.cells = {stores.front(), {stores.begin() + 1, stores.end()}};
        record.cells.variables = variables_now(state);
        for (const Memory& values : state.values)
            record.cells.values.push_back(storage.keep(values, place + 1 == job.launches.size()));
    }
    return complete ? std::optional(std::move(record)) : std::nullopt;
}

Record JobRunner::run(const Job& job, CellStorage& storage, Control& control) {
    if (job.shown >= job.launches.size()) throw BadInput(fmt::format("There is no launch {} to show.", job.shown + 1));
    check_limits(job);
    if (job.buffers.size() > most_buffers)
        throw Unsupported(fmt::format("The GPU engine takes at most {} arrays in a launch.", most_buffers));
    check_memory(job, backend_, storage);
    if (storage.engine() == Engine::GpuHostCopy) check_host_memory(job);
    control.throw_if_cancelled();
    Prepared& prepared = prepare(job);
    std::vector<LaunchNeeds> needs(job.launches.size());
    // The needs only grow, and have limits, so this ends.
    for (;;) {
        if (auto record = attempt(job, prepared, storage, needs, control)) return std::move(*record);
    }
}

}  // namespace gridlens::device
