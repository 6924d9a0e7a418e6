// Single PTX instructions on chosen bits. The expected values follow from the PTX manual's definitions.
#include <fmt/format.h>

#include <random>

#include "gpu/ptx/parse.h"
#include "gpu/sim/opcodes.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

/// The thread's three inputs are in %a, %b and %c, their low halves in %x, %y and %z, and %c's lowest bit in %q.
/// Its result is what it leaves in %d, %r or %p.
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

constexpr u64 ones = ~u64{0}, ones32 = 0xffffffff, top32 = 0x80000000, top = u64{1} << 63;
constexpr u64 f(float value) { return std::bit_cast<u32>(value); }
constexpr u64 d(double value) { return std::bit_cast<u64>(value); }

TEST(Instructions, Integers) {
    check({
        {"add.sat.s32 %r, %x, %y", {0x7fffffff, 5}, 0x7fffffff},
        {"add.cc.u32 %z, %x, %y; addc.u32 %r, 4, 0", {ones32, 1}, 5},
        {"sub.cc.u64 %c, %a, %b; subc.u64 %d, 4, 1", {0, 1}, 2},
        {"mad.lo.cc.u32 %z, %x, %y, %z; madc.hi.u32 %r, %x, %y, 0", {ones32, ones32, ones32}, ones32},
        {"mul.hi.s64 %d, %a, %b", {ones, 5}, ones},
        {"mul.hi.u64 %d, %a, %b", {ones, ones}, ones - 1},
        {"mad.wide.s32 %d, %x, %y, %c", {ones32, 3, 1}, ones - 1},
        {"mul24.hi.u32 %r, %x, %y", {0xff800000, 0x800000}, 0x40000000},
        {"div.s32 %r, %x, %y", {top32, ones32}, top32},
        {"div.s64 %d, %a, %b", {top, ones}, top},
        {"div.u32 %r, %x, 0", {5}, ones32},
        {"rem.s32 %r, %x, 4", {ones32 - 6}, ones32 - 2},
        {"min.s32 %r, %x, 1; max.u32 %r, %r, 1", {ones32}, ones32},
        {"abs.s32 %r, %x; sad.s32 %r, %r, 10, 100", {ones32 - 2}, 107},
        {"shr.s64 %d, %a, 200", {top}, ones},
        {"shl.b32 %r, %x, 32", {1}, 0},
        {"shf.l.wrap.b32 %r, %x, %y, 36", {0xa0000000, 1}, 0x1a},
        {"shf.r.clamp.b32 %r, %x, %y, 99", {1, 7}, 7},
        {"popc.b64 %r, %a", {ones}, 64},
        {"clz.b32 %r, %x", {0}, 32},
        {"bfind.s32 %r, %x", {0xffffff00}, 7},
        {"bfind.shiftamt.u64 %r, %a", {1}, 63},
        {"brev.b32 %r, %x", {6}, 0x60000000},
        {"bfe.s32 %r, %x, 4, 4", {0xc0}, ones32 - 3},
        {"bfe.u32 %r, %x, 28, 8", {0xf0000000}, 15},
        {"bfi.b32 %r, %x, %y, 8, 4", {0xf5, ones32}, 0xfffff5ff},
        {"fns.b32 %r, %x, 0, 2", {0b10110}, 2},
        {"prmt.b32 %r, %x, %y, 0xb740", {0x83020100, 0x07060504}, 0xff070400},
        {"lop3.b32 %r, %x, %y, %z, 0xea", {0xf0, 0xcc, 0xaa}, 0xea},
        {"dp4a.s32.u32 %r, %x, %y, 10", {0x02ff, 0x03ff}, ones32 - 238},
    });
}

TEST(Instructions, Floats) {
    check({
        {"add.rz.f32 %r, %x, %y", {f(1), f(-1e-30F)}, f(1) - 1},
        {"add.rp.f32 %r, %x, %y", {f(1), f(1e-30F)}, f(1) + 1},
        {"div.rm.f64 %d, %a, %b", {d(-1), d(3)}, d(-1.0 / 3) + 1},
        {"fma.rn.f32 %r, %x, %x, %y", {f(1) + 1, f(-1) + 2}, f(0x1p-46F)},
        {"mul.ftz.f32 %r, %x, %y", {f(-1e-30F), f(1e-10F)}, top32},
        {"add.ftz.f32 %r, %x, %x", {0x7fffff}, 0},
        {"add.sat.f32 %r, %x, %x", {f(0.75F)}, f(1)},
        {"div.rn.f32 %r, %x, %x", {0}, 0x7fffffff},
        {"min.f32 %r, %x, %y", {0x7fc00000, f(2)}, f(2)},
        {"min.f32 %r, %x, %y", {0, top32}, top32},
        {"ex2.approx.ftz.f32 %x, %x; rsqrt.approx.f32 %r, %x", {f(4)}, f(0.25F)},
        {"copysign.f64 %d, %a, %b", {d(-1), d(3)}, d(-3)},
        {"testp.subnormal.f32 %p, %x", {1}, 1},
        {"setp.ne.f32 %p, %x, %x", {0x7fc00000}, 0},
        {"setp.geu.and.f32 %p, %x, %x, !%q", {0x7fc00000}, 1},
        {"setp.lo.u32 %q|%p, %x, 1", {ones32}, 1},
        {"set.lt.f32.s32 %r, %x, 0", {ones32}, f(1)},
        {"slct.b32.s32 %r, 4, 5, %x", {ones32}, 5},
        {"add.f16x2 %r, %x, %y", {0x3c004000, 0x3c004000}, 0x40004400},
    });
}

