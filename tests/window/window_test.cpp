// The real window, judged by its pixels.
#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "app/document/recovery.h"
#include "app/scene/scene.h"
#include "app/scene_file/scene_file.h"
#include "app/ui/work/display.h"
#include "gpu/base/error.h"
#include "gpu/platform/files.h"
#include "tests/window/driver.h"

namespace gridlens::test {
namespace {

using picture::Rect;

constexpr Rect stage = {235, 50, 885, 636};  // at 1280 x 720, above the legend's last row
constexpr Rect controls = {0, 50, 230, 720};

const std::string only_c_unfolded = "z m m m";

std::vector<Rect> cells(picture::Colour colour) {
    std::vector<Rect> patches = screen().patches(colour, stage, 200);
    std::erase_if(patches, [](const Rect& patch) { return patch.width() < 19; });  // the legend's swatches
    return patches;
}

/// The cells of the first and the second block, among the threads and the elements together.
bool shows(std::size_t first, std::size_t second) {
    return eventually([&] { return cells(theme.hues[0]).size() == first && cells(theme.hues[1]).size() == second; });
}

void set_first_slider(const std::string& value) {
    press("Tab");
    settle();
    type(value);
    press("Return");
    settle();
}

TEST(Window, OpensOnAVectorAddAndFollowsItsControls) {
    const Scratch home;
    Running window(home, "");
    press("Escape");             // deselects, since the arrow would cut cells in two
    EXPECT_TRUE(eventually([] {  // the threads, a, b and c
        std::set<int> rows;
        for (const Rect& cell : cells(theme.hues[0])) rows.insert(static_cast<int>(cell.top));
        return rows.size() == 4;
    }));
    press(only_c_unfolded);

    EXPECT_TRUE(shows(64 + 64, 36 + 36));
    EXPECT_GT(screen().count(theme.masked_wash, stage), 28 * 100);
    EXPECT_EQ(cells(theme.outside).size(), 0);

    press("b");  // no bounds check: 28 threads, and 28 indices past the end
    EXPECT_TRUE(eventually([] { return cells(theme.outside).size() == 56; })) << cells(theme.outside).size();
    press("b g");  // rounded down
    EXPECT_TRUE(shows(64 + 64, 0));
    EXPECT_EQ(cells(look_of(picture::CellCode(picture::CellState::Unwritten), theme).fill).size(), 36);
    press("ctrl+z");
    EXPECT_TRUE(shows(64 + 64, 36 + 36));

    set_first_slider("70");
    EXPECT_TRUE(shows(64 + 64, 6 + 6));
    press("Home period");  // one block has run
    EXPECT_TRUE(shows(64 + 64, 0));
    EXPECT_EQ(window.quit(), 0);
}

TEST(Window, FollowsTheMouse) {
    const Scratch home;
    const Running window(home, "");
    press("Escape " + only_c_unfolded);
    ASSERT_TRUE(shows(128, 72));
    const std::vector<Rect> second_block = cells(theme.hues[1]);
    const Rect thread = second_block.front(), element = second_block[36];
    const auto outlined = [](const Rect& cell) {
        return screen().count(theme.ink, {cell.left + 4, cell.bottom - 3, cell.right - 4, cell.bottom + 3}) > 8;
    };
    EXPECT_FALSE(outlined(element));
    move_mouse(thread.centre());
    EXPECT_TRUE(eventually([&] { return outlined(element); }));
    move_mouse(second_block.back().centre());
    EXPECT_TRUE(eventually([&] { return outlined(second_block[35]) && !outlined(element); }));

    move_mouse(thread.centre());
    xdotool("click --repeat 3 --delay 40 4 mousemove 5 5");
    EXPECT_TRUE(eventually(
        [&] { return !cells(theme.hues[1]).empty() && cells(theme.hues[1])[0].height() > thread.height() * 2; }));
    press("f");
    EXPECT_TRUE(shows(128, 72));

    // The picture changes while the button is still down.
    const Rect track = screen().patches(theme.accent, controls).front();
    move_mouse({track.right, track.centre().y});
    xdotool("mousedown 1");
    settle();
    move_mouse({track.left + track.width() * 0.55F, track.centre().y});
    EXPECT_TRUE(eventually([] { return cells(theme.hues[1]).empty() && !cells(theme.hues[0]).empty(); }));
    xdotool("mouseup 1");
}

TEST(Window, ExplainsARefusedLaunchAndSleepsWhenIdle) {
    const Scratch home;
    const Running window(home, "--set bx=1025");
    EXPECT_TRUE(eventually([] { return screen().count(theme.bad_wash, stage) > 20000; }));
    EXPECT_TRUE(shows(0, 0));
    EXPECT_TRUE(eventually([&] {
        const u64 before = window.context_switches();
        std::this_thread::sleep_for(std::chrono::seconds(1));
        return window.context_switches() == before;
    }));
}

TEST(Window, KeepsOneBadElementInAMillionVisible) {
    const Scratch home;
    home.write(
        "one.toml",
        R"(code = "__global__ void k(int* a) { int i = blockIdx.x * 256 + threadIdx.x; a[i] = 1; if (i == 7) a[777777] = 2; }"
buffers.a = { shape = [1024, 1024] }
launch = [{ kernel = "k", grid = [4096], block = [256], args = ["a"] }])");
    const Running window(home, "one.toml");
    EXPECT_TRUE(eventually([] { return screen().count(theme.raced, {235, 50, 885, 612}) > 100; }));  // at full size
    press("z");
    EXPECT_TRUE(eventually([] { return screen().patches(theme.raced, {235, 50, 885, 612}, 4).size() == 1; }));
}

TEST(Window, GivesPicturesThatOpenAgain) {
    const Scratch home;
    const Running window(home, "matrix-add --set rows=7");
    press("F12 ctrl+c");
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(home.path() / "gridlens-1.png"); }));
    EXPECT_EQ(scene_file::load(home.path() / "gridlens-1.png").deck.current.state.setup.values.at("rows"), 7);
    std::string png;
    ASSERT_TRUE(eventually([&] {
        png = output_of("'" GRIDLENS_XCLIP "' -selection clipboard -target image/png -out 2>/dev/null");
        return png.starts_with("\x89PNG");
    }));
    EXPECT_EQ(scene_file::load(home.write("pasted.png", png)).deck.current.state.setup.values.at("rows"), 7);
}

