#include <random>

#include "app/scene/grid.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/text_encoding.h"
#include "tests/app/scenes.h"

namespace gridlens::test {
namespace {

using namespace scene;
using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;

Number value(const std::string& text) { return evaluate(parse_expression(text, "here"), {{"n", 100}, {"b", 32}}); }

Scene with_code(std::string_view text, const std::string& code = "") {
    return parse_scene(with(text, "source = \"add.cu\"", "code = '''\n" + code + "'''"), "s.toml", {});
}

TEST(Expressions, FollowC) {
    const std::map<std::string, Number> cases = {{"(n + b - 1) / b", i64{4}},
                                                 {"1 + 2 * 3 - 4 - 1", i64{2}},
                                                 {"-7 / 2", i64{-3}},
                                                 {"-7 % 3", i64{-1}},
                                                 {"1 << 2 + 1", i64{8}},
                                                 {"6 & 3 == 3", i64{0}},
                                                 {"1 | 2 ^ 3 & 5", i64{3}},
                                                 {"3 > 2 > 1", i64{0}},
                                                 {"!n + ~0", i64{-1}},
                                                 {"0 && 1 / 0", i64{0}},
                                                 {"n || 1 / 0", i64{1}},
                                                 {"0 ? 1 / 0 : n ? 2 : 3", i64{2}},
                                                 {"0x1E + 010 + 2u", i64{40}},
                                                 {"b * sizeof(float3)", i64{384}},
                                                 {"min(n, max(b, 64))", i64{64}},
                                                 {"(int)-2.9", i64{-2}},
                                                 {"0x1E+n--1", i64{131}},
                                                 {"b < n > (0)", i64{1}},
                                                 {"(float)n / b", 3.125},
                                                 {"1e-1 * 5 + .5f", 1.0},
                                                 {"(n ? 1 : 2.0) / 2", 0.5},
                                                 {"(n ? 1 : 2.0 < b) / 2", i64{0}}};
    for (const auto& [text, expected] : cases) EXPECT_EQ(value(text), expected) << text;
}

TEST(Expressions, NameWhatHasNoValue) {
    const std::map<std::string, std::string> cases = {{"9223372036854775807 + 1", "overflows"},
                                                      {"4294967296 * 4294967296", "overflows"},
                                                      {"(-9223372036854775807 - 1) / -1", "overflows"},
                                                      {"4 << 62", "overflows"},
                                                      {"(int)1e30", "overflows"},
                                                      {"9223372036854775808", "too large"},
                                                      {"1 << 64", "shifts"},
                                                      {"n % (b - 32)", "100 % (32 - 32), divides by zero"},
                                                      {"1.5 % 2", "fraction"},
                                                      {"sqrt(n)", "only functions"},
                                                      {"1,000", "expected an operator"},
                                                      {"n // 2", "expected an operator"},
                                                      {"n = 2", "expected an operator"},
                                                      {"(short)n", "only casts"},
                                                      {"min(n)", "takes two numbers"},
                                                      {"08", "not a number"},
                                                      {"n +", "\n    n +\n       ^"}};
    for (const auto& entry : cases) EXPECT_THAT(complaint([&] { value(entry.first); }), HasSubstr(entry.second));
}

TEST(Grid, RecognisesTheUsualWaysOfRounding) {
    const std::map<std::string, GridMode> cases = {{"(cols + bx - 1) / bx", GridMode::Up},
                                                   {"(bx + cols - 1) / bx", GridMode::Up},
                                                   {"(cols + (bx - 1)) / bx", GridMode::Up},
                                                   {"(cols - 1) / bx + 1", GridMode::Up},
                                                   {"1 + (cols - 1) / bx", GridMode::Up},
                                                   {"(cols - 1 + bx) / bx", GridMode::Up},
                                                   {"cols / bx", GridMode::Down},
                                                   {"rows * 2 / bx", GridMode::Down},
                                                   {"cols / bx + 1", GridMode::AsWritten},
                                                   {"(cols + 3) / bx", GridMode::AsWritten},
                                                   {"cols / by", GridMode::AsWritten},
                                                   {"7", GridMode::AsWritten}};
    for (const auto& [text, mode] : cases) {
        SCOPED_TRACE(text);
        const Scene read = with_code(with(with(add_scene, "(rows + by - 1) / by", "1"), "(cols + bx - 1) / bx", text));
        EXPECT_EQ(written_rounding(read.launches[0]), mode);
        EXPECT_EQ(can_round(read.launches[0]), mode != GridMode::AsWritten);
        const auto blocks = [&read](const std::string& choice) {
            scene::Setup setup = initial_state(read).setup;
            assign_grid(read, setup, choice);
            return evaluate_integer(grid_size(read, setup, 0, 0), setup.values);
        };
        EXPECT_EQ(blocks("5,2"), 5);
        if (mode == GridMode::AsWritten) {
            EXPECT_THAT(complaint([&] { blocks("up"); }), HasSubstr("cannot be rounded"));
        } else {
            EXPECT_EQ(blocks("up"), 3);
            EXPECT_EQ(blocks("down"), 2);
        }
    }
}

TEST(Listing, ShowsTheBranchThatRunsAndKeepsLineNumbers) {
    const Scene read =
        with_code(std::string(add_scene) + "[switches]\np = { value = true }\nq = { value = true }\n",
                  "#if p // why\nA\n#  if !q\nB\n#  endif\n#elif q\nC\n#else\nD\n#endif\n#if OTHER\nE\n#endif\n");
    const auto shown = [&read](i64 p, i64 q) {
        std::string text;
        for (const ListedLine& line : listing_of(read, {{"p", p}, {"q", q}}).lines) {
            text += std::to_string(line.number) + line.text + ";";
        }
        return with(text, "11#if OTHER;12E;13#endif;", "");
    };
    EXPECT_EQ(shown(1, 1), "2A;");
    EXPECT_EQ(shown(1, 0), "2A;4B;");
    EXPECT_EQ(shown(0, 1), "7C;");
    EXPECT_EQ(shown(0, 0), "9D;");
    const source::CompileInput source = listing_of(read, {{"p", 0}, {"q", 1}}).source;
    EXPECT_EQ(source.text, "\n\n\n\n\n\nC\n\n\n\n#if OTHER\nE\n#endif\n");
    EXPECT_EQ(source.defines.at("q"), "1");
}

class RandomDecks {
public:
    explicit RandomDecks(const Scene& scene) : scene_(scene) {}

