#include <random>
#include <set>

#include "tests/app/written_scene.h"

namespace gridlens::test {
namespace {

using namespace picture;
using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;

/// The element `skip` is never written, and with `scatter` neither are many others.
constexpr std::string_view line_scene = R"(code = '''
__global__ void k(const float* a, const float* b, float* c, int n, int skip, int scatter, int shift) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || i == skip || (scatter && i * 7919 % 1013 < 300)) return;
  c[i + shift] = a[i] + b[i];
}'''
sliders = { n = { value = 1000, max = 1000000 }, bx = { value = 256 }, skip = { value = -1, min = -1, max = 1000000 }, scatter = { value = 0, min = 0 }, shift = { value = 0, min = -9 } }
buffers = { a = { shape = ["n"], fill = "index" }, b = { shape = ["n"], fill = "ones" }, c = { shape = ["n"] } }
launch = [{ kernel = "k", grid = "(n + bx - 1) / bx", block = "bx", args = ["a", "b", "c", "n", "skip", "scatter", "shift"] }])";

Stage laid_out(const run::Frame& frame, const StageOptions& options = {}, Rect area = {0, 0, 760, 640}) {
    return lay_out_stage(frame, area, plain_style(), options);
}

/// The ids of the cells in view, or for a buffer their flat indices.
std::vector<i64> in_view(const Pane& pane) {
    std::vector<i64> indices;
    for (const Band& row : pane.bands.rows) {
        for (const Band& column : pane.bands.columns) {
            if (const auto id = pane.sheet->lattice.id_at({column.index, row.index}))
                indices.push_back(static_cast<i64>(*id - pane.sheet->lead));
        }
    }
    return indices;
}

Rect rect_of_index(const Pane& pane, u64 index) {
    return pane.lens.rect_of(pane.sheet->lattice, pane.sheet->lattice.slot_of(index + pane.sheet->lead));
}

std::set<CellState> states_of(const Sheet& sheet, const Bands& bands) {
    std::set<CellState> states;
    for (const CellCode code : resolve(sheet, bands)) states.insert(code.state());
    states.erase(CellState::Empty);
    return states;
}

/// The states that the pane shows are those of its whole sheet.
void expect_every_state(const Pane& pane) {
    Bands whole;
    for (u64 x = 0; x < pane.sheet->lattice.x.slots(); ++x) whole.columns.push_back({x});
    for (u64 y = 0; y < pane.sheet->lattice.y.slots(); ++y) whole.rows.push_back({y});
    EXPECT_EQ(states_of(*pane.sheet, pane.bands), states_of(*pane.sheet, whole));
}

TEST(Strip, HasEachThreadAboveItsElements) {
    WrittenScene scene(line_scene);
    const run::Frame frame = scene.run.frame();
    const Stage stage = laid_out(frame);
    ASSERT_EQ(stage.others.size(), 2U);
    EXPECT_THAT(in_view(*stage.threads), IsSupersetOf({0, 1, 255, 256, 511, 512, 767, 768, 999, 1000, 1023}));
    for (const Pane* pane : stage.panes()) {
        EXPECT_EQ(pane->bands.rows.size(), 1U);
        for (const u64 index : {0, 255, 256, 999})
            EXPECT_EQ(rect_of_index(*pane, index).left, rect_of_index(*stage.threads, index).left);
    }
    Drawing drawing;
    draw_stage(drawing, stage, frame, plain_style());
    EXPECT_THAT(texts_of(drawing), IsSupersetOf({"block 0", "block 3", "231", "232", "999", "a", "b", "c"}));
    const auto picked = pick(stage, frame, rect_of_index(stage.others[1], 999).centre());
    EXPECT_TRUE(picked == (scene::Selection{.element = 999, .array = "b"}));
    EXPECT_FALSE(pick(stage, frame, rect_of_index(*stage.threads, 100).centre()));

    scene.run.state.view.buffer = "b";
    EXPECT_TRUE(laid_out(scene.run.frame()).others.empty());
}

TEST(Strip, KeepsALoneFaultTheSelectionAndIndicesOutside) {
    WrittenScene scene(line_scene);
    scene::State& state = scene.run.state;
    state.setup.values["n"] = 100'000;
    state.setup.values["skip"] = 54'321;
    state.selection.thread = ThreadPlace{{77, 0, 0}, {130, 0, 0}};
    const Stage stage = laid_out(scene.run.frame());
    for (const Pane* pane : stage.panes())
        EXPECT_THAT(in_view(*pane), IsSupersetOf({0, 77 * 256 + 130, 54'321, 99'999}));
    state.setup.values["shift"] = -2;
    EXPECT_THAT(in_view(*laid_out(scene.run.frame()).memory), IsSupersetOf({-2, -1, 0, 54'319, 99'998, 99'999}));
}

TEST(Strip, PutsEachTotalUnderItsBlock) {
    WrittenScene scene(R"(code = '''
