// A CPU beside a GPU: their area, their counts, how much of the GPU the launch fills, and the levels of parallelism.
#include <fmt/format.h>

#include <cmath>

#include "app/views/parts.h"
#include "app/views/sm/sm_fit.h"
#include "app/views/view_table.h"
#include "gpu/base/text.h"
#include "gpu/model/speed.h"
#include "gpu/model/warp_schedule.h"

namespace gridlens::views {
namespace {

/// `count` tiles, in the rows that bring them closest to squares.
std::vector<Rect> tiles(const Rect& area, u32 count, float gap) {
    u32 rows = 1;
    float best = 0;
    for (u32 tried = 1; tried <= count; ++tried) {
        const u64 columns = ceil_div(count, tried);
        const float side =
            std::min(area.width() / static_cast<float>(columns), area.height() / static_cast<float>(tried));
        const float score = side * (columns * tried == count ? 1.4F : 1);
        if (score > best) std::tie(best, rows) = std::pair(score, tried);
    }
    const auto columns = static_cast<u32>(ceil_div(count, rows));
    const auto edge = [gap](float from, float to, u32 at, u32 of) {
        return std::round(std::lerp(from, to + gap, static_cast<float>(at) / static_cast<float>(of)));
    };
    std::vector<Rect> all;
    for (u32 tile = 0; tile < count; ++tile) {
        const u32 x = tile % columns, y = tile / columns;
        all.push_back({edge(area.left, area.right, x, columns), edge(area.top, area.bottom, y, rows),
                       edge(area.left, area.right, x + 1, columns) - gap,
                       edge(area.top, area.bottom, y + 1, rows) - gap});
    }
    return all;
}

struct ChipCounts {
    std::string title;
    u64 lanes = 0, threads = 0;
    double bytes_per_second = 0;
};

// Each core has two 256-bit multiply-add units and two threads. The memory is two 64-bit channels of DDR5-5200.
constexpr u32 cpu_cores = 16;
ChipCounts cpu_counts() {
    return {"CPU: Ryzen 9 7950X, " + counted(cpu_cores, "core"), u64{cpu_cores} * 2 * 8, u64{cpu_cores} * 2,
            2 * 8 * 5200e6};
}

struct LevelBox {
    std::string name, detail;
};

/// What the program has, above what runs it.
using Levels = std::array<std::array<LevelBox, 2>, 4>;

struct ChipPainter : Sketch {
    float zoom;
    float size = text_size(12 * zoom);
    // The floor plans are schematic. The counts of cores and SMs are real; the shares of area only show the kind of
    // difference, and are measured from no die.
    Colour control_colour = blend(theme.thread_index, theme.paper, 0.35F);
    Colour cache_colour = blend(theme.block_index, theme.paper, 0.62F);
    Colour alu_colour = blend(theme.good, theme.paper, 0.12F);

    /// Draws the die and the cache that all its cores share, and gives the room for the cores.
    Rect open_die(Rect area, float cache_share, const char* cache_name) const {
        box(area, theme.panel, theme.frame, 4, 1.5F);
        area = area.inset(px(4));
        const Rect cache = area.cut_bottom(std::round(area.height() * cache_share));
        fill(cache, cache_colour);
        write_if_room(cache, plain(cache_name), 13);
        area.cut_bottom(px(3));
        return area;
    }

    void draw_cpu_plan(Rect area) const {
        for (Rect core : tiles(open_die(area, 0.36F, "L3 cache"), cpu_cores, std::round(px(3)))) {
            const Rect control = core.cut_top(std::round(core.height() * 0.5F)),
                       alus = core.cut_left(std::round(core.width() * 0.4F));
            fill(control, control_colour);
            fill(alus, alu_colour);
            fill(core, cache_colour);
            if (sparse) continue;  // the key names the parts
            write_if_room(control, plain("control"), 12);
            write_if_room(alus, {"ALU", Font::Text, theme.paper}, 12);
        }
    }

