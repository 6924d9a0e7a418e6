// Questions and exercises, and the check that holds a lesson against its runs.
#include <fmt/format.h>

#include <set>
#include <sstream>

#include "app/cli/cli.h"
#include "app/course/check.h"
#include "app/course/exercise.h"
#include "app/course/question.h"
#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/run/lessons.h"
#include "app/scene_file/scene_file.h"
#include "tests/course/lesson.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;

TEST(Question, HasFreshNumbersAndAnAnswerFromTheRun) {
    const auto lesson = sample_lesson();
    std::set<std::string> asked;
    for (u64 seed = 0; seed < 20; ++seed) {
        scene::Slide slide = course::posed(lesson->deck.pins[2], seed);
        EXPECT_EQ(course::posed(slide, seed + 1), slide);
        const course::FactSources run = readings_of(lesson, slide);
        const course::Passage hidden = course::passage_of(slide, run);
        EXPECT_TRUE(run.main.frame.view.hidden && hidden.answer.empty() && hidden.working.empty());
        asked.insert(plain_text(hidden.ask));

        slide.state.view.hidden = false;
        const auto [block, thread] = slide.state.selection.thread.value();
        const i64 size = slide.state.setup.values.at("bx");
        EXPECT_EQ(plain_text(course::passage_of(slide, run).working),
                  fmt::format("i = {} × {} + {} = {}.", block.x, size, thread.x, block.x * size + thread.x));
    }
    EXPECT_GT(asked.size(), 15);
}

TEST(Question, TakesNumbersAndSums) {
    for (const char* typed : {"1029", " 1,029 ", "4*256+5", "4 × 256 + 5", "4x256 + 5 = 1029", "01029", "2059 / 2"})
        EXPECT_TRUE(course::is_right(typed, i64{1029})) << typed;
    for (const char* typed : {"1028", "1029.4", "-1029", "1029 % 7"})
        EXPECT_FALSE(course::is_right(typed, i64{1029})) << typed;
    for (const char* typed : {"66.67", "67%", "66,7", "200/3"})
        EXPECT_TRUE(course::is_right(typed, 200.0 / 3)) << typed;
    EXPECT_FALSE(course::is_right("12", 12.5));
    for (const char* typed : {"", "answer", "1 +", "1/0"})
        EXPECT_THAT(complaint([&] { course::is_right(typed, i64{1}); }), HasSubstr("Type a number")) << typed;
}

/// Each attempt is a kernel of one source, so that they take one compile between them.
course::ExerciseResult judged(int attempt) {
    const auto lesson =
        sample_lesson(with(sample_text(), "kernel = \"twice\"", fmt::format("kernel = \"k{}\"", attempt)));
    const auto source = [](const std::vector<std::string>& bodies) {
        std::string code;
        int number = 0;
        for (const std::string& body : bodies) {
            code += fmt::format(
                "__global__ void k{}(float* a, float* c, int n) {{\n"
                "int i = blockIdx.x * blockDim.x + threadIdx.x;\n{}\n}}\n",
                number++, body);
        }
        return code;
    };
    const std::vector<std::string> attempts = {"c[i] = 2 * a[i];", "", "if (i < n) c[i] = i == 40 ? 0 : 2 * a[i];",
                                               "if (i < n) { c[i] = 2 * a[i]; a[i] = 7; }",
                                               "if (i < n) c[i] = a[i] / 3 * 6 + 1e-6f;"};
    scene::Slide step = lesson->deck.pins[3];
    step.teaching.exercise->solution = source(std::vector<std::string>(attempts.size(), "if (i < n) c[i] = 2 * a[i];"));
    Control control;
    return course::judge(std::make_shared<scene::Scene>(scene::with_code(*lesson, source(attempts))), step,
                         native::tools(), control);
}

TEST(Exercise, NamesTheSmallestSizeThatFailsAndShowsIt) {
    const course::ExerciseResult unguarded = judged(0), idle = judged(1), wrong = judged(2), close = judged(4);
    EXPECT_THAT(unguarded.text, testing::StartsWith("It fails at n = 33: "));
    EXPECT_EQ(unguarded.failure.value().selection.thread, (ThreadPlace{{1, 0, 0}, {1, 0, 0}}));
    EXPECT_FALSE(idle.passed);
    EXPECT_THAT(idle.text, testing::AllOf(HasSubstr("n = 32"), HasSubstr("never written")));
    EXPECT_EQ(wrong.text, "It fails at n = 41: c[40] is 0, and should be 80.");
    EXPECT_EQ(wrong.failure.value().setup.values.at("n"), 41);
    EXPECT_EQ(wrong.failure.value().selection.element, 40);
    EXPECT_EQ(judged(3).text, "It fails at n = 32: a[0] is 7, and should be 0.");
    EXPECT_TRUE(close.passed) << close.text;
    EXPECT_THAT(close.text, HasSubstr("all 69 runs"));
}

