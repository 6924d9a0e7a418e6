#include "app/views/flow/flow_painter.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "app/views/flow/flow_folding.h"
#include "app/views/flow/flow_words.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

// The least height of a row, and of what is in it, in sizes of the smallest number.
constexpr float least_row_pitch = 3.3F, cell_in_numbers = 1.3F;
/// A wider number than this makes no cell wider, and is left to the tip.
constexpr float widest_number = 5.2F;

/// The height of a row in which the arrows are easy to follow.
constexpr float roomy_row_pitch = 5.6F;

float least_number_size(const Style& style) { return std::max(style.smallest_text, style.px(11)); }

class FlowPainter {
public:
    FlowPainter(const Sketch& sketch, Rect area, const FlowGraph& graph, const run::Frame& frame,
                const FlowFocus& focus)
        : sketch_(sketch),
          theme_(sketch.theme),
          graph_(graph),
          history_(graph.part.history),
          frame_(frame),
          focus_(focus),
          least_(least_number_size(sketch)),
          words_(sketch.text_size(15)),
          area_(without_key(area)),
          rows_(fold_rows(graph, 1 + (area_.height() - 2.8F * least_) / (least_row_pitch * least_), focus.row)),
          gutter_(gutter_width()),
          least_pitch_((widest_text() + 0.16F) * least_),
          columns_(fold_columns(graph, rows_, (area_.width() - gutter_) / least_pitch_, focus.columns)) {
        column_pitch_ = std::min((area_.width() - gutter_) / columns_.length(), std::max(sketch.px(56), least_pitch_));
        const float most = std::min({column_pitch_ / (widest_text() + 0.5F), column_pitch_ / 1.9F, sketch.px(19)});
        const float steps = std::max(rows_.length() - 1, 1.0F);
        numbers_ = std::max(least_, std::min(most, area_.height() / (steps * 4.8F + 3)));
        cell_height_ = std::clamp(area_.height() / (steps * 4 + 2), cell_in_numbers * numbers_, 1.9F * numbers_);
        ruler_ = std::min(numbers_ * 0.85F, words_);
        ruler_ = std::max(ruler_, least_);
        const float fixed = 1.5F * ruler_ + cell_height_ + sketch.px(2);
        row_pitch_ = std::min((area_.height() - fixed) / steps, 9 * numbers_);
        radius_ = std::max(std::min({0.82F * numbers_, column_pitch_ * 0.46F, (row_pitch_ - cell_height_) * 0.3F}),
                           0.56F * least_);
        left_ = area_.left + gutter_ + (area_.width() - gutter_ - column_pitch_ * columns_.length()) / 2;
        top_ = area_.top + 1.5F * ruler_ + (area_.height() - fixed - row_pitch_ * (rows_.length() - 1)) * 0.3F;
    }

    void paint() const {
        draw_ruler();
        for (const auto& [row, centre] : rows_.shown()) draw_launch_rule(row);
        for (const bool strong : {false, true}) {
            for (const auto& [row, centre] : rows_.shown()) draw_arrows(row, strong);
        }
        const FlowRow* previous = nullptr;
        for (const auto& [row, centre] : rows_.shown()) {
            draw_labels(row, std::exchange(previous, &graph_.rows[row]));
            draw_cells(row);
            for (const FlowNode& node : graph_.rows[row].nodes) draw_node(row, node);
        }
        for (const FoldedAxis::Fold& fold : rows_.folds()) draw_row_fold(fold);
    }

private:
    // Measures

    float x_of(u32 column) const { return left_ + column_pitch_ * columns_.centre(column); }
    /// The middle of a row's cells. A fold takes the place of its last row's cells.
    float y_of(u32 row) const {
        const float centre = rows_.centre(row) + (rows_.shows(row) ? 0 : FoldedAxis::fold_length / 2 - 0.5F);
        return top_ + cell_height_ / 2 + row_pitch_ * (centre - 0.5F);
    }
    float node_y(u32 row) const {
        const float room = row_pitch_ - cell_height_ - 2 * radius_;
        return y_of(row) - cell_height_ / 2 - radius_ -
               std::min({0.4F * room, std::max(0.25F * room, 0.45F * numbers_), 1.4F * numbers_});
    }
    Rect cell_rect(u32 row, u32 column) const {
        const float half = column_pitch_ / 2 - std::max(sketch_.px(0.75F), 0.04F * column_pitch_);
        return {x_of(column) - half, y_of(row) - cell_height_ / 2, x_of(column) + half, y_of(row) + cell_height_ / 2};
    }

