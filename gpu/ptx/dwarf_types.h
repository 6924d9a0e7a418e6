// DWARF's types, flattened to the numbers in them.
#pragma once

#include "gpu/ptx/debug_info.h"
#include "gpu/ptx/dwarf.h"

namespace gridlens::ptx::dwarf {

/// A union reads as its largest member, and neighbouring bit-fields as one unsigned number. A scalar with more than
/// 64 bits reads as its halves. Only the first 16,384 scalars of a type are listed.
class Types {
public:
    explicit Types(const Tree& tree) : tree_(tree) {}

    /// Sets the fields of `variable` that follow from its type.
    void describe(const Entry* type, SourceVariable& variable);

    /// Whether the type is CUB's TempStorage, or has one among its members.
    bool holds_temp_storage(const Entry* type, int depth = 0) const;

private:
    /// A type taken apart: what is left under its arrays and qualifiers, and those.
    struct Layers {
        const Entry* core = nullptr;  ///< no typedef, qualifier or array; null for void
        std::string alias;            ///< the outermost typedef of `core`
        std::vector<u64> extents;
    };

    Layers peel(const Entry* type) const;
    std::string name_of(const Layers& layers, int depth) const;
    ValueType element_of(const Layers& layers, int depth);
    ValueType flatten(const Entry& core, int depth);
    std::vector<Scalar> scalars_of(const Entry& member, int depth);

    const Tree& tree_;
    std::map<const Entry*, ValueType> flattened_;
};

}  // namespace gridlens::ptx::dwarf
