// The hues of elements that blocks share, the table of lanes, and worked shuffles.
#include <numeric>

#include "app/picture/lanes_card.h"
#include "app/picture/legend.h"
#include "tests/app/written_scene.h"

namespace gridlens::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;

constexpr std::string_view halo_scene = R"(code = '''
__global__ void smooth(const int* in, int* out, int* bins) {
    int i = blockIdx.x * 4 + threadIdx.x;
    out[i] = in[i] + in[i + 1] + in[i + 2];
    atomicAdd(&bins[i / 8], 1);
}'''
buffers = { in = { shape = [14], fill = "index" }, out = { shape = [12] }, bins = { shape = [2], fill = "zeros" } }
launch = [{ kernel = "smooth", grid = 3, block = 4, args = ["in", "out", "bins"] }])";

/// A digit for each element's hue: * for the mixed one, and . where the element has not been touched.
std::string hues_of(const run::Frame& frame, std::size_t buffer) {
    const picture::Sheet sheet =
        picture::memory_sheet(frame, buffer, picture::memory_lattice(picture::memory_extent(frame, buffer), {}));
    std::vector<u64> ids(sheet.count);
    std::iota(ids.begin(), ids.end(), 0);
    std::string hues;
    for (const picture::CellCode code : codes_of(sheet, ids))
        hues += code.state() < picture::CellState::Read ? '.' : std::string_view("0123456*").at(code.hue());
    return hues;
}

TEST(SharedElements, HaveTheHueOfNoOneBlock) {
    WrittenScene halo(halo_scene);
    EXPECT_EQ(hues_of(halo.run.frame(), 0), "0000**11**2222");
    EXPECT_EQ(hues_of(halo.run.frame(), 1), "000011112222");
    EXPECT_EQ(hues_of(halo.run.frame(), 2), "*2");
    halo.run.state.view.colouring = scene::Colouring::Thread;
    EXPECT_EQ(hues_of(halo.run.frame(), 0), "0************3");
}

TEST(SharedElements, AreInTheLegendOfTheBufferThatHasThem) {
    WrittenScene halo(halo_scene);
    const auto legend_of = [&halo](const std::string& buffer) {
        halo.run.state.view.buffer = buffer;
        picture::Drawing drawing;
        draw_legend(drawing, halo.run.frame(), plain_style(), {{}, 2000}, false);
        return texts_of(drawing);
    };
    EXPECT_THAT(legend_of("in"), Contains("read by several blocks"));
    EXPECT_THAT(legend_of("bins"), Contains("written by several blocks"));
    EXPECT_THAT(legend_of("out"), testing::Not(Contains(testing::HasSubstr("several"))));
}

TEST(SharedElements, AreSharedOnceTheSecondBlockHasCome) {
    WrittenScene halo(halo_scene);
    halo.step(scene::Grain::Block, 1);
    EXPECT_EQ(hues_of(halo.run.frame(), 0), "000000........");
    halo.step(scene::Grain::Block, 1);
    EXPECT_EQ(hues_of(halo.run.frame(), 0), "0000**1111....");
}

constexpr std::string_view shuffle_scene = R"(code = '''
#include <cooperative_groups.h>
#define NEXT(x) __shfl_down_sync(~0U, x, 1)
__global__ void k(const float* in, float* out) {
    int t = threadIdx.x;
    float v = in[t] * 1.5f;
    v += __shfl_down_sync(~0U, v, 4, 16);
    double far = __shfl_xor_sync(~0U, -0.25 * t, 1);
    int first = __shfl_sync(~0U, t + 7, 0) - __shfl_up_sync(~0U, t, 1);
    int next = NEXT(t);
    int pair = cooperative_groups::tiled_partition<2>(cooperative_groups::this_thread_block()).shfl_xor(t, 1);
    out[t] = v + far + first + next + pair;
}'''
sliders = { n = { value = 16 } }
buffers = { in = { shape = ["n"], fill = "index" }, out = { shape = ["n"] } }
launch = [{ kernel = "k", grid = 1, block = "n", args = ["in", "out"] }])";

TEST(WorkedShuffles, NameTheSourceLaneAndItsValue) {
    WrittenScene shuffles(shuffle_scene);
    const auto lines_of = [&shuffles](u32 thread) {
        shuffles.run.state.selection.thread = ThreadPlace{{0, 0, 0}, {thread, 0, 0}};
        return shuffles.worked_lines();
    };
    EXPECT_THAT(lines_of(3), IsSupersetOf({"v = 4.5 + 10.5 (v of lane 7) = 15", "far = -0.5 (from lane 2)",
                                           "first = 7 (from lane 0) - 2 (t of lane 2) = 5",
                                           "a shuffle gives 4 (from lane 4)", "pair = 2 (t of lane 2)"}));
    EXPECT_THAT(lines_of(12), Contains("v = 18 + 18 (no such lane, so its own v) = 36"));
    shuffles.run.state.setup.values["n"] = 6;
    EXPECT_THAT(lines_of(3), Contains("v = 4.5 + ? (lane 7 takes no part)"));
}

TEST(LanesCard, HasNoTableForLanesThatAreNoThreads) {
    WrittenScene shuffles(shuffle_scene);
    const auto tables = [&shuffles](i64 threads, float width) {
        shuffles.run.state.setup.values["n"] = threads;
        picture::Drawing drawing;
        draw_lanes(drawing, shuffles.run.frame(), plain_style(), {{}, width});
        return std::ranges::count(texts_of(drawing), "lane");
    };
    shuffles.step(scene::Grain::Line, 2);
    EXPECT_EQ(tables(32, 500), 2);
    EXPECT_EQ(tables(16, 500), 1);
    EXPECT_EQ(tables(20, 300), 3);
}

TEST(LanesCard, OnASlideLeavesOutRowsThatRepeatTheLane) {
    WrittenScene shuffles(shuffle_scene);
    shuffles.step(scene::Grain::Line, 2);
    const run::Frame frame = shuffles.run.frame();
    const auto names = [&frame](bool sparse) {
        std::vector<std::string> found;
        for (const picture::LaneRow& row : picture::lane_rows(*frame.moment()->block, false, sparse))
            found.push_back(row.name);
        return found;
    };
    EXPECT_THAT(names(false), ElementsAre("t", "v"));
    EXPECT_THAT(names(true), ElementsAre("v"));
}

}  // namespace
}  // namespace gridlens::test
