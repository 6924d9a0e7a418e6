// The arrays view: where it puts each array, and what it lights up.
#include <fmt/format.h>

#include "app/run/commands.h"
#include "app/run/lessons.h"
#include "app/scene/write_scene.h"
#include "tests/app/command_line.h"
#include "tests/views/arrays_picture.h"

namespace gridlens::test {
namespace {

using testing::Each, testing::ElementsAre, testing::HasSubstr, testing::Not;

std::string arrays_example(std::string_view name) {
    return (source_folder() / "docs/examples" / name).string() + ".toml";
}

/// A scene of one launch in the arrays view.
std::string arrays_scene(std::string_view code, std::string_view buffers, std::string_view launch) {
    return fmt::format(
        "code = '''\n{}'''\nbuffers = {{ {} }}\nlaunch = [{{ kernel = 'k', {} }}]\nstate.show = 'arrays'", code,
        buffers, launch);
}

ArraysPicture picture_at(Simulation& run, std::string_view place) {
    run::go_to(run.state, *run.outcome(), place);
    return ArraysPicture(run.frame());
}

void expect_beside(const picture::Rect& left, const picture::Rect& right) {
    EXPECT_LT(left.right, right.left);
    EXPECT_NEAR(left.top, right.top, 0.6);
    EXPECT_NEAR(left.bottom, right.bottom, 0.6);
}

void expect_above(const picture::Rect& upper, const picture::Rect& lower) {
    EXPECT_LT(upper.bottom, lower.top);
    EXPECT_NEAR(upper.left, lower.left, 0.6);
    EXPECT_NEAR(upper.right, lower.right, 0.6);
}

TEST(Arrays, VectorAddIsThreeAlignedRows) {
    Simulation run({.name = arrays_example("vector-sum")});
    const ArraysPicture shown(run.frame());
    expect_above(shown.rect("a"), shown.rect("b"));
    expect_above(shown.rect("b"), shown.rect("c"));
    for (const char* array : {"a", "b", "c"}) EXPECT_EQ(shown.tones(array), ".........#....") << array;
    EXPECT_EQ(std::stoi(shown.labels("c")[9]), std::stoi(shown.labels("a")[9]) + 9);
    EXPECT_THAT(shown.words(), HasSubstr("c[9]comesfroma[9]andb[9]."));
}

TEST(Arrays, AProductsInputsLineUpByUseAndNotByName) {
    WrittenScene scene(arrays_scene(
        R"(__global__ void k(int* r, const int* p, const int* q) {
               int y = blockIdx.y, x = blockIdx.x, sum = 0;
               for (int i = 0; i < 3; ++i) sum += q[y * 3 + i] * p[i * 4 + x];
               r[y * 4 + x] = sum;
           })",
        "p = { shape = [3, 4], fill = 'index' }, q = { shape = [2, 3], fill = 'ones' }, r = { shape = [2, 4] }",
        "grid = [4, 2], block = 1, args = ['r', 'p', 'q']"));
    const ArraysPicture sources = picture_at(scene.run, "r[1][2]");
    expect_beside(sources.rect("q"), sources.rect("r"));
    expect_above(sources.rect("p"), sources.rect("r"));
    EXPECT_EQ(sources.tones("q"), "... ###");
    EXPECT_EQ(sources.tones("p"), "..#. ..#. ..#.");

    sources.cell("p[1][3]").choose(scene.run.state);
    const ArraysPicture feeds(scene.run.frame());
    EXPECT_EQ(feeds.tones("r"), "...# ...#");
    EXPECT_EQ(feeds.tones("q"), "... ...");
    EXPECT_EQ(feeds.diagram->facts().at("feeds_r"), 2);
    EXPECT_THAT(feeds.words(), HasSubstr("p[1][3]feedsr[0..1][3]."));
}

TEST(Arrays, AVectorStandsUprightBesideTheRowsThatMakeIt) {
    WrittenScene scene(arrays_scene(
        R"(__global__ void k(const int* m, const int* x, int* y) {
               int sum = 0;
               for (int i = 0; i < 5; ++i) sum += m[threadIdx.x * 5 + i] * x[i];
               y[threadIdx.x] = sum;
           })",
        "m = { shape = [4, 5], fill = 'index' }, x = { shape = [5], fill = 'ones' }, y = { shape = [4] }",
        "grid = 1, block = 4, args = ['m', 'x', 'y']"));
    const ArraysPicture shown = picture_at(scene.run, "y[2]");
    expect_beside(shown.rect("m"), shown.rect("y"));
    expect_above(shown.rect("x"), shown.rect("m"));
    EXPECT_EQ(shown.tones("y"), ". . # .");
    EXPECT_EQ(shown.tones("x"), "#####");
}

