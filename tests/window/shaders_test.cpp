// The window works out each cell's code in shaders, and a figure does it on the CPU. They must agree.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "app/document/lessons.h"
#include "app/picture/stage.h"
#include "app/render/resolver.h"
#include "app/ui/desktop.h"

namespace gridlens {
namespace {

using picture::CellState;

/// With a stride that is too short, elements are raced and missed; `shift` moves the accesses off either end.
constexpr const char* buggy = R"(code = '''
__global__ void k(int* a, int* b, int* bins, int* unset, int n, int stride, int shift) {
  int i = blockIdx.x * stride + threadIdx.x + shift;
  if (i % 11 == 3) return;
  int v = a[i];
  if (i % 13 != 0) b[i] = v + threadIdx.x;
  if (i % 5 == 0) atomicAdd(&bins[blockIdx.x], unset[blockIdx.x]);
}'''
sliders = { n = { value = 9 }, bx = { value = 9 }, stride = { value = 9 }, shift = { value = 0, min = -99 } }
buffers = { a = { shape = ["n"], fill = "index" }, b = { shape = ["n"] }, bins = { shape = ["n"], fill = "zeros" }, unset = { shape = ["n"] } }
launch = [{ kernel = "k", grid = "(n + bx - 1) / bx", block = "bx", args = ["a", "b", "bins", "unset", "n", "stride", "shift"] }])";

scene::State random_state(const scene::Scene& scene, std::mt19937& random, bool large) {
    const auto pick = [&](i64 least, i64 most) { return std::uniform_int_distribution(least, most)(random); };
    scene::State state = scene::initial_state(scene);
    for (auto& [name, value] : state.setup.values) {
        value = name == "check" ? pick(0, 1) : name[0] == 'b' ? pick(1, 10) : pick(1, 24);
        if (name == "n") value = large ? 70000 : pick(1, 900);
        if ((name == "rows" || name == "cols") && large) value = pick(270, 300);
    }
    if (auto& values = state.setup.values; values.contains("stride")) {
        values["bx"] = pick(20, 70);
        values["stride"] = values["bx"] - (large ? 0 : pick(0, 3));
        values["shift"] = pick(-40, 40);
    }
    if (scene.launches.size() > 1) state.setup.values["n"] = pick(1, 900);
    state.setup.launch = pick(0, std::ssize(scene.launches) - 1);
    state.setup.grid = pick(0, 3) == 0 && !large ? scene::GridMode::Down : scene::GridMode::Up;
    state.view.colouring = static_cast<scene::Colouring>(pick(0, 3));
    state.view.buffer = scene.buffers[pick(0, std::ssize(scene.buffers) - 1)].name;
    state.view.flat = pick(0, 3) == 0;
    state.cursor = {scene::Grain::Line, pick(0, 1) == 0 ? Order{} : Order{static_cast<u32>(pick(1, 99)), 3}};
    return state;
}

struct Tally {
    std::set<CellState> states;
    std::set<u64> merges;
    int derived = 0;
};

void compare(render::Resolver& resolver, const picture::Pane& pane, Tally& tally) {
    if (!pane.sheet) return;
    const auto window = render::read_codes(resolver.resolve(pane.sheet, pane.bands), pane.bands);
    const auto figure = picture::resolve(*pane.sheet, pane.bands);
    tally.merges.insert(pane.bands.merge);
    for (std::size_t i = 0; i < figure.size(); ++i) {
        tally.states.insert(figure[i].state());
        ASSERT_EQ(window[i].state(), figure[i].state()) << "crossing " << i << ", merge " << pane.bands.merge;
        // Partway through, the pyramid knows a merged square's state but not which of its hues have arrived.
        if (pane.bands.merge > 2 && pane.sheet->finished) continue;
        ASSERT_EQ(window[i].bits, figure[i].bits) << "crossing " << i << ", merge " << pane.bands.merge;
    }
}

TEST(Shaders, AgreeWithTheFigureOnEveryCell) {
    const ui::Desktop desktop(64, 64);
    render::Resolver whole, paged(u64{1} << 18);
    std::vector<std::shared_ptr<const scene::Scene>> scenes = {
        std::make_shared<scene::Scene>(scene::parse_scene(buggy, "buggy", {}))};
    for (const char* id : {"vector-add", "matrix-add", "volume", "block-sums"})
        scenes.push_back(std::make_shared<scene::Scene>(document::open_scene(id)));
    std::mt19937 random(7);
    Control control;
    Tally tally;
    for (const auto& scene : scenes) {
        document::Runner runner(document::EngineChoice::Cpu);
        for (int round = 0; round < 24; ++round) {
            SCOPED_TRACE(fmt::format("{}, round {}", scene->title, round));
            const bool large = round % 6 == 0;
            scene::State state = random_state(*scene, random, large);
            const auto outcome = runner.run(scene, state.setup, control);
            document::Timeline timeline(outcome);
            for (int look = 0; look < 4; ++look) {
                if (look > 1)
                    state.cursor.time =
                        Time{random() % (document::wave_count(*outcome, state.cursor.order) + 1), random() % 12};
                state.view.thread_camera = state.view.memory_camera =
                    look % 2 == 1 && round % 2 == 0 ? std::optional(scene::Camera{30, 9, 25, 25}) : std::nullopt;
                const document::Frame frame = complete_frame(outcome, state, timeline, control);
                tally.derived += frame.stop && !frame.stop->moment.cells ? 1 : 0;
                const picture::Style style = {
                    .smallest_cell = static_cast<float>(2U << random() % 6),
                    .measure = [](std::string_view text, auto) { return static_cast<float>(text.size()) / 2; }};
                const picture::Stage stage = lay_out_stage(frame, {0, 0, 700, 600}, style);
                ASSERT_NO_FATAL_FAILURE(compare(large ? paged : whole, *stage.threads, tally));
                ASSERT_NO_FATAL_FAILURE(compare(large ? paged : whole, *stage.memory, tally));
            }
            whole.end_frame();
            paged.end_frame();
        }
    }
    EXPECT_EQ(tally.states.size(), picture::cell_state_count);
    EXPECT_GE(*tally.merges.rbegin(), 32);
    EXPECT_GT(tally.derived, 5);
}

}  // namespace
}  // namespace gridlens
