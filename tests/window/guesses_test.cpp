// A guessed size is stated on its card, and a proposal follows the code as it is edited.
#include <gmock/gmock.h>

#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

void replace_in_code(Puppet& puppet, const std::string& from, const std::string& to) {
    std::string code = puppet.scene().code;
    code.replace(code.find(from), from.size(), to);
    puppet.document.edit(scene::with_code(puppet.scene(), code), false);
    puppet.frame();
    puppet.settle();
}

findings::Level level_shown(Puppet& puppet) { return puppet.outcome()->verdict.level(); }

TEST(Guesses, ASizeIsStatedOnTheCardAndOutlivesEdits) {
    const Scratch home;
    const auto file =
        home.write("k.cu", "__global__ void k(int* a) { a[2 * threadIdx.x + 1] = a[2 * threadIdx.x]; }\n");
    const auto state = [](Puppet& puppet, const std::string& size) {
        puppet.press(ui::shift | GLFW_KEY_TAB);  // the sizes come last in the order of Tab
        puppet.type(size);
        puppet.click("Set##State that a");
        puppet.frame();
        puppet.settle();
    };
    with_puppet(home, file, [&](Puppet& puppet) {
        EXPECT_EQ(level_shown(puppet), findings::Level::Guessed);
        state(puppet, "2 * nothing");
        EXPECT_THAT(puppet.notices.latest().text, testing::StartsWith("The size of a is not set"));
        EXPECT_EQ(level_shown(puppet), findings::Level::Guessed);
        state(puppet, "bx");
        EXPECT_EQ(level_shown(puppet), findings::Level::Error);
        puppet.press(ui::ctrl | GLFW_KEY_Z);
        puppet.settle();
        state(puppet, "bx, 2");
        EXPECT_EQ(level_shown(puppet), findings::Level::Clean);
        replace_in_code(puppet, "+ 1]", "+ 3]");
        EXPECT_EQ(level_shown(puppet), findings::Level::Error);
    });
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        puppet.press(ui::ctrl | GLFW_KEY_R);
        puppet.settle();
        replace_in_code(puppet, "int* a", "int* a, int* b");
        EXPECT_EQ(puppet.scene().buffers.size(), 2U);
        EXPECT_EQ(level_shown(puppet), findings::Level::Error);
    });
}

TEST(Guesses, AnEditGetsTheVerdictThatItsCodeWouldGetWhenOpened) {
    const Scratch home;
    const auto file = home.write("k.cu", R"(__global__ void k(const float* in, float* out, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) out[y * w + x] = in[y * w + x];
})");
    with_puppet(home, file, [](Puppet& puppet) {
        EXPECT_EQ(level_shown(puppet), findings::Level::Clean);
        replace_in_code(puppet, "in[y * w", "in[y * h");  // this overruns only when h is the larger
        EXPECT_EQ(level_shown(puppet), findings::Level::Error);
        replace_in_code(puppet, "in[y * h", "in[y * w");
        EXPECT_EQ(level_shown(puppet), findings::Level::Clean);
    });
}

}  // namespace
}  // namespace gridlens::test
