// A handler that does all lanes at once must give the bits of its instruction's formula.
#include <fmt/format.h>

#include <random>

#include "gpu/base/text.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/fast/vectors.h"
#include "gpu/sim/ops/opcodes.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {
namespace vector_handlers {

/// Each instruction, and the registers of its result and its operands: r has 32 bits, h 16 and l 64. A digit is
/// that number.
constexpr std::string_view instructions =
    "ex2.approx.f32:rr ex2.approx.ftz.f32:rr lg2.approx.f32:rr lg2.approx.ftz.f32:rr sin.approx.f32:rr "
    "cos.approx.ftz.f32:rr rsqrt.approx.f32:rr rsqrt.approx.ftz.f32:rr sqrt.approx.f32:rr sqrt.rn.ftz.f32:rr "
    "rcp.rn.f32:rr rcp.approx.ftz.f32:rr div.full.f32:rrr div.rn.ftz.f32:rrr div.approx.f32:rrr div.approx.ftz.f32:rrr "
    "add.ftz.f32:rrr sub.rn.ftz.f32:rrr mul.ftz.f32:rrr fma.rn.ftz.f32:rrrr fma.rz.f32:rrrr fma.rm.f32:rrrr "
    "fma.rm.ftz.f32:rrrr cvt.sat.f32.f32:rr cvt.rni.f32.f32:rr cvt.rzi.f32.f32:rr cvt.rmi.f32.f32:rr "
    "cvt.rpi.f32.f32:rr "
    "cvt.rmi.f64.f64:ll cvt.rni.s32.f32:rr cvt.rzi.s32.f32:rr cvt.rzi.u32.f32:rr cvt.rni.s32.f64:rl cvt.rzi.s32.f64:rl "
    "cvt.rn.f32.f64:rl min.f32:rrr max.f32:rrr min.f64:lll max.f64:lll copysign.f32:rrr copysign.f64:lll div.s32:rrr "
    "rem.s32:rrr div.u32:rrr rem.u32:rrr min.u32:rrr max.u32:rrr abs.s32:rr mul.hi.u32:rrr cvt.u32.u16:rh "
    "cvt.u16.u32:hr cvt.s32.s16:rh cvt.s32.s8:rh cvt.rn.f32.u16:rh div.s32:rr8 rem.s32:rr8 div.u32:rr2 rem.u32:rr4 "
    "div.s32:rr1 rem.s32:rr6";

std::string source() {
    std::string text = "__global__ void all() { asm volatile(\"{ .reg .b32 r<4>; .reg .b16 h<4>; .reg .b64 l<4>;";
    for (const std::string& entry : split(instructions, ' ')) {
        const std::vector<std::string> parts = split(entry, ':');
        text += parts[0];
        for (std::size_t at = 0; at < parts[1].size(); ++at) {
            text += fmt::format("{} {}", at == 0 ? "" : ",", parts[1][at]);
            if (parts[1][at] > '9') text += std::to_string(at);
        }
        text += ";";
    }
    return text + "}\"); }";
}

/// Edges, numbers with few bits, whose results are exact or halfway, numbers of an everyday size, and any bits.
template <class Real, class Bits>
Bits some_bits(std::mt19937_64& random) {
    using Limits = std::numeric_limits<Real>;
    static const std::vector<Real> edges = {0,
                                            1,
                                            0.5,
                                            2.5,
                                            126,
                                            128,
                                            149,
                                            150,
                                            200,
                                            0x1p31,
                                            0x1p32,
                                            0x1p126,
                                            Limits::min(),
                                            Limits::max(),
                                            Limits::denorm_min(),
                                            Limits::infinity(),
                                            Limits::quiet_NaN()};
    const u64 bits = random();
    const Bits sign = static_cast<Bits>(bits & 1) << (8 * sizeof(Bits) - 1);
    const auto whole = static_cast<Real>(bits >> 40);
    switch (bits >> 1 & 7) {
        case 0: return sign | std::bit_cast<Bits>(edges[(bits >> 8) % edges.size()]);
        case 1:
            return sign ^ static_cast<Bits>(std::bit_cast<Bits>(edges[(bits >> 8) % edges.size()]) + (bits >> 62) - 2);
        case 2:
            return sign | std::bit_cast<Bits>(
                              std::ldexp(static_cast<Real>(bits >> 60), static_cast<int>(bits >> 8 & 63) - 40));
        case 3: return static_cast<Bits>(random());
        default: return sign | std::bit_cast<Bits>(std::ldexp(whole, -16 - static_cast<int>(bits >> 8 & 15)));
    }
}

void fill_operands(const sim::Op& op, sim::OpContext& context, std::mt19937_64& random) {
    for (const sim::Ref ref : op.from) {
        for (u32 lane = 0; ref && ref.bank == sim::Bank::Frame && lane < warp_size; ++lane)
            context.set(ref, lane,
                        ref.width == sim::Width::Wide ? some_bits<double, u64>(random) : some_bits<float, u32>(random));
    }
    // Dividing all lanes by one power of two has a way of its own.
    if (!op.type.is_float() && op.from[1] && op.from[1].bank == sim::Bank::Frame && random() % 2 == 0)
        context.fill(op.from[1], u64{1} << random() % 33);
}

TEST(VectorHandlers, GiveTheBitsOfTheFormula) {
    const char* const asked = std::getenv("GRIDLENS_SEEDS");
    const u32 rows = asked != nullptr ? static_cast<u32>(std::stoul(asked)) : 600;
    const Job job = job_of(source(), "all", {{1}, {32}}, {});
    sim::Memory memory(sim::initial_memory(job));
    sim::Executor executor(job, job.launches[0], memory, sim::DecodeMode::Plain);
    const sim::Routine& routine = executor.code().routines[executor.code().kernel];
    sim::Block block;
    sim::Warp warp;
    sim::OpContext context(executor, block, warp);
    context.enter(executor.frames().take(routine));
    context.lanes = warp.live = ~0U;
    std::mt19937_64 random(1);
    std::size_t tried = 0;
    for (const sim::Op& op : routine.ops) {
        if (op.formula == nullptr) continue;
        ASSERT_NE(op.run, sim::run_formula) << op.source->spelling();
        ++tried;
        for (u32 row = 0; row < rows; ++row) {
            fill_operands(op, context, random);
            std::array<sim::Row<u64>, 3> results;
            const std::array<sim::Handler, 3> handlers = {sim::run_formula, op.run,
                                                          sim::version_of(op.run, sim::fastest_mode())};
            for (std::size_t way = 0; way < handlers.size(); ++way) {
                handlers[way](op, context);
                for (u32 lane = 0; lane < warp_size; ++lane) results[way][lane] = context.get(op.to[0], lane);
            }
            ASSERT_EQ(results[1], results[0]) << op.source->spelling();
            ASSERT_EQ(results[2], results[0]) << op.source->spelling();
        }
    }
    EXPECT_EQ(tried, split(instructions, ' ').size());
}

}  // namespace vector_handlers
}  // namespace
}  // namespace gridlens::test
