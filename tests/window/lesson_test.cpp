// A lesson, taken by keyboard alone: its steps, a question answered wrongly and rightly, and an exercise.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/native/open.h"
#include "app/run/lessons.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/files.h"
#include "tests/window/driver.h"

namespace gridlens::test {
namespace {

/// Where the band says how an answer went.
bool band_has(picture::Colour colour) { return screen().count(colour, {890, 48, 1280, 150}) > 10; }

/// A screenshot carries the state, and so the numbers that were drawn.
scene::Slide slide_on_screen(const Scratch& home) {
    const std::filesystem::path shot = home.path() / "gridlens-1.png";
    // The screenshot carries nothing until the first run has finished.
    eventually([&] {
        std::filesystem::remove(shot);
        settle();
        press("F12");
        return eventually([&] { return std::filesystem::exists(shot); }) &&
               read_file(shot).find("gridlens-scene") != std::string::npos;
    });
    return scene_file::load(shot).deck.current;
}

void give_answer(const std::string& text) {
    press("Tab");
    type(text);
    press("Return");
}

void take_question(const Scratch& home) {
    const scene::Slide asked = slide_on_screen(home);
    ASSERT_TRUE(asked.state.view.hidden);
    const auto [block, thread] = asked.state.selection.thread.value();
    const std::string sum = fmt::format("{}*{}+{}", block.x, asked.state.setup.values.at("bx"), thread.x);
    give_answer(sum + "+1");
    EXPECT_TRUE(eventually([] { return band_has(theme.bad); }));
    EXPECT_TRUE(slide_on_screen(home).state.view.hidden);
    give_answer(sum);
    EXPECT_TRUE(eventually([] { return band_has(theme.good) && !band_has(theme.bad); }));
    EXPECT_FALSE(slide_on_screen(home).state.view.hidden);

    press("F7");
    const scene::Slide again = slide_on_screen(home);
    EXPECT_TRUE(again.state.view.hidden);
    EXPECT_NE(again.teaching, asked.teaching);
}

TEST(Lesson, IsWalkedAnsweredAndFixed) {
    const Scratch home;
    home.write("lesson.toml", read_file(source_folder() / "tests/data/lesson.toml"));
    Running window(home, "lesson.toml");
    const auto titled = [&](const std::string& rest) {
        return eventually([&] { return window.title() == fmt::format("Doubling a vector {} - Gridlens", rest); });
    };
    ASSERT_TRUE(titled("(1 of 4)"));
    press("Next Next");
    ASSERT_TRUE(titled("(3 of 4)"));
    ASSERT_NO_FATAL_FAILURE(take_question(home));

    press("Next Next");  // the first gives up
    ASSERT_TRUE(titled("(4 of 4)"));
    press("F7");
    EXPECT_TRUE(eventually([] { return band_has(theme.bad); }));
    EXPECT_EQ(slide_on_screen(home).state.setup.values.at("n"), 33);
    const std::filesystem::path unsaved = home.path() / ".local/state/gridlens/unsaved";
    EXPECT_TRUE(!exists(unsaved) || is_empty(unsaved));

    press("F2 ctrl+Home Down Down End");
    type(" if (i >= n) return;");
    press("F7");
    EXPECT_TRUE(eventually([] { return band_has(theme.good); }));
    EXPECT_TRUE(titled("* (4 of 4)"));
}

TEST(Lesson, OpensAtItsFirstStepWhenItIsNamed) {
    const Scratch home;
    const std::vector<run::Lesson>& lessons = run::lessons();
    const auto lesson = std::ranges::find(lessons, run::opening_lesson, &run::Lesson::id);
    const auto at_first_step = [](const Running& window, const std::string& title) {
        return eventually([&] { return window.title().starts_with(title + " (1 of "); });
    };
    EXPECT_EQ(Running(home, "").title(), lesson->title + " - Gridlens");
    const Running window(home, lesson->id);
    ASSERT_TRUE(at_first_step(window, lesson->title));
    // In the band, Next ends as Next lesson.
    for (std::size_t steps = native::open_scene(lesson->id).deck.pins.size(); steps > 0; --steps) {
        move_mouse({190, 113});
        settle();
        xdotool("click 1");
        settle();
    }
    EXPECT_TRUE(at_first_step(window, std::next(lesson)->title));
}

TEST(Lesson, IsReachedThroughThePickerAndTheGlossary) {
    const Scratch home;
    const Running window(home, "");
    press("ctrl+l");
    // Thumbnails come one by one; there is nothing of a block's hue under the dialog's veil.
    EXPECT_TRUE(eventually([] { return screen().count(theme.hues[0], {0, 520, 1280, 720}) > 30; }));
    press("3");
    EXPECT_TRUE(eventually([&] { return window.title().starts_with(run::lessons().at(2).title + " (1 of "); }));

    press("ctrl+g");
    type("bank conflict");
    settle();
    press("Return");
    const std::string title = native::open_scene("banks").title;
    EXPECT_TRUE(eventually([&] { return window.title().starts_with(title + " (1 of "); }));
}

TEST(Lesson, AHardwareViewIsChosenAndItsKnobTurned) {
    const Scratch home;
    const Running window(home, "scaling --show mapping");
    press("i i i");
    EXPECT_TRUE(eventually([&] { return slide_on_screen(home).state.view.kind == scene::ViewKind::Sms; }));
    EXPECT_TRUE(eventually([&] {
        give_answer("7");  // the first number to type is the view's
        return slide_on_screen(home).state.view.hardware.sms == 7U;
    }));
    press("shift+i shift+i shift+i shift+i");
    EXPECT_EQ(slide_on_screen(home).state.view.kind, scene::ViewKind::Host);
}

}  // namespace
}  // namespace gridlens::test
