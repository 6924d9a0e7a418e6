// What a slide shows and leaves out, and how large its text is.
#include <gmock/gmock.h>

#include "app/figure/extent.h"
#include "app/run/lessons.h"
#include "app/scene_file/scene_file.h"
#include "tests/figure/lessons.h"

namespace gridlens::figure {
namespace {

using test::Lesson;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct ComposedPage {
    explicit ComposedPage(Lesson& lesson) {
        FigurePages pages = lesson.pages();
        layout = lay_out(pages.series({0}), lesson.options);
        drawing = compose(pages.page(0), layout, lesson.options);
        for (const picture::Mark& mark : drawing) {
            if (const auto* text = std::get_if<picture::Text>(&mark)) words += text->text + ' ';
        }
    }

    PageLayout layout;
    picture::Drawing drawing;
    std::string words;
};

constexpr std::string_view two_kernels = R"(title = "Two ways"
code = '''
// A comment that no slide needs.
__device__ int twice(int x) { return x + x; }
__device__ int unused(int x) { return x * 3; }
__global__ void rising(int* out) {
    int t = threadIdx.x;
    int place = t;
    out[place] = twice(t);
}
__global__ void falling(int* out) {
    int t = threadIdx.x;
    int place = 7 - t;
    out[place] = twice(t);
}
'''
buffers = { out = { shape = [8] } }
launch = [{ kernel = "rising", grid = 1, block = 8, args = ["out"] },
          { kernel = "falling", grid = 1, block = 8, args = ["out"] }])";

TEST(Slide, EveryLessonsWordsHave18PointsAndItsCode16) {
    for (const run::Lesson& each : run::lessons()) {
        Lesson lesson({.name = each.id});
        // The speed view takes seconds to measure.
        std::erase_if(lesson.deck.pins,
                      [](const scene::Slide& pin) { return pin.state.view.kind == scene::ViewKind::Speed; });
        FigurePages pages = lesson.pages(Steps::Lesson);
        for (std::size_t number = 0; number < pages.size(); ++number) {
            const PageLayout layout = lay_out(pages.series(pages.laid_out_with(number)), lesson.options);
            EXPECT_EQ(layout.setup.zoom, 1) << each.id << ", page " << number + 1;
            const FigurePage page = pages.page(number);
            const picture::Rect stage = layout.sides.back().stage, foot = {0, layout.legend.top, 1920, 1080};
            const auto code = layout.sides.back().cards.find(Card::Code);
            for (const picture::Mark& mark : compose(page, layout, lesson.options)) {
                const auto* text = std::get_if<picture::Text>(&mark);
                if (text == nullptr) continue;
                const bool in_code = code != layout.sides.back().cards.end() && code->second.contains(text->at);
                const bool is_prose = text->at.y < stage.top || foot.contains(text->at);
                // The labels of cells, which are in the picture and on some cards, may have 12 points.
                const float points = in_code ? 16.0F : is_prose ? 18.0F : 12.0F;
                EXPECT_GE(text->size / 2, points) << each.id << ", page " << number + 1 << ": " << text->text;
            }
        }
    }
}

TEST(Slide, LeavesOutAbsentStatesAndTheGreenCard) {
    Lesson lesson({.name = "vector-add", .set = {"n=128", "bx=64"}});
    EXPECT_THAT(ComposedPage(lesson).words,
                AllOf(HasSubstr("written"), Not(HasSubstr("masked")), Not(HasSubstr("in a race")),
                      Not(HasSubstr("never written")), Not(HasSubstr("No indexing errors"))));
    lesson.state().setup.values.at("n") = 100;
    EXPECT_THAT(ComposedPage(lesson).words, HasSubstr("masked"));
}

TEST(Slide, OneMomentsLegendHasOnlyThatMomentsStates) {
    Lesson lesson({.name = "histogram", .pin = 2});  // every lane has read its bin, and none has written
    EXPECT_THAT(ComposedPage(lesson).words, AllOf(HasSubstr("read only"), Not(HasSubstr("in a race"))));
}

TEST(Slide, ItsCodeIsWhatRan) {
    const test::Scratch folder;
    Lesson lesson({.name = folder.write("two.toml", two_kernels)});
    EXPECT_THAT(ComposedPage(lesson).words, AllOf(HasSubstr("x + x"), HasSubstr("place = t"), Not(HasSubstr("unused")),
                                                  Not(HasSubstr("falling")), Not(HasSubstr("comment"))));
}

TEST(Slide, TwoStatesHaveTheirKernelsNamesAndTheLinesThatDiffer) {
    const test::Scratch folder;
    Lesson lesson({.name = folder.write("two.toml", two_kernels), .launch = 1});
    lesson.deck.current.beside = scene::initial_state(*lesson.scene);
    FigurePages pages = lesson.pages();
    const ComposedPage page(lesson);
    EXPECT_THAT(code_lines_of(pages.page(0), page.layout, lesson.options), testing::ElementsAre(6, 11));
    EXPECT_THAT(page.words, AllOf(HasSubstr(" rising "), HasSubstr(" falling ")));
    EXPECT_EQ(page.words.find("written"), page.words.rfind("written"));
    lesson.state().view.heading = "From the end";
    EXPECT_THAT(ComposedPage(lesson).words, AllOf(HasSubstr(" rising "), HasSubstr("From the end")));
    EXPECT_EQ(scene_file::load(lesson.write("a.png").at(0)).deck.current.state.view.heading, "From the end");
}

TEST(Slide, TwoViewsShareOneKey) {
    Lesson lesson({.name = "coalescing", .show = "coalescing"});
    lesson.deck.current.beside = lesson.state();
    const std::string words = ComposedPage(lesson).words;
    EXPECT_THAT(words, HasSubstr("moved, not used"));
    EXPECT_EQ(words.find("moved, not used"), words.rfind("moved, not used"));
}

TEST(Slide, TwoStatesKeepTheirSharedMemory) {
    Lesson lesson({.name = "tiled-product"});
    lesson.state().cursor = {scene::Grain::Line, {}, Time{0, 7}};
    lesson.deck.current.beside = lesson.state();
    const std::string words = ComposedPage(lesson).words;
    EXPECT_NE(words.find("sb[8][8]"), words.rfind("sb[8][8]"));
}

TEST(Slide, ABarePictureHasNothingElseAndNoSpareRoom) {
    Lesson lesson({.name = "matrix-add"});
    lesson.options = bare_options({.tight = true});
    const ComposedPage page(lesson);
    EXPECT_THAT(page.words, AllOf(HasSubstr("Threads"), Not(HasSubstr("<<<")), Not(HasSubstr("simulator")),
                                  Not(HasSubstr("written")), Not(HasSubstr(lesson.scene->title))));
    const picture::Rect all = {0, 0, page.layout.setup.width, page.layout.setup.height};
    EXPECT_GT(covered_area(page.drawing, all), all.width() * all.height() * 0.4F);
}

TEST(Slide, NamedPartsAreAllDrawnInSmallerTextIfNeedBe) {
    Lesson lesson({.name = "scaling", .pin = 3});  // its words leave the view little room
    EXPECT_FALSE(ComposedPage(lesson).layout.sides[0].cards.contains(Card::Code));
    lesson.options.parts.named = true;
    const ComposedPage page(lesson);
    EXPECT_TRUE(page.layout.sides[0].cards.contains(Card::Code));
    EXPECT_LT(page.layout.points, slide_points);
    EXPECT_EQ(page.layout.setup.pixel_width(), 1920U);
}

TEST(Slide, AHardwareViewAndAPairStillOpenAsScenes) {
    const test::Scratch folder;
    Lesson lesson({.name = folder.write("two.toml", two_kernels), .show = "coalescing"});
    EXPECT_EQ(scene_file::load(lesson.write("a.png").at(0)).deck.current.state.view.kind, scene::ViewKind::Coalescing);
    lesson.state().view.kind = scene::ViewKind::Mapping;
    lesson.deck.current.beside = lesson.state();
    EXPECT_TRUE(scene_file::load(lesson.write("a.png").at(0)).deck.current.beside);
}

TEST(Slide, AnEditableSvgHasAnElementForEachLine) {
    Lesson lesson({.name = "matrix-add"});
    lesson.deck.current.caption = "i < n && <b>";
    lesson.options.editable_text = true;
    const std::string svg = lesson.bytes("a.svg");
    EXPECT_THAT(svg, AllOf(HasSubstr(">i &lt; n &amp;&amp; &lt;b&gt;</text>"), Not(HasSubstr("glyph")),
                           testing::EndsWith("</svg>\n")));
    std::string words;
    for (bool in_tag = false; const char c : svg) {
        if (!in_tag && c != '<') words += c;
        in_tag = c == '<' || (in_tag && c != '>');
    }
    EXPECT_THAT(words, HasSubstr("\nint col = blockIdx.x*blockDim.x + threadIdx.x;\n"));
}

}  // namespace
}  // namespace gridlens::figure
