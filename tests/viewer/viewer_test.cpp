// The viewer as the page's front end uses it: commands in, and a description of the page out.
#include "app/viewer/viewer.h"

#include <gmock/gmock.h>

#include "app/run/lessons.h"
#include "app/viewer/keys.h"
#include "app/viewer/wire.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using viewer::Command;

page::Bundle course_bundle() {
    page::Bundle bundle = {.title = "The course", .id = "course"};
    for (const run::Lesson& lesson : run::lessons())
        bundle.entries.push_back({.id = lesson.id, .title = lesson.title, .text = std::string(lesson.text)});
    return bundle;
}

std::string text_of(const viewer::Prose& prose) {
    std::string text;
    for (const viewer::Span& span : prose) text += span.text;
    return text;
}

class Student {
public:
    explicit Student(const std::string& address, page::Bundle bundle = course_bundle()) : bundle_(std::move(bundle)) {
        type("open", address);
    }

    const viewer::Reply& send(std::vector<Command> commands) {
        request.commands = std::move(commands);
        ++request.random;
        return page = viewer_.answer(request);
    }
    const viewer::Reply& press(const std::string& name, double value = 0) { return send({{name, {}, value}}); }
    const viewer::Reply& type(const std::string& name, const std::string& text) { return send({{name, text}}); }

    /// Null if the page has none.
    const viewer::Widget* widget(std::string_view start) const {
        std::vector lists = {&page.steps.task, &page.steps.way, &page.tools, &page.timeline};
        for (const viewer::Group& group : page.settings) lists.push_back(&group.widgets);
        for (const auto* list : lists) {
            for (const viewer::Widget& each : *list) {
                if (each.name.starts_with(start)) return &each;
            }
        }
        return nullptr;
    }
    std::string says(std::string_view name) const {
        const viewer::Widget* found = widget(name);
        return found != nullptr ? found->text + text_of(found->prose) : "no such widget";
    }
    std::string card(const std::string& name) const {
        const auto found = std::ranges::find(page.cards, name, &viewer::Card::name);
        return found != page.cards.end() ? found->picture.description : "";
    }
    std::string words() const {
        std::string text;
        for (const viewer::Prose& paragraph : page.steps.paragraphs) text += text_of(paragraph) + '\n';
        return text;
    }
    /// A point on the first label of the picture that has this text.
    picture::Point label(const std::string& text) const {
        for (const figure::PaintItem& mark : page.stage.picture.marks) {
            const auto* found = std::get_if<picture::Text>(&mark);
            if (found != nullptr && found->text == text) return {found->at.x + 2, found->at.y - 2};
        }
        ADD_FAILURE() << "no label " << text;
        return {};
    }
    std::vector<u32> marks() const { return encode_reply(page, request.screen).marks; }

    viewer::Request request = {.screen = {1000, 560, 380}};
    viewer::Reply page;

private:
    page::Bundle bundle_;
    viewer::Viewer viewer_{bundle_, run::core_tools(), [](float) {}};
};

class EachLesson : public testing::TestWithParam<std::string> {};

TEST_P(EachLesson, EveryStepHasWordsAndAPictureAndAnAddressThatOpensIt) {
    Student student("scene=" + GetParam());
    const std::size_t steps = student.page.steps.captions.size();
    ASSERT_GT(steps, 1);
    for (std::size_t step = 0; step < steps; ++step) {
        SCOPED_TRACE(student.page.address);
        EXPECT_EQ(student.page.steps.shown, step);
        EXPECT_EQ(student.page.problem + student.page.notice + text_of(student.page.steps.feedback), "");
        EXPECT_NE(student.words(), "");
        EXPECT_GT(student.page.stage.picture.marks.size(), 3);
        const std::string address = student.page.address, words = student.words();
        EXPECT_EQ(student.type("open", address).address, address);
        EXPECT_EQ(student.words(), words);
        student.press("next");
    }
}

