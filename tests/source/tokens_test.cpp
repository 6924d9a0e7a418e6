#include "gpu/source/tokens.h"

#include <gmock/gmock.h>

#include "gpu/source/directives.h"
#include "gpu/source/outline.h"
#include "gpu/source/rewrite.h"

namespace gridlens::source {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;

std::vector<std::string_view> texts(Tokens tokens) {
    std::vector<std::string_view> result;
    for (const Token& token : tokens) result.push_back(token.text);
    return result;
}

TEST(Tokens, AreTheLongestThatFit) {
    EXPECT_THAT(texts(code_tokens("a<<=1'000+.5e-3f-0x1p+2->b")),
                ElementsAre("a", "<<=", "1'000", "+", ".5e-3f", "-", "0x1p+2", "->", "b"));
}

TEST(Tokens, StringsAndCommentsHideEachOther) {
    EXPECT_THAT(texts(all_tokens(R"(f("\"//", '"') /* " */ // /*)")),
                ElementsAre("f", "(", R"("\"//")", ",", R"('"')", ")", R"(/* " */)", "// /*"));
}

TEST(Tokens, ARawStringEndsOnlyAtItsDelimiter) {
    const std::vector<Token> tokens = code_tokens("R\"x()\"\n#if // {\n)x\" after");
    ASSERT_EQ(tokens.size(), 2U);
    EXPECT_EQ(tokens[0].kind, Token::Kind::Quoted);
    EXPECT_EQ(tokens[1].line, 3U);
}

TEST(Tokens, ASpliceContinuesACommentAStringAndADirective) {
    const std::vector<Token> tokens = code_tokens("// a \\\r\nb\n#define C \\\n d\n\"e\\\r\nf\" g");
    EXPECT_THAT(texts(tokens), ElementsAre("\"e\\\r\nf\"", "g"));
    EXPECT_EQ(tokens.back().line, 6U);
}

TEST(Tokens, WhatIsCutShortIsMarked) {
    for (const char* text : {"\"a", "\"a\\", "'", "/*/", "R\"(a\""}) {
        const std::vector<Token> tokens = all_tokens(text);
        EXPECT_THAT(texts(tokens), ElementsAre(text));
        EXPECT_TRUE(tokens[0].is_unclosed) << text;
    }
}

TEST(Tokens, ArgumentsAreSplitOutsideBrackets) {
    const std::vector<Token> tokens = code_tokens("f(a[1, 2] + b, g(c, d), e");
    std::vector<std::string_view> arguments;
    for (const Tokens argument : split_outside(inside(tokens, 1), ",")) arguments.push_back(text_of(argument));
    EXPECT_THAT(arguments, ElementsAre("a[1, 2] + b", "g(c, d)", "e"));
}

TEST(Tokens, ANameInACommentOrAStringIsNoName) {
    EXPECT_FALSE(has_name("nanf(\"nan\"); // nan", "nan"));
    EXPECT_TRUE(has_name("#define X nan()", "nan"));
}

TEST(Directives, IncludesAreFoundAsThePreprocessorFindsThem) {
    EXPECT_THAT(includes_in("/*\n#include <no>\n*/ # include \"a/b.h\" // c\n#if X\n#include <d.h>\n#endif\n"
                            "#include MACRO\nx #include <no>\n#include \"open"),
                ElementsAre(FieldsAre("a/b.h", 3, true, false), FieldsAre("d.h", 5, false, true)));
}

TEST(Outline, AConstantHasOneNumberUnderNoCondition) {
    const Outline outline = outline_of(
        "#define A 1\n#if X\n#define B 2\nconst int C = 3;\n#endif\nconst int D = 4;\n#define E 5\n#undef E");
    EXPECT_THAT(outline.constants, ElementsAre(Pair("A", "1"), Pair("D", "4")));
}

TEST(Rewrite, AStringMayCloseWithACurlyQuote) {
    EXPECT_EQ(plain_punctuation("f(\"it's\u201D, a \u2013 1); // \u2013"), "f(\"it's\", a - 1); // \u2013");
}

}  // namespace
}  // namespace gridlens::source
