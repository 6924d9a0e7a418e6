#include "gpu/capture/server/pointer_types.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/ptx/dwarf_types.h"

namespace gridlens::capture {
namespace {

/// A larger struct holds whole arrays, which many threads share. Its memory is taken as an array of its numbers.
constexpr u32 largest_element = 16 << 10;

ValueType unsigned_type(u32 bytes) {
    return scalar_type(fmt::format("uint{}_t", 8 * bytes), ScalarKind::Unsigned, bytes);
}

}  // namespace

struct PointerTypes::Reader {
    using Entry = ptx::dwarf::Entry;
    using Key = ptx::dwarf::Key;
    using Tag = ptx::dwarf::Tag;

    const ptx::Module& module;
    PointerTypes& into;
    ptx::dwarf::Tree tree{module};
    ptx::dwarf::Types types{tree};
    std::map<const Entry*, const TypeNode*> made;

    void read() {
        for (const auto& [offset, entry] : tree.entries()) {
            if (entry.tag != Tag::Function && entry.tag != Tag::Variable) continue;
            std::string name = tree.text(entry, Key::LinkageName);
            if (name.empty()) name = tree.text(entry, Key::Name);
            if (entry.tag == Tag::Variable) {
                const bool is_static = std::ranges::count(module.variables, name, &ptx::Variable::name) != 0;
                if (is_static) into.variables_.try_emplace(name, node_of(tree.type_of(entry)));
                continue;
            }
            const ptx::Function* function = entry.values.contains(Key::LowPc) ? module.find_function(name) : nullptr;
            if (function == nullptr || !function->is_kernel || into.parameters_.contains(name)) continue;
            for (const Entry* child : entry.children) {
                if (child->tag == Tag::Parameter) into.parameters_[name].push_back(node_of(tree.type_of(*child)));
            }
        }
    }

    const TypeNode* node_of(const Entry* type) {
        if (const auto known = made.find(type); known != made.end()) return known->second;
        ptx::SourceVariable described;
        types.describe(type, described);
        TypeNode& node = into.nodes_.emplace_back(TypeNode{described.type, described.extents});
        made[type] = &node;
        add_targets(type, "", node);
        if (node.type.bytes > largest_element && node.targets.empty() && node.extents.empty())
            node.type = number_type_in(type);
        return &node;
    }

    /// The type of all the numbers in a struct. If they differ, an unsigned type as small as the smallest.
    ValueType number_type_in(const Entry* type) {
        std::optional<ValueType> common;
        for (std::vector<const Entry*> pending = {type}; !pending.empty();) {
            const Entry* const part = pending.back();
            pending.pop_back();
            ptx::SourceVariable described;
            types.describe(part, described);
            if (described.type.is_scalar()) {
                const u32 bytes = std::min(described.type.bytes, common ? common->bytes : 8);
                const bool differs = common && common->scalars != described.type.scalars;
                common = differs ? unsigned_type(bytes) : described.type;
            } else if (part != nullptr && tree.type_of(*part) != nullptr) {
                pending.push_back(tree.type_of(*part));
            } else if (part != nullptr) {
                for (const Entry* member : part->children) {
                    if (tree.find(*member, Key::MemberLocation) != nullptr) pending.push_back(tree.type_of(*member));
                }
            }
        }
        return common.value_or(unsigned_type(1));
    }

    /// describe() has made sure that no type contains itself.
    void add_targets(const Entry* type, const std::string& path, TypeNode& node) {
        if (type == nullptr) return;
        if (type->tag == Tag::Pointer || type->tag == Tag::Reference) {
            node.targets[path] = node_of(tree.type_of(*type));
        } else if (type->tag == Tag::Structure || type->tag == Tag::Class || type->tag == Tag::Union) {
            for (const Entry* member : type->children) {
                if (tree.find(*member, Key::MemberLocation) == nullptr) continue;
                const std::string name = tree.text(*member, Key::Name);
                add_targets(tree.type_of(*member),
                            name.empty() || name.starts_with("__b_") ? path : (path + '.').append(name), node);
            }
        } else {
            add_targets(tree.type_of(*type), path, node);
        }
    }
};

const TypeNode* TypeNode::target_of(const Scalar& pointer) const {
    std::string path = pointer.path;
    for (std::size_t open = 0; (open = path.find('[')) != std::string::npos;)
        path.erase(open, path.find(']') + 1 - open);
    return targets.contains(path) ? targets.at(path) : nullptr;
}

void PointerTypes::read(const ptx::Module& module) { Reader{module, *this}.read(); }

const TypeNode* PointerTypes::parameter(const std::string& entry, std::size_t number) const {
    const auto found = parameters_.find(entry);
    return found != parameters_.end() && number < found->second.size() ? found->second[number] : nullptr;
}

const TypeNode* PointerTypes::variable(const std::string& ptx_name) const {
    return variables_.contains(ptx_name) ? variables_.at(ptx_name) : nullptr;
}

}  // namespace gridlens::capture
