// The core's WebAssembly build makes of a page's scenes what the native build does.
#include <gmock/gmock.h>

#include <algorithm>

#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/page_file/pack.h"
#include "app/run/lessons.h"
#include "gpu/base/text.h"
#include "tests/support/folders.h"
#include "tests/support/kernels.h"
#include "tests/wasm/probe/client.h"
#include "tests/wasm/probe/transcript.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;

class InWasm : public testing::Test {
protected:
    void SetUp() override {
        if (const std::string reason = why_no_probe(); !reason.empty()) GTEST_SKIP() << reason;
    }

    /// Returns the native transcript.
    static std::string expect_same(const std::string& name) {
        Control control;
        const page_file::Choices all = {.carry = figure::Carry::All, .solutions = true};
        const std::array scenes = {native::open_scene(name)};
        const std::string bundle = page::bundle_bytes(page_file::pack(scenes, all, native::tools(), control).bundle);
        std::string transcript = transcript_of(bundle);
        const std::vector<std::string> native = split(transcript, '\n'),
                                       wasm = split(Probe().transcript_of(bundle), '\n');
        const auto [ours, theirs] = std::ranges::mismatch(native, wasm);
        EXPECT_EQ(ours == native.end() ? "the end" : *ours, theirs == wasm.end() ? "the end" : *theirs)
            << name << ", line " << ours - native.begin() + 1;
        return transcript;
    }

    /// What a kernel without parameters but for one buffer leaves there and prints.
    static Simulation run_kernel(std::string_view source, Buffer buffer, LaunchShape shape = {{1}, {1}}) {
        const auto compiled = program(source);
        const Job job = {compiled, {std::move(buffer)}, {{entry(*compiled, "kernel"), shape, {pointer(0)}}}};
        return Probe().simulate({ptx_of(source), job});
    }
};

class LessonInWasm : public InWasm, public testing::WithParamInterface<std::string> {};

TEST_P(LessonInWasm, HasTheNativeRecordsFindingsAndWords) { EXPECT_THAT(expect_same(GetParam()), HasSubstr("\ntext")); }

INSTANTIATE_TEST_SUITE_P(, LessonInWasm, testing::ValuesIn(run::lesson_ids()), [](const auto& lesson) {
    std::string name = lesson.param;
    std::ranges::replace(name, '-', '_');
    return name;
});

TEST_F(InWasm, ATranscriptHoldsTheFindingsOfASwitch) {
    const std::string transcript = expect_same("matrix-add");
    EXPECT_THAT(transcript.substr(transcript.find("switch | check")), HasSubstr("finding | out-of-bounds"));
}

TEST_F(InWasm, StoredCapturesOpen) {
    for (const char* name :
         {"capture_format_1", "capture_format_2", "capture_format_3", "capture_format_4", "stored/varied"})
        EXPECT_THAT(expect_same(source_folder() / "tests/data" / name += ".glcap"), HasSubstr("\nlaunch"));
}

TEST_F(InWasm, SizesPastThePagesLimitAreRefusedByName) {
    const std::string source = "struct S { double x[4]; }; __global__ void kernel(S* out) { out->x[0] = 1; }";
    const auto refused = testing::ThrowsMessage<Error>(HasSubstr("a page's limit is 1.0 GiB"));
    // The low 32 bits of this buffer's size are 0.
    Buffer wide = floats("out", {u64{1} << 28});
    wide.type.bytes = 32;
    EXPECT_THAT([&] { run_kernel(source, wide); }, refused);
    EXPECT_THAT([&] { run_kernel(source, floats("out", {8}), {{1 << 18}, {1024}}); }, refused);
    const std::string variable =
        "__device__ char big[1ull << 32]; __global__ void kernel(char* out) { *out = big[9]; }";
    EXPECT_THAT([&] { run_kernel(variable, floats("out", {8})); }, refused);
}

TEST_F(InWasm, AnIndexPast32BitsIsOutOfBounds) {
    const Simulation result =
        run_kernel("__global__ void kernel(float* out) { out[1ull << 30] = 1; }", floats("out", {8}));
    ASSERT_EQ(result.faults.size(), 1);
    EXPECT_EQ(result.faults[0].kind, FindingKind::OutOfBounds);
    EXPECT_EQ(result.untouched, 8);
}

TEST_F(InWasm, APointerPrintsWithAllItsBits) {
    const std::string source = R"(#include <cstdio>
        __global__ void kernel(float*) { printf("%p [%7p]", (void*)0x123456789abull, (void*)0); })";
    EXPECT_EQ(run_kernel(source, floats("out", {8})).printed, "0x123456789ab [  (nil)]");
}

TEST_F(InWasm, AFusedSumIsRoundedOnce) {
    // The sum is just above halfway between two floats, and exactly halfway as a double.
    const std::string source = R"(__global__ void kernel(float* out) {
        volatile float a = 0x1.001p0f, tiny = 0x1p-80f;
        out[0] = fmaf(a, a, tiny);
    })";
    EXPECT_EQ(run_kernel(source, floats("out", {1})).values->cell<float>(0), 0x1.002002p0F);
}

}  // namespace
}  // namespace gridlens::test
