// The occupancy view: what a block takes of an SM, what runs out first, and the same for every size of block.
#include <fmt/format.h>

#include "app/run/commands.h"
#include "app/views/parts.h"
#include "app/views/sm/sm_fit.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

constexpr u32 most_block_warps = most_block_threads / warp_size;

/// Blocks of one number of warps.
struct Column {
    double percent = 0;
    std::optional<i64> value;  ///< of the slider, for the largest such block that it can make
    u32 threads = 0;
    std::optional<u64> dynamic_bytes;  ///< of shared memory; none where no block of the scene tells
};

double percent_of(const model::Occupancy& occupancy) { return 100.0 * occupancy.warps / occupancy.most_warps; }

const scene::Slider* block_slider(const run::Outcome& outcome) {
    if (outcome.scene->sliders.empty()) return nullptr;
    for (const scene::Expression& size : outcome.scene->launches[outcome.setup.launch].block) {
        for (const std::string& name : names_in(size.root)) {
            const auto slider = std::ranges::find(outcome.scene->sliders, name, &scene::Slider::name);
            if (slider != outcome.scene->sliders.end()) return &*slider;
        }
    }
    return nullptr;
}

/// A block's threads and dynamic shared bytes with the slider at `value`; none where the scene has no such block.
std::optional<Column> block_with(const run::Outcome& outcome, const std::string& slider, i64 value) {
    const scene::LaunchSpec& launch = outcome.scene->launches[outcome.setup.launch];
    scene::Values values = outcome.setup.values;
    values[slider] = value;
    try {
        u64 threads = 1;
        for (const scene::Expression& size : launch.block)
            threads = saturating_mul(threads, std::max<i64>(evaluate_integer(size, values), 0));
        if (threads == 0 || threads > most_block_threads) return std::nullopt;
        const u64 bytes = std::clamp<i64>(evaluate_integer(launch.shared, values), 0, 1 << 30);
        return Column{0, value, static_cast<u32>(threads), bytes};
    } catch (const BadInput&) {
        return std::nullopt;
    }
}

std::vector<Column> columns_of(const run::Frame& frame, const SmFit& fit) {
    const run::Outcome& outcome = *frame.outcome;
    std::vector<Column> columns(most_block_warps);
    if (const scene::Slider* slider = block_slider(outcome)) {
        for (i64 value = std::max<i64>(slider->min, 0); value <= std::min<i64>(slider->max, 1024); ++value) {
            const auto block = block_with(outcome, slider->name, value);
            if (!block) continue;
            Column& column = columns[(block->threads - 1) / warp_size];
            if (block->threads > column.threads) column = *block;
        }
    }
    columns[outcome.shape().warps_per_block() - 1].dynamic_bytes = outcome.shape().shared_bytes;
    // A size that the slider cannot make takes the dynamic shared memory of the next that it can.
    u64 bytes = outcome.shape().shared_bytes;
    for (const Column& column : columns) bytes = column.dynamic_bytes.value_or(bytes);
    Launch launch = outcome.launch();
    for (u32 at = most_block_warps; at-- > 0;) {
        bytes = columns[at].dynamic_bytes.value_or(bytes);
        if (!columns[at].value) columns[at].threads = (at + 1) * warp_size;
        const u32 shared = frame.view.hardware.shared_bytes.value_or(fit.usage.shared_bytes + static_cast<u32>(bytes));
        const u32 threads = at + 1 == outcome.shape().warps_per_block() ? fit.needs.threads : columns[at].threads;
        launch.shape = {{}, {threads}, bytes};
        if (!refusal_of(launch, *outcome.job().program))
            columns[at].percent = percent_of(occupancy_of(fit.gpu, {threads, fit.needs.registers, shared}));
    }
    return columns;
}

struct Bar {
    std::string name, limit;
    SmResource resource;
    std::string takes;  ///< what a block does
};

class OccupancyDiagram final : public Diagram {
public:
    OccupancyDiagram(run::Frame frame, SmFit fit)
        : frame_(std::move(frame)), fit_(std::move(fit)), columns_(columns_of(frame_, fit_)) {}

    void paint(const Sketch& sketch, Rect area) const override {
        const bool hidden = frame_.view.hidden;
        const Colour alarm = held_.blocks == 0 ? sketch.theme.bad : sketch.theme.warning;
        const char* const name = fit_.what_if() ? "occupancy (what if)" : "occupancy";
        sketch.draw_headlines(
            area, {{percent_text(percent_of(held_)), name, sketch.theme.accent},
                   {answer(frame_, grouped(held_.blocks)),
                    held_.blocks == 0 && !hidden ? "blocks: refused" : "blocks on an SM"},
                   {fmt::format("{} of {}", answer(frame_, grouped(held_.warps)), held_.most_warps), "warps"},
                   {answer(frame_, limits_text(held_)), "what runs out", hidden ? Colour{} : alarm}});
        const bool stacked = area.height() > std::max(area.width() * 0.7F, sketch.px(380));
        // Half a slide has no room for the plot beside the bars.
        const bool plots = stacked || !sketch.sparse || area.width() >= sketch.px(600);
        Rect bars = !plots    ? area
                    : stacked ? area.cut_top(std::min(area.height() * 0.5F, sketch.px(240)))
                              : area.cut_left(std::max(area.width() * 0.42F, sketch.px(sketch.sparse ? 360 : 290)));
        stacked ? area.cut_top(sketch.px(10)) : area.cut_left(sketch.px(20));
        const float height = std::min(bars.height() / 4, sketch.px(110));
        for (const Bar& bar : all_bars()) draw_bar(sketch, bars.cut_top(height), bar);
        if (plots) draw_plot(sketch, area);
    }