    Deck next() {
        Deck deck = {.current = slide()};
        for (u32 count = below(4); count > 0; --count) deck.pins.push_back(slide());
        if (coin()) deck.presented = {"check", "rows"};
        return deck;
    }

private:
    u32 below(u32 limit) { return static_cast<u32>(random_() % limit); }
    bool coin() { return below(2) == 0; }
    Dim3 dim3() { return {below(~0U), below(3), below(3)}; }

    std::optional<Camera> camera() {
        if (coin()) return std::nullopt;
        return Camera{below(1000) / 7e7, below(1000) - 500.0, 1 + below(~0U) / 3.0, 0.5, below(99), below(33)};
    }

    State state() {
        State result = {
            {initial_state(scene_).setup.values, static_cast<GridMode>(below(4)), dim3(), below(2), below(2)},
            {static_cast<Colouring>(below(4)), static_cast<ThreadLabel>(below(2)), static_cast<MemoryLabel>(below(2)),
             coin() ? "b" : "", coin(), coin(), camera(), camera()},
            {},
            {static_cast<Grain>(below(5)), {below(~0U), 1 + below(4)}, std::nullopt}};
        result.setup.values["rows"] = static_cast<i64>(random_());
        result.setup.values["check"] = below(2);
        if (coin()) result.selection.thread = ThreadPlace{dim3(), dim3()};
        if (coin()) result.selection.element = i64{below(100)} - 50;
        if (coin()) result.cursor.time = Time{below(3), below(3)};
        return result;
    }

    Slide slide() {
        static const std::vector<std::string> pieces = {"\"",  "'''",    "\\",     "\n[[pin]]\n", "\r\n",   "\t",
                                                        "\0"s, "\x7F",   "# <&>",  "é",           "Привет", "线程",
                                                        "😀",  "\u2028", "\u0085", "\uFEFF"};
        Slide result = {.state = state()};
        if (coin()) result.beside = state();
        for (u32 count = below(5); count > 0; --count) result.caption += pieces[below(static_cast<u32>(pieces.size()))];
        return result;
    }

