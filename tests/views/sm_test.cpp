// Blocks on SMs, warps in one SM, and occupancy. Expected numbers are worked out from the models' stated rules.
#include <fmt/format.h>

#include "app/cairo/fonts.h"
#include "app/native/tools.h"
#include "app/run/gpus.h"
#include "app/run/runner.h"
#include "app/views/sm/sm_work.h"
#include "gpu/model/block_schedule.h"
#include "gpu/ptx/parse.h"
#include "tests/app/scenes.h"

namespace gridlens::views {
namespace {
namespace sm {

using model::WarpActivity;
using scene::ViewKind;
using testing::HasSubstr;

constexpr std::string_view kernels = R"toml(format = 1
title = "SMs"
code = '''
__global__ void pair(int* a, int* c) { int i = threadIdx.x; c[i] = a[i] + a[i + 2048]; }
__global__ void chain(int* a, int* c) { int i = threadIdx.x; c[i] = a[a[i] + 2048]; }
__global__ void uneven(int* a, int* c, int n) {
  int x = a[threadIdx.x];
  for (int k = 0; k < (blockIdx.x == 0 ? n : 0); k++) x = x * x + k;
  if (x == -7) c[0] = x;
}
__global__ void tiled(int* a, int* c) {
  extern __shared__ int s[];
  if (threadIdx.x < 32) s[threadIdx.x] = a[threadIdx.x];
  __syncthreads();
  c[threadIdx.x + blockIdx.x * 100000] = s[threadIdx.x % 32];
}
'''
[sliders]
bx = { value = 32, min = 1, max = 1024 }
count = { value = 1, min = 1, max = 100000 }
n = { value = 0, min = 0, max = 100000 }
[buffers]
a = { shape = [4096], fill = "index" }
c = { shape = [1024], fill = "zeros" }
[[launch]]
kernel = "pair"
grid = [1]
block = ["bx"]
args = ["a", "c"]
[[launch]]
kernel = "chain"
grid = [1]
block = [32]
args = ["a", "c"]
[[launch]]
kernel = "uneven"
grid = ["count"]
block = ["bx"]
args = ["a", "c", "n"]
[[launch]]
kernel = "tiled"
grid = [2, 1, 2]
block = ["bx"]
shared = "bx * 40"
args = ["a", "c"]
)toml";

enum Kernel : u8 { Pair, Chain, Uneven, Tiled };

struct Bench {
    Bench(Kernel kernel, ViewKind subject) {
        test::use_build_cache();
        state.setup.launch = kernel;
        state.view.kind = subject;
    }

    run::Frame frame() {
        if (!outcome || outcome->setup != state.setup) outcome = runner.run(scene, state.setup, control);
        return run::bare_frame(outcome, state);
    }
    std::shared_ptr<const Diagram> diagram() { return make_diagram(frame(), cache, control); }
    double fact(const std::string& name) { return diagram()->facts().at(name); }

    std::vector<Hotspot> draw(picture::Drawing& drawing, picture::Rect area) {
        const picture::Style style = {.theme = theme_of(picture::ThemeKind::Light), .measure = cairo::text_width};
        return draw_diagram(drawing, *diagram(), frame(), style, area);
    }
    void click(std::string_view tip) {
        picture::Drawing drawing;
        for (const Hotspot& spot : draw(drawing, {0, 0, 900, 600})) {
            if (spot.tip.starts_with(tip)) return spot.choose(state);
        }
        ADD_FAILURE() << "nothing says " << tip;
    }
    model::WarpSchedule turns() {
        const auto paths = block_paths_of(frame(), 0, cache, control);
        EXPECT_TRUE(paths->optimised);
        return schedule_warps(*paths->code, paths->warps, 1, 0);
    }

