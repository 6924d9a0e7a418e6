#include "gpu/ptx/debug_info.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "gpu/ptx/dwarf_types.h"
#include "gpu/ptx/libraries.h"
#include "gpu/ptx/names.h"

namespace gridlens::ptx {
namespace {

using dwarf::Entry;
using dwarf::Key;
using dwarf::Reader;
using dwarf::Tag;

/// The standard's DW_OP_ numbers.
enum Operator : u8 { Addr = 0x03, Constu = 0x10, Consts = 0x11, PlusUconst = 0x23, Regx = 0x90, StackValue = 0x9f };

/// nvcc numbers a register by the letters of its name.
std::string register_name(u64 number) {
    std::string name;
    for (; number != 0; number >>= 8) name.insert(0, 1, static_cast<char>(number & 0xff));
    return name;
}

// location = Regx number | Addr symbol (PlusUconst number)* | (Constu | Consts) number StackValue?
Home read_home(Reader in) {
    Home home;
    const u64 first = in.left() > 0 ? in.fixed(1) : 0;
    if (first == Regx) {
        home = {Home::Kind::Register, register_name(in.unsigned_leb())};
        if (!home.name.starts_with('%')) return {};
    } else if (first == Addr) {
        home = {Home::Kind::Memory, in.symbol()};
        home.offset = static_cast<i64>(in.fixed(8));
        if (home.name.empty()) return {};
    } else if (first == Constu || first == Consts) {
        home = {Home::Kind::Constant, "", first == Consts ? in.signed_leb() : static_cast<i64>(in.unsigned_leb())};
    }
    while (in.left() > 0) {
        const u64 next = in.fixed(1);
        if (next == PlusUconst && first == Addr) {
            home.offset = static_cast<i64>(static_cast<u64>(home.offset) + in.unsigned_leb());
        } else if (next != StackValue || home.kind != Home::Kind::Constant) {
            return {};
        }
    }
    return home;
}

// list = (label label length location)* 0 0
std::vector<Home> read_home_list(const Module& module, u64 offset) {
    const auto section = module.sections.find(".debug_loc");
    if (section == module.sections.end()) dwarf::fail("it has no .debug_loc");
    Reader in(section->second);
    in.part(offset);
    for (std::vector<Home> homes;;) {
        std::string begin = in.part(8).symbol();
        std::string end = in.part(8).symbol();
        if (begin.empty() && end.empty()) return homes;
        Home& home = homes.emplace_back(read_home(in.part(in.fixed(2))));
        home.begin = std::move(begin);
        home.end = std::move(end);
    }
}

struct LexicalScope {
    std::string begin, end;
    bool inlined = false;
    bool hidden = false;  ///< in an inlined function that is not the user's
};

class DebugInfoReader {
public:
    explicit DebugInfoReader(const Module& module) : module_(module), tree_(module), types_(tree_) {
        const auto add_static = [this](const Variable& variable) {
            if (variable.space == Space::Shared || variable.space == Space::Global || variable.space == Space::Const) {
                static_names_.insert(variable.name);
            }
        };
        std::ranges::for_each(module.variables, add_static);
        for (const Function& function : module.functions) std::ranges::for_each(function.all<Variable>(), add_static);
    }

    DebugInfo collect() {
        DebugInfo info;
        for (const auto& [offset, entry] : tree_.entries()) {
            if (entry.tag == Tag::Function && entry.values.contains(Key::LowPc)) {
                std::string name = tree_.text(entry, Key::LinkageName);
                if (name.empty()) name = tree_.text(entry, Key::Name);
                info.functions[name] = function_of(entry, name);
            } else if (entry.tag == Tag::Variable) {
                const std::vector<Home> homes = homes_of(entry);
                if (homes.size() != 1 || !static_names_.contains(homes[0].name)) continue;
                info.statics.try_emplace(homes[0].name, static_variable_of(entry, homes[0].name));
            }
        }
        return info;
    }

private:
    std::vector<Home> homes_of(const Entry& entry) const {
        if (const dwarf::Value* location = tree_.find(entry, Key::Location)) {
            return location->block ? std::vector{read_home(*location->block)}
                                   : read_home_list(module_, location->number);
        }
        const dwarf::Value* constant = tree_.find(entry, Key::ConstValue);
        if (constant == nullptr || (constant->block && constant->block->left() > 8)) return {};
        const u64 bits = constant->block ? Reader(*constant->block).fixed(constant->block->left()) : constant->number;
        return {{Home::Kind::Constant, "", static_cast<i64>(bits)}};
    }