    std::string basis() const override {
        std::string text = fmt::format("CUDA's occupancy calculator, with the limits of the {}. ", fit_.gpu.name);
        if (!fit_.assumed_because.empty()) {
            text += fmt::format("{} So {} registers a thread are assumed.", fit_.assumed_because, fit_.own.registers);
        } else {
            text += fmt::format("The optimised compile for sm_{} takes {} a thread", fit_.gpu.capability(),
                                counted(fit_.own.registers, "register"));
            text += fit_.usage.spill_bytes == 0 ? "." : ", and spills " + byte_size(fit_.usage.spill_bytes) + '.';
        }
        if (fit_.needs.registers != fit_.own.registers) text += fmt::format(" What if: {}.", fit_.needs.registers);
        if (fit_.needs.registers % 8 != 0) text += " They are given out in eights.";
        if (fit_.needs.shared_bytes != fit_.own.shared_bytes) {
            text += fmt::format(" What if: {} of shared memory, not {}.", byte_size(fit_.needs.shared_bytes),
                                byte_size(fit_.own.shared_bytes));
        }
        return text;
    }

    Facts facts() const override {
        Facts facts = {{"occupancy", percent_of(held_)},
                       {"blocks_per_sm", held_.blocks},
                       {"warps_per_sm", held_.warps},
                       {"most_warps", held_.most_warps},
                       {"most_blocks", held_.block_slots.capacity},
                       {"warps_per_block", held_.warp_slots.each},
                       {"registers", fit_.needs.registers},
                       {"registers_per_block", held_.registers.each},
                       {"registers_per_sm", held_.registers.capacity},
                       {"shared_bytes", fit_.needs.shared_bytes},
                       {"shared_per_block", held_.shared.each},
                       {"shared_per_sm", held_.shared.capacity},
                       {"best_occupancy", std::ranges::max(columns_, {}, &Column::percent).percent}};
        for (const Bar& bar : all_bars()) facts["limited_by_" + bar.limit] = limits(bar) ? 1 : 0;
        return facts;
    }

    std::vector<ViewControl> controls() const override {
        const auto kibibytes = [](u64 bytes) { return static_cast<i64>(ceil_div(bytes, 1024)); };
        const model::BlockNeeds &own = fit_.own, &needs = fit_.needs;
        const std::string registers =
            fmt::format("What if a thread took this many? The kernel takes {}.", own.registers);
        const std::string shared =
            fmt::format("What if a block took this much? The launch takes {}.", byte_size(own.shared_bytes));
        return {
            gpu_control(frame_),
            hardware_slider({"Registers", registers, needs.registers, 1, 255}, &scene::Hardware::registers,
                            own.registers),
            hardware_slider({"Shared KiB", shared, kibibytes(needs.shared_bytes), 0, kibibytes(fit_.gpu.opt_in_bytes)},
                            &scene::Hardware::shared_bytes, kibibytes(own.shared_bytes), 1024)};
    }

private:
    std::vector<Bar> all_bars() const {
        const std::string shared = fit_.needs.shared_bytes == 0 ? "none" : byte_size(held_.shared.each);
        return {{counted(held_.most_warps, "warp slot"), "warps", held_.warp_slots,
                 fmt::format("a block takes {}", held_.warp_slots.each)},
                {counted(held_.registers.capacity, "register"), "registers", held_.registers,
                 fmt::format("{} a thread, {} a block", fit_.needs.registers, grouped(held_.registers.each))},
                {fmt::format("{} KiB shared", held_.shared.capacity >> 10), "shared", held_.shared,
                 "a block takes " + shared},
                {counted(held_.block_slots.capacity, "block slot"), "blocks", held_.block_slots, "a block takes 1"}};
    }

    std::string percent_text(double percent) const { return answer(frame_, fmt::format("{:.3g}%", percent)); }
    bool limits(const Bar& bar) const { return std::ranges::count(held_.limits, bar.limit) > 0; }

