#include "gpu/capture/server/launch_facts.h"

#include <algorithm>

#include "gpu/findings/verdict.h"
#include "gpu/record/used_elements.h"

namespace gridlens::capture {
namespace {

/// A launch whose cells may take more than this is judged at once.
constexpr u64 most_unjudged_bytes = u64{4} << 20;

LaunchFacts::Bytes bytes_used(std::span<const ElementRun> runs, const Buffer& buffer, model::host::Use kind) {
    LaunchFacts::Bytes bytes = {bytes_of(runs, buffer.type.bytes)};
    model::host::add_uses(bytes.uses, bytes.runs, kind);
    return bytes;
}

std::shared_ptr<const ByteSet> touched_after(const Buffer& buffer, const UsedElements& used) {
    if (!buffer.touched || buffer.touched->full()) return buffer.touched;
    const auto touched = std::make_shared<ByteSet>(*buffer.touched);
    touched->add(bytes_of(used.touched, buffer.type.bytes));
    return touched->count() == buffer.touched->count() ? buffer.touched : touched;
}

/// Cells lie in pages, so each run may take a page more than its own cells.
u64 cell_bytes_of(const Buffer& buffer, const BufferSummary& summary, const UsedElements& used) {
    constexpr u64 page_cells = 128;
    const u64 cells = summary.read + summary.written + used.touched.size() * page_cells;
    return std::min(cells, buffer.elements()) * sizeof(ElementCell);
}

}  // namespace

LaunchFacts::LaunchFacts(const Job& job, Record& record)
    : job_(job), record_{.launches = record.launches, .partial_cells = std::exchange(record.partial_cells, {})} {
    const bool is_partial = !record_.partial_cells.empty() && !record_.partial_cells[0].empty();
    for (std::size_t number = 0; number < job.buffers.size(); ++number) {
        const Buffer& buffer = job.buffers[number];
        const BufferSummary& summary = record.launches[0].buffers[number];
        const std::shared_ptr<const UsedElements> used = used_elements(*record.cells.elements[number], summary);
        buffers_.push_back({bytes_used(used->read, buffer, {}),
                            bytes_used(used->written, buffer, {.writes = true, .atomic = summary.store_line == 0}),
                            touched_after(buffer, *used)});
        run_bytes_ += (used->read.size() + used->written.size()) * sizeof(ByteRun);
        if (is_partial) cell_bytes_ += cell_bytes_of(buffer, summary, *used);
        job_.buffers[number].contents.reset();
        // A GPU's record does not say what earlier launches have touched.
        if (!record.all_checked || !findings::ran_to_the_end(record)) verdicts_[number];
    }
    job_.variables.clear();
    job_.unset.clear();
    record.cells.threads.reset();
    record.cells.elements.clear();
    if (cell_bytes_ > most_unjudged_bytes) judge_all();
}

const std::optional<findings::Untouched>& LaunchFacts::untouched(std::size_t buffer) {
    if (!verdicts_.contains(buffer)) verdicts_[buffer] = findings::untouched_in(buffer, job_, record_);
    return verdicts_[buffer];
}

void LaunchFacts::judge_all() {
    for (std::size_t buffer = 0; buffer < buffers_.size(); ++buffer) untouched(buffer);
    job_ = {};
    record_ = {};
    cell_bytes_ = 0;
}

}  // namespace gridlens::capture