    /// All but the first `busy` SMs are faint. Gives each SM's rectangle.
    std::vector<Rect> draw_gpu_plan(Rect area, u32 count, u64 busy) const {
        const Rect room = open_die(area, 0.15F, "L2 cache");
        std::vector<Rect> sms = tiles(room, count, std::round(px(room.height() > px(140) ? 3 : 1)));
        for (std::size_t sm = 0; sm < sms.size(); ++sm) {
            const auto shade = [&](Colour colour) { return sm < busy ? colour : blend(colour, theme.panel, 0.75F); };
            Rect rest = sms[sm];
            const float height = rest.height();
            fill(rest.cut_top(std::max(std::round(height * 0.12F), 1.0F)), shade(control_colour));
            fill(rest.cut_bottom(std::round(height * 0.2F)), shade(cache_colour));
            fill(rest, shade(alu_colour));
        }
        return sms;
    }

    /// The name above and the bars below, which have one scale for both chips. Gives the room for the plan.
    Rect draw_counts(Rect area, const ChipCounts& counts, const ChipCounts& other) const {
        write(area.cut_top(size * 1.4F), bold(counts.title), 13 * zoom);
        const auto bar = [&](auto ChipCounts::* member, const std::string& text) {
            Rect row = area.cut_bottom(size * 1.15F);
            const auto share =
                static_cast<double>(counts.*member) / static_cast<double>(std::max(counts.*member, other.*member));
            const float width = std::max(row.width() * static_cast<float>(share), px(1));
            fill({row.left, row.top, row.left + width, row.bottom}, blend(theme.accent, theme.paper, 0.72F));
            row.cut_left(size * 0.9F);
            write(row, plain(text), 12 * zoom);
            area.cut_bottom(size * 0.12F * zoom);
        };
        bar(&ChipCounts::bytes_per_second, grouped(std::llround(counts.bytes_per_second / 1e9)) + " GB/s from memory");
        bar(&ChipCounts::threads, grouped(counts.threads) + " threads at once");
        bar(&ChipCounts::lanes, grouped(counts.lanes) + " float ALUs");
        area.cut_bottom(size * 0.2F);
        return area;
    }

    void draw_chip_key(Rect area) const {
        area.cut_top(std::max(area.height() - size * 4.5F, 0.0F) / 2);
        for (const KeyEntry& entry :
             {KeyEntry{"control", control_colour}, {"cache", cache_colour}, {"ALUs", alu_colour}}) {
            Rect row = area.cut_top(std::min(size * 1.5F, area.height()));
            if (row.height() < size) return;
            const Point at = row.cut_left(size * 1.2F).centre();
            fill({at.x - size * 0.6F, at.y - size * 0.45F, at.x + size * 0.3F, at.y + size * 0.45F}, entry.colour);
            write(row, muted(entry.text), 12 * zoom);
        }
    }

    void draw_levels(Rect area, const Levels& levels, Colour hue) const {
        const float gap = size * 0.9F, width = (area.width() - 3 * gap) / 4;
        for (const std::array<LevelBox, 2>& pair : levels) {
            Rect column = area.cut_left(width);
            area.cut_left(gap);
            const std::array<Rect, 2> boxes = {column.cut_top(size * 2.55F), column.cut_bottom(size * 2.55F)};
            arrow({column.centre().x, column.top}, {column.centre().x, column.bottom}, theme.frame);
            for (const int row : {0, 1}) {
                box(boxes.at(row), row == 0 ? hue : theme.panel, row == 0 ? Colour{} : theme.frame, 4);
                Rect text = boxes.at(row).inset(size * 0.1F);
                const auto& [name, detail] = pair.at(row);
                write(text.cut_top(text.height() / 2), {name, Font::TextBold, row == 0 ? ink_on_hue : theme.ink},
                      12 * zoom, Align::Centre);
                write(text, {detail, Font::Text, row == 0 ? ink_on_hue : theme.muted}, 11 * zoom, Align::Centre);
            }
        }
    }
};

class ChipDiagram final : public Diagram {
public:
    ChipDiagram(run::Frame frame, model::GpuModel gpu, u32 blocks_per_sm)
        : frame_(std::move(frame)), gpu_(std::move(gpu)), blocks_per_sm_(blocks_per_sm) {
        blocks_ = blocks_per_sm_ == 0 ? 0 : shape().grid.count();
        const Moment* const moment = frame_.moment();
        const u64 begun = moment == nullptr
                              ? blocks_
                              : blocks_before(moment->order, moment->time.wave + (moment->block ? 1 : 0), blocks_);
        for (u32 place = 0; place < std::min<u64>(begun, gpu_.sms); ++place)
            first_blocks_.push_back(block_at(frame_.cursor.order, place, static_cast<u32>(blocks_)));
        if (blocks_ == 0) return;
        thread_ = focused_thread(frame_);
        if (!thread_ && moment != nullptr && moment->block) thread_ = first_thread(frame_, moment->block->tick);
        if (thread_) sm_ = position(static_cast<u32>(*thread_ / shape().block.count())) % gpu_.sms;
    }