TEST(Arrays, EachBarrierShowsItsTileAndWhatSharedMemoryHolds) {
    WrittenScene scene(read_file(arrays_example("tiled-product")));
    const auto row_of = [](const std::vector<std::string>& labels, std::ptrdiff_t first) {
        return std::vector(labels.begin() + first, labels.begin() + first + 4);
    };
    scene.step(scene::Grain::Barrier, 0);
    EXPECT_THAT(ArraysPicture(scene.run.frame()).labels("sa"), Each(""));

    // Each of the three blocks before has four barriers and an end.
    scene.step(scene::Grain::Barrier, 16);
    const ArraysPicture first(scene.run.frame());
    EXPECT_EQ(first.tones("a").substr(36), "oooo---- ####---- oooo---- oooo----");
    EXPECT_EQ(row_of(first.labels("sa"), 4), row_of(first.labels("a"), 40));

    scene.step(scene::Grain::Barrier, 2);
    const ArraysPicture second(scene.run.frame());
    EXPECT_EQ(second.tones("a"), "........ ........ ........ ........ ----oooo ----#### ----oooo ----oooo");
    EXPECT_EQ(second.tones("b"), "....---- ....---- ....---- ....---- ....oo#o ....oo#o ....oo#o ....oo#o");
    EXPECT_EQ(second.tones("sa"), "oooo #### oooo oooo");
    EXPECT_EQ(second.tones("sb"), "oo#o oo#o oo#o oo#o");
    EXPECT_EQ(row_of(second.labels("sa"), 4), row_of(second.labels("a"), 44));
    EXPECT_EQ(second.labels("c")[46], "");
    EXPECT_EQ(second.rect("c"), first.rect("c"));
    EXPECT_THAT(second.words(), HasSubstr("block(1,1)"));
}

TEST(Arrays, ByLineSharedMemoryIsAsTheSteppedBlockHasIt) {
    WrittenScene scene(arrays_scene(
        R"(__global__ void k(const int* in, int* out) {
               __shared__ int s[40];
               int t = threadIdx.x;
               s[t] = in[t];
               for (int i = 0; i < 2; ++i)
                   s[t] += 1;
               __syncthreads();
               out[t] = s[39 - t];
           })",
        "in = { shape = [40], fill = 'index' }, out = { shape = [40] }", "grid = 1, block = 40, args = ['in', 'out']"));
    int steps = 0;
    for (scene.step(scene::Grain::Line, 1); scene.run.state.cursor.time; scene.step(scene::Grain::Line, 1), ++steps) {
        const run::Frame frame = scene.run.frame();
        std::vector<std::string> held;
        for (const auto& value : frame.moment()->block->shared[0].values) held.push_back(value.value_or(""));
        EXPECT_EQ(ArraysPicture(frame, {0, 0, 1800, 700}).labels("s"), held) << "step " << steps;
    }
    EXPECT_GT(steps, 12);
}

TEST(Arrays, ABlockShowsItsHaloAndTheThreadsThatOnlyLoad) {
    Simulation run({.name = arrays_example("halo")});
    const ArraysPicture shown(run.frame());
    EXPECT_EQ(shown.tones("t"), "hhhhh hoooh hoooh hoooh hhhhh");
    EXPECT_EQ(shown.tones("threads"), "lllll loool loool loool lllll");
    EXPECT_EQ(shown.tones("in").substr(20, 19), "..hhhhh.. ..hoooh..");
    EXPECT_THAT(shown.labels("w"), ElementsAre("0", "1", "0", "1", "2", "1", "0", "1", "0"));
    const views::Facts facts = shown.diagram->facts();
    EXPECT_EQ(facts.at("read_in"), 25);
    EXPECT_EQ(facts.at("read_w"), 9);
    EXPECT_EQ(facts.at("written_out"), 9);
    EXPECT_EQ(facts.at("only_load"), 16);

    shown.cells("threads")[0].choose(run.state);
    EXPECT_THAT(ArraysPicture(run.frame()).words(), HasSubstr("Thread(0,0)writest[0][0]fromin[2][2]."));
    EXPECT_EQ(picture_at(run, "w[1][1]").diagram->facts().at("feeds_out"), 81);
}

