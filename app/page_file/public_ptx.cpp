#include "app/page_file/public_ptx.h"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/ptx/dwarf.h"
#include "gpu/ptx/print.h"

namespace gridlens::page_file {
namespace {

using ptx::dwarf::Entry;
using ptx::dwarf::Key;

/// The strings of .debug_info, to overwrite in place: other entries refer to an entry by its offset.
class DwarfStrings {
public:
    explicit DwarfStrings(ptx::Module& module) : module_(module), tree_(module) {
        for (const auto& [offset, entry] : tree_.entries()) offsets_[&entry] = offset;
    }

    const ptx::dwarf::Tree& tree() const { return tree_; }

    /// Does nothing unless `text` is a string of the entry, and not the name of a label.
    void blank(const Entry& entry, const std::string& text) {
        std::vector<u8>& bytes = module_.sections.at(".debug_info").bytes;
        const u64 offset = offsets_.at(&entry);
        const auto next = tree_.entries().upper_bound(offset);
        const u64 end = next == tree_.entries().end() ? bytes.size() : next->first;
        const std::span own = std::span(bytes).subspan(offset + 1, end - offset - 1);
        const std::vector<u8> wanted(text.c_str(), text.c_str() + text.size() + 1);
        const auto found = std::ranges::search(own, wanted);
        if (!found.empty()) std::fill_n(found.begin(), text.size(), '_');
    }

    /// The names of the entry, and of all that is in it but types, which another function may use.
    void blank_names(const Entry& entry) {
        using enum ptx::dwarf::Tag;
        for (const Key key : {Key::LinkageName, Key::Name}) {
            if (const auto value = entry.values.find(key); value != entry.values.end())
                blank(entry, value->second.text);
        }
        for (const Entry* child : entry.children) {
            if (child->tag == Parameter || child->tag == Variable || child->tag == LexicalBlock) blank_names(*child);
        }
    }

private:
    ptx::Module& module_;
    ptx::dwarf::Tree tree_;
    std::map<const Entry*, u64> offsets_;
};

void remove_paths_from_string(ptx::Variable& variable, const ptx::Module& module, const PathFilter& filter) {
    if (ptx::type_bytes(variable.type) != 1) return;
    std::string text;
    for (const ptx::Initializer& byte : variable.initial) {
        if (!byte.symbol.empty()) return;
        text += static_cast<char>(byte.bits);
    }
    const std::string changed = without_paths_of_files(text, module, filter);
    if (changed == text) return;
    for (std::size_t at = 0; at < text.size(); ++at) variable.initial[at].bits = static_cast<u8>(changed[at]);
}

void add_names(const ptx::Operand& operand, std::set<std::string>& names) {
    names.insert(operand.name);
    for (const ptx::Operand& item : operand.items) add_names(item, names);
}

/// `names`, and those of all that they can lead to. A variable may hold the address of any function, and the host or
/// an earlier launch may have passed that on.
std::set<std::string> reached_names(std::span<const ptx::Module> modules, std::set<std::string> names) {
    for (const ptx::Module& module : modules) {
        for (const ptx::Variable& variable : module.variables) {
            for (const ptx::Initializer& entry : variable.initial) names.insert(entry.symbol);
        }
    }
    std::set<const ptx::Function*> read;
    for (std::size_t known = 0; std::exchange(known, names.size()) != names.size();) {
        for (const ptx::Module& module : modules) {
            for (const ptx::Function& function : module.functions) {
                if (!names.contains(function.name) || !read.insert(&function).second) continue;
                for (const ptx::Instruction& instruction : function.all<ptx::Instruction>()) {
                    for (const ptx::Operand& operand : instruction.operands) add_names(operand, names);
                }
            }
        }
    }
    return names;
}

std::string section_text(const std::string& name, const ptx::Section& section) {
    std::string text = fmt::format(".section {}\n{{", name);
    for (std::size_t at = 0; at < section.bytes.size(); ++at) {
        text += at == 0 ? "\n.b8 " : ",";
        // A symbol marks the first byte of its offset, so the parser gives the same section for single bytes.
        if (const auto symbol = section.symbols.find(at); symbol != section.symbols.end()) text += symbol->second + '+';
        text += std::to_string(section.bytes[at]);
    }
    return text + "\n}\n";
}

}  // namespace

std::string without_paths_of_files(std::string_view bytes, const ptx::Module& module, const PathFilter& filter) {
    std::string text = filter.without_known_paths(bytes);
    // A capture lists the toolkit's headers by their names alone.
    const std::string string = text.substr(0, text.find('\0'));
    const auto is_path_of = [&](const auto& file) {
        return string.ends_with('/' + file.second.substr(file.second.rfind('/') + 1));
    };
    if (string.starts_with('/') && std::ranges::any_of(module.files, is_path_of)) text = public_name(string);
    text.resize(bytes.size());
    return text;
}

void remove_paths(ptx::Module& module, const PathFilter& filter) {
    PathFilter all = filter;
    for (auto& [number, path] : module.files) {
        const std::string name = path.starts_with('/') ? public_name(path) : filter.without_known_paths(path);
        all.add(std::exchange(path, name), name);
    }
    for (ptx::Variable& variable : module.variables) remove_paths_from_string(variable, module, all);

    // A unit's entry has the source's path and the compiler's folder, which nothing reads.
    constexpr ptx::dwarf::Tag compile_unit{0x11};
    DwarfStrings strings(module);
    for (const auto& [offset, entry] : strings.tree().entries()) {
        if (entry.tag != compile_unit) continue;
        for (const auto& [key, value] : entry.values) {
            if (value.text.find('/') != std::string::npos) strings.blank(entry, value.text);
        }
    }
    std::erase_if(module.sections, [](const auto& section) {
        return section.first != ".debug_info" && section.first != ".debug_abbrev" && section.first != ".debug_loc";
    });
}

void keep_kernels(std::span<ptx::Module> modules, const std::set<std::string>& kernels) {
    const std::set<std::string> kept = reached_names(modules, kernels);
    for (ptx::Module& module : modules) {
        std::set<std::string> parameters;  // whose names start with their function's
        for (const ptx::Function& function : module.functions) {
            if (kept.contains(function.name)) continue;
            for (const ptx::Variable& parameter : function.parameters) parameters.insert(parameter.name);
        }
        for (auto& [name, section] : module.sections) {
            for (auto& [place, symbol] : section.symbols) {
                if (parameters.contains(symbol)) symbol = "removed";
            }
        }
        std::erase_if(module.functions, [&](const ptx::Function& function) { return !kept.contains(function.name); });
        DwarfStrings strings(module);
        for (const auto& [offset, entry] : strings.tree().entries()) {
            if (entry.tag != ptx::dwarf::Tag::Function || !entry.values.contains(Key::LowPc)) continue;
            if (!kept.contains(strings.tree().text(entry, Key::LinkageName)) &&
                !kept.contains(strings.tree().text(entry, Key::Name)))
                strings.blank_names(entry);
        }
    }
}

std::string text_with_dwarf(const ptx::Module& module) {
    std::string text = ptx::print(module);
    for (const auto& [name, section] : module.sections) text += section_text(name, section);
    return text;
}

}  // namespace gridlens::page_file
