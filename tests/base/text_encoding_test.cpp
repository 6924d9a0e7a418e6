#include "gpu/platform/text_encoding.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "gpu/base/error.h"
#include "gpu/base/utf8.h"
#include "gpu/platform/edited_bytes.h"

namespace gridlens {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string saved_as(const char* encoding, std::string_view text) {
    return encode_text(text, {Encoding::Kind::Recognised, encoding}).value_or("(not in this encoding)");
}

/// The decoded source from the last character of its first line on, without blanks there. None if it is refused.
std::optional<std::string> from_line_end(const std::string& bytes) {
    try {
        const std::string text = decode_source(bytes, "k.cu");
        return text.substr(text.find_last_not_of(" \n", text.find('\n')));
    } catch (const BadInput& refusal) {
        EXPECT_THAT(refusal.what(), AllOf(HasSubstr("k.cu:1"), HasSubstr("Shift-JIS"), HasSubstr("GBK")));
        return std::nullopt;
    }
}

const std::vector<std::pair<const char*, std::string>> sentences = {{"GB18030", "每个线程处理一个元素"},
                                                                    {"CP932", "配列の和を求める機能"},
                                                                    {"CP950", "每個執行緒處理一個元素"},
                                                                    {"CP1251", "номер потока в блоке"}};

TEST(Encodings, ASentenceIsReadRightlyAndSavedInItsEncoding) {
    for (const auto& [encoding, words] : sentences) {
        const std::string text = fmt::format("int a; // {0}\nputs(\"{0}\\n\");\n", words),
                          bytes = saved_as(encoding, text);
        EXPECT_EQ(decode_source(bytes, "k.cu"), text) << encoding;
        EXPECT_EQ(decode_exactly(bytes, "out.txt"), text) << encoding;
        const std::string edited = fmt::format("// {0}{0}\nlong{1}", words, text.substr(3));
        EXPECT_EQ(edited_bytes(bytes, edited, "k.cu"), saved_as(encoding, edited)) << encoding;
        const std::string beyond = text + "// \U0001F600";
        if (encode_text(beyond, encoding_of(bytes))) continue;  // GB18030 has all of Unicode
        EXPECT_THAT([&] { edited_bytes(bytes, beyond, "k.cu"); }, ThrowsMessage<BadInput>(HasSubstr("on line 3")));
    }
}

TEST(Encodings, WesternTextIsWindows1252EvenInStrings) {
    for (const std::string words :
         {"é", "café", "Größe", "ação", "índice", "µs", "don’t", "“%s”", "2 × n – 1", "°C", "½"}) {
        const std::string text = fmt::format("printf(\"{0}\\n\"); // {0}\n", words);
        EXPECT_EQ(decode_source(saved_as("CP1252", text), "k.cu"), text);
    }
}

TEST(Encodings, NoShortCommentJoinsOrPartsLines) {
    // These are all the letters of Shift-JIS, GBK and Big5 whose second byte is that of a backslash.
    for (int lead = 0x81; lead < 0xFF; ++lead) {
        for (const std::string end : {"\n", "\r\n", " \n"}) {
            const auto code = from_line_end("// " + std::string{static_cast<char>(lead), '\\'} + end + "x = 1;\n");
            EXPECT_TRUE(!code || !code->starts_with('\\')) << lead;
        }
    }
    EXPECT_EQ(from_line_end(saved_as("CP1252", "#define A /* é */ \\\n1\n")), "\\\n1\n");
    EXPECT_EQ(from_line_end(saved_as("CP1251", "// номер потока в блоке\\\nx = 1;\n")), std::nullopt);
    EXPECT_THAT([] { decode_source("a;\r\n\r\n// \x94\x5C\r\nb;", "k.cu"); },
                ThrowsMessage<BadInput>(HasSubstr("k.cu:3:")));
}

TEST(Encodings, AShortStringIsReadRightlyOrRefused) {
    const std::vector<std::pair<const char*, std::vector<std::string>>> words = {
        {"GB18030", {"线程", "块", "和", "错误", "成功！", "计算结果", "向量加法", "核函数，计算"}},
        {"CP932",
         {"能", "表", "ソ", "表示", "機能", "成功", "テスト", "スレッド", "計算する", "初期化", "計算", "配列", "秒"}},
        {"CP1251", {"ок", "да", "сумма", "Ядро", "индекс", "Ошибка", "Привет, мир"}}};
    for (const auto& [encoding, list] : words) {
        for (const std::string& word : list) {
            for (const std::string& text : {"puts(\"" + word + "\");\n", "printf(\"\\n" + word + "\\n\");\n"}) {
                const std::string bytes = saved_as(encoding, text);
                EXPECT_TRUE(!from_line_end(bytes) || decode_text(bytes) == text) << word;
            }
            EXPECT_TRUE(from_line_end(saved_as(encoding, "/* " + word + " */ x = 1;\n")))
                << "a comment does no harm: " << word;
        }
    }
    EXPECT_THAT([] { decode_exactly(saved_as("GB18030", "和 5\n"), "out.txt"); },
                ThrowsMessage<BadInput>(AllOf(HasSubstr("out.txt"), HasSubstr("GBK"))));
}

TEST(Encodings, DamagedUnicodeKeepsItsOtherLetters) {
    using namespace std::string_literals;
    EXPECT_EQ(decode_text("\xFF\xFEx\0\x3D\xD8y\0z"s), "x\uFFFDy");
    EXPECT_EQ(decode_text("线\ncaf\xE9\n"), "线\ncafé\n");
    EXPECT_EQ(normalized_text("\xEF\xBB\xBFx\r\r\ny\xE9"), "x\n\ny\uFFFD");
    EXPECT_EQ(character_end("线x", 0), 3);
}

}  // namespace
}  // namespace gridlens