TEST(Arrays, AnElementOfATileLinksBothWays) {
    Simulation run({.name = arrays_example("tile-transpose"), .block = "1,0", .element = "tile[1][2]"});
    const ArraysPicture shown(run.frame());
    EXPECT_EQ(shown.tones("tile"), "oooo. oo#o. oooo. oooo.");
    EXPECT_THAT(shown.words(), HasSubstr("tile[1][2]comesfromin[1][6],andfeedsout[6][1]."));

    shown.cell("out[6][1]").choose(run.state);
    ArraysPicture(run.frame()).cell("out[6][1]").choose(run.state);
    EXPECT_EQ(run.state.selection, (scene::Selection{.block = Dim3{1, 0, 0}}));
}

TEST(Arrays, ShowsTheVariablesThatTheKernelNames) {
    WrittenScene scene(arrays_scene(
        R"(__device__ int total = 100, spare[4];
           __global__ void other() { spare[0] = 1; }
           __global__ void k(const int* in) { atomicAdd(&total, in[blockIdx.x * 2 + threadIdx.x]); })",
        "in = { shape = [7], fill = 'index' }, unused = { shape = [3] }", "grid = 3, block = 2, args = ['in']"));
    scene.run.state.selection = run::element_named(*scene.run.outcome(), "total");
    const ArraysPicture shown(scene.run.frame());
    EXPECT_THAT(shown.labels("total"), ElementsAre("115"));
    EXPECT_EQ(shown.tones("in"), "######.");
    EXPECT_FALSE(shown.has("spare"));
    EXPECT_FALSE(shown.has("unused"));

    scene.step(scene::Grain::Block, 0);
    EXPECT_THAT(ArraysPicture(scene.run.frame()).labels("total"), ElementsAre("100"));
    scene.step(scene::Grain::Block, 2);
    EXPECT_THAT(ArraysPicture(scene.run.frame()).labels("total"), ElementsAre("106"));
}

TEST(Arrays, LargeArraysFoldAlikeAndKeepTheSelectionReadable) {
    Simulation run({.name = arrays_example("plain-product"), .set = {"n=120"}, .element = "c[77][31]"});
    const ArraysPicture shown(run.frame());
    expect_beside(shown.rect("a"), shown.rect("c"));
    expect_above(shown.rect("b"), shown.rect("c"));
    EXPECT_EQ(shown.cell("a[77][119]").rect.top, shown.cell("c[77][31]").rect.top);
    EXPECT_EQ(shown.cell("b[0][31]").rect.left, shown.cell("c[77][31]").rect.left);
    EXPECT_GE(shown.cell("c[77][31]").rect.height(), 14);
    EXPECT_THAT(shown.words(), HasSubstr("a[77][0..119]andb[0..119][31]"));

    run.state.view.unfolded = true;
    const ArraysPicture whole(run.frame());
    EXPECT_EQ(whole.cells("c").size(), 120U * 120);
    whole.cell("a[119][3]").choose(run.state);
    EXPECT_EQ(run.state.selection, (scene::Selection{.element = 119 * 120 + 3, .array = "a"}));
}

TEST(Arrays, AFoldedAxisHasEveryIndexInOneSlot) {
    const auto axis = views::arrays::Axis::folded(100, std::array<u32, 4>{0, 4, 50, 99}, 1);
    std::vector<u32> firsts;
    firsts.reserve(axis.slots());
    for (u32 slot = 0; slot < axis.slots(); ++slot) firsts.push_back(axis.first(slot));
    EXPECT_THAT(firsts, ElementsAre(0, 1, 2, 3, 4, 5, 6, 49, 50, 51, 52, 98, 99));
    for (u32 index = 0; index < 100; ++index)
        EXPECT_LT(index - axis.first(axis.slot_of(index)), axis.count(axis.slot_of(index)));
}

