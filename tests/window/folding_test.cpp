// What the mouse and the keys do to a folded picture.
#include <gtest/gtest.h>

#include "app/run/commands.h"
#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

void slide_to(Puppet& puppet, const std::map<std::string, i64>& values) {
    for (const auto& [name, value] : values) run::set_value(puppet.document.state(), name, value);
    puppet.frame();
    puppet.settle();
}

picture::Point middle_of_cell(const picture::Pane& pane, u64 id) {
    return pane.lens.rect_of(pane.sheet->lattice, pane.sheet->lattice.slot_of(id)).centre();
}

TEST(Folds, OpenOutUnderTheWheelAndCloseAgain) {
    const Scratch home;
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        puppet.document.slide() = {scene::initial_state(puppet.scene())};
        slide_to(puppet, {{"n", 50'000}, {"bx", 256}});
        const picture::Stage& stage = puppet.view.stage;
        ASSERT_TRUE(stage.threads->folding);
        puppet.move(stage.call.centre());
        puppet.move(middle_of_cell(*stage.threads, 49'999));
        puppet.settle();
        puppet.wheel(1);
        puppet.settle();
        ASSERT_FALSE(stage.threads->folding);
        EXPECT_TRUE(stage.threads->lens.viewport.contains(middle_of_cell(*stage.threads, 49'999)));
        EXPECT_GT(stage.threads->lens.scale, 20);
        puppet.press(GLFW_KEY_F);
        puppet.settle();
        EXPECT_TRUE(stage.threads->folding);
        puppet.press(GLFW_KEY_Z);
        puppet.settle();
        EXPECT_FALSE(stage.threads->folding || stage.memory->folding);
    });
}

TEST(Folds, StayAsTheyAreWhileThePointerMoves) {
    const Scratch home;
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        puppet.document.slide() = {scene::initial_state(puppet.scene())};
        puppet.document.state().selection.thread = ThreadPlace{{90, 0, 0}, {100, 0, 0}};
        slide_to(puppet, {{"n", 50'000}, {"bx", 256}});
        const picture::Stage& stage = puppet.view.stage;
        const picture::Bands before = stage.threads->bands;
        puppet.move(stage.call.centre());
        puppet.move(middle_of_cell(stage.others.at(0), 255));
        puppet.settle();
        EXPECT_TRUE(puppet.view.frame().selection == (scene::Selection{.element = 255, .array = "a"}));
        EXPECT_TRUE(stage.threads->bands == before);
    });
}

TEST(Folds, PanesKeepTheirSidesUntilTheMouseIsLetGo) {
    const Scratch home;
    with_puppet(home, "matrix-add", [](Puppet& puppet) {
        puppet.document.slide() = {scene::initial_state(puppet.scene())};
        slide_to(puppet, {{"rows", 6}, {"cols", 30}});
        ASSERT_FALSE(puppet.view.stage.beside);
        puppet.move(puppet.view.stage.call.centre());
        puppet.button(true);
        slide_to(puppet, {{"rows", 30}, {"cols", 6}});
        EXPECT_FALSE(puppet.view.stage.beside);
        puppet.button(false);
        puppet.settle();
        EXPECT_TRUE(puppet.view.stage.beside);
    });
}

}  // namespace
}  // namespace gridlens::test
