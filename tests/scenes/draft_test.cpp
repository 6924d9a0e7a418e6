// Editing a scene's setup and its code, and sifting pasted code.
#include "app/scene/draft.h"

#include "app/scene/fragment.h"
#include "app/scene/listing.h"
#include "gpu/source/rewrite.h"
#include "tests/app/scenes.h"

namespace gridlens::scene {
namespace {

using test::complaint;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view commented_scene = R"toml(# For week 3
title = "Scale"   # shown on top
code = '''
__global__ void scale(float* a, int n) {}
'''

[sliders]
# the length
n = { value = 10, label = "größe" }  # keep it small
unused = { value = 1 }

[switches]
check = { value = true }

[buffers]
a = { shape = ["n"], fill = "index" }

[[launch]]  # the only one
kernel = "scale"
grid = 1
block = [
  "n"]  # one block
args = ["a", "n"]

[[pin]]
set = { n = 5, unused = 3 }
buffer = "a"
)toml";

Scene commented() { return parse_scene(std::string(commented_scene), "scale.toml", {}); }
Scene reopened(const Scene& scene) { return parse_scene(scene_text(scene, scene.deck), "again.toml", {}); }

TEST(Draft, UnchangedKeepsTheText) {
    const Scene scene = commented(), same = with_draft(scene, draft_of(scene));
    EXPECT_EQ(scene_text(same, same.deck), scene_text(scene, scene.deck));
}

TEST(Draft, ChangesKeepCommentsSwitchesAndPins) {
    const Scene scene = commented();
    Draft draft = draft_of(scene);
    draft.title = "Twice";
    draft.sliders[0].value = 20;
    draft.sliders[1] = {"bx", 8, 1, 64};
    draft.buffers = {{"b", {"n", "2"}, Fill::Ones, true}, {"c", {"4"}}};
    draft.launches[0].block = {"bx"};
    draft.launches[0].arguments = {"b", "n"};
    draft.launches.push_back({"scale", {"2", "3"}, {"4", "1"}, "64", {"c + 1", "check"}});
    const Scene changed = reopened(with_draft(scene, draft));
    EXPECT_EQ(draft_of(changed), draft);
    for (const char* kept : {"# For week 3", "\"Twice\"   # shown on top", "# the length", "}  # keep it small",
                             "# the only one", "[\"bx\"]  # one block"}) {
        EXPECT_THAT(changed.text, HasSubstr(kept));
    }
    EXPECT_EQ(changed.deck.current.state.setup.values, (Values{{"n", 20}, {"bx", 8}, {"check", 1}}));
    EXPECT_EQ(changed.deck.pins.at(0).state.setup.values, (Values{{"n", 5}, {"bx", 8}, {"check", 1}}));
    EXPECT_EQ(changed.deck.pins[0].state.view.buffer, "");
}

TEST(Draft, RewritesTablesInOtherSpellings) {
    for (const char* text : {"code = ''\nlaunch = [{ kernel = 'k', grid = 1, block = 1 }]\n[sliders.n]\nvalue = 3\n",
                             "code = ''\nsliders.n = { value = 3 }\n[launch]\nkernel = 'k'\ngrid = 1\nblock = 1\n",
                             "code = ''\nsliders = { n.value = 3 }\n[[launch]]\nkernel = 'k'\ngrid = 1\nblock = 1"}) {
        const Scene scene = parse_scene(text, "odd.toml", {});
        Draft draft = draft_of(scene);
        draft.title = "Odd";
        draft.sliders.push_back({"m", 4});
        draft.buffers.push_back({"a", {"m"}});
        draft.launches.push_back({"other", {"n"}, {"m"}, "0", {"a"}});
        EXPECT_EQ(draft_of(reopened(with_draft(scene, draft))), draft) << text;
    }
}

TEST(Draft, NoCommentIsLost) {
    const std::string text = R"toml(# c01

title = "größe # no comment"   # c02
code = """
# no comment either
""" # c03
sliders.n = { value = 3 } # c04

# c05

[buffers] # c06
a = { shape = [ # c07
  "n"] } # c08
# c09
[[launch]]  # c10
kernel = 'k#'
grid = 1
block = [ # c11
  # c12
  "n", # c13
  # c14
]  # c15
[[pin]] # c16
caption = "#" # c17
[pin.beside]
flat = true # c18
[[launch]]
kernel = 'gone' # c19
grid = 1
block = 1
# c20)toml";
    std::string with_returns;
    for (const char c : text) with_returns += c == '\n' ? "\r\n" : std::string(1, c);
    for (const std::string& written : {text, with_returns}) {
        const Scene scene = with_code(parse_scene(written, "odd.toml", {}), "// edited\n");
        Draft draft = draft_of(scene);
        draft.title = "Other";
        draft.sliders = {{"m", 4}};
        draft.buffers = {{"b", {"m"}}, {"c", {"2"}}};
        draft.launches = {{"k", {"2"}, {"m"}, "0", {"b"}}};
        const Scene saved = reopened(with_draft(scene, draft));
        EXPECT_EQ(draft_of(saved), draft);
        EXPECT_EQ(saved.code, "// edited\n");
        for (int number = 1; number <= 20; ++number)
            EXPECT_THAT(saved.text, HasSubstr((number < 10 ? "# c0" : "# c") + std::to_string(number) + '\n'));
        EXPECT_THAT(saved.text, Not(HasSubstr("no comment")));
        EXPECT_EQ(reopened(saved).text, saved.text);
    }
}

TEST(Draft, EntriesKeepTheirOrderAndTheirTable) {
    const Scene scene = parse_scene(
        "code = ''\n[buffers]\na = { shape = [1] }\nb = { shape = [2] }\nc = { shape = [3] }\n"
        "[[launch]]\nkernel = 'k'\ngrid = 1\nblock = 1\n",
        "tight.toml", {});
    for (const std::string_view names : {"abcd", "cba", "cd", "xya", "axc", "x", ""}) {
        Draft draft = draft_of(scene);
        draft.sliders = {{"n", 4}};
        draft.buffers.clear();
        for (const char name : names) draft.buffers.push_back({{name}, {"2"}});
        EXPECT_EQ(draft_of(with_draft(scene, draft)), draft) << names;
    }
}

TEST(Draft, FaultsAreNamed) {
    const Scene scene = commented();
    Draft draft = draft_of(scene);
    draft.buffers[0].name = "n";
    EXPECT_THAT(complaint([&] { with_draft(scene, draft); }), HasSubstr("n names two things"));
    draft.buffers[0].name = "my buffer";
    EXPECT_THAT(complaint([&] { with_draft(scene, draft); }), HasSubstr("is not a C name"));
    draft.launches.clear();
    EXPECT_THAT(complaint([&] { with_draft(scene, draft); }), HasSubstr("at least one launch"));
}

TEST(Draft, EditedCodeIsSaved) {
    const std::string code = "// ''' and \"\n__global__ void scale(float* b, int n) {}\n";
    EXPECT_EQ(reopened(with_code(commented(), code)).code, code);
    const Scene from_file = scene_of(draft_of(commented()), {"gone.cu", "old", "/nowhere/gone.cu"});
    EXPECT_THAT(from_file.text, HasSubstr("source = \"gone.cu\""));
    EXPECT_EQ(reopened(with_code(from_file, code)).code, code);
}

TEST(Fragment, KeepsDeviceCodeAndWhatItNames) {
    const Sifted sifted = sift(R"(Adding two vectors
#define TILE 16
const int LIMIT = TILE * 2;
constexpr int twice(int x) { return 2 * x; }
struct Pair { int a, b; };
template <class T>
__global__ void add(T* a, int n) {
  ...
  a[threadIdx.x] = twice(LIMIT) + n;
}
int n = 512;
const int bytes = n * sizeof(int);
cudaMalloc(&d, bytes);  // room
for (int i = 0; i < n; ++i) { h[i] = i; }
add<<<1,
      n>>>(d, n);
}
)");
    EXPECT_EQ(lines_text(sifted.set_aside), "lines 1, 8, 11-17");
    EXPECT_EQ(std::ranges::count(sifted.text, '\n'), 17);
    EXPECT_THAT(sifted.text, Not(HasSubstr("cudaMalloc")));
}

TEST(Fragment, LeavesASpareBraceForNvcc) {
    EXPECT_THAT(sift("__global__ void k(int* a) {\n}\n a[threadIdx.x] = 1;\n}\n").set_aside, ElementsAre());
}

TEST(Fragment, StraightensPunctuationOutsideCommentsAndStrings) {
    EXPECT_EQ(source::plain_punctuation("f(\u201Ca\u201D,\u00A0n \u2013 1, \"\u2013\"); // \u2019\n\u2018x\u2019"),
              "f(\"a\", n - 1, \"\u2013\"); // \u2019\n'x'");
}

}  // namespace
}  // namespace gridlens::scene
