// Which of an allocation's bytes kernels have used, over all its launches.
#include <fmt/format.h>

#include "gpu/base/text.h"
#include "gpu/capture/server/session.h"
#include "gpu/findings/unwritten.h"
#include "gpu/record/cell_store.h"

namespace gridlens::capture {
namespace {

/// Copying back a part is legal, so this is only a note. A few elements are too likely to be meant.
void note_short_copy(Session& session, const Allocation& allocation, const LatestUse& store) {
    const u64 elements = store.view.elements(), size = store.view.type.bytes;
    const u64 copied = allocation.copied_out.count();
    const bool as_floats = size == sizeof(double) && copied == elements * sizeof(float);
    if (size == 1 || elements <= 2 * size || (copied != elements && !as_floats)) return;
    session.capture.notes.push_back(
        {store.launch, fmt::format("Only {} of `{}` are copied back, and it has {} of {} each. Is a sizeof {}?",
                                   counted(copied, "byte"), store.view.name, counted(elements, "element"),
                                   counted(size, "byte"), as_floats ? "wrong" : "missing")});
}

/// A program that takes back just what its kernels wrote has allocated room to spare. If the kernel is told no size,
/// it is enough that the program takes none of the rest.
bool leaves_the_rest_out(const Allocation& allocation, const findings::Untouched& untouched) {
    const ByteSet &copied = allocation.copied_out, &touched = *allocation.touched;
    bool only_touched = true;
    copied.for_each_run([&](u64 first, u64 bytes) { only_touched = only_touched && touched.has_all(first, bytes); });
    return only_touched && (!untouched.size_told || copied.count() == touched.count());
}

}  // namespace

void note_use(Allocation& allocation, const Job& job, const Record& record, std::size_t buffer) {
    const BufferSummary& summary = record.launches[0].buffers[buffer];
    if (allocation.touched->full() || summary.written + summary.read == 0) return;
    const u64 size = job.buffers[buffer].type.bytes, elements = job.buffers[buffer].elements();
    const auto touched = std::make_shared<ByteSet>(*allocation.touched);
    if (summary.written == elements || summary.read == elements) {
        touched->add(0, elements * size);
    } else {
        CellReader<ElementCell> cells(*record.cells.elements[buffer]);
        for (u64 first = 0; first < elements; ++first) {
            u64 end = first;
            while (end < elements && cells[end].touched()) ++end;
            touched->add(first * size, (end - first) * size);
            first = end;
        }
    }
    if (touched->count() != allocation.touched->count()) allocation.touched = touched;
}

void note_untouched(Session& session, Allocation& allocation, const Job& job, std::shared_ptr<const Job> kept,
                    const Record& record, std::size_t buffer) {
    const BufferSummary& summary = record.launches[0].buffers[buffer];
    const bool writes = summary.written != 0 || summary.store_line != 0;
    const bool written_before = allocation.latest_use && allocation.latest_use->writes;
    if (allocation.freed || !allocation.judged || (!writes && (written_before || summary.read == 0))) return;
    allocation.latest_use = {session.capture.launches.size() - 1, writes, allocation.view,
                             writes ? std::move(kept) : nullptr, findings::untouched_in(buffer, job, record)};
}

void note_copy_out(Allocation& allocation, u64 first, u64 bytes) {
    if (allocation.copied_out.size() == 0) allocation.copied_out = ByteSet(allocation.bytes, false);
    allocation.copied_out.add(first, bytes);
}

void check_result_is_set(Session& session, const Allocation& allocation) {
    // Memory that no launch was given is copied only to time the copy; a part that is set has `unwritten`.
    if (allocation.set->count() != 0 || allocation.view.name.empty() || !allocation.judged ||
        (allocation.latest_use && allocation.latest_use->writes))
        return;
    const std::string name = quoted_name_of(allocation, session.capture);
    std::vector<ProgramFinding>& findings = session.capture.findings;
    const std::size_t before = findings.size();
    add_host_finding(
        session, FindingKind::UninitializedRead, "Nothing has set " + name,
        fmt::format(
            "{}{} copies {} to the host, but nothing has set any of its {}: no thread of a launch that was given it "
            "stored to it.",
            session.call.function, on_line_text(session.capture, session.call.where), name,
            counted(allocation.view.elements(), "element")),
        &allocation);
    if (findings.size() == before) return;
    findings.back().finding.severity = findings::Severity::Warning;
    findings.back().finding.elements = allocation.view.elements();
}

void judge_unwritten(Session& session, const Allocation& allocation) {
    if (!allocation.latest_use || !allocation.judged) return;
    const LatestUse& use = *allocation.latest_use;
    if (!use.untouched) return use.writes ? note_short_copy(session, allocation, use) : void();
    if (!use.untouched->finding || leaves_the_rest_out(allocation, *use.untouched)) {
        session.untouched_notes.push_back({use.launch, use.untouched->note.text});
        return;
    }
    findings::Finding finding = *use.untouched->finding;
    finding.launch = use.launch;
    CapturedLaunch& launch = session.capture.launches[use.launch];
    if (session.seen.emplace(finding.kind, finding.array, finding.line).second) launch.job = use.job;
    session.capture.findings.push_back(
        {std::move(finding), true, launch.call, session.capture.units[launch.unit].file});
}

}  // namespace gridlens::capture
