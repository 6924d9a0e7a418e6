// A launch: run in the simulator as a job of its own, with its results put back into the program's memory.
#include <fmt/format.h>

#include <algorithm>

#include "gpu/capture/reach.h"
#include "gpu/capture/shapes.h"
#include "gpu/core/text.h"
#include "gpu/findings/launch_words.h"
#include "gpu/ptx/names.h"
#include "gpu/record/cell_store.h"
#include "gpu/sim/code.h"
#include "gpu/sim/simulator.h"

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

/// Guards the first run of elements that the launch wrote. Pinned memory is left, since programs poll flags in it.
void expect_wait_for_launch(Session& session, const Allocation& allocation, const Buffer& buffer,
                            const Store& elements) {
    if (allocation.kind != MemoryKind::Managed) return;
    CellReader<ElementCell> cells(elements);
    u64 first = 0;
    while (first < cells.size() && cells[first].writer == 0) ++first;
    u64 end = first;
    while (end < cells.size() && cells[end].writer != 0) ++end;
    expect_wait(session, allocation, buffer.type.bytes * first, buffer.type.bytes * (end - first));
}

void apply_results(Session& session, Module& module, const Reach& reach, const Record& record) {
    const bool whole = findings::ran_to_the_end(record);
    if (!whole && session.stopped.empty()) session.stopped = record.launches;
    for (std::size_t number = 0; number < reach.allocations.size(); ++number) {
        Allocation& allocation = *reach.allocations[number];
        const Buffer& buffer = reach.job.buffers[number];
        if (allocation.freed) continue;
        allocation.view = {buffer.name, buffer.type, buffer.shape};
        allocation.judged &= whole;
        note_use(allocation, reach.job, record, number);
        log_buffer(session, allocation, reach.job, record, number);
        if (record.launches[0].buffers[number].written == 0 && buffer.spare_bytes == 0) continue;
        put_back(session, allocation, record.cells.values[number]);
        expect_wait_for_launch(session, allocation, buffer, *record.cells.elements[number]);
        const auto& set = record.cells.set[number];
        allocation.set = set ? set : std::make_shared<ByteSet>(allocation.bytes, true);
    }
    module.variables = record.cells.variables;
    for (Allocation* variable : module.named_variables) {
        const auto& value = module.variables[variable->variable];
        // Which bytes of a variable were written is not kept, so only a single number is guarded.
        if (variable->on_host() && variable->bytes <= 4 && value->cells<u8>() != variable->contents->cells<u8>()) {
            expect_wait(session, *variable, 0, variable->bytes);
        }
        if (value != variable->contents && value->cells<u8>() != variable->contents->cells<u8>())
            log_use(session, *variable, true);
        put_back(session, *variable, value);
    }
}

bool is_wild(const Fault& fault) {
    return fault.kind == FindingKind::OutOfBounds && fault.space == MemorySpace::Global && fault.array.empty();
}

/// The faults after which a real GPU fails every call. An access that merely overruns its array mostly does not.
Code failure_of(const Fault& fault) {
    if (fault.kind == FindingKind::Assertion) return fault.detail.empty() ? Code::LaunchFailure : Code::Assert;
    if (fault.kind == FindingKind::Misaligned) return Code::MisalignedAddress;
    if (fault.kind == FindingKind::NoProgress && fault.halt != Halt::AllAlike) return Code::LaunchTimeout;
    return is_wild(fault) ? Code::IllegalAddress : Code::Success;
}

