// CUDA code in notebooks and Python files: finding it, and writing edits back. Nothing here compiles.
#include "app/scene_file/parts.h"

#include <fmt/format.h>

#include <random>

#include "app/document/document.h"
#include "app/document/recovery.h"
#include "app/native/open.h"
#include "app/scene/fragment.h"
#include "app/scene_file/scene_file.h"
#include "gpu/base/text.h"
#include "gpu/base/utf8.h"
#include "gpu/source/tokens.h"
#include "tests/app/command_line.h"

namespace gridlens::test::published_parts {
namespace {

namespace fs = std::filesystem;
using document::Document;
using scene_file::parts_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

/// The code of the only part, with a dot for each line of Python.
std::string code_in(const std::string& python) {
    const std::vector<scene_file::Part> parts = parts_of(python, "k.py");
    EXPECT_EQ(parts.size(), 1U) << python;
    std::string code = parts[0].code;
    for (std::size_t at = 0; (at = code.find(scene::python_line)) != std::string::npos;)
        code.replace(at, scene::python_line.size(), ".");
    return code;
}

/// As Jupyter writes one. A cell that starts with "# " is Markdown.
std::string notebook_of(const std::vector<std::string>& cells) {
    Json list = Json::array();
    for (const std::string& cell : cells) {
        std::vector<std::string> lines = split(cell, '\n');
        for (std::string& line : lines) line += &line == &lines.back() ? "" : "\n";
        list.push_back(
            {{"cell_type", cell.starts_with("# ") ? "markdown" : "code"}, {"outputs", {"é"}}, {"source", lines}});
    }
    return Json{{"cells", list}, {"nbformat", 4}}.dump(1, ' ', true) + '\n';
}

Document opened(const fs::path& file, u32 part = 0) {
    return {native::open_without_proposal(file, {.part = part}), file};
}

void retype(Document& work, std::string_view from, std::string_view to) {
    work.edit(scene::with_code(*work.scene(), with(work.scene()->code, from, to)), false);
}

TEST(PythonStrings, GiveTheirCodeOnItsOwnLines) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"import cupy\nk = cupy.RawKernel(r'''\n__global__ void k() { f(\"\\n\"); }\n''', 'k')\n",
         ".\n.\n__global__ void k() { f(\"\\n\"); }\n"},
        {"m = SourceModule(\"\"\"\\\n__global__ void k() { f(\\\"\\\\n\\x41\\101\\u00e9\\d\\\"); }\"\"\")",
         ".\n__global__ void k() { f(\"\\nAAé\\d\"); }"},
        {"s = ('#define N 4\\n'  # it's 4\n     '__global__ void k() {'\n\n     '}\\n')",
         "#define N 4\n__global__ void k() {\n.\n}\n"},
        {"s = '__global__ void k() {\\n a;\\n}'", "__global__ void k() {  a; }"},
        {"s = '__global__ void lo' \\\n  'ng() {}'", "__global__ void lo\\\nng() {}"},
        {"a = '#define N 4\\n'\nx = 1\nb = a + '''\n__global__ void k() {\n'''\nb += '}'\n",
         "#define N 4\n.\n.\n__global__ void k() {\n.\n}"},
        {"N = 8\ns = f'__global__ void k() {{ int a[{N}], b[{n * 2}]; }}'",
         ".\n__global__ void k() { int a[8], b[PYTHON_n_2]; }"},
        {"n = 5\nt = '__global__ void k() { a = %(N)d %% %(M)s; }'\nuse(t % {'N': n, 'M': f()})",
         ".\n__global__ void k() { a = 5 % PYTHON_M; }"},
        {"use('__global__ void k({T}* a) {{ *a = {}; }}'.format(3, T='float'))",
         "__global__ void k(float* a) { *a = 3; }"},
        {"n = 1\nfor n in m: pass\nuse('__global__ void k() { a = ' + str(n) + ' + X; }'.replace('X', '2'))",
         ".\n.\n__global__ void k() { a = PYTHON_n + 2; }"},
        {"from utils import head\ns = head + '''\n__global__ void k() {}'''",
         "#include \"PYTHON_head\"\n.\n__global__ void k() {}"},
        {"load_inline(cuda_sources=['#define N 4',\n '__global__ void k() {}'])",
         "#define N 4\n__global__ void k() {}"},
        {"'''Like __global__ void doc() {}'''\n!echo don't\ns = '__global__ void k() {}'\nprint('is: ' + s)",
         ".\n.\n__global__ void k() {}"},
        {"x = 1\n# %%writefile k.cu\n# __global__ void k() {\n#\n# }\n\n# not code\n",
         ".\n.\n__global__ void k() {\n\n}"},
        {"%%cu\nint main() {}\nint main() {}", ".\nint main() {}\nint main() {}"},
        {"%%cu\n__global__ void k() {}\n", ".\n__global__ void k() {}\n"}};
    for (const auto& [python, code] : cases) EXPECT_EQ(code_in(python), code) << python;
}

