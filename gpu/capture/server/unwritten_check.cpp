#include "gpu/capture/server/unwritten_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/base/text.h"

namespace gridlens::capture {
namespace {

/// Copying back a part is legal, so this is only a note. A few elements are too likely to be meant.
void note_short_copy(FindingLog& findings, const Allocation& allocation, const LatestUse& store) {
    const u64 elements = store.view.elements(), size = store.view.type.bytes;
    const u64 copied = allocation.copied_out.count();
    const bool as_floats = size == sizeof(double) && copied == elements * sizeof(float);
    if (size == 1 || elements <= 2 * size || (copied != elements && !as_floats)) return;
    findings.notes.push_back(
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

const std::optional<findings::Untouched>& LatestUse::judge_untouched() {
    if (const auto facts = std::exchange(unjudged, nullptr)) untouched = facts->untouched(buffer);
    return untouched;
}

void note_copy_out(Allocation& allocation, u64 first, u64 bytes) {
    if (allocation.copied_out.size() == 0) allocation.copied_out = ByteSet(allocation.bytes, false);
    allocation.copied_out.add(first, bytes);
}

void note_host_share(Allocation& allocation, std::span<const model::host::ByteRun> runs) {
    const auto is_touched = [&](auto run) { return allocation.touched->has_any(run.first, run.end - run.first); };
    if (!allocation.latest_use || std::ranges::any_of(runs, is_touched) || !allocation.latest_use->judge_untouched())
        return;
    const auto touched = std::make_shared<ByteSet>(*allocation.touched);
    for (const model::host::ByteRun& run : runs) touched->add(run.first, run.end - run.first);
    allocation.touched = touched;
    if (touched->full()) allocation.latest_use->untouched.reset();
}

void UnwrittenCheck::note_launch(const FinishedLaunch& launch, std::size_t buffer) {
    // Only a few launches are held, so that their cells take little memory.
    constexpr u64 most_deferred = 8;
    Allocation& allocation = *launch.allocations[buffer];
    const BufferSummary& summary = launch.summary().buffers[buffer];
    const bool writes = summary.written != 0 || summary.store_line != 0;
    if (launch.caller) {
        // What a library writes may be the rest of the array, and what it reads is what the program takes.
        if (writes) allocation.latest_use.reset();
        const u64 read = summary.read * launch.job.buffers[buffer].type.bytes;
        if (allocation.latest_use && read != 0 && !allocation.freed) note_copy_out(allocation, 0, read);
        return;
    }
    const bool written_before = allocation.latest_use && allocation.latest_use->writes;
    if (allocation.freed || !allocation.judged || (!writes && (written_before || summary.read == 0))) return;
    allocation.latest_use = std::make_shared<LatestUse>(
        LatestUse{launch.number, buffer, writes, allocation.view, writes ? launch.kept : nullptr, launch.facts});
    if (summary.untouched == 0 || !launch.facts->holds_cells()) {
        allocation.latest_use->judge_untouched();
        return;
    }
    std::erase_if(deferred_, [](const std::weak_ptr<LatestUse>& use) { return use.expired(); });
    deferred_.push_back(allocation.latest_use);
    for (; deferred_.size() > most_deferred; deferred_.pop_front()) deferred_.front().lock()->judge_untouched();
}

void UnwrittenCheck::judge(const Allocation& allocation) {
    if (!allocation.latest_use || !allocation.judged) return;
    LatestUse& use = *allocation.latest_use;
    const std::optional<findings::Untouched>& untouched = use.judge_untouched();
    if (!untouched) return use.writes ? note_short_copy(findings_, allocation, use) : void();
    if (!untouched->finding || leaves_the_rest_out(allocation, *untouched))
        return findings_.notes_unless_findings.push_back({use.launch, untouched->note.text});
    if (findings_.is_first(*untouched->finding)) launches_.all[use.launch].job = use.job;
    findings_.all.push_back(launches_.in_launch(use.launch, *untouched->finding));
}

}  // namespace gridlens::capture
