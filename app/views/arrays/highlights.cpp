#include "app/views/arrays/highlights.h"

#include "app/views/arrays/block_highlights.h"
#include "gpu/sim/launches.h"

namespace gridlens::views::arrays {
namespace {

/// None where the launch has no such array or element.
std::optional<flow::Element> selected_element(const run::Frame& frame, const ArrayUses& uses) {
    const std::optional<i64>& index = frame.selection.element;
    const std::optional<std::size_t> buffer = run::selected_buffer(frame);
    for (const ArrayUse& use : uses.arrays) {
        const bool named = buffer ? use.array.buffer == buffer : use.array.name == frame.selection.array;
        if (index && named && *index >= 0 && static_cast<u64>(*index) < use.array.elements())
            return flow::Element{use.number, static_cast<u32>(*index)};
    }
    return std::nullopt;
}

/// How many blocks have finished at the frame's moment, which it must have.
u64 finished_blocks(const run::Frame& frame) {
    return blocks_before(frame.moment()->order, frame.moment()->time.wave, frame.outcome->shape().grid.count());
}

std::optional<u32> shown_block(const run::Frame& frame, const ArrayUses& uses) {
    if (const auto progress = run::block_progress(frame)) return progress->block;
    const std::optional<u32> focused = run::focused_block(frame);
    if (frame.selection.block) return focused;
    const auto blocks = static_cast<u32>(frame.outcome->shape().grid.count());
    const Moment* const moment = frame.moment();
    if (moment != nullptr && finished_blocks(frame) > 0)
        return block_at(moment->order, static_cast<u32>(finished_blocks(frame) - 1), blocks);
    if (!uses.has_shared()) return frame.selection.thread ? focused : std::nullopt;
    return focused.value_or(moment != nullptr ? block_at(moment->order, 0, blocks) : 0);
}

bool has_any(const flow::Indices& indices) {
    return std::ranges::any_of(indices, [](const std::vector<u32>& each) { return !each.empty(); });
}

/// Without shared memory on the way, an arrow joins the selection to each array that does not line up with it.
void add_direct_transfers(Highlights& highlights, const ArrayUses& uses) {
    const auto aligned = [&](u32 number) {
        const auto use = std::ranges::find(uses.arrays, number, &ArrayUse::number);
        return use->follows != Alignment{};
    };
    for (const ArrayUse& mine : uses.arrays) {
        const std::vector<u32>& selected = highlights.arrays[mine.number].selected;
        for (const ArrayUse& other : uses.arrays) {
            const std::vector<u32>& linked = highlights.arrays[other.number].linked;
            if (selected.size() != 1 || linked.size() != 1 || &mine == &other) continue;
            if (aligned(mine.number) || aligned(other.number)) continue;
            highlights.transfers.push_back(highlights.link == Highlights::Link::Feeds
                                               ? Transfer{mine.number, other.number, selected, linked}
                                               : Transfer{other.number, mine.number, linked, selected});
        }
    }
}

}  // namespace

Highlighter::Highlighter(std::shared_ptr<const run::Outcome> outcome)
    : outcome_(std::move(outcome)),
      follower_(std::make_shared<flow::Follower>(outcome_->job(), outcome_->record.launches)) {}

std::shared_ptr<const BlockRun> Highlighter::block_run(u32 rank, Control& control) {
    if (!block_.second || block_.first != rank)
        block_ = {rank, std::make_shared<const BlockRun>(run_block(*follower_, rank, control))};
    return block_.second;
}

std::shared_ptr<const ArrayUses> Highlighter::uses(Control& control) {
    const auto block = [&](u32 rank) { return block_run(rank, control); };
    if (!uses_) uses_ = std::make_shared<const ArrayUses>(uses_of(*outcome_, *follower_, block, control));
    return uses_;
}

const Highlighter::Links& Highlighter::links_of(flow::Element element, const std::optional<ElementCell>& cell,
                                                Control& control) {
    using enum Highlights::Link;
    if (links_ && links_->element == element) return *links_;
    Links links = {element, Sources, flow::Indices(follower_->arrays().size())};
    try {
        const bool one_writer = cell && cell->writer != 0 && sim::blocks_run_alone(outcome_->summary());
        const auto rank = one_writer ? static_cast<u32>(cell->owner() / outcome_->shape().block.count()) : 0;
        if (const auto block = one_writer ? block_run(rank, control) : nullptr) {
            links.too_large = block->too_large;
            if (links.too_large.empty()) links.indices = block->history.sources(element);
            return links_.emplace(std::move(links));
        }
        if (cell ? cell->writer != 0 : follower_->arrays()[element.array].space != MemorySpace::Constant) {
            const flow::History history = run::history_before(*follower_, *outcome_, element, cell, control);
            const auto is_stored = [&](flow::ValueId value) { return history[value].origin != flow::Origin::Start; };
            links.indices = history.sources(element);
            if (cell || std::ranges::any_of(history.latest(element), is_stored))
                return links_.emplace(std::move(links));
        }
        links.link = Feeds;
        links.indices = run::history_after(*follower_, *outcome_, element, cell, control).feeds(element);
    } catch (const Unsupported& limit) {
        links.too_large = limit.what();
    }
    return links_.emplace(std::move(links));
}

std::shared_ptr<const Store> Highlighter::variable_values(u32 number, bool after, Control& control) {
    if (!after) return {follower_, &follower_->before(number, control)};
    const auto& recorded = outcome_->record.cells.variables;
    const std::size_t variable = number - outcome_->job().buffers.size();
    if (variable < recorded.size() && recorded[variable]) return recorded[variable];
    return {follower_, &follower_->after(number, control)};
}

/// A moment has no variables. Partway through a launch, one that is written shows only what the shown block knows of
/// it.
void Highlighter::add_variables(Highlights& highlights, const run::Frame& frame, Control& control) {
    const Moment* const moment = frame.moment();
    for (const ArrayUse& use : uses_->arrays) {
        if (use.array.buffer || use.role == Role::Shared) continue;
        const bool may_change = use.array.space == MemorySpace::Global && moment == nullptr;
        if (moment == nullptr || use.role == Role::Input || moment->time == Time{})
            highlights.arrays[use.number].rest = variable_values(use.number, may_change, control);
    }
}

Highlights Highlighter::highlights(const run::Frame& frame, Control& control) {
    const ArrayUses& used = *uses(control);
    Highlights result = {.arrays = std::vector<ArrayHighlights>(follower_->arrays().size()),
                         .block = shown_block(frame, used),
                         .element = selected_element(frame, used)};
    add_variables(result, frame, control);
    if (result.element) result.arrays[result.element->array].selected = {result.element->index};
    if (frame.view.hidden) return result;

    if (result.element && flow::outlives_block(follower_->arrays()[result.element->array])) {
        const Links& links = links_of(*result.element, frame.selected_cell, control);
        result.link = links.link;
        result.too_large = links.too_large;
        (links.link == Highlights::Link::Sources ? result.sources : result.feeds) = links.indices;
        for (std::size_t array = 0; array < links.indices.size(); ++array)
            result.arrays[array].linked = links.indices[array];
    }
    if (result.block) add_block(result, frame, used, *block_run(*result.block, control));
    if (!used.has_shared() && (has_any(result.sources) || has_any(result.feeds))) add_direct_transfers(result, used);
    return result;
}

}  // namespace gridlens::views::arrays