TEST(PythonStrings, MayComeFromAnImportedModule) {
    const Scratch folder;
    folder.write("utils.py", "head = '#define N 4\\n'\nother = '__global__ void other() {}'\n");
    const auto parts = scene_file::parts_in(folder.write(
        "week1/k.py", "sys.path.insert(0, '..')\nfrom utils import *\ns = head + '__global__ void k() {}'"));
    ASSERT_EQ(parts.size(), 1U);
    EXPECT_EQ(parts[0].code, "#include \"head.inc\"\n// (Python)\n__global__ void k() {}");
    EXPECT_THAT(parts[0].headers, ElementsAre(Pair("head.inc", "#define N 4\n")));
}

TEST(Notebooks, HaveAPartForEachCellAndTakeHeadersFromOthers) {
    const auto parts = parts_of(
        notebook_of({"# __global__ void prose() {}", "%%writefile util.h\nint f();",
                     "%%writefile unused.h\nint secret;",
                     "#@title A\n%%cuda -c \"-O2\"\n#include \"util.h\"\n__global__ void a() {}\nint main() {}",
                     "head = '''\n#define N 4\n'''", "src = head + r'''\n__global__ void b() {}\n'''",
                     "%%writefile f.cu\nint f() { return 1; }", "%%writefile /content/main.cu\n#include <cstdio>",
                     "%%writefile -a /content/main.cu\n\nint main() {}", "!nvcc main.cu f.cu -o main",
                     "@cuda.jit\ndef c(): pass"}),
        "n.ipynb");
    ASSERT_EQ(parts.size(), 3U);
    EXPECT_THAT(parts[0].place.titles, ElementsAre("cell 4: a", "cell 6: b", "cell 9: main"));
    EXPECT_EQ(parts[0].name, "n.ipynb, cell 4");
    EXPECT_EQ(source::line_text(parts[0].code, 4), "__global__ void a() {}");
    EXPECT_THAT(parts[0].headers, ElementsAre(Pair("util.h", "// (Python)\nint f();")));
    EXPECT_THAT(parts[0].place.remark, HasSubstr("Numba"));
    EXPECT_EQ(parts[1].code, "#include \"head.inc\"\n__global__ void b() {}\n");
    EXPECT_THAT(parts[1].headers, ElementsAre(Pair("head.inc", "\n#define N 4\n")));
    EXPECT_EQ(source::line_text(parts[2].code, 3), "int main() {}");
    EXPECT_THAT(parts[2].linked, ElementsAre(Pair("f.cu", HasSubstr("return 1"))));
    EXPECT_THAT(complaint([&] { program_numbered(parts, 0); }), HasSubstr("--part 3  cell 9: main"));
    EXPECT_THAT(complaint([&] { program_numbered(parts, 2); }), HasSubstr("has no main()"));
    EXPECT_THAT(complaint([&] { part_numbered(parts, 4); }), HasSubstr("There is no part 4"));
}