    std::string node_text(const FlowNode& node) const {
        if (node.step.atomics > 1) return fmt::format("{}×", node.step.atomics);
        const bool is_global = frame_.view.thread_label == scene::ThreadLabel::Global;
        const u64 size = graph_.part.shape_of(node.step.phase).block.count();
        return std::to_string(is_global ? node.step.thread : node.step.thread % size);
    }

    /// At size 1.
    float widest_text() const {
        std::string longest = "00";
        const auto consider = [&longest](std::string text) {
            if (text.size() > longest.size()) longest = std::move(text);
        };
        for (const auto& [row, centre] : rows_.shown()) {
            for (const FlowCell& cell : graph_.rows[row].cells) {
                if (cell.needed || cell.lost) consider(cell_text(history_, cell.value));
            }
            for (const FlowNode& node : graph_.rows[row].nodes) consider(node_text(node));
        }
        std::ranges::replace_if(longest, [](char letter) { return letter >= '0' && letter <= '9'; }, '0');
        return std::min(sketch_.width(longest, Font::Text, least_) / least_, widest_number);
    }

    const std::string& name_of(u32 array) const { return history_.arrays()[array].name; }

    /// The counters of a row, or else the number of the launch that begins with it.
    std::vector<std::pair<std::string, std::string>> labels_of(u32 number) const {
        const FlowRow& row = graph_.rows[number];
        if (row.by_host) return {{"host", ""}};
        if (!row.counters.empty() || !begins_launch(number)) return row.counters;
        return {{"launch", std::to_string(row.nodes[0].step.phase.launch)}};
    }

    bool begins_launch(u32 number) const {
        const std::vector<FlowNode>& nodes = graph_.rows[number].nodes;
        if (graph_.part.shapes.size() == 1 || nodes.empty() || number == 0) return false;
        const std::vector<FlowNode>& before = graph_.rows[number - 1].nodes;
        return before.empty() || before[0].step.phase.launch != nodes[0].step.phase.launch;
    }

    /// Whether a row has room for a counter's name above its value.
    bool stacks_labels() const {
        const auto stays_in_line = [](const FlowRow& row) {
            return row.counters.size() > 1 || (row.counters.size() == 1 && row.counters[0].first.size() < 3);
        };
        return std::ranges::none_of(graph_.rows, stays_in_line) && area_.height() / rows_.length() > 3.4F * words_;
    }

    float gutter_width() const {
        float widest = 0;
        for (const auto& [row, centre] : rows_.shown()) {
            const FlowStrip& strip = graph_.rows[row].strips.front();
            for (const u32 array : {strip.array, strip.named_array})
                widest = std::max(widest, sketch_.width(name_of(array), Font::TextBold, words_));
            float in_line = 0;
            for (const auto& [name, value] : labels_of(row)) {
                const float of_name = sketch_.width(name, Font::Code, words_);
                const float of_value = sketch_.width(value, Font::Code, words_);
                in_line += stacks_labels() ? std::max(of_name, of_value)
                                           : of_name + of_value + (in_line == 0 ? 0.65F : 1.35F) * words_;
            }
            widest = std::max(widest, in_line);
        }
        return std::min(widest, area_.width() / 4) + 0.4F * words_;
    }

    // States

    bool is_done(const FlowNode& node) const {
        return has_happened(graph_, frame_, node.step.thread, node.step.phase, node.step.time);
    }
    bool is_made(const FlowCell& cell) const {
        const flow::Value& value = history_[cell.value];
        return value.origin == flow::Origin::Start ||
               has_happened(graph_, frame_, value.thread, value.phase, value.time);
    }
    /// With a selection, what is related to it is strong. Without one, what the results need is.
    bool is_strong(flow::ValueId value, bool needed) const {
        return focus_.related.empty() ? needed : focus_.related[value];
    }
    bool is_strong(const FlowNode& node) const { return is_strong(node.step.value, node.needed || node.lost); }

