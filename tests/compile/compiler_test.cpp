#include "gpu/compile/compiler.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

#include "gpu/base/text.h"
#include "gpu/compile/cache.h"
#include "gpu/compile/includes.h"
#include "gpu/platform/files.h"
#include "gpu/platform/process.h"
#include "gpu/ptx/program.h"
#include "gpu/ptx/usage.h"
#include "tests/support/folders.h"

namespace gridlens::compile {
namespace {

namespace fs = std::filesystem;
using source::CompileError;
using source::CompileInput;
using source::content_key;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const std::string store = "__global__ void k(int* c) { c[0] = VALUE; }";

class Compile : public testing::Test {
protected:
    std::string ptx(const CompileInput& source) { return to_ptx(source, cache_, control_); }

    void set(const char* name, const std::string& value) {
        settings_.try_emplace(name, environment(name));
        ::setenv(name, value.c_str(), 1);
    }

    void TearDown() override {
        for (const auto& [name, value] : settings_) {
            ::unsetenv(name.c_str());
            if (!value.empty()) ::setenv(name.c_str(), value.c_str(), 1);
        }
    }

    fs::path script(const std::string& commands) {
        const fs::path path = scratch_.write("script", "#!/bin/sh\n" + commands + "\n");
        fs::permissions(path, fs::perms::owner_all);
        return path;
    }

    /// Whether the cache holds it: a cancelled compile cannot start nvcc.
    bool is_cached(const CompileInput& source) {
        Control cancelled;
        cancelled.cancel();
        try {
            return !to_ptx(source, cache_, cancelled).empty();
        } catch (const Cancelled&) {
            return false;
        }
    }