    void paint(const Sketch& sketch, Rect area) const override {
        const Theme& theme = sketch.theme;
        const float zoom =
            std::clamp(std::min(area.width() / sketch.px(600), area.height() / sketch.px(340)), 1.0F, 1.5F);
        const ChipPainter painter = {sketch, zoom};
        const float size = painter.size;
        const Colour hue = thread_ ? block_colour(frame_, *thread_ / shape().block.count(), theme) : theme.hues[0];
        painter.draw_levels(area.cut_bottom(size * 5.9F), levels(), hue);
        area.cut_bottom(size * 0.2F * zoom * zoom);
        sketch.write(area.cut_bottom(size * 1.5F), sketch.bold(filling_text()), 13 * zoom);
        area.cut_bottom(size * 0.2F * zoom * zoom);

        // The key stands between the two plans, and is about both.
        const float key_width = size * 5.6F;
        Rect cpu = area.cut_left((area.width() - key_width) / 2);
        const Rect key = area.cut_left(key_width);
        cpu = painter.draw_counts(cpu, cpu_counts(), gpu_counts());
        area = painter.draw_counts(area, gpu_counts(), cpu_counts());
        painter.draw_chip_key({key.left + size * 0.5F, cpu.top, key.right, cpu.bottom});
        painter.draw_cpu_plan(cpu);
        const std::vector<Rect> sms = painter.draw_gpu_plan(area, gpu_.sms, frame_.view.hidden ? gpu_.sms : busy_sms());
        if (frame_.view.hidden) {
            // Left bare, the SMs would all look busy.
            const Rect veil = {sms.front().left, sms.front().top, std::ranges::max(sms, {}, &Rect::right).right,
                               sms.back().bottom};
            sketch.fill(veil.inset(-1), {theme.paper.r, theme.paper.g, theme.paper.b, 200});
            sketch.write(veil, {"?", Font::TextBold, theme.muted}, 40, Align::Centre);
            return;
        }
        if (thread_) sketch.outline(sms.at(sm_).inset(-sketch.px(1)), theme.ink, 2, 2.5F);
        for (std::size_t sm = 0; sm < sms.size(); ++sm) {
            const bool busy = sm < busy_sms();
            sketch.hotspot(sms[sm], fmt::format("SM {}: {}", sm, busy ? "click to select its first block" : "idle"),
                           busy ? choosing_block(frame_, first_blocks_[sm]) : Action());
        }
    }

    std::string basis() const override {
        return "Areas are schematic, and the placing is a model. Counts and peak bandwidths are the makers'. Blocks "
               "are "
               "dealt to SMs in turn, and warps to schedulers.";
    }

    Facts facts() const override {
        const auto number = [](u64 count) { return static_cast<double>(count); };
        const ChipCounts cpu = cpu_counts(), gpu = gpu_counts();
        Facts all = {{"cpu_cores", cpu_cores},
                     {"cpu_lanes", number(cpu.lanes)},
                     {"cpu_threads", number(cpu.threads)},
                     {"cpu_bandwidth", std::round(cpu.bytes_per_second / 1e9)},
                     {"sms", gpu_.sms},
                     {"gpu_lanes", number(gpu.lanes)},
                     {"gpu_threads", number(gpu.threads)},
                     {"gpu_bandwidth", std::round(gpu.bytes_per_second / 1e9)},
                     {"schedulers", model::schedulers_per_sm},
                     {"busy_sms", number(busy_sms())},
                     {"resident_threads", number(resident_threads())},
                     {"filled_percent", filled_percent()}};
        if (thread_) all.insert({{"sm", sm_}, {"scheduler", scheduler()}});
        return all;
    }