    /// A slide leaves out the work that reaches no result.
    bool is_drawn(u32 row, const FlowNode& node) const {
        const bool matters = node.needed || node.lost || history_[node.step.value].raced || !sketch_.sparse;
        return row != 0 && matters && columns_.shows(node.column) && is_done(node);
    }

    /// A few results stand out of their row. A whole row of them need not.
    bool outlines_results(const FlowRow& row) const {
        const i64 results = std::ranges::count(row.cells, true, &FlowCell::is_result);
        return results != 0 && 3 * results <= graph_.columns;
    }

    // The key

    Rect without_key(Rect area) const {
        bool lost = false, unset = false, raced = false, compared = false, spent = false, outlined = false;
        for (const FlowRow& row : graph_.rows) {
            for (const FlowCell& cell : row.cells) {
                lost |= cell.lost;
                spent |= !cell.needed && !cell.lost;
                unset |= history_[cell.value].unset && cell.needed;
                raced |= history_[cell.value].raced;
            }
            outlined |= outlines_results(row);
            for (const FlowNode& node : row.nodes) compared |= !node.step.compared.empty();
        }
        using Kind = KeyEntry::Kind;
        std::vector<KeyEntry> key = {{"the thread at work", node_colour(nullptr), Kind::Round}};
        if (compared) key.push_back({"compared", theme_.muted, Kind::Dashed});
        if (spent && !sketch_.sparse) key.push_back({"not used again", theme_.idle});
        if (outlined && !sketch_.sparse) key.push_back({"result", theme_.ink, Kind::Outlined});
        if (lost && !frame_.view.hidden) key.push_back({"lost", theme_.outside});
        if (unset && !frame_.view.hidden) key.push_back({"unset", theme_.bad, Kind::Hatched});
        if (raced && !frame_.view.hidden) key.push_back({"in a race", theme_.raced});
        sketch_.draw_key(area, key);
        return area;
    }

    // Arrows and threads

    Colour node_colour(const FlowNode* node) const {
        if (node == nullptr || !graph_.part.has_several_blocks()) return theme_.hues[1];
        const u32 block = graph_.part.block_of(node->step.thread, node->step.phase);
        return theme_.hues.at(picture::hue_of_index(index_of(block, graph_.part.shape_of(node->step.phase).grid)));
    }

    Colour faint(Colour colour) const { return blend(theme_.paper, colour, 0.18F); }

    float line_thickness() const { return std::clamp(numbers_ / sketch_.px(12), 1.0F, 1.5F); }

    /// Long arrows lie close together. In such a crowd they are thin, so that they do not run into one band.
    void draw_arrow(const FlowNode& node, const FlowArrow& arrow, Point to, bool strong, bool in_crowd) const {
        const Point from = {x_of(arrow.column), y_of(arrow.row) + cell_height_ / 2};
        const Point bend = {from.x, from.y + std::min(0.25F * numbers_, 0.12F * (to.y - from.y))};
        const float run = std::abs(to.x - from.x), rise = to.y - radius_ - bend.y;
        // A flat arrow would pass behind the next node, so it ends at the top of its own.
        const bool is_flat = rise * column_pitch_ < 0.45F * radius_ * run;
        const std::vector<Point> points = {from, bend, {to.x, to.y - (is_flat ? 1.05F : 0.55F) * radius_}};
        const float apart = column_pitch_ * rise / std::hypot(rise, run) / sketch_.scale;
        const float thickness = in_crowd ? std::clamp(0.35F * apart, 0.3F, line_thickness()) : line_thickness();
        const bool is_grey = arrow.column == node.column || arrow.compared;
        const Colour full = node.lost ? theme_.outside : is_grey ? theme_.muted : theme_.accent;
        const Colour colour = strong ? full : faint(theme_.muted);
        arrow.compared ? sketch_.dashed_line(points, colour, thickness) : sketch_.line(points, colour, thickness);
    }