TEST(Instructions, Conversions) {
    check({
        {"cvt.rni.s32.f32 %r, %x", {f(2.5F)}, 2},
        {"cvt.rmi.s32.f32 %r, %x", {f(-0.5F)}, ones32},
        {"cvt.rzi.u32.f32 %r, %x", {f(-5)}, 0},
        {"cvt.rzi.s64.f64 %d, %a", {d(1e30)}, top - 1},
        {"cvt.rzi.s32.f32 %r, %x", {0x7fc00000}, 0},
        {"cvt.rpi.f32.f32 %r, %x", {f(1.25F)}, f(2)},
        {"cvt.rz.f32.u64 %r, %a", {ones}, f(0x1p64F) - 1},
        {"cvt.rn.f32.u64 %r, %a", {top + (u64{1} << 39) + 1}, f(0x1p63F) + 1},
        {"cvt.rp.f32.f64 %r, %a", {d(1) + 1}, f(1) + 1},
        {"cvt.sat.u8.s32 %r, %x", {300}, 255},
        {"cvt.s32.s8 %r, %x", {0x180}, 0xffffff80},
        {"cvt.rz.f16.f32 %h, %x; cvt.rn.f16.f32 %g, %x; mov.b32 %r, {%h, %g}", {f(1.9999F)}, 0x40003fff},
        {"cvt.rn.bf16.f32 %h, %x; cvt.u32.u16 %r, %h", {0x3f818000}, 0x3f82},
        {"mov.b64 {_, %r}, %a", {0x500000003}, 5},
    });
}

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

std::vector<std::string> fast_instructions() {
    std::vector<std::string> list = {
        "shr.s32 %r, %x, %y",     "mul.wide.s32 %d, %x, %y",   "mul.wide.u32 %d, %x, %y",   "cvt.s64.s32 %d, %x",
        "cvt.rn.f32.s32 %r, %x",  "fma.rn.f32 %r, %x, %y, %z", "div.rn.f32 %r, %x, %y",     "shl.b64 %d, %a, 3",
        "shl.b64 %d, %a, %y",     "shr.u64 %d, %a, %y",        "shl.b32 %r, %x, %y",        "shr.u32 %r, %x, %y",
        "not.pred %p, %q",        "mad.lo.s32 %r, %x, %y, %z", "mad.lo.u64 %d, %a, %b, %c", "selp.b64 %d, %a, %b, %q",
        "setp.neu.f32 %p, %x, %y"};
    for (const char* name : {"add.s", "sub.u", "mul.lo.s", "and.b", "or.b", "xor.b", "add.f", "sub.f", "mul.f"}) {
        list.push_back(fmt::format("{}32 %r, %x, %y", name));
        list.push_back(fmt::format("{}64 %d, %a, %b", name));
    }
    for (const char* test : {"eq", "lt", "le", "gt", "ge"}) {
        for (const char* type : {"s32", "u32", "f32"}) list.push_back(fmt::format("setp.{}.{} %p, %x, %y", test, type));
        for (const char* type : {"s64", "u64"}) list.push_back(fmt::format("setp.{}.{} %p, %a, %b", test, type));
    }
    return list;
}

TEST(Instructions, AFastHandlerAgreesWithItsFormula) {
    constexpr std::array<u64, 10> edges = {0, 1, 31, 32, 64, top32, ones32, ones >> 12, f(1.5F), d(-2.25) + 0x7f800000};
    std::mt19937 random(1);
    for (const std::string& instruction : fast_instructions()) {
        Job job = job_for(instruction, {});
        const auto code = sim::code_of(job.program, "k", sim::Detail::Plain);
        const sim::Op& op = code->routines[code->kernel].ops[8];
        ASSERT_TRUE(instruction.starts_with(op.source->spelling()));
        ASSERT_NE(op.run, sim::run_formula) << instruction;
        for (int trial = 0; trial < 60; ++trial) {
            sim::Inputs in = {edges[random() % edges.size()], edges[random() % edges.size()],
                              edges[random() % edges.size()]};
            for (u32 at = 0; at < 3; ++at) job.launches[0].arguments[at + 1] = scalar(in[at]);
            const u64 predicate = in[2] & 1;
            if (!op.from[2]) in[2] = 0;
            for (u32 at = 0; at + 1 < op.source->operands.size(); ++at) {
                const ptx::Operand& operand = op.source->operands[at + 1];
                in[at] = operand.name.empty() ? operand.value : operand.name == "%q" ? predicate : in[at];
            }
            const u64 mask = op.to[0].width == sim::Width::Bit      ? 1
                             : op.to[0].width == sim::Width::Narrow ? ones32
                                                                    : ones;
            ASSERT_EQ(values<u64>(simulate(job))[0], op.formula(op, in).first & mask) << instruction;
        }
    }
}

}  // namespace
}  // namespace gridlens::test
