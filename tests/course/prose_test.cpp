// A step's keys, its prose and the facts in that, and the glossary.
#include "app/course/glossary.h"
#include "app/course/question.h"
#include "app/document/document.h"
#include "app/run/lessons.h"
#include "tests/course/lesson.h"

namespace gridlens::test {
namespace {

using scene::Face;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Keys, AreWrittenBackWhole) {
    const auto lesson = sample_lesson();
    scene::Deck deck = lesson->deck;
    deck.current = course::posed(deck.pins[2], 7);
    const std::string text = scene::scene_text(*lesson, deck);
    const auto again = sample_lesson(text);
    EXPECT_EQ(again->deck, deck);
    EXPECT_EQ(scene::scene_text(*again, again->deck), text);
    EXPECT_THAT(text, HasSubstr("solution = '''\n__global__ void twice"));
    EXPECT_EQ(document::Document(*again, {}).pin(), 2);
}

TEST(Keys, NameTheLineOfAMistake) {
    const auto refusal = [](std::string_view from, std::string_view to) {
        return complaint([&] { sample_lesson(with(sample_text(), from, to)); });
    };
    EXPECT_THAT(refusal("{3 = blocks} blocks sticks", "{3 = blocks sticks"),
                StartsWith("lesson.toml:33: this { is never"));
    EXPECT_THAT(refusal("{70 = n},", "{70 = n +},"), StartsWith("lesson.toml:34: expected a number or a name"));
    EXPECT_THAT(refusal("Drag `n`", "Drag `n"), StartsWith("lesson.toml:35: this ` is never closed"));
    EXPECT_THAT(refusal("{96}.", "96}."), StartsWith("lesson.toml:35: this } closes nothing"));
    EXPECT_THAT(refusal("130..200", "130.."), StartsWith("lesson.toml:53: expected a number"));
    EXPECT_THAT(refusal("answer = \"thread.i\"", "answer = \"c[1\""), StartsWith("lesson.toml:57: expected ']'"));
    EXPECT_THAT(refusal("answer =", "anser ="), HasSubstr("did you mean answer?"));
}

TEST(Keys, LeaveTheCaptionOfAPlainPinAlone) {
    const auto lesson = sample_lesson(sample_text() + "[[pin]]\ncaption = 'if (x) { `a *b* {n}'");
    const scene::Slide& pin = lesson->deck.pins.back();
    EXPECT_EQ(pin.caption, "if (x) { `a *b* {n}");
    EXPECT_EQ(course::passage_of(pin, std::nullopt), course::Passage{});
}

TEST(Keys, OutliveTheWorkOnPins) {
    const auto lesson = sample_lesson();
    document::Document document(*lesson, {});
    for (document.start_at_pin(0); document.walk(1);) EXPECT_FALSE(document.modified());
    document.show_solution(document.slide().teaching.exercise->solution);
    EXPECT_FALSE(document.modified());
    document.edit(scene::with_code(*lesson, "// mine"), false);
    EXPECT_TRUE(document.has_unsaved_class());

    document.show_pin(2);
    document.slide() = course::posed(document.slide(), 1);
    document.walk(1);
    document.update_pin();
    document.move_pin(2, 0);
    EXPECT_EQ(document.deck().pins[0].teaching, lesson->deck.pins[2].teaching);
    EXPECT_TRUE(document.deck().pins[0].state.view.hidden);
    document.add_pin("{ not prose");
    EXPECT_FALSE(scene::teaches(document.deck().pins[1]));
}

TEST(Prose, HasCodeEmphasisAndNumbers) {
    EXPECT_EQ(course::rich_text("A *big {2}* `a * b[{3 = n}]`, 2 * x * y"), (course::RichText{{"A "},
                                                                                              {"big ", Face::Emphasis},
                                                                                              {"2", Face::Emphasis},
                                                                                              {" "},
                                                                                              {"a * b[", Face::Code},
                                                                                              {"3", Face::Code},
                                                                                              {"]", Face::Code},
                                                                                              {", 2 * x * y"}}));
    EXPECT_EQ(plain_text(course::rich_text("`if (i) { a = 1; }` and `{1, 2}`")), "if (i) { a = 1; } and {1, 2}");
}

TEST(Prose, SpellsNumbersAsTheyWereStated) {
    EXPECT_EQ(course::number_text(i64{131072}), "131,072");
    EXPECT_EQ(course::number_text(i64{2048}, "1024"), "2048");
    EXPECT_EQ(course::number_text(i64{50}, "12.5"), "50.0");
    EXPECT_EQ(course::number_text(12.5, "13"), "13");
    EXPECT_EQ(course::number_text(200.0 / 3), "66.67");
    EXPECT_EQ(course::number_text(99.999), "100");
    EXPECT_EQ(course::number_text(-0.001, "0.0"), "0.0");
}

TEST(Prose, FollowsTheRun) {
    const auto lesson = sample_lesson();
    scene::Slide slide = lesson->deck.pins[0];
    slide.state.setup.values["n"] = 20;
    const course::FactSources run = readings_of(lesson, slide);
    EXPECT_EQ(plain_text(course::rich_text("{3 = blocks} blocks, {26 = masked} masked, i = {37 = thread.i}", &run)),
              "1 block, 12 masked, i = ?");
}

double fact(const course::FactSources& run, const std::string& text) {
    return course::real_of(course::value_of(scene::parse_fact(text, "here"), run));
}

TEST(Facts, ComeFromTheRun) {
    const auto lesson = sample_lesson();
    const course::FactSources run = readings_of(lesson, lesson->deck.pins[0]);
    const std::map<std::string, double> expected = {{"working", 70},
                                                    {"warps", 3},
                                                    {"partly_masked_warps", 1},
                                                    {"grid_x * grid_y", 3},
                                                    {"line.5", 96},
                                                    {"line.7", 70},
                                                    {"line.2", 0},
                                                    {"c.written", 70},
                                                    {"a.read", 70},
                                                    {"c.untouched", 0},
                                                    {"c[n - 1]", 138},
                                                    {"thread.lane", 5},
                                                    {"thread.rank", 5},
                                                    {"thread.reads", 1},
                                                    {"thread.writes", 1},
                                                    {"found.write_race", 0},
                                                    {"threads / 5", 19},
                                                    {"threads / 5.0", 19.2},
                                                    {"check ? 1 : view.x", 1}};
    for (const auto& [text, value] : expected) EXPECT_DOUBLE_EQ(fact(run, text), value) << text;
    EXPECT_THAT(complaint([&] { fact(run, "maskd"); }), HasSubstr("did you mean masked?"));
    for (const char* text :
         {"c[n]", "c[-1]", "d[0]", "view.x", "beside.n", "element.writers", "lanes.active", "1.0 / 0"})
        EXPECT_THAT(complaint([&] { fact(run, text); }), StartsWith("here: ")) << text;
}

TEST(Facts, FollowTheSelectionAndTheTime) {
    const auto lesson = sample_lesson();
    scene::Slide slide = lesson->deck.pins[0];
    slide.state.selection = {.element = 9};
    slide.state.cursor = {.grain = scene::Grain::Line, .time = Time{2, 3}};
    const course::FactSources run = readings_of(lesson, slide);
    ASSERT_EQ(run.main.frame.stop->moment.block->tick.line, 7);
    EXPECT_EQ(fact(run, "lanes.active"), 6);
    EXPECT_EQ(fact(run, "lanes.waiting"), 26);
    EXPECT_EQ(fact(run, "warps_at_barrier"), 0);
    EXPECT_EQ(fact(run, "element.writers * 100 + thread.i"), 109);
}

TEST(Glossary, FindsWholeWordsAndTheLongestTerm) {
    const std::vector<course::Term> terms = course::parse_glossary(R"(term = [
        { name = "bank", also = ["banks"], means = "x" }, { name = "bank conflict", means = "x" },
        { name = "threadIdx", means = "x" }])",
                                                                   "g");
    const auto found = [&](std::string_view text, bool is_code) {
        std::string names;
        for (const course::Mention& mention : mentions_in(text, is_code, terms)) names += mention.term->name + ";";
        return names;
    };
    EXPECT_EQ(found("Banks, a bank conflict, a banker, an embankment", false), "bank;bank conflict;");
    EXPECT_EQ(found("bank = threadIdx.x", true), "threadIdx;");
    EXPECT_EQ(complaint([] { course::parse_glossary("[[term]]\nname = 'a'\nmeans = 'x'\nalso = ['a']", "g"); }),
              "g:4: also repeats a");
}

TEST(Glossary, IsReadWhole) {
    EXPECT_GT(course::glossary().size(), 40);
    for (const course::Term& term : course::glossary())
        EXPECT_THAT(plain_text(course::rich_text(term.means)), testing::EndsWith(".")) << term.name;
}

}  // namespace
}  // namespace gridlens::test