TEST(Window, ReadsSettingsOfFormat1AndNoLater) {
    EXPECT_TRUE(ui::load_settings(source_folder() / "tests/data/stored/settings.toml") ==
                (ui::Settings{picture::ThemeKind::Dark, true, 1.1F}));
    EXPECT_THAT([] { ui::load_settings(Scratch().write("settings.toml", "format = 7")); },
                testing::ThrowsMessage<Unsupported>(testing::HasSubstr("format 7")));
}

TEST(Window, KeepsPinsAndSettingsThroughACrash) {
    const Scratch home;
    {
        const Running window(home, without_steps(home, "matrix-add"));
        press("y p");
        settle();
        type("Not saved");
        press("Return");
        ASSERT_TRUE(eventually([&] { return window.title().find("* (1 of 1)") != std::string::npos; }));
    }
    Running window(home, "");
    const picture::Theme dark = picture::theme_of(picture::ThemeKind::Dark);
    EXPECT_TRUE(eventually([&] { return screen().count(dark.warning_wash, {0, 0, 1280, 100}) > 20000; }));
    press("ctrl+r");
    EXPECT_TRUE(eventually([&] { return window.title() == "A matrix that does not fit * (1 of 1) - Gridlens"; }));

    press("ctrl+z");  // back to the scene before, which must not cost the restored pin
    EXPECT_TRUE(eventually([&] { return window.title() == "Adding two vectors - Gridlens"; }));
    EXPECT_EQ(window.quit(), 0);
    const auto kept = document::Recovery(home.path() / ".local/state/gridlens/unsaved").abandoned();
    ASSERT_EQ(kept.size(), 1);
    EXPECT_EQ(scene_file::load(kept[0]).deck.pins.at(0).caption, "Not saved");
}

}  // namespace
}  // namespace gridlens::test
