// Which of an allocation's bytes kernels have used, over all its launches.
#include "gpu/capture/session.h"

namespace gridlens::capture {

void note_use(Allocation& allocation, const Job& job, const Record& record, std::size_t buffer) {
    const BufferSummary& summary = record.launches[0].buffers[buffer];
    if (allocation.touched->full() || summary.written + summary.read == 0) return;
    const u64 size = job.buffers[buffer].type.bytes, elements = job.buffers[buffer].elements();
    const auto touched = std::make_shared<ByteSet>(*allocation.touched);
    if (summary.written == elements || summary.read == elements) {
        touched->add(0, elements * size);
    } else {
        const auto* const cells = reinterpret_cast<const ElementCell*>(record.cells.elements[buffer]->host_data());
        for (u64 first = 0; first < elements; ++first) {
            u64 end = first;
            while (end < elements && cells[end].touched()) ++end;
            touched->add(first * size, (end - first) * size);
            first = end;
        }
    }
    if (touched->count() != allocation.touched->count()) allocation.touched = touched;
}

void judge_unwritten(Session& session, const Allocation& allocation) {
    if (!allocation.latest_store || !allocation.judged || allocation.touched->full()) return;
    const LatestStore& store = *allocation.latest_store;
    const u64 size = store.view.type.bytes;
    u64 untouched = 0, first = 0;
    for (u64 element = 0; element < store.view.elements(); ++element) {
        if (!allocation.touched->has_any(element * size, size) && untouched++ == 0) first = element;
    }
    if (untouched == 0) return;
    const bool as_it_was = store.unwritten && store.unwritten->elements == untouched;
    analysis::Finding finding =
        as_it_was ? *store.unwritten
                  : analysis::unwritten_finding(store.view, untouched, first, store.line, store.launch);
    finding.buffer = store.buffer;
    CapturedLaunch& launch = session.capture.launches[store.launch];
    if (session.seen.emplace(finding.kind, finding.array, finding.line).second) launch.job = store.job;
    session.capture.findings.push_back(
        {std::move(finding), true, launch.call, session.capture.units[launch.unit].file});
}

}  // namespace gridlens::capture
