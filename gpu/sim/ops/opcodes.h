// The families of opcodes, one to a file. Each family has a table of the functions that decode its instructions.
#pragma once

#include <set>

#include "gpu/sim/decode/decoder.h"
#include "gpu/sim/ops/access.h"

namespace gridlens::sim {

/// By opcode. Each function throws UnsupportedInstruction for a form that it does not know.
using OpcodeTable = std::map<std::string_view, void (*)(Decoder&)>;

OpcodeTable move_opcodes();
OpcodeTable compare_opcodes();
OpcodeTable float_opcodes();  ///< used only for an instruction that has a float type
OpcodeTable integer_opcodes();
OpcodeTable bit_opcodes();
OpcodeTable memory_opcodes();
OpcodeTable collective_opcodes();
OpcodeTable flow_opcodes();

/// Emits the ops for the decoder's instruction, or throws UnsupportedInstruction.
void decode_opcode(Decoder& decoder);
/// Every opcode that the simulator runs. tests/instructions compares each with a GPU.
std::set<std::string_view> known_opcodes();

/// Gives `op` the instruction's destinations, and a source for each letter of `sources`: `t` has the op's type, `s`
/// its source type, `w` twice its size, `u` 32 bits, and `p` is a predicate.
void set_operands(Decoder& decoder, Op& op, std::string_view sources);

struct OpcodeFormula {
    std::string_view opcode;
    Formula formula;
    std::string_view sources;
};

/// Sets the op's operands in that way, and emits it. An op with a formula gets a fast_handler() if there is one.
void emit_with_operands(Decoder& decoder, Op op, std::string_view sources);

/// The handler that does all 32 lanes at once, for the instructions that most kernels spend their time in; otherwise
/// null.
Handler fast_handler(const std::string& spelling, const Op& op);

/// Applies the op's formula to one lane after another.
void run_formula(const Op& op, OpContext& context);
void run_copy(const Op& op, OpContext& context);
void do_nothing(const Op& op, OpContext& context);
void load_kernel_parameter(const Op& op, OpContext& context);
// Every int and float that a call passes takes these two.
void load_word_from_slot(const Op& op, OpContext& context);
void store_word_in_slot(const Op& op, OpContext& context);

/// The `variant` of an atomic.
enum class AtomicKind : u8 { Add, Min, Max, And, Or, Xor, Increment, Decrement, Exchange, CompareAndSwap };

/// The Op::run_at_once of a Collective.
decltype(Op::run_at_once) at_once_handler(const Op& op);

/// The lane whose value a shuffle gives to another. The value is undefined unless that lane takes part.
struct ShuffleSource {
    u32 lane = 0;
    bool in_range = false, takes_part = false;
};
/// Valid only while the shuffle's collective runs.
ShuffleSource shuffle_source(const Op& op, const OpContext& context, u32 lane);

/// Fills in the routine's `print_arguments`. PTX only has a pointer to a printf's values, so this looks at the stores
/// before each call.
void find_print_arguments(Routine& routine);
void run_printf(const Op& op, OpContext& context);
void run_assertion(const Op& op, OpContext& context);

/// Throws Unsupported, with the user's line and the name of the feature that the op's instruction belongs to.
[[noreturn]] void run_refusal(const Op& op, OpContext& context);

/// The `variant` of an op with Flow::Barrier. Three of a block's barriers also reduce a predicate.
enum class BarrierKind : u8 { Plain, Count, And, Or, Grid };

}  // namespace gridlens::sim