    std::vector<ViewControl> controls() const override { return {gpu_control(frame_)}; }

private:
    const LaunchShape& shape() const { return frame_.outcome->shape(); }
    u32 position(u32 block) const { return position_of(frame_.cursor.order, block, static_cast<u32>(blocks_)); }

    /// The warps of an SM are dealt to its schedulers in turn, block after block.
    u32 scheduler() const {
        const u64 thread = thread_.value_or(0), size = shape().block.count();
        const u64 earlier = position(static_cast<u32>(thread / size)) / gpu_.sms % blocks_per_sm_;
        return (earlier * shape().warps_per_block() + thread % size / warp_size) % model::schedulers_per_sm;
    }

    ChipCounts gpu_counts() const {
        return {fmt::format("GPU: {}, {}", gpu_.name, counted(gpu_.sms, "SM")), u64{gpu_.sms} * gpu_.lanes,
                u64{gpu_.sms} * gpu_.threads, gpu_.memory_bytes_per_second};
    }

    u64 busy_sms() const { return first_blocks_.size(); }
    u64 resident_threads() const { return std::min(blocks_, u64{blocks_per_sm_} * gpu_.sms) * shape().block.count(); }
    double filled_percent() const {
        return 100 * static_cast<double>(resident_threads()) / static_cast<double>(gpu_counts().threads);
    }

    std::string filling_text() const {
        if (frame_.outcome->summary().refusal) return "A GPU refuses this launch, so every SM stays idle.";
        if (blocks_ == 0) return "A block of this launch does not fit on an SM of this GPU.";
        const bool hidden = frame_.view.hidden, waits = resident_threads() < shape().threads();
        const double percent = filled_percent(),
                     rounded = percent >= 10 ? std::floor(percent) : model::two_digits(percent);
        return fmt::format(
            "{} of {} SMs {}. {} at once: {}% full.{}", answer(frame_, grouped(busy_sms())), gpu_.sms,
            frame_.stop ? "used so far" : "used", hidden ? "? threads" : counted(resident_threads(), "thread"),
            answer(frame_, fmt::format("{:g}", rounded)), waits && !hidden ? " The rest wait their turn." : "");
    }

    Levels levels() const {
        const u64 size = std::max<u64>(shape().block.count(), 1), rank = thread_.value_or(0) % size;
        const auto named = [&](const char* name, const std::string& which) {
            return thread_ ? fmt::format("{} {}", name, which) : name;
        };
        const auto worked_out = [&](u64 number) { return answer(frame_, std::to_string(number)); };
        const ThreadPlace place = thread_ ? place_of(*thread_, shape()) : ThreadPlace{};
        const int dimensions = frame_.outcome->launch_text().dimensions;
        return {{{{{"Grid", frame_.view.hidden ? "? blocks" : counted(shape().grid.count(), "block")},
                   {"GPU", counted(gpu_.sms, "SM")}}},
                 {{{named("Block", index_text(place.block, dimensions)), counted(shape().warps_per_block(), "warp")},
                   {named("SM", worked_out(sm_)), counted(model::schedulers_per_sm, "scheduler")}}},
                 {{{named("Warp", worked_out(rank / warp_size)),
                    counted(std::min<u64>(size - rank / warp_size * warp_size, warp_size), "thread")},
                   {named("Scheduler", worked_out(thread_ ? scheduler() : 0)), "one warp a cycle"}}},
                 {{{named("Thread", index_text(place.thread, dimensions)), "its own variables"},
                   {named("Lane", worked_out(rank % warp_size)), "its own registers"}}}}};
    }

    run::Frame frame_;
    model::GpuModel gpu_;
    u32 blocks_per_sm_;
    std::vector<u32> first_blocks_;  ///< of the SMs that have had one by the time cursor
    u64 blocks_ = 0;                 ///< that can run
    std::optional<u64> thread_;      ///< the selected one, or else the first of the warp that has just run
    u32 sm_ = 0;                     ///< of that thread
};

}  // namespace

std::shared_ptr<const Diagram> make_chip_diagram(const run::Frame& frame, const ViewContext& context) {
    const u32 blocks_per_sm =
        frame.outcome->summary().refusal ? 0 : sm_fit_of(frame, context.cache, context.control).occupancy.blocks;
    return std::make_shared<ChipDiagram>(frame, gpu_of(frame), blocks_per_sm);
}

}  // namespace gridlens::views
