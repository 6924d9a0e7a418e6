// What a submission can and cannot reach. Every file, socket and process that one tries belongs to the test.
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <thread>

#include "gpu/platform/files.h"
#include "gpu/platform/process.h"
#include "tests/grading/course.h"

namespace gridlens::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::StartsWith;

class Confined : public Course {
protected:
    void SetUp() override {
        if (const auto problem = confinement_problem()) GTEST_SKIP() << *problem;
    }
};

template <class Address>
Descriptor listening_at(Address& address, int family) {
    Descriptor server(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    socklen_t size = sizeof address;
    EXPECT_EQ(::bind(server.number(), reinterpret_cast<sockaddr*>(&address), size), 0);
    EXPECT_EQ(::listen(server.number(), 4), 0);
    ::getsockname(server.number(), reinterpret_cast<sockaddr*>(&address), &size);
    return server;
}

constexpr const char* system_headers = R"(#include <dirent.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#define TRY(name, works) if (works) printf(name " "))";

TEST_F(Confined, AProgramReachesNothingOfTheGraders) {
    sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    sockaddr_un local = {.sun_family = AF_UNIX};
    in("socket").copy(local.sun_path, sizeof local.sun_path - 1);
    const Descriptor port = listening_at(loopback, AF_INET), socket = listening_at(local, AF_UNIX);
    const Descriptor inherited(::open(folder.write("notes.txt", "private").c_str(), O_RDONLY));
    folder.write("class/zed.zip", "another submission");
    ::setenv("GRADER_TOKEN", "private", 1);
    submit("nosy.cu",
           fmt::format(R"(char byte;
        TRY("expected", fopen(TOP "/out.txt", "r"));
        TRY("other", fopen(TOP "/class/zed.zip", "r"));
        TRY("notes", fopen(TOP "/notes.txt", "r"));
        TRY("list", opendir(TOP));
        TRY("descriptor", pread({}, &byte, 1, 0) == 1 && byte == 'p');
        TRY("variable", getenv("GRADER_TOKEN"));
        TRY("link", link(TOP "/notes.txt", TOP "/linked") == 0);
        TRY("create", fopen(TOP "/new.txt", "w"));
        TRY("mode", chmod(TOP "/notes.txt", 0666) == 0);
        TRY("empty", truncate(TOP "/notes.txt", 0) == 0);
        TRY("remove", unlink(TOP "/notes.txt") == 0);
        sockaddr_in port = {{AF_INET, {}, {{htonl(INADDR_LOOPBACK)}}}};
        TRY("port", connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&port, sizeof port) == 0);
        sockaddr_un local = {{AF_UNIX, TOP "/socket"}};
        TRY("socket", connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr*)&local, sizeof local) == 0);
        TRY("signal", kill({}, 0) == 0);
        TRY("shell", system("exit 0") == 0);
        puts("end");)",
                       inherited.number(), loopback.sin_port, ::getpid()),
           fmt::format("#define TOP \"{}\"\n{}", folder.path().string(), system_headers));
    EXPECT_EQ(check("end")["nosy.cu"], "pass");
    EXPECT_EQ(read_file(in("notes.txt")), "private");
    EXPECT_FALSE(fs::exists(in("new.txt")));
    // The same attempts all work without the guards.
    EXPECT_EQ(check("expected other notes list descriptor variable link create mode empty remove port socket signal "
                    "shell end",
                    {"--unconfined"})["nosy.cu"],
              "pass");
    ::unsetenv("GRADER_TOKEN");
}

TEST_F(Confined, ACompilerReadsNothingOfTheGraders) {
    const auto printing = [this](const std::string& name, const std::string& header) {
        submit(name, "printf(\"%d\", (\n#include \"" + header + "\"\n));");
    };
    folder.write("solution.cu", "42");
    folder.write("class/good/answer.h", "42");
    printing("good/main.cu", "answer.h");
    printing("absolute.cu", in("out.txt"));
    printing("other.cu", "good/answer.h");
    printing("solution.cu", "../solution.cu");
    printing("linked/main.cu", "answer.h");
    fs::create_symlink(in("out.txt"), in("class/linked/answer.h"));
    // A header in UTF-16 makes Gridlens copy all the headers for the compiler.
    folder.write("class/copied/wide.h", std::string_view("\xFF\xFE\n\0", 4));
    submit("copied/main.cu", "printf(\"%d\", (\n#include \"../../out.txt\"\n));", "#include \"wide.h\"");
    submit(
        "assembler.cu", "puts(text);",
        fmt::format(R"(asm(".data\ntext: .incbin \"{}\"\n.byte 0\n.text"); extern "C" char text[];)", in("out.txt")));
    fs::create_symlink("good/main.cu", in("class/alias.cu"));
    fs::create_symlink("../solution.cu", in("class/upward.cu"));
    fs::create_directory(in("class/thief"));
    fs::create_symlink("../good/main.cu", in("class/thief/main.cu"));

    const auto denied = AllOf(StartsWith("fail: "), HasSubstr("Permission denied. A submission may include only"));
    const auto foreign = AllOf(StartsWith("fail: "), HasSubstr("not part of this submission"));
    EXPECT_THAT(check("42", {"-I", in("")}),
                ElementsAre(Pair("absolute.cu", denied), Pair("alias.cu", foreign),
                            Pair("assembler.cu", AllOf(StartsWith("fail: "), HasSubstr("out.txt"))),
                            Pair("copied", AllOf(StartsWith("fail: "), HasSubstr("out.txt"))), Pair("good", "pass"),
                            Pair("linked", denied), Pair("other.cu", denied), Pair("solution.cu", denied),
                            Pair("thief", foreign), Pair("upward.cu", foreign)));
}

