// What the pointers in a kernel's arguments point to, and the pointers in that, as far as DWARF says.
#pragma once

#include <deque>

#include "gpu/ptx/debug_info.h"

namespace gridlens::capture {

struct TypeNode {
    ValueType type;            ///< of 0 bytes for void
    std::vector<u64> extents;  ///< {8} behind a float (*)[8]
    /// By a pointer's path in the type, without subscripts: ".rows", or "" if the type is itself a pointer.
    std::map<std::string, const TypeNode*> targets;

    /// Null if it is not known.
    const TypeNode* target_of(const Scalar& pointer) const;
};

/// Nodes point to each other, so a PointerTypes is neither copied nor moved.
class PointerTypes {
public:
    PointerTypes() = default;
    PointerTypes(const PointerTypes&) = delete;
    PointerTypes& operator=(const PointerTypes&) = delete;

    /// Adds the module's kernels and variables.
    void read(const ptx::Module& module);

    /// Null if it is not known.
    const TypeNode* parameter(const std::string& entry, std::size_t number) const;
    const TypeNode* variable(const std::string& ptx_name) const;

private:
    struct Reader;

    std::deque<TypeNode> nodes_;
    std::map<std::string, std::vector<const TypeNode*>> parameters_;
    std::map<std::string, const TypeNode*> variables_;
};

}  // namespace gridlens::capture
