// The HTML file, the command's refusals, and the rule for outputs.
#include "app/page_file/path_filter.h"
#include "tests/page_file/written_page.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::size_t count_of(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

TEST_F(Pages, HoldsTheViewerAndForbidsEveryRequest) {
    // Each length of a base64 tail.
    viewer.folder.write("viewer.wasm", std::string("\0asm\xff", 5));
    viewer.folder.write("worker.js", "a");
    viewer.folder.write("licences.txt", "ab");
    const WrittenPage page = page_of({"vector-add"});
    for (const char* name : {"viewer.wasm", "worker.js", "licences.txt"})
        EXPECT_EQ(part_of(page.html, name), read_file(viewer.folder.path() / name));
    EXPECT_THAT(page.html, HasSubstr("<script>/* the file viewer.js */</script>"));
    EXPECT_THAT(page.html, HasSubstr("<style>/* the file viewer.css */</style>"));
    const std::size_t policy =
        page.html.find(R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none';)");
    EXPECT_LT(policy, page.html.find("<style"));
    EXPECT_THAT(page.html, Not(testing::AnyOf(HasSubstr("http:"), HasSubstr("https:"), HasSubstr("'self'"))));
    EXPECT_THAT(said, HasSubstr("1 built-in lesson"));

    const Json report = write({"vector-add", "vector-add", "--report", "-"}).json();
    EXPECT_EQ(report["scenes"], Json({"vector-add", "vector-add-2"}));
    EXPECT_EQ(report["files"], Json::array({file}));
    EXPECT_EQ(report["bytes"], file_size(file));
    EXPECT_EQ(page_of({"vector-add"}).html, page.html);
}

TEST_F(Pages, TitlesCaptionsAndCodeStayText) {
    const std::string markup = "</script></title><!-- <script>alert(1)</script> &amp; ünï";
    const std::string code = "__global__ void k(int* a) { a[0] = 1; }  // " + markup + '\n';
    const auto scene = folder.write("a.toml", "title = '" + markup + "'\ncode = '''\n" + code + R"('''
[buffers]
a = { shape = [1] }
[[launch]]
kernel = "k"
grid = [1]
block = [1]
args = ["a"]
[[pin]]
caption = ')" + markup + "'\n");
    const WrittenPage page = page_of({scene});
    EXPECT_THAT(
        page.html,
        HasSubstr(
            "<title>&lt;/script&gt;&lt;/title&gt;&lt;!-- &lt;script&gt;alert(1)&lt;/script&gt; &amp;amp; ünï</title>"));
    EXPECT_EQ(count_of(page.html, "<script"), 5);
    EXPECT_EQ(count_of(page.html, "</script"), 5);
    EXPECT_EQ(count_of(page.html, "<!--"), 0);
    EXPECT_EQ(page.bundle.title, markup);
    EXPECT_EQ(page.scene()->code, code);
    EXPECT_EQ(page.scene()->deck.pins.at(0).caption, markup);
    EXPECT_THAT(page.bundle.entries[0].id, testing::MatchesRegex("[a-z0-9-]+"));
}

TEST_F(Pages, ReplacesOnlyAnEarlierPage) {
    ASSERT_EQ(write({"vector-add", "--title", "First"}).status, 0);
    EXPECT_EQ(page_of({"vector-add", "--title", "Second"}).bundle.title, "Second");
    const std::string page = read_file(file);
    EXPECT_THAT(run_gridlens({"inspect", "vector-add", "--report", file}).err, HasSubstr("holds a Gridlens page"));
    EXPECT_THAT(run_gridlens({"inspect", file}).err, HasSubstr("is a page for a browser"));
    EXPECT_THAT(write({"vector-add", "--report", file}).err, HasSubstr("class.html"));
    EXPECT_EQ(write({"no-such-lesson"}).status, 2);
    EXPECT_EQ(read_file(file), page);

    const std::string own = "<!doctype html>\n<html lang=\"en\">\n<head>\n<title>My course</title>";
    folder.write("class.html", own);
    const Answer refused = write({"vector-add"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("holds something other than a Gridlens page"));
    EXPECT_EQ(read_file(file), own);
}

TEST_F(Pages, BadUsageNamesItsCause) {
    const auto expect = [](const Answer& answer, int status, const char* cause) {
        EXPECT_EQ(answer.status, status) << cause;
        EXPECT_THAT(answer.err, HasSubstr(cause));
    };
    expect(write({}), 2, "--course");
    expect(run_gridlens({"page", "vector-add", "-o", folder.path() / "a.pdf"}), 2, "must end in .html");
    expect(write({"vector-add", "--carry", "none"}), 2, "--carry");
    expect(write({"vector-add", "--range", "n"}), 2, "NAME=A..B");
    expect(write({"vector-add", "--range", "n=1,2"}), 2, "one range");
    expect(write({"vector-add", "--range", "n=9..2"}), 2, "has no values");
    expect(write({"vector-add", "--range", "size=1..2"}), 2, "no slider named size");

    viewer.folder.write("viewer.js", "let a = '</SCRIPT>'");
    expect(write({"vector-add"}), 3, "has </script");
    remove(viewer.folder.path() / "viewer.js");
    expect(write({"vector-add"}), 3, "viewer.js");
    remove_all(viewer.folder.path());
    expect(write({"vector-add"}), 3, viewer.folder.path().c_str());
    EXPECT_FALSE(exists(file));
}

TEST(Bundle, ADamagedOneIsRefused) {
    const page::Bundle bundle = {"T", "id", {{"a", "A", "", "", "text"}}, {{"key", {.text = "ptx"}}}};
    const std::string bytes = page::bundle_bytes(bundle);
    EXPECT_EQ(page::read_bundle(bytes).compiled.at("key").text, "ptx");
    for (std::size_t size = 0; size < bytes.size(); ++size)
        EXPECT_THROW(page::read_bundle(bytes.substr(0, size)), BadInput) << size;
    EXPECT_THROW(page::read_bundle(bytes + 'x'), BadInput);
}

TEST(PathFilter, LeavesNamesAndCode) {
    page_file::PathFilter filter;
    filter.add("/home/ann/my course/", "");
    filter.add("../exam/a.cu", "a.cu");
    EXPECT_EQ(filter.without_paths("/home/ann/my course/x/y.h(3): error in ../exam/a.cu:2"),
              "x/y.h(3): error in a.cu:2");
    EXPECT_EQ(filter.without_paths("from \"/opt/cuda/include/crt/m.h\", /usr/lib/z.so"),
              "from \"/include/crt/m.h\", z.so");
    filter.add("e.cu", "x");
    EXPECT_EQ(filter.without_paths("e.cu(1): e.cuh, source.cu"), "x(1): e.cuh, source.cu");
    const std::string code = "a = b /2 + c/d/e; //x/y /* z */";
    EXPECT_EQ(filter.without_paths(code), code);
}

}  // namespace
}  // namespace gridlens::test