TEST(Exercise, FailsCodeThatDoesNotCompileAndCanBeCancelled) {
    const auto lesson = sample_lesson();
    Control control;
    const auto broken = std::make_shared<scene::Scene>(scene::with_code(*lesson, "__global__ void twice( {"));
    const course::ExerciseResult judgement = course::judge(broken, lesson->deck.pins[3], native::tools(), control);
    EXPECT_FALSE(judgement.passed);
    EXPECT_EQ(judgement.text, "The code does not compile.");
    control.cancel();
    EXPECT_THROW(course::judge(lesson, lesson->deck.pins[3], native::tools(), control), Cancelled);
}

std::string problems_with(std::string_view from, std::string_view to) {
    Control control;
    std::string text;
    for (const auto& [step, cause] :
         course::check_lesson(sample_lesson(with(sample_text(), from, to)), 25, native::tools(), control).problems)
        text += fmt::format("{}: {}\n", step, cause);
    return text;
}

TEST(Check, FindsEachKindOfUntruth) {
    EXPECT_EQ(problems_with("whole", "whole 2D H100"), "");
    EXPECT_EQ(problems_with("{26 = masked}", "{25 = masked}"), "1: text: masked is 26 in the run, and not 25\n");
    EXPECT_THAT(problems_with("{27.1 =", "{27.10 ="), HasSubstr("is 27.08 in the run"));
    EXPECT_THAT(problems_with("{96}.", "96."), HasSubstr("1: try: nothing checks the number 96"));
    EXPECT_THAT(problems_with("{26 = masked}", "{masked}"), HasSubstr("states no value"));
    EXPECT_THAT(problems_with("block = [1]", "block = [3]"), HasSubstr("1: the selected thread does not exist"));
    EXPECT_THAT(problems_with("0..bx - 1", "bx..bx + 1"), HasSubstr("3: answer: thread.i: no thread"));
    EXPECT_THAT(problems_with("0..bx - 1", "1..0"), HasSubstr("3: vary: t has no value"));
    EXPECT_THAT(problems_with("answer = \"thread.i\"", "answer = \"0.001\""), HasSubstr("too small to round"));
    EXPECT_THAT(problems_with("32..100", "32, 64"), HasSubstr("4: exercise: the lesson's own code passes"));
    EXPECT_THAT(problems_with("vary = { n =", "vary = { m ="), HasSubstr("4: vary: there is no slider"));
    EXPECT_THAT(problems_with("if (i < n) c[i]", "if (i <= n) c[i]"),
                HasSubstr("4: the solution itself fails at n = 33"));
}

std::pair<int, std::string> command(const std::vector<std::string>& arguments) {
    use_build_cache();
    std::ostringstream out;
    const int status = cli::run(arguments, {}, out, out);
    return {status, out.str()};
}

TEST(Command, ChecksFilesAndCopiesLessons) {
    const Scratch folder;
    const std::string good = folder.write("good.toml", sample_text()), copy = folder.path() / "copy.toml";
    const std::string bad = folder.write("bad.toml", with(sample_text(), "{96 = threads}", "{95 = threads}"));
    EXPECT_EQ(command({"lessons", "--check", good}).first, 0);
    const auto [status, text] = command({"lessons", "--check", good, bad});
    EXPECT_EQ(status, 1);
    EXPECT_THAT(text, HasSubstr("bad.toml, step 1: text: threads is 96 in the run, and not 95"));
    EXPECT_THAT(command({"lessons", "--check", bad, "--report", "-"}).second, testing::StartsWith("{"));
    EXPECT_EQ(command({"lessons", "--check", "no-such-lesson"}).first, 2);

    EXPECT_EQ(command({"lessons", "--copy", "vector-add", copy}).first, 0);
    EXPECT_EQ(read_file(copy), native::open_scene("vector-add").text);
    EXPECT_EQ(command({"lessons", "--copy", "vector-add", good}).first, 2);
    EXPECT_EQ(read_file(good), sample_text());
    EXPECT_THAT(command({"lessons", "--copy", "vector-ad", copy}).second, HasSubstr("did you mean vector-add?"));
}

TEST(Command, DrawsOneStepAndCarriesTheLesson) {
    const Scratch folder;
    const std::string lesson = folder.write("lesson.toml", sample_text()), page = folder.path() / "page.png";
    EXPECT_THAT(command({"figure", lesson, "--pin", "3", "--steps", "lesson", "--size", "640x360", "-o", page}).second,
                HasSubstr("Wrote 2 files"));
    ASSERT_EQ(command({"figure", lesson, "--pin", "3", "--carry", "all", "--size", "640x360", "-o", page}).first, 0);
    const scene::Deck carried = scene_file::load(page).deck;
    EXPECT_EQ(carried.pins, sample_lesson()->deck.pins);
    EXPECT_EQ(carried.current, course::posed(carried.pins[2], course::figure_seed));
}

}  // namespace
}  // namespace gridlens::test
