// A launch: run in the simulator as a job of its own, with its results put back into the program's memory.
#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"
#include "gpu/capture/server/host_notes.h"
#include "gpu/capture/server/launch_causes.h"
#include "gpu/capture/server/order.h"
#include "gpu/capture/server/unset_memory.h"
#include "gpu/findings/phrases.h"
#include "gpu/measure/shapes.h"
#include "gpu/ptx/names.h"
#include "gpu/sim/code.h"
#include "gpu/sim/options.h"

namespace gridlens::capture {
namespace {

static_assert(device_sms == sim::modelled_sms);

/// The model's GPU starts ten threads a nanosecond.
constexpr u64 threads_per_nanosecond = 10;

Launch read_launch(Session& session, const RunKernel& ask, const Kernel& kernel, const ptx::Program& program) {
    Launch launch = {.entry = kernel.entry,
                     .shape = {{ask.grid[0], ask.grid[1], ask.grid[2]},
                               {ask.block[0], ask.block[1], ask.block[2]},
                               ask.shared_bytes},
                     .allowed_shared_bytes = kernel.allowed_shared};
    if (ptx::may_lack_registers(program.module, kernel.entry, launch.shape.block.count())) {
        if (const auto usage = session.executable.usage_of(kernel.entry, session.control))
            launch.registers = usage->registers;
    }
    const std::vector<ptx::Variable>& parameters = program.module.find_function(kernel.entry)->parameters;
    std::vector<u64> places(parameters.size());
    session.child.read(ask.arguments, std::as_writable_bytes(std::span(places)));
    for (std::size_t number = 0; number < parameters.size(); ++number) {
        std::vector<std::byte>& bytes = launch.arguments.emplace_back().bytes;
        bytes.resize(parameters[number].bytes());
        session.child.read(places[number], bytes);
    }
    return launch;
}

void put_back(Session& session, Allocation& allocation, const std::shared_ptr<const Store>& contents) {
    if (allocation.contents == contents) return;
    allocation.contents = contents;
    if (allocation.on_host()) session.child.write(allocation.address, {contents->host_data(), contents->bytes()});
}

void apply_to_variables(Session& session, Module& module, const Record& record, std::size_t buffers) {
    module.variables = record.cells.variables;
    module.unset.assign(
        record.cells.unset.begin() + std::min<i64>(std::ssize(record.cells.unset), static_cast<i64>(buffers)),
        record.cells.unset.end());
    module.unset.resize(module.variables.size());
    for (Allocation* variable : module.named_variables) {
        const auto& value = module.variables[variable->variable];
        log_variable(session, *variable,
                     value != variable->contents && value->cells<u8>() != variable->contents->cells<u8>());
        put_back(session, *variable, value);
        variable->unset = module.unset[variable->variable];
    }
}

void apply_results(Session& session, Module& module, const Reach& reach, const Record& record) {
    const bool whole = findings::ran_to_the_end(record);
    if (!whole && session.stopped.empty()) session.stopped = record.launches;
    for (std::size_t number = 0; number < reach.allocations.size(); ++number) {
        Allocation& allocation = *reach.allocations[number];
        const Buffer& buffer = reach.job.buffers[number];
        const BufferSummary& summary = record.launches[0].buffers[number];
        if (allocation.freed) continue;
        allocation.view = {buffer.name, buffer.type, buffer.shape};
        note_use(allocation, reach.job, record, number);
        log_buffer(session, allocation, reach.job, record, number);
        note_launch_use(session, allocation, record.launches[0], number);
        if (number < record.cells.unset.size()) allocation.unset = record.cells.unset[number];
        if (summary.written != 0 || buffer.spare_bytes != 0) {
            put_back(session, allocation, record.cells.values[number]);
            const auto& set = record.cells.set[number];
            allocation.set = set ? set : std::make_shared<ByteSet>(allocation.bytes, true);
        }
        if (!whole) excuse(allocation);
    }
    apply_to_variables(session, module, record, reach.allocations.size());
    if (whole) offer_exact_footprint(session, reach, module, record.launches[0]);
}

void note_stuck_launch(Session& session, const Module& module, const Reach& reach, const LaunchSummary& summary) {
    StuckLaunch& stuck = session.order.stuck.emplace(StuckLaunch{session.capture.launches.size() - 1});
    for (std::size_t number = 0; number < reach.allocations.size(); ++number) {
        const BufferSummary& buffer = summary.buffers[number];
        if (buffer.read + buffer.written != 0) stuck.allocations.push_back(reach.allocations[number]->address);
    }
    for (const Allocation* variable : module.named_variables) stuck.allocations.push_back(variable->address);
}

bool is_wild(const Fault& fault) {
    return fault.kind == FindingKind::OutOfBounds && fault.space == MemorySpace::Global && fault.array.empty();
}

/// The faults after which a real GPU fails every call. An access that merely overruns its array mostly does not.
CudaError failure_of(const Fault& fault) {
    if (fault.kind == FindingKind::Assertion)
        return fault.detail.empty() ? CudaError::LaunchFailure : CudaError::Assert;
    if (fault.kind == FindingKind::StackOverflow) return CudaError::IllegalAddress;
    if (fault.kind == FindingKind::InvalidAtomic) return CudaError::LaunchFailure;
    if (fault.kind == FindingKind::Misaligned) return CudaError::MisalignedAddress;
    if (fault.kind == FindingKind::NoProgress && fault.halt != Halt::AllAlike) return CudaError::LaunchTimeout;
    return is_wild(fault) ? CudaError::IllegalAddress : CudaError::Success;
}

/// A launch's job is kept while there is room, and the first of each finding's while there is twice that.
bool find_room(Session& session, const Job& job, bool new_finding) {
    std::map<const void*, u64> fresh;
    for (const Buffer& buffer : job.buffers) {
        if (buffer.contents) fresh[buffer.contents.get()] = buffer.contents->bytes();
        for (const auto& set : {buffer.set, buffer.touched}) {
            if (set) fresh[set.get()] = set->full() || set->count() == 0 ? 0 : set->size() / 8;
        }
    }
    for (const auto& variable : job.variables) fresh[variable.get()] = variable->bytes();
    u64 bytes = job.buffers.size() * (sizeof(Buffer) + sizeof(Placement)) + sizeof job;
    for (const auto& [store, size] : fresh) bytes += session.kept.contains(store) ? 0 : size;
    if (session.kept_bytes + bytes > session.options.kept_bytes * (new_finding ? 2 : 1)) return false;
    session.kept_bytes += bytes;
    for (const auto& [store, size] : fresh) session.kept.insert(store);
    return true;
}

void add_findings(Session& session, const Reach& reach, const Record& record, u32 file) {
    Capture& capture = session.capture;
    const std::size_t launch = capture.launches.size() - 1;
    const auto job = session.options.kept_bytes != 0 ? std::make_shared<const Job>(reach.job) : nullptr;
    for (std::size_t number = 0; number < reach.allocations.size(); ++number)
        note_untouched(session, *reach.allocations[number], reach.job, job, record, number);
    bool new_finding = false;
    findings::Verdict verdict = findings::verdict_of_faults(reach.job, record);
    for (findings::Finding& finding : verdict.findings) {
        finding.launch = launch;
        // The allocation that left the pointer null has its finding.
        if (session.allocation_failed && reach.null_pointer && finding.kind == FindingKind::OutOfBounds &&
            finding.array.empty())
            continue;
        find_host_cause(session, reach, finding);
        new_finding |= session.seen.emplace(finding.kind, finding.array, finding.line).second;
        capture.findings.push_back({std::move(finding), true, capture.launches.back().call, file});
    }
    for (findings::Note& note : verdict.notes) capture.notes.push_back({launch, std::move(note.text)});
    if (job && find_room(session, *job, new_finding)) capture.launches.back().job = job;
    word_stored_values(session, reach, record, job);
    if (verdict.not_judged.empty()) return;
    // The launch's results are incomplete, so all that the program did from here on would mislead.
    throw Unsupported(verdict.not_judged);
}

}  // namespace

Values serve(Session& session, const RunKernel& ask) {
    Capture& capture = session.capture;
    const Kernel& kernel = find_kernel(session, ask.function);
    const std::size_t unit_number = unit_of(session, kernel);
    const CodeUnit unit = capture.units[unit_number];
    if (capture.launches.size() == most_launches) {
        throw Unsupported(
            fmt::format("The program has made {} launches, which is Gridlens's limit.", grouped(most_launches)));
    }
    const std::string name = session.call.function = ptx::source_name(kernel.entry);
    Reach reach = reach_of(session, unit, read_launch(session, ask, kernel, *unit.program));
    // A loop of launches needs the note on lost values only once.
    const Dim3 block = reach.job.launches[0].shape.block;
    const bool is_first = session.launched.emplace(ask.function, block.x, block.y, block.z).second;
    const Record record = sim::run(reach.job, session.control,
                                   {.threads = session.options.one_thread ? 1U : 0U, .lost_values = is_first});
    measure::infer_shapes(reach.job, record);

    const LaunchShape& shape = reach.job.launches[0].shape;
    const LaunchSummary& summary = record.launches[0];
    const auto source = unit.program->debug.functions.find(kernel.entry);
    const bool has_line =
        source != unit.program->debug.functions.end() && source->second.file == unit.program->module.user_file;
    session.call.kind = CallKind::Launch;
    session.call.launch = capture.launches.size();
    capture.launches.push_back({capture.calls.size(),
                                unit_number,
                                name,
                                call_text(name, shape, shape.dimensions(), reach.arguments),
                                has_line ? source->second.line : 0,
                                shape,
                                {summary.refusal, summary.threads, summary.line_threads}});
    apply_results(session, session.modules[kernel.module], reach, record);
    add_findings(session, reach, record, unit.file);
    if (summary.refusal) {
        const bool lacks_registers = summary.refusal->cuda_error == error_text(CudaError::LaunchOutOfResources).name;
        throw CallFailed{lacks_registers ? CudaError::LaunchOutOfResources : CudaError::InvalidValue};
    }

    session.nanoseconds += summary.threads.launched / threads_per_nanosecond;
    session.held_output += record.output;
    session.limits.has_printed |= !record.output.empty();
    for (const Fault& fault : summary.faults) {
        if (session.sticky == CudaError::Success) session.sticky = failure_of(fault);
        if (fault.kind == FindingKind::Assertion) session.held_errors += findings::assertion_output(fault, shape);
    }
    if (session.sticky == CudaError::LaunchTimeout)
        note_stuck_launch(session, session.modules[kernel.module], reach, summary);
    return {};
}

}  // namespace gridlens::capture
