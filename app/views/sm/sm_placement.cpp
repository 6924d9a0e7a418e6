#include "app/views/sm/sm_placement.h"

#include <fmt/format.h>

#include <mutex>

#include "app/views/sm/sm_chart.h"
#include "gpu/base/text.h"
#include "gpu/record/cell_store.h"

namespace gridlens::views {
namespace {

constexpr u64 most_read_cells = u64{1} << 20;

/// The cells may be in GL buffers, which the thread that makes the diagram cannot read. So they are read on first use.
class Placement {
public:
    explicit Placement(const run::Outcome& outcome)
        : cells_(outcome.record.cells.threads), size_(outcome.shape().block.count()), sms_(outcome.record.sm_count) {
        const u64 most = is_on_host(*cells_) ? most_read_cells : most_read_cells / size_;
        count = static_cast<u32>(std::min(outcome.shape().grid.count(), most));
    }

    u32 count = 0;  ///< of the blocks that are read, from the first

    /// For each SM, the ranks of its blocks.
    const std::vector<std::vector<u32>>& by_sm() const {
        std::call_once(read_, [this] {
            const bool in_place = is_on_host(*cells_);
            const auto copy = cells_->cells<ThreadCell>(0, in_place ? 0 : count * size_);
            by_sm_.resize(std::max(sms_, 1U));
            for (u32 block = 0; block < count; ++block) {
                const ThreadCell cell = in_place ? cells_->cell<ThreadCell>(block * size_) : copy[block * size_];
                if (cell.state() == ThreadState::NotRun) continue;
                // The numbers of a GPU's SMs may have gaps.
                by_sm_.resize(std::max<std::size_t>(by_sm_.size(), cell.sm + 1));
                by_sm_[cell.sm].push_back(block);
            }
        });
        return by_sm_;
    }

private:
    std::shared_ptr<const Store> cells_;
    u64 size_;
    u32 sms_;
    mutable std::once_flag read_;
    mutable std::vector<std::vector<u32>> by_sm_;
};

/// The number of columns that makes `count` tiles largest, where a tile is `aspect` times as wide as it is high.
u32 columns_for(u32 count, const Rect& area, float aspect) {
    const auto height = [&](u32 columns) {
        return std::min(area.width() / static_cast<float>(columns) / aspect,
                        area.height() / static_cast<float>(ceil_div(count, columns)));
    };
    u32 best = 1;
    for (u32 columns = 2; columns <= count; ++columns) best = height(columns) > height(best) ? columns : best;
    return best;
}

Rect tile_at(const Rect& area, u32 number, u32 count, u32 columns) {
    const float width = area.width() / static_cast<float>(columns);
    const float height = area.height() / static_cast<float>(ceil_div(count, columns));
    const u32 row = number / columns;
    const float left = area.left + width * static_cast<float>(number % columns);
    const float top = area.top + height * static_cast<float>(row);
    return {left, top, left + width, top + height};
}

class PlacementDiagram final : public Diagram {
public:
    PlacementDiagram(run::Frame frame, std::shared_ptr<const Placement> placement, std::vector<ViewControl> controls)
        : frame_(std::move(frame)), placement_(std::move(placement)), controls_(std::move(controls)) {
        if (const auto focused = focused_warp(frame_)) selected_ = focused->block;
    }

    void paint(const Sketch& sketch, Rect area) const override {
        const Facts known = facts();
        const auto fact = [&](const char* name) { return answer(frame_, grouped(static_cast<u32>(known.at(name)))); };
        const std::string range = known.at("fewest") == known.at("most") || frame_.view.hidden
                                      ? fact("most")
                                      : fact("fewest") + " to " + fact("most");
        std::vector<Headline> headlines = {
            {"Measured", frame_.outcome->record.device, sketch.theme.good},
            {fmt::format("{} of {}", fact("used_sms"), frame_.outcome->record.sm_count), "SMs got a block"},
            {range,
             covers_all() ? "blocks on each" : fmt::format("of the first {} on each", grouped(placement_->count))}};
        if (known.contains("selected_sm"))
            headlines.push_back({"SM " + fact("selected_sm"), "ran block " + block_index_text(frame_, *selected_)});
        sketch.draw_headlines(area, headlines);
        const auto sms = static_cast<u32>(placement_->by_sm().size());
        const u32 columns = columns_for(sms, area, 2.6F);
        const auto most = static_cast<u32>(known.at("most"));
        for (u32 sm = 0; sm < sms; ++sm) draw_sm(sketch, tile_at(area, sm, sms, columns).inset(sketch.px(1)), sm, most);
    }

