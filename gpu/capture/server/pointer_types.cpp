#include "gpu/capture/server/pointer_types.h"

#include <algorithm>

#include "gpu/ptx/dwarf_types.h"

namespace gridlens::capture {

class PointerTypes::Reader {
    using Entry = ptx::dwarf::Entry;
    using Key = ptx::dwarf::Key;
    using Tag = ptx::dwarf::Tag;

public:
    Reader(const ptx::Module& module, PointerTypes& into)
        : module_(module), tree_(module), types_(tree_), into_(into) {}

    void read() {
        for (const auto& [offset, entry] : tree_.entries()) {
            if (entry.tag != Tag::Function && entry.tag != Tag::Variable) continue;
            std::string name = tree_.text(entry, Key::LinkageName);
            if (name.empty()) name = tree_.text(entry, Key::Name);
            if (entry.tag == Tag::Variable) {
                const bool is_static =
                    std::ranges::find(module_.variables, name, &ptx::Variable::name) != module_.variables.end();
                if (is_static) into_.variables_.try_emplace(name, node_of(tree_.type_of(entry)));
                continue;
            }
            const ptx::Function* function = entry.values.contains(Key::LowPc) ? module_.find_function(name) : nullptr;
            if (function == nullptr || !function->is_kernel || into_.parameters_.contains(name)) continue;
            for (const Entry* child : entry.children) {
                if (child->tag == Tag::Parameter) into_.parameters_[name].push_back(node_of(tree_.type_of(*child)));
            }
        }
    }

private:
    const TypeNode* node_of(const Entry* type) {
        if (const auto known = made_.find(type); known != made_.end()) return known->second;
        ptx::SourceVariable described;
        types_.describe(type, described);
        TypeNode& node = into_.nodes_.emplace_back(TypeNode{described.type, described.extents});
        made_[type] = &node;
        add_targets(type, "", node);
        return &node;
    }

    /// describe() has made sure that no type contains itself.
    void add_targets(const Entry* type, const std::string& path, TypeNode& node) {
        if (type == nullptr) return;
        if (type->tag == Tag::Pointer || type->tag == Tag::Reference) {
            node.targets[path] = node_of(tree_.type_of(*type));
        } else if (type->tag == Tag::Structure || type->tag == Tag::Class || type->tag == Tag::Union) {
            for (const Entry* member : type->children) {
                if (tree_.find(*member, Key::MemberLocation) == nullptr) continue;
                const std::string name = tree_.text(*member, Key::Name);
                add_targets(tree_.type_of(*member),
                            name.empty() || name.starts_with("__b_") ? path : (path + '.').append(name), node);
            }
        } else {
            add_targets(tree_.type_of(*type), path, node);
        }
    }

    const ptx::Module& module_;
    ptx::dwarf::Tree tree_;
    ptx::dwarf::Types types_;
    PointerTypes& into_;
    std::map<const Entry*, const TypeNode*> made_;
};

const TypeNode* TypeNode::target_of(const Scalar& pointer) const {
    std::string path = pointer.path;
    for (std::size_t open = 0; (open = path.find('[')) != std::string::npos;)
        path.erase(open, path.find(']') + 1 - open);
    const auto found = targets.find(path);
    return found == targets.end() ? nullptr : found->second;
}

void PointerTypes::read(const ptx::Module& module) { Reader(module, *this).read(); }

const TypeNode* PointerTypes::parameter(const std::string& entry, std::size_t number) const {
    const auto found = parameters_.find(entry);
    return found != parameters_.end() && number < found->second.size() ? found->second[number] : nullptr;
}

const TypeNode* PointerTypes::variable(const std::string& ptx_name) const {
    const auto found = variables_.find(ptx_name);
    return found == variables_.end() ? nullptr : found->second;
}

}  // namespace gridlens::capture
