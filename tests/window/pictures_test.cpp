// A picture is dropped on the window, fills a buffer, is painted as pixels, and follows its file.
#include <gmock/gmock.h>

#include "app/figure_file/png.h"
#include "gpu/platform/files.h"
#include "tests/window/driver.h"
#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

constexpr std::string_view dimming_scene = R"(code = '''
__global__ void dim(const unsigned char* photo, unsigned char* out) {
    int i = (blockIdx.y * 16 + threadIdx.y) * 64 + blockIdx.x * 16 + threadIdx.x;
    out[i] = photo[3 * i] / 2;
}
'''
buffers = { photo = { shape = [64, "64 * 3"], fill = "zeros" }, out = { shape = [64, 64] } }
launch = [{ kernel = "dim", grid = [4, 4], block = [16, 16], args = ["photo", "out"] }]
)";

std::string plain_png(u32 colour) { return figure_file::encode_png(std::array{0xff000000 | colour}, 1, 1, {}); }

TEST(Pictures, ADroppedOneFillsTheInputAndFollowsItsFile) {
    const Scratch home;
    const std::string path = home.write("dim.toml", dimming_scene),
                      picture = home.write("red.png", plain_png(0xc80000));
    with_puppet(home, path, [&](Puppet& window) {
        const auto result = [&] { return window.outcome()->record.cells.values[1]->cell<u8>(0); };
        window.settle();
        window.drop(picture);
        window.settle();
        EXPECT_THAT(window.notices.latest().text, testing::HasSubstr("photo now holds red.png"));
        EXPECT_EQ(result(), 100);
        EXPECT_EQ(window.document.state().view.colouring, scene::Colouring::Value);
        write_file(picture, plain_png(0x640000));
        EXPECT_TRUE(window.wait_for([&] { return result() == 50; }));

        window.drop(home.write("cut.jpg", "\xff\xd8\xff\xe0"));
        EXPECT_THAT(window.notices.latest().text, testing::HasSubstr("cut.jpg is damaged"));
        window.document.save(path);
        EXPECT_THAT(read_file(path), testing::HasSubstr(R"(fill = "red.png")"));
        window.press(ui::ctrl | GLFW_KEY_Z);
        window.settle();
        EXPECT_EQ(result(), 0);
    });
}

TEST(Pictures, TheLastOneStaysWhileAConstantIsCompiled) {
    const Scratch home;
    const std::string path = home.write("tile.toml", R"(code = '''
#define TILE 16
__global__ void size(int* out) { __shared__ int tile[TILE]; out[0] = sizeof tile; }
'''
sliders = { TILE = { value = 8, constant = true } }
buffers = { out = { shape = [1] } }
launch = [{ kernel = "size", grid = 1, block = 1, args = ["out"] }]
)");
    with_puppet(home, path, [&](Puppet& window) {
        const auto result = [&] { return window.outcome()->record.cells.values[0]->cell<int>(0); };
        window.settle();
        window.before_frame = [&] { EXPECT_NE(window.outcome(), nullptr); };
        window.document.state().setup.values["TILE"] = 5;
        window.frame();
        window.settle();
        EXPECT_EQ(result(), 20);
        window.document.state().setup.values["TILE"] = -1;
        window.frame();
        window.settle();
        EXPECT_NE(window.view.live.error(), "");
        EXPECT_EQ(result(), 20);
    });
}

TEST(Pictures, AreOnTheScreenInTheirOwnColours) {
    const Scratch home;
    home.write("red.png", plain_png(0xc81e0a));
    const std::string_view unfilled = R"("64 * 3"], fill = "zeros")";
    std::string text = std::string(dimming_scene) + "state = { colour = 'value' }\n";
    home.write("dim.toml", text.replace(text.find(unfilled), unfilled.size(), "64, 3], fill = 'red.png'"));
    const Running window(home, "dim.toml");
    // The borders of the blocks cut each picture into 16 patches.
    for (const u32 colour : {0xc81e0aU, 0x646464U}) {
        const auto patches = [&] { return screen().patches(picture::rgb(colour), {0, 0, 1280, 720}, 400).size(); };
        EXPECT_TRUE(eventually([&] { return patches() == 16; })) << patches();
    }
}

}  // namespace
}  // namespace gridlens::test