TEST(Arrays, ATileOfALargeMatrixIsMagnifiedAndStillLinesUp) {
    Simulation run({.name = arrays_example("tiled-product"), .set = {"tiles=30"}, .element = "c[77][30]"});
    const ArraysPicture shown(run.frame(), {0, 0, 560, 420});
    expect_beside(shown.rect("a"), shown.rect("c"));
    const picture::Rect element = shown.cell("c[77][30]").rect;
    EXPECT_GT(element.height(), 3 * shown.rect("c").height() / 120);
    EXPECT_EQ(shown.cell("a[77][119]").rect.top, element.top);
    EXPECT_EQ(shown.cell("b[119][30]").rect.left, element.left);
    EXPECT_EQ(shown.tones("sa"), "oooo #### oooo oooo");

    const auto axis = views::arrays::Axis::magnified(1000, std::array<u32, 4>{0, 500, 515, 999});
    for (u32 slot = 0; slot < 1000; ++slot) EXPECT_EQ(axis.slot_at((axis.edge(slot) + axis.edge(slot + 1)) / 2), slot);
}

TEST(Arrays, RegionsCoverExactlyTheirElements) {
    const auto shape = views::arrays::ArrayShape::of(std::array<u64, 3>{5, 3, 4});
    for (u64 seed = 0; seed < 50; ++seed) {
        std::vector<u32> indices, covered;
        for (u32 index = 0; index < 60; ++index) {
            if (mix(seed * 64 + index) % 8 <= seed % 8) indices.push_back(index);
        }
        for (const auto& [top, left, bottom, right] : shape.regions_of(indices)) {
            for (u32 row = top; row < bottom; ++row) {
                for (u32 column = left; column < right; ++column)
                    covered.push_back(shape.index_at({row, column}).value());
            }
        }
        std::ranges::sort(covered);
        EXPECT_EQ(covered, indices) << seed;
    }
}

TEST(Arrays, HiddenAnswersStayHidden) {
    Simulation run({.name = arrays_example("tiled-product")});
    run.state.view.hidden = true;
    const ArraysPicture shown(run.frame());
    EXPECT_THAT(shown.labels("c"), Each("?"));
    EXPECT_THAT(shown.labels("sa"), Each("?"));
    EXPECT_THAT(shown.tones("a") + shown.tones("b") + shown.tones("sa"), Each(testing::AnyOf('.', ' ')));
    EXPECT_THAT(shown.words(), Not(HasSubstr("comesfrom")));
    EXPECT_THAT(shown.cell("c[0][0]").tip, Not(HasSubstr("=")));
}

TEST(Arrays, FaultsLookAsInTheMainPicture) {
    WrittenScene scene(arrays_scene(
        "__global__ void k(const int* in, int* out) { out[min(threadIdx.x, 2)] = in[threadIdx.x]; }",
        "in = { shape = [4], fill = 'index' }, out = { shape = [3] }", "grid = 1, block = 4, args = ['in', 'out']"));
    const ArraysPicture shown(scene.run.frame());
    EXPECT_EQ(shown.fill(shown.cell("out[2]").rect), shown.style.theme.raced);
    EXPECT_NE(shown.fill(shown.cell("out[1]").rect), shown.style.theme.raced);
    EXPECT_THAT(shown.words(), HasSubstr("inarace"));
}

TEST(Arrays, ByValueATileHasTheColoursOfWhatItCopies) {
    Simulation run({.name = arrays_example("tile-transpose")});
    run.state.view.colouring = scene::Colouring::Value;
    const ArraysPicture shown(run.frame());
    const auto fill = [&](const std::string& element) { return shown.fill(shown.cell(element).rect); };
    EXPECT_EQ(fill("tile[1][2]"), fill("in[1][6]"));
    EXPECT_EQ(fill("out[6][1]"), fill("in[1][6]"));
    EXPECT_NE(fill("in[7][7]"), fill("in[1][6]"));
}