    const Scene& scene_;
    std::mt19937_64 random_{3};
};

TEST(Saving, GivesTheSameDeckBackAndThenTheSameText) {
    Scene read =
        with_code(std::string(add_scene) + "[state]\n# my note\nflat = true\n\n[switches]\ncheck.value = true\n" +
                  "[[launch]]\nkernel = 'idle'\ngrid = 1\nblock = 1 # the end");
    const Scene first = read;
    RandomDecks decks(first);
    for (int round = 0; round < 200; ++round) {
        const Deck deck = decks.next();
        const std::string text = scene_file::text(read, deck);
        read = parse_scene(text, "s.toml", {});
        ASSERT_TRUE(read.deck == deck) << text;
        ASSERT_EQ(scene_file::text(read, deck), text);
    }
    for (const char* comment : {"# beside this file", "# shapes read like C arrays", "# my note", "# the end"}) {
        EXPECT_THAT(read.text, HasSubstr(comment));
    }
}

TEST(Saving, ElsewhereCarriesTheCodeAndItsHeaders) {
    const Scratch home, away;
    const std::string code = "#include \"lib/outer.h\"\n#include <cstdio>\n// ''' \\ \"\n";
    std::filesystem::create_directory(home.path() / "lib");
    home.write("add.cu", code);
    home.write("lib/outer.h", "#include \"inner.h\"\n");
    home.write("lib/inner.h", "#include \"outer.h\"\nchar c = 'c'");
    const Scene read = scene_file::load(home.write("s.toml", add_scene));
    EXPECT_THAT(scene_file::text(read, read.deck, home.path()), testing::StartsWith(add_scene));
    EXPECT_THAT(scene_file::text(read, read.deck, home.path()), Not(HasSubstr("[headers]")));

    const Scene moved = scene_file::load(away.write("s.toml", scene_file::text(read, read.deck, away.path())));
    EXPECT_EQ(moved.code, code);
    EXPECT_EQ(moved.headers, (std::map<std::string, std::string>{{"lib/inner.h", "#include \"outer.h\"\nchar c = 'c'"},
                                                                 {"lib/outer.h", "#include \"inner.h\"\n"}}));
    EXPECT_EQ(scene_file::text(moved, moved.deck, away.path()), moved.text);
}

TEST(Saving, ACarriedHeaderStaysBelowTheScenesFolder) {
    for (const std::string name : {"../x.h", "/x.h", "a/../../x.h"}) {
        EXPECT_THAT(complaint([&] { with_code(std::string(add_scene) + "[headers]\n'" + name + "' = ''"); }),
                    HasSubstr("at or below"));
    }
}

TEST(Saving, AClassOfFormat1StillOpensAndRuns) {
    Simulation run({.name = (source_folder() / "tests/data/class_format_1.toml").string(), .pin = 2});
    const Deck& deck = run.scene->deck;
    ASSERT_EQ(deck.pins.size(), 2U);
    EXPECT_THAT(deck.presented, testing::ElementsAre("n", "check"));
    EXPECT_EQ(deck.pins[0].caption, "Round down: \"où\" <est> la fin?");
    EXPECT_EQ(deck.pins[0].state.setup.grid, GridMode::Down);
    EXPECT_EQ(deck.pins[0].beside.value().setup.grid, GridMode::Up);
    EXPECT_TRUE(deck.pins[0].state.view.hidden);
    const State edge = {{.values = {{"n", 100}, {"bx", 32}, {"check", 0}}},
                        {Colouring::Warp, ThreadLabel::Global, MemoryLabel::Value, "in", true, false,
                         Camera{16.5, 3, 40, 8, 1, 32}, std::nullopt},
                        {.thread = ThreadPlace{{3, 0, 0}, {4, 0, 0}}},
                        {Grain::Line, {7, 2}, Time{1, 2}}};
    EXPECT_TRUE(run.state == edge);
    const run::Frame frame = run.frame();
    EXPECT_EQ(frame.outcome->summary().threads.out_of_bounds, 28U);
    EXPECT_EQ(frame.outcome->record.cells.values[1]->cell<i32>(99), 198);
    EXPECT_EQ(frame.trace->state, ThreadState::OutOfBounds);
}

TEST(Encodings, AllGiveTheSameText) {
    for (const std::string& bytes :
         {"é\nb"s, "\xEF\xBB\xBFé\r\nb"s, "\xE9\rb"s, "\xFF\xFE\xE9\0\r\0\n\0b\0"s, "\xFE\xFF\0\xE9\0\n\0b"s}) {
        EXPECT_EQ(decode_text(bytes), "é\nb");
    }
    EXPECT_EQ(decode_text("\xFF\xFE\x3D\xD8\x00\xDE"s), "😀");
    EXPECT_EQ(decode_text("\x93x\x94 \x96 \x80"), "“x” – €");
    EXPECT_EQ(decode_utf8("线\xC0\x80"), U"线\uFFFD\uFFFD");
}

}  // namespace
}  // namespace gridlens::test
