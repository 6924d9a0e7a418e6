// Every array of a launch at once, with a block's footprint and the links of the selection lit up.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/picture/value_field.h"
#include "app/views/arrays/array_arrows.h"
#include "app/views/arrays/array_values.h"
#include "app/views/arrays/array_words.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views::arrays {
namespace {

// Places in Theme::hues.
constexpr std::array<u8, 4> input_hues = {0, 1, 6, 7};
constexpr u8 output_hue = 2, halo_hue = 3, mixed_tile_hue = 4, loader_hue = 5;

Action choosing(scene::Selection selection) {
    return [selection = std::move(selection)](scene::State& state) { state.selection = selection; };
}

/// The block in progress is always the shown one, so another block needs the launch's end.
void select_block(scene::State& state, Dim3 block) {
    state.selection = {.block = block};
    state.cursor.time.reset();
}

class ArraysDiagram final : public Diagram {
public:
    ArraysDiagram(run::Frame frame, std::shared_ptr<const ArrayUses> uses, Highlights highlights)
        : frame_(std::move(frame)),
          uses_(std::move(uses)),
          lit_(std::move(highlights)),
          summary_(summary_of(frame_, *uses_, lit_)) {
        for (const ArrayUse& use : uses_->arrays) panels_.push_back(panel_of(use));
        if (!lit_.threads.only_load.empty()) panels_.push_back(threads_panel());
    }
    ArraysDiagram(const ArraysDiagram&) = delete;
    ArraysDiagram& operator=(const ArraysDiagram&) = delete;
    ~ArraysDiagram() override = default;

    std::string basis() const override {
        return uses_->left_out == 0 ? "" : fmt::format("{} did not fit.", counted(uses_->left_out, "more array"));
    }

    /// Rows stand one above the other, and a tall matrix can use all the height of a slide.
    float wanted_height(const Style& style) const override {
        constexpr u32 short_matrix = 8;
        float units = uses_->has_shared() ? 65 : 30;
        for (const Panel& panel : panels_) {
            if (panel.shape.height() > short_matrix) return style.px(380);
            if (panel.shape.is_row()) units += 62;
        }
        return style.px(units);
    }

    u32 main_line() const override {
        const ArrayUse* const output = uses_->main_output();
        const bool in_buffer = output != nullptr && output->array.buffer;
        return in_buffer ? frame_.outcome->summary().buffers[output->number].store_line : 0;
    }

    Facts facts() const override {
        Facts facts = {{"only_load", static_cast<double>(lit_.threads.only_load.size())}};
        for (const ArrayUse& use : uses_->arrays) {
            const auto add = [&](const char* what, const flow::Indices& indices) {
                facts[what + use.array.name] = indices.empty() ? 0 : static_cast<double>(indices[use.number].size());
            };
            if (use.role == Role::Shared) continue;
            add("sources_", lit_.sources);
            add("feeds_", lit_.feeds);
            add("read_", lit_.footprint.read);
            add("written_", lit_.footprint.written);
        }
        return facts;
    }

    std::vector<ViewControl> controls() const override {
        const Dim3 grid = frame_.outcome->shape().grid;
        const Dim3 block = index_of(lit_.block.value_or(run::focused_block(frame_).value_or(0)), grid);
        std::vector<ViewControl> controls;
        if (!uses_->has_shared() && !run::block_progress(frame_)) {
            const auto set = [block](scene::State& state, i64 on) {
                state.selection = on != 0 ? scene::Selection{.block = block} : scene::Selection{};
            };
            controls.push_back({"Outline",
                                "Outline all that one block reads and writes",
                                frame_.selection.block ? 1 : 0,
                                0,
                                1,
                                {"Nothing", "A block"},
                                set});
        }
        for (int axis = 0; axis < 3 && lit_.block; ++axis) {
            const auto set = [block, axis](scene::State& state, i64 index) {
                Dim3 chosen = block;
                chosen[axis] = static_cast<u32>(index);
                select_block(state, chosen);
            };
            if (grid[axis] > 1)
                controls.push_back({fmt::format("blockIdx.{}", axis_name(axis)),
                                    "The block to outline",
                                    block[axis],
                                    0,
                                    grid[axis] - 1,
                                    {},
                                    set});
        }
        // Clicks and keys choose a block too, and a slide needs the room.
        for (ViewControl& control : controls) control.is_presented = false;
        return controls;
    }

private:
    std::size_t place_of_array(u32 number) const {
        return static_cast<std::size_t>(std::ranges::find(uses_->arrays, number, &ArrayUse::number) -
                                        uses_->arrays.begin());
    }