    std::string tip_of(const Bar& bar) const {
        if (bar.limit == "registers") {
            return fmt::format("{}, given out in eights and to whole warps. Each quarter of the SM has its own.",
                               fit_.registers_text());
        }
        if (bar.limit != "shared") return fmt::format("Each SM of this GPU has {}.", bar.name);
        return fmt::format("A block asks for {}. The system adds {}, and rounds up.",
                           byte_size(fit_.needs.shared_bytes), byte_size(fit_.gpu.reserved_bytes));
    }

    void draw_bar(const Sketch& sketch, Rect area, const Bar& bar) const {
        const Theme& theme = sketch.theme;
        const bool limit = limits(bar) && !frame_.view.hidden;
        const bool unused = bar.limit == "shared" && fit_.needs.shared_bytes == 0;
        sketch.hotspot(area, tip_of(bar));
        const float size = area.height() > sketch.px(70) ? 15 : 13;
        Rect words = area.cut_top(sketch.text_size(size) * 1.45F);
        sketch.write_lead(words, {bar.name, Font::TextBold, limit ? theme.warning : theme.ink}, size, sketch.px(8));
        sketch.write(words, sketch.muted(bar.takes), size - 1);
        Rect track = area.cut_top(std::min(area.height() - sketch.px(7), sketch.px(40)));
        const std::string room = unused ? "no limit" : "fits " + answer(frame_, grouped(bar.resource.blocks));
        sketch.write(track.cut_right(sketch.text_size(size) * 4.4F),
                     {room, limit ? Font::TextBold : Font::Text, limit ? theme.warning : theme.muted}, size,
                     Align::Right);
        sketch.box(track, theme.masked_wash, theme.border);
        const float each =
            track.width() * static_cast<float>(bar.resource.each) / static_cast<float>(bar.resource.capacity);
        for (u32 block = 0; block < (frame_.view.hidden || unused ? 0 : held_.blocks); ++block) {
            const float left = track.left + each * static_cast<float>(block);
            const float gap = each > sketch.px(4) ? sketch.px(1) : 0;
            sketch.fill({left, track.top, left + each - gap, track.bottom}, theme.hues.at(block % picture::hue_count));
        }
        if (limit) sketch.outline(track, theme.warning, 0, 2);
    }

    void draw_plot(const Sketch& sketch, Rect area) const {
        const bool wide = area.width() > sketch.px(440);
        const Plot plot = sketch.draw_axes(
            area,
            {"threads in a block",
             {16, 1040},
             [](double threads) { return grouped(static_cast<u32>(threads)); },
             wide ? std::vector<double>{32, 128, 256, 384, 512, 640, 768, 896, 1024}
                  : std::vector<double>{32, 256, 512, 768, 1024}},
            {"", {0, 118}, [](double percent) { return fmt::format("{:.0f}%", percent); }, {0, 25, 50, 75, 100}});
        const scene::Slider* slider = block_slider(*frame_.outcome);
        for (u32 at = 0; at < columns_.size(); ++at) {
            const Column& column = columns_[at];
            const double middle = (at + 1.0) * warp_size;
            const Point top = plot.at(middle - 13, frame_.view.hidden ? 0 : column.percent);
            const Rect bar = {top.x, top.y, plot.at(middle + 13, 0).x, plot.rect.bottom};
            const bool own = at + 1 == held_.warp_slots.each;
            if (!bar.empty()) sketch.fill(bar, own ? sketch.theme.accent : sketch.theme.masked);
            if (own) mark_own(sketch, plot.rect, {bar.centre().x, bar.top});
            sketch.hotspot(
                {plot.at(middle - 16, 0).x, plot.rect.top, plot.at(middle + 16, 0).x, plot.rect.bottom},
                fmt::format("Blocks of {}: {}", counted(column.threads, "thread"), percent_text(column.percent)));
            if (!column.value) continue;
            Hotspot& spot = sketch.hotspots.back();
            spot.tip += fmt::format(". Click to set {} to {}.", slider->label, *column.value);
            spot.choose = [name = slider->name, value = *column.value](scene::State& state) {
                run::set_value(state, name, value);
            };
        }
    }

    void mark_own(const Sketch& sketch, const Rect& plot, Point top) const {
        const Run label = {"this launch: " + grouped(fit_.needs.threads), Font::TextBold, sketch.theme.accent};
        const float size = sketch.text_size(12), width = sketch.width(label, size);
        const float left = std::max(std::min(top.x - width / 2, plot.right - width), plot.left);
        sketch.put(label, size, {left, plot.top});
        sketch.arrow({top.x, plot.top + size * 0.7F}, {top.x, top.y - sketch.px(1)}, sketch.theme.accent);
    }

    run::Frame frame_;
    SmFit fit_;
    const model::Occupancy& held_ = fit_.occupancy;
    std::vector<Column> columns_;
};

}  // namespace

std::shared_ptr<const Diagram> make_occupancy_diagram(const run::Frame& frame, const ViewContext& context) {
    if (auto refused = if_refused(frame)) return refused;
    return std::make_shared<OccupancyDiagram>(frame, sm_fit_of(frame, context.cache, context.control));
}

}  // namespace gridlens::views