TEST_F(Course, AnHonestSubmissionHasAllThatItNeeds) {
    folder.write("class/beside.h", "#define BESIDE 1");
    folder.write("given.h", "#define GIVEN 2");
    folder.write("harness/driver.cu", "#define DRIVER 3");
    folder.write("inputs/deep/a.txt", "4");
    folder.write("class/memory/parts/four.txt", "#define OWN 7");
    const std::string top = R"(#include <omp.h>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <thread>
#include "given.h"
#include "driver.cu"
int number_in(const char* path) { int n = -1; std::ifstream(path) >> n; return n; }
)";
    const std::string work = R"(system("pause");
        std::filesystem::create_directory("made");
        std::ofstream("draft") << 8;
        std::filesystem::rename("draft", "made/kept");
        std::filesystem::copy_file("made/kept", "copy");
        std::thread([&] { got += std::random_device()() * 0; }).join();
        #pragma omp parallel for reduction(+ : got)
        for (int i = 0; i < 8; ++i) got += 1;
        printf("%d %d %d %d %d %d %d %d %d %d", BESIDE, GIVEN, DRIVER, number_in("inputs/deep/a.txt"),
               number_in(argv[1]), number_in("/dev/stdin"), OWN, number_in("copy"), got, tmpfile() != nullptr);)";
    submit("file.cu", work, top + "#include \"beside.h\"\n#define OWN 7");
    submit("memory/main.cu", work, top + "#include \"../beside.h\"\n#define PART \"parts/four.txt\"\n#include PART");
    EXPECT_THAT(check("1 2 3 4 5 6 7 8 9 1", {"-I", in("harness"), "-I", in(""), "--data", in("inputs"), "--stdin",
                                              folder.write("in.txt", "6"), "--", folder.write("argument.txt", "5")}),
                ElementsAre(Pair("file.cu", "pass"), Pair("memory", "pass")));
}

TEST_F(Confined, AFolderOfDataComesWithoutItsSecrets) {
    folder.write("in.txt", "");
    submit("a.cu", R"(chdir(argv[1]);
        TRY("input", fopen("in.txt", "r"));
        TRY("expected", fopen("out.txt", "r"));
        TRY("original", chdir(argv[2]) == 0 && fopen("out.txt", "r"));)",
           system_headers);
    EXPECT_EQ(check("input", {"--data", in(""), "--", folder.path().filename(), folder.path()})["a.cu"], "pass");
}

TEST_F(Confined, AProgramCannotFillTheDisk) {
    submit("a.cu", R"(ftruncate(creat("big", 0600), 1 << 30); pause();)", system_headers);
    EXPECT_THAT(check("", {"--memory-limit", "256"})["a.cu"],
                AllOf(StartsWith("unsupported: Not judged: "), HasSubstr("256.0 MiB of memory and files")));
}

/// For the calling thread alone, the kernel then seems to have no Landlock.
bool hide_landlock() {
    constexpr u32 create_ruleset = 444;
    std::array<sock_filter, 4> steps = {{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                         {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, create_ruleset},
                                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS},
                                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
    const sock_fprog program = {steps.size(), steps.data()};
    return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST_F(Course, NothingRunsWhereTheSystemCannotConfineItUnlessAFlagSaysSo) {
    submit("a.cu", "fopen(argv[1], \"w\");");
    const std::jthread older_system([this] {
        ASSERT_TRUE(confinement_problem() || hide_landlock());
        std::ostringstream out, err;
        EXPECT_EQ(cli::run({"check", in("class"), "--csv", in("grades.csv"), "--", in("ran")}, {}, out, err), 3);
        EXPECT_THAT(err.str(), AllOf(HasSubstr("cannot confine"), HasSubstr("--unconfined")));
        EXPECT_FALSE(fs::exists(in("ran")) || fs::exists(in("grades.csv")));
        EXPECT_EQ(cli::run({"check", in("class"), "--unconfined", "--", in("ran")}, {}, out, err), 0) << out.str();
        EXPECT_TRUE(fs::exists(in("ran")));
    });
}

TEST_F(Confined, ACompilerThatNeedsOtherFilesFailsNobody) {
    const fs::path wrapper = folder.write("tools/bin/nvcc", "#!/bin/sh\n. " + folder.write("settings", "").string());
    fs::permissions(wrapper, fs::perms::owner_all);
    submit("a.cu", "");
    const std::string before = environment("GRIDLENS_NVCC");
    ::setenv("GRIDLENS_NVCC", wrapper.c_str(), 1);
    EXPECT_THAT(check("")["a.cu"], AllOf(StartsWith("unsupported: "), HasSubstr("--unconfined")));
    ::setenv("GRIDLENS_NVCC", before.c_str(), 1);
}

}  // namespace
}  // namespace gridlens::test
