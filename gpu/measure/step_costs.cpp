// The numbers come from tests/bench/calibrate.cu on an H200.
#include "gpu/measure/step_costs.h"

#include <algorithm>
#include <utility>

#include "gpu/model/warp_schedule.h"

namespace gridlens::measure {
namespace {

/// The hardware has no instruction for these, so each becomes a short routine.
StepCost division_cost(const ptx::Instruction& step) {
    if (step.has("f64")) return {.instructions = 16, .special = 1, .doubles = 12, .latency = 110};
    if (step.has("f32")) return {.instructions = 14, .special = 1, .latency = 60};
    if (step.operands.back().kind == ptx::Operand::Kind::Integer) return {.instructions = 4, .latency = 16};
    if (step.has_any({"s64", "u64"})) return {.instructions = 140, .special = 3, .latency = 380};
    return {.instructions = 32, .special = 3, .latency = 80};
}

StepCost cost_of_instruction(const ptx::Instruction& step) {
    constexpr StepCost special = {.instructions = 1, .special = 1, .latency = 20};
    if (step.is_any({"div", "rem", "rcp", "sqrt"}) && !step.has_any({"approx", "full"})) return division_cost(step);
    if (step.is_any({"div", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh", "popc", "clz", "brev"}))
        return special;
    if (step.opcode == "cvt") return step.has_any({"f32", "f64"}) && !step.has("sat") ? special : StepCost{};
    if (step.is_any({"shfl", "match", "redux"})) return {.instructions = 1, .l1_cycles = 1, .latency = 26};
    if (step.is_any({"bar", "barrier"}) && !step.has("warp"))
        return {.instructions = 1, .l1_cycles = 2, .latency = 12, .branches = true};
    if (step.is_any({"bra", "brx", "call"})) return {.instructions = 1, .latency = 10, .branches = true};
    if (step.is_any({"ld", "st"}))
        return {.instructions = 1, .l1_cycles = step.has("local") ? 1U : 0U, .latency = model::near_latency};
    if (step.has("f64")) return {.instructions = 1, .doubles = 1, .latency = 2 * model::arithmetic_latency};
    return {.instructions = 1, .latency = model::arithmetic_latency};
}

/// By register: whether it may differ between the threads of a block.
std::vector<bool> varying_registers(const model::WarpCode& code) {
    std::vector<bool> varying(code.registers);
    const auto is_own = [](const ptx::Operand& any) { return any.name.starts_with("%tid") || any.name == "%laneid"; };
    for (bool grew = true; std::exchange(grew, false);) {
        for (const model::WarpStep& step : code.steps) {
            const bool varies = step.instruction->opcode == "atom" ||
                                std::ranges::any_of(step.instruction->operands, is_own) ||
                                std::ranges::any_of(step.reads, [&](u32 number) -> bool { return varying[number]; });
            for (const u32 number : step.writes) {
                grew |= varies && !varying[number];
                varying[number] = varying[number] || varies;
            }
        }
    }
    return varying;
}

}  // namespace

CostedCode::CostedCode(ptx::Module module, const std::string& entry)
    : code(model::warp_code_of(std::move(module), entry)) {
    const std::vector<bool> varying = varying_registers(code);
    costs.reserve(code.steps.size());
    for (const model::WarpStep& step : code.steps) {
        const ptx::Instruction& instruction = *step.instruction;
        StepCost& cost = costs.emplace_back(
            step.kind == model::WarpStep::Kind::Free ? StepCost{} : cost_of_instruction(instruction));
        // The address is the first operand that an atomic reads, after its guard.
        const std::size_t address = instruction.guard ? 1 : 0;
        cost.uniform_address =
            instruction.is_any({"atom", "red"}) && address < step.reads.size() && !varying[step.reads[address]];
    }
}

}  // namespace gridlens::measure
