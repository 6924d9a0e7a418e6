// The Export dialog writes a page for a browser.
#include <gmock/gmock.h>

#include "tests/page_file/stand_in_viewer.h"
#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

TEST(PageExport, TheDialogWritesAPageAndSaysWhatWentIn) {
    const Scratch home;
    const StandInViewer viewer;
    home.write("mine.html", "<h1>My own</h1>");
    with_puppet(home, "vector-add", [&](Puppet& puppet) {
        const auto export_as = [&](const char* name) {
            puppet.press(ui::ctrl | GLFW_KEY_E);
            puppet.settle();
            puppet.press(ui::ctrl | GLFW_KEY_A);
            puppet.type(name);
            puppet.press(GLFW_KEY_ENTER);
        };
        puppet.settle();
        export_as("mine.html");
        EXPECT_THAT(puppet.export_dialog.error(), testing::HasSubstr("something other than a Gridlens page"));
        puppet.press(GLFW_KEY_ESCAPE);
        export_as("class.html");
        ASSERT_TRUE(puppet.wait_for([&] { return puppet.exporter.task() == nullptr; }));
        EXPECT_THAT(puppet.notices.latest().text,
                    testing::AllOf(testing::HasSubstr("class.html"), testing::HasSubstr("1 built-in lesson")));
    });
    EXPECT_TRUE(read_file(home.path() / "class.html").starts_with(native::page_start));
    EXPECT_EQ(read_file(home.path() / "mine.html"), "<h1>My own</h1>");
}

}  // namespace
}  // namespace gridlens::test
