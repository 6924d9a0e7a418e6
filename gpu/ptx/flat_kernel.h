// A kernel as one list of steps, with every call inlined and every name turned into the number of a value.
// Code compiled with -G calls a function even for atomicAdd, so this is the form in which it can be analysed.
#pragma once

#include <vector>

#include "gpu/ptx/module.h"

namespace gridlens::ptx {

inline constexpr u32 no_value = ~0U;

/// An instruction, and the user's line that leads to it. The line tells apart the calls of a library function.
using Site = std::pair<const Instruction*, u32>;

/// What a value is before any step has written it.
struct FlatValue {
    enum class Kind : u8 { Register, Number, Uniform, ThreadIndex, BlockIndex, Clock, Pointer };
    Kind kind = Kind::Register;
    Space space = Space::Global;  ///< of the array that a Pointer leads to
    i64 number = 0;
};

enum class Effect : u8 {
    Copy,
    Calculate,
    Collective,  ///< a shuffle, a vote or the like
    Load,
    Store,
    Atomic,
    Fence,
    Barrier,
    Branch,
    Print,
    Unknown,  ///< a call that is recursive, goes through a pointer, or would make the list too long
};

/// Whether the load, store or atomic has no modifier that makes it volatile or atomic.
bool is_plain_access(const Instruction& instruction);

struct FlatStep {
    const Instruction* instruction = nullptr;
    Effect effect = Effect::Calculate;
    u32 line = 0;                       ///< the user's line that leads to the step
    std::vector<u32> results, sources;  ///< values
    u32 guard = no_value, address = no_value;
    i64 offset = 0;            ///< from `address`
    std::vector<u32> targets;  ///< of a Branch; the number of steps stands for the thread's end

    bool reads() const { return effect == Effect::Load || effect == Effect::Atomic; }
    bool writes() const { return effect == Effect::Store || effect == Effect::Atomic; }
    bool is_access() const { return reads() || writes(); }
    bool is_plain() const { return is_plain_access(*instruction); }

    template <class Each>
    void for_each_input(const Each& each) const {
        for (const u32 source : sources) each(source);
        if (guard != no_value) each(guard);
        if (address != no_value) each(address);
    }
};

struct FlatKernel {
    std::vector<FlatStep> steps;
    std::vector<FlatValue> values;
};

/// The result points into `module`.
FlatKernel flatten(const Module& module, const Function& kernel);

/// Whether the fence or the atomic access orders memory only for the threads of its own block.
bool has_block_scope(const Instruction& instruction);

}  // namespace gridlens::ptx
