// No way of closing or replacing the work loses it unasked.
#include <gmock/gmock.h>

#include "gpu/platform/files.h"
#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

const std::string small_kernel = "__global__ void k(int* a) { a[threadIdx.x] = 1; }\n";

void type_comment(Puppet& puppet) {
    puppet.editor.show(true);
    puppet.press(ui::ctrl | GLFW_KEY_END);
    puppet.type("// mine");
    puppet.frame(5);
    puppet.press(GLFW_KEY_ESCAPE);
    puppet.settle();
}

TEST(Unsaved, WorkWithNoCopyIsLeftOnlyAfterAsking) {
    const Scratch home;
    home.write(".own/XDG_STATE_HOME/gridlens/unsaved", "a file in the folder's place");
    with_puppet(home, "vector-add", [&](Puppet& puppet) {
        const auto expect_question = [&](const std::string& way) {
            puppet.settle();
            EXPECT_EQ(puppet.dialog(), "unsaved") << way;
            EXPECT_FALSE(puppet.wants_quit) << way;
            EXPECT_THAT(puppet.scene().code, testing::EndsWith("// mine")) << way;
            puppet.press(GLFW_KEY_ESCAPE);
        };
        puppet.clipboard = small_kernel + "// mine";
        puppet.press(ui::ctrl | GLFW_KEY_V);  // the lesson has nothing to lose
        puppet.settle();
        puppet.press(GLFW_KEY_ESCAPE);
        puppet.clipboard = small_kernel;
        for (const char key : {'Q', 'N', 'V', 'Z'}) {
            puppet.press(ui::ctrl | key);
            expect_question({key});
        }
        puppet.drop(home.write("other.cu", small_kernel));
        expect_question("a dropped file");
        puppet.press(ui::ctrl | GLFW_KEY_L);
        puppet.press(GLFW_KEY_1);
        expect_question("a lesson");

        puppet.press(ui::ctrl | GLFW_KEY_Q);
        puppet.press(GLFW_KEY_ENTER);
        EXPECT_EQ(puppet.dialog(), "save as");
        puppet.press(GLFW_KEY_ESCAPE);
        puppet.press(ui::ctrl | GLFW_KEY_Q);
        puppet.press(GLFW_KEY_TAB);
        puppet.press(GLFW_KEY_ENTER);
        EXPECT_TRUE(puppet.wants_quit);
    });
}

TEST(Unsaved, RestoredWorkIsSavedToItsFile) {
    const Scratch home;
    const std::filesystem::path file = home.write("k.cu", small_kernel);
    with_puppet(home, file, [](Puppet& puppet) {
        type_comment(puppet);
        puppet.press(ui::ctrl | GLFW_KEY_Q);
        EXPECT_TRUE(puppet.wants_quit);
    });
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        puppet.press(ui::ctrl | GLFW_KEY_R);
        puppet.settle();
        puppet.press(ui::ctrl | GLFW_KEY_S);
        EXPECT_EQ(puppet.dialog(), "");
        EXPECT_FALSE(puppet.document.has_unsaved_class());
    });
    EXPECT_EQ(read_file(file), small_kernel + "// mine");
    EXPECT_TRUE(is_empty(home.path() / ".own/XDG_STATE_HOME/gridlens/unsaved"));
}

TEST(Unsaved, TheStudentsCodeIsNotTakenForTheSolution) {
    const Scratch home;
    const std::filesystem::path file = home.write("lesson.toml", read_file(source_folder() / "tests/data/lesson.toml"));
    with_puppet(home, file, [](Puppet& puppet) {
        puppet.step.show(3);
        puppet.frame();
        puppet.settle();
        const std::string solution = puppet.document.slide().teaching.exercise.value().solution;
        puppet.document.edit(scene::with_code(puppet.scene(), solution), false);
        puppet.frame();
        puppet.settle();
        EXPECT_TRUE(puppet.document.has_unsaved_class());
        puppet.click("Show a solution");
        puppet.click("Back to my code");
        puppet.click("step 2");
        EXPECT_EQ(puppet.scene().code, solution);

        puppet.click("step 3");
        type_comment(puppet);
        puppet.click("Show a solution");
        EXPECT_EQ(puppet.scene().code, solution);
        puppet.press(ui::ctrl | GLFW_KEY_Z);
        puppet.press(ui::ctrl | GLFW_KEY_Y);
        EXPECT_TRUE(puppet.document.shows_solution());
    });
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        ASSERT_EQ(puppet.autosave.abandoned().size(), 1U);
        EXPECT_THAT(puppet.autosave.abandoned_scene().code, testing::EndsWith("// mine"));
    });
}

}  // namespace
}  // namespace gridlens::test
