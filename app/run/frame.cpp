#include "app/run/frame.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/run/commands.h"
#include "gpu/base/text.h"

namespace gridlens::run {
namespace {

bool within(Dim3 index, Dim3 size) { return index.x < size.x && index.y < size.y && index.z < size.z; }

bool inside(const Buffer& buffer, i64 index) { return index >= 0 && static_cast<u64>(index) < buffer.elements(); }

/// An element's threads, if the record alone says who they are.
std::shared_ptr<const ElementThreads> recorded_threads(const Outcome& outcome, FrameParts::Element element) {
    const ElementCell cell = final_cell(outcome, element.buffer, element.index);
    const bool several = (cell.flags & (ElementCell::several_writers | ElementCell::several_readers)) != 0;
    if (several || !inside(outcome.job().buffers[element.buffer], element.index)) return nullptr;
    auto threads = std::make_shared<ElementThreads>();
    if (cell.writer != 0) threads->writers = {cell.writer - 1};
    if (cell.reader != 0) threads->readers = {cell.reader - 1};
    threads->writer_count = threads->writers.size();
    threads->reader_count = threads->readers.size();
    return threads;
}

/// Drops what the launch does not have from the frame's selection, and reads the selected element's cell.
void check_selection(Frame& frame) {
    const Outcome& outcome = *frame.outcome;
    const LaunchShape& shape = outcome.shape();
    auto& [thread, element, array, block] = frame.selection;
    const auto has_block = [&](Dim3 index) { return !outcome.summary().refusal && within(index, shape.grid); };
    if (thread && (!has_block(thread->block) || !within(thread->thread, shape.block))) thread.reset();
    if (block && (thread || !has_block(*block))) block.reset();
    if (thread) element.reset();
    if (const auto buffer = selected_buffer(frame)) {
        const ElementCell cell = final_cell(outcome, *buffer, *element);
        if (cell.touched() || inside(outcome.job().buffers[*buffer], *element)) frame.selected_cell = cell;
    }
    const bool in_other_array = !array.empty() && !selected_buffer(frame) && shows_data(frame.view.kind);
    if (!frame.selected_cell && !in_other_array) element.reset();
    if (!element) array.clear();
}

class ImmediateParts final : public FrameParts {
public:
    ImmediateParts(const Outcome& outcome, Timeline& timeline, Control& control)
        : outcome_(outcome), timeline_(timeline), control_(control), replay_(outcome.job(), outcome.summary()) {}

    std::shared_ptr<const Stop> stop_at(std::optional<scene::Cursor> cursor) override {
        return cursor ? std::make_shared<Stop>(timeline_.stop_at(*cursor, control_)) : nullptr;
    }

    Trace trace_of(std::optional<u64> thread) override {
        return thread ? trace_so_far(TraceRequest{*thread}) : Trace{};
    }

    Trace trace_so_far(std::optional<TraceRequest> request) override {
        if (!request) return {};
        return {std::make_shared<TracedThread>(trace_thread(outcome_, replay_, *request, control_))};
    }

