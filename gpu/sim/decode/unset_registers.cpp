#include "gpu/sim/decode/unset_registers.h"

#include <algorithm>
#include <set>
#include <utility>

#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/executor.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/source/tokens.h"

namespace gridlens::sim {
namespace {

/// `from[0]` is the flag, which has the lanes whose register is set.
void watch_set_flag(const Op& op, OpContext& context) {
    if ((context.lanes & ~context.predicate(op.from[0])) != 0) context.executor.report_unset(context.warp);
}

bool copies_register(const Op& op) { return op.run == run_copy && op.to[0] && op.from[0].bank == Bank::Frame; }

/// The words of `registers`, and of those that they are copied to. A call's arguments and results are left out.
std::set<u32> with_copies(const Routine& routine, std::set<u32> registers) {
    const std::vector<bool> passed = passed_registers(routine);
    for (bool changed = true; std::exchange(changed, false);) {
        for (const Op& op : routine.ops) {
            if (copies_register(op) && registers.contains(op.from[0].word) && !passed[op.to[0].word])
                changed |= registers.insert(op.to[0].word).second;
        }
    }
    return registers;
}

/// The variables that the line declares without a value, as `int a, b;` does.
std::vector<std::string_view> valueless_on(std::string_view line, bool only_floats) {
    std::vector<std::string_view> names;
    const std::vector<source::Token> tokens = source::code_tokens(line);
    for (std::size_t first = 0, end = 0; end < tokens.size(); ++end) {
        if (!source::is_one_of(tokens[end].text, {";", "{"})) continue;
        const source::Tokens statement = std::span(tokens).first(end).subspan(std::exchange(first, end + 1));
        const bool declares = source::mentions(statement, {"float", "double"}) ||
                              (!only_floats && source::mentions(statement, {"int", "unsigned", "long", "short", "char",
                                                                            "bool", "size_t"}));
        if (!declares || source::mentions(statement, {"("})) continue;
        for (const source::Tokens declarator : source::split_outside(statement, ",")) {
            if (!declarator.empty() && !source::mentions(declarator, {"=", "[", "*"}))
                names.push_back(declarator.back().text);
        }
    }
    return names;
}

/// DWARF leaves out a variable that is never assigned, so this looks for it among the names on the line that uses it.
bool name_from_source(UnsetRegister& unset, const Decoder& decoder, u32 use) {
    const std::string& text = decoder.linker.program.source;
    for (u32 line = use; line >= decoder.source_function->line && line != 0; --line) {
        for (const std::string_view name : valueless_on(source::line_text(text, line), unset.folded)) {
            if (!source::has_name(source::line_text(text, use), name)) continue;
            unset.name = name;
            unset.line = line;
            return true;
        }
    }
    return false;
}

/// Even with -G, nvcc works out arithmetic on a float that no path has set, and writes this NaN in its place.
bool has_folded_nan(const Op& op) {
    if (op.flow != Flow::Next || op.address || !op.to[0] || op.source == nullptr) return false;
    return std::ranges::any_of(op.source->operands, [&op](const ptx::Operand& value) {
        const bool is_number = op.type.is_float() || op.source->opcode == "mov";
        return is_number && value.name.empty() && value.value == (op.type.bytes == 8 ? 0x7ff8000000000000 : 0x7fc00000);
    });
}

bool spells_nan(const ptx::Program& program) {
    const auto has = [&program](const char* text) { return program.source.find(text) != std::string::npos; };
    return std::ranges::any_of(std::array{"NAN", "NaN", "7fc0", "7FC0", "7ff8", "7FF8"}, has) ||
           source::has_name(program.source, "nan") || source::has_name(program.source, "nanf");
}

}  // namespace

void find_unset_registers(Decoder& decoder, const RegisterVariables& variables) {
    Routine& routine = decoder.routine;
    if (decoder.source_function == nullptr) return;
    for (const Ref ref : Liveness(routine).live_at(0)) {
        UnsetRegister& unset = routine.unset_registers.emplace_back(ref);
        // After `b = a`, one register holds both variables. The one that is declared first is the origin.
        for (const u32 word : variables.contains(ref.word) ? std::set{ref.word} : with_copies(routine, {ref.word})) {
            for (auto [next, end] = variables.equal_range(word); next != end; ++next) {
                if (!unset.name.empty() && next->second->line >= unset.line) continue;
                unset.name = next->second->name;
                unset.line = next->second->line;
            }
        }
        for (const Op& op : routine.ops) {
            if (unset.name.empty() && (std::ranges::count(op.from, ref) != 0 || op.address == ref))
                name_from_source(unset, decoder, op.line);
        }
        if (!routine.in_user_file) unset.line = 0;
    }
    for (const Op& op : routine.ops) {
        UnsetRegister unset = {.ref = op.to[0], .folded = true};
        if (has_folded_nan(op) && !spells_nan(decoder.linker.program) && name_from_source(unset, decoder, op.line))
            routine.unset_registers.push_back(unset);
    }
}

bool assigns_folded_value(const Op& op, const UnsetRegister& unset) {
    return unset.folded && op.to[0] == unset.ref && has_folded_nan(op);
}

void watch_unset_registers(Decoder& decoder) {
    Routine& routine = decoder.routine;
    if (routine.unset_registers.empty()) return;
    std::set<u32> words;
    for (const UnsetRegister& unset : routine.unset_registers) words.insert(unset.ref.word);
    std::map<u32, Ref> flags;
    for (const u32 word : with_copies(routine, words)) flags[word] = decoder.allocate_cleared(Width::Bit);
    const auto flag_of = [&flags](Ref ref) {
        const Ref* const flag = find_register(flags, ref);
        return flag != nullptr ? *flag : Ref();
    };
    insert_before(routine.ops, [&](const Op& op, std::vector<Op>& ops) {
        const bool passes_on = copies_register(op) && flag_of(op.from[0]) && flag_of(op.to[0]);
        for_each_source(op, [&](const Ref& ref) {
            if (!flag_of(ref) || (passes_on && &ref == op.from.data())) return;
            const Ref guard = &ref == &op.guard ? Ref() : op.guard;
            ops.push_back({.run = watch_set_flag, .guard = guard, .from = {flag_of(ref)}, .line = op.line});
        });
        const bool folded = std::ranges::any_of(
            routine.unset_registers, [&op](const UnsetRegister& unset) { return assigns_folded_value(op, unset); });
        for (const Ref ref : op.to) {
            if (!flag_of(ref)) continue;
            const Ref value = passes_on ? flag_of(op.from[0]) : decoder.constant(folded ? 0 : 1, Width::Bit);
            ops.push_back({.run = run_copy, .guard = op.guard, .to = {flag_of(ref)}, .from = {value}, .line = op.line});
        }
    });
}

}  // namespace gridlens::sim
