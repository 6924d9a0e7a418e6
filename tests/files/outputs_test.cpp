// No output replaces an input, a source, or a scene with someone's work in it.
#include <gmock/gmock.h>

#include "gpu/platform/files.h"
#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

namespace fs = std::filesystem;

class Outputs : public testing::Test {
protected:
    Outputs() {
        fs::current_path(folder.path());
        fs::create_directories("handed-in/ann");
        folder.write("k.cu", "#include \"size.json\"\n__global__ void k(int* out) { out[threadIdx.x] = SIZE; }\n");
        folder.write("size.json", "#define SIZE 4\n");
        folder.write("class.toml",
                     "source = \"k.cu\"\n[buffers]\nout = { shape = [4] }\n[[launch]]\nkernel = \"k\"\n"
                     "grid = [2]\nblock = [2]\nargs = [\"out\"]\n");
        for (const char* name : {"prog.cu", "other.cu", "handed-in/bo.cu", "handed-in/ann/main.cu"})
            folder.write(name, "int main() {}\n");
        for (const char* name : {"notes.txt", "expected.csv", "handed-in/ann/data.csv"}) folder.write(name, "1, 2\n");
    }
    ~Outputs() override { fs::current_path(before); }

    /// The command must name the cause, do no work, and leave `file` as it was.
    static void expect_refused(const Arguments& command, const fs::path& file, const std::string& cause) {
        const std::string bytes = read_file(file);
        const Answer answer = run_gridlens(command);
        EXPECT_EQ(answer.status, 2) << file;
        EXPECT_THAT(answer.err, testing::HasSubstr(cause));
        EXPECT_EQ(answer.out, "");
        EXPECT_EQ(read_file(file), bytes);
    }

    fs::path before = fs::current_path();
    Scratch folder;
};

TEST_F(Outputs, NoneReplacesAnInput) {
    const std::string input = "is an input";
    expect_refused({"inspect", "k.cu", "--report", "k.cu"}, "k.cu", input);
    expect_refused({"inspect", "k.cu", "--report", "size.json"}, "size.json", input);
    for (const char* file : {"class.toml", "k.cu", "size.json"}) {
        expect_refused({"inspect", "class.toml", "--report", file}, file, input);
        expect_refused({"sweep", "class.toml", "--vary", "n=1..2", "--report", file}, file, input);
        expect_refused({"figure", "class.toml", "-o", "new.png", "--report", file}, file, input);
        expect_refused({"lessons", "--check", "class.toml", "--report", file}, file, input);
    }
    EXPECT_FALSE(fs::exists("new.png"));
    expect_refused({"capture", "k.cu", "--report", "size.json"}, "size.json", input);
    expect_refused({"capture", "prog.cu", "--report", "size.json", "--", "size.json"}, "size.json", input);
    for (const char* option : {"--expect", "--stdin", "--data"})
        expect_refused({"check", "handed-in", option, "expected.csv", "--csv", "expected.csv"}, "expected.csv", input);
    expect_refused({"check", "handed-in", "--csv", "handed-in/bo.cu"}, "handed-in/bo.cu", input);
    expect_refused({"check", "handed-in", "--csv", "handed-in/ann/data.csv"}, "handed-in/ann/data.csv", "input folder");
    ASSERT_EQ(run_gridlens({"figure", "vector-add", "-o", "add.svg"}).status, 0);
    expect_refused({"figure", "add.svg", "-o", "add.svg"}, "add.svg", input);
}

TEST_F(Outputs, NoneReplacesAFileOfAnotherKind) {
    expect_refused({"capture", "--save", "other.cu", "prog.cu"}, "other.cu", "holds source code");
    expect_refused({"capture", "prog.cu", "--scene", "other.cu"}, "other.cu", "holds source code");
    expect_refused({"capture", "prog.cu", "--scene", "class.toml"}, "class.toml", "someone's work");
    expect_refused({"doctor", "--report", "notes.txt"}, "notes.txt", "something other than a report");
    expect_refused({"occupancy", "--block", "32", "--report", "class.toml"}, "class.toml", "holds a scene");
    expect_refused({"lessons", "--copy", "vector-add", "class.toml"}, "class.toml", "never copied over");
    fs::copy_file("class.toml", "misnamed.json");
    expect_refused({"lessons", "--report", "misnamed.json"}, "misnamed.json", "holds a scene");
}

TEST_F(Outputs, ALinkIsJudgedByItsTarget) {
    fs::create_symlink("other.cu", "soft.json");
    fs::create_hard_link("k.cu", "hard.json");
    fs::create_symlink("class.toml", "page-002.svg");
    expect_refused({"lessons", "--report", "soft.json"}, "other.cu", "holds source code");
    expect_refused({"inspect", "class.toml", "--report", "hard.json"}, "k.cu", "is an input");
    expect_refused({"figure", "vector-add", "-o", "page.svg", "--steps", "block"}, "class.toml", "holds a scene");
    EXPECT_FALSE(fs::exists("page-001.svg"));
}

TEST_F(Outputs, TwoCannotShareAName) {
    fs::create_directory_symlink(".", "here");
    for (const Arguments& command :
         {Arguments{"capture", "prog.cu", "--save", "x", "--report", "here/x"},
          {"check", "handed-in", "--csv", "x", "--report", "./x"},
          {"lessons", "--copy", "vector-add", "x", "--report", "x"},
          {"figure", "vector-add", "-o", "x.svg", "--report", "x.svg"},
          {"figure", "vector-add", "-o", "x.svg", "--steps", "block", "--report", "x-002.svg"}}) {
        EXPECT_THAT(run_gridlens(command).err, testing::HasSubstr("Two outputs")) << command[0];
    }
    EXPECT_FALSE(fs::exists("x") || fs::exists("x.svg") || fs::exists("x-001.svg"));
}

TEST_F(Outputs, AnEarlierOutputIsReplacedUnderAnyName) {
    folder.write("empty", "");
    folder.write("old.json", "[]");
    for (int run = 0; run < 2; ++run) {
        for (const char* file : {"empty", "old.json", "report.txt", "/dev/null"})
            EXPECT_EQ(run_gridlens({"lessons", "--report", file}).status, 0) << file;
        EXPECT_EQ(run_gridlens({"figure", "vector-add", "-o", "a.svg", "--report", "report.txt"}).status, 0);
        EXPECT_EQ(run_gridlens({"capture", "prog.cu", "--save", "run", "--report", "report.txt"}).status, 0);
    }
}

TEST_F(Outputs, AGeneratedSceneIsReplacedOnlyUntilSomeoneChangesIt) {
    folder.write("launch.cu", "__global__ void k(int n) {}\nint main() { k<<<1, 4>>>(4); cudaDeviceSynchronize(); }\n");
    const Arguments command = {"capture", "launch.cu", "--scene", "made.toml"};
    for (int run = 0; run < 2; ++run) EXPECT_EQ(run_gridlens(command).status, 0);
    folder.write("made.toml", read_file("made.toml") + "[[pin]]\n");
    expect_refused(command, "made.toml", "someone's work");
}

}  // namespace
}  // namespace gridlens::test
