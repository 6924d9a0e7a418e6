// Every built-in lesson is true to its runs, and makes a deck whose words stay on their pages.
#include "app/run/lessons.h"

#include "app/cairo/export.h"
#include "app/course/check.h"
#include "app/figure/pages.h"
#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/run/runner.h"
#include "tests/course/lesson.h"

namespace gridlens::test {
namespace {

/// The words of each page, once they are known to lie in their own room.
std::vector<std::string> words_on_pages(const std::shared_ptr<const scene::Scene>& lesson,
                                        const figure::Options& options) {
    Control control;
    run::Runner runner(native::tools());
    figure::FigurePages pages(lesson, lesson->deck, figure::Steps::Lesson, runner, control);
    const picture::Style style = options.style(1);
    std::vector<std::string> words(pages.size());
    for (std::size_t number = 0; number < pages.size(); ++number) {
        const figure::PageLayout layout = lay_out(pages.series(pages.laid_out_with(number)), options);
        EXPECT_GT(layout.legend.top - layout.passage.bottom, layout.setup.height * 0.5F);
        EXPECT_GE(layout.sides[0].stage.top, layout.passage.bottom);
        for (const picture::Mark& mark : compose(pages.page(number), layout, options)) {
            const auto* text = std::get_if<picture::Text>(&mark);
            if (text == nullptr || text->at.y > layout.passage.bottom) continue;
            EXPECT_LE(text->at.x + style.width(text->text, text->font, text->size), layout.passage.right + 1);
            words[number] += text->text + " ";
        }
    }
    return words;
}

TEST(Deck, HidesAnswersUntilTheNextPage) {
    using testing::HasSubstr;
    for (const u32 width : {1920U, 1080U}) {
        const std::vector<std::string> words = words_on_pages(sample_lesson(), {.width = width});
        ASSERT_EQ(words.size(), 6);
        EXPECT_THAT(words[0], testing::AllOf(testing::StartsWith("The last of 3 blocks sticks out"), HasSubstr("27.1"),
                                             HasSubstr("Try it"), testing::EndsWith("now? ")));
        EXPECT_THAT(words[2], testing::AllOf(HasSubstr("Question"), testing::Not(HasSubstr("Answer"))));
        EXPECT_THAT(words[3], testing::AllOf(testing::StartsWith(words[2]), HasSubstr("Answer")));
        EXPECT_THAT(words[4], testing::AllOf(HasSubstr("Exercise"), testing::Not(HasSubstr("Solution"))));
        EXPECT_THAT(words[5], HasSubstr("must do nothing: here 26 of them."));
    }
}

TEST(Deck, RefusesWordsThatNoPageHolds) {
    std::string essay;
    for (int words = 0; words < 3000; ++words) essay += "whole ";
    EXPECT_THAT(complaint([&] { words_on_pages(sample_lesson(with(sample_text(), "*whole*", essay)), {}); }),
                testing::HasSubstr("do not fit on a page"));
}

class BuiltIn : public testing::TestWithParam<std::string> {};

TEST_P(BuiltIn, IsTrueAndMakesADeck) {
    use_build_cache();
    const auto lesson = std::make_shared<const scene::Scene>(native::open_scene(GetParam()));
    const std::vector<scene::Slide>& steps = lesson->deck.pins;
    Control control;
    const course::LessonReport checked = course::check_lesson(lesson, 8, native::tools(), control);
    for (const auto& [step, cause] : checked.problems) ADD_FAILURE() << "step " << step << ": " << cause;
    EXPECT_FALSE(lesson->topic.empty() || lesson->summary.empty());
    EXPECT_GE(steps.size(), 3);
    EXPECT_TRUE(std::ranges::all_of(steps, scene::teaches));
    EXPECT_EQ(std::ranges::count_if(steps, [](const scene::Slide& step) { return !step.teaching.to_try.empty(); }), 1);
    EXPECT_GE(checked.questions + checked.exercises, 1);

    const Scratch folder;
    run::Runner runner(native::tools());
    cairo::export_deck(lesson, lesson->deck, figure::Steps::Lesson, {}, folder.path() / "deck.pdf", runner, control);
    const auto doubled = [](const scene::Slide& step) { return step.state.view.hidden || step.teaching.exercise; };
    const std::string pdf = read_file(folder.path() / "deck.pdf");
    EXPECT_EQ(std::stoul(pdf.substr(pdf.find("/Count ") + 7, 8)), steps.size() + std::ranges::count_if(steps, doubled));
}

std::vector<std::string> lesson_ids() {
    std::vector<std::string> ids;
    for (const run::Lesson& lesson : run::lessons()) ids.push_back(lesson.id);
    return ids;
}

INSTANTIATE_TEST_SUITE_P(Lessons, BuiltIn, testing::ValuesIn(lesson_ids()), [](const auto& given) {
    std::string name = given.param;
    std::ranges::replace(name, '-', '_');
    return name;
});

}  // namespace
}  // namespace gridlens::test
