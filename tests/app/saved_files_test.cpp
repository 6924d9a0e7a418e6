// Files as people save and name them, and text as they paste it.
#include <fmt/format.h>

#include "app/scene_file/scene_file.h"
#include "gpu/base/utf8.h"
#include "gpu/compile/includes.h"
#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;

std::string with_all(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

std::string as_utf16(std::string_view text, bool big_endian = false) {
    std::string bytes;
    for (const char32_t unit : U"\uFEFF" + decode_utf8(with_all(std::string(text), "\n", "\r\n"))) {
        const auto high = static_cast<char>(unit >> 8), low = static_cast<char>(unit);
        bytes += {big_endian ? high : low, big_endian ? low : high};
    }
    return bytes;
}

std::map<std::string, std::string> ways_to_save(const std::string& text) {
    return {{"a mark", "\xEF\xBB\xBF" + text},
            {"CRLF", with_all(text, "\n", "\r\n")},
            {"CR", with_all(text, "\n", "\r")},
            {"UTF-16 LE", as_utf16(text)},
            {"UTF-16 BE", as_utf16(text, true)},
            {"UTF-16 LE, no mark", as_utf16(text).substr(2)},
            {"UTF-16 BE, no mark", as_utf16(text, true).substr(2)},
            {"Latin-1", with_all(text, "é", "\xE9")},
            {"no final newline", text.substr(0, text.size() - 1)}};
}

const std::string one_past_code = R"(// café
#include "parts/twice.h"
__global__ void one_past(float* c, int n) {
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i <= n) c[i] = twice(i);
}
)";
const std::string one_past_scene = R"(title = "café"
source = "k.cu"
sliders = { n = { value = 20 } }
buffers = { c = { shape = ["n"] } }
[[launch]]
kernel = "one_past"
grid = 1
block = 32
args = ["c", "n"]
)";
const std::string twice_header = "// café\n#include \"../two.h\"\n__device__ int twice(int i) { return TWO * i; }\n";

class SavedFiles : public testing::Test {
protected:
    SavedFiles() {
        use_build_cache();
        folder.write("k.cu", one_past_code);
        folder.write("parts/twice.h", twice_header);
        folder.write("two.h", "#define TWO 2\n");
    }

    Answer inspect(const std::string& name, std::string_view bytes) const {
        return run_gridlens({"inspect", folder.write(name, bytes), "--engine", "cpu", "--report", "-"});
    }

    static void expect_one_past(const Answer& answer, const std::string& way) {
        ASSERT_EQ(answer.status, 1) << way << answer.err;
        const Json finding = answer.json().at("findings").at(0);
        EXPECT_EQ(finding.at("kind"), "out-of-bounds") << way;
        EXPECT_EQ(finding.at("line"), 5) << way;
    }

    Scratch folder;
};

TEST_F(SavedFiles, ScenesAndKernelsGiveTheSameReport) {
    const Answer scene = inspect("s.toml", one_past_scene), bare = inspect("bare.cu", one_past_code);
    expect_one_past(scene, "a clean scene");
    expect_one_past(bare, "a clean kernel");
    for (const auto& [way, bytes] : ways_to_save(one_past_scene))
        EXPECT_EQ(inspect("S.TOML", bytes).out, scene.out) << way;
    for (const auto& [way, bytes] : ways_to_save(one_past_code)) {
        EXPECT_EQ(inspect("-a b'\"$x,é.Cu", bytes).out, bare.out) << way;
        folder.write("k.cu", bytes);
        EXPECT_EQ(inspect("s.toml", one_past_scene).out, scene.out) << way;
    }
    const std::filesystem::path untitled = folder.write("caf\xE9.toml", with(one_past_scene, "title", "#"));
    EXPECT_EQ(scene_file::load(untitled).title, "café");
}

TEST_F(SavedFiles, HeadersAreCompiledWatchedAndCarried) {
    const std::filesystem::path file = folder.write("s.toml", one_past_scene);
    for (const auto& [way, bytes] : ways_to_save(twice_header)) {
        folder.write("parts/twice.h", bytes);
        const scene::Scene scene = scene_file::load(file);
        EXPECT_TRUE(compile::header_places(scene.code, scene.folder).contains(folder.path() / "two.h")) << way;
        EXPECT_EQ(scene::parse_scene(scene_file::text(scene, scene.deck), "carried", {}).headers.size(), 2) << way;
    }
    folder.write("parts/twice.h", as_utf16(twice_header));
    for (const int two : {2, 3}) {
        folder.write("two.h", fmt::format("\xEF\xBB\xBF// caf\xE9\r#define TWO {}", two));
        EXPECT_EQ(Simulation({file}).outcome()->record.cells.values[0]->cell<float>(7), 7 * two);
    }
}

