// What a capture file holds, in order. A later format may add to these lists only where the file's
// version says so, and no enum in them may be renumbered.
#pragma once

#include "gpu/capture/format/archive.h"
#include "gpu/capture/format/capture.h"
#include "gpu/model/host_program.h"

namespace gridlens::capture {

inline void fields(Archive& a, Dim3& v) { a(v.x, v.y, v.z); }
inline void fields(Archive& a, LaunchShape& v) { a(v.grid, v.block, v.shared_bytes); }
inline void fields(Archive& a, Refusal& v) { a(v.reason, v.cuda_error); }
inline void fields(Archive& a, Scalar& v) { a(v.kind, v.bytes, v.offset, v.path); }
inline void fields(Archive& a, ValueType& v) { a(v.name, v.bytes, v.scalars); }
inline void fields(Archive& a, Buffer& v) {
    a(v.name, v.type, v.shape, v.fill, v.contents, v.set, v.touched, v.spare_bytes);
}
inline void fields(Archive& a, Argument& v) { a(v.buffer, v.bytes); }
inline void fields(Archive& a, Launch& v) {
    a(v.entry, v.shape, v.arguments, v.allowed_shared_bytes);
    if (a.has_format(3)) a(v.registers);
    if (a.has_format(4)) a(v.cooperative_sms);
}
inline void fields(Archive& a, Placement& v) { a(v.begin, v.end, v.address, v.array); }
inline void fields(Archive& a, Job& v) {
    a(v.buffers, v.launches, v.loop_budget, v.placements, v.variables);
    if (a.has_format(3)) a(v.leaves_results, v.stack_bytes);
}
inline void fields(Archive& a, ThreadCounts& v) {
    a(v.launched, v.masked, v.out_of_bounds, v.not_run, v.warps, v.partly_masked_warps, v.fully_masked_warps);
}

/// findings::host_code is stored as the largest number of 64 bits, however many bits a std::size_t has.
inline void launch_field(Archive& a, std::size_t& launch) {
    u64 stored = launch == findings::host_code ? ~u64{0} : launch;
    a(stored);
    insist(stored < findings::host_code || stored == ~u64{0});
    if (a.reads()) launch = static_cast<std::size_t>(stored);
}
inline void fields(Archive& a, findings::Note& v) {
    launch_field(a, v.launch);
    a(v.text);
}
inline void fields(Archive& a, findings::Finding& v) {
    a(v.kind, v.severity);
    launch_field(a, v.launch);
    a(v.space, v.array, v.elements, v.line, v.title, v.message, v.cause, v.buffer, v.index, v.thread, v.other_thread,
      v.other_line);
}

inline void fields(Archive& a, TextFile& v) { a(v.name, v.text); }
inline void fields(Archive& a, FileLine& v) { a(v.file, v.line); }
inline void fields(Archive& a, Call& v) {
    a(v.kind, v.function, v.what, v.error, v.where, v.stream, v.bytes, v.address, v.looks_back, v.launch);
    if (a.has_format(4)) a(v.library);
}
inline void fields(Archive& a, CodeUnit& v) { a(v.code, v.file, v.ptx_files); }
inline void fields(Archive& a, ProgramFinding& v) { a(v.finding, v.in_launch, v.call, v.file); }
inline void fields(Archive& a, Ending& v) { a(v.kind, v.status, v.message); }

inline void fields(Archive& a, CapturedLaunch& v) {
    std::optional<Job> job = v.job ? std::optional(*v.job) : std::nullopt;
    a(v.call, v.unit, v.kernel, v.text, v.first_line, v.shape, v.summary.refusal, v.summary.threads,
      v.summary.line_threads, job);
    if (a.has_format(4)) a(v.device);
    if (a.reads() && job) v.job = std::make_shared<Job>(std::move(*job));
}

// Format 2 added these.
inline void fields(Archive& a, model::host::Array& v) { a(v.name, v.memory, v.bytes, v.set); }
inline void fields(Archive& a, model::host::Use& v) { a(v.array, v.first, v.bytes, v.sure, v.writes, v.atomic); }
inline void fields(Archive& a, model::KernelWork& v) {
    a(v.blocks, v.block.threads, v.block.registers, v.block.shared_bytes, v.instructions, v.special, v.doubles,
      v.l1_cycles, v.l2_cycles, v.bytes_read, v.bytes_written, v.atomic_cycles, v.block_cycles, v.longest_block_cycles,
      v.waiting_cycles);
    insist(v.blocks != 0 && v.block.threads - 1 < most_block_threads && v.block.registers <= most_thread_registers);
}
inline void fields(Archive& a, model::host::Call& v) {
    a(v.type, v.function, v.async, v.stream, v.event, v.non_blocking, v.to_device, v.amount, v.uses, v.listed);
    if (a.has_format(3)) a(v.polled);
    if (a.has_format(4)) a(v.work);
}
inline void fields(Archive& a, model::host::Program& v) { a(v.arrays, v.calls, v.origin); }

inline void fields(Archive& a, Capture& v) {
    a(v.files, v.code, v.units, v.calls, v.calls_left_out, v.launches, v.findings, v.notes, v.checks, v.not_checked,
      v.ending, v.output, v.errors);
    if (!a.has_format(2)) return;
    // Calls that a migration has inferred are not stored: the next load infers them again.
    std::optional<model::host::Program> host = v.host && !v.unmeasured_arrays ? std::optional(*v.host) : std::nullopt;
    a(host);
    if (a.reads() && host) v.host = std::make_shared<model::host::Program>(std::move(*host));
    if (a.has_format(4)) a(v.timed_for);
}

}  // namespace gridlens::capture
