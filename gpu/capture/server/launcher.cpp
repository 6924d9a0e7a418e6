#include "gpu/capture/server/launcher.h"

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/capture/server/host_memory.h"
#include "gpu/capture/server/launch_causes.h"
#include "gpu/capture/server/library_calls.h"
#include "gpu/launch/occupancy.h"
#include "gpu/measure/shapes.h"
#include "gpu/ptx/libraries.h"
#include "gpu/ptx/names.h"
#include "gpu/record/patched_store.h"
#include "gpu/sim/decoded_kernel.h"

namespace gridlens::capture {
namespace {

static_assert(device_sms == h100_sms);

/// Where the kernel starts in the user's file; 0 if it is in another.
u32 first_line_of(const ptx::Program& program, const std::string& entry) {
    const auto source = program.debug.functions.find(entry);
    const bool known = source != program.debug.functions.end() && source->second.file == program.module.user_file;
    return known ? source->second.line : 0;
}

std::vector<u64> addresses_used(const FinishedLaunch& launch, const Module& module) {
    std::vector<u64> addresses;
    for (std::size_t number = 0; number < launch.allocations.size(); ++number) {
        const BufferSummary& buffer = launch.summary().buffers[number];
        if (buffer.read + buffer.written != 0) addresses.push_back(launch.allocations[number]->address);
    }
    for (const Allocation* variable : module.named_variables) addresses.push_back(variable->address);
    return addresses;
}

/// A library's larger launches would take the room that the user's own need.
bool is_worth_keeping(const Reach& launch) {
    constexpr u64 most_library_bytes = 64 << 10;
    u64 bytes = 0;
    for (const Buffer& buffer : launch.job.buffers) bytes += buffer.bytes();
    return !launch.caller || bytes <= most_library_bytes;
}

CudaError error_of(const Refusal& refusal) {
    for (const CudaError code : {CudaError::LaunchOutOfResources, CudaError::CooperativeLaunchTooLarge}) {
        if (refusal.cuda_error == error_text(code).name) return code;
    }
    return CudaError::InvalidValue;
}

}  // namespace

Job Launcher::job_of(const RunKernel& ask, const Kernel& kernel, std::shared_ptr<const ptx::Program> program) const {
    const Dim3 grid = {ask.grid[0], ask.grid[1], ask.grid[2]}, block = {ask.block[0], ask.block[1], ask.block[2]};
    Launch launch = {
        .entry = kernel.entry, .shape = {grid, block, ask.shared_bytes}, .allowed_shared_bytes = kernel.allowed_shared};
    if (ask.cooperative) launch.cooperative_sms = device_sms;
    const bool shares_sms = ask.cooperative && grid.count() > launch.cooperative_sms;
    if (shares_sms || ptx::may_lack_registers(program->module, kernel.entry, block.count())) {
        if (const auto usage = modules.usage_of(kernel)) launch.registers = usage->registers;
    }
    const std::vector<ptx::Variable>& parameters = program->module.find_function(kernel.entry)->parameters;
    std::vector<u64> places(parameters.size());
    child.read(ask.arguments, std::as_writable_bytes(std::span(places)));
    for (std::size_t number = 0; number < parameters.size(); ++number) {
        std::vector<std::byte>& bytes = launch.arguments.emplace_back().bytes;
        bytes.resize(parameters[number].bytes());
        child.read(places[number], bytes);
    }
    Job job = {.program = std::move(program), .launches = {std::move(launch)}};
    job.loop_budget = options.loop_budget.value_or(job.loop_budget);
    job.leaves_results = false;
    job.stack_bytes = device.stack_bytes();
    return job;
}

void Launcher::run(FinishedLaunch& launch, u64 function) {
    const Dim3 block = launch.job.launches[0].shape.block;
    // A loop of launches needs the note on lost values only once.
    const bool is_first = launched.emplace(function, block.x, block.y, block.z).second && !launch.caller;
    launch.record =
        engine.run(launch.number, launch.job, {.threads = options.one_thread ? 1U : 0U, .lost_values = is_first});
    if (!launch.caller) measure::infer_shapes(launch.job, launch.record);
    launch.facts = std::make_shared<LaunchFacts>(launch.job, launch.record);
    if (launches.keeps_jobs()) launch.kept = std::make_shared<const Job>(launch.job);
}

void Launcher::apply_to_buffers(const FinishedLaunch& launch) const {
    const auto& cells = launch.record.cells;
    for (std::size_t number = 0; number < launch.allocations.size(); ++number) {
        Allocation& allocation = *launch.allocations[number];
        const Buffer& buffer = launch.job.buffers[number];
        if (allocation.freed) continue;
        // A library counts as a copy does. The zeros of a new vector excuse no kernel from writing all of it.
        if (!launch.caller) allocation.view = {buffer.name, buffer.type, buffer.shape};
        if (!launch.caller) allocation.touched = launch.facts->of(number).touched;
        timeline.add_buffer(launch, number);
        notes.note_launch(launch, number, timeline.footprint);
        if (number < cells.unset.size()) allocation.unset = cells.unset[number];
        if (launch.summary().buffers[number].written != 0 || buffer.spare_bytes != 0) {
            put_back(child, allocation, cells.values[number]);
            allocation.set = cells.set[number] ? cells.set[number] : std::make_shared<ByteSet>(allocation.bytes, true);
        }
        if (!findings::ran_to_the_end(launch.record)) excuse(allocation);
    }
}

void Launcher::apply_to_variables(const FinishedLaunch& launch, Module& module) const {
    const auto& cells = launch.record.cells;
    module.variables = cells.variables;
    module.unset.assign(cells.unset.begin() + std::min(std::ssize(cells.unset), std::ssize(launch.allocations)),
                        cells.unset.end());
    module.unset.resize(module.variables.size());
    for (Allocation* variable : module.named_variables) {
        const auto& value = module.variables[variable->variable];
        timeline.add_variable(*variable, first_difference(*value, *variable->contents).has_value());
        put_back(child, *variable, value);
        variable->unset = module.unset[variable->variable];
    }
}

void Launcher::add_findings(const FinishedLaunch& launch) const {
    for (std::size_t number = 0; number < launch.allocations.size(); ++number) unwritten.note_launch(launch, number);
    bool has_new_finding = false;
    findings::Verdict verdict = findings::verdict_of_faults(launch.job, launch.record);
    for (findings::Finding& finding : verdict.findings) {
        // The allocation that left the pointer null has its finding.
        if (allocations.one_has_failed && launch.null_pointer && finding.kind == FindingKind::OutOfBounds &&
            finding.array.empty())
            continue;
        find_host_cause(launch, finding);
        has_new_finding |= findings.is_first(finding);
        findings.all.push_back(launches.in_launch(launch.number, std::move(finding)));
    }
    for (findings::Note& note : verdict.notes) findings.notes.push_back({launch.number, std::move(note.text)});
    if (launch.kept && (has_new_finding || is_worth_keeping(launch)))
        launches.keep_if_room(launch.kept, has_new_finding);
    unset.word_stored_values(launch);
    // The launch's results are incomplete, so all that the program did from here on would mislead.
    if (!verdict.not_judged.empty()) throw Unsupported(verdict.not_judged);
}

Values Launcher::serve(const RunKernel& ask) {
    const Kernel& kernel = modules.kernel_at(ask.function);
    Module& module = modules.module_of(kernel);
    const std::size_t unit_number = modules.unit_of(kernel);
    const CodeUnit& unit = modules.unit(unit_number);
    if (launches.all.size() == most_launches)
        throw Unsupported("The program has made " + grouped(most_launches) + " launches, which is Gridlens's limit.");
    const std::string name = calls.current.function = ptx::source_name(kernel.entry);
    Reach reach = reach_of(job_of(ask, kernel, unit.program), module, modules, allocations, child);
    if (ptx::is_library_kernel(kernel.entry)) add_library_caller(calls, unit.file, reach);
    FinishedLaunch launch = {std::move(reach), launches.all.size()};
    const LaunchShape shape = launch.job.launches[0].shape;
    options.reuses_launches ? repeats.run_or_repeat(launch, [&] { run(launch, ask.function); })
                            : run(launch, ask.function);

    const LaunchSummary& summary = launch.summary();
    calls.current.kind = CallKind::Launch;
    calls.current.launch = launch.number;
    const std::string text = call_text(name, shape, shape.dimensions(), launch.arguments);
    const LaunchSummary brief = {summary.refusal, summary.threads, summary.line_threads};
    launches.add({calls.number(), unit_number, name, text, first_line_of(*unit.program, kernel.entry), shape, brief},
                 unit.file);
    launches.all.back().device = launch.record.device;
    const bool whole = findings::ran_to_the_end(launch.record);
    if (!whole && stopped.empty()) stopped = launch.record.launches;
    if (!summary.refusal) timeline.entry.work = timeline.clock().note_launch(launch.job, whole && !launch.caller);
    apply_to_buffers(launch);
    apply_to_variables(launch, module);
    if (whole) order.offer_exact_footprint(launch, module, child.control());
    add_findings(launch);
    if (summary.refusal) throw CallFailed{error_of(*summary.refusal)};
    device.add_launch(launch.record, shape);
    if (device.failure == CudaError::LaunchTimeout)
        device.stuck = {launch.number, name, addresses_used(launch, module)};
    return {};
}

}  // namespace gridlens::capture
