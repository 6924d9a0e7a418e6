// The coalescing view and the banks view: which request they show, what a click does, and that they fit.
#include <gmock/gmock.h>

#include "app/figure/parts.h"
#include "app/views/diagram.h"
#include "tests/views/memory_scenes.h"

namespace gridlens::memory_views_test {
namespace {

using picture::Rect;
using scene::ViewKind;
using testing::HasSubstr;

struct Viewer {
    Viewer(ViewKind subject, std::string_view kernel, u32 blocks, u32 threads, int n = 1)
        : scene(kernel, blocks, threads, n), run({.name = scene.file}), outcome(run.outcome()), timeline(outcome) {
        run.state.view.kind = subject;
    }

    std::shared_ptr<const views::Diagram> diagram() {
        return views::make_diagram(run::complete_frame(outcome, run.state, timeline, run.control), cache, run.control);
    }
    double fact(const std::string& name) { return diagram()->facts().at(name); }
    void step() { run.state.cursor = timeline.moved(run.state.cursor, {}, run.control).cursor; }

    std::vector<views::Hotspot> draw(Rect area = {0, 0, 900, 600}) {
        drawing.clear();
        return diagram()->draw(drawing, style, area);
    }

    void click(std::string_view tip) {
        for (const views::Hotspot& hotspot : draw()) {
            if (hotspot.tip.starts_with(tip)) return hotspot.choose(run.state);
        }
        FAIL() << "nothing has the tip " << tip;
    }

    std::string words() {
        draw();
        std::string all;
        for (const picture::Mark& mark : drawing) {
            if (const auto* text = std::get_if<picture::Text>(&mark)) all += text->text + '|';
        }
        return all;
    }

