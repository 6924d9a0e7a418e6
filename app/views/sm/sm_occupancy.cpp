// The occupancy view: what a block takes of an SM, what runs out first, and the same for every size of block.
#include <fmt/format.h>

#include "app/run/commands.h"
#include "app/views/parts.h"
#include "app/views/sm/sm_fit.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"

namespace gridlens::views {
namespace {

constexpr u32 most_block_warps = 32;

/// Blocks of one number of warps.
struct Column {
    double percent = 0;
    std::optional<i64> value;  ///< of the slider, for the largest such block that it can make
    u32 threads = 0;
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
std::optional<std::pair<u64, u64>> block_with(const run::Outcome& outcome, const std::string& slider, i64 value) {
    const scene::LaunchSpec& launch = outcome.scene->launches[outcome.setup.launch];
    scene::Values values = outcome.setup.values;
    values[slider] = value;
    try {
        u64 threads = 1;
        for (const scene::Expression& size : launch.block)
            threads = saturating_mul(threads, std::max<i64>(evaluate_integer(size, values), 0));
        if (threads == 0 || threads > u64{most_block_warps} * warp_size) return std::nullopt;
        return std::pair(threads,
                         static_cast<u64>(std::clamp<i64>(evaluate_integer(launch.shared, values), 0, 1 << 30)));
    } catch (const BadInput&) {
        return std::nullopt;
    }
}

std::vector<Column> columns_of(const run::Frame& frame, const SmFit& fit) {
    const run::Outcome& outcome = *frame.outcome;
    std::vector<Column> columns(most_block_warps);
    std::vector<std::optional<u64>> dynamic(most_block_warps);
    if (const scene::Slider* slider = block_slider(outcome)) {
        for (i64 value = std::max<i64>(slider->min, 0); value <= std::min<i64>(slider->max, 1024); ++value) {
            const auto block = block_with(outcome, slider->name, value);
            if (!block) continue;
            const u64 at = (block->first - 1) / warp_size;
            if (block->first <= columns[at].threads) continue;
            columns[at] = {0, value, static_cast<u32>(block->first)};
            dynamic[at] = block->second;
        }
    }
    dynamic[outcome.shape().warps_per_block() - 1] = outcome.shape().shared_bytes;
    // A size that the slider cannot make takes the dynamic shared memory of the next that it can.
    u64 bytes = outcome.shape().shared_bytes;
    for (const auto& known : dynamic) bytes = known.value_or(bytes);
    Launch launch = outcome.launch();
    for (u32 at = most_block_warps; at-- > 0;) {
        bytes = dynamic[at].value_or(bytes);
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

    std::vector<Hotspot> draw(Drawing& drawing, const Style& style, Rect area) const override {
        const model::Occupancy& held = fit_.occupancy;
        const Colour alarm = frame_.view.hidden ? Colour{} : held.blocks == 0 ? style.theme.bad : style.theme.warning;
        draw_headlines(drawing, style, area,
                       {{answer(frame_, fmt::format("{:.3g}%", percent_of(held))),
                         fit_.what_if() ? "occupancy (what if)" : "occupancy", style.theme.accent},
                        {answer(frame_, grouped(held.blocks)),
                         held.blocks == 0 && !frame_.view.hidden ? "blocks: refused" : "blocks on an SM"},
                        {fmt::format("{} of {}", answer(frame_, grouped(held.warps)), held.most_warps), "warps"},
                        {answer(frame_, limits_text(held)), "what runs out", alarm}});
        const bool stacked = area.height() > std::max(area.width() * 0.7F, style.px(380));
        Rect bars = stacked ? area.cut_top(std::min(area.height() * 0.5F, style.px(240)))
                            : area.cut_left(std::max(area.width() * 0.42F, style.px(290)));
        stacked ? area.cut_top(style.px(10)) : area.cut_left(style.px(20));
        std::vector<Hotspot> hotspots;
        const float height = std::min(bars.height() / 4, style.px(110));
        for (const Bar& bar : all_bars()) draw_bar(drawing, style, bars.cut_top(height), bar, hotspots);
        draw_plot(drawing, style, area, hotspots);
        return hotspots;
    }

    std::string basis() const override {
        std::string text = fmt::format("CUDA's occupancy calculator, with the limits of the {}. ", fit_.gpu.name);
        if (!fit_.assumed_because.empty()) {
            text += fmt::format("{} So {} registers a thread are assumed.", fit_.assumed_because, fit_.own.registers);
        } else {
            text += fmt::format("The optimised compile for sm_{} takes {} a thread", fit_.gpu.capability(),
                                counted(fit_.own.registers, "register"));
            text +=
                fit_.usage.spill_bytes == 0 ? "." : fmt::format(", and spills {}.", byte_size(fit_.usage.spill_bytes));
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
        const model::Occupancy& held = fit_.occupancy;
        Facts facts = {{"occupancy", percent_of(held)},
                       {"blocks_per_sm", held.blocks},
                       {"warps_per_sm", held.warps},
                       {"most_warps", held.most_warps},
                       {"most_blocks", held.block_slots.capacity},
                       {"warps_per_block", held.warp_slots.each},
                       {"registers", fit_.needs.registers},
                       {"registers_per_block", held.registers.each},
                       {"registers_per_sm", held.registers.capacity},
                       {"shared_bytes", fit_.needs.shared_bytes},
                       {"shared_per_block", held.shared.each},
                       {"shared_per_sm", held.shared.capacity},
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
        const model::Occupancy& held = fit_.occupancy;
        const std::string shared = fit_.needs.shared_bytes == 0 ? "none" : byte_size(held.shared.each);
        return {{counted(held.most_warps, "warp slot"), "warps", held.warp_slots,
                 fmt::format("a block takes {}", held.warp_slots.each)},
                {counted(held.registers.capacity, "register"), "registers", held.registers,
                 fmt::format("{} a thread, {} a block", fit_.needs.registers, grouped(held.registers.each))},
                {fmt::format("{} KiB shared", held.shared.capacity >> 10), "shared", held.shared,
                 "a block takes " + shared},
                {counted(held.block_slots.capacity, "block slot"), "blocks", held.block_slots, "a block takes 1"}};
    }

    bool limits(const Bar& bar) const { return std::ranges::count(fit_.occupancy.limits, bar.limit) > 0; }

    std::string tip_of(const Bar& bar) const {
        if (bar.limit == "registers") {
            return fmt::format("{}, given out in eights and to whole warps. Each quarter of the SM has its own.",
                               fit_.registers_text());
        }
        if (bar.limit != "shared") return fmt::format("Each SM of this GPU has {}.", bar.name);
        return fmt::format("A block asks for {}. The system adds {}, and rounds up.",
                           byte_size(fit_.needs.shared_bytes), byte_size(fit_.gpu.reserved_bytes));
    }

    void draw_bar(Drawing& drawing, const Style& style, Rect area, const Bar& bar,
                  std::vector<Hotspot>& hotspots) const {
        const picture::Theme& theme = style.theme;
        const SmResource& resource = bar.resource;
        const bool limit = limits(bar) && !frame_.view.hidden;
        const bool unused = bar.limit == "shared" && fit_.needs.shared_bytes == 0;
        hotspots.push_back({area, tip_of(bar)});
        const float size = area.height() > style.px(70) ? 15 : 13;
        Rect words = area.cut_top(style.text_size(size) * 1.45F);
        const Run name = {bar.name, Font::TextBold, limit ? theme.warning : theme.ink};
        write(drawing, style, words.cut_left(style.width(name.text, name.font, style.text_size(size)) + style.px(8)),
              name, size);
        write(drawing, style, words, style.muted(bar.takes), size - 1);
        Rect track = area.cut_top(std::min(area.height() - style.px(7), style.px(40)));
        const std::string room = unused ? "no limit" : "fits " + answer(frame_, grouped(resource.blocks));
        write(drawing, style, track.cut_right(style.text_size(size) * 4.4F),
              {room, limit ? Font::TextBold : Font::Text, limit ? theme.warning : theme.muted}, size, Align::Right);
        drawing.emplace_back(picture::Box{track, theme.masked_wash, theme.border, 0, style.px(1)});
        const float each = track.width() * static_cast<float>(resource.each) / static_cast<float>(resource.capacity);
        for (u32 block = 0; block < (frame_.view.hidden || unused ? 0 : fit_.occupancy.blocks); ++block) {
            const float left = track.left + each * static_cast<float>(block);
            const float gap = each > style.px(4) ? style.px(1) : 0;
            drawing.fill({left, track.top, left + each - gap, track.bottom}, theme.hues.at(block % picture::hue_count));
        }
        if (limit) drawing.outline(track, theme.warning, 0, style.px(2));
    }

    void draw_plot(Drawing& drawing, const Style& style, Rect area, std::vector<Hotspot>& hotspots) const {
        const picture::Theme& theme = style.theme;
        const bool wide = area.width() > style.px(440);
        const Plot plot = draw_axes(
            drawing, style, area,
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
            const bool own = at + 1 == fit_.occupancy.warp_slots.each;
            if (!bar.empty()) drawing.fill(bar, own ? theme.accent : theme.masked);
            if (own) mark_own(drawing, style, plot.rect, {bar.centre().x, bar.top});
            Hotspot& spot = hotspots.emplace_back(
                Hotspot{{plot.at(middle - 16, 0).x, plot.rect.top, plot.at(middle + 16, 0).x, plot.rect.bottom},
                        fmt::format("Blocks of {}: {}", counted(column.threads, "thread"),
                                    answer(frame_, fmt::format("{:.3g}%", column.percent)))});
            if (!column.value) continue;
            spot.tip += fmt::format(". Click to set {} to {}.", slider->label, *column.value);
            spot.choose = [name = slider->name, value = *column.value](scene::State& state) {
                run::set_value(state, name, value);
            };
        }
    }

    void mark_own(Drawing& drawing, const Style& style, const Rect& plot, Point top) const {
        const Run label = {"this launch: " + grouped(fit_.needs.threads), Font::TextBold, style.theme.accent};
        const float size = style.text_size(12), width = style.width(label.text, label.font, size);
        const float left = std::max(std::min(top.x - width / 2, plot.right - width), plot.left);
        put(drawing, style, label, size, {left, plot.top});
        arrow(drawing, style, {top.x, plot.top + size * 0.7F}, {top.x, top.y - style.px(1)}, style.theme.accent);
    }

    run::Frame frame_;
    SmFit fit_;
    std::vector<Column> columns_;
};

}  // namespace

std::shared_ptr<const Diagram> make_occupancy_diagram(const run::Frame& frame, const ViewContext& context) {
    if (auto refused = if_refused(frame)) return refused;
    return std::make_shared<OccupancyDiagram>(frame, sm_fit_of(frame, context.cache, context.control));
}

}  // namespace gridlens::views
