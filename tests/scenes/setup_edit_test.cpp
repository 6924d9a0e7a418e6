// What the setup dialog asks of a draft.
#include "app/guess/setup_edit.h"

#include "app/guess/proposal.h"
#include "app/native/tools.h"
#include "tests/app/scenes.h"

namespace gridlens::guess {
namespace {

TEST(SetupEdit, NamesTheRowAtFault) {
    test::Simulation lesson({"matrix-add"});
    const auto program = lesson.outcome()->job().program;
    scene::Draft draft = scene::draft_of(*lesson.scene);
    const auto expect = [&](SetupProblem::Part part, std::size_t row, const std::string& text) {
        const SetupProblem problem = problem_in(draft, *lesson.scene, program).value();
        EXPECT_EQ(problem.part, part);
        EXPECT_EQ(problem.row, row);
        EXPECT_THAT(problem.text, testing::StartsWith(text));
    };
    EXPECT_FALSE(problem_in(draft, *lesson.scene, program));
    draft.launches[0].arguments[0] = "7";
    expect(SetupProblem::Part::Launch, 0, "the parameter a is a pointer");
    draft.buffers[2].shape = scene::split_expressions("min(rows, 2), colz");
    expect(SetupProblem::Part::Buffer, 2, "shape uses the unknown name colz; did you mean cols?");
    draft.sliders[1].max = 3;
    expect(SetupProblem::Part::Slider, 1, "cols has the value 20, outside");
}

TEST(SetupEdit, RenamesAndAddsALaunch) {
    test::Simulation lesson({"vector-add"});
    scene::Draft draft = scene::draft_of(*lesson.scene);
    follow_rename(draft, std::exchange(draft.sliders[0].name, "length"), "length");
    EXPECT_EQ(draft.launches[0].grid[0], "(length + bx - 1) / bx");
    const Compiled compiled = compile_kernels(*lesson.scene, native::tools().compiler, lesson.control);
    draft = with_launch(draft, 1, compiled.kernels.at(0), *lesson.scene, compiled, lesson.control);
    EXPECT_THAT(draft.launches.at(1).arguments, testing::ElementsAre("a_2", "b_2", "c_2", "n"));
    draft.new_names.clear();
    EXPECT_EQ(scene::draft_of(scene::with_draft(*lesson.scene, draft)), draft);
    EXPECT_EQ(unused_name(draft, *lesson.scene, "check"), "check_2");
}

TEST(SetupEdit, ARenameKeepsWhatPinsHold) {
    const std::string deck = R"(
[presenter]
sliders = ["rows"]
[state]
set = { rows = 3 }
[[pin]]
set = { rows = 5, cols = 7 }
buffer = "a"
)";
    const scene::Scene scene =
        scene::parse_scene(test::with(test::add_scene, "source = \"add.cu\"", "code = ''") + deck, "s", {});
    scene::Draft draft = scene::draft_of(scene);
    for (const char* typed : {"h", "height"}) follow_rename(draft, std::exchange(draft.sliders[0].name, typed), typed);
    follow_rename(draft, std::exchange(draft.sliders[1].name, "rows"), "rows");
    follow_rename(draft, std::exchange(draft.buffers[0].name, "left"), "left");
    const scene::Deck after = scene::with_draft(scene, draft).deck;
    EXPECT_EQ(after.current.state.setup.values.at("height"), 3);
    EXPECT_EQ(after.pins.at(0).state.setup.values.at("height"), 5);
    EXPECT_EQ(after.pins.at(0).state.setup.values.at("rows"), 7);
    EXPECT_EQ(after.pins.at(0).state.view.buffer, "left");
    EXPECT_THAT(after.presented, testing::ElementsAre("height"));
}

TEST(SetupEdit, ANewSliderDoesNotTakeOverAnOldName) {
    scene::Draft draft;
    follow_rename(draft, "rows", "height");
    follow_rename(draft, "rows", "extra");
    EXPECT_THAT(draft.new_names, testing::ElementsAre(testing::Pair("rows", "height")));
}

TEST(SetupEdit, ARenameReachesTheHostsCalls) {
    const std::string host = R"(
[host]
pinned = { a = "rows > 1" }  # é
calls = [{ work = "rows", label = "é rows" }, { to_device = 'a', count = "rows * cols" }, { launch = 0 }]
)";
    const scene::Scene scene =
        scene::parse_scene(test::with(test::add_scene, "source = \"add.cu\"", "code = ''") + host, "s", {});
    scene::Draft draft = scene::draft_of(scene);
    follow_rename(draft, std::exchange(draft.sliders[0].name, "height"), "height");
    follow_rename(draft, std::exchange(draft.buffers[0].name, "left"), "left");
    EXPECT_FALSE(problem_in(draft, scene, nullptr));
    EXPECT_THAT(scene::with_draft(scene, draft).text, testing::EndsWith(R"(pinned = { left = "height > 1" }  # é
calls = [{ work = "height", label = "é rows" }, { to_device = "left", count = "height * cols" }, { launch = 0 }]
)"));
}

}  // namespace
}  // namespace gridlens::guess