    void draw_arrows(u32 row, bool strong) const {
        const std::vector<FlowNode>& nodes = graph_.rows[row].nodes;
        const auto is_here = [&](const FlowNode& node) { return is_drawn(row, node) && is_strong(node) == strong; };
        const bool is_crowded = std::ranges::count_if(nodes, is_here) > 4;
        const auto first = std::ranges::find_if(nodes, is_here);
        const float thickness = line_thickness();
        for (const FlowNode& node : nodes) {
            if (!is_drawn(row, node)) continue;
            const Point to = {x_of(node.column), node_y(row)};
            std::set<std::tuple<float, float, bool>> drawn;
            for (const FlowArrow& arrow : node.arrows) {
                if ((is_strong(node) && is_strong(arrow.value, true)) != strong) continue;
                // The first node's arrows stand out of a crowd, as the example for the others.
                if (drawn.emplace(x_of(arrow.column), y_of(arrow.row), arrow.compared).second)
                    draw_arrow(node, arrow, to, strong, is_crowded && &node != &*first);
            }
            if (is_strong(node) != strong) continue;
            const Colour colour = strong ? theme_.muted : faint(theme_.muted);
            const float tip = y_of(row) - cell_height_ / 2, head = std::min(0.45F * numbers_, tip - to.y - radius_);
            sketch_.line({to, {to.x, tip - head}}, colour, thickness);
            sketch_.drawing.emplace_back(
                Path{{{to.x, tip}, {to.x - 0.55F * head, tip - head}, {to.x + 0.55F * head, tip - head}}, colour});
        }
    }

    void draw_node(u32 row, const FlowNode& node) const {
        if (!is_drawn(row, node)) return;
        const Point at = {x_of(node.column), node_y(row)};
        const std::string text = answer(frame_, node_text(node));
        const float size = std::clamp(1.2F * radius_, least_, numbers_);
        const float half = std::max(radius_, sketch_.width(text, Font::Text, size) / 2 + 0.12F * size);
        const Rect rect = {at.x - half, at.y - radius_, at.x + half, at.y + radius_};
        const bool is_shown_launch = node.step.phase.launch == frame_.outcome->setup.launch;
        const ThreadPlace place = place_of(node.step.thread, graph_.part.shape_of(node.step.phase));
        const bool is_selected = is_shown_launch && node.step.atomics <= 1 && frame_.selection.thread == place;
        const bool strong = is_strong(node) || is_selected;
        const Colour edge = is_selected ? theme_.accent : strong ? theme_.ink : faint(theme_.ink);
        sketch_.drawing.emplace_back(
            Box{rect, strong ? node_colour(&node) : theme_.paper, edge, radius_, sketch_.px(is_selected ? 3 : 1)});
        sketch_.put({text, Font::Text, strong ? ink_on_hue : theme_.masked}, size, at, Align::Centre);
        if (frame_.view.hidden) return;
        sketch_.hotspot(rect, node_tip(graph_, node),
                        is_shown_launch ? choosing_thread(frame_, node.step.thread) : Action());
    }

    // Cells

    /// Draws the cell's box, and gives the colour for its number.
    Colour draw_box(const FlowCell& cell, const Rect& rect, bool is_row_done) const {
        const flow::Value& value = history_[cell.value];
        const float radius = 0.14F * cell_height_ / sketch_.scale;
        const bool strong = is_strong(cell.value, cell.needed), tells = !frame_.view.hidden;
        if (!is_row_done || !is_made(cell)) {
            sketch_.outline(rect, theme_.idle, radius);
            return {};
        }
        if (tells && ((value.raced && cell.is_new) || cell.lost)) {
            sketch_.fill(rect, cell.lost ? theme_.outside : theme_.raced, radius);
            return picture::rgb(0xffffff);
        }
        if (tells && value.unset && strong) {
            sketch_.hatched_box(rect, theme_.bad_wash, blend(theme_.bad, theme_.bad_wash, 0.55F));
            sketch_.outline(rect, theme_.bad, 0, 1.5F);
            return theme_.ink;
        }
        const bool is_bright = strong && (cell.is_new || cell.is_result);
        const Colour hue = theme_.hues[0];
        sketch_.fill(rect, is_bright ? hue : strong ? blend(theme_.paper, hue, 0.45F) : theme_.masked_wash, radius);
        return is_bright ? ink_on_hue : strong ? theme_.ink : blend(theme_.masked, theme_.muted, 0.4F);
    }

