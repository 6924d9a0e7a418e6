// The families of opcodes, one to a file. Each decode function returns false for an opcode that is not its own, and
// throws Lacking for a form that it does not know.
#pragma once

#include "gpu/sim/decoder.h"

namespace gridlens::sim {

bool decode_move(Decoder& decoder);
bool decode_compare(Decoder& decoder);
bool decode_float(Decoder& decoder);
bool decode_integer(Decoder& decoder);
bool decode_memory(Decoder& decoder);
bool decode_collective(Decoder& decoder);
bool decode_flow(Decoder& decoder);

/// Gives `op` the instruction's destinations, and a source for each letter of `sources`: `t` has the op's type, `s`
/// its source type, `w` twice its size, `u` 32 bits, and `p` is a predicate.
void set_operands(Decoder& decoder, Op& op, std::string_view sources);

/// Emits an op that has a formula, with a handler that does all 32 lanes at once if there is one.
void emit_formula(Decoder& decoder, Op op, std::string_view sources);

/// That handler, for the instructions that most kernels spend their time in; otherwise null.
Handler fast_handler(const std::string& spelling, const Op& op);

/// Applies the op's formula to one lane after another.
void run_formula(const Op& op, Context& context);
void run_copy(const Op& op, Context& context);
void run_load(const Op& op, Context& context);
void run_store(const Op& op, Context& context);
void run_atomic(const Op& op, Context& context);
void run_printf(const Op& op, Context& context);
void run_assertion(const Op& op, Context& context);

/// Throws Unsupported, naming the op's instruction and the user's line.
[[noreturn]] void refuse(const Op& op, Context& context);

/// An op's `variant` for a load that may be waiting for another thread's store.
inline constexpr u8 volatile_load = 1;

enum class Reduction : u8 { None, Count, And, Or };

}  // namespace gridlens::sim
