// Editing code in the real window.
#include <gmock/gmock.h>

#include <thread>

#include "app/document/recovery.h"
#include "app/scene/scene.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"
#include "tests/window/driver.h"

namespace gridlens::test {
namespace {

constexpr picture::Rect beside_editor = {235, 50, 775, 636}, stale_banner = {235, 50, 775, 95};

bool stage_has(picture::Colour colour) { return screen().count(colour, beside_editor) > 2000; }

TEST(Editor, MarksThePictureStaleAndKeepsTheCodeThroughACrash) {
    const Scratch home;
    {
        const Running window(home, "");
        press("F2 ctrl+End");
        type("y broken");  // outside the editor, these would be shortcuts
        ASSERT_TRUE(eventually([] { return screen().count(theme.bad_wash, stale_banner) > 8000; }));
        press("ctrl+z ctrl+z");
        EXPECT_TRUE(eventually([] { return !stage_has(theme.bad_wash) && stage_has(theme.hues[0]); }));
        press("ctrl+y");
        ASSERT_TRUE(eventually([] { return screen().count(theme.bad_wash, stale_banner) > 8000; }));
    }
    const auto kept = document::Recovery(home.path() / ".local/state/gridlens/unsaved").abandoned();
    ASSERT_EQ(kept.size(), 1);
    EXPECT_THAT(scene_file::load(kept[0]).code, testing::EndsWith("}\ny "));
}

TEST(Editor, MendsSavesAndReloadsABareKernel) {
    const Scratch home;
    const std::string start = "__global__ void k(int* a, int n) {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n";
    const std::filesystem::path file = home.write("k.cu", start + "  if (i < n) a[i] = oops;\n}\n");
    const Running window(home, "k.cu");
    ASSERT_TRUE(eventually([] { return stage_has(theme.bad_wash); }));
    press("F8 End Left ctrl+BackSpace 1 ctrl+s");
    EXPECT_TRUE(eventually([] { return stage_has(theme.hues[0]); }));
    EXPECT_EQ(read_file(file), start + "  if (i < n) a[i] = 1;\n}\n");

    write_file(file, start + "  if (i < n) a[i / 2] = i;\n}\n");
    EXPECT_TRUE(eventually([] { return stage_has(theme.raced); }));
    EXPECT_TRUE(eventually([&] {
        const u64 before = window.context_switches();
        std::this_thread::sleep_for(std::chrono::milliseconds(600));
        return window.context_switches() == before;
    }));
}

TEST(Editor, RunsAWholeProgramOnlyWhenAsked) {
    const Scratch home;
    home.write("p.cu",
               "__global__ void k(int* a, int n) { int i = threadIdx.x; if (i < n) a[i / (n == 77 ? 2 : 1)] = i; }\n"
               "int main(int, char** argv) { fclose(fopen(argv[1], \"w\"));\n"
               "  int* a; cudaMalloc(&a, 156); k<<<1, 96>>>(a, 77); }\n");
    const Running window(home, "p.cu");
    press("Escape");
    ASSERT_TRUE(eventually([] { return stage_has(theme.hues[0]); }));
    EXPECT_FALSE(stage_has(theme.raced));
    press("F6");
    type("mark");
    EXPECT_FALSE(std::filesystem::exists(home.path() / "mark"));
    press("Return");
    EXPECT_TRUE(eventually([] { return stage_has(theme.raced); }));
    EXPECT_TRUE(std::filesystem::exists(home.path() / "mark"));
}

}  // namespace
}  // namespace gridlens::test