    std::string basis() const override {
        return fmt::format(
            "Measured: {} recorded its SM's number, in a run of the instrumented kernel. No times are measured, and "
            "another run may differ. Move the SMs slider for a model of the waves.",
            covers_all() ? "each block" : fmt::format("each of the first {} blocks", grouped(placement_->count)));
    }

    Facts facts() const override {
        Facts facts = {{"sms", frame_.outcome->record.sm_count}, {"used_sms", 0}, {"fewest", 0}, {"most", 0}};
        const std::vector<std::vector<u32>>& by_sm = placement_->by_sm();
        for (std::size_t sm = 0; sm < by_sm.size(); ++sm) {
            const auto blocks = static_cast<double>(by_sm[sm].size());
            if (blocks == 0) continue;
            facts["fewest"] = facts["used_sms"]++ == 0 ? blocks : std::min(facts["fewest"], blocks);
            facts["most"] = std::max(facts["most"], blocks);
            if (selected_ && std::ranges::binary_search(by_sm[sm], *selected_))
                facts["selected_sm"] = static_cast<double>(sm);
        }
        return facts;
    }

    std::vector<ViewControl> controls() const override { return controls_; }

private:
    bool covers_all() const { return placement_->count == frame_.outcome->shape().grid.count(); }
    bool is_done(u32 block) const {
        return frame_.moment() == nullptr || is_finished(*frame_.moment(), frame_.outcome->shape(), block);
    }

    void draw_sm(const Sketch& sketch, Rect tile, u32 sm, u32 most) const {
        const Theme& theme = sketch.theme;
        const Rect whole = tile;
        const std::span<const u32> blocks = frame_.view.hidden ? std::span<const u32>() : placement_->by_sm()[sm];
        sketch.box(whole, theme.masked_wash, theme.border, 2);
        sketch.hotspot(whole, fmt::format("SM {} ran {}", sm, answer(frame_, counted(blocks.size(), "block"))));
        if (!blocks.empty()) sketch.hotspots.back().choose = choosing_block(frame_, blocks[0]);
        const bool above = tile.height() >= sketch.text_size(11) * 2.7F;
        const Rect label =
            above ? tile.cut_top(sketch.text_size(11) * 1.35F) : tile.cut_left(sketch.text_size(11) * 2.1F);
        sketch.write_if_room(label, sketch.muted(fmt::format("{}{}", above ? "SM " : "", sm)), 11);
        tile = tile.inset(sketch.px(2));
        const bool apart = tile.width() * tile.height() >= static_cast<float>(most) * sketch.px(4) * sketch.px(4);
        if (apart && !blocks.empty()) {
            const u32 columns = columns_for(most, tile, 1.5F);
            for (u32 at = 0; at < blocks.size(); ++at) {
                const Rect chip = tile_at(tile, at, most, columns);
                draw_block_chip(sketch, chip.inset(sketch.px(0.4F)), frame_, blocks[at],
                                is_done(blocks[at]) ? BlockStage::Done : BlockStage::Waiting);
                if (chip.height() < sketch.px(8)) continue;
                sketch.hotspot(chip, fmt::format("Block {} ran on SM {}", block_index_text(frame_, blocks[at]), sm),
                               choosing_block(frame_, blocks[at]));
            }
        } else if (!blocks.empty()) {
            const auto done = frame_.moment() == nullptr
                                  ? std::ssize(blocks)
                                  : std::ranges::count_if(blocks, [this](u32 any) { return is_done(any); });
            Rect bar = tile;
            sketch.fill(bar.cut_left(tile.width() * static_cast<float>(done) / static_cast<float>(most)),
                        blend(theme.paper, theme.hues[picture::mixed_hue], 0.55F));
            sketch.write_if_room(tile, sketch.plain(grouped(blocks.size())), 13);
        }
        if (selected_ && std::ranges::binary_search(blocks, *selected_)) sketch.outline(whole, theme.ink, 2, 2);
    }

    run::Frame frame_;
    std::shared_ptr<const Placement> placement_;
    std::vector<ViewControl> controls_;
    std::optional<u32> selected_;  ///< a block's rank
};

}  // namespace

std::shared_ptr<const Diagram> make_placement_diagram(const run::Frame& frame, ViewCache& cache,
                                                      std::vector<ViewControl> controls) {
    const auto placement = cache.of_run<Placement>("placement", [&] { return Placement(*frame.outcome); });
    return std::make_shared<PlacementDiagram>(frame, placement, std::move(controls));
}

}  // namespace gridlens::views
