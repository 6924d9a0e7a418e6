// One kernel in each kind of file that people publish, through the commands.
#include "app/scene_file/scene_file.h"
#include "gpu/capture/format/capture.h"
#include "tests/app/command_line.h"

namespace gridlens::test::published_reference {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

fs::path sample(const std::string& name) { return source_folder() / "tests/data/published" / name; }

class Published : public testing::TestWithParam<std::pair<std::string, int>> {};

TEST_P(Published, OpensAndHasItsBugFoundOnItsOwnLine) {
    use_build_cache();
    const auto& [name, line] = GetParam();
    const Answer answer = run_gridlens({"inspect", sample(name), "--report", "-"});
    ASSERT_EQ(answer.status, 0) << answer.err;
    EXPECT_EQ(answer.json()["launches"][0]["kernel"], "twice");

    const Scratch folder;
    const Answer buggy = run_gridlens(
        {"inspect", folder.write(name, with(read_file(sample(name)), "i < n)", "i <= n)")), "--report", "-"});
    ASSERT_EQ(buggy.status, 1) << buggy.err;
    EXPECT_EQ(buggy.json()["findings"][0]["kind"], "out-of-bounds");
    EXPECT_EQ(buggy.json()["findings"][0]["line"], line);
}

INSTANTIATE_TEST_SUITE_P(Files, Published,
                         testing::Values(std::pair("cell.cu", 6), std::pair("extension.cu", 6),
                                         std::pair("header.cuh", 6), std::pair("inline.py", 9),
                                         std::pair("judge.cu", 6), std::pair("notebook.ipynb", 6)));

TEST(PublishedPrograms, RunUnderCheck) {
    use_build_cache();
    const Scratch folder;
    folder.write("class/cell.cu", read_file(sample("cell.cu")));
    // This one takes its header from a cell.
    Json notebook = Json::parse(with(read_file(sample("notebook.ipynb")), "<cstdio>", "\\\"io.h\\\""));
    notebook["cells"][1]["source"] = "%%writefile io.h\n#include <cstdio>\n";
    folder.write("class/ann/work.ipynb", notebook.dump());
    const Answer answer = run_gridlens(
        {"check", folder.path() / "class", "--expect", folder.write("expected.txt", "78\n"), "--csv", "-"});
    EXPECT_EQ(answer.status, 0) << answer.out << answer.err;
    EXPECT_THAT(answer.out, testing::AllOf(HasSubstr("ann,pass"), HasSubstr("cell.cu,pass")));
}

TEST(PublishedPrograms, RunUnderCaptureAndCarryNothingButTheirCode) {
    use_build_cache();
    const Scratch folder;
    const fs::path notebook = sample("notebook.ipynb"), capture = folder.path() / "n.glcap",
                   figure = folder.path() / "n.png";
    const Answer answer = run_gridlens({"capture", notebook, "--save", capture});
    ASSERT_EQ(answer.status, 0) << answer.err;
    EXPECT_THAT(answer.err, HasSubstr("notebook.ipynb, cell 3 made 1 launch"));
    const scene::Scene run = scene_file::load(capture);
    EXPECT_EQ(run.capture()->launches.at(0).kernel, "twice");
    EXPECT_THAT(run.code, Not(HasSubstr("load_ext")));

    ASSERT_EQ(run_gridlens({"figure", sample("inline.py"), "--carry", "all", "-o", figure}).status, 0);
    EXPECT_THAT(scene_file::load(figure).text, testing::AllOf(HasSubstr("x[i] *= 2"), Not(HasSubstr("load_inline"))));
    EXPECT_EQ(run_gridlens({"inspect", figure}).status, 0);
}

}  // namespace
}  // namespace gridlens::test::published_reference
