// Inputs that once crashed a reader, or what came after it.
#include "app/native/tools.h"
#include "app/run/runner.h"
#include "app/scene/captured.h"
#include "gpu/capture/format/file.h"
#include "gpu/capture/format/file_fields.h"
#include "gpu/capture/format/packing.h"
#include "gpu/capture/server/line_table.h"
#include "gpu/ptx/parse.h"
#include "gpu/sim/decode/decode.h"
#include "tests/app/scenes.h"
#include "tests/fuzz/targets/checks.h"
#include "tests/support/folders.h"

namespace gridlens::fuzz::faults {
namespace {

using capture::Capture;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string ptx_head = ".version 9.0 .target sm_75 .address_size 64 .file 1 \"user.cu\"\n";

/// The sample, with a change to it or to its first launch's job, saved and opened again.
Capture reopened(const std::function<void(Capture&, Job&)>& change) {
    Capture run = varied_capture();
    const auto job = std::make_shared<Job>(*run.launches[0].job);
    run.launches[0].job = job;
    change(run, *job);
    return capture::read_capture(capture::file_bytes(run), "run.glcap");
}

void expect_damage(const std::function<void(Capture&, Job&)>& change) {
    EXPECT_THAT([&] { reopened(change); }, ThrowsMessage<BadInput>(HasSubstr("run.glcap is damaged")));
}

TEST(Faults, SizesInPtxCannotOverflow) {
    for (const auto& [text, why] : std::map<std::string, std::string>{
             {".shared .b64 s[2305843009213693952];", "1 TiB"},
             {".global .align 3 .b8 g;", "power of two"},
             {".entry k(.param .b8 a, .param .align 2147483648 .b8 b) { ret; }", "16 MiB"},
             {".entry k() { .param .b8 p[536870912]; ret; }", "16 MiB"}}) {
        EXPECT_THAT([&text = text] { ptx::parse(ptx_head + text); }, ThrowsMessage<Unsupported>(HasSubstr(why)));
    }
}

TEST(Faults, PtxThatNoCompilerMakesIsRefusedWhenItIsReached) {
    for (const char* body :
         {"ld.u32 %r0, [%p0];", "ld.param.v2.u32 {%r0, %r1}, [a+9223372036854775807];", "call other;",
          "redux.sync.add.s64 %d0, 0x7fffffffffffffff, -1;", "mov.u32 %r0, %tid.A;"}) {
        const std::string text = ptx_head +
                                 ".entry k(.param .b64 a) { .reg .b32 %r<2>; .reg .b64 %d<1>; .reg .pred %p<1>;" +
                                 body + "ret; } .entry other() { ret; }";
        EXPECT_THAT([&] { check_ptx(text); }, ThrowsMessage<Unsupported>(HasSubstr("the simulator lacks"))) << body;
    }
}

TEST(Faults, ANegativeSharedSizeIsRefusedBesideStaticMemory) {
    EXPECT_TRUE(refusal_of(LaunchShape{.shared_bytes = static_cast<u64>(-4)}, 32));
}

TEST(Faults, ALaunchMustFitItsKernelAndItsMemory) {
    reopened([](Capture&, Job&) {});
    expect_damage([](Capture&, Job& job) { job.launches[0].arguments.pop_back(); });
    expect_damage([](Capture&, Job& job) { job.launches[0].arguments[0].bytes.clear(); });
    expect_damage([](Capture&, Job& job) { job.launches[0].arguments[2].buffer = 0; });
    expect_damage([](Capture&, Job& job) { job.placements.erase(job.placements.begin()); });
    expect_damage([](Capture&, Job& job) { std::ranges::reverse(job.placements); });
    expect_damage([](Capture&, Job& job) { job.buffers[0] = {"a", job.buffers[0].type, {~u64{0}, 0}}; });
    expect_damage([](Capture& run, Job& job) {
        job.launches[0].allowed_shared_bytes = run.launches[0].shape.shared_bytes = u64{1} << 40;
        job.launches[0].shape = run.launches[0].shape;
    });
    expect_damage([](Capture& run, Job&) { std::swap(run.launches[0].call, run.launches[1].call); });
    expect_damage([](Capture& run, Job&) { run.launches[2].summary.refusal.reset(); });
    expect_damage([](Capture& run, Job&) { run.findings[0].finding.severity = static_cast<findings::Severity>(2); });
}

TEST(Faults, AStatedSizeTakesNoMemory) {
    const std::string zeros = capture::packed(std::string(1 << 24, '\0'), capture::Packing::Quick);
    EXPECT_LT(capture::unpacked(zeros, 1000).value().size(), 1 << 16);
    EXPECT_EQ(capture::unpacked(zeros, ~u64{0}).value().size(), 1 << 24);
    EXPECT_EQ(capture::unpacked(zeros + 'x', ~u64{0}), std::nullopt);

    // A set of 8 GiB, of which one byte is a member.
    std::shared_ptr<const ByteSet> set;
    EXPECT_THROW(capture::Archive("\x01\x80\x80\x80\x80\x20\x02\x01\x01", 2)(set), capture::Damaged);
    u32 narrow = 0;
    EXPECT_THROW(capture::Archive("\x80\x80\x80\x80\x10", 2)(narrow), capture::Damaged);
}

TEST(Faults, AKernelMayClaimAnyLine) {
    for (const auto& [line, last_shown] : std::map<std::string, u32>{{"1000000", 53}, {"4294967295", 23}}) {
        const auto run = std::make_shared<Capture>(reopened([&line = line](Capture& changed, Job&) {
            changed.code[0][0] = test::with(changed.code[0][0], ".loc\t1 22 ", ".loc\t1 " + line + ' ');
        }));
        Control control;
        const auto scene = std::make_shared<scene::Scene>(scene::with_capture({}, run));
        const auto outcome = run::Runner(native::tools()).run(scene, {}, control);
        EXPECT_EQ(outcome->listing.lines.back().number, last_shown);
    }
}

TEST(Faults, MalformedTomlIsRefusedWithItsLine) {
    for (const std::string line : {"[.a]", "[[=]]", "a = [}", "a = [1, }", "größe = 1", "a = 1ж", "a = ⴰ"})
        EXPECT_THAT(test::complaint([&] { scene::parse_scene('\n' + line, "a.toml", {}); }), HasSubstr("a.toml:2"));
}

TEST(Faults, NoLetterIsTakenForASpace) {
    for (const std::string letter : {"é", "ж", "ⴰ", "ﻻ"}) {
        const std::string text = "title = \"\"\"a\\\n  " + letter + R"("""
code = '__global__ void k() {}'
launch = [{ kernel = "k", grid = 1, block = 1, args = [] }])";
        EXPECT_EQ(scene::parse_scene(text, "a.toml", {}).title, 'a' + letter);
    }
}

TEST(Faults, ExtentsThatDoNotFitTheirArrayAreDropped) {
    ptx::Program program = {.module = ptx::parse(ptx_head + ".shared .b8 tile[32];")};
    const auto extents_for = [&program](u64 columns) {
        program.debug.statics["tile"] = {.type = scalar_type("int", ScalarKind::Signed, 4), .extents = {2, columns}};
        return sim::array_of(program, program.module.variables.at(0)).extents;
    };
    EXPECT_THAT(extents_for(4), testing::ElementsAre(2, 4));
    for (const u64 columns : {u64{0}, u64{5}, ~u64{0}}) EXPECT_THAT(extents_for(columns), testing::ElementsAre(8));
}

TEST(LineTable, GivesWhatReadelfDoes) {
    const capture::LineTable table(test::source_folder() / "tests/data/lines.elf");
    const auto place = [&table](u64 address) {
        const capture::LineTable::Row row = table.find(address);
        return table.file_name(row.file) + ':' + std::to_string(row.line);
    };
    EXPECT_EQ(place(0x40014a), "lines.cpp:5");
    EXPECT_EQ(place(0x400156), "lines.cpp:4");
    EXPECT_EQ(place(0x400162), "other.h:300");
    EXPECT_EQ(table.find(0x400167).line, 0);
}

}  // namespace
}  // namespace gridlens::fuzz::faults