    std::shared_ptr<const ElementThreads> threads_of(std::optional<Element> element) override {
        if (!element) return nullptr;
        return std::make_shared<ElementThreads>(replay_.threads_of(element->buffer, element->index, control_));
    }

private:
    const Outcome& outcome_;
    Timeline& timeline_;
    Control& control_;
    sim::Replay replay_;
};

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

std::optional<std::size_t> selected_buffer(const Frame& frame) {
    if (!frame.selection.element) return std::nullopt;
    if (frame.selection.array.empty()) return shown_buffer(*frame.outcome, frame.view);
    const std::vector<Buffer>& buffers = frame.outcome->job().buffers;
    const auto named = std::ranges::find(buffers, frame.selection.array, &Buffer::name);
    return named != buffers.end() ? std::optional<std::size_t>(named - buffers.begin()) : std::nullopt;
}

std::optional<u64> focused_thread(const Frame& frame) {
    if (frame.selection.thread) return launch_rank(*frame.selection.thread, frame.outcome->shape());
    const std::optional<ElementCell>& cell = frame.selected_cell;
    return cell && cell->touched() ? std::optional<u64>(cell->owner()) : std::nullopt;
}

std::optional<u32> focused_block(const Frame& frame) {
    const LaunchShape& shape = frame.outcome->shape();
    if (frame.selection.block) return static_cast<u32>(rank_of(*frame.selection.block, shape.grid));
    const std::optional<u64> thread = focused_thread(frame);
    return thread ? std::optional(static_cast<u32>(*thread / shape.block.count())) : std::nullopt;
}

std::optional<BlockProgress> block_progress(const Frame& frame) {
    return frame.stop ? frame.stop->progress : std::nullopt;
}

const std::map<u32, u64>& line_threads(const Frame& frame) {
    return frame.stop ? frame.stop->moment.line_threads : frame.outcome->summary().line_threads;
}

std::string time_text(const Frame& frame) {
    const Outcome& outcome = *frame.outcome;
    const std::optional<BlockProgress> progress = block_progress(frame);
    if (!progress || frame.cursor.grain != scene::Grain::Barrier) return time_text(outcome, frame.moment());
    const std::string block =
        "block " + index_text(index_of(progress->block, outcome.shape().grid), outcome.launch_text().dimensions);
    const u32 passed = progress->barriers_passed;
    if (progress->status == BlockProgress::Status::Finished) return block + ", finished";
    if (progress->status == BlockProgress::Status::AtBarrier)
        return fmt::format("{}, barrier {} of {}", block, grouped(passed + 1), grouped(progress->barriers));
    return passed == 0 ? block + ", running" : fmt::format("{}, past barrier {}", block, grouped(passed));
}

Frame bare_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state) {
    Frame frame = {std::move(outcome), state.view, state.selection, state.cursor};
    // An index on the colour of a value would be read as that value.
    if (frame.view.colouring == scene::Colouring::Value) frame.view.memory_label = scene::MemoryLabel::Value;
    const Outcome& run = *frame.outcome;
    check_selection(frame);
    frame.cursor.order = order_for(run, frame.cursor.order);
    if (frame.cursor.time && frame.cursor.time->wave >= wave_count(run, frame.cursor.order)) frame.cursor.time.reset();
    return frame;
}

TracedThread trace_thread(const Outcome& outcome, sim::Replay& replay, const TraceRequest& request, Control& control) {
    TracedThread traced = {request.until ? replay.trace_until(request.thread, request.order, *request.until, control)
                                         : replay.trace(request.thread, control)};
    traced.explanation = explain::explain(outcome.listing.source.text, outcome.shape(), traced.trace);
    return traced;
}

std::optional<Frame> build_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state, FrameParts& parts) {
    Frame frame = bare_frame(std::move(outcome), state);
    frame.stop = parts.stop_at(frame.cursor.time ? std::optional(frame.cursor) : std::nullopt);
    if (frame.cursor.time && !frame.stop) return std::nullopt;
    if (frame.stop) frame.cursor = frame.stop->cursor;

    const std::optional<u64> thread = focused_thread(frame);
    const Moment* const moment = frame.moment();
    std::optional<TraceRequest> request;
    if (thread && moment != nullptr) request = {*thread, moment->order, moment->time};
    const FrameParts::Trace partial = parts.trace_so_far(request);
    const auto [traced, error] = parts.trace_of(thread);
    frame.so_far = request ? partial.thread : traced;
    frame.detail_error = error.empty() ? partial.error : error;
    if (traced) {
        frame.trace = {traced, &traced->trace};
        frame.explanation = {traced, &traced->explanation};
    }

    std::optional<FrameParts::Element> element;
    if (const auto buffer = selected_buffer(frame)) element = {*buffer, *frame.selection.element};
    const auto recorded = element ? recorded_threads(*frame.outcome, *element) : nullptr;
    const auto searched = parts.threads_of(recorded ? std::nullopt : element);
    frame.element_threads = recorded ? recorded : searched;
    return frame;
}

Frame complete_frame(std::shared_ptr<const Outcome> outcome, const scene::State& state, Timeline& timeline,
                     Control& control) {
    ImmediateParts parts(*outcome, timeline, control);
    return *build_frame(std::move(outcome), state, parts);
}

}  // namespace gridlens::run