    Action choosing_cell(const FlowCell& cell) const {
        const flow::ValueId chosen = cell.is_result && !cell.copies.empty() ? cell.copies.back() : cell.value;
        const flow::Value& value = history_[chosen];
        const Array& array = history_.arrays()[value.element.array];
        const bool is_shown_launch = value.phase.launch == frame_.outcome->setup.launch;
        if (array.space == MemorySpace::Local || (array.space == MemorySpace::Shared && !is_shown_launch))
            return is_shown_launch ? choosing_thread(frame_, value.thread) : Action();
        scene::Selection selection = {.element = value.element.index, .array = array.name};
        const std::optional<u32> block = graph_.part.links.block;
        if (block && frame_.outcome->shape().grid.count() > 1)
            selection.block = index_of(*block, frame_.outcome->shape().grid);
        return [selection](scene::State& state) { state.selection = selection; };
    }

    void draw_cells(u32 number) const {
        const FlowRow& row = graph_.rows[number];
        const bool is_row_done =
            row.nodes.empty() || std::ranges::any_of(row.nodes, [this](const FlowNode& node) { return is_done(node); });
        const bool outlines = outlines_results(row);
        for (const auto& [column, centre] : columns_.shown()) {
            const FlowCell* const cell = row.cell_at(column);
            if (cell == nullptr) continue;
            const Rect rect = cell_rect(number, column);
            const Colour ink = draw_box(*cell, rect, is_row_done);
            if (ink.a == 0) continue;
            if (cell->is_result && outlines) sketch_.outline(rect, theme_.ink, 0.14F * cell_height_ / sketch_.scale, 2);
            const Run text = {
                number == 0 ? cell_text(history_, cell->value) : answer(frame_, cell_text(history_, cell->value)),
                Font::Text, ink};
            if (sketch_.width(text, numbers_) <= column_pitch_)
                sketch_.put(text, numbers_, rect.centre(), Align::Centre);
            if (!frame_.view.hidden) sketch_.hotspot(rect, cell_tip(graph_, *cell), choosing_cell(*cell));
        }
        for (const FoldedAxis::Fold& fold : columns_.folds()) {
            const auto first = std::ranges::lower_bound(row.cells, fold.first, {}, &FlowCell::column);
            if (first != row.cells.end() && first->column < fold.end) draw_dots({x_of(fold.first), y_of(number)});
        }
    }

    void draw_dots(Point at) const {
        const float pitch = std::min(0.14F * column_pitch_, 0.3F * numbers_), radius = std::max(0.28F * pitch, 0.8F);
        for (const float step : {-1.0F, 0.0F, 1.0F})
            sketch_.drawing.fill(around({at.x + step * pitch, at.y}, radius), theme_.muted, radius);
    }

    // Words

    void draw_row_fold(const FoldedAxis::Fold& fold) const {
        const float y = y_of(fold.first), right = left_ + column_pitch_ * columns_.length();
        const Run text = sketch_.muted(fmt::format("{} more rows", grouped(fold.end - fold.first)));
        const Rect band = {left_, y - cell_height_ / 2, right, y + cell_height_ / 2};
        sketch_.fill(band, theme_.paper);
        sketch_.dashed_line({{left_, band.top}, {right, band.top}}, theme_.masked, 1);
        sketch_.dashed_line({{left_, band.bottom}, {right, band.bottom}}, theme_.masked, 1);
        sketch_.put(text, std::min(words_, cell_height_ * 0.85F), band.centre(), Align::Centre);
    }

    /// The indices of the first row. Where they are wider than the cells, some are left out.
    void draw_ruler() const {
        const FlowRow& row = graph_.rows[0];
        const float y = top_ - 0.8F * ruler_;
        float free_from = 0;
        for (const auto& [column, centre] : columns_.shown()) {
            const FlowCell* const cell = row.cell_at(column);
            if (cell == nullptr) continue;
            const flow::Element element = history_[cell->value].element;
            const Run index = sketch_.muted(std::to_string(element.index));
            const float half = sketch_.width(index, ruler_) / 2;
            if (x_of(column) - half < free_from || x_of(column) + half > area_.right) continue;
            if (std::ranges::count(row.strips, element.array, &FlowStrip::array) == 0) continue;
            sketch_.put(index, ruler_, {x_of(column), y}, Align::Centre);
            free_from = x_of(column) + half + 0.25F * ruler_;
        }
    }

