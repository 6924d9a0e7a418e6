// The flow view: a row of values for each phase, with arrows from operands to results.
#include <fmt/format.h>

#include "app/views/flow/flow_painter.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

/// The last value of the selected element, and its column.
std::optional<std::pair<flow::ValueId, u32>> selected_value(const FlowGraph& graph, const run::Frame& frame) {
    const flow::History& history = graph.part.history;
    const scene::Selection& selection = frame.selection;
    const std::optional<std::size_t> buffer = selected_buffer(frame);
    const std::string name = buffer ? frame.outcome->job().buffers[*buffer].name : selection.array;
    std::optional<std::pair<flow::ValueId, u32>> found;
    for (const FlowRow& row : graph.rows) {
        for (const FlowCell& cell : selection.element ? std::span(row.cells) : std::span<const FlowCell>()) {
            const auto consider = [&](flow::ValueId value) {
                const auto [array, index] = history[value].element;
                if (index == *selection.element && history.arrays()[array].name == name)
                    found.emplace(value, cell.column);
            };
            consider(cell.value);
            std::ranges::for_each(cell.copies, consider);
        }
    }
    return found;
}

FlowFocus focus_of(const FlowGraph& graph, const run::Frame& frame) {
    FlowFocus focus;
    if (const auto selected = selected_value(graph, frame)) {
        const flow::History& history = graph.part.history;
        const std::span value(&selected->first, 1);
        const bool is_input = history[selected->first].origin == flow::Origin::Start;
        focus.related = is_input ? history.descendants(value) : history.ancestors(value);
        focus.columns.push_back(selected->second);
    }
    for (u32 number = 0; number < graph.rows.size(); ++number) {
        for (const FlowNode& node : graph.rows[number].nodes) {
            const FlowStep& step = node.step;
            if (frame.moment() != nullptr && has_happened(graph, frame, step.thread, step.phase, step.time))
                focus.row = number;
            const bool is_shown_launch = step.phase.launch == frame.outcome->setup.launch;
            if (is_shown_launch && frame.selection.thread == place_of(step.thread, frame.outcome->shape()) &&
                focus.columns.size() < 2)
                focus.columns.push_back(node.column);
        }
    }
    return focus;
}

/// A slider for the block, where the view has only one of several.
std::vector<ViewControl> block_control(const run::Frame& frame, std::optional<u32> block) {
    const Dim3 grid = frame.outcome->shape().grid;
    if (!block || grid.count() == 1) return {};
    const auto choose = [grid](scene::State& state, i64 rank) { state.selection = {.block = index_of(rank, grid)}; };
    return {{"Block", "The block whose values are shown", *block, 0, static_cast<i64>(grid.count()) - 1, {}, choose}};
}

class FlowDiagram final : public Diagram {
public:
    FlowDiagram(run::Frame frame, std::shared_ptr<const FlowGraph> graph)
        : frame_(std::move(frame)), graph_(std::move(graph)), focus_(focus_of(*graph_, frame_)) {}

    std::string basis() const override {
        const std::optional<u32> block = graph_->part.links.block;
        const Dim3 grid = frame_.outcome->shape().grid;
        if (!block || grid.count() == 1) return {};
        return fmt::format("This is block {}, one of {}.",
                           index_text(index_of(*block, grid), frame_.outcome->launch_text().dimensions),
                           grouped(grid.count()));
    }

    Facts facts() const override {
        double steps = 0, operations = 0, lost = 0;
        for (const FlowRow& row : graph_->rows) {
            steps += row.nodes.empty() ? 0 : 1;
            for (const FlowNode& node : row.nodes) operations += node.needed && !node.step.keeps ? 1 : 0;
            for (const FlowCell& cell : row.cells)
                lost += cell.lost && graph_->part.history[cell.value].origin == flow::Origin::Start ? 1 : 0;
        }
        return {{"steps", steps}, {"operations", operations}, {"lost", lost}};
    }

    /// The line on which most of the shown launch's work is done.
    u32 main_line() const override {
        std::map<u32, u32> nodes;
        for (const FlowRow& row : graph_->rows) {
            for (const FlowNode& node : row.nodes) {
                if (node.needed && node.step.phase.launch == frame_.outcome->setup.launch) ++nodes[node.step.line];
            }
        }
        return nodes.empty() ? 0 : std::ranges::max_element(nodes, {}, &decltype(nodes)::value_type::second)->first;
    }

    float wanted_height(const Style& style) const override { return wanted_flow_height(*graph_, style); }

    std::vector<ViewControl> controls() const override { return block_control(frame_, graph_->part.links.block); }

private:
    void paint(const Sketch& sketch, Rect area) const override { paint_flow(sketch, area, *graph_, frame_, focus_); }

    run::Frame frame_;
    std::shared_ptr<const FlowGraph> graph_;
    FlowFocus focus_;
};

}  // namespace

std::shared_ptr<const Diagram> make_flow_diagram(const run::Frame& frame, const ViewContext& context) {
    const run::Outcome& outcome = *frame.outcome;
    if (outcome.summary().refusal) return remark("A GPU refuses this launch, so no value moves.");
    std::shared_ptr<const FlowGraph> graph;
    if (!frame.selection.block) {
        const auto whole = context.cache.of_run<std::optional<FlowGraph>>("flow of launches", [&] {
            std::optional<FollowedPart> part = follow_launches(outcome, context.control);
            return part ? std::optional(graph_of(std::move(*part), context.control)) : std::nullopt;
        });
        if (whole->has_value()) graph = {whole, &**whole};
    }
    if (!graph) {
        const std::optional<run::BlockProgress> progress = block_progress(frame);
        const u32 block = focused_block(frame).value_or(progress ? progress->block : 0);
        graph = context.cache.latest_of_run<FlowGraph>("flow of a block", block, [&] {
            return graph_of(follow_block(outcome, block, context.control), context.control);
        });
    }
    if (graph->rows.empty()) {
        return remark("No thread here stores or shuffles a value, so there is no flow to draw.",
                      block_control(frame, graph->part.links.block));
    }
    return std::make_shared<FlowDiagram>(frame, std::move(graph));
}

}  // namespace gridlens::views