    SourceVariable variable_of(const Entry& entry, const LexicalScope& scope) {
        SourceVariable variable;
        variable.name = source_name(tree_.text(entry, Key::Name));
        variable.line = static_cast<u32>(tree_.number(entry, Key::Line));
        variable.is_parameter = entry.tag == Tag::Parameter && !scope.inlined;
        variable.scope_begin = scope.begin;
        variable.scope_end = scope.end;
        variable.homes = homes_of(entry);
        types_.describe(tree_.type_of(entry), variable);
        return variable;
    }

    SourceVariable static_variable_of(const Entry& entry, std::string_view ptx_name) {
        SourceVariable variable = variable_of(entry, {});
        const bool in_library = is_library_variable(ptx_name);
        const u64 bytes = saturating_mul(variable.type.bytes, saturating_product(variable.extents));
        if (bytes == 0 || variable.type.is_scalar() || !(in_library || types_.holds_temp_storage(tree_.type_of(entry))))
            return variable;
        variable.type = scalar_type(std::string(temp_storage_type), ScalarKind::Unsigned, bytes % 4 == 0 ? 4 : 1);
        variable.extents = {bytes / variable.type.bytes};
        return variable;
    }

    void add_variables(const Entry& parent, const LexicalScope& scope, std::vector<SourceVariable>& variables) {
        for (const Entry* entry : parent.children) {
            if (entry->tag == Tag::Parameter || entry->tag == Tag::Variable) {
                if (!scope.hidden) variables.push_back(variable_of(*entry, scope));
            } else if (entry->tag == Tag::LexicalBlock || entry->tag == Tag::Inlined) {
                LexicalScope inner = scope;
                if (entry->values.contains(Key::LowPc)) {
                    inner.begin = tree_.text(*entry, Key::LowPc);
                    inner.end = tree_.text(*entry, Key::HighPc);
                }
                if (entry->tag == Tag::Inlined) {
                    inner.inlined = true;
                    inner.hidden = module_.user_file != 0 && tree_.number(*entry, Key::File) != module_.user_file;
                }
                add_variables(*entry, inner, variables);
            }
        }
    }

    SourceFunction function_of(const Entry& entry, const std::string& ptx_name) {
        SourceFunction function{source_name(ptx_name), static_cast<u32>(tree_.number(entry, Key::File)),
                                static_cast<u32>(tree_.number(entry, Key::Line))};
        add_variables(entry, {}, function.variables);
        std::ranges::stable_partition(function.variables, &SourceVariable::is_parameter);
        // A parameter's first range starts with the function, before anything is loaded into its register.
        for (SourceVariable& variable : function.variables) {
            for (Home& home : variable.homes) {
                if (home.begin == tree_.text(entry, Key::LowPc)) home.begin = home.end = "";
            }
        }
        const Function* code = module_.find_function(ptx_name);
        const auto listed = std::ranges::count(function.variables, true, &SourceVariable::is_parameter);
        if (code != nullptr && code->is_kernel && std::cmp_not_equal(listed, code->parameters.size())) {
            dwarf::fail(fmt::format("it does not list the parameters of {}", function.name));
        }
        return function;
    }

    const Module& module_;
    dwarf::Tree tree_;
    dwarf::Types types_;
    std::set<std::string> static_names_;
};

}  // namespace

DebugInfo read_debug_info(const Module& module) { return DebugInfoReader(module).collect(); }

}  // namespace gridlens::ptx