    /// A strip's name ends where its first cell begins.
    void draw_name(const FlowRow& row, const FlowStrip& strip, const Run& name, float y) const {
        const bool is_first = &strip == row.strips.data();
        const float right = x_of(strip.first_column) - column_pitch_ / 2 - 0.3F * words_;
        const float left = is_first ? area_.left : x_of((&strip - 1)->last_column) + column_pitch_ / 2;
        const std::string text = shortened(sketch_, name, words_, right - left + 1);
        sketch_.put({text, name.font, name.colour}, words_, {right, y}, Align::Right);
    }

    void draw_labels(u32 number, const FlowRow* previous) const {
        const FlowRow& row = graph_.rows[number];
        for (const FlowStrip& strip : row.strips) {
            const bool repeats = previous != nullptr &&
                                 std::ranges::count(previous->strips, strip.named_array, &FlowStrip::named_array) != 0;
            if (!repeats) draw_name(row, strip, sketch_.bold(name_of(strip.named_array)), y_of(number));
            if (number == 0 && strip.array != strip.named_array)
                draw_name(row, strip, sketch_.muted(name_of(strip.array)),
                          top_ - std::max(0.8F * ruler_, 0.5F * words_));
        }
        if (number == 0) return;
        const auto labels = labels_of(number);
        const float y = y_of(number) - row_pitch_ / 2;
        float right = left_ - 0.3F * words_;
        for (const auto& [name, value] : labels | std::views::reverse) {
            const float apart = stacks_labels() ? 0.52F * words_ : 0;
            const float width = sketch_.put(sketch_.code(value), words_, {right, y + apart}, Align::Right);
            if (apart == 0) right -= width;
            Run run = {apart == 0 && !value.empty() ? name + '=' : name, Font::Code, theme_.muted};
            run.text = shortened(sketch_, run, words_, right - area_.left + 1);
            right -= sketch_.put(run, words_, {right, y - apart}, Align::Right) + 0.7F * words_;
        }
    }

    /// A rule above the first row of a launch, unless each launch has only one row.
    void draw_launch_rule(u32 number) const {
        if (!begins_launch(number) || number < 2 || begins_launch(number - 1)) return;
        const float y = y_of(number) - row_pitch_ + cell_height_ / 2 + 0.3F * numbers_;
        const float right = left_ + column_pitch_ * columns_.length();
        sketch_.dashed_line({{left_, y}, {right, y}}, theme_.masked, 1);
        const Run name = sketch_.muted(fmt::format("launch {}", graph_.rows[number].nodes[0].step.phase.launch));
        sketch_.put(name, words_, {right, y + 0.7F * words_}, Align::Right);
    }

    const Sketch& sketch_;
    const Theme& theme_;
    const FlowGraph& graph_;
    const flow::History& history_;
    const run::Frame& frame_;
    const FlowFocus& focus_;
    float least_, words_;  ///< sizes of text: the smallest for a number, and that of names
    Rect area_;
    FoldedAxis rows_;
    float gutter_, least_pitch_;
    FoldedAxis columns_;
    float numbers_ = 0, ruler_ = 0;  ///< sizes of text
    float column_pitch_ = 0, row_pitch_ = 0, cell_height_ = 0, radius_ = 0;
    float left_ = 0, top_ = 0;  ///< of the first cell
};

}  // namespace

bool has_happened(const FlowGraph& graph, const run::Frame& frame, u32 thread, flow::Phase phase, u32 time) {
    const Moment* const moment = frame.moment();
    if (moment == nullptr) return true;
    if (phase.launch != frame.outcome->setup.launch) return phase.launch < frame.outcome->setup.launch;
    const u32 block = graph.part.block_of(thread, phase);
    if (is_finished(*moment, frame.outcome->shape(), block)) return true;
    if (!moment->block || moment->block->tick.block != block)
        return moment->threads.contains(thread) && std::ranges::count(moment->unfinished, thread) == 0;
    return time <= moment->block->warps[thread % frame.outcome->shape().block.count() / warp_size].stop_points;
}

float wanted_flow_height(const FlowGraph& graph, const Style& style) {
    return least_number_size(style) * (roomy_row_pitch * static_cast<float>(graph.rows.size() - 1) + 3);
}

void paint_flow(const Sketch& sketch, Rect area, const FlowGraph& graph, const run::Frame& frame,
                const FlowFocus& focus) {
    FlowPainter(sketch, area, graph, frame, focus).paint();
}

}  // namespace gridlens::views
