// What the DWARF in a module says about the source: names, types, and where each variable's value is.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpu/launch/value_type.h"
#include "gpu/ptx/module.h"

namespace gridlens::ptx {

/// Where a variable lives from the label `begin` on. Both labels are empty if it lives there throughout, or for as long
/// as no other home has taken over; a register then has the value once it is written.
struct Home {
    enum class Kind : u8 { Register, Memory, Constant, Unknown };
    Kind kind = Kind::Unknown;
    std::string name;  ///< the register; or the PTX variable, in any space, that `offset` counts from
    i64 offset = 0;    ///< for a Constant, the value's bits
    std::string begin, end;
};

struct SourceVariable {
    std::string name;
    u32 line = 0;              ///< of its declaration
    ValueType type;            ///< of one element, in an array; a pointer or a reference is one Pointer scalar
    std::vector<u64> extents;  ///< {4, 8} for float[4][8]; {0} for float[]; empty if not an array
    /// What a pointer points to: for `float (*)[8]`, a float. void has 0 bytes, and so has a struct that no device code
    /// looks into, because nvcc leaves its members out.
    std::optional<ValueType> pointee;
    std::vector<u64> pointee_extents;  ///< {8} for float (*)[8]
    bool is_parameter = false;
    std::string scope_begin, scope_end;  ///< the labels around its lexical block; empty for the whole function
    std::vector<Home> homes;
};

struct SourceFunction {
    std::string name;  ///< as the source calls it: "add", "math::scale<float, 4>"
    u32 file = 0, line = 0;
    std::vector<SourceVariable> variables;  ///< the parameters first, one for each and in order; then the locals
};

struct DebugInfo {
    std::map<std::string, SourceFunction> functions;  ///< by PTX name
    std::map<std::string, SourceVariable> statics;    ///< __shared__, __device__ and __constant__, by PTX name
};

/// Empty for a module without DWARF. Throws Unsupported for DWARF that it cannot read.
DebugInfo read_debug_info(const Module& module);

}  // namespace gridlens::ptx
