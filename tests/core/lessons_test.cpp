// The core by itself takes every lesson from its text to marks, on one thread and with no compiler.
#include <gtest/gtest.h>

#include <algorithm>

#include "app/figure/pages.h"
#include "app/run/lessons.h"

namespace gridlens::test {
namespace {

std::shared_ptr<const scene::Scene> lesson_named(const std::string& id) {
    return std::make_shared<const scene::Scene>(run::lesson_scene(*run::find_lesson(id)));
}

class Lesson : public testing::TestWithParam<std::string> {};

TEST_P(Lesson, EveryStepBecomesMarks) {
    const auto lesson = lesson_named(GetParam());
    Control control;
    run::Runner runner(run::core_tools());
    const figure::Options options;
    figure::FigurePages pages(lesson, lesson->deck, figure::Steps::Lesson, runner, control);
    ASSERT_GE(pages.size(), lesson->deck.pins.size());
    for (std::size_t number = 0; number < pages.size(); ++number) {
        const figure::FigurePage page = pages.page(number);
        EXPECT_EQ(page.frame.outcome->verdict.not_judged, "") << "page " << number;
        const figure::PageLayout layout = figure::lay_out(pages.series({number}), options);
        EXPECT_GT(figure::compose(page, layout, options).size(), 10) << "page " << number;
    }
}

INSTANTIATE_TEST_SUITE_P(Course, Lesson, testing::ValuesIn(run::lesson_ids()), [](const auto& lesson) {
    std::string name = lesson.param;
    std::ranges::replace(name, '-', '_');
    return name;
});

TEST(Core, FindsAMissingBoundsCheck) {
    const auto lesson = lesson_named("matrix-add");
    scene::Setup setup = lesson->deck.current.state.setup;
    Control control;
    run::Runner runner(run::core_tools());
    EXPECT_TRUE(runner.run(lesson, setup, control)->verdict.findings.empty());
    setup.values.at("check") = 0;
    EXPECT_EQ(runner.run(lesson, setup, control)->verdict.findings.at(0).kind, FindingKind::OutOfBounds);
}

TEST(Core, RefusesCodeThatNeedsACompiler) {
    scene::Scene edited = *lesson_named("vector-add");
    edited.code += "__global__ void another() {}\n";
    Control control;
    run::Runner runner(run::core_tools());
    EXPECT_THROW(runner.run(std::make_shared<const scene::Scene>(edited), edited.deck.current.state.setup, control),
                 Unsupported);
}

}  // namespace
}  // namespace gridlens::test