INSTANTIATE_TEST_SUITE_P(Course, EachLesson, testing::ValuesIn(run::lesson_ids()), [](const auto& lesson) {
    std::string name = lesson.param;
    std::ranges::replace(name, '-', '_');
    return name;
});

TEST(Viewer, SlidersSwitchesAndTheGridMakeRealRuns) {
    Student student("scene=vector-add");
    EXPECT_EQ(student.says("count Threads"), "64");
    student.type("set n", "2*bx + 6");
    EXPECT_EQ(student.says("count Masked"), "26");
    EXPECT_THAT(student.words(), HasSubstr("n is 70, which is exactly 3 blocks"));
    student.press("set check", 0);
    EXPECT_EQ(student.says("count Out of bounds"), "26");
    EXPECT_THAT(student.card("code"), Not(HasSubstr("if")));
    student.press("grid", 1);
    EXPECT_THAT(student.card("finding 0"), HasSubstr("6 elements of c are never written"));
    student.send({{.name = "set n", .by = {1, 0}}});
    EXPECT_THAT(text_of(student.page.verdict), HasSubstr("7 elements"));
    student.press("set n", 0);
    EXPECT_EQ(student.says("set n"), "1");
    EXPECT_EQ(student.press("reset").address, "scene=vector-add&step=1");
}

TEST(Viewer, ATypedValueMayHaveCommasAmongItsDigitsOrItsArguments) {
    Student student("scene=vector-add");
    student.type("set n", "1,024");
    EXPECT_EQ(student.says("set n"), "1024");
    student.type("set n", "min(8, 16)");
    EXPECT_EQ(student.says("set n"), "8");
}

TEST(Viewer, AnAddressOpensTheSameMoment) {
    Student student("scene=matrix-add&step=2");
    student.type("set rows", "21");
    student.press("grain", 4);
    student.type("go to", "9, 7");
    student.type("key", "w");
    student.press("step");
    student.press("zoom in");
    ASSERT_EQ(student.page.notice, "");
    EXPECT_THAT(student.page.address, testing::AllOf(HasSubstr("&set.rows=21&"), HasSubstr("&grain=line&time=")));
    EXPECT_THAT(student.page.address, testing::MatchesRegex("[-a-z0-9_.,=&]+"));
    const Student other(student.page.address);
    EXPECT_EQ(other.page.notice, "");
    EXPECT_EQ(other.page.address, student.page.address);
    EXPECT_EQ(other.says("time"), student.says("time"));
    EXPECT_EQ(other.card("selection"), student.card("selection"));
    EXPECT_EQ(other.page.stage.picture.description, student.page.stage.picture.description);
}

TEST(Viewer, AnAddressThatDoesNotFitSaysWhyAndStillOpens) {
    for (const auto& [address, cause] : {std::pair("scene=nothing", "no scene named nothing"),
                                         {"scene=vector-add&step=99", "from 0 to 6"},
                                         {"scene=vector-add&set.m=4", "page: m is not a key of set"},
                                         {"scene=vector-add&show=%0A[[pin]]", "show"},
                                         {"scene=vector-add&thread=1,2,3,4", "thread"},
                                         {"scene=vector-add&%FF%=1e", "does not fit"}}) {
        const Student student(address);
        EXPECT_THAT(student.page.notice, HasSubstr(cause)) << address;
        EXPECT_EQ(student.page.problem, "");
        EXPECT_FALSE(student.marks().empty());
    }
}

TEST(Viewer, PointingShowsAThreadAndClickingKeepsIt) {
    Student student("scene=vector-add&step=4");
    const std::string words = student.words(), address = student.page.address;
    const picture::Point cell = student.label("69");
    student.send({{.name = "point", .at = cell}});
    EXPECT_THAT(student.card("selection"), HasSubstr("69"));
    EXPECT_EQ(student.words(), words);
    EXPECT_EQ(student.page.address, address);
    student.send({{.name = "click", .at = cell}, {"leave"}});
    EXPECT_THAT(student.card("selection"), HasSubstr("69"));
    EXPECT_NE(student.page.address, address);
}