TEST(OtherPython, IsRefusedWithItsCause) {
    const Scratch folder;
    const std::string numba = "from numba import cuda\n@cuda.jit\ndef k(x): pass\n";
    std::string doubling = "s = 'ab'\n";
    for (int times = 0; times < 40; ++times) doubling += "s = s + s\n";
    const std::vector<std::tuple<std::string, std::string, int, std::string>> cases = {
        {"a.py", numba, 3, "uses Numba"},
        {"a.txt", numba, 3, "uses Numba"},
        {"a.cu", numba, 3, "uses Numba"},
        {"a.ipynb", notebook_of({"import triton.language as tl"}), 3, "uses Triton"},
        {"b.py", "print('hello')\n", 2, "has no CUDA C++ kernel"},
        {"c.py", doubling, 3, "more text than Gridlens follows"},
        {"d.py", "s = " + std::string(100000, '('), 2, "has no CUDA C++ kernel"},
        {"b.ipynb", "{\"cells\": [", 2, "is damaged or cut short"},
        {"c.ipynb", "{\"worksheets\": []}", 2, "has no list of cells"},
        {"a.toml", "source = 'a.py'\n", 2, "cannot name a notebook or a Python file"}};
    for (const auto& [name, text, status, cause] : cases) {
        const Answer answer = run_gridlens({"inspect", folder.write(name, text)});
        EXPECT_EQ(answer.status, status) << name;
        EXPECT_THAT(answer.err, HasSubstr(cause)) << name;
    }
}

TEST(SavingAPart, ChangesOnlyTheBytesThatWereEdited) {
    struct Case {
        std::string name, bytes, from, to, old_bytes, new_bytes;
    };
    const std::string cell = notebook_of({"x = 1", "%%cuda\n// é\n__global__ void k() {\n  a;\n}"});
    const std::vector<Case> cases = {
        {"k.py", "\xEF\xBB\xBF# é\r\ns = r'''\r\n__global__ void k() { a; }\r\n'''\r\ny\nz\r", "a;", "f(\"\\n\");\nb;",
         "a;", "f(\"\\n\");\r\nb;"},
        {"k.py", "# caf\xE9\ns = '''__global__ void k() { a; \\x41; }'''", "a;", "f('\\n');", "a;", "f('\\\\n');"},
        {"k.py", "s = \"\"\"__global__ void k() { a; }\"\"\"", "a;", "f(\"\"\"\");", "a;", "f(\\\"\\\"\\\"\\\");"},
        {"k.py", "s = (\"__global__ void k() {\\n\"\n  \"a;\\n\"\n  \"}\")", "a;", "f(\"x\");\nb;", "a;",
         "f(\\\"x\\\");\\nb;"},
        {"k.py", "N = 4\ns = f'''__global__ void k() {{\n a[{N}];\n}}'''", " a", " {b;} a", " a[", " {{b;}} a["},
        {"k.py", "s = '''__global__ void k() {\n a = %d;\n}''' % 4", " a", " b %= 2; a", " a =", " b %%= 2; a ="},
        {"k.py", "# %%cuda\n# __global__ void k() {\n#   a;\n# }\n\nz\n", "  a;\n", "  b;\n  c;\n", "#   a;\n",
         "#   b;\n#   c;\n"},
        {"k.ipynb", cell, "  a;\n", "  f(\"\\n\");\n  b;\n", "\"  a;\\n\",",
         "\"  f(\\\"\\\\n\\\");\\n\",\n    \"  b;\\n\","},
        {"k.ipynb", cell, "// (Python)\n", "#define N 4\n", "\"// ", "\"#define N 4\\n\",\n    \"// "},
        {"k.ipynb", R"({"cells":[{"source":"s='''\n__global__ void k(){a;}'''","cell_type":"code"}],"x":NaN})", "a;",
         "'\\t';", "a;", R"('\\\\t';)"}};
    for (const Case& each : cases) {
        const Scratch folder;
        const fs::path file = folder.write(each.name, each.bytes);
        Document work = opened(file);
        work.save(file);
        EXPECT_EQ(read_file(file), each.bytes);
        retype(work, each.from, each.to);
        work.save(file);
        EXPECT_EQ(read_file(file), with(each.bytes, each.old_bytes, each.new_bytes));
        EXPECT_FALSE(work.has_unsaved_code());
        EXPECT_EQ(work.outside_change(), Document::Outside::Unchanged);
    }
}