    test::Scratch scratch_;
    fs::path cache_ = scratch_.path() / "cache";
    Control control_;
    std::map<std::string, std::string> settings_;
};

TEST_F(Compile, TakesABareKernelWithAByteOrderMarkAndCrlf) {
    const auto program = ptx::load_program(
        ptx({.text = "\xEF\xBB\xBF// one\r\n\r\n__global__ void k(int n) {\r\nassert(n);\r\nprintf(\"%d\", n);\r\n}"}));
    EXPECT_EQ(program->debug.functions.at("_Z1ki").line, 3U);
    EXPECT_EQ(program->debug.functions.at("_Z1ki").file, program->module.user_file);
}

TEST_F(Compile, GivesTheSamePtxEachTimeAndLeavesNothingBehind) {
    const fs::path temporary = scratch_.path() / "tmp";
    fs::create_directory(temporary);
    set("TMPDIR", temporary);
    set("NVCC_PREPEND_FLAGS", "--no-such-option");
    set("NVCC_CCBIN", "/no/such/compiler");
    const CompileInput source{.text =
                                  "namespace { __device__ int n; } __global__ void k() { assert(atomicAdd(&n, 1)); }"};
    const std::string first = ptx(source);
    fs::remove_all(cache_);
    EXPECT_TRUE(ptx(source) == first);
    EXPECT_THAT(first, Not(HasSubstr(temporary.string())));
    EXPECT_TRUE(fs::is_empty(temporary));
}

TEST_F(Compile, NamesAndDefinesAreOnlyText) {
    const std::string touch = "touch " + (scratch_.path() / "ran").string();
    const std::string odd = "a b'\"$(" + touch + ")`" + touch + "`;#$x";
    scratch_.write(odd + "/odd $ name#.h", "#define VALUE (40000 + sizeof(TEXT) * 0 + MORE)");
    const CompileInput source = {odd + ".CU",
                                 "#include \"odd $ name#.h\"\n" + store,
                                 {scratch_.path() / odd},
                                 {{"TEXT", "\"$(" + touch + ") `" + touch + "`\""}, {"MORE", "1 + 2"}}};
    EXPECT_THAT(ptx(source), HasSubstr("40003"));
    EXPECT_FALSE(fs::exists(scratch_.path() / "ran"));
    EXPECT_TRUE(is_cached(source));
    scratch_.write(odd + "/odd $ name#.h", "#define VALUE 1");
    EXPECT_FALSE(is_cached(source));
    set("TMPDIR", scratch_.path() / odd);
    EXPECT_THAT([&] { ptx(source); }, ThrowsMessage<Unsupported>(HasSubstr("Set TMPDIR")));
    EXPECT_FALSE(fs::exists(scratch_.path() / "ran"));
    set("TMPDIR", scratch_.path() / "missing");
    EXPECT_THAT([&] { ptx(source); }, ThrowsMessage<Unsupported>(HasSubstr("missing: No such file")));
}

TEST_F(Compile, CarriedHeadersComeFirstAndAreNamedPlainly) {
    scratch_.write("parts/value.h", "#define VALUE 41111");
    CompileInput input = {.text = "#include \"parts/value.h\"\n" + store,
                          .include_folders = {scratch_.path()},
                          .headers = {{"parts/value.h", "#define VALUE 42222"}}};
    EXPECT_THAT(ptx(input), HasSubstr("42222"));
    EXPECT_TRUE(is_cached(input));
    input.headers["parts/value.h"] = "int broken = missing;";
    EXPECT_THAT([&] { ptx(input); }, ThrowsMessage<CompileError>(testing::StartsWith("parts/value.h(1): error")));
    input.headers = {{"../value.h", ""}};
    EXPECT_THROW(ptx(input), BadInput);
}

TEST_F(Compile, AShiftJisCommentInAHeaderNeverSwallowsALine) {
    const std::string rest = "\n#define VALUE 41111\n#ifndef VALUE\n#define VALUE 42222\n#endif\n";
    // The sentence is 配列の和を求める機能, and the word 能.
    const fs::path sentence = scratch_.write(
        "sentence.h", "// \x94\x7A\x97\xF1\x82\xCC\x98\x61\x82\xF0\x8B\x81\x82\xDF\x82\xE9\x8B\x40\x94\x5C" + rest);
    scratch_.write("word.h", "// \x94\x5C" + rest);
    scratch_.write("needed.h", "// \x94\x5C\nconstexpr int VALUE = 1;\n");
    const auto with = [&](const std::string& lines) {
        return ptx({.text = lines + "\n" + store, .include_folders = {scratch_.path()}});
    };
    EXPECT_THAT(with("#include \"sentence.h\"\n#ifdef NEVER\n#include \"word.h\"\n#endif"), HasSubstr("41111"));
    for (const auto& [lines, said] : std::map<std::string, std::string>{
             {"#include \"word.h\"", "word.h:1: the file is not in UTF-8"},
             {"#include \"needed.h\"", "needed.h:1: the file is not in UTF-8"},
             {"#define NAME \"word.h\"\n#include NAME", "word.h:1: the file is not in UTF-8"},
             {"#define NAME \"sentence.h\"\n#include NAME", "sentence.h is in the encoding CP932"},
             {"#include \"" + sentence.string() + "\"", "sentence.h is in the encoding CP932"}}) {
        EXPECT_THAT([&] { with(lines); }, ThrowsMessage<BadInput>(HasSubstr(said))) << lines;
    }
    const Headers copies = headers_of("#include \"word.h\"", std::array{scratch_.path()});
    const CompileInput carried = {.text = "#include \"word.h\"\n" + store,
                                  .headers = {{"word.h", copies.begin()->second.value_or("")}}};
    EXPECT_THAT([&] { ptx(carried); }, ThrowsMessage<CompileError>(HasSubstr("Shift-JIS")));
}

TEST_F(Compile, AHeaderCountsUnlessItsBranchIsPlainlyDead) {
    const std::string text = R"(#if 0
#include "dead.h"
#if X
#else
#include "nested.h"
#endif
#elif SWITCH
#include "on.h"
#else
#include "off.h"
#endif
#if 1
#include "live.h"
#else
#include "other.h"
#endif
/*
#include "comment.h" */)";
    EXPECT_THAT(header_places(text, "/f"), testing::ElementsAre("/f/live.h", "/f/off.h", "/f/on.h"));
}

TEST_F(Compile, RefusesDefinesThatAreNotOne) {
    for (const auto& [name, value] : std::map<std::string, std::string>{
             {"", "1"}, {"1A", "1"}, {"A B", "1"}, {"$(x)", "1"}, {"A", "1\n#include <x>"}, {"B", "1\\"}}) {
        EXPECT_THAT([&] { ptx({.text = store, .defines = {{name, value}}}); },
                    ThrowsMessage<BadInput>(HasSubstr("define")));
    }
}

TEST_F(Compile, TheCacheFollowsTextDefinesAndHeaders) {
    scratch_.write("second/outer.h", "#include \"../inner.h\"");
    const fs::path inner = scratch_.write("inner.h", "#define VALUE 41111");
    const CompileInput source{.text = "#include <outer.h>\n" + store,
                              .include_folders = {scratch_.path() / "first", scratch_.path() / "second"}};
    EXPECT_THAT(ptx(source), HasSubstr("41111"));
    EXPECT_TRUE(is_cached(source));
    EXPECT_TRUE(is_cached({"renamed.cu", source.text, source.include_folders}));
    EXPECT_FALSE(is_cached({source.name, source.text + " ", source.include_folders}));
    EXPECT_FALSE(is_cached({source.name, source.text, source.include_folders, {{"A", "1"}}}));

    const fs::file_time_type date = fs::last_write_time(inner);
    fs::last_write_time(scratch_.write("inner.h", "#define VALUE 42222"), date);
    EXPECT_THAT(ptx(source), HasSubstr("42222"));
    scratch_.write("first/outer.h", "#define VALUE 43333");
    EXPECT_THAT(ptx(source), HasSubstr("43333"));
    set("GRIDLENS_NVCC", script("exit 1"));
    EXPECT_FALSE(is_cached(source));
}

TEST_F(Compile, ADamagedOrUnwritableCacheOnlyCostsTime) {
    const CompileInput source{.text = store, .defines = {{"VALUE", "41111"}}};
    const std::string good = ptx(source);
    const fs::path entry = fs::directory_iterator(cache_)->path();
    const std::string bytes = read_file(entry);
    for (const std::string& damaged : {std::string(), bytes.substr(0, 20), bytes.substr(0, bytes.size() - 1),
                                       std::string(bytes).replace(bytes.rfind("41111"), 1, "5")}) {
        write_file(entry, damaged);
        EXPECT_FALSE(is_cached(source));
    }
    EXPECT_TRUE(ptx(source) == good);
    EXPECT_TRUE(is_cached(source));
    // Permissions do not stop root, but a file in the folder's place does.
    EXPECT_TRUE(to_ptx(source, scratch_.write("file", "") / "cache", control_) == good);
}

TEST_F(Compile, AFullCacheLosesItsOldestEntriesAndNothingElse) {
    fs::file_time_type date = fs::file_time_type::clock::now();
    for (const char* name : {"new.entry", "middle.entry", "old.entry", "notes.txt"}) {
        fs::last_write_time(scratch_.write(name, "0123456789"), date -= std::chrono::hours(1));
    }
    trim_around(scratch_.path() / "new.entry", 25);
    std::vector<std::string> left;
    for (const auto& file : fs::directory_iterator(scratch_.path())) left.push_back(file.path().filename());
    EXPECT_THAT(left, testing::UnorderedElementsAre("new.entry", "middle.entry", "notes.txt"));
}

TEST_F(Compile, ErrorsUseTheUsersNamesAndLines) {
    const fs::path header = scratch_.write("headers/bad.h", "\nint broken = missing;");
    EXPECT_THAT([&] { ptx({"my add.cu", "#include \"bad.h\"\n\n" + store, {header.parent_path()}}); },
                ThrowsMessage<CompileError>(AllOf(HasSubstr("my add.cu(3): error: identifier \"VALUE\""),
                                                  HasSubstr(header.string() + "(2)"), Not(HasSubstr("gridlens_")))));
}

TEST_F(Compile, SaysWhatIsWrongWithNvcc) {
    set("GRIDLENS_NVCC", "");
    EXPECT_EQ(find_nvcc().value().origin, "this build");
    EXPECT_THAT(nvcc_version(*find_nvcc()), testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));
    set("GRIDLENS_NVCC", scratch_.path() / "missing");
    EXPECT_THAT([&] { ptx({}); }, ThrowsMessage<BadInput>(HasSubstr("missing, which is not a program")));
    set("GRIDLENS_NVCC", script("exit 0"));
    EXPECT_THAT([&] { ptx({}); }, ThrowsMessage<Unsupported>(HasSubstr("neither PTX nor a message")));
    EXPECT_THROW(nvcc_version(*find_nvcc()), Unsupported);
}

