// Addresses, scopes and labels in hand-written PTX. tests/instructions compares each instruction with a GPU.
#include <fmt/format.h>

#include "gpu/ptx/parse.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

/// The thread's three inputs are in %a, %b and %c, their low halves in %x, %y and %z, and %c's lowest bit in %q.
/// An instruction's result is what it leaves in %d, %r or %p.
Job job_for(const std::string& body, const std::array<u64, 3>& inputs) {
    const std::string text = fmt::format(R"(.version 9.0
.target sm_75
.address_size 64
.global .align 8 .u64 cells[2] = {{7, generic(cells)+8}};
.visible .entry k(.param .u64 out, .param .u64 in0, .param .u64 in1, .param .u64 in2) {{
    .reg .b64 %a, %b, %c, %d, %t; .reg .b32 %x, %y, %z, %r; .reg .b16 %h, %g; .reg .pred %p, %q;
    .shared .align 8 .b8 tile[16]; .local .align 8 .b8 depot[16];
    ld.param.u64 %a, [in0]; ld.param.u64 %b, [in1]; ld.param.u64 %c, [in2];
    cvt.u32.u64 %x, %a; cvt.u32.u64 %y, %b; cvt.u32.u64 %z, %c;
    and.b64 %t, %c, 1; setp.ne.b64 %q, %t, 0;
    {};
    cvt.u64.u32 %t, %r; or.b64 %d, %d, %t; @%p or.b64 %d, %d, 1;
    ld.param.u64 %t, [out]; st.global.u64 [%t], %d; ret;
}})",
                                         body);
    return {std::make_shared<ptx::Program>(ptx::Program{ptx::parse(text)}),
            {{"out", scalar_type("u64", ScalarKind::Unsigned, 8), {1}}},
            {{"k", {}, {pointer(0), scalar(inputs[0]), scalar(inputs[1]), scalar(inputs[2])}}}};
}

struct Case {
    const char* body;
    std::array<u64, 3> inputs;
    u64 expected;
};

void check(std::initializer_list<Case> cases) {
    for (const Case& c : cases) {
        const Record record = simulate(job_for(c.body, c.inputs));
        EXPECT_EQ(fmt::format("{:#x}", values<u64>(record)[0]), fmt::format("{:#x}", c.expected)) << c.body;
        EXPECT_THAT(record.launches[0].faults, testing::IsEmpty()) << c.body;
    }
}

constexpr u64 ones = ~u64{0}, ones32 = 0xffffffff;
constexpr u64 d(double value) { return std::bit_cast<u64>(value); }

TEST(Instructions, MemoryAndSpecialRegisters) {
    check({
        {"st.shared.v2.u32 [tile+8], {%x, %y}; cvta.shared.u64 %a, tile; ld.volatile.u64 %d, [%a+8]",
         {1, 2},
         0x200000001},
        {"cvta.shared.u64 %a, tile; cvta.to.shared.u64 %a, %a; st.shared.u8 [%a], 255; ld.shared.s8 %d, [tile]",
         {},
         ones},
        {"cvta.local.u64 %a, depot; st.u32 [%a+4], 8; ld.local.u32 %r, [depot+4]; isspacep.local %p, %a", {}, 9},
        {"cvta.shared.u64 %a, tile; isspacep.global %p, %a", {}, 0},
        {"ld.global.nc.u64 %a, [cells+8]; ld.relaxed.gpu.u64 %d, [%a+-8]; membar.gl; fence.acq_rel.gpu", {}, 7},
        {"red.global.min.s64 [cells], %a; atom.exch.b64 %d, [cells], 0", {ones}, ones},
        {"atom.global.inc.u32 %x, [cells], 7; ld.global.u32 %r, [cells]", {}, 0},
        {"st.shared.u32 [tile], 0; atom.shared.dec.u32 %x, [tile], 9; atom.shared.cas.b32 %x, [tile], 9, 4; "
         "atom.shared.or.b32 %r, [tile], 0",
         {},
         4},
        {"st.shared.u64 [tile], 0; red.shared.add.f64 [tile], %a; red.shared.add.f64 [tile], %a; ld.shared.f64 %d, "
         "[tile]",
         {d(1.5)},
         d(3)},
        {"mov.u32 %r, %lanemask_gt", {}, ones32 - 1},
        {"{ .reg .b32 %r; mov.b32 %r, 5; L: } { bra L; mov.b32 %r, 6; L: } add.u32 %r, %r, 2", {}, 2},
        {"list: .branchtargets A, B; brx.idx %x, list; A: add.u32 %r, %r, 8; B: add.u32 %r, %r, 2", {1}, 2},
        {"@%q exit; @%q trap; mov.b32 %r, 4", {}, 4},
    });
}

TEST(Instructions, AnUnknownModifierIsRefused) {
    EXPECT_THAT([] { simulate(job_for("cvt.rna.tf32.f32 %r, %x", {})); },
                testing::ThrowsMessage<Unsupported>(testing::HasSubstr("cvt.rna.tf32.f32")));
}

}  // namespace
}  // namespace gridlens::test