TEST(Viewer, ADiagramHasTipsAndClicksAndControlsOfItsOwn) {
    Student student("scene=block-size&step=2");
    const picture::Point bar = {student.label("512").x + 10, student.label("512").y - 40};
    EXPECT_TRUE(student.send({{.name = "point", .at = bar}}).stage.clickable);
    EXPECT_THAT(student.page.stage.tip, HasSubstr("threads"));
    student.send({{.name = "click", .at = bar}});
    EXPECT_NEAR(std::stoi(student.says("set bx")), 512, 32);
    EXPECT_THAT(student.type("view Registers", "999").address, HasSubstr("hardware.registers=255"));
}

TEST(Viewer, SaysThatOnlyTheDesktopAppCanTimeCode) {
    const Student student("scene=why-gpu&step=5");
    EXPECT_THAT(student.words(), HasSubstr("no line for the CPU"));
    EXPECT_THAT(student.page.stage.picture.description, Not(HasSubstr("Measure")));
}

TEST(Viewer, ZoomsAndPansAndFits) {
    Student student("scene=matrix-add");
    const std::vector<u32> whole = student.marks();
    const picture::Point cell = student.label("1,1");
    EXPECT_TRUE(student.send({{.name = "zoom", .value = 4, .at = cell}}).stage.zoomed);
    const std::string zoomed = student.page.address;
    EXPECT_NE(student.send({{.name = "drag", .at = cell, .by = {-60, -40}}}).address, zoomed);
    EXPECT_FALSE(student.type("key", "f").stage.zoomed);
    EXPECT_EQ(student.marks(), whole);
}

TEST(Viewer, PlaysByItsClockAndStopsAtTheEnd) {
    Student student("scene=vector-add&step=4");
    ASSERT_TRUE(student.press("play").wake_in);
    EXPECT_EQ(student.says("time"), "0 of 3 blocks done");
    for (const char* time : {"1 of 3 blocks done", "2 of 3 blocks done", "3 of 3 blocks done"}) {
        student.request.time += *student.page.wake_in + 0.5;
        student.send({});
        EXPECT_EQ(student.says("time"), time);
    }
    EXPECT_EQ(student.widget("play")->label, "Play");
    student.press("wave", 1);
    EXPECT_EQ(student.says("time"), "1 of 3 blocks done");
}

TEST(Viewer, AQuestionKeepsItsAnswerWhileTheStudentLooksAround) {
    Student student("scene=vector-add&step=6&numbers=7");
    const int n = std::stoi(student.says("set n")), block = std::stoi(student.says("set bx"));
    const std::string entry = student.widget("answer")->name, answer = std::to_string((block - n % block) % block);
    EXPECT_EQ(student.says("count Masked"), "?");
    EXPECT_EQ(student.card("verdict") + text_of(student.page.verdict), "");
    EXPECT_THAT(student.type(entry, "many").notice, HasSubstr("Type a number"));
    EXPECT_THAT(text_of(student.type(entry, answer + " + 1").steps.feedback), HasSubstr("Not quite"));
    student.type("set n", "n + 1");
    EXPECT_TRUE(student.type(entry, answer).steps.solved);
    EXPECT_THAT(student.words(), HasSubstr("Answer: " + answer + "."));
    EXPECT_FALSE(student.press("anew").steps.solved);
    EXPECT_NE(student.widget("answer")->name, entry);
}

TEST(Viewer, AnExerciseShowsItsBrokenRunAndOnlyASolutionThatThePageCarries) {
    Student student("scene=fix-the-check&step=4");
    EXPECT_THAT(student.says("editing"), HasSubstr("needs the Gridlens desktop app"));
    EXPECT_NE(student.card("finding 0"), "");
    student.press("solution");
    EXPECT_EQ(student.card("finding 0"), "");
    EXPECT_THAT(student.words(), HasSubstr("Solution: A check must cover"));
    EXPECT_THAT(student.press("previous").address, Not(HasSubstr("solution")));

    page::Bundle bundle = course_bundle();
    std::string& text = std::ranges::find(bundle.entries, "fix-the-check", &page::Entry::id)->text;
    text = text.substr(0, text.find("solution = ")) + "solution = ''\n";
    const Student without("scene=fix-the-check&step=4&solution=1", bundle);
    EXPECT_EQ(without.widget("solution"), nullptr);
    EXPECT_NE(without.card("finding 0"), "");
}

