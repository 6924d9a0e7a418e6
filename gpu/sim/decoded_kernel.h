// A kernel's PTX, decoded for running: every name is resolved, and every instruction knows the function that runs it.
#pragma once

#include <array>
#include <bit>
#include <bitset>
#include <new>
#include <string>
#include <vector>

#include "gpu/ptx/program.h"
#include "gpu/record/events.h"

namespace gridlens::sim {

/// Operands live in arrays of 32-bit words: a call's registers, the constants, and the special registers.
enum class Bank : u8 { Frame, Constants, Warp, Block };

/// A predicate is one word with a bit for each lane. Other operands are rows of 32 u32s or 32 u64s.
enum class Width : u8 { None, Bit, Narrow, Wide };

inline constexpr u32 narrow_words = warp_size, wide_words = 2 * warp_size;

/// Keeps a vector instruction's operand within one line of the cache.
template <class T>
struct LineAllocator {
    using value_type = T;
    static constexpr std::size_t alignment = 64;

    LineAllocator() = default;
    template <class Other>
    LineAllocator(const LineAllocator<Other>& /*other*/) {}
    T* allocate(std::size_t count) {
        return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{alignment}));
    }
    void deallocate(T* start, std::size_t /*count*/) { ::operator delete(start, std::align_val_t{alignment}); }
    bool operator==(const LineAllocator&) const = default;
};

using Words = std::vector<u32, LineAllocator<u32>>;

/// The narrow rows of the Warp bank and the Block bank. A Dim3 takes three.
enum WarpRow : u8 { ThreadIndexRow = 0, WarpIdRow = 3, WarpRows };
enum BlockRow : u8 {
    BlockIndexRow = 0,
    BlockSizeRow = 3,
    GridSizeRow = 6,
    SmRow = 9,
    DynamicSharedRow,
    CooperativeRow,
    BlockRows
};

/// The simulator has no SMs. It reports that blocks go to this many SMs in rotation.
inline constexpr u32 modelled_sms = 4;

/// Where an operand is.
struct Ref {
    u32 word = 0;
    Bank bank = Bank::Frame;
    Width width = Width::None;
    bool negated = false;
    bool scratch = false;  ///< of a result in fast code: no other lane than the running ones needs the register

    explicit operator bool() const { return width != Width::None; }
    bool operator==(const Ref&) const = default;
};

/// A narrow row, extended to 64 bits and multiplied.
struct ScaledIndex {
    Ref row;
    u32 stride = 1;
    bool is_signed = false;

    explicit operator bool() const { return static_cast<bool>(row); }
};

/// `base + index + outer`, where the base is a wide row. Only an index into a two-dimensional array has `outer`.
struct Scaled {
    Ref base;
    ScaledIndex index, outer;

    /// Whether it takes only a shift and an addition.
    bool is_simple() const { return !outer && std::has_single_bit(index.stride); }
};

struct Type {
    enum class Kind : u8 { Bits, Unsigned, Signed, Float, BrainFloat, Predicate };
    Kind kind = Kind::Bits;
    u8 bytes = 4;
    bool pair = false;  ///< two numbers of 2 bytes, as in f16x2

    u32 bits() const { return 8U * bytes; }
    bool is_signed() const { return kind == Kind::Signed; }
    bool is_float() const { return kind == Kind::Float || kind == Kind::BrainFloat; }
};

inline constexpr Type b32_type = {}, b64_type = {.bytes = 8}, predicate_type = {Type::Kind::Predicate, 1};

/// The low `type.bytes` bytes of `bits`, extended by sign or by zeros.
inline u64 extended(Type type, u64 bits) {
    const u32 spare = 64 - type.bits();
    return type.is_signed() ? static_cast<u64>(static_cast<i64>(bits << spare) >> spare) : bits << spare >> spare;
}

/// The low `type.bytes` bytes of `bits`, extended by zeros.
inline u64 bits_of(Type type, u64 bits) { return extended({.bytes = type.bytes}, bits); }