    const ArrayUse* origin_of(const ArrayUse& use) const {
        const std::size_t place = use.copy_of ? place_of_array(*use.copy_of) : uses_->arrays.size();
        return place < uses_->arrays.size() ? &uses_->arrays[place] : nullptr;
    }

    /// A tile has the hue of the array that it copies.
    u8 hue_of(const ArrayUse& use) const {
        if (use.role == Role::Shared) return origin_of(use) != nullptr ? hue_of(*origin_of(use)) : mixed_tile_hue;
        if (use.role == Role::Output) return output_hue;
        const auto before = std::ranges::count(uses_->arrays.data(), &use, Role::Input, &ArrayUse::role);
        return input_hues.at(static_cast<std::size_t>(before) % input_hues.size());
    }

    ArrayShape shape_of(const ArrayUse& use) const {
        const auto elements = static_cast<u32>(use.array.elements());
        if (frame_.view.flat) return {.columns = elements};
        const ArrayShape& shape = use.shape;
        const auto by_rows = [](const ArrayUse& any) { return any.follows.rows; };
        const bool upright =
            use.follows.rows || (&use == uses_->main_output() && std::ranges::any_of(uses_->arrays, by_rows));
        return shape.is_row() && upright ? ArrayShape{.rows = elements} : shape;
    }

    bool by_value() const { return frame_.view.colouring == scene::Colouring::Value; }

    /// "36 read, 16 written", of the shown block.
    std::string footprint_note(const ArrayUse& use) const {
        if (lit_.element || frame_.selection.thread || lit_.footprint.read.empty()) return "";
        const u64 read = lit_.footprint.read[use.number].size(), written = lit_.footprint.written[use.number].size();
        std::vector<std::string> parts;
        if (read > 0) parts.push_back(grouped(read) + " read");
        if (written > 0) parts.push_back(grouped(written) + " written");
        return fmt::format("{}", fmt::join(parts, ", "));
    }

    ArrayValues values_of(const ArrayUse& use) const { return {frame_, use, lit_.arrays[use.number], origin_of(use)}; }

    Panel panel_of(const ArrayUse& use) const {
        const ArrayHighlights& lit = lit_.arrays[use.number];
        const Array& array = use.array;
        const bool has_sizes = array.extents.size() > 1 && use.role != Role::Shared;
        const bool is_variable = !array.buffer && use.role != Role::Shared;
        Panel panel = {array.name,
                       !is_variable                           ? ""
                       : array.space == MemorySpace::Constant ? "constant"
                                                              : "device",
                       has_sizes ? fmt::format("{}", fmt::join(array.extents, " × ")) : "",
                       footprint_note(use),
                       shape_of(use),
                       hue_of(use)};
        const auto regions = [&panel](const std::vector<u32>& indices) { return panel.shape.regions_of(indices); };
        panel.linked = regions(lit.linked);
        panel.selected = regions(lit.selected);
        panel.stepped = regions(lit.stepped);
        // In a block's footprint, a strong tone on a result would say that it is its own source.
        const bool fills_selection = !lit_.block || lit_.link == Highlights::Link::Feeds;
        const bool alone = !lit_.block && !lit_.element && use.role != Role::Untouched;
        panel.layers = {{panel.shape.whole(), alone ? Tone::Pale : Tone::None, panel.hue},
                        {regions(lit.footprint), Tone::Pale, panel.hue},
                        {regions(lit.current), Tone::Middle, panel.hue},
                        {regions(lit.halo), Tone::Middle, halo_hue},
                        {fills_selection ? panel.selected : Regions(), Tone::Strong, panel.hue},
                        {panel.linked, Tone::Strong, panel.hue}};
        if (use.role != Role::Shared) panel.outlined = panel.layers[2].regions;
        panel.by_value = by_value();
        panel.values = [this, &use](std::span<const u64> indices) { return values_of(use).cells(indices); };
        return panel;
    }

