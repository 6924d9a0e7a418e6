// From a scene's [host] table, or a captured program, to the timeline.
#include "app/figure/parts.h"
#include "app/guess/setup_edit.h"
#include "app/native/tools.h"
#include "app/run/host_calls.h"
#include "app/run/host_captured.h"
#include "app/run/runner.h"
#include "app/scene_file/scene_file.h"
#include "app/views/host/host_timeline.h"
#include "gpu/capture/format/file.h"
#include "tests/app/scenes.h"
#include "tests/capture/programs.h"

namespace gridlens::test::host_view {
namespace {

using model::host::CallType;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

/// Two launches, each over half of `a` and `b`. What follows it starts on line 19.
constexpr std::string_view halves =
    R"toml(code = "__global__ void k(int* a, int* b) { int i = blockIdx.x * 64 + threadIdx.x; b[i] = a[i]; }"
[sliders]
half = { value = 256, min = 1, max = 1000 }
lanes = { value = 2, min = 0, max = 20 }
[buffers]
a = { shape = ["half * 128"], fill = "index" }
b = { shape = ["half * 128"] }
[[launch]]
kernel = "k"
grid = ["half"]
block = [64]
args = ["a", "b"]
[[launch]]
kernel = "k"
grid = ["half"]
block = [64]
args = ["a + half * 64", "b + half * 64"]
[host]
)toml";

constexpr std::string_view pipeline = R"toml(pinned = { a = true, b = "lanes > 0" }
calls = [
  { repeat = 2, as = "i", calls = [
    { to_device = "a", first = "i * half * 64", count = "half * 64", stream = "1 + i % lanes" },
    { launch = "i", stream = "1 + i % lanes" },
    { to_host = "b", first = "i * half * 64", count = "half * 64", stream = "1 + i % lanes" },
  ] },
  { sync = "device", if = "lanes != 3" },
  { read = "b" },
]
)toml";

struct Studied {
    explicit Studied(scene::Scene opened)
        : scene(std::make_shared<const scene::Scene>(std::move(opened))), state(scene->deck.current.state) {
        use_build_cache();
        state.view.kind = scene::ViewKind::Host;
        state.view.hardware.gpu = "t4";
    }
    explicit Studied(std::string_view host)
        : Studied(scene::parse_scene(std::string(halves).append(host), "s.toml", {})) {}

    std::shared_ptr<const views::Diagram> diagram() {
        const auto outcome = runner.run(scene, state.setup, control);
        run::Timeline timeline(outcome);
        return views::make_diagram(run::complete_frame(outcome, state, timeline, control), cache, control);
    }
    double fact(const std::string& name) { return diagram()->facts().at(name); }

    model::host::Program program() {
        return scene->capture() ? run::captured_host_calls(*scene->capture(), control)
                                : run::scene_host_calls(*runner.run(scene, state.setup, control), control);
    }
    model::host::Schedule schedule() { return schedule_of(program(), {}, control); }

    std::vector<std::string> code() {
        std::vector<std::string> lines;
        for (const model::host::Call& call : program().calls) lines.push_back(call.code);
        return lines;
    }

    std::shared_ptr<const scene::Scene> scene;
    scene::State state;
    run::Runner runner{native::tools()};
    views::ViewCache cache;
    Control control;
};

TEST(HostScene, WithoutCallsItGetsAPlainProgramsAndSaysSo) {
    Studied plain(scene::parse_scene(with(halves, "[host]", ""), "s.toml", {}));
    EXPECT_THAT(plain.code(), ElementsAre("cudaMalloc(&d_a, 131072);", "cudaMalloc(&d_b, 131072);",
                                          "cudaMemcpy(d_a, h_a, ...);", "k<<<256, 64>>>(d_a, d_b);",
                                          "k<<<256, 64>>>(d_a + 16384, d_b + 16384);", "cudaMemcpy(h_b, d_b, ...);"));
    EXPECT_THAT(plain.diagram()->basis(), HasSubstr("states no calls"));
    EXPECT_EQ(plain.fact("bytes_copied"), 262144);
    Studied managed("managed = { a = true, b = true }");
    EXPECT_THAT((std::array{managed.fact("bytes_copied"), managed.fact("pages_to_device"),
                            managed.fact("pages_to_host"), managed.fact("page_faults"), managed.fact("mistakes")}),
                ElementsAre(0, 2, 2, 6, 0));
}

