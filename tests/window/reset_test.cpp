// The window under a graphics driver that reports a reset.
#include <gmock/gmock.h>

#include "app/native/tools.h"
#include "app/render/screen.h"
#include "app/run/commands.h"
#include "app/run/gpus.h"
#include "tests/window/puppet.h"

namespace gridlens::test {
namespace {

/// As a driver does, it reports the reset only until that is over. A new context gets the real function again.
void pretend_reset() {
    GLAD_GL_ARB_robustness = 1;
    glad_glGetGraphicsResetStatusARB = []() -> GLenum {
        glad_glGetGraphicsResetStatusARB = []() -> GLenum { return GL_NO_ERROR; };
        return GL_UNKNOWN_CONTEXT_RESET;
    };
}

TEST(Reset, AResetOfTheDriverCostsNoWork) {
    const Scratch home;
    int windows = 0;
    const auto work_and_reset = [&](Puppet& puppet) {
        if (++windows == 1) {
            EXPECT_EQ(puppet.outcome()->record.engine == Engine::Simulator,
                      native::tools().attached_gpu().model == std::nullopt);
            run::set_value(puppet.document.state(), "n", 77);
            puppet.frame();
            puppet.document.add_pin("Before the reset");
            puppet.display.presenting = true;
            return pretend_reset();
        }
        puppet.frame(0, true);
        EXPECT_THAT(puppet.notices.latest().text, testing::HasSubstr("driver was reset"));
        EXPECT_TRUE(puppet.display.presenting);
        EXPECT_EQ(puppet.outcome()->record.engine, Engine::Simulator);
        EXPECT_EQ(puppet.outcome()->summary().threads.working(), 77);
        EXPECT_EQ(puppet.document.slide().caption, "Before the reset");
        EXPECT_THAT(puppet.autosave.abandoned(), testing::IsEmpty());  // the work is not offered a second time
        for (int step = 0; step < 2; ++step) puppet.press(ui::ctrl | GLFW_KEY_Z);
        puppet.settle();
        EXPECT_EQ(puppet.outcome()->summary().threads.working(), 100);
    };
    with_puppet(home, "vector-add", work_and_reset, native::EngineChoice::Auto);
    EXPECT_EQ(windows, 2);
}

TEST(Reset, EndlessResetsEndInAMessageAndTheWorkIsOffered) {
    const Scratch home;
    const auto pin_and_reset = [](Puppet& puppet) {
        puppet.document.add_pin("Unsaved");
        pretend_reset();
    };
    EXPECT_THAT([&] { with_puppet(home, "vector-add", pin_and_reset); },
                testing::ThrowsMessage<Unsupported>(testing::HasSubstr("keeps being reset")));
    with_puppet(home, "vector-add", [](Puppet& puppet) {
        ASSERT_EQ(puppet.autosave.abandoned().size(), 1U);
        const std::vector<scene::Slide> pins = puppet.autosave.abandoned_scene().deck.pins;
        EXPECT_EQ(std::ranges::count(pins, "Unsaved", &scene::Slide::caption), 3);
    });
}

}  // namespace
}  // namespace gridlens::test