    Panel threads_panel() const {
        const Dim3 size = frame_.outcome->shape().block;
        const ArrayShape shape = ArrayShape::of(std::array<u64, 3>{size.z, size.y, size.x});
        Panel panel = {.name = "threads", .shape = shape};
        panel.layers = {{shape.whole()},
                        {shape.regions_of(lit_.threads.storing), Tone::Middle, output_hue},
                        {shape.regions_of(lit_.threads.only_load), Tone::Middle, loader_hue}};
        if (const auto thread = run::focused_thread(frame_); thread && *thread / size.count() == lit_.block)
            panel.selected = shape.regions_of(std::array{static_cast<u32>(*thread % size.count())});
        return panel;
    }

    std::vector<Outline> outlines(const Style& style) const {
        std::vector<Outline> outlines;
        for (std::size_t i = 0; i < panels_.size(); ++i) {
            Outline& outline = outlines.emplace_back(panels_[i].outline(style));
            outline.is_threads = i == uses_->arrays.size();
            outline.role = outline.is_threads ? Role::Shared : uses_->arrays[i].role;
            if (outline.is_threads) continue;
            for (const std::string& label : values_of(uses_->arrays[i]).sample_labels())
                outline.label_width =
                    std::max(outline.label_width, style.width(label, Font::Text, style.smallest_text));
            if (frame_.view.flat) continue;
            const ArrayUse* const origin = origin_of(uses_->arrays[i]);
            outline.follows = (origin != nullptr ? *origin : uses_->arrays[i]).follows;
        }
        return outlines;
    }

    std::string block_text() const {
        return index_text(index_of(lit_.block.value_or(0), frame_.outcome->shape().grid),
                          frame_.outcome->launch_text().dimensions);
    }

    /// From the longest to the shortest.
    std::array<std::string, 2> card_titles() const {
        return {"Shared memory of block " + block_text(), "Shared, block " + block_text()};
    }

    std::vector<KeyEntry> key(const Theme& theme) const {
        const auto first_with = [&](std::vector<u32> ArrayHighlights::* part) -> std::optional<u8> {
            for (const Role role : {Role::Input, Role::Output, Role::Shared}) {
                for (const ArrayUse& use : uses_->arrays) {
                    if (use.role == role && !(lit_.arrays[use.number].*part).empty()) return hue_of(use);
                }
            }
            return std::nullopt;
        };
        std::vector<KeyEntry> entries;
        const auto add = [&](std::string text, Tone tone, std::optional<u8> hue) {
            if (hue && (!by_value() || hue == loader_hue))
                entries.push_back({std::move(text), fill_of(tone, *hue, theme)});
        };
        const auto add_outline = [&](std::string text, Colour colour, bool is_drawn) {
            if (is_drawn) entries.push_back({std::move(text), colour, KeyEntry::Kind::Outlined});
        };
        const auto is_partly_lit = [](const ArrayHighlights& lit) { return lit.current.size() < lit.footprint.size(); };
        const bool partly = std::ranges::any_of(lit_.arrays, is_partly_lit);
        const std::optional<u8> hue = first_with(&ArrayHighlights::footprint);
        if (partly) add("the block reads", Tone::Pale, hue);
        const char* const current = !partly ? "the block uses" : uses_->has_shared() ? "loaded now" : "read so far";
        add(current, Tone::Middle, hue);
        add_outline(current, block_line_by_value, by_value() && hue);
        if (first_with(&ArrayHighlights::halo)) add("halo", Tone::Middle, halo_hue);
        if (!lit_.threads.only_load.empty()) {
            if (lit_.link == Highlights::Link::None) add("thread writes", Tone::Middle, output_hue);
            add("thread only loads", Tone::Middle, loader_hue);
        }
        const char* const linked = lit_.link == Highlights::Link::Sources ? "source"
                                   : lit_.link == Highlights::Link::Feeds ? "fed by it"
                                                                          : "source, or fed by it";
        add(linked, Tone::Strong, first_with(&ArrayHighlights::linked));
        add_outline(linked, link_line_by_value, by_value() && first_with(&ArrayHighlights::linked));
        add_outline("this line", theme.accent, first_with(&ArrayHighlights::stepped).has_value());
        for (const ArrayUse& use : uses_->arrays) {
            for (const KeyEntry& fault : values_of(use).fault_key(theme)) {
                if (std::ranges::count(entries, fault.text, &KeyEntry::text) == 0) entries.push_back(fault);
            }
        }
        return entries;
    }