TEST(HostScene, SlidersDecideItsStreamsAndItsCalls) {
    Studied run(pipeline);
    EXPECT_THAT((std::array{run.fact("streams"), run.fact("mistakes"), run.fact("calls")}), ElementsAre(2, 0, 12));
    EXPECT_EQ(run.code().at(8), "k<<<256, 64, 0, s2>>>(d_a + 16384, d_b + 16384);");
    run.state.setup.values["half"] = 1000;
    EXPECT_GT(run.fact("overlap_us"), 0);
    run.state.setup.values["lanes"] = 1;
    EXPECT_EQ(run.fact("overlap_us"), 0);
    run.state.setup.values["lanes"] = 3;
    EXPECT_THAT(run.schedule().mistakes, ElementsAre(Pair(10, HasSubstr("reads `h_b` (call 10) without waiting"))));
    const auto found = run.runner.run(run.scene, run.state.setup, run.control)->verdict.findings;
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(std::tuple(found[0].kind, found[0].launch, found[0].message),
              std::tuple(FindingKind::StreamRace, findings::host_code, run.schedule().mistakes.at(10)));
}

TEST(HostScene, CallsThatWouldGiveOtherValuesAreMarked) {
    const auto mistakes = [](std::string_view calls) {
        return Studied(std::string("calls = [").append(calls) + "]").schedule().mistakes;
    };
    EXPECT_THAT(mistakes(R"({ to_device = "a", count = "half * 64" }, { launch = 0 }, { launch = 1 })"),
                ElementsAre(Pair(4, HasSubstr("before its input"))));
    EXPECT_THAT(
        mistakes(
            R"({ to_device = "a" }, { launch = 0 }, { to_host = "b" }, { launch = 1 }, { sync = "device" }, { read = "b" })"),
        ElementsAre(Pair(7, HasSubstr("lacks the latest"))));
    EXPECT_THAT(mistakes(R"({ to_device = "a" }, { launch = 0 }, { to_device = "b" }, { launch = 1 })"),
                ElementsAre(Pair(4, HasSubstr("overwrites `d_b`"))));
    EXPECT_THAT(
        mistakes(R"({ write = "a" }, { to_device = "a" }, { write = "a", count = 1 }, { launch = 0 }, { launch = 1 })"),
        ElementsAre(Pair(5, HasSubstr("before its input"))));
    EXPECT_THAT(
        mistakes(
            R"({ write = "a" }, { to_device = "a" }, { launch = 0 }, { launch = 1 }, { to_host = "b" }, { read = "b" })"),
        IsEmpty());
}

TEST(HostScene, CallsThatDoNotFitAreRefusedWithTheirLine) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"{ launch = 0 }", "s.toml:18: the host's calls never make launch 1"},
        {"{ launch = 1 }", "s.toml:19: this makes launch 1 before launch 0"},
        {"{ repeat = 2, calls = [{ launch = 0 }] }", "s.toml:19: this makes launch 0 again"},
        {"{ launch = 2 }", "launch is 2, and must be from 0 to 1"},
        {R"({ to_host = "c" })", "s.toml:19: to_host names the unknown buffer c"},
        {R"({ to_host = "b", first = 1, count = "half * 128" })", "count is 32,768, and must be from 0 to 32,767"},
        {R"({ read = "b", stream = 1 })", "stream is not a key of a call with read"},
        {R"({ launch = "j" })", "uses the unknown name j"},
        {"{ copy = 1 }", "copy is not a key of a call; choose from to_device"},
        {"{ stream = 1 }", "none of the keys to_device"},
        {R"({ launch = 0 }, { write = "a" })", "cannot write a after a launch has used it"},
        {R"({ write = "b" })", "it has none"},
        {R"({ repeat = 1, as = "half", calls = [] })", "names a slider"}};
    for (const auto& [calls, message] : cases)
        EXPECT_THAT(complaint([&] { Studied("calls = [" + calls + "]").program(); }), HasSubstr(message));
    const std::string endless =
        "calls = [{ repeat = 9999, calls = [{ repeat = 9999, calls = [{ work = 1, if = 0 }] }] }]";
    EXPECT_THAT([&] { Studied(endless).program(); },
                testing::ThrowsMessage<Unsupported>(HasSubstr("more than 100,000")));
}

