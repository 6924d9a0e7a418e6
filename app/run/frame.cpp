#include "app/run/frame.h"

#include <algorithm>

namespace gridlens::run {
namespace {

bool within(Dim3 index, Dim3 size) { return index.x < size.x && index.y < size.y && index.z < size.z; }

bool inside(const Buffer& buffer, i64 index) { return index >= 0 && static_cast<u64>(index) < buffer.elements(); }

}  // namespace

std::optional<std::size_t> shown_buffer(const Outcome& outcome, const scene::View& view) {
    const std::vector<Buffer>& buffers = outcome.job().buffers;
    if (buffers.empty()) return std::nullopt;
    if (const auto named = std::ranges::find(buffers, view.buffer, &Buffer::name); named != buffers.end()) {
        return named - buffers.begin();
    }
    // Of the launch's arguments: one that it writes; or, if it writes none, the one most like an output.
    std::size_t best = 0;
    int best_score = 0;
    for (const Argument& argument : outcome.launch().arguments) {
        if (!argument.buffer) continue;
        const BufferSummary& summary = outcome.summary().buffers[*argument.buffer];
        const bool written = summary.written > 0 || summary.store_line != 0;
        const int score = written ? 3 : buffers[*argument.buffer].fill == Fill::Unset ? 2 : 1;
        if (score > best_score || (score == best_score && !written))
            std::tie(best, best_score) = std::pair(*argument.buffer, score);
    }
    return best;
}

ElementCell final_cell(const Outcome& outcome, std::size_t buffer, i64 index) {
    if (inside(outcome.job().buffers[buffer], index))
        return outcome.record.cells.elements[buffer]->cell<ElementCell>(index);
    const std::vector<OutsideCell>& outside = outcome.summary().buffers[buffer].outside;
    const auto found = std::ranges::lower_bound(outside, index, {}, &OutsideCell::index);
    return found != outside.end() && found->index == index ? found->cell : ElementCell{};
}

std::optional<u64> focused_thread(const Frame& frame) {
    const Outcome& outcome = *frame.outcome;
    if (frame.selection.thread) return launch_rank(*frame.selection.thread, outcome.shape());
    if (!frame.selection.element) return std::nullopt;
    const ElementCell cell = final_cell(outcome, *shown_buffer(outcome, frame.view), *frame.selection.element);
    return cell.touched() ? std::optional<u64>(cell.owner()) : std::nullopt;
}

Frame bare_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state) {
    Frame frame = {std::move(outcome), state.view, state.selection, state.cursor};
    const Outcome& run = *frame.outcome;
    auto& [thread, element] = frame.selection;
    const LaunchShape& shape = run.shape();
    if (thread &&
        (run.summary().refusal || !within(thread->block, shape.grid) || !within(thread->thread, shape.block))) {
        thread.reset();
    }
    const auto buffer = shown_buffer(run, frame.view);
    if (thread || !buffer) element.reset();
    if (element && !inside(run.job().buffers[*buffer], *element) && !final_cell(run, *buffer, *element).touched()) {
        element.reset();
    }
    frame.cursor.order = order_for(run, frame.cursor.order);
    if (frame.cursor.time && frame.cursor.time->wave >= wave_count(run, frame.cursor.order)) frame.cursor.time.reset();
    return frame;
}

std::optional<ElementThreads> recorded_threads(const Frame& frame) {
    const std::size_t buffer = *shown_buffer(*frame.outcome, frame.view);
    const ElementCell cell = final_cell(*frame.outcome, buffer, *frame.selection.element);
    const bool several = (cell.flags & (ElementCell::several_writers | ElementCell::several_readers)) != 0;
    if (several || !inside(frame.outcome->job().buffers[buffer], *frame.selection.element)) return std::nullopt;
    ElementThreads threads;
    if (cell.writer != 0) threads.writers = {cell.writer - 1};
    if (cell.reader != 0) threads.readers = {cell.reader - 1};
    threads.writer_count = threads.writers.size();
    threads.reader_count = threads.readers.size();
    return threads;
}

Frame complete_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state, Timeline& timeline,
                     Control& control) {
    Frame frame = bare_frame(std::move(outcome), state);
    if (frame.cursor.time) frame.stop = std::make_shared<Stop>(timeline.stop_at(frame.cursor, control));
    sim::Replay replay(frame.outcome->job(), frame.outcome->summary());
    if (const auto thread = focused_thread(frame))
        frame.trace = std::make_shared<ThreadTrace>(replay.trace(*thread, control));
    if (frame.selection.element) {
        auto threads = recorded_threads(frame);
        if (!threads)
            threads = replay.threads_of(*shown_buffer(*frame.outcome, frame.view), *frame.selection.element, control);
        frame.element_threads = std::make_shared<ElementThreads>(std::move(*threads));
    }
    return frame;
}

}  // namespace gridlens::run