enum class Rounding : u8 { Nearest, Zero, Down, Up };

/// What an op does to the lanes' place in the program.
enum class Flow : u8 { Next, Branch, Call, Return, Exit, Barrier, Collective, StopPoint };

struct Op;
struct OpContext;

using Handler = void (*)(const Op&, OpContext&);

/// One lane's sources, and what goes into its first two destinations.
using Inputs = std::array<u64, 4>;
struct Outputs {
    u64 first = 0, second = 0;
};
using Formula = Outputs (*)(const Op&, const Inputs&);

struct Op {
    Handler run = nullptr;
    Flow flow = Flow::Next;
    u32 mark = 0;       ///< the lanes that get here have run DecodedKernel::lines[mark], or a group of lines
    u32 weight = 1;     ///< how many plain ops this op stands for
    u32 followers = 0;  ///< in fast code: how many next ops come with it; only the last may have a guard or a Flow
    Ref guard;
    std::array<Ref, 4> to, from;
    Formula formula = nullptr;
    Type type, source_type;
    Rounding rounding = Rounding::Nearest;
    bool ftz = false, saturate = false, relu = false;
    u8 variant = 0;  ///< which comparison, mode or the like; the opcode gives it meaning
    u8 count = 1;    ///< of a vector's parts

    Ref address;
    ptx::Space space = ptx::Space::Global;  ///< of the address; Global stands for generic too
    i64 offset = 0;                         ///< of the address; in a backward Branch, its place in Routine::carried

    u32 target = 0;  ///< the op that a Branch goes to; the number of a CallSite or a StopPoint
    u32 join = 0;    ///< the op at which a Branch's lanes meet again
    bool backward = false;
    u32 line = 0;  ///< the user's; 0 in a library function
    const ptx::Instruction* source = nullptr;

    // Only fast code sets these.
    Scaled scaled;  ///< in an access, this replaces `address`, whose register may not be written yet
    /// Of a Collective: this runs it if its members are just the running lanes, and otherwise returns false.
    bool (*run_at_once)(const Op&, OpContext&) = nullptr;
    u32 inlined_calls = 0;  ///< how many calls around a Collective are gone
};

/// A parameter or a result: wide rows in a frame, eight bytes to a row.
struct ParameterSlot {
    u32 word = 0, rows = 0;
};

struct CallSite {
    u32 function = 0;  ///< the callee's place in the module, unless the op's `address` holds a pointer to the callee
    std::vector<ParameterSlot> arguments, results;
    u32 stack_bytes = 0;  ///< the least that a recursive call takes in an optimised build: see decode/recursion.h
};

/// A place where a Debugger is told what the lanes are about to do in the user's source.
struct StopPoint {
    enum class Kind : u8 { Statement, Condition };
    Kind kind = Kind::Statement;
    u32 line = 0, column = 0;
    u32 statement = 0;  ///< a place in the function's body
    Ref truth;          ///< of a Condition
};

/// A source variable of a user's function.
struct Local {
    const ptx::SourceVariable* source = nullptr;
    u32 scope_begin = 0, scope_end = 0;  ///< places in the function's body
    Ref copy;                            ///< the latest value assigned, if the variable lives in registers
    Ref is_set, was_set;                 ///< whether it was assigned since its scope was last entered, and ever
    u32 stale_from = ~0U;                ///< the line from which the copy cannot be trusted
    std::optional<u32> stack_offset;     ///< from the frame's start, if the variable lives in local memory
};

/// A source variable that lives in local memory.
struct StackVariable {
    const ptx::SourceVariable* source = nullptr;
    u32 offset = 0, bytes = 0;  ///< from the frame's start
};

/// A register that may be read before anything is assigned to it.
struct UnsetRegister {
    Ref ref;
    std::string name;     ///< of its variable; empty if that is not known
    u32 line = 0;         ///< of the declaration
    bool folded = false;  ///< the register is assigned a constant that nvcc made of an unset variable
};