TEST(HostScene, SavingAndTheSetupDialogKeepIt) {
    Studied run(pipeline);
    EXPECT_EQ(Studied(scene::parse_scene(scene_text(*run.scene, run.scene->deck), "saved", {})).code(), run.code());
    scene::Draft draft = scene::draft_of(*run.scene);
    draft.buffers.insert(draft.buffers.begin(), {"extra", {"1"}});
    EXPECT_FALSE(guess::problem_in(draft, *run.scene, nullptr));
    EXPECT_EQ(Studied(scene::with_draft(*run.scene, draft)).code().at(5), run.code().at(4));
    draft.sliders.pop_back();
    EXPECT_THAT(guess::problem_in(draft, *run.scene, nullptr).value().text, HasSubstr("[host] table no longer fits"));
}

TEST(HostView, FollowsTheCursorAndItsHotspotsChoose) {
    Studied run(pipeline);
    const double end = run.fact("moment_us"), kernel = run.fact("call_work_us");
    run.state.cursor.time = Time{};
    EXPECT_NEAR(run.fact("moment_us"), end - kernel, 1);
    picture::Drawing drawing;
    const auto hotspots = run.diagram()->draw(drawing, figure::Options().style(1), {0, 0, 900, 500});
    const auto click = [&](std::string_view tip) {
        std::ranges::find_if(hotspots, [tip](const views::Hotspot& hotspot) {
            return hotspot.tip.starts_with(tip);
        })->choose(run.state);
    };
    click("Call 6:");
    EXPECT_EQ(std::pair(run.state.setup.launch, run.fact("call")), std::pair(std::size_t{0}, 6.0));
    click("Call 8:");
    EXPECT_EQ(std::pair(run.state.setup.launch, run.fact("call")), std::pair(std::size_t{1}, 8.0));
}

