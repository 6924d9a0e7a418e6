// The families of opcodes, one to a file. Each decode function returns false for an opcode that is not its own, and
// throws UnsupportedInstruction for a form that it does not know.
#pragma once

#include <span>

#include "gpu/sim/decode/decoder.h"
#include "gpu/sim/ops/access.h"

namespace gridlens::sim {

/// Every opcode that the simulator runs. tests/instructions compares each with a GPU.
std::span<const std::string_view> known_opcodes();

bool decode_move(Decoder& decoder);
bool decode_compare(Decoder& decoder);
bool decode_float(Decoder& decoder);
bool decode_integer(Decoder& decoder);
bool decode_bits(Decoder& decoder);
bool decode_async_copy(Decoder& decoder);
bool decode_memory(Decoder& decoder);
bool decode_collective(Decoder& decoder);
bool decode_flow(Decoder& decoder);

/// Gives `op` the instruction's destinations, and a source for each letter of `sources`: `t` has the op's type, `s`
/// its source type, `w` twice its size, `u` 32 bits, and `p` is a predicate.
void set_operands(Decoder& decoder, Op& op, std::string_view sources);

struct OpcodeFormula {
    Formula formula;
    std::string_view sources;
};

/// Emits an op that has a formula, with a handler that does all 32 lanes at once if there is one.
void emit_formula(Decoder& decoder, Op op, std::string_view sources);

/// The handler that does all 32 lanes at once, for the instructions that most kernels spend their time in; otherwise
/// null.
Handler fast_handler(const std::string& spelling, const Op& op);

/// Applies the op's formula to one lane after another.
void run_formula(const Op& op, OpContext& context);
void run_copy(const Op& op, OpContext& context);
void do_nothing(const Op& op, OpContext& context);
void load_kernel_parameter(const Op& op, OpContext& context);

/// The lane whose value a shuffle gives to another. The value is undefined unless that lane takes part.
struct ShuffleSource {
    u32 lane = 0;
    bool in_range = false, takes_part = false;
};
/// Valid only while the shuffle's collective runs.
ShuffleSource shuffle_source(const Op& op, const OpContext& context, u32 lane);

void run_printf(const Op& op, OpContext& context);
void run_assertion(const Op& op, OpContext& context);

/// Throws Unsupported, with the user's line and the name of the feature that the op's instruction belongs to.
[[noreturn]] void run_refusal(const Op& op, OpContext& context);

/// Whether this is the call with which a grid's sync() gives up in a launch that is not cooperative.
bool aborts_grid_sync(const ptx::Module& module, const ptx::Instruction& instruction);

enum class BarrierReduction : u8 { None, Count, And, Or };

}  // namespace gridlens::sim
