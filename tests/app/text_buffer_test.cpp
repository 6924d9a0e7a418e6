// The editor's text model, its colours, and its reading of nvcc's errors.
#include "app/editor/text_buffer.h"

#include "app/editor/diagnostics.h"
#include "app/picture/highlight.h"
#include "tests/app/scenes.h"

namespace gridlens::test {
namespace {

using editor::Motion;
using editor::TextBuffer;

/// Text in which | is the caret and ^ the selection's other end, before and after an action.
std::string after_key(std::string text, const std::function<void(TextBuffer&)>& action) {
    const std::size_t anchor = text.find('^'), marked_caret = text.find('|');
    const std::size_t caret = marked_caret - (anchor < marked_caret ? 1 : 0);
    std::erase_if(text, [](char c) { return c == '|' || c == '^'; });
    TextBuffer buffer(text);
    buffer.place(anchor == std::string::npos ? caret : anchor - (marked_caret < anchor ? 1 : 0));
    buffer.place(caret, true);
    action(buffer);
    text = buffer.text();
    const bool at_end = buffer.caret() == buffer.selection_end();
    text.insert(buffer.selection_end(), at_end ? "|" : "^");
    if (!buffer.selected().empty()) text.insert(buffer.selection_start(), at_end ? "^" : "|");
    return text;
}

std::string after_move(const std::string& text, Motion motion, int by, bool extend = false) {
    return after_key(text, [&](TextBuffer& buffer) { buffer.move(motion, by, extend); });
}

TEST(TextBuffer, MovesByWholeCharactersAndWords) {
    EXPECT_EQ(after_move("a|é→", Motion::Character, 1), "aé|→");
    EXPECT_EQ(after_move("aé→|", Motion::Character, -1, true), "aé|→^");
    EXPECT_EQ(after_move("|", Motion::Character, -1), "|");
    EXPECT_EQ(after_move("a|", Motion::Character, 1), "a|");
    EXPECT_EQ(after_move("a^bc|d", Motion::Character, -1), "a|bcd");
    EXPECT_EQ(after_move("int| größe_1[i]", Motion::Word, 1), "int größe_1|[i]");
    EXPECT_EQ(after_move("a += |b", Motion::Word, -1), "a |+= b");
    EXPECT_EQ(after_move("a|\nb", Motion::Word, 1), "a\n|b");
    EXPECT_EQ(after_move("  ab|", Motion::LineEdge, -1), "  |ab");
    EXPECT_EQ(after_move("  |ab", Motion::LineEdge, -1), "|  ab");
    EXPECT_EQ(after_key("a[ro|w]", [](TextBuffer& b) { b.select_word(b.caret()); }), "a[^row|]");
    EXPECT_EQ(after_key("aé|", [](TextBuffer& b) { b.erase(Motion::Character, -1); }), "a|");
}

TEST(TextBuffer, KeepsItsColumnPastShortLines) {
    const auto down_twice = [](TextBuffer& buffer) {
        buffer.move(Motion::Line, 1);
        buffer.move(Motion::Line, 1);
    };
    EXPECT_EQ(after_key("ééééé|é\nx\n\tab", down_twice), "éééééé\nx\n\ta|b");
    EXPECT_EQ(after_move("a|b\ncd", Motion::Line, 20, true), "a^b\ncd|");
    EXPECT_EQ(after_move("a|b", Motion::Line, -1), "|ab");
}

TEST(TextBuffer, IndentsAsTheFileDoes) {
    const auto enter = [](TextBuffer& buffer) { buffer.break_line(); };
    const auto tab = [](TextBuffer& buffer) { buffer.indent(1); };
    const auto back_tab = [](TextBuffer& buffer) { buffer.indent(-1); };
    EXPECT_EQ(after_key("f() {\n  if (a) {|}", enter), "f() {\n  if (a) {\n    |\n  }");
    EXPECT_EQ(after_key("f() {\n\tif (a) {|", enter), "f() {\n\tif (a) {\n\t\t|");
    EXPECT_EQ(after_key("  a;| b;", enter), "  a;\n  |b;");
    EXPECT_EQ(after_key("  |a;", enter), "\n  |a;");
    EXPECT_EQ(after_key("  if (a) {\n    {}\n    |", [](TextBuffer& b) { b.type("}"); }), "  if (a) {\n    {}\n  }|");
    EXPECT_EQ(after_key("a|b", tab), "a   |b");
    EXPECT_EQ(after_key("a^a\n\nb\n|c", tab), "^    aa\n\n    b|\nc");
    EXPECT_EQ(after_key("      a|b", back_tab), "  a|b");
    EXPECT_EQ(after_key("| a", back_tab), "|a");
}

TEST(TextBuffer, PutsTheCaretWhereTheTextHasChanged) {
    EXPECT_EQ(after_key("|a < n;", [](TextBuffer& b) { b.assign("a <= n;"); }), "a <=| n;");
    EXPECT_EQ(after_key("|é;", [](TextBuffer& b) { b.assign("©;"); }), "©|;");
}

TEST(TextBuffer, FollowsLinesThroughAnEdit) {
    const auto lines = [](std::string_view after) {
        const editor::LineMap map("a\nb\nc\n", after);
        return std::vector{map.now(1), map.now(2), map.now(3)};
    };
    EXPECT_THAT(lines("a\nb\nc\n"), testing::ElementsAre(1, 2, 3));
    EXPECT_THAT(lines("a\nx\ny\nb\nc\n"), testing::ElementsAre(1, 4, 5));
    EXPECT_THAT(lines("a\nxb\nc\n"), testing::ElementsAre(1, 0, 3));
    EXPECT_THAT(lines("a\nc\n"), testing::ElementsAre(1, 0, 2));
}

TEST(TextBuffer, UndoesAWordAtATime) {
    using enum editor::EditGroups::Kind;
    editor::EditGroups groups;
    std::string steps;
    for (const auto kind : {Word, Word, Blank, Blank, Word, Deletion, Deletion, Other, Other, Word})
        steps += groups.joins(kind, 1) ? '-' : '+';
    EXPECT_EQ(steps, "+---++-+++");
    EXPECT_FALSE(groups.joins(Word, 9));
}

TEST(Highlight, KnowsCommentsStringsAndIndices) {
    const picture::Theme theme = picture::theme_of(picture::ThemeKind::Dark);
    bool in_comment = false;
    const auto pieces = [&](std::string_view line) {
        std::string text;
        for (const picture::Run& run : highlighted(line, in_comment, theme)) text += run.text + '|';
        return text;
    };
    EXPECT_EQ(pieces(R"(if (f("\"//", 1'000, threadIdx.x)) /* a)"),
              R"(if| (f(|"\"//"|, 1'000, |threadIdx.x|)) |/* a|)");
    EXPECT_EQ(pieces("int */ int é"), "int */| |int| é|");
    EXPECT_FALSE(in_comment);
}

TEST(Diagnostics, AreReadFromWhatNvccSays) {
    const Scratch folder;
    folder.write("h.h", "\n__device__ int one() { return nothing; }\n");
    const auto errors = [&](const std::string& text) {
        Control control;
        const source::CompileInput source = {"my (1).cu", text, {folder.path()}};
        const std::string messages = complaint([&] { compile::to_ptx(source, folder.path() / "cache", control); });
        return editor::diagnostics_of(messages, source.name, text);
    };
    EXPECT_THAT(
        errors("#include \"h.h\"\n\n__global__ void k() { x = 1; }\n"),
        testing::ElementsAre(editor::Diagnostic{folder.path() / "h.h", 2, "identifier \"nothing\" is undefined", 1},
                             editor::Diagnostic{"", 3, "identifier \"x\" is undefined", 3}));
    EXPECT_THAT(errors("\n#include \"gone.h\"\n"),
                testing::ElementsAre(editor::Diagnostic{"", 2, "gone.h: No such file or directory", 2}));
    EXPECT_THAT(editor::diagnostics_of("a.toml:3: add takes 4 arguments", "a.cu", ""), testing::IsEmpty());
}

}  // namespace
}  // namespace gridlens::test