TEST(Viewer, SizesPastItsLimitsAreRefusedByName) {
    Student student("scene=vector-add");
    EXPECT_THAT(student.type("set n", "20,000,000").problem,
                HasSubstr("a would have 20,000,000 elements, and a page's limit is 16,777,216"));
    EXPECT_THAT(student.type("set n", "16000000").problem, HasSubstr("a page's limit is 768"));
    student.type("set n", "5");
    student.press("grid", 2);
    EXPECT_THAT(student.type("gridDim.x", "1000000").problem, HasSubstr("32,000,000 threads"));
    EXPECT_EQ(student.type("gridDim.x", "1").problem, "");
}

TEST(Viewer, CodeThatHasNotRunIsListedWithItsLineNumbers) {
    page::Bundle bundle = course_bundle();
    std::string& text = std::ranges::find(bundle.entries, "vector-add", &page::Entry::id)->text;
    text.insert(text.find("#else\n") + 6, "  nonsense;\n");
    const Student student("scene=vector-add&step=3", bundle);
    EXPECT_THAT(student.page.problem, HasSubstr("compiled"));
    EXPECT_THAT(student.card("unrun code"), testing::ContainsRegex("\n9 +nonsense;"));
}

TEST(Viewer, AHeldRequestRunsNothing) {
    Student student("scene=vector-add");
    student.request.held = true;
    student.send({{"open", "scene=vector-add"}, {"set n", "500"}, {"step"}});
    EXPECT_THAT(student.page.problem, HasSubstr("stopped"));
    EXPECT_EQ(student.says("set n"), "500");
    EXPECT_TRUE(student.page.cards.empty());
    student.request.held = false;
    EXPECT_EQ(student.send({}).problem, "");
    EXPECT_EQ(student.says("count Threads"), "512");
}

TEST(Viewer, EveryKeyWorksInEveryViewOnAPhone) {
    Student student("scene=vector-add&step=3");
    student.request.screen = {360, 400, 330, 3};
    for (std::size_t view = 0; view < scene::view_kind_words.size(); ++view) {
        student.press("reset");
        student.press("view", static_cast<double>(view));
        for (const viewer::Key& key : viewer::keys()) {
            if (student.page.stage.zooms || key.names.size() > 1) student.type("key", key.names.back());
            EXPECT_EQ(student.page.problem, "") << student.page.address;
            EXPECT_EQ(student.page.stage.picture.width, 360);
            EXPECT_THAT(student.page.stage.picture.description, Not(HasSubstr("no room")));
        }
    }
}

TEST(Wire, RefusesARequestThatItCannotRead) {
    EXPECT_THROW(viewer::parse_request("{"), BadInput);
    EXPECT_THROW(viewer::parse_request(R"({"screen": {}})"), BadInput);
    const viewer::Request request = viewer::parse_request(R"({"time": 1, "random": 2, "held": false,
        "screen": {"stageWidth": 0, "stageHeight": 1e9, "cardWidth": 300.5, "density": 2, "theme": "dark",
                   "colourBlind": true},
        "commands": [{"name": "drag", "at": [1, 2], "by": [3, 4]}, {"name": "open", "text": ""}]})");
    EXPECT_EQ(request.screen.stage_width, 160);
    EXPECT_EQ(request.screen.stage_height, 4096);
    EXPECT_EQ(request.commands.at(0).by, (picture::Point{3, 4}));
    EXPECT_EQ(request.commands.at(1).text, "");
}

}  // namespace
}  // namespace gridlens::test
