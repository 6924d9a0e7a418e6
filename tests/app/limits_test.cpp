// What is past a limit is refused by name, and a faulting kernel leaves the next run as it would have been.
#include <fmt/format.h>
#include <sys/stat.h>

#include <thread>

#include "app/document/document.h"
#include "app/native/tools.h"
#include "app/run/live_frame.h"
#include "app/run/runner.h"
#include "gpu/capture/server/run.h"
#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;

/// "{}" in `text` stands for a count.
std::string repeated(std::string_view text, int times) {
    std::string all;
    for (int number = 0; number < times; ++number) all += fmt::format(fmt::runtime(text), number);
    return all;
}

TEST(Limits, AreRefusedByNameWithStatus3) {
    use_build_cache();
    const Scratch folder;
    const std::string code = "code = '__global__ void k() {}'\n",
                      launch = "[[launch]]\nkernel = 'k'\nblock = 1\ngrid = 1\n";
    folder.write("self.h", "#include \"self.h\"\n#include \"self.h\"\n");
    const std::vector<std::array<std::string, 3>> cases = {
        {"s.toml", code + "[sliders]\n" + repeated("s{} = {{ value = 1 }}\n", 1001) + launch, "limit is 1,000"},
        {"s.toml", code + "[buffers]\n" + repeated("b{} = {{ shape = 1 }}\n", 65) + launch, "limit is 64"},
        {"s.toml", code + "buffers.b.shape = [4294967296, 4294967296]\n" + launch, "limit is 268,435,456"},
        {"s.toml", code + "launch = [" + repeated("{{}},", 10001) + "]", "s.toml:2: launch has 10,001 items"},
        {"s.toml", code + "pin = [" + repeated("{{}},", 10001) + "]\n" + launch, "limit is 10,000"},
        {"s.toml", code + launch + "shared = '" + repeated("0+", 500) + "0'", "s.toml:6: this expression has 1,001"},
        {"s.toml", code + "a = " + repeated("[", 300), "s.toml:2: this nests more than 256 deep"},
        {"s.toml", code + repeated("a.", 100000) + "a = 1", "s.toml:2: this nests more than 256 deep"},
        {"k.cu", "#include \"self.h\"", "self.h:1:18: error: includes nest more than 200 deep"},
        {"k.cu",
         "template <int N> struct A { enum { v = A<N + 1>::v }; };\n__global__ void k(int* c) { *c = A<0>::v; }",
         "Templates may nest 200 deep"}};
    for (const auto& [name, text, said] : cases) {
        const Answer answer = run_gridlens({"inspect", folder.write(name, text), "--engine", "cpu"});
        EXPECT_EQ(answer.status, 3) << said;
        EXPECT_THAT(answer.err, HasSubstr(said));
    }
    const std::string dots = repeated("1.5 ", 300);
    EXPECT_EQ(
        scene::parse_scene(fmt::format("title = \"\\\"{0}\" # {0}\ncode = '''it's {0}'''\n{1}", dots, launch), "s", {})
            .title,
        '"' + dots);

    for (const char* name : {"big.cu", "big.toml"}) std::filesystem::resize_file(folder.write(name, ""), 1 << 30);
    const std::string big = folder.path() / "big";
    const std::vector<std::pair<Arguments, std::string>> commands = {
        {{"inspect", big + ".cu"}, "more than 32.0 MiB"},
        {{"inspect", big + ".toml"}, "more than 256.0 MiB"},
        {{"capture", big + ".cu"}, "Gridlens's limit"},
        {{"check", folder.path(), "--expect", "/dev/zero"}, "more than 32.0 MiB"},
        {{"figure", "vector-add", "-o", big + ".png", "--size", "9000x9000"}, "at most 8192 pixels"},
        {{"sweep", "vector-add", "--vary", "n=1..9999999999"}, "may have 1,048,576"},
        {{"--window", "99999x600"}, "16384 pixels"}};
    for (const auto& [arguments, said] : commands) {
        const Answer answer = run_gridlens(arguments);
        EXPECT_EQ(answer.status, 3) << said;
        EXPECT_THAT(answer.err, HasSubstr(said));
    }
}

TEST(Limits, WhatIsNoFileIsRefusedWithoutHanging) {
    const Scratch folder;
    const std::filesystem::path pipe = folder.path() / "pipe.cu";
    ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
    const std::map<std::string, std::string> cases = {
        {pipe, "a pipe that nothing writes to"},
        {folder.path(), "Is a directory"},
        {folder.write("a.cu", "#include \"pipe.cu\""), "pipe.cu: it is a pipe or a device"},
        {folder.write("b.cu", "#include \"/dev/zero\""), "/dev/zero: it is a pipe or a device"}};
    for (const auto& [file, said] : cases) {
        const Answer answer = run_gridlens({"inspect", file});
        EXPECT_EQ(answer.status, 2) << said;
        EXPECT_THAT(answer.err, HasSubstr(said));
    }
    const std::jthread writer([&] { write_file(pipe, "text"); });
    EXPECT_EQ(read_file(pipe), "text");
}