    void draw_summary(const Sketch& sketch, Rect& area) const {
        // The titles have a block's counts, and the card says which block it is.
        if (sketch.sparse && uses_->has_shared() && !lit_.element && !frame_.selection.thread && lit_.too_large.empty())
            return;
        const bool hints = summary_.empty() && !sketch.sparse && !frame_.view.hidden;
        const std::vector<Run> runs =
            with_code(hints ? sketch.muted("Click an element to see where its value comes from, or what it feeds.")
                            : sketch.plain(summary_));
        if (runs.empty()) return;
        const float size = sketch.text_size(14), width = std::min(width_of(sketch, runs, size) + 1, area.width());
        const Rect room = area.cut_bottom(flow_height(sketch, runs, size, width));
        picture::flow(sketch.drawing, sketch, runs, size, {room.centre().x - width / 2, room.top}, width);
        area.cut_bottom(sketch.px(5));
    }

    void draw_card(const Sketch& sketch, const Layout& layout) const {
        if (layout.card.empty()) return;
        sketch.outline(layout.card, sketch.theme.masked, 7);
        const float size = sketch.text_size(13);
        const auto [full, brief] = card_titles();
        const bool fits = sketch.width(full, Font::Text, size) <= layout.card_title.width();
        sketch.put(sketch.muted(fits ? full : brief), size, {layout.card_title.left, layout.card_title.centre().y});
        const Dim3 block = index_of(lit_.block.value_or(0), frame_.outcome->shape().grid);
        sketch.hotspot(layout.card_title, fmt::format("Select block {}", block_text()), choosing({.block = block}));
    }

    void draw_transfers(const Sketch& sketch, const Layout& layout, std::span<const Rect> titles) const {
        constexpr std::size_t most_arrows = 6;
        for (const Transfer& transfer : std::span(lit_.transfers).first(std::min(lit_.transfers.size(), most_arrows))) {
            const std::size_t from = place_of_array(transfer.from), to = place_of_array(transfer.to);
            if (std::max(from, to) >= uses_->arrays.size()) continue;
            // In a table, the output already lines up with what it is made from.
            if (layout.is_table && transfer.from_indices.empty()) continue;
            const auto end = [&](std::size_t place, const std::vector<u32>& indices) {
                const PlacedArray& placed = layout.arrays[place];
                if (uses_->arrays[place].role == Role::Shared) return ArrowEnd{placed.cells, layout.card, true};
                const Region region = bounds_of(panels_[place].shape.regions_of(indices));
                return ArrowEnd{visible_rect(sketch, placed, region), placed.cells};
            };
            const u8 hue = panels_[transfer.from_indices.empty() ? to : from].hue;
            draw_arrow(sketch, end(from, transfer.from_indices), end(to, transfer.to_indices),
                       line_of(hue, sketch.theme), titles);
        }
    }

    Hotspot thread_hotspot(const Rect& rect, u32 rank) const {
        const LaunchShape& shape = frame_.outcome->shape();
        const bool loads = std::ranges::binary_search(lit_.threads.only_load, rank);
        const std::string index = index_text(index_of(rank, shape.block), frame_.outcome->launch_text().dimensions);
        return {rect, fmt::format("Thread {}{}", index, loads ? " only loads" : ""),
                choosing_thread(frame_, lit_.block.value_or(0) * shape.block.count() + rank)};
    }

    /// A click on the selected element selects its block.
    Hotspot element_hotspot(const Rect& rect, const ArrayUse& use, u32 index) const {
        const std::string tip = values_of(use).tip(index);
        const Dim3 grid = frame_.outcome->shape().grid;
        const std::optional<u32> owner = run::focused_block(frame_);
        if (lit_.element == flow::Element{use.number, index} && owner)
            return {rect, tip + ". Click again to select its block.", choosing({.block = index_of(*owner, grid)})};
        scene::Selection selection = {.element = index, .array = use.array.name};
        if (use.role == Role::Shared) selection.block = index_of(lit_.block.value_or(0), grid);
        return {rect, tip, choosing(selection)};
    }

