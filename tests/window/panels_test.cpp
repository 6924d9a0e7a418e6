// Dialogs and panels, judged by what they do to the document.
#include <gmock/gmock.h>
#include <imgui_internal.h>

#include <cmath>

#include "gpu/platform/files.h"
#include "tests/window/invariants.h"
#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;

bool in_sight(const Puppet& puppet, std::string_view name) {
    return std::ranges::any_of(puppet.widgets.targets,
                               [&](const ui::MouseTarget& target) { return target.name.starts_with(name); });
}

void tab(Puppet& puppet, int times) {
    for (int time = 0; time < times; ++time) puppet.press(GLFW_KEY_TAB);
}

constexpr std::string_view wide_scene = R"(code = '''
__global__ void a_kernel_with_a_long_name(float* __restrict__ the_output_of_this_kernel, int the_number_of_elements) {
    int i = threadIdx.x;
    the_output_of_this_kernel[i] = i * the_number_of_elements + i * the_number_of_elements + i * the_number_of_elements;
}'''
buffers = { out = { shape = [16] } }
launch = [{ kernel = "a_kernel_with_a_long_name", grid = 1, block = 16, args = ["out", 16] }]
state = { grain = "line", time = [0, 1] })";

TEST(Panels, RunToALineShowsTheStartsOfLongLines) {
    const Scratch home;
    with_puppet(home, home.write("wide.toml", wide_scene).string(), [](Puppet& puppet) {
        puppet.settle();
        for (const int key : {GLFW_KEY_R, GLFW_KEY_DOWN, GLFW_KEY_DOWN}) {
            puppet.press(key);
            puppet.settle();
            ASSERT_EQ(puppet.dialog(), "run to line");
            EXPECT_EQ(ImGui::FindWindowByName("run to line")->Scroll.x, 0);
        }
        puppet.press(GLFW_KEY_ENTER);
        puppet.settle();
        EXPECT_EQ(puppet.view.frame().moment()->block->tick.line, 3U);
    });
}

TEST(Panels, AMessageIsDrawnOverTheLanes) {
    const Scratch home;
    with_puppet(home, home.write("wide.toml", wide_scene).string(), [](Puppet& puppet) {
        puppet.settle();
        puppet.notices.tell("A message.");
        puppet.frame();
        const ImVector<ImDrawList*>& lists = ImGui::GetDrawData()->CmdLists;
        const auto place_of = [&lists](std::string_view window) {
            const auto is_its = [window](const ImDrawList* list) {
                return std::string_view(list->_OwnerName).find(window) != std::string_view::npos;
            };
            return std::ranges::find_if(lists, is_its) - lists.begin();
        };
        EXPECT_LT(place_of("/lanes"), place_of("/status"));
        EXPECT_LT(place_of("/status"), lists.size());
    });
}

TEST(Panels, SetupChangesTheSceneInOneUndoStepAndRefusesWhatIsWrong) {
    const Scratch home;
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        puppet.click("Setup");
        puppet.settle();
        tab(puppet, 1);  // from the title to the first slider's name
        puppet.type("count");
        tab(puppet, 1);
        puppet.type("40");
        tab(puppet, 1);
        puppet.press(ui::ctrl | GLFW_KEY_ENTER);
        puppet.settle();
        ASSERT_EQ(puppet.dialog(), "") << puppet.setup.problem().value_or(guess::SetupProblem{}).text;
        EXPECT_EQ(puppet.document.state().setup.values.at("count"), 40);
        EXPECT_EQ(puppet.outcome()->summary().threads.working(), 40);  // the launch followed the new name

        puppet.press(ui::ctrl | GLFW_KEY_Z);
        puppet.settle();
        EXPECT_EQ(puppet.outcome()->summary().threads.working(), 100);

        puppet.press(GLFW_KEY_F3);
        puppet.settle();
        tab(puppet, 1);
        puppet.type("2 bad");
        puppet.press(ui::ctrl | GLFW_KEY_ENTER);
        EXPECT_EQ(puppet.dialog(), "setup");
        EXPECT_TRUE(puppet.setup.problem());
        EXPECT_EQ(puppet.scene().sliders.at(0).name, "n");
    });
}

TEST(Panels, SweepFindsTheSmallestFailureAndSetsTheSlidersToIt) {
    const Scratch home;
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        puppet.click("Bounds check");
        puppet.click("Sweep");
        puppet.settle();
        puppet.press(GLFW_KEY_ENTER);
        ASSERT_TRUE(puppet.wait_for([&] { return puppet.sweep.result() != nullptr; }));
        EXPECT_EQ(puppet.sweep.result()->failing, 1024 - 1024 / 64);  // all but whole blocks
        puppet.settle();
        tab(puppet, 1);  // to "Show it"
        puppet.press(GLFW_KEY_ENTER);
        puppet.settle();
        EXPECT_EQ(puppet.dialog(), "");
        EXPECT_EQ(puppet.document.state().setup.values.at("n"), 1);
        EXPECT_EQ(puppet.outcome()->summary().threads.out_of_bounds, 63);
    });
}

TEST(Panels, AFindingThatIsGoneToStaysInSight) {
    const Scratch home;
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        puppet.click("Bounds check");
        puppet.settle();
        ASSERT_EQ(puppet.outcome()->verdict.findings.size(), 3);
        puppet.click("finding 2");
        puppet.settle();
        EXPECT_TRUE(puppet.view.frame().trace);
        for (const char* name : {"finding 0", "finding 1", "finding 2"}) EXPECT_TRUE(in_sight(puppet, name)) << name;
    });
}

TEST(Panels, TheMouseAloneClosesADialogAndPresents) {
    const Scratch home;
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        for (const char* dialog : {"Keys", "Open", "Display"}) {
            puppet.click(dialog);
            puppet.settle();
            EXPECT_NE(puppet.dialog(), "");
            puppet.click("close");
            EXPECT_EQ(puppet.dialog(), "");
        }
        puppet.click("Present");
        puppet.settle();
        for (int click = 0; click < 4; ++click) puppet.click("Next");
        EXPECT_EQ(puppet.document.pin(), 3);
        EXPECT_TRUE(in_sight(puppet, "n")) << "the step says to drag it";
        puppet.click("Leave");
        EXPECT_FALSE(puppet.display.presenting);
    });
}

bool is_finite(const picture::Mark& mark) {
    const auto* box = std::get_if<picture::Box>(&mark);
    return box == nullptr || std::isfinite(box->rect.width() + box->rect.height());
}

TEST(Panels, EveryPictureIsDrawnInHoweverLittleRoom) {
    const Scratch home;
    with_puppet(home, "scaling", [](Puppet& puppet) {
        for (std::size_t view = 0; view < scene::view_kind_words.size(); ++view) {
            if (static_cast<scene::ViewKind>(view) == scene::ViewKind::Speed) continue;  // it times whole programs
            puppet.document.state().view.kind = static_cast<scene::ViewKind>(view);
            puppet.frame();
            puppet.settle();
            const views::ShownDiagram* shown = puppet.view.diagram.shown();
            for (int height = 0; height < 330; height += 5) {
                const picture::Rect area = {0, 0, height % 2 == 0 ? 245.0F : 500.0F, static_cast<float>(height)};
                picture::Drawing drawing;
                if (shown != nullptr) draw_diagram(drawing, *shown->diagram, shown->frame, puppet.widgets.style, area);
                if (view == 0)
                    draw_stage(drawing, lay_out_stage(puppet.view.frame(), area, puppet.widgets.style),
                               puppet.view.frame(), puppet.widgets.style);
                ASSERT_FALSE(drawing.empty());
                EXPECT_TRUE(std::ranges::all_of(drawing, is_finite))
                    << scene::view_kind_words.at(view) << " at " << height;
            }
        }
    });
}

TEST(Panels, AFailureWhileDrawingCostsNeitherTheWindowNorTheEdits) {
    const Scratch home;
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        GImGui->ErrorCallback = nullptr;  // it hears of each window that has to be ended
        puppet.press(GLFW_KEY_F2);
        puppet.type("// mine");
        const Work work = work_of(puppet.scene(), puppet.document.deck());

        // The left panel then throws from within its scrolling window.
        puppet.document.state().setup.values.erase("n");
        puppet.frame(0, true);
        EXPECT_NE(puppet.notices.defect, "");
        EXPECT_THAT(puppet.notices.latest().text, HasSubstr("Your work is still here"));
        EXPECT_TRUE(in_sight(puppet, "Step") && in_sight(puppet, "threads")) << "the panels after it";
        EXPECT_EQ(GImGui->CurrentWindowStack.Size, 0);

        puppet.notices.defect.clear();
        puppet.notices.clear();
        puppet.frame(3);
        expect_sound(puppet);
        EXPECT_TRUE(in_sight(puppet, "Setup"));
        EXPECT_TRUE(puppet.scene().code.starts_with("// mine"));
        EXPECT_TRUE(is_recoverable(work));
    });
}

}  // namespace
}  // namespace gridlens::test
