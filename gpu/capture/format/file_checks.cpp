#include "gpu/capture/format/file_checks.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "gpu/capture/format/archive.h"
#include "gpu/capture/format/link.h"
#include "gpu/capture/format/protocol.h"
#include "gpu/model/host_program.h"

namespace gridlens::capture {
namespace {

/// Several times what any GPU gives a block.
constexpr u64 most_shared = u64{1} << 20;

void check_buffer(const Buffer& buffer) {
    // An extent of 0 would hide any other from the product.
    for (const u64 extent : buffer.shape) insist(extent <= device_bytes);
    insist(buffer.type.bytes != 0 && !buffer.shape.empty() && buffer.elements() <= most_elements &&
           buffer.fill <= Fill::Random);
    insist(buffer.spare_bytes < buffer.type.bytes &&
           (buffer.contents ? buffer.contents->bytes() : 0) == buffer.bytes());
    for (const auto& set : {buffer.set, buffer.touched}) insist(!set || set->size() == buffer.bytes());
    for (const Scalar& scalar : buffer.type.scalars) {
        insist(scalar.kind <= ScalarKind::Pointer && std::has_single_bit(scalar.bytes) && scalar.bytes <= 8);
        insist(u64{scalar.offset} + scalar.bytes <= buffer.type.bytes);
    }
}

/// The launch, its kernel's PTX and that kernel's DWARF each say what the parameters are.
void check_arguments(const Job& job, const ptx::Function& kernel) {
    const std::vector<Argument>& arguments = job.launches[0].arguments;
    insist(arguments.size() == kernel.parameters.size());
    const auto& described = job.program->debug.functions;
    const auto source = described.find(kernel.name);
    insist(source == described.end() || source->second.variables.size() >= arguments.size());
    for (std::size_t number = 0; number < arguments.size(); ++number) {
        const Argument& argument = arguments[number];
        insist(argument.bytes.size() == kernel.parameters[number].bytes());
        insist(!argument.buffer || (*argument.buffer < job.buffers.size() && argument.bytes.size() == sizeof(u64)));
        if (source == described.end()) continue;
        const ValueType& type = source->second.variables[number].type;
        insist(!type.is_scalar() || type.scalars[0].offset + type.scalars[0].bytes <= argument.bytes.size());
    }
}

void check_placements(const Job& job) {
    std::vector<bool> placed(job.buffers.size() + job.variables.size());
    for (const Placement& placement : job.placements) {
        insist(placement.array < placed.size() && placement.begin <= placement.address &&
               placement.address <= placement.end);
        placed[placement.array] = true;
    }
    placed.resize(job.buffers.size());
    insist(std::ranges::count(placed, false) == 0 && std::ranges::is_sorted(job.placements, {}, &Placement::begin));
}

void check_job(const Job& job, const CapturedLaunch& captured) {
    const ptx::Module& module = job.program->module;
    insist(job.launches.size() == 1 && job.variables.size() == module.variables.size());
    const Launch& launch = job.launches[0];
    const ptx::Function* const kernel = module.find_function(launch.entry);
    insist(kernel != nullptr && kernel->is_kernel && launch.shape == captured.shape);
    if (refusal_of(launch, *job.program)) {
        insist(captured.summary.refusal.has_value());
    } else {
        insist(launch.shape.threads() <= most_threads && launch.shape.shared_bytes <= most_shared &&
               ptx::static_shared_bytes(module, *kernel) <= most_shared);
    }
    std::ranges::for_each(job.buffers, check_buffer);
    check_arguments(job, *kernel);
    check_placements(job);
    for (std::size_t number = 0; number < job.variables.size(); ++number) {
        const ptx::Variable& variable = module.variables[number];
        insist(job.variables[number] &&
               job.variables[number]->bytes() == (variable.space == ptx::Space::Shared ? 0 : variable.bytes()));
    }
}

void check_finding(const Capture& capture, const ProgramFinding& found) {
    const findings::Finding& finding = found.finding;
    insist(!findings::name_of(finding.kind).empty() && finding.severity <= findings::Severity::Error &&
           finding.space.value_or(MemorySpace::Global) <= MemorySpace::Constant);
    insist(found.file < capture.files.size() && (!found.call || *found.call < capture.calls.size()));
    insist(found.in_launch ? finding.launch < capture.launches.size()
                           : !finding.buffer && !finding.thread && !finding.other_thread);
    if (!found.in_launch) return;
    const CapturedLaunch& launch = capture.launches[finding.launch];
    insist(!finding.buffer || !launch.job || *finding.buffer < launch.job->buffers.size());
    for (const auto& thread : {finding.thread, finding.other_thread})
        insist(!thread || *thread < launch.shape.threads());
}

void check_host(const Capture& capture) {
    using model::host::CallType;
    // Far past any real size, and small enough that sums of them cannot overflow.
    constexpr u64 most_bytes = u64{1} << 44;
    const std::vector<model::host::Array>& arrays = capture.host->arrays;
    for (const auto& array : arrays) insist(array.memory <= model::host::Memory::Managed && array.bytes <= most_bytes);
    for (const auto& call : capture.host->calls) {
        insist(call.type <= CallType::Callback && call.amount <= most_bytes &&
               (!call.listed || *call.listed < capture.calls.size()));
        insist(!call.polled || std::cmp_less(*call.polled, &call - capture.host->calls.data()));
        const bool about_one = call.type == CallType::Allocate || call.type == CallType::Free ||
                               call.type == CallType::Fill || call.type == CallType::Prefetch ||
                               call.type == CallType::HostAccess;
        insist(call.uses.size() >= (call.type == CallType::Copy ? 2 : about_one ? 1 : 0));
        for (const auto& use : call.uses) {
            insist(use.array < arrays.size() && use.first <= arrays[use.array].bytes &&
                   use.bytes <= arrays[use.array].bytes - use.first && use.sure <= use.bytes);
        }
    }
}

}  // namespace

void complete(Capture& capture) {
    insist(!capture.files.empty() && capture.ending.kind <= Ending::Kind::Refused);
    for (CodeUnit& unit : capture.units) {
        insist(unit.code < capture.code.size() && unit.file < capture.files.size());
        insist(unit.ptx_files.size() == capture.code[unit.code].size());
        if (unit.program) continue;
        unit.program = link_program(capture.code[unit.code], unit.ptx_files, capture.files[unit.file].text);
    }
    for (const Call& call : capture.calls) {
        insist(call.kind <= CallKind::Other && call.where.file < capture.files.size() &&
               (!call.launch || *call.launch < capture.launches.size()));
    }
    insist(std::ranges::is_sorted(capture.launches, {}, &CapturedLaunch::call));
    for (CapturedLaunch& launch : capture.launches) {
        insist(launch.call < capture.calls.size() && launch.unit < capture.units.size());
        if (!launch.job) continue;
        const auto job = std::make_shared<Job>(*launch.job);
        job->program = capture.units[launch.unit].program;
        check_job(*job, launch);
        launch.job = job;
    }
    for (const ProgramFinding& finding : capture.findings) check_finding(capture, finding);
    for (const findings::Note& note : capture.notes)
        insist(note.launch < capture.launches.size() || note.launch == findings::host_code);
    if (capture.host) check_host(capture);
}

}  // namespace gridlens::capture