TEST(SavingAPart, IsRefusedWhereTheFileCouldNotHoldTheEdit) {
    const std::string python = "N = 16\ns = r'''\n__global__ void k() { a[%d]; }\n''' % N\n";
    for (const auto& [from, to] : {std::pair("16", "18"), {"a[", "'''; import os; '''["}, {"__global__", ""}}) {
        const Scratch folder;
        const fs::path file = folder.write("k.py", python);
        Document work = opened(file);
        retype(work, from, to);
        EXPECT_THAT(complaint([&] { work.save(file); }), HasSubstr("k.py is not saved"));
        EXPECT_THAT(complaint([&] { work.save(folder.path() / "other.py"); }), HasSubstr("Save it as a .cu"));
        EXPECT_EQ(read_file(file), python);
        work.save(folder.path() / "k.cu");
        EXPECT_EQ(read_file(folder.path() / "k.cu"), work.scene()->code);
    }
}

TEST(SavingAPart, NeverTouchesThePythonAroundItWhateverIsTyped) {
    const std::vector<std::string> keys = {"a", " ", "\n", "\\", "'", "\"", "'''", "{", "}", "%", "#", "//", "é", ";"};
    std::mt19937 random(1);
    int saved = 0;
    for (const std::string opening : {"r'''", "'''", "f'''"}) {
        const std::string before = "import os\ns = " + opening, after = "'''\nos.exit('''x''')\n";
        const std::string python =
            fmt::format("{}{}{}", before, "\n__global__ void k() {{\n  a[0] = 1;\n  b;\n}}\n", after);
        for (int trial = 0; trial < 200; ++trial) {
            std::string code = parts_of(python, "k.py")[0].code;
            for (int edit = 0; edit < 2; ++edit) {
                const std::size_t at = random() % (code.size() + 1);
                code.replace(at, random() % 3, keys[random() % keys.size()]);
            }
            try {
                const std::string text = scene_file::with_part_edited(python, "k.py", 1, normalized_text(code));
                EXPECT_TRUE(text.starts_with(before) && text.ends_with(after)) << text;
                // A statement after the string is still one.
                EXPECT_EQ(parts_of(text + "t = '__global__ void later() {}'\n", "k.py").size(), 2U) << text;
                ++saved;
            } catch (const BadInput& refusal) {
                EXPECT_THAT(refusal.what(), HasSubstr("is not saved"));
            }
        }
    }
    EXPECT_GT(saved, 100);
}

TEST(AnOpenNotebook, FollowsOutsideChangesAndComesBackAfterACrash) {
    const Scratch folder, state;
    const std::string first = "%%cuda\n__global__ void a() {}",
                      second = "%%cuda\n#include \"n.h\"\n__global__ void b() { x; }";
    const fs::path file =
        folder.write("n.ipynb", notebook_of({"secret = 1", "%%writefile n.h\nint n;", first, second}));
    Document lost = opened(file, 2);
    retype(lost, "x;", "y;");
    const document::UnsavedWork unsaved = lost.unsaved_work();
    document::Recovery(state.path()).keep(unsaved.scene_text, unsaved.origin);
    Document work(scene::bare_scene("", {}), {});
    work.restore(document::Recovery::read(document::Recovery(state.path()).abandoned().at(0)));

    // Jupyter saves other cells meanwhile.
    std::vector<std::string> cells = {"secret = 2", "%%writefile n.h\nint m;", first, first, second};
    folder.write("n.ipynb", notebook_of(cells));
    ASSERT_EQ(work.outside_change(), Document::Outside::Changed);
    work.reload();
    EXPECT_EQ(work.scene()->source_name, "n.ipynb, cell 5");
    EXPECT_THAT(work.scene()->headers.at("n.h"), HasSubstr("int m;"));
    cells[0] = "secret = 3";
    folder.write("n.ipynb", notebook_of(cells));
    work.save(file);
    cells[4] = with(second, "x;", "y;");
    EXPECT_EQ(read_file(file), notebook_of(cells));

    retype(work, "y;", "mine;");
    cells[4] = with(second, "x;", "theirs;");
    folder.write("n.ipynb", notebook_of(cells));
    EXPECT_EQ(work.outside_change(), Document::Outside::Conflicting);
    EXPECT_THAT(complaint([&] { work.save(file); }), HasSubstr("changed by another program"));
    work.save(folder.path() / "n.toml");
    EXPECT_EQ(read_file(file), notebook_of(cells));
    EXPECT_THAT(read_file(folder.path() / "n.toml"),
                testing::AllOf(HasSubstr("mine;"), HasSubstr("int m;"), Not(HasSubstr("secret"))));
}

}  // namespace
}  // namespace gridlens::test::published_parts
