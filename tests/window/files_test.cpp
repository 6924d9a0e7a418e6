// A file that is opened runs nothing, and what the window writes neither leaks nor replaces work.
#include <gmock/gmock.h>

#include "app/scene/scene.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"
#include "tests/window/driver.h"

namespace gridlens::test {
namespace {

/// A scene whose code leaves the file `mark` in `home` as soon as it is loaded natively.
std::string marking_scene(const Scratch& home) {
    return "code = '''\nstruct Mark { Mark() { fclose(fopen(\"" + (home.path() / "mark").string() +
           R"(", "w")); } } mark;
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
'''
buffers.out = { shape = [8] }
launch = [{ kernel = "fill", grid = [1], block = [8], args = ["out"] }]
state = { show = "speed" }
pin = [{ caption = "For the lecturer only" }]
)";
}

TEST(Window, RunsAFilesCodeOnlyWhenAskedAndKeepsPinsOutOfScreenshots) {
    const Scratch home;
    home.write("speed.toml", marking_scene(home));
    const Running window(home, "speed.toml");
    // An export waits until the view has been worked out.
    press("ctrl+e Return");
    ASSERT_TRUE(eventually([&] { return exists(home.path() / "figure-1.png"); }));
    press("F12");
    ASSERT_TRUE(eventually([&] { return exists(home.path() / "gridlens-1.png"); }));
    for (const char* name : {"figure-1.png", "gridlens-1.png"})
        EXPECT_THAT(scene_file::load(home.path() / name).deck.pins.size(), 0) << name;
    EXPECT_FALSE(exists(home.path() / "mark"));
    press("ctrl+m");
    EXPECT_TRUE(eventually([&] { return exists(home.path() / "mark"); }));
}

TEST(Window, ReplacesNoOtherSceneOnEnter) {
    const Scratch home;
    const std::string other = home.write("other.toml", marking_scene(home));
    const Running window(home, "vector-add");
    press("ctrl+shift+s");
    settle();
    for (const std::string& name : {other, (home.path() / "new.toml").string()}) {
        press("ctrl+a");
        type(name);
        press("Return");
        settle();
        if (name == other) press("Return");
        settle();
    }
    EXPECT_TRUE(eventually([&] { return exists(home.path() / "new.toml"); }));
    EXPECT_EQ(read_file(other), marking_scene(home));
}

}  // namespace
}  // namespace gridlens::test
