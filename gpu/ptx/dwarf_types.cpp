#include "gpu/ptx/dwarf_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/ptx/libraries.h"

namespace gridlens::ptx::dwarf {
namespace {

constexpr int deepest_type = 64;
constexpr std::size_t most_scalars = 16384;

bool is_reference(const Entry* core) {
    return core != nullptr && (core->tag == Tag::Reference || core->tag == Tag::RvalueReference);
}

bool is_pointer(const Entry* core) { return is_reference(core) || (core != nullptr && core->tag == Tag::Pointer); }

ScalarKind kind_of(u64 encoding) {
    switch (encoding) {
        case 0x02: return ScalarKind::Bool;
        case 0x04: return ScalarKind::Float;
        case 0x05:
        case 0x06: return ScalarKind::Signed;
        default: return ScalarKind::Unsigned;
    }
}

std::vector<Scalar> number_scalars(ScalarKind kind, u32 bytes) {
    if (bytes == 16) return {{ScalarKind::Unsigned, 8, 0, ".low"}, {ScalarKind::Unsigned, 8, 8, ".high"}};
    if (!std::has_single_bit(bytes) || bytes > 8 || (kind == ScalarKind::Float && bytes == 1)) return {};
    return {{kind, bytes, 0, ""}};
}

u64 offset_of(const Value* location) {
    if (location == nullptr) return 0;
    if (!location->block) return location->number;
    Reader in = *location->block;
    constexpr u64 plus_uconst = 0x23;
    // A virtual base has no fixed offset: it is put where nothing will list it.
    return in.fixed(1) == plus_uconst ? in.unsigned_leb() : std::numeric_limits<u64>::max();
}

u64 total_bytes(const std::vector<Scalar>& scalars) {
    u64 total = 0;
    for (const Scalar& scalar : scalars) total += scalar.bytes;
    return total;
}

/// The scalars in order of offset, inside the type, and never on top of each other.
std::vector<Scalar> tidied(std::vector<Scalar> scalars, u32 bytes) {
    std::ranges::stable_sort(scalars, {}, &Scalar::offset);
    std::vector<Scalar> kept;
    u64 free = 0;
    for (Scalar& scalar : scalars) {
        const u64 end = u64{scalar.offset} + scalar.bytes;
        if (scalar.offset < free || end > bytes || kept.size() == most_scalars) continue;
        free = end;
        kept.push_back(std::move(scalar));
    }
    return kept;
}

}  // namespace

Types::Layers Types::peel(const Entry* type) const {
    Layers layers;
    for (int depth = 0; type != nullptr; type = tree_.type_of(*type)) {
        if (++depth > deepest_type) fail("a type contains itself");
        if (type->tag == Tag::Typedef) {
            if (layers.alias.empty()) layers.alias = tree_.text(*type, Key::Name);
        } else if (type->tag == Tag::Array) {
            layers.alias.clear();
            for (const Entry* range : type->children) {
                if (range->tag != Tag::Subrange) continue;
                const Value* upper = tree_.find(*range, Key::UpperBound);
                layers.extents.push_back(upper != nullptr ? upper->number + 1 : tree_.number(*range, Key::Count));
            }
        } else if (type->tag != Tag::Const && type->tag != Tag::Volatile && type->tag != Tag::Restrict) {
            break;
        }
    }
    layers.core = type;
    return layers;
}

std::string Types::name_of(const Layers& layers, int depth) const {
    if (depth > deepest_type) fail("a type contains itself");
    if (!layers.alias.empty()) return layers.alias;
    if (layers.core == nullptr) return "void";
    if (!is_pointer(layers.core)) {
        const std::string name = tree_.text(*layers.core, Key::Name);
        return name.empty() ? "unnamed" : name;
    }
    const Layers target = peel(tree_.type_of(*layers.core));
    const char sign = is_reference(layers.core) ? '&' : '*';
    std::string name = name_of(target, depth + 1);
    name += target.extents.empty() ? std::string(1, sign) : fmt::format(" ({})", sign);
    for (const u64 extent : target.extents) name += fmt::format("[{}]", extent);
    return name;
}

std::vector<Scalar> Types::scalars_of(const Entry& member, int depth) {
    const Layers layers = peel(tree_.type_of(member));
    ValueType element = element_of(layers, depth + 1);
    const std::string name = tree_.text(member, Key::Name);
    // nvcc makes a base class a member named __b_...; like an unnamed member, it adds nothing to the path.
    std::string path = name.empty() || name.starts_with("__b_") ? "" : "." + name;
    if (tree_.find(member, Key::BitSize) != nullptr) {
        element.scalars = number_scalars(ScalarKind::Unsigned, element.bytes);
        path = ".(bit-fields)";
    }
    const u64 count = element.scalars.empty() ? 0 : saturating_product(layers.extents);
    const u64 start = offset_of(tree_.find(member, Key::MemberLocation));
    std::vector<Scalar> scalars;
    constexpr u64 furthest = std::numeric_limits<u32>::max();
    for (u64 index = 0; index < count && scalars.size() < most_scalars && start <= furthest; ++index) {
        for (const Scalar& scalar : element.scalars) {
            const u64 offset = std::min(start + index * element.bytes + scalar.offset, furthest);
            scalars.push_back({scalar.kind, scalar.bytes, static_cast<u32>(offset),
                               path + subscripts_text(index, layers.extents) + scalar.path});
        }
    }
    return scalars;
}

ValueType Types::flatten(const Entry& core, int depth) {
    if (is_pointer(&core)) return scalar_type("", ScalarKind::Pointer, 8);
    ValueType type{.bytes = static_cast<u32>(tree_.number(core, Key::ByteSize))};
    if (core.tag == Tag::Base) {
        type.scalars = number_scalars(kind_of(tree_.number(core, Key::Encoding)), type.bytes);
    } else if (core.tag == Tag::Enumeration) {
        // DWARF 2 does not give the type underneath, so the enumerators decide.
        const bool negative = std::ranges::any_of(core.children, [&](const Entry* enumerator) {
            return static_cast<i64>(tree_.number(*enumerator, Key::ConstValue)) < 0;
        });
        type.scalars = number_scalars(negative ? ScalarKind::Signed : ScalarKind::Unsigned, type.bytes);
    } else if (type.bytes == 2 && tree_.text(core, Key::Name) == "__half") {
        type.scalars = number_scalars(ScalarKind::Float, 2);
    } else {
        for (const Entry* member : core.children) {
            const bool is_data = member->tag == Tag::Member || member->tag == Tag::Inheritance;
            if (!is_data || (core.tag != Tag::Union && tree_.find(*member, Key::MemberLocation) == nullptr)) continue;
            std::vector<Scalar> scalars = scalars_of(*member, depth);
            if (core.tag != Tag::Union) {
                type.scalars.insert(type.scalars.end(), scalars.begin(), scalars.end());
            } else if (total_bytes(scalars) > total_bytes(type.scalars)) {
                type.scalars = std::move(scalars);
            }
        }
        type.scalars = tidied(std::move(type.scalars), type.bytes);
    }
    return type;
}

ValueType Types::element_of(const Layers& layers, int depth) {
    if (depth > deepest_type) fail("a type contains itself");
    if (layers.core != nullptr && !flattened_.contains(layers.core)) {
        flattened_.emplace(layers.core, flatten(*layers.core, depth));
    }
    ValueType type = layers.core != nullptr ? flattened_.at(layers.core) : ValueType{};
    type.name = name_of(layers, 0);
    return type;
}

bool Types::holds_temp_storage(const Entry* type, int depth) const {
    constexpr int deepest_member = 2;
    const Entry* const core = peel(type).core;
    if (core == nullptr || is_pointer(core)) return false;
    if (tree_.text(*core, Key::Name).ends_with(temp_storage_type)) return true;
    return depth < deepest_member && std::ranges::any_of(
                                         core->children,
                                         [&](const Entry* member) {
                                             return member->tag == Tag::Member &&
                                                    holds_temp_storage(tree_.type_of(*member), depth + 1);
                                         });
}

void Types::describe(const Entry* type, SourceVariable& variable) {
    const Layers layers = peel(type);
    variable.type = element_of(layers, 0);
    variable.extents = layers.extents;
    if (!is_pointer(layers.core)) return;
    const Layers target = peel(tree_.type_of(*layers.core));
    variable.pointee = element_of(target, 0);
    variable.pointee_extents = target.extents;
}

}  // namespace gridlens::ptx::dwarf
