// A ten-step class on a 62 x 76 picture: prepared, saved, reopened, given and exported, by keyboard alone.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/scene/scene.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"
#include "tests/window/driver.h"

namespace gridlens::test {
namespace {

namespace fs = std::filesystem;

/// A person waits to see each key take effect.
void keys(const std::vector<std::string>& each) {
    for (const std::string& key : each) {
        press(key);
        settle();
    }
}

void answer(const std::string& key, const std::string& text) {
    press(key);  // and types on without waiting for the dialog
    type(text);
    keys({"Return"});
}

bool at_pin(const Running& window, int pin, int pins) {
    return eventually([&] { return window.title().find(fmt::format("({} of {})", pin, pins)) != std::string::npos; });
}

void prepare(const Running& window) {
    int pins = 0;
    const auto pin = [&](const std::string& caption) {
        answer("p", caption);
        ++pins;
        ASSERT_TRUE(at_pin(window, pins, pins)) << caption;
    };
    keys({"g"});
    pin("Rounded down: 4 x 3 blocks miss two edges");
    keys({"g", "g", "b"});
    pin("Rounded up, with no check");
    keys({"n"});
    pin("A thread that runs off the end");
    keys({"f", "Escape", "m", "b"});
    pin("Add the check: spare threads are masked");
    keys({"g", "d", "g", "g"});
    pin("Down against up");
    keys({"d"});
    answer("slash", "75, 60");
    keys({"h"});
    pin("Which element is this thread for?");
    keys({"h", "w"});
    pin("Its warp starts: all 32 lanes compute col");
    keys({"period", "period"});
    pin("Every lane tests row < rows && col < cols");
    keys({"period"});
    pin("Eight lanes go dark");
    keys({"period"});
    pin("The other 24 write their pixels");
}

void check_saved(const scene::Deck& deck) {
    ASSERT_EQ(deck.pins.size(), 10);
    const auto state = [&](std::size_t pin) { return deck.pins[pin - 1].state; };
    EXPECT_EQ(state(1).setup.grid, scene::GridMode::Down);
    EXPECT_EQ(state(2).setup.grid, scene::GridMode::Up);
    EXPECT_EQ(state(2).setup.values.at("check"), 0);
    EXPECT_EQ(state(4).setup.values.at("check"), 1);
    EXPECT_EQ(deck.pins[4].beside.value().setup.grid, scene::GridMode::Down);
    EXPECT_TRUE(state(6).view.hidden);
    EXPECT_EQ(state(6).selection.thread, (ThreadPlace{{4, 3, 0}, {11, 12, 0}}));
    EXPECT_TRUE(state(6).view.thread_camera);
    EXPECT_EQ(state(7).cursor.grain, scene::Grain::Line);
    EXPECT_EQ(state(7).cursor.time.value().wave, 19);
    EXPECT_EQ(state(10).cursor.time.value().tick, state(7).cursor.time.value().tick + 4);
    EXPECT_EQ(deck.pins[7].caption, "Every lane tests row < rows && col < cols");
}

void give(const Running& window) {
    constexpr picture::Rect stage = {0, 100, 1180, 900};
    const auto sees = [&](picture::Colour colour) {
        return eventually([&] { return screen().count(colour, stage) > 3000; });
    };
    const auto lacks = [&](picture::Colour colour) {
        return eventually([&] { return screen().count(colour, stage) == 0; });
    };
    press("Prior Prior Prior Prior Prior Prior Prior Prior Prior");
    ASSERT_TRUE(at_pin(window, 1, 10));
    keys({"F5"});
    EXPECT_TRUE(eventually([] { return screen().count(theme.paper, {1300, 900, 1920, 1080}) > 50000; }))
        << "full screen";
    EXPECT_TRUE(lacks(theme.outside));
    for (int pin = 2; pin <= 10; ++pin) {
        if (pin == 7) keys({"Next"});  // this one reveals the answer
        keys({"Next"});
        ASSERT_TRUE(at_pin(window, pin, 10));
        EXPECT_TRUE(pin == 2 || pin == 3 ? sees(theme.outside) : lacks(theme.outside)) << "pin " << pin;
    }
    keys({"Escape"});
}

TEST(Class, IsPreparedSavedReopenedGivenAndExported) {
    const Scratch home;
    {
        Running window(home, without_steps(home, "picture"));
        ASSERT_NO_FATAL_FAILURE(prepare(window));
        answer("ctrl+shift+s", "edges");
        ASSERT_TRUE(eventually([&] { return fs::exists(home.path() / "edges.toml"); }));
        EXPECT_EQ(window.quit(), 0);
    }
    ASSERT_NO_FATAL_FAILURE(check_saved(scene_file::load(home.path() / "edges.toml").deck));

    Running window(home, "");
    answer("ctrl+o", "edges.toml");
    ASSERT_TRUE(at_pin(window, 10, 10));
    ASSERT_NO_FATAL_FAILURE(give(window));

    answer("ctrl+shift+e", "edges.pdf");
    ASSERT_TRUE(eventually([&] { return fs::exists(home.path() / "edges.pdf"); }));
    EXPECT_EQ(window.quit(), 0);
    // The command line gives the same deck: ten pins, and the answer to the question.
    const std::string report =
        output_of(fmt::format("cd '{}' && '{}' figure edges.toml --steps lesson -o again.pdf && '{}' figure edges.toml "
                              "--steps lesson --size 640x360 -o page.png --report -",
                              home.path().string(), GRIDLENS_PROGRAM, GRIDLENS_PROGRAM));
    EXPECT_TRUE(read_file(home.path() / "edges.pdf") == read_file(home.path() / "again.pdf"));
    EXPECT_THAT(report,
                testing::AllOf(testing::HasSubstr("page-011.png"), testing::Not(testing::HasSubstr("page-012.png"))));
    if (const std::string keep = environment("GRIDLENS_TEST_KEEP"); !keep.empty()) {
        fs::copy(home.path(), keep, fs::copy_options::overwrite_existing | fs::copy_options::recursive);
    }
}

}  // namespace
}  // namespace gridlens::test
