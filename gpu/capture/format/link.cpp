#include "gpu/capture/format/link.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpu/ptx/parse.h"

namespace gridlens::capture {
namespace {

using Renaming = std::map<std::string, std::string>;

/// Far above any file's own number.
constexpr u32 linked_user_file = 1U << 30;

void rename(std::string& name, const Renaming& names) {
    if (const auto found = names.find(name); found != names.end()) name = found->second;
}

void rename(ptx::Operand& operand, const Renaming& names) {
    rename(operand.name, names);
    for (ptx::Operand& item : operand.items) rename(item, names);
}

template <class Value>
void merge_renamed(std::map<std::string, Value>& from, std::map<std::string, Value>& into, const Renaming& names) {
    for (auto& [key, value] : from) into.try_emplace(names.contains(key) ? names.at(key) : key, std::move(value));
}

/// Every file has its own `$str`, for one.
Renaming clashing_names(const ptx::Module& part, const ptx::Module& whole, std::size_t number) {
    std::set<std::string> taken;
    for (const ptx::Variable& variable : whole.variables) taken.insert(variable.name);
    for (const ptx::Function& function : whole.functions) taken.insert(function.name);
    Renaming names;
    const auto consider = [&](const auto& symbol) {
        if (symbol.linkage.empty() && taken.contains(symbol.name))
            names[symbol.name] = fmt::format("{}${}", symbol.name, number);
    };
    std::ranges::for_each(part.variables, consider);
    std::ranges::for_each(part.functions, consider);
    return names;
}

/// A definition takes the place of a declaration.
template <class Symbol>
void add_symbol(Symbol symbol, std::vector<Symbol>& symbols) {
    const auto known = std::ranges::find(symbols, symbol.name, &Symbol::name);
    if (known == symbols.end()) {
        symbols.push_back(std::move(symbol));
    } else if (known->linkage == "extern") {
        *known = std::move(symbol);
    }
}

void add_part(ptx::Program part, std::size_t number, ptx::Program& whole) {
    const Renaming names = clashing_names(part.module, whole.module, number);
    const u32 files_before = whole.module.files.empty() ? 0 : whole.module.files.rbegin()->first;
    const auto renumber = [&](u32& file) {
        if (file != 0) file = file == part.module.user_file ? linked_user_file : file + files_before;
    };
    for (auto& [file, path] : part.module.files) {
        if (file != part.module.user_file) whole.module.files[file + files_before] = std::move(path);
    }
    for (ptx::Variable& variable : part.module.variables) {
        rename(variable.name, names);
        for (ptx::Initializer& entry : variable.initial) rename(entry.symbol, names);
        add_symbol(std::move(variable), whole.module.variables);
    }
    for (ptx::Function& function : part.module.functions) {
        rename(function.name, names);
        for (ptx::Statement& statement : function.body) {
            auto* const instruction = std::get_if<ptx::Instruction>(&statement);
            if (instruction == nullptr) continue;
            renumber(instruction->location.file);
            for (ptx::Operand& operand : instruction->operands) rename(operand, names);
        }
        add_symbol(std::move(function), whole.module.functions);
    }
    for (auto& [name, function] : part.debug.functions) renumber(function.file);
    merge_renamed(part.debug.functions, whole.debug.functions, names);
    merge_renamed(part.debug.statics, whole.debug.statics, names);
}

}  // namespace

std::shared_ptr<const ptx::Program> link_program(std::span<const std::string> texts, std::span<const u32> user_files,
                                                 std::string source) {
    auto whole = std::make_shared<ptx::Program>();
    whole->module.user_file = linked_user_file;
    for (std::size_t number = 0; number < texts.size(); ++number) {
        ptx::Program part = {ptx::parse(texts[number], {})};
        // With no file of the user's, all of them would be taken for the user's.
        part.module.user_file = user_files[number] != 0 ? user_files[number] : linked_user_file;
        part.debug = ptx::read_debug_info(part.module);
        if (texts.size() == 1) {
            *whole = std::move(part);
        } else {
            add_part(std::move(part), number, *whole);
        }
    }
    whole->source = std::move(source);
    return whole;
}

}  // namespace gridlens::capture