/// An access that is aimed at nothing, or at freed memory, is the host code's fault where the pointer came from there.
void blame_pointer(Session& session, const Reach& reach, findings::Finding& finding) {
    if (finding.kind != FindingKind::OutOfBounds || finding.space != MemorySpace::Global) return;
    const std::string use = fmt::format("{} uses it{}", thread_text(*finding.thread, reach.job.launches[0].shape),
                                        finding.line == 0 ? "" : fmt::format(" on line {}", finding.line));
    constexpr std::string_view fatal = "A real GPU stops the kernel with cudaErrorIllegalAddress.";
    const auto blame = [&finding](const std::string& name, std::string title, const std::string& what,
                                  std::string cause) {
        finding = {.kind = FindingKind::ApiError,
                   .launch = finding.launch,
                   .space = MemorySpace::Global,
                   .array = name,
                   .line = finding.line,
                   .title = std::move(title),
                   .message = what + ' ' + cause,
                   .cause = std::move(cause),
                   .thread = finding.thread};
    };
    if (finding.buffer) {
        const auto& freed = reach.allocations[*finding.buffer]->freed;
        if (!freed) return;
        const std::string name = finding.array;
        blame(name, name + " is used after it was freed",
              fmt::format("The memory behind {} is gone, and {}. A real GPU may fault, or use whatever is there now.",
                          name, use),
              fmt::format("It was freed{}: free it after its last launch.", on_line_text(session.capture, *freed)));
    } else if (finding.array.empty() && reach.host_pointer) {
        const std::string& name = reach.host_pointer->name;
        blame(name, name + " is a host pointer",
              fmt::format("{} does not point to memory that the GPU can reach, and {}. {}", name, use, fatal),
              session.symbols.contains(reach.host_pointer->address)
                  ? "It is a __device__ variable named in host code: get its address with cudaGetSymbolAddress."
                  : "Give the kernel memory from cudaMalloc or cudaMallocManaged, and copy the data there.");
    } else if (finding.array.empty() && reach.null_pointer) {
        const std::string& name = reach.null_pointer->name;
        blame(name, name + " is a null pointer", fmt::format("{} is null, and {}. {}", name, use, fatal),
              "No cudaMalloc has set it: it needs the pointer's address, and must succeed.");
    }
}

/// A size that was given in elements, or as that of a pointer, leaves the rest of an array unset.
void blame_short_fill(const Reach& reach, findings::Finding& finding) {
    if (finding.kind != FindingKind::UninitializedRead || !finding.buffer) return;
    const Buffer& buffer = reach.job.buffers[*finding.buffer];
    const auto& [call, bytes] = reach.allocations[*finding.buffer]->latest_fill;
    const bool counted_elements = bytes == buffer.elements() && buffer.type.bytes > 1;
    if (bytes == 0 || bytes != buffer.set->count() ||
        (!counted_elements && (bytes != sizeof(void*) || buffer.type.bytes == bytes)))
        return;
    finding.message.resize(
        trimmed(std::string_view(finding.message).substr(0, finding.message.size() - finding.cause.size())).size());
    finding.cause =
        fmt::format("{} sets only {} of its {}: {}.", call, grouped(bytes), counted(buffer.bytes(), "byte"),
                    counted_elements ? fmt::format("the size is in bytes, so multiply by sizeof({})", buffer.type.name)
                                     : "is that the sizeof of a pointer, and not of the array");
    if (!counted_elements) finding.cause.back() = '?';
    finding.message += ' ' + finding.cause;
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
        blame_pointer(session, reach, finding);
        blame_short_fill(reach, finding);
        new_finding |= session.seen.emplace(finding.kind, finding.array, finding.line).second;
        capture.findings.push_back({std::move(finding), true, capture.launches.back().call, file});
    }
    for (findings::Note& note : verdict.notes) capture.notes.push_back({launch, std::move(note.text)});
    if (job && find_room(session, *job, new_finding)) capture.launches.back().job = job;
}

}  // namespace

Values serve(Session& session, const RunKernel& ask) {
    Capture& capture = session.capture;
    const Kernel& kernel = find_kernel(session, ask.function);
    const std::size_t unit_number = unit_of(session, kernel);
    const Unit unit = capture.units[unit_number];
    if (capture.launches.size() == most_launches) {
        throw Unsupported(
            fmt::format("The program has made {} launches, which is Gridlens's limit.", grouped(most_launches)));
    }
    const std::string name = session.call.function = ptx::source_name(kernel.entry);
    Reach reach = reach_of(session, unit, read_launch(session, ask, kernel, *unit.program));
    const Record record = sim::run(reach.job, session.control);
    infer_shapes(reach.job, record);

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
    if (summary.refusal) throw CallFailed{Code::InvalidValue};

    session.nanoseconds += summary.threads.launched / threads_per_nanosecond;
    session.held_output += record.output;
    for (const Fault& fault : summary.faults) {
        if (session.sticky == Code::Success) session.sticky = failure_of(fault);
        if (fault.kind == FindingKind::Assertion) session.held_errors += findings::assertion_output(fault, shape);
    }
    return {};
}

}  // namespace gridlens::capture