/// One of the values that a call of printf passes after its format.
struct PrintArgument {
    u32 offset = 0;
    Type type;  ///< its size is right; a number that is not marked as a float may still be one
};

/// A register that an instruction in a loop writes, and that the next iteration may read.
struct CarriedRegister {
    const ptx::Instruction* writer = nullptr;
    Ref ref;
};

struct Routine {
    std::vector<Op> ops;  ///< empty for a function that the kernel cannot call
    std::vector<CallSite> calls;
    std::vector<ParameterSlot> parameters, results;
    u32 words = 0, local_bytes = 0;
    std::vector<Ref> cleared;  ///< registers that may be read before they are written
    std::vector<StopPoint> stop_points;
    std::vector<Local> locals;
    std::vector<std::vector<CarriedRegister>> carried;  ///< for each loop, the last to be written first

    /// Empty unless the op closes a loop.
    std::span<const CarriedRegister> carried_by(const Op& op) const {
        if (op.flow != Flow::Branch || !op.backward) return {};
        return carried[static_cast<std::size_t>(op.offset)];
    }

    bool is_library = false;  ///< the function is part of the CUDA toolkit
    bool in_user_file = false;
    std::vector<StackVariable> stack_variables;
    /// A 1 for each byte of the routine's stack that starts set. Only the numbers in the user's own variables start
    /// unset.
    std::vector<std::byte> first_stack_set;
    std::vector<UnsetRegister> unset_registers;
    /// By the `target` of each printf's op; none where the arguments are not known.
    std::vector<std::optional<std::vector<PrintArgument>>> print_arguments;

    // Only the modes for a TaintTracker have these.
    std::vector<u32> register_numbers;  ///< by word of the frame; each is below `registers`
    u32 registers = 0;
    std::vector<Handler> collective_handlers;  ///< the original handlers of the Flow::Collective ops, by their `target`
};

/// An array in local memory. Pointers into it carry a tag: see addresses.h.
struct LocalArray {
    const Routine* routine = nullptr;
    u32 offset = 0;  ///< from the start of that routine's frame
    Array array;
};

/// What a kernel is decoded for. In every mode, its warps run in the same order.
enum class DecodeMode : u8 {
    Plain,
    Debug,         ///< for a Debugger: with StopPoints, and copies of the source variables
    Tracked,       ///< for a TaintTracker
    TrackedDebug,  ///< for a TaintTracker that is also a Debugger
    Fast,          ///< see fast/optimiser.h
    FastAvx2,
};

/// A kernel and all that it may call. The ops point into the kernel's Program.
struct DecodedKernel {
    std::vector<Routine> routines;  ///< one for each function of the module
    u32 kernel = 0;
    bool has_short_ways = true;  ///< false to take barriers and stacks lane by lane, which must give the same result
    Words constants;
    std::vector<Op> prologue;  ///< fills in the constants that differ from launch to launch
    std::vector<u32> lines = {0};
    /// Fast code has one mark for the lines of a basic block. Those marks follow the ones of `lines`.
    struct GroupedMark {
        u32 group = 0, member = 0;
    };
    std::vector<GroupedMark> grouped_marks;  ///< by rising group
    std::size_t marks() const { return grouped_marks.empty() ? lines.size() : grouped_marks.back().group + 1; }
    std::vector<u32> parameter_offsets;  ///< for each of the kernel's, and one for the end
    std::vector<Array> shared;
    std::vector<LocalArray> local_arrays;  ///< the tag of each is 1 + its place
    std::optional<u32> dynamic_shared;     ///< which of `shared` takes its size from the launch
    /// Which of `shared` belong to tiles of more than a warp. The library races there by design, so every access to
    /// them counts as atomic.
    std::bitset<256> tile_memory;
};

}  // namespace gridlens::sim
