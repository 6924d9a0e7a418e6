// The arrays view under the mouse and the keys.
#include <gmock/gmock.h>

#include "gpu/platform/files.h"
#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

std::string example_copy(const Scratch& home, const std::string& name) {
    return home.write(name, read_file(source_folder() / "docs/examples" / name)).string();
}

TEST(Panels, ClicksAndKeysSelectInTheArraysWithoutAStepOfUndo) {
    const Scratch home;
    with_puppet(home, example_copy(home, "vector-sum.toml"), [](Puppet& puppet) {
        puppet.settle();
        const scene::Selection& selection = puppet.document.state().selection;
        puppet.click("diagram");  // the middle of the middle row
        puppet.settle();
        ASSERT_EQ(selection.array, "b");
        const i64 clicked = selection.element.value();
        EXPECT_EQ(puppet.view.shown_diagram()->facts().at("feeds_c"), 1);

        puppet.press(ui::shift | GLFW_KEY_RIGHT);
        EXPECT_EQ(selection, (scene::Selection{.element = clicked + 1, .array = "b"}));
        puppet.press(ui::shift | GLFW_KEY_LEFT);
        puppet.settle();
        puppet.move({});  // after a key, the picture waits for the mouse to move
        puppet.click("diagram");
        EXPECT_EQ(selection, (scene::Selection{.block = Dim3{static_cast<u32>(clicked / 4), 0, 0}}));
        for (int time = 0; time < 3; ++time) puppet.press(ui::shift | GLFW_KEY_RIGHT);
        puppet.settle();
        EXPECT_EQ(puppet.view.shown_diagram()->facts().at("written_c"), 2);
        EXPECT_FALSE(puppet.document.undo());
    });
}

}  // namespace
}  // namespace gridlens::test