    std::shared_ptr<const scene::Scene> scene =
        std::make_shared<scene::Scene>(scene::parse_scene(std::string(kernels), "sms.toml", {}));
    scene::State state = scene::initial_state(*scene);
    scene::Values& values = state.setup.values;
    scene::Hardware& hardware = state.view.hardware;
    run::Runner runner{native::tools()};
    std::shared_ptr<const run::Outcome> outcome;
    ViewCache cache;
    Control control;
};

/// Of a kernel without branches, in which every load is far.
model::WarpSchedule turns_of(std::string_view body, u32 warps, u32 blocks) {
    const std::string text = fmt::format(".version 9.0 .target sm_75 .address_size 64 .entry k() {{ {} ret; }}", body);
    const model::WarpCode code = model::warp_code_of(ptx::parse(text, ""), "k");
    model::WarpPath path;
    for (u32 step = 0; step < code.steps.size(); ++step) path.push_back({step, true});
    return schedule_warps(code, std::vector(warps, path), blocks, 0);
}

std::vector<u32> first_issues(const model::WarpSchedule& turns, std::size_t count) {
    std::vector<u32> cycles;
    for (u32 cycle = 0; cycles.size() < count; ++cycle) {
        if (turns.issuers.at(cycle) >= 0) cycles.push_back(cycle);
    }
    return cycles;
}

TEST(WarpTurns, WaitOnlyForOperands) {
    using testing::ElementsAre;
    // The second load moves above the first add. The store waits for its value, and nothing waits for the store.
    EXPECT_THAT(first_issues(turns_of("ld.global.u32 %a, [%p]; add.u32 %b, %a, 1; ld.global.u32 %c, [%q]; "
                                      "mov.u32 %d, %c; add.u32 %e, %b, %d; st.global.u32 [%p], %e;",
                                      1, 1),
                             7),
                ElementsAre(0, 1, 400, 404, 408, 409, 410));
    // A load stays behind a store that may be to the same place.
    EXPECT_THAT(
        first_issues(turns_of("ld.global.u32 %a, [%p]; st.global.u32 [%q], %a; ld.global.u32 %b, [%r];", 1, 1), 3),
        ElementsAre(0, 400, 401));
}

TEST(WarpTurns, BusyShareGrowsWithTheWarpsOfOneScheduler) {
    // A warp issues 3 instructions in each 402 cycles, and so begins 60 times and ends 59.
    for (const u32 blocks : {1, 2, 16}) {
        const model::WarpSchedule turns = turns_of("ld.global.u32 %a, [%p]; st.global.u32 [%p], %a;", 4, blocks);
        EXPECT_EQ(turns.rows.size(), blocks);
        EXPECT_NEAR(turns.busy_cycles, blocks * (60 + 2 * 59), blocks * 3) << blocks;
    }
    // Sixteen warps with 34 instructions each have more to issue than one load's wait has cycles.
    std::string work = "ld.global.u32 %a, [%p];";
    for (int count = 0; count < 32; ++count) work += "add.u32 %a, %a, 1;";
    EXPECT_GT(turns_of(work, 4, 16).busy_cycles, 0.9 * model::modelled_cycles);
    EXPECT_EQ(turns_of("add.u32 %a, %b, 1; add.u32 %c, %a, 1;", 4, 8).busy_cycles, model::modelled_cycles);
}

TEST(WarpTurns, FollowTheCompiledKernel) {
    const auto latencies_to_finish = [](Kernel kernel) {
        Bench bench(kernel, ViewKind::Warps);
        const double instructions = block_work_of(bench.frame(), bench.cache, bench.control)->of(0);
        return first_issues(bench.turns(), static_cast<std::size_t>(instructions)).back() / model::far_latency;
    };
    // Both load twice, but the chain's second load cannot start until its first is back.
    EXPECT_EQ(latencies_to_finish(Pair), 1);
    EXPECT_EQ(latencies_to_finish(Chain), 2);

    Bench tiled(Tiled, ViewKind::Warps);
    tiled.values["bx"] = 256;
    const model::WarpSchedule turns = tiled.turns();
    ASSERT_EQ(turns.rows.size(), 2);
    EXPECT_EQ(turns.rows[0].at(200).activity, WarpActivity::WaitingForMemory);
    EXPECT_EQ(turns.rows[0].at(200).line, 10);
    EXPECT_EQ(turns.rows[1].at(200).activity, WarpActivity::AtBarrier);
    tiled.hardware.resident_warps = 20;
    EXPECT_EQ(tiled.fact("resident_warps"), 16) << "blocks come whole";
}

TEST(BlockSchedule, IsExactForMillionsOfEvenBlocks) {
    Control control;
    for (const u32 blocks : {1U, 1056U, 1057U, 3'000'001U, 1U << 28}) {
        const auto schedule = model::schedule_blocks(blocks, 132, 8, [](u32) { return 1.0; }, control);
        EXPECT_EQ(schedule.end, ceil_div(blocks, 1056)) << blocks;
        EXPECT_EQ(schedule.work, blocks);
        EXPECT_LT(schedule.spans.size(), 1 << 18);
        for (const u32 position : {0U, blocks / 3, blocks - 1}) {
            EXPECT_EQ(schedule.span_of(position).place, position % 1056);
            EXPECT_EQ(schedule.span_of(position).start, position / 1056);
        }
    }
}

TEST(BlocksOnSms, ComeInWavesAndFollowTheCursorAndTheSelection) {
    Bench bench(Uneven, ViewKind::Sms);
    bench.values = {{"bx", 512}, {"count", 17}, {"n", 0}};
    bench.hardware = {.gpu = "t4", .sms = 4};
    bench.state.cursor.time = Time{3, 0};
    bench.click("Block 10 is on SM 2");
    EXPECT_THAT(bench.diagram()->facts(), testing::IsSupersetOf(Facts{{"blocks_per_sm", 2},
                                                                      {"waves", 3},
                                                                      {"last_wave", 1},
                                                                      {"done", 3},
                                                                      {"running", 8},
                                                                      {"waiting", 6},
                                                                      {"selected_sm", 2}}));
    // While one long block holds its place, the others all pass through the rest.
    bench.values["n"] = 1000;
    EXPECT_GT(bench.fact("time"), 50);
    EXPECT_LT(bench.fact("filled"), 15);
    bench.values["count"] = 5000;
    EXPECT_THAT(bench.diagram()->basis(), HasSubstr("optimised PTX instructions (sampled in "));
}

TEST(BlocksOnSms, AreMeasuredWhereAGpuRanThem) {
    Bench bench(Uneven, ViewKind::Sms);
    bench.values["count"] = 10;
    // The simulator deals blocks to four SMs, so its record can stand in for a GPU's.
    auto ran = std::make_shared<run::Outcome>(*bench.frame().outcome);
    ran->record.engine = Engine::GpuHostCopy;
    bench.outcome = ran;
    bench.click("Block 7 ran on SM 3");
    EXPECT_EQ(bench.diagram()->facts(),
              (Facts{{"sms", 4}, {"used_sms", 4}, {"fewest", 2}, {"most", 3}, {"selected_sm", 3}}));
    bench.diagram()->controls().at(1).set(bench.state, 2);
    EXPECT_THAT(bench.diagram()->basis(), testing::StartsWith("A model"));
}

TEST(OccupancyView, FollowsItsKnobsAndSetsTheBlockSize) {
    Bench bench(Tiled, ViewKind::Occupancy);
    bench.hardware.gpu = "t4";
    bench.click("Blocks of 768 threads: 75%");
    EXPECT_EQ(bench.values["bx"], 768);
    EXPECT_EQ(bench.fact("shared_bytes"), 768 * 40);
    const double own = bench.fact("registers");
    EXPECT_THAT(bench.diagram()->basis(), HasSubstr(fmt::format("sm_75 takes {} registers", own)));
    bench.diagram()->controls().at(1).set(bench.state, 128);
    EXPECT_EQ(bench.fact("blocks_per_sm"), 0);
    EXPECT_EQ(bench.fact("limited_by_registers"), 1);
    bench.diagram()->controls().at(1).set(bench.state, static_cast<i64>(own));
    EXPECT_FALSE(bench.hardware.registers);
    bench.hardware.gpu = "t5";
    EXPECT_THAT(test::complaint([&] { bench.diagram(); }), HasSubstr("no GPU named t5"));
}

TEST(SmViews, TakeACapturesSourceOnlyIfItGivesTheSameKernel) {
    test::Simulation run({.name = (test::source_folder() / "tests/data/capture_format_1.glcap").string()});
    run.state.view.kind = ViewKind::Warps;
    auto outcome = std::make_shared<run::Outcome>(*run.outcome());
    const auto basis = [&] {
        ViewCache cache;
        return make_diagram(run::bare_frame(outcome, run.state), cache, run.control)->basis();
    };
    EXPECT_THAT(basis(), HasSubstr("optimised PTX"));
    outcome->listing.source.text = "__global__ void other() {}";
    EXPECT_THAT(basis(), testing::AllOf(HasSubstr("-G PTX"), HasSubstr("does not give this kernel")));
}

/// What leaves the area, is too small or is on top of other text; empty if nothing is.
std::string untidiness(const picture::Drawing& drawing, picture::Rect area) {
    std::vector<picture::Rect> inks;
    for (const picture::Mark& mark : drawing) {
        const auto* box = std::get_if<picture::Box>(&mark);
        if (box != nullptr && box->rect.clipped(area.inset(-1)) != box->rect) return "a box is outside";
        const auto* text = std::get_if<picture::Text>(&mark);
        if (text == nullptr) continue;
        const picture::Rect ink = {text->at.x, text->at.y - text->size * 0.73F,
                                   text->at.x + cairo::text_width(text->text, text->font) * text->size,
                                   text->at.y + text->size * 0.2F};
        const auto under = [&](const picture::Rect& other) { return !ink.clipped(other).inset(0.3F).empty(); };
        if (text->size < 11 || ink.clipped(area.inset(-1)) != ink || std::ranges::any_of(inks, under))
            return text->text;
        inks.push_back(ink);
    }
    return "";
}

TEST(SmViews, AreTidyForEveryKindOfLaunch) {
    Bench bench(Uneven, ViewKind::Sms);
    const std::array<std::tuple<Kernel, i64, i64>, 6> launches = {
        {{Uneven, 1, 1}, {Uneven, 1, 70000}, {Uneven, 1024, 300}, {Uneven, 2048, 1}, {Tiled, 200, 1}, {Pair, 64, 1}}};
    for (const auto& [kernel, threads, blocks] : launches) {
        bench.state.setup = {.values = {{"bx", threads}, {"count", blocks}, {"n", 9}}, .launch = kernel};
        bench.state.selection.thread = ThreadPlace{{0, 0, 0}, {0, 0, 0}};
        for (const ViewKind subject : {ViewKind::Sms, ViewKind::Warps, ViewKind::Occupancy}) {
            bench.state.view.kind = subject;
            for (const picture::Rect area : {picture::Rect{0, 0, 560, 340}, {0, 0, 700, 800}, {0, 0, 1500, 850}}) {
                bench.hardware.sms = area.right == 700 ? std::optional(1U) : std::nullopt;
                picture::Drawing drawing;
                bench.draw(drawing, area);
                EXPECT_EQ(untidiness(drawing, area), "")
                    << title_of(subject) << ": " << blocks << " x " << threads << " at " << area.right;
            }
        }
    }
}

}  // namespace sm
}  // namespace
}  // namespace gridlens::views