TEST(Limits, AProgramThatAllocatesWithoutEndIsStopped) {
    // The program stops growing by itself, so that a failure here does not take the computer with it.
    const std::string hog = R"(int main(int, char** kind) {
  for (int i = 0, size = 1 << 20; i < 300; i++) {
    void* p = malloc(size);
    if (*kind[1] == 'm') cudaMallocManaged(&p, size);
    if (*kind[1] == 'd') cudaMalloc(&p, size), cudaMemset(p, 1, size);
    else if (*kind[1] == 'f') cudaMalloc(&p, size), cudaMemset(p, 1, size), cudaFree(p);
    else memset(p, 1, size);
  }
  while (*kind[1] != 'f') continue;
})";
    Control control;
    const auto program = capture::build_program({.sources = {{"hog.cu", hog}}}, control);
    for (const std::string kind : {"host", "managed", "device", "freed"}) {
        const capture::Ending ending =
            capture::run_program(*program, {.arguments = {kind}, .input = "", .memory_limit = 64 << 20}, control)
                .ending;
        EXPECT_EQ(ending.kind, kind == "freed" ? capture::Ending::Kind::Exited : capture::Ending::Kind::Refused)
            << kind;
        EXPECT_THAT(ending.message, HasSubstr(kind == "freed" ? "" : "limit of 64.0 MiB of memory"));
    }
}

constexpr std::string_view faulting_scene = R"(code = """
__device__ int down(int n) { return down(n + 1) + 1; }
__device__ int tree(int n) { return n < 2 ? n : tree(n - 1) + tree(n - 2); }
__global__ void k(int* c, int fault) {
  int t = blockIdx.x * 256 + threadIdx.x, value = 7;
  if (fault == 1) while (c[0] == 0) value++;
  if (fault == 2 && blockIdx.x == 0) while (*(volatile int*)(c + 511) == 0) continue;
  if (fault == 3) *(int*)0x12345678 = 1;
  if (fault == 4) value = *(int*)0;
  if (fault == 5) value = down(0);
  if (fault == 6 && t == 0) value = tree(90);
  if (fault == 7) ((void (*)())c)();
  if (fault == 8) printf("%4000d", t);
  if (fault == 9) value = (-2147483647 - fault / 9) / (8 - fault);
  c[t] = value;
}"""
sliders = { fault = { value = 0 }, n = { value = 512 } }
buffers = { c = { shape = ["512 * 512 / n"], fill = "zeros" } }
launch = [{ kernel = "k", grid = 2, block = 256, args = ["c", "fault"] }]
)";

TEST(Faults, EndInAFindingOrAMessageAndTheNextRunWorks) {
    use_build_cache();
    run::RunService service([] { return std::make_unique<run::Runner>(native::tools()); }, {}, {});
    run::LiveFrame live(service);
    document::Document work(scene::parse_scene(std::string(faulting_scene), "s.toml", {}), {});
    work.edit(scene::with_code(*work.scene(), work.scene()->code + " // unsaved"), false);
    const auto said_at = [&](const scene::Values& values) {
        work.state().setup.values = values;
        do {
            live.follow(work.scene(), work.state(), {});
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        } while (!live.settled());
        if (!live.error().empty()) return live.error();
        std::string said;
        for (const findings::Finding& finding : live.frame().outcome->verdict.findings) said += finding.message;
        for (const findings::Note& note : live.frame().outcome->verdict.notes) said += note.text;
        return said + fmt::format("c[0] = {}", live.frame().outcome->record.cells.values[0]->cell<i32>(0));
    };
    const std::vector<std::tuple<i64, i64, std::string>> cases = {
        {1, 512, "on line 5: its loop is endless"},
        {2, 512, "Blocks of this launch wait for later ones"},
        {3, 512, "writes through a pointer that is not into any array on line 7"},
        {4, 512, "reads through a pointer that is not into any array on line 8"},
        {5, 512, "its calls nest more than 1,024 deep"},
        {6, 512, "a thread's stack has 1,024 bytes"},
        {7, 512, "a call through a pointer that is not a function"},
        {8, 512, "cut off at the limit of 1.0 MiB"},
        {9, 512, "c[0] = -2147483648"},
        {0, 0, "divides by zero"},
        {0, -512, "cannot be negative"}};
    for (const auto& [fault, n, said] : cases) {
        EXPECT_THAT(said_at({{"fault", fault}, {"n", n}}), HasSubstr(said));
        EXPECT_EQ(said_at({{"fault", 0}, {"n", 512}}), "c[0] = 7") << said;
    }
    EXPECT_TRUE(work.scene()->code.ends_with("// unsaved"));
}

}  // namespace
}  // namespace gridlens::test