    /// A folded stretch stands for the element in its middle.
    Hotspot hotspot_at(std::size_t place, const PlacedArray& placed, Point at) const {
        const u32 row = placed.rows.slot_at((at.y - placed.cells.top) / placed.cells.height());
        const u32 column = placed.columns.slot_at((at.x - placed.cells.left) / placed.cells.width());
        const std::optional<u32> index =
            panels_[place].shape.index_at({placed.rows.first(row) + placed.rows.count(row) / 2,
                                           placed.columns.first(column) + placed.columns.count(column) / 2});
        const Rect rect = placed.slot_rect(row, column);
        if (!index) return {rect};
        return place < uses_->arrays.size() ? element_hotspot(rect, uses_->arrays[place], *index)
                                            : thread_hotspot(rect, *index);
    }

    /// Whether the array is a matrix in a buffer, and is drawn as a picture of its values.
    bool is_picture(const Style& style, std::size_t place, const PlacedArray& placed) const {
        if (!by_value() || place >= uses_->arrays.size() || frame_.view.flat) return false;
        const ArrayUse& use = uses_->arrays[place];
        return use.array.buffer && use.shape.slices == 1 && use.shape.rows > 1 && !values_of(use).is_hidden() &&
               (use.shape.channels > 1 || placed.cell_height() < style.px(9));
    }

    void paint(const Sketch& sketch, Rect area) const override {
        sketch.draw_key(area, key(sketch.theme));
        draw_summary(sketch, area);
        const auto is_matrix = [](const Panel& panel) { return !panel.shape.is_row(); };
        const LayoutNeeds needs = {sketch.width(card_titles()[1], Font::Text, sketch.text_size(13)),
                                   !frame_.view.unfolded && !(by_value() && std::ranges::any_of(panels_, is_matrix))};
        Layout layout = lay_out(outlines(sketch), needs, sketch, area.inset(sketch.px(1)));
        if (layout.arrays.empty())
            return sketch.write(area, sketch.muted("There is no room for all the arrays."), 13, Align::Centre);
        draw_card(sketch, layout);
        std::vector<PanelCells> labelled;
        std::vector<Rect> titles;
        float size = std::numeric_limits<float>::max();
        for (std::size_t i = 0; i < panels_.size(); ++i) {
            PlacedArray& placed = layout.arrays[i];
            if (is_picture(sketch, i, placed)) {
                placed.cells = draw_value_field(sketch.drawing, uses_->arrays[i].number, placed.cells, frame_, sketch);
            } else {
                PanelCells cells(sketch, panels_[i], placed);
                cells.draw(sketch);
                size = std::min(size, cells.label_size().value_or(size));
                if (cells.label_size()) labelled.push_back(std::move(cells));
            }
            titles.push_back(draw_title(sketch, panels_[i], placed));
            draw_rulers(sketch, panels_[i], placed);
            draw_outlines(sketch, panels_[i], placed);
            const auto part_at = [this, i, placed](Point at) { return hotspot_at(i, placed, at); };
            sketch.hotspots.push_back({placed.cells, panels_[i].name, {}, part_at});
        }
        draw_transfers(sketch, layout, titles);
        for (const PanelCells& cells : labelled) cells.draw_labels(sketch, size);
    }

    run::Frame frame_;
    std::shared_ptr<const ArrayUses> uses_;
    Highlights lit_;
    std::string summary_;
    std::vector<Panel> panels_;  ///< one for each of the uses, and perhaps one more for the block's threads
};

}  // namespace
}  // namespace gridlens::views::arrays

namespace gridlens::views {

std::shared_ptr<const Diagram> make_arrays_diagram(const run::Frame& frame, const ViewContext& context) {
    if (const auto& refusal = frame.outcome->summary().refusal)
        return remark("The launch was refused, so nothing ran. " + refusal->reason);
    const auto highlighter =
        context.cache.of_run<arrays::Highlighter>("arrays", [&] { return arrays::Highlighter(frame.outcome); });
    const auto uses = highlighter->uses(context.control);
    if (uses->arrays.empty()) return remark("This launch has no arrays.");
    return std::make_shared<arrays::ArraysDiagram>(frame, uses, highlighter->highlights(frame, context.control));
}

}  // namespace gridlens::views