TEST_F(SavedFiles, PastedCodeWorksOrItsCharacterIsNamed) {
    const std::string pasted = with(with(one_past_code, "float* c", "ﬂoat*\u00A0c"), " * b", " ×\u200B b");
    expect_one_past(inspect("bare.cu", with(with(pasted, "<=", "≤"), "\"parts/twice.h\"", "“parts/twice.h”")),
                    "pasted");

    folder.write("k.cu", with(one_past_code, "<= n", "<= n\u200B"));
    EXPECT_THAT(inspect("s.toml", one_past_scene).err,
                HasSubstr("k.cu:5: error: this line has a zero-width space (U+200B)"));
    folder.write("parts/twice.h", with(twice_header, "return ", "/* – */ return\u00A0"));
    EXPECT_THAT(inspect("bare.cu", one_past_code).err,
                HasSubstr("twice.h:3: error: this line has a no-break space (U+00A0)"));
}

TEST_F(SavedFiles, ASlipInASceneIsNamedWithItsLine) {
    EXPECT_EQ(scene_file::parse(with(one_past_scene, "[\"n\"]", "[\"2 × n\u00A0− 1\"]"), "s", folder.path())
                  .buffers[0]
                  .shape[0]
                  .text,
              "2 * n - 1");
    const std::vector<std::array<std::string, 3>> cases = {
        {"\"one_past\"", "“one_past”",
         ":6: this is not valid TOML. The line has a curly quote (U+201C) in place of \""},
        {"grid =", "grid\u00A0=", ":7: this is not valid TOML. The line has a no-break space (U+00A0)"},
        {"value = 20", "value = –20", ":3: this is not valid TOML. The line has an en dash (U+2013)"},
        {"one_past", "one_past\u200B",
         ":5: the code has no __global__ function named one_past\u200B; it has a zero-width"},
        {"source", "soruce", ":2: soruce is not a key of the scene; did you mean source?"},
        {"value = 20", "value = 20, mxa = 30", ":3: mxa is not a key of n; did you mean max?"},
        {"shape", "Shape", ":4: Shape is not a key of c; did you mean shape?"},
        {"grid", "gird", ":7: gird is not a key of launch; did you mean grid?"},
        {"", "[switches]\non = { valu = true }", ":11: valu is not a key of on; did you mean value?"},
        {"", "[state]\ncolor = 'warp'", ":11: color is not a key of state; did you mean colour?"},
        {"", "[[pin]]\ngrain = 'wrap'", ":11: grain cannot be \"wrap\"; did you mean warp?"},
        {"", "[pin.beside]\nhardware = { smz = 2 }", ":11: smz is not a key of hardware; did you mean sms?"},
        {"", "[pin.question]\nanwser = 'n'", ":11: anwser is not a key of question; did you mean answer?"},
        {"", "[pin.exercise]\nsolutoin = ''", ":11: solutoin is not a key of exercise; did you mean solution?"},
        {"", "[presenter]\nslider = []", ":11: slider is not a key of presenter; did you mean sliders?"},
        {"", "[host]\npined = {}", ":11: pined is not a key of host; did you mean pinned?"},
        {"", "[host]\ncalls = [{ to_devise = 'c' }]",
         ":11: to_devise is not a key of a call; did you mean to_device?"}};
    for (const auto& [from, to, said] : cases) {
        const Answer answer = inspect("s.toml", from.empty() ? one_past_scene + to : with(one_past_scene, from, to));
        EXPECT_EQ(answer.status, 2) << to;
        EXPECT_THAT(answer.err, HasSubstr("s.toml" + said));
    }
    EXPECT_THAT(inspect("k.cu.txt", one_past_code).err, HasSubstr("CUDA code needs a name that ends in .cu"));
    for (const char* name : {"bare.cu", "s.toml"})
        EXPECT_THAT(inspect(name, std::string("/\0\0\0/\0\0\0", 8)).err, HasSubstr("is not text in UTF-8 or UTF-16"));
}