TEST(Arrays, OfEveryLessonStayApartAndInsideTheirArea) {
    for (const run::Lesson& lesson : run::lessons()) {
        Simulation run({.name = std::string(lesson.id), .show = "arrays"});
        const auto outcome = run.outcome();
        run::Timeline timeline(outcome);
        for (const scene::Selection& selection : {scene::Selection{.element = 1}, {.block = Dim3{0, 0, 0}}}) {
            run.state.selection = selection;
            run.state.cursor = {scene::Grain::Line, {}, selection.block ? std::optional(Time{0, 5}) : std::nullopt};
            const picture::Rect area = {0, 0, selection.block ? 560.0F : 1200.0F, 420};
            const ArraysPicture shown(run::complete_frame(outcome, run.state, timeline, run.control), area);
            std::vector<picture::Rect> taken;
            for (const Array& array : flow::arrays_of(outcome->job())) {
                if (array.name.empty() || !shown.has(array.name)) continue;
                SCOPED_TRACE(fmt::format("{}: {}", lesson.id, array.name));
                const picture::Rect rect = shown.rect(array.name);
                EXPECT_EQ(rect.clipped(area), rect);
                for (const picture::Rect& other : taken) EXPECT_TRUE(rect.clipped(other).empty());
                taken.push_back(rect);
            }
            EXPECT_EQ(taken.empty(), outcome->summary().refusal || outcome->job().buffers.empty()) << lesson.id;
        }
    }
}

TEST(Selections, AreSavedAndDroppedWhereTheyDoNotExist) {
    Simulation run({.name = arrays_example("tile-transpose")});
    const scene::Selection block = {.block = Dim3{1, 0, 0}},
                           in_tile = {.element = 7, .array = "tile", .block = block.block};
    for (const scene::Selection& selection : {block, in_tile, scene::Selection{.element = 3, .array = "in"}}) {
        scene::Deck deck = run.scene->deck;
        run.state.selection = deck.current.state.selection = selection;
        EXPECT_EQ(scene::parse_scene(scene::scene_text(*run.scene, deck), "saved", {}).deck, deck);
        EXPECT_EQ(run.frame().selection, selection);
    }
    run.state.selection = {.element = 64, .array = "in", .block = Dim3{2, 0, 0}};
    EXPECT_EQ(run.frame().selection, scene::Selection{});
    run.state.selection = {.element = 20, .array = "tile"};
    EXPECT_THAT(ArraysPicture(run.frame()).tones("tile"), Not(HasSubstr("#")));
    run.state.selection = in_tile;
    run.state.view.kind = scene::ViewKind::Mapping;
    EXPECT_EQ(run.frame().selection, block);
}

TEST(Selections, ABadOneNamesItsCause) {
    const std::string file = arrays_example("tile-transpose");
    const auto refusal = [&](const std::string& element) {
        return complaint([&] { native::open_choice({.name = file, .element = element}); });
    };
    EXPECT_EQ(refusal("tiles[0]"), "There is no array named tiles; did you mean tile?");
    EXPECT_EQ(refusal("tile[0][5]"), "tile is int[4][5], so it has no such element.");
    EXPECT_EQ(refusal("in[64]"), "in is int[8][8], so it has no such element.");
    EXPECT_EQ(refusal("in"), "in is int[8][8]: name one element, such as in[0].");
    Simulation run({.name = file});
    EXPECT_EQ(complaint([&] { run::go_to(run.state, *run.outcome(), "block 0, 2"); }), "blockIdx.y goes from 0 to 1.");
    EXPECT_THAT(complaint([&] { WrittenScene(with(read_file(file), "element = 49", "")); }), HasSubstr("element"));
}

TEST(Arrays, ShowsACapturedLaunch) {
    const Scratch folder;
    const std::string capture = (folder.path() / "run.glcap").string();
    const std::string program = folder.write("main.cu", R"(
        __constant__ int scale[2];
        __global__ void reverse(const int* in, int* out) { out[threadIdx.x] = in[5 - threadIdx.x] * scale[1]; }
        int main() {
            int values[6] = {1, 2, 3, 4, 5, 6}, *in, *out;
            cudaMalloc(&in, sizeof values);
            cudaMalloc(&out, sizeof values);
            cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
            cudaMemcpyToSymbol(scale, values, 2 * sizeof(int));
            reverse<<<1, 6>>>(in, out);
            cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
        })");
    ASSERT_EQ(run_gridlens({"capture", program, "--save", capture}).status, 0);
    Simulation run({.name = capture, .show = "arrays", .element = "out[1]"});
    const ArraysPicture shown(run.frame());
    EXPECT_THAT(shown.labels("scale"), ElementsAre("1", "2"));
    EXPECT_EQ(shown.tones("scale"), ".#");
    EXPECT_EQ(shown.tones("in"), "....#.");
    EXPECT_EQ(shown.labels("out")[1], "10");
}

}  // namespace
}  // namespace gridlens::test