__global__ void k(const int* in, int* totals) {
  atomicAdd(&totals[blockIdx.x], in[2 * (blockIdx.x * blockDim.x + threadIdx.x)] + in[2 * (blockIdx.x * blockDim.x + threadIdx.x) + 1]);
}'''
buffers = { in = { shape = [10240], fill = "ones" }, totals = { shape = [40], fill = "zeros" } }
launch = [{ kernel = "k", grid = 40, block = 128, args = ["in", "totals"] }])");
    const Stage stage = laid_out(scene.run.frame());
    for (const u64 block : {0, 1, 39}) {
        const float total = rect_of_index(*stage.memory, block).centre().x;
        EXPECT_GT(total, rect_of_index(*stage.threads, block * 128).left);
        EXPECT_LT(total, rect_of_index(*stage.threads, block * 128 + 127).right);
        EXPECT_THAT(in_view(stage.others.at(0)), IsSupersetOf({block * 256, block * 256 + 255}));
    }
}

TEST(Strip, KeepsTheEdgesOfAHalo) {
    WrittenScene scene(R"(code = '''
__global__ void k(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] + in[i + 20];
}'''
buffers = { in = { shape = [5140], fill = "ones" }, out = { shape = [5120] } }
launch = [{ kernel = "k", grid = 20, block = 256, args = ["in", "out"] }])");
    EXPECT_THAT(in_view(laid_out(scene.run.frame()).others.at(0)), IsSupersetOf({255, 256, 275, 276}));
}

TEST(Folding, HidesNoBlockThatAShuffledOrderSetsApart) {
    WrittenScene scene(line_scene);
    scene::State& state = scene.run.state;
    state.cursor = {scene::Grain::Block, {3, 1}, Time{3, 0}};
    state.setup.values["n"] = 8 * 256;
    EXPECT_THAT(in_view(*laid_out(scene.run.frame()).threads),
                IsSupersetOf({0, 256, 512, 768, 1024, 1280, 1536, 1792}));
    state.setup.values["n"] = 100 * 256;
    EXPECT_FALSE(laid_out(scene.run.frame()).threads->folding);
}

TEST(Folding, LeavesAnIrregularSheetWhole) {
    WrittenScene scene(line_scene);
    scene.run.state.setup.values["n"] = 50'000;
    scene.run.state.setup.values["scatter"] = 1;
    for (const Stage stage = laid_out(scene.run.frame()); const Pane* pane : stage.panes()) EXPECT_FALSE(pane->folding);
}

TEST(Folding, ShowsEveryStateOfAnyLaunch) {
    std::mt19937 random(11);
    int folded = 0;
    for (const char* lesson : {"vector-add", "matrix-add", "volume"}) {
        Simulation run({.name = lesson});
        for (int round = 0; round < 12; ++round) {
            const bool is_3d = lesson == std::string("volume");
            for (auto& [name, value] : run.state.setup.values) {
                const u64 most = name[0] == 'b' ? (is_3d ? 6 : 16) : name == "n" ? 20'000 : is_3d ? 30 : 150;
                value = name == "check" ? static_cast<i64>(random() % 2) : static_cast<i64>(most / 3 + random() % most);
            }
            run.state.setup.grid = round % 3 == 0 ? scene::GridMode::Down : scene::GridMode::Up;
            SCOPED_TRACE(testing::PrintToString(run.state.setup.values));
            for (const Stage stage = laid_out(run.frame()); const Pane* pane : stage.panes()) {
                if (!pane->folding) continue;
                ++folded;
                expect_every_state(*pane);
                EXPECT_GE(pane->lens.scale, 6);
                EXPECT_EQ(pane->lens.viewport.clipped({0, 0, 760, 640}), pane->lens.viewport);
            }
        }
    }
    EXPECT_GT(folded, 60);
}

TEST(Folding, ShowsTheMemoryOfALaunchWhoseBlockIsRefused) {
    for (const char* slider : {"bx", "by"}) {
        for (const i64 size : {0, 100'000}) {
            Simulation run({.name = "coalescing"});
            run.state.setup.values.at("n") = 200;
            run.state.setup.values.at(slider) = size;
            const Stage stage = laid_out(run.frame());
            ASSERT_TRUE(stage.memory) << slider << " = " << size;
            EXPECT_THAT(in_view(*stage.memory), IsSupersetOf({0, 200 * 200 - 1}));
        }
    }
}

TEST(Folding, OpensOutForACameraOrOnRequest) {
    Simulation run({.name = "matrix-add", .set = {"rows=200", "cols=301"}});
    const Stage folded = laid_out(run.frame());
    ASSERT_TRUE(folded.threads->folding && folded.memory->folding);
    EXPECT_THAT(in_view(*folded.memory), IsSupersetOf({0, 300, 199 * 301, 200 * 301 - 1}));
    run.state.view.thread_camera = scene::Camera{100, 100, 20, 20};
    const Stage zoomed = laid_out(run.frame());
    EXPECT_FALSE(zoomed.threads->folding);
    EXPECT_EQ(zoomed.memory->bands, folded.memory->bands);
    run.state.view.unfolded = true;
    EXPECT_FALSE(laid_out(run.frame()).memory->folding);
}

TEST(Stage, NeverDrawsAThinMatrixAsAHairline) {
    Simulation run({.name = "matrix-add", .set = {"rows=31", "cols=4090"}});
    for (const bool unfolded : {false, true}) {
        run.state.view.unfolded = unfolded;
        for (const Stage stage = laid_out(run.frame()); const Pane* pane : stage.panes())
            EXPECT_GE(pane->bands.rows.back().to - pane->bands.rows.front().from, 40);
    }
}

TEST(Stage, KeepsItsPanesOnTheirSidesWhenAsked) {
    Simulation run({.name = "matrix-add"});
    std::set<bool> chosen;
    for (const auto& [rows, cols] : {std::pair(4, 30), {30, 4}, {300, 400}}) {
        run.state.setup.values["rows"] = rows;
        run.state.setup.values["cols"] = cols;
        chosen.insert(laid_out(run.frame()).beside);
        for (const bool beside : {false, true}) {
            const Stage stage = laid_out(run.frame(), {.beside = beside});
            EXPECT_EQ(stage.memory->area.top < stage.threads->area.bottom ||
                          stage.memory->area.left > stage.threads->area.right,
                      beside);
        }
    }
    EXPECT_THAT(chosen, ElementsAre(false, true));
}

TEST(Stage, ShowsTheOtherMatricesOnlyWhereTheyHaveLabels) {
    Simulation run({.name = "matrix-add", .set = {"rows=5", "cols=6"}});
    const run::Frame frame = run.frame();
    Drawing drawing;
    draw_stage(drawing, laid_out(frame), frame, plain_style());
    EXPECT_THAT(texts_of(drawing), Contains("29").Times(3));
    EXPECT_TRUE(laid_out(frame, {}, {0, 0, 260, 260}).others.empty());
}

}  // namespace
}  // namespace gridlens::test