TEST_F(Compile, ContentKeysKeepTheirFieldsApart) {
    EXPECT_NE(content_key({.defines = {{"AB", "C"}}}), content_key({.defines = {{"A", "BC"}}}));
    EXPECT_EQ(content_key({"a.cu", store, {"/a"}}), content_key({"b.cu", store, {"/b"}}));
}

TEST_F(Compile, CancellingEndsTheProgramsThatNvccStarted) {
    const fs::path note = scratch_.path() / "child";
    set("GRIDLENS_NVCC", script("sleep 900 & echo $! > draft; cp draft " + note.string() + ".0; mv " + note.string() +
                                ".0 " + note.string() + "; wait"));
    const std::jthread canceller([&] {
        while (!fs::exists(note)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
        control_.cancel();
    });
    EXPECT_THROW(ptx({}), Cancelled);
    // A process that has ended has no program file, reaped or not. One that lives on makes the test time out.
    const fs::path program = fs::path("/proc") / trimmed(read_file(note)) / "exe";
    for (std::error_code gone; fs::exists(program, gone);) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

TEST_F(Compile, AProgramIsStoppedAtTheTimeLimit) {
    const Command endless{.arguments = {script("while :; do :; done")}, .time_limit = std::chrono::seconds(0)};
    EXPECT_THAT([&] { run_process(endless, control_); }, ThrowsMessage<Unsupported>(HasSubstr("limit of 0 seconds")));
}

TEST_F(Compile, AProgramIsStoppedWhenItGrowsOrPrintsWithoutEnd) {
    // Each would end by itself, far past the limit.
    for (const char* growth : {"head -c 300M /dev/zero | tail | sleep 60", "truncate -s 300M big; sleep 60"}) {
        const Command command{.arguments = {script(growth)},
                              .environment = {"PATH=" + environment("PATH")},
                              .folder = scratch_.path(),
                              .most_bytes = 32 << 20};
        EXPECT_THAT([&] { run_process(command, control_); },
                    ThrowsMessage<Unsupported>(HasSubstr("limit of 32.0 MiB")));
    }
    const ProcessResult flood = run_process({.arguments = {script("exec yes error")}}, control_);
    EXPECT_NE(flood.status, 0);
    EXPECT_THAT(flood.output, testing::StartsWith("error\n"));
}

TEST_F(Compile, OptimisesAndSaysWhatEachKernelTakes) {
    const CompileInput source = {"`touch x`.cu", R"(
static __global__ void light(int* c) { c[0] = 1; }
extern "C" __global__ void __launch_bounds__(1024, 2) heavy(float* c, int n) {
    __shared__ float s[300];
    float sums[64] = {};
    for (int k = 0; k < n; k++) {
#pragma unroll
        for (int j = 0; j < 64; j++) sums[j] += c[k] * sums[(j + 1) % 64] + j;
    }
#pragma unroll
    for (int j = 0; j < 64; j++) s[threadIdx.x + j] = sums[j];
    __syncthreads();
    c[threadIdx.x] = s[n];
}
void use() { light<<<1, 1>>>(nullptr); })"};
    const std::string optimised = to_optimised_ptx(source, cache_, control_);
    EXPECT_THAT(optimised, AllOf(HasSubstr("ld.global"), Not(HasSubstr(".debug_info"))));
    EXPECT_THAT(ptx(source), HasSubstr(".debug_info")) << "the two have their own entries in the cache";
    const std::string report = usage_report(optimised, 90, cache_, control_);
    EXPECT_EQ(usage_report(optimised, 90, cache_, control_), report) << "it holds a compile time, so it was kept";
    const ptx::Usage heavy = ptx::usage_in(report, "heavy").value_or(ptx::Usage{});
    EXPECT_EQ(heavy.registers, 65536 / 2048);
    EXPECT_EQ(heavy.shared_bytes, 1200);
    EXPECT_GT(heavy.spill_bytes, 0);
    const ptx::Usage light = ptx::usage_in(report, "_Z5lightPi").value_or(ptx::Usage{});
    EXPECT_THAT(light, testing::FieldsAre(AllOf(testing::Gt(0), testing::Lt(16)), 0, 0, 0));
    EXPECT_FALSE(ptx::usage_in(report, "heav"));
    EXPECT_THAT([&] { usage_report(optimised, 12, cache_, control_); },
                ThrowsMessage<Unsupported>(HasSubstr("compute capability 1.2")));
}

}  // namespace
}  // namespace gridlens::compile
