// What stands around the picture when presenting, and the export dialog's animations.
#include <gtest/gtest.h>

#include "gpu/platform/files.h"
#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

TEST(Presenter, SharedMemoryStaysWithoutTheCodeAndBesideAnotherState) {
    const Scratch home;
    with_puppet(home, "tiled-product", [](Puppet& puppet) {
        puppet.resize(1280, 720);
        puppet.document.state().cursor = {scene::Grain::Line, {}, Time{0, 7}};
        puppet.document.state().setup.values.at("use_tiles") = 1;
        const auto after = [&](int key, char32_t character = 0) {
            puppet.press(key, character);
            puppet.settle();
            return puppet.presenter.placed().cards;
        };
        EXPECT_TRUE(after(GLFW_KEY_F5).contains(figure::Card::Code));
        const auto without_code = after(GLFW_KEY_K, 'k');
        EXPECT_FALSE(without_code.contains(figure::Card::Code));
        EXPECT_TRUE(without_code.contains(figure::Card::Block));
        EXPECT_LT(after(GLFW_KEY_D, 'd').at(figure::Card::Block).right, 640);
        EXPECT_GT(after(GLFW_KEY_F5).at(figure::Card::Block).left, 150);  // beside the controls
    });
}

TEST(Presenter, ThePictureStaysPutUnderASlider) {
    const Scratch home;
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        puppet.resize(1280, 720);
        puppet.press(GLFW_KEY_F5);
        puppet.settle();
        const picture::Rect first = puppet.presenter.placed().stage;
        for (const i64 n : {3, 64, 500, 100}) {
            run::set_value(puppet.document.state(), "n", n);
            puppet.settle();
            EXPECT_EQ(puppet.presenter.placed().stage, first) << n;
        }
    });
}

TEST(Presenter, TheExporterPreviewsAndAnimates) {
    const Scratch home;
    with_puppet(home, "matrix-add", [&](Puppet& puppet) {
        puppet.settle();
        const auto slide = puppet.exporter.preview(320, 320);
        ASSERT_TRUE(slide);
        EXPECT_EQ(std::pair(slide->width, slide->height), std::pair(320U, 180U));
        puppet.exporter.bare = true;
        EXPECT_NE(puppet.exporter.preview(320, 320)->pixels, slide->pixels);
        puppet.exporter.options = {.width = 320, .height = 180};
        puppet.exporter.write(home.path() / "a.gif",
                              figure::slider_sequence(puppet.scene(), puppet.document.state().setup, "rows=2..3"));
        ASSERT_TRUE(puppet.wait_for([&] { return puppet.exporter.task() == nullptr; }));
        EXPECT_TRUE(read_file(home.path() / "a.gif").starts_with("GIF89a"));
    });
}

}  // namespace
}  // namespace gridlens::test
