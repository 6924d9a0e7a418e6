// The flow view's rows and arrows, for kernels of each kind that it must show.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "app/scene/captured.h"
#include "app/views/flow/flow_folding.h"
#include "app/views/flow/flow_words.h"
#include "tests/capture/programs.h"
#include "tests/support/folders.h"
#include "tests/views/viewing.h"

namespace gridlens::test {
namespace {
namespace flowing {

using testing::ElementsAre, testing::Each, testing::SizeIs;
using views::FlowCell, views::FlowGraph, views::FlowNode, views::FlowRow;

constexpr std::string_view kernels = R"(
__global__ void halves(int* in, int* out, int loaded) {
  __shared__ int s[256];
  int t = threadIdx.x;
  if (t < loaded) s[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) s[t] += s[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}
__global__ void unsynchronised(int* in, int* out, int unused) {
  __shared__ int s[8];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  for (int step = 4; step > 0; step /= 2)
    if (t < step) s[t] += s[t + step];
  if (t == 0) *out = s[0];
}
__global__ void scan(int* in, int* out, int unused) {
  __shared__ int s[4];
  int t = threadIdx.x;
  s[t] = in[t];
  for (int d = 1; d < 4; d *= 2) {
    __syncthreads();
    int left = t >= d ? s[t - d] : 0;
    __syncthreads();
    if (t >= d) s[t] += left;
  }
  out[t] = s[t];
}
__global__ void shuffles(int* in, int* out, int first) {
  double sum = in[threadIdx.x];
  for (int away = first; away > 0; away /= 2)
    sum += __shfl_down_sync(~0u, sum, away);
  if (threadIdx.x == 0) *out = sum;
}
__global__ void butterfly(int* in, int* out, int half) {
  int lo = threadIdx.x / half * 2 * half + threadIdx.x % half;
  int x = in[lo], y = in[lo + half];
  in[lo] = x + y;
  in[lo + half] = x - y;
}
__global__ void sort(int* in, int* out, int unused) {
  for (int round = 0; round < 3; round++) {
    int i = 2 * threadIdx.x + round % 2;
    if (i < 3 && in[i] > in[i + 1]) { int x = in[i]; in[i] = in[i + 1]; in[i + 1] = x; }
    __syncthreads();
  }
}
__global__ void atomics(int* in, int* out, int unused) { atomicAdd(&in[0], in[threadIdx.x + 1]); }
__global__ void nothing(int* in, int* out, int unused) {}
)";

struct Call {
    std::string kernel;
    int blocks = 1, threads = 1, number = 256;
    std::string arrays = R"("in", "out")";
};

Viewing viewing(int elements, const std::string& fill, const std::vector<Call>& calls) {
    std::string text =
        fmt::format("code = '''{}'''\n[buffers]\nin = {{ shape = [{}], fill = {} }}\n", kernels, elements, fill);
    text += "out = { shape = [4] }\ntotal = { shape = [1] }\n";
    for (const auto& [kernel, blocks, threads, number, arrays] : calls) {
        text += fmt::format("[[launch]]\nkernel = '{}'\ngrid = [{}]\nblock = [{}]\nargs = [{}, {}]\n", kernel, blocks,
                            threads, arrays, number);
    }
    return {scene::parse_scene(text, "flow", {}), scene::ViewKind::Flow};
}

FlowGraph graph_in(Viewing&& view) {
    std::optional<views::FollowedPart> part = views::follow_launches(*view.outcome(), view.control);
    return graph_of(part ? std::move(*part) : views::follow_block(*view.outcome(), 0, view.control), view.control);
}

/// Each row's needed values, with a dot for each other: "3 7 . .".
std::vector<std::string> values_in(const FlowGraph& graph) {
    std::vector<std::string> rows;
    for (const FlowRow& row : graph.rows) {
        std::vector<std::string> cells;
        cells.reserve(row.cells.size());
        for (const FlowCell& cell : row.cells)
            cells.push_back(cell.needed ? views::cell_text(graph.part.history, cell.value) : ".");
        rows.push_back(fmt::format("{}", fmt::join(cells, " ")));
    }
    return rows;
}

/// Each later row's counters, and its needed nodes as thread:columns, with ? before a column that was only compared.
std::vector<std::string> arrows_in(const FlowGraph& graph) {
    std::vector<std::string> rows;
    for (const FlowRow& row : std::span(graph.rows).subspan(1)) {
        std::vector<std::string> parts;
        parts.reserve(row.counters.size() + row.nodes.size());
        for (const auto& [name, value] : row.counters) parts.push_back(fmt::format("{}={}", name, value));
        for (const FlowNode& node : row.nodes) {
            std::set<std::string> from;
            for (const views::FlowArrow& arrow : node.arrows)
                from.insert(fmt::format("{}{}", arrow.compared ? "?" : "", arrow.column));
            if (node.needed) parts.push_back(fmt::format("{}:{}", node.step.thread, fmt::join(from, ",")));
        }
        rows.push_back(fmt::format("{}", fmt::join(parts, " ")));
    }
    return rows;
}

template <class Test>
std::vector<u32> columns_where(const FlowRow& row, const Test& test) {
    std::vector<u32> columns;
    for (const FlowCell& cell : row.cells) {
        if (test(cell)) columns.push_back(cell.column);
    }
    return columns;
}

TEST(FlowView, AReductionIsATreeWithoutItsCopies) {
    const FlowGraph graph = graph_in(viewing(4, "[1, 2, 3, 4]", {{"halves", 1, 4}}));
    EXPECT_THAT(values_in(graph), ElementsAre("1 2 3 4", "4 6 . .", "10 . . ."));
    EXPECT_THAT(arrows_in(graph), ElementsAre("step=2 0:0,2 1:1,3", "step=1 0:0,1"));
    EXPECT_TRUE(graph.rows[2].cells[0].is_result);
}

TEST(FlowView, APhaseThatOnlyReadsJoinsTheNext) {
    const FlowGraph graph = graph_in(viewing(4, "[1, 2, 3, 4]", {{"scan", 1, 4}}));
    EXPECT_THAT(values_in(graph), ElementsAre("1 2 3 4", "1 3 5 7", "1 3 6 10"));
    EXPECT_THAT(arrows_in(graph), ElementsAre("d=1 1:0,1 2:1,2 3:2,3", "d=2 2:0,2 3:1,3"));
}

TEST(FlowView, EachShuffleIsARowEvenForEightBytes) {
    const FlowGraph graph = graph_in(viewing(32, "'ones'", {{"shuffles", 1, 32, 16}}));
    const std::vector<std::string> arrows = arrows_in(graph);
    ASSERT_THAT(arrows, SizeIs(6));
    EXPECT_EQ(arrows[4], "away=2 0:0,2 1:1,3");
    EXPECT_EQ(arrows[5], "away=1 0:0,1");
    EXPECT_EQ(values_in(graph).back(), "32");
    EXPECT_EQ(views::element_name(graph.part.history, graph.rows[2].cells[3].value), "sum of thread 3");
}

TEST(FlowView, LaunchesMakeAChain) {
    const FlowGraph graph = graph_in(viewing(4, "[1, 2, 3, 4]", {{"butterfly", 1, 2, 1}, {"butterfly", 1, 2, 2}}));
    EXPECT_THAT(values_in(graph), ElementsAre("1 2 3 4", "3 -1 7 -1", "10 -2 -4 0"));
    EXPECT_THAT(arrows_in(graph), ElementsAre("half=1 0:0,1 0:0,1 1:2,3 1:2,3", "half=2 0:0,2 1:1,3 0:0,2 1:1,3"));
}

TEST(FlowView, PartialSumsStayUnderTheirBlocksAndOtherLaunchesAreLeftOut) {
    const FlowGraph graph = graph_in(
        viewing(4, "[1, 2, 3, 4]", {{"halves", 2, 2}, {"halves", 1, 2, 256, R"("out", "total")"}, {"scan", 1, 4}}));
    EXPECT_EQ(graph.part.links.end, 2);
    EXPECT_THAT(values_in(graph), ElementsAre("1 2 3 4", "3 . 7 .", "10 ."));
    EXPECT_THAT(arrows_in(graph), ElementsAre("0:0,1 2:2,3", "0:0,2"));
}

TEST(FlowView, ASortShowsItsComparisonsWhetherOrNotTheySwap) {
    const FlowGraph graph = graph_in(viewing(4, "[2, 1, 3, 4]", {{"sort", 1, 2}}));
    EXPECT_THAT(values_in(graph), ElementsAre("2 1 3 4", "1 2 3 4", "1 2 3 4", "1 2 3 4"));
    EXPECT_THAT(arrows_in(graph), ElementsAre("round=0 0:1,?0 0:0,?1 1:2,?3 1:3,?2", "round=1 0:1,?2 0:2,?1",
                                              "round=2 0:0,?1 0:1,?0 1:2,?3 1:3,?2"));
}

TEST(FlowView, AtomicsOnOneElementAreOneNode) {
    const FlowGraph graph = graph_in(viewing(4, "[1, 2, 3, 4]", {{"atomics", 1, 3}}));
    EXPECT_THAT(values_in(graph), ElementsAre("1 2 3 4", "10 . . ."));
    EXPECT_EQ(graph.rows[1].nodes.at(0).step.atomics, 3);
    EXPECT_THAT(graph.rows[1].nodes[0].arrows, SizeIs(4));
}

TEST(FlowView, LostUnsetAndRacedValuesAreMarkedAndOnlyThose) {
    const FlowGraph lost = graph_in(viewing(6, "'index'", {{"halves", 1, 6}}));
    EXPECT_THAT(columns_where(lost.rows[0], [](const FlowCell& cell) { return cell.lost; }), ElementsAre(2, 5));
    EXPECT_THAT(columns_where(lost.rows[1], [](const FlowCell& cell) { return cell.lost; }), ElementsAre(2));

    EXPECT_THAT(values_in(graph_in(viewing(4, "'ones'", {{"halves", 1, 4, 3}}))),
                ElementsAre("1 1 1 ?", "2 ? . .", "? . . ."));

    const FlowGraph raced = graph_in(viewing(8, "'ones'", {{"unsynchronised", 1, 8}}));
    ASSERT_THAT(raced.rows, SizeIs(4));
    EXPECT_THAT(
        columns_where(raced.rows[1], [&](const FlowCell& cell) { return raced.part.history[cell.value].raced; }),
        ElementsAre(2, 3));

    Viewing right = viewing(8, "'ones'", {{"halves", 1, 8}});
    EXPECT_EQ(right.fact("operations"), 7);
    for (const char* word : {"lost", "unset", "race"}) EXPECT_FALSE(right.says(word)) << word;
}

TEST(FlowView, AWideBlockFoldsAndEachRowKeepsAWholeNode) {
    const FlowGraph graph = graph_in(viewing(1024, "'ones'", {{"halves", 4, 256}}));
    const views::FoldedAxis rows = fold_rows(graph, 20, {}), columns = fold_columns(graph, rows, 24, {});
    EXPECT_LE(columns.length(), 24);
    for (const u32 column : {0, 1, 2, 4, 8, 16, 32, 64, 128, 255}) EXPECT_TRUE(columns.shows(column)) << column;
    const views::FoldedAxis few = fold_rows(graph, 5.5F, 5);
    EXPECT_TRUE(few.shows(0) && few.shows(4) && few.shows(5) && few.shows(8) && !few.shows(2));
}

TEST(FlowView, TheCursorShowsOnlyWhatHasHappened) {
    const auto sums_by_step = [](Viewing view, scene::Grain grain, const std::vector<std::string>& sums) {
        run::Timeline timeline(view.outcome());
        std::vector<int> shown;
        for (view.state.cursor = {grain, {}, Time{}}; view.state.cursor.time;
             view.state.cursor = timeline.moved(view.state.cursor, {}, view.control).cursor) {
            const auto count = std::ranges::count_if(sums, [&](const std::string& sum) { return view.says(sum); });
            if (shown.empty() || shown.back() != count) shown.push_back(static_cast<int>(count));
        }
        return shown;
    };
    EXPECT_THAT(sums_by_step(viewing(8, "[111]", {{"halves", 1, 8}}), scene::Grain::Barrier, {"222", "444", "888"}),
                ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(sums_by_step(viewing(32, "[111]", {{"shuffles", 1, 32, 4}}), scene::Grain::Line, {"222", "444", "888"}),
                ElementsAre(0, 1, 2, 3));
}

TEST(FlowView, AClickSelectsAnElementAndHiddenAnswersStayHidden) {
    Viewing view = viewing(8, "[111]", {{"halves", 1, 8}});
    view.click("s[0] = 888");
    EXPECT_EQ(view.state.selection.array, "out");
    EXPECT_EQ(view.state.selection.element, 0);
    view.state.view.hidden = true;
    EXPECT_TRUE(view.says("111"));
    EXPECT_FALSE(view.says("888"));
    EXPECT_TRUE(viewing(4, "'ones'", {{"nothing"}}).says("no flow to draw"));
}

TEST(FlowView, ACapturedChainBreaksWhereTheHostChangesAValue) {
    const Scratch folder;
    const capture::Capture run = captured_file(folder.write("chain.cu", R"(
__global__ void add(int* data, int step) { data[threadIdx.x] += data[threadIdx.x + step]; }
int main() {
  int numbers[8] = {1, 1, 1, 1, 1, 1, 1, 1}, nine = 9, *data;
  cudaMalloc(&data, sizeof numbers);
  cudaMemcpy(data, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  add<<<1, 4>>>(data, 4);
  add<<<1, 2>>>(data, 2);
  cudaMemcpy(data + 1, &nine, 4, cudaMemcpyHostToDevice);
  add<<<1, 1>>>(data, 1);
  cudaMemcpy(numbers, data, 4, cudaMemcpyDeviceToHost);
})"));
    const FlowGraph graph =
        graph_in({scene::with_capture({.code = run.files[0].text}, std::make_shared<capture::Capture>(run)),
                  scene::ViewKind::Flow});
    EXPECT_THAT(arrows_in(graph), ElementsAre("step=4 0:0,4 2:2,6", "step=2 0:0,2", "", "step=1 0:0,1"));
    EXPECT_TRUE(graph.rows.at(3).by_host);
    EXPECT_EQ(values_in(graph).at(3), "4 9 . . . . . .");
    EXPECT_EQ(values_in(graph).back(), "13 . . . . . . .");
}

}  // namespace flowing
}  // namespace
}  // namespace gridlens::test