TEST(HostView, StaysInsideItsAreaAndSmallAtAnyLength) {
    const picture::Style style = figure::Options().style(1);
    for (const std::string_view host : {pipeline, std::string_view(R"(pinned = { a = true }
managed = { b = true }
calls = [{ repeat = 3000, as = "i", calls = [{ to_device = "a", stream = "i % 20" }] }, { launch = 0 }, { launch = 1 }, { read = "b" }])")}) {
        const auto diagram = Studied(host).diagram();
        for (const picture::Rect area : {picture::Rect{0, 0, 560, 340}, picture::Rect{0, 0, 1500, 850}}) {
            picture::Drawing drawing;
            diagram->draw(drawing, style, area);
            EXPECT_LT(drawing.size(), 3000);
            for (const picture::Mark& mark : drawing) {
                const auto* const text = std::get_if<picture::Text>(&mark);
                if (text == nullptr) continue;
                EXPECT_GE(text->size, 11) << text->text;
                EXPECT_TRUE(area.inset(-1).contains(text->at) &&
                            text->at.x + style.width(text->text, text->font, text->size) <= area.right + 1)
                    << text->text;
            }
        }
    }
}

void expect_format_2(Studied run) {
    using enum CallType;
    const model::host::Program program = run.program();
    std::vector<CallType> types;
    types.reserve(program.calls.size());
    for (const model::host::Call& call : program.calls) types.push_back(call.type);
    ASSERT_THAT(types, ElementsAre(Allocate, Allocate, Allocate, Copy, Launch, Record, StreamWaits, Copy, Copy,
                                   WaitForDevice, HostAccess, Prefetch, Launch, WaitForStream, HostAccess));
    EXPECT_EQ(program.arrays[program.calls[3].uses[0].array].name, "h_in");
    const model::host::Call& back = program.calls[7];
    EXPECT_EQ(std::tuple(back.async, back.non_blocking, back.uses[0].first, program.calls[6].event),
              std::tuple(true, true, 1024, 2));
    const model::host::Schedule schedule = run.schedule();
    EXPECT_THAT(schedule.mistakes.at(8), HasSubstr("reads `d_v` on line 26 without waiting for `mark`"));
    std::map<std::size_t, std::string> first_findings;
    for (const capture::ProgramFinding& found : run.scene->capture()->findings) {
        const auto call = std::ranges::find(program.calls, found.call, &model::host::Call::listed);
        first_findings.try_emplace(call - program.calls.begin(), found.finding.message);
    }
    EXPECT_EQ(schedule.mistakes, first_findings);
    // Of four pages, one is prefetched, two fault and move, and one is new. One comes back after the last call.
    EXPECT_THAT((std::array{schedule.totals.pages_to_device, schedule.totals.pages_to_host, schedule.totals.faults}),
                ElementsAre(3, 1, 4));
}

TEST(HostCapture, AProgramsCallsAndTouchesAreKept) {
    use_build_cache();
    const capture::Capture run = captured_file(source_folder() / "tests/data/capture_format_2.cu");
    EXPECT_EQ(run.output, "2\n");
    const Scratch folder;
    expect_format_2(Studied(scene_file::load(folder.write("run.glcap", capture::file_bytes(run)))));
}

TEST(HostCapture, CallsThatShareALineKeepTheirOwnCode) {
    use_build_cache();
    const capture::Capture run = captured_text(R"(int main(int count, char**) {
    int *a, *b;
    cudaMalloc(&a, 4); cudaMalloc(&b, 4);
    if (count > 9) cudaMemset(a, 0, 4); else cudaMemset(b, 0, 4);
    cudaFree(a); cudaFree(b);
})");
    const Scratch folder;
    EXPECT_THAT(
        Studied(scene_file::load(folder.write("run.glcap", capture::file_bytes(run)))).code(),
        ElementsAre("cudaMalloc(&a, 4);", "cudaMalloc(&b, 4);", "cudaMemset(...);", "cudaFree(a);", "cudaFree(b);"));
}

TEST(HostCapture, Format2OpensWhole) {
    expect_format_2(Studied(scene_file::load(source_folder() / "tests/data/capture_format_2.glcap")));
}

TEST(HostCapture, Format1GetsATimelineAlsoAfterSavingAgain) {
    Studied old(scene_file::load(source_folder() / "tests/data/capture_format_1.glcap"));
    EXPECT_THAT(old.diagram()->basis(), HasSubstr("older capture"));
    EXPECT_EQ(old.fact("calls"), old.scene->capture()->calls.size());
    EXPECT_EQ(std::ranges::count(old.schedule().tasks, model::host::GpuEngine::Sms, &model::host::Task::engine), 4);
    EXPECT_EQ(Studied(scene::parse_scene(scene_text(*old.scene, old.scene->deck), "saved", {})).diagram()->facts(),
              old.diagram()->facts());
}

TEST(HostCapture, AUseOutsideItsArrayIsDamage) {
    capture::Capture run = *scene_file::load(source_folder() / "tests/data/capture_format_2.glcap").capture();
    const auto program = std::make_shared<model::host::Program>(*run.host);
    program->calls[3].uses[1].first = 1;
    run.host = program;
    EXPECT_THROW(capture::read_capture(capture::file_bytes(run), "x.glcap"), BadInput);
}

}  // namespace
}  // namespace gridlens::test::host_view
