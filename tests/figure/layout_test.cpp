#include <fmt/format.h>
#include <gtest/gtest.h>

#include "app/cairo/fonts.h"
#include "app/run/lessons.h"
#include "gpu/base/utf8.h"
#include "tests/figure/lessons.h"

namespace gridlens::figure {
namespace {

using picture::Drawing;
using picture::Rect;
using picture::Text;
using namespace cairo;
using test::Lesson;

/// From the top of a capital to the foot of a descender.
Rect ink_of(const Text& text) {
    return {text.at.x, text.at.y - text.size * 0.73F, text.at.x + text_width(text.text, text.font) * text.size,
            text.at.y + text.size * 0.2F};
}

bool overlap(const Rect& a, const Rect& b) { return !a.clipped(b).inset(0.3F).empty(); }

/// What is off the page or on top of something else; empty if nothing is.
std::string fault_of(const Drawing& drawing, const PageLayout& layout) {
    const Rect page = {0, 0, layout.setup.width, layout.setup.height};
    std::vector<Rect> areas = {layout.headline, layout.passage, layout.legend, layout.footer};
    for (const StateArea& side : layout.sides) {
        areas.push_back(side.stage);
        for (const auto& entry : side.cards) areas.push_back(entry.second);
    }
    for (std::size_t i = 0; i < areas.size(); ++i) {
        if (!areas[i].empty() && areas[i].clipped(page) != areas[i]) return "an area is off the page";
        for (std::size_t j = 0; j < i; ++j) {
            if (overlap(areas[i], areas[j])) return fmt::format("areas {} and {} overlap", j, i);
        }
    }
    // A card moves up into the room that those above it do not use.
    for (const StateArea& side : layout.sides) {
        for (const auto& [card, rect] : side.cards) {
            for (const auto& [other, above] : side.cards) {
                if (above.left == rect.left) areas.push_back({rect.left, above.top, rect.right, rect.bottom});
            }
        }
    }
    std::vector<std::pair<Rect, const Text*>> texts;
    for (const picture::Mark& mark : drawing) {
        if (const auto* text = std::get_if<Text>(&mark)) texts.emplace_back(ink_of(*text), text);
    }
    std::ranges::sort(texts, {}, [](const auto& entry) { return entry.first.top; });
    for (auto one = texts.begin(); one != texts.end(); ++one) {
        const auto holds = [&](const Rect& area) { return one->first.clipped(area.inset(-6)) == one->first; };
        if (std::ranges::none_of(areas, holds)) return one->second->text + " leaves its area";
        for (auto other = one + 1; other != texts.end() && other->first.top < one->first.bottom; ++other) {
            if (overlap(one->first, other->first)) return one->second->text + " overlaps " + other->second->text;
        }
    }
    return "";
}

void expect_tidy(Lesson& lesson) {
    FigurePages pages = lesson.pages();
    const PageLayout layout = lay_out(pages.series({0}), lesson.options);
    const Options& options = lesson.options;
    SCOPED_TRACE(fmt::format("{} at {}x{}{}", lesson.scene->title, options.width, options.height,
                             options.tight ? ", tight" : ""));
    EXPECT_EQ(fault_of(compose(pages.page(0), layout, options), layout), "");
    EXPECT_LE(layout.setup.pixel_width(), options.width);
    EXPECT_LE(layout.setup.pixel_height(), options.height);
    if (options.tight) return;
    EXPECT_EQ(layout.setup.pixel_width(), options.width);
    EXPECT_EQ(layout.setup.pixel_height(), options.height);
}

void expect_tidy_at_all_sizes(Lesson& lesson) {
    using Size = std::tuple<u32, u32, bool>;
    for (const Size& size : {Size{1920, 1080, false}, Size{1024, 768, false}, Size{701, 1303, false},
                             Size{3001, 500, false}, Size{1920, 1080, true}}) {
        std::tie(lesson.options.width, lesson.options.height, lesson.options.tight) = size;
        expect_tidy(lesson);
    }
}

/// All the text of the one page, a line of it after another.
std::string words_of(Lesson& lesson) {
    FigurePages pages = lesson.pages();
    std::string words;
    for (const auto& mark : compose(pages.page(0), lay_out(pages.series({0}), lesson.options), lesson.options)) {
        if (const auto* text = std::get_if<Text>(&mark)) words += text->text + ' ';
    }
    return words;
}

bool says(Lesson& lesson, std::string_view words) { return words_of(lesson).find(words) != std::string::npos; }

TEST(Layout, EveryLessonIsTidyAtEverySize) {
    for (const run::Lesson& each : run::lessons()) {
        Lesson lesson({.name = each.id, .thread = "0"});
        expect_tidy_at_all_sizes(lesson);
        lesson.state().cursor = {scene::Grain::Line, {}, Time{0, 4}};
        expect_tidy_at_all_sizes(lesson);
        lesson.deck.current.beside = lesson.state();
        expect_tidy_at_all_sizes(lesson);
    }
}

TEST(Layout, FindingsAndRefusalsAreTidy) {
    for (const char* change : {"check=0", "bx=2048"}) {
        Lesson lesson({.name = "matrix-add", .set = {change}});
        expect_tidy_at_all_sizes(lesson);
        lesson.deck.current.beside = scene::initial_state(*lesson.scene);
        expect_tidy_at_all_sizes(lesson);
    }
}

TEST(Layout, EveryChoiceOfPartsIsTidy) {
    Lesson lesson({.name = "block-sums", .set = {"n=100"}, .thread = "3"});
    lesson.state().cursor = {scene::Grain::Line, {}, Time{0, 4}};
    for (u32 bits = 0; bits < 64; ++bits) {
        const auto has = [&](u32 bit) { return (bits >> bit & 1U) != 0; };
        lesson.options.parts = {has(0), has(1), has(2), has(3), has(4), has(5)};
        for (const bool paired : {false, true}) {
            SCOPED_TRACE(fmt::format("parts {:06b}, paired {}", bits, paired));
            lesson.deck.current.beside = paired ? std::optional(lesson.state()) : std::nullopt;
            lesson.options.tight = bits % 3 == 0;
            expect_tidy(lesson);
        }
    }
}

TEST(Layout, ALongCaptionWrapsAndAnEndlessOneIsCut) {
    Lesson lesson({.name = "square"});
    std::string& caption = lesson.deck.current.caption;
    for (int word = 0; word < 60; ++word) caption += "thread ";
    caption += "end";
    expect_tidy_at_all_sizes(lesson);
    EXPECT_TRUE(says(lesson, caption));
    caption = std::string(1200, 'W');
    expect_tidy_at_all_sizes(lesson);
    EXPECT_TRUE(says(lesson, "W…"));
}

TEST(Layout, NothingMovesFromStepToStep) {
    Lesson lesson({.name = "block-sums", .set = {"n=64"}});
    lesson.options.parts.named = true;
    FigurePages pages = lesson.pages(Steps::Line);
    ASSERT_EQ(pages.laid_out_with(0).size(), pages.size());
    const PageLayout layout = lay_out(pages.series(pages.laid_out_with(0)), lesson.options);
    ASSERT_TRUE(layout.sides[0].cards.contains(Card::Lanes) && layout.sides[0].cards.contains(Card::Block));
    std::map<std::size_t, std::vector<picture::Band>> rows;  // by launch
    for (std::size_t number = 0; number < pages.size(); ++number) {
        const FigurePage page = pages.page(number);
        const Drawing drawing = compose(page, layout, lesson.options);
        EXPECT_EQ(fault_of(drawing, layout), "") << number;
        const auto is_field = [](const picture::Mark& mark) {
            return std::holds_alternative<picture::CellField>(mark);
        };
        const auto& now = std::get<picture::CellField>(*std::ranges::find_if(drawing, is_field)).bands.rows;
        EXPECT_EQ(rows.try_emplace(page.slide.state.setup.launch, now).first->second, now) << number;
    }
    EXPECT_EQ(rows.size(), 2U);
}

TEST(Layout, StatesSideBySideHaveCellsOfOneSize) {
    Lesson lesson({.name = "picture", .grid = "down"});
    lesson.deck.current.beside = scene::initial_state(*lesson.scene);
    lesson.deck.current.beside->view = lesson.deck.current.state.view;
    const std::array areas = {Rect{0, 0, 900, 600}, Rect{1000, 0, 1900, 600}};
    const auto stages = stages_of(lesson.pages().page(0), areas, lesson.options.slide_style(), {});
    EXPECT_EQ(stages[0].title, "Grid rounded up");
    EXPECT_EQ(stages[0].threads->lens.scale, stages[1].threads->lens.scale);
    EXPECT_EQ(stages[0].memory->lens.scale, stages[1].memory->lens.scale);
    EXPECT_EQ(stages[0].memory->area.top, stages[1].memory->area.top);
}

TEST(Layout, ItSaysWhatRanAndThatAnOrderIsNoPromise) {
    Lesson lesson({.name = "matrix-add"});
    EXPECT_TRUE(says(lesson, "Ran on the CPU simulator"));
    EXPECT_FALSE(says(lesson, "One possible order"));
    lesson.state().cursor.time = Time{2, 0};
    EXPECT_TRUE(says(lesson, "2 of 6 blocks done"));
    EXPECT_TRUE(says(lesson, "One possible order"));
}

TEST(Layout, CodeBesideAFindingHasTheLineNumbersThatItCites) {
    Lesson lesson({.name = "tiled-product", .set = {"use_barriers=off"}});
    const findings::Finding race = lesson.pages().page(0).frame.outcome->verdict.findings.at(0);
    ASSERT_NE(race.other_line, race.line);
    for (const u32 line : {race.line, race.other_line}) {
        FigurePages pages = lesson.pages();
        const auto is_its_number = [line](const picture::Mark& mark) {
            const auto* text = std::get_if<Text>(&mark);
            return text != nullptr && text->text == fmt::format("line {}", line);
        };
        EXPECT_TRUE(std::ranges::any_of(
            compose(pages.page(0), lay_out(pages.series({0}), lesson.options), lesson.options), is_its_number))
            << line;
    }
}

TEST(Layout, AQuestionHidesTheFindings) {
    Lesson lesson({.name = "matrix-add", .grid = "down"});
    const std::string title = "are never written";
    EXPECT_TRUE(says(lesson, title));
    lesson.state().view.hidden = true;
    EXPECT_FALSE(says(lesson, title));
}

// The core measures with stb_truetype, and Cairo paints with FreeType.
TEST(Glyphs, TheCoreMeasuresWhatCairoPaints) {
    constexpr double size = 4096;
    cairo_matrix_t scale, identity;
    cairo_matrix_init_scale(&scale, size, size);
    cairo_matrix_init_identity(&identity);
    const std::unique_ptr<cairo_font_options_t, decltype(&cairo_font_options_destroy)> options(
        cairo_font_options_create(), cairo_font_options_destroy);
    cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
    for (u32 face = 0; face < resources::font_count; ++face) {
        const std::unique_ptr<cairo_scaled_font_t, decltype(&cairo_scaled_font_destroy)> font(
            cairo_scaled_font_create(font_face(face), &scale, &identity, options.get()), cairo_scaled_font_destroy);
        for (const char32_t character : std::u32string_view(U" aW0_[{…×→≈−–·éПΩ\u00A0")) {
            const std::string text = encode_utf8(character);
            cairo_text_extents_t painted;
            cairo_scaled_font_text_extents(font.get(), text.c_str(), &painted);
            EXPECT_NEAR(resources::embedded_text_width(text, static_cast<picture::Font>(face)),
                        painted.x_advance / size, 1e-4)
                << text << " in face " << face;
        }
    }
    EXPECT_EQ(resources::embedded_text_width("線", picture::Font::Code),
              resources::embedded_text_width("[U+7DDA]", picture::Font::Code));
}

TEST(Glyphs, OtherScriptsComeOutAsTyped) {
    const auto characters = [](std::string_view text) {
        std::u32string result;
        for (const resources::Glyph& glyph : glyphs_of(text, picture::Font::TextBold)) result += glyph.character;
        return result;
    };
    EXPECT_EQ(characters("é <&\"> Поток"), U"é <&\"> Поток");
    EXPECT_EQ(characters("a\U0010FFFE"), U"a[U+10FFFE]");
    if (!cairo::system_font_for(U'線')) GTEST_SKIP() << "this computer has no CJK font";
    EXPECT_EQ(characters("線程"), U"線程");
    EXPECT_NEAR(text_width("線程", picture::Font::Text), 2, 0.1);
}

}  // namespace
}  // namespace gridlens::figure