TEST_F(SavedFiles, ASlipOnTheCommandLineIsNamed) {
    const std::vector<std::pair<Arguments, std::string>> cases = {
        {{"inspcet", "vector-add"}, "did you mean inspect?"},
        {{"inspect", "vector-add", "--engin", "cpu"}, "did you mean --engine?"},
        {{"inspect", "vector-add", "--engine", "cpuu"}, "did you mean cpu?"},
        {{"inspect", "vector-add", "—set", "n=5"}, "an em dash (U+2014)"},
        {{"inspect", "vector–add"}, "an en dash (U+2013)"},
        {{"inspect", "vector-add", "--set", "n=−5"}, "is -5, and cannot be negative"},
        {{"sweep", "vector-add", "--vary", "n=1…9"}, "an ellipsis (U+2026)"},
        {{"figure", "vector-add", "-o", folder.path() / "f.png", "--size", "8×6"}, "8x6 is too small"}};
    for (const auto& [arguments, said] : cases) {
        const Answer answer = run_gridlens(arguments);
        EXPECT_EQ(answer.status, 2) << said;
        EXPECT_THAT(answer.err, HasSubstr(said));
    }
}

TEST_F(SavedFiles, AProgramsNamesAndFilesAreOnlyText) {
    // A name cannot hold a slash, so its command finds the scratch folder at the end of PATH, which nvcc is given.
    const std::string odd = "-a b,'\"$(touch ${PATH##*:}.ran)`touch ${PATH##*:}.ran`;é";
    const std::string path = environment("PATH"), work = "class/" + odd + "/" + odd;
    folder.write(work + ".CU", as_utf16(R"(#include "say.h"
__global__ void k(int* c) { *c = 1; }
int main(int, char** words) { int* c; cudaMalloc(&c, 4); k<<<1, 1>>>(c); say(words[1]); })"));
    folder.write(work + ".CPP",
                 "#include <say.h>\r\nvoid say(char* word) { char line[99]; fgets(line, 99, stdin);\r\n"
                 "printf(\"caf\xE9 -1 %s %s %c%d\", word, TEXT, line[0], line[2]); }");
    const auto header = folder.write(odd + "/say.h", as_utf16("void say(char* word);\n", true));
    ::setenv("PATH", (path + ":" + (folder.path() / "marker").string()).c_str(), 1);
    const Answer answer = run_gridlens(
        {"check", folder.path() / "class", "-I", header.parent_path(), "-D", "TEXT=“`touch ${PATH##*:}.ran`”",
         "--stdin", folder.write("in", as_utf16("xy\n")), "--expect",
         folder.write("out.TXT", as_utf16(fmt::format("café\u00A0−1 {} `touch ${{PATH##*:}}.ran` x10\n", odd))), "--",
         odd});
    ::setenv("PATH", path.c_str(), 1);
    EXPECT_EQ(answer.status, 0) << answer.out << answer.err;
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "marker.ran"));
}

TEST_F(SavedFiles, AProgramInShiftJisRunsAsWrittenOrIsRefused) {
    // The sentence is 配列の和を求める機能, and the word 能. The last byte of each is that of a backslash.
    const std::string sentence = "\x94\x7A\x97\xF1\x82\xCC\x98\x61\x82\xF0\x8B\x81\x82\xDF\x82\xE9\x8B\x40\x94\x5C";
    const auto capture = [&](const std::string& in_source, const std::string& in_header) {
        folder.write("class/add.h", "inline int add(int x) { // " + in_header + "\nx += 10;\nreturn x; }\n");
        const std::string code = "#include \"add.h\"\n__global__ void k() {} int main() { int x = 1; // " + in_source +
                                 "\nx += 100;\nk<<<1, 1>>>(); printf(\"x is %d\", add(x)); }\n";
        folder.write("class/sum.cu", code);
        return run_gridlens({"check", folder.path() / "class", "--expect", folder.write("out.txt", "x is 111")});
    };
    EXPECT_EQ(capture(sentence, sentence).status, 0);
    for (const auto& [answer, place] :
         {std::pair(capture("\x94\x5C", ""), "sum.cu:2"), std::pair(capture("", "\x94\x5C"), "add.h:1")}) {
        EXPECT_NE(answer.status, 0);
        EXPECT_THAT(answer.out + answer.err, testing::AllOf(HasSubstr(place), HasSubstr("Shift-JIS")));
    }
}

}  // namespace
}  // namespace gridlens::test
