#include <numeric>

#include "app/picture/labels.h"
#include "app/picture/stage.h"
#include "tests/app/scenes.h"

namespace gridlens::test {
namespace {

using namespace picture;
using testing::ElementsAre;

/// Every wrapping of some awkward launches and buffers.
std::vector<Lattice> lattices() {
    std::vector<Lattice> result;
    for (const LaunchShape& shape : std::vector<LaunchShape>{
             {{1}, {1}}, {{7}, {45}}, {{300}, {3}}, {{4, 3}, {10, 7}}, {{1, 5}, {33, 2}}, {{2, 3, 3}, {5, 3, 7}}}) {
        for (const Wrapping wrapping : thread_wrappings(shape, shape.dimensions())) {
            result.push_back(thread_lattice(shape, shape.dimensions(), wrapping));
        }
    }
    for (const MemoryExtent& extent :
         std::vector<MemoryExtent>{{{1003}, 2, 21}, {{62, 76}, 0, 200}, {{2, 3, 5, 9}, 1, 50}}) {
        for (const Wrapping wrapping : memory_wrappings(extent)) {
            result.push_back(memory_lattice(extent, wrapping).lattice);
        }
    }
    return result;
}

Stage stage_of(const run::Frame& frame) {
    const Style style = {.theme = theme_of(ThemeKind::Light), .measure = [](std::string_view text, Font) {
                             return 0.55F * static_cast<float>(text.size());
                         }};
    return lay_out_stage(frame, {0, 0, 1000, 700}, style);
}

std::vector<u64> first_ids(std::size_t count) {
    std::vector<u64> ids(count);
    std::iota(ids.begin(), ids.end(), u64{0});
    return ids;
}

Point middle_of(const Pane& pane, u64 id) {
    return pane.lens.rect_of(pane.sheet->lattice, pane.sheet->lattice.slot_of(id)).centre();
}

TEST(Lattice, SlotsAndIdsAreInverse) {
    for (const Lattice& lattice : lattices()) {
        u64 cells = 0;
        for (u64 y = 0; y <= lattice.y.slots(); ++y) {
            for (u64 x = 0; x <= lattice.x.slots(); ++x) {
                const auto id = lattice.id_at({x, y});
                if (!id) continue;
                ++cells;
                ASSERT_LT(*id, lattice.tiles * lattice.tile_cells);
                ASSERT_TRUE(lattice.slot_of(*id) == (Slot{x, y})) << *id;
            }
        }
        ASSERT_EQ(cells, lattice.tiles * lattice.tile_cells);
    }
}

void expect_cover(const Axis& axis, const std::vector<Band>& bands, u64 merge, float from, float to) {
    for (const Band& band : bands) {
        ASSERT_GE(band.from, from);
        ASSERT_GE(band.to - band.from, 1);
        ASSERT_LE(band.to, to);
        from = band.to;
    }
    for (u64 slot = 0; slot < axis.slots(); ++slot) {
        if (slot % axis.stride() >= axis.cells) continue;
        ASSERT_TRUE(std::ranges::binary_search(bands, slot / merge, {}, &Band::index)) << slot;
    }
}

TEST(Bands, GiveEveryCellOfAFittedSheetAPixel) {
    std::vector<Lattice> all = lattices();
    all.push_back(thread_lattice({{257, 255}, {16, 16}}, 2, {}));
    all.push_back(thread_lattice({{65537}, {256}}, 1, {128, 32}));
    all.push_back(memory_lattice({{257, 129, 130}}, {16, 1}).lattice);
    for (const Lattice& lattice : all) {
        for (const Rect& view : {Rect{10, 20, 97, 81}, Rect{0, 0, 640, 333}, Rect{5, 5, 1900, 1000}}) {
            const Bands bands = bands_of(lens_of(lattice, view, std::nullopt, 60), lattice, 2);
            ASSERT_NO_FATAL_FAILURE(expect_cover(lattice.x, bands.columns, bands.merge, view.left, view.right));
            ASSERT_NO_FATAL_FAILURE(expect_cover(lattice.y, bands.rows, bands.merge, view.top, view.bottom));
        }
    }
}

TEST(Picking, GivesTheCellUnderThePoint) {
    for (const char* lesson : {"vector-add", "matrix-add", "volume"}) {
        SCOPED_TRACE(lesson);
        Simulation run({.name = lesson});
        run.state.view.unfolded = true;
        const run::Frame frame = run.frame();
        const Stage stage = stage_of(frame);
        const LaunchShape& shape = frame.outcome->shape();
        for (u64 rank = 0; rank < shape.threads(); ++rank) {
            ASSERT_TRUE(pick(stage, frame, middle_of(*stage.threads, rank)).value().thread == place_of(rank, shape))
                << rank;
        }
        for (u64 index = 0; index < stage.memory->sheet->count; ++index) {
            ASSERT_EQ(pick(stage, frame, middle_of(*stage.memory, index)).value().element, static_cast<i64>(index));
        }
        EXPECT_FALSE(pick(stage, frame, stage.call.centre()));
    }
}

TEST(Picking, FindsTheOneBadCellAmongMergedOnes) {
    Simulation run({.name = "matrix-add", .set = {"rows=1", "cols=262143", "bx=256", "by=1", "check=off"}});
    run.state.view.unfolded = true;
    const run::Frame frame = run.frame();
    const Stage stage = stage_of(frame);
    const Pane& pane = *stage.threads;
    ASSERT_GT(pane.bands.merge, 1U);
    EXPECT_EQ(std::ranges::count(resolve(*pane.sheet, pane.bands), CellState::OutOfBounds, &CellCode::state), 1);
    EXPECT_TRUE(pick(stage, frame, middle_of(pane, 262142)).value().thread == (ThreadPlace{{1023, 0, 0}, {255, 0, 0}}));
}

TEST(Labels, ShowOnlyTheValuesWrittenSoFar) {
    Simulation run({.name = "square"});
    run.state.cursor = {scene::Grain::Warp, {}, Time{}};
    const auto labels = [&run] {
        const run::Frame frame = run.frame();
        return labels_of(*stage_of(frame).memory->sheet, frame, std::vector<u64>{0, 3, 31, 32, 63});
    };
    run::Timeline timeline(run.outcome());
    EXPECT_THAT(labels(), testing::Each("?"));
    run.state.cursor = timeline.moved(run.state.cursor, {}, run.control).cursor;
    EXPECT_THAT(labels(), ElementsAre("0", "9", "961", "?", "?"));
    run.state.cursor = timeline.moved(run.state.cursor, {}, run.control).cursor;
    EXPECT_THAT(labels(), ElementsAre("0", "9", "961", "1024", "3969"));
}

TEST(Labels, FollowAShuffledOrder) {
    Simulation run({.name = "matrix-add"});
    const Order order = {5, 2};
    run.state.cursor = {scene::Grain::Block, order, Time{1, 0}};
    run.state.view.memory_label = scene::MemoryLabel::Value;
    run.state.view.thread_label = scene::ThreadLabel::Global;
    const run::Frame frame = run.frame();
    const Stage stage = stage_of(frame);
    const std::vector<std::string> labels = labels_of(*stage.memory->sheet, frame, first_ids(200));
    const std::vector<CellCode> codes = codes_of(*stage.memory->sheet, first_ids(200));
    for (u32 i = 0; i < 200; ++i) {
        const bool done = position_of(order, i / 20 / 6 * 3 + i % 20 / 8, 6) < 2;
        EXPECT_EQ(labels[i], done ? std::to_string(i + 1) : "?");
        EXPECT_EQ(codes[i].state(), done ? CellState::Written : CellState::Pending);
    }
    EXPECT_THAT(labels_of(*stage.threads->sheet, frame, std::vector<u64>{4 * 48 + 21}), ElementsAre("13,8"));
}

}  // namespace
}  // namespace gridlens::test