    test::MemoryScene scene;
    test::Simulation run;
    std::shared_ptr<const run::Outcome> outcome;
    run::Timeline timeline;
    views::ViewCache cache;
    picture::Style style = figure::Options().style(1);
    picture::Drawing drawing;
};

void expect_tidy(Viewer& viewer, const Rect& area) {
    viewer.draw(area);
    std::vector<Rect> texts;
    for (const picture::Mark& mark : viewer.drawing) {
        Rect rect = area;
        if (const auto* box = std::get_if<picture::Box>(&mark)) rect = box->rect;
        if (const auto* text = std::get_if<picture::Text>(&mark); text != nullptr && !text->text.empty()) {
            rect = {text->at.x, text->at.y - text->size * 0.72F,
                    text->at.x + viewer.style.width(text->text, text->font, text->size), text->at.y};
            EXPECT_GE(text->size, 11) << text->text;
            EXPECT_THAT(text->text, testing::Not(HasSubstr("…")));
            for (const Rect& other : texts) EXPECT_TRUE(rect.clipped(other).empty()) << text->text;
            texts.push_back(rect);
        }
        EXPECT_EQ(rect.clipped(area.inset(-1)), rect);
    }
}

TEST(MemoryViews, OpenOnTheMostWastefulRequest) {
    Viewer viewer(ViewKind::Coalescing, "spread", 3, 48, 2);
    EXPECT_EQ(viewer.fact("sectors"), 8);
    EXPECT_EQ(viewer.fact("percent_used"), 50);
    EXPECT_EQ(viewer.fact("load_sectors"), 36);
    EXPECT_EQ(viewer.diagram()->marked_line(), 3);
    viewer.run.state.selection.thread = {{2, 0, 0}, {40, 0, 0}};
    EXPECT_EQ(viewer.fact("lanes"), 16);
    viewer.diagram()->controls().at(0).set(viewer.run.state, 1);
    EXPECT_EQ(viewer.fact("percent_used"), 100);
    viewer.run.state.view.hardware.access = 99;
    EXPECT_EQ(viewer.fact("access"), 0);
}

TEST(MemoryViews, AClickSelectsALaneOrFindsAWarpForAnAccess) {
    Viewer viewer(ViewKind::Banks, "halve", 2, 64);
    EXPECT_EQ(viewer.fact("ways"), 2);
    viewer.click("Lane 17,");
    EXPECT_EQ(viewer.run.state.selection.thread, (ThreadPlace{{0, 0, 0}, {17, 0, 0}}));
    viewer.run.state.selection.thread = {{1, 0, 0}, {63, 0, 0}};
    EXPECT_EQ(viewer.fact("accesses"), 1);
    viewer.click("Show line 38: store part");
    EXPECT_EQ(viewer.fact("line"), 38);
    EXPECT_EQ(viewer.fact("wavefronts"), 2);
    EXPECT_EQ(viewer.fact("bank"), 0);
}

TEST(MemoryViews, FollowTheLineThatHasJustRun) {
    Viewer viewer(ViewKind::Banks, "halve", 3, 64);
    viewer.run.state.cursor = {scene::Grain::Line, {.seed = 5, .together = 2}, Time{0, 1}};
    EXPECT_THAT(viewer.words(), HasSubstr("So far"));
    int requests = 0;
    for (; viewer.run.state.cursor.time->wave == 0; viewer.step()) {
        const BlockState block = *viewer.timeline.stop_at(viewer.run.state.cursor, viewer.run.control).moment.block;
        const auto lanes = std::ranges::count_if(block.lanes, [](const LaneState& lane) {
            return std::ranges::count(lane.accesses, MemorySpace::Shared, &Access::space) != 0;
        });
        EXPECT_EQ(viewer.diagram()->marked_line(), lanes != 0 ? block.tick.line : 0);
        if (lanes == 0) continue;
        EXPECT_EQ(viewer.fact("lanes"), lanes);
        ++requests;
    }
    EXPECT_EQ(requests, 2 * (2 + 6 + 1));
}

TEST(MemoryViews, FollowTheTurnThatHasJustRunAndMoveTheTime) {
    Viewer viewer(ViewKind::Banks, "halve", 1, 64);
    viewer.run.state.cursor = {scene::Grain::Warp, {}, Time{}};
    for (int turn = 0; turn < 5; ++turn) viewer.step();
    EXPECT_EQ(viewer.fact("lanes"), 16);
    viewer.diagram()->controls().at(0).set(viewer.run.state, 0);
    EXPECT_EQ(viewer.timeline.stop_at(viewer.run.state.cursor, viewer.run.control).moment.block->tick.line, 34);
    EXPECT_EQ(viewer.fact("access"), 0);
}

TEST(MemoryViews, SayWhatIsMissingOrSampled) {
    EXPECT_THAT(Viewer(ViewKind::Banks, "spread", 1, 1).words(), HasSubstr("shared or constant"));
    EXPECT_THAT(Viewer(ViewKind::Coalescing, "spread", 1, 2000).words(), HasSubstr("Nothing ran"));
    Viewer lengthy(ViewKind::Coalescing, "lengthy", 120, 1, 20000);
    EXPECT_LT(lengthy.fact("blocks_counted"), 120);
    EXPECT_EQ(lengthy.fact("load_requests"), 20000 * lengthy.fact("blocks_counted"));
    EXPECT_THAT(lengthy.diagram()->basis(), HasSubstr("part of the launch. Only the warp's first 16,384"));
}

TEST(MemoryViews, HideTheirAnswers) {
    Viewer viewer(ViewKind::Coalescing, "spread", 5, 32, 8);
    EXPECT_THAT(viewer.words(), testing::AllOf(HasSubstr("|1,024|"), HasSubstr("|160|"), HasSubstr("12.5%")));
    viewer.run.state.view.hidden = true;
    EXPECT_THAT(viewer.words(), testing::Not(testing::AnyOf(HasSubstr("|1,024|"), HasSubstr("|160|"), HasSubstr("%"))));
}

TEST(MemoryViews, FitFromAProjectorToALargeScreen) {
    const auto check = [](ViewKind subject, std::string_view kernel, u32 threads, int n) {
        SCOPED_TRACE(fmt::format("{} with {}", kernel, n));
        Viewer viewer(subject, kernel, 1, threads, n);
        for (const Rect area : {Rect{0, 0, 560, 340}, Rect{10, 10, 800, 430}, Rect{0, 0, 1500, 850}})
            expect_tidy(viewer, area);
    };
    for (const int stride : {0, 1, 3, 12, 64, 200, -1}) check(ViewKind::Coalescing, "spread", 32, stride);
    for (const int stride : {0, 1, 16, 33}) check(ViewKind::Banks, "wide", 32, stride);
    check(ViewKind::Coalescing, "either", 32, 1);
    check(ViewKind::Coalescing, "tally", 1, 1);
    check(ViewKind::Banks, "tally", 32, 1);
    check(ViewKind::Banks, "halve", 64, 1);
}

}  // namespace
}  // namespace gridlens::memory_views_test
