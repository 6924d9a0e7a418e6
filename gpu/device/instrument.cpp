#include "gpu/device/instrument.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <ranges>

#include "gpu/base/error.h"
#include "gpu/device/emitter.h"
#include "gpu/ptx/lines.h"

namespace gridlens::device {
namespace {

using ptx::Instruction;
using Kind = ptx::Operand::Kind;

/// Harmless opcodes touch only registers, and cannot fault or wait for ever. An opcode that is not known is refused.
bool is_harmless(std::string_view opcode) {
    static const std::set<std::string_view> opcodes = {
        "abs",  "activemask", "add",      "addc",      "and",   "bfe",   "bfi",   "bfind", "bmsk",   "brev",
        "clz",  "cnot",       "copysign", "cos",       "cvt",   "div",   "dp2a",  "dp4a",  "ex2",    "fence",
        "fma",  "fns",        "lg2",      "lop3",      "mad",   "mad24", "madc",  "max",   "membar", "min",
        "mov",  "mul",        "mul24",    "nanosleep", "neg",   "not",   "or",    "popc",  "prmt",   "rcp",
        "rem",  "rsqrt",      "sad",      "selp",      "set",   "setp",  "shf",   "shl",   "shr",    "sin",
        "slct", "sqrt",       "sub",      "subc",      "szext", "tanh",  "testp", "xor"};
    return opcodes.contains(opcode);
}

/// Without a rounding mode, the driver may fuse a multiply and an add, and round once where the simulator does twice.
void forbid_fusing(Instruction& instruction) {
    if (instruction.is_any({"add", "sub", "mul"}) && instruction.has_any({"f16", "f16x2", "f32", "f64"}) &&
        !instruction.has_any({"rn", "rz", "rm", "rp"})) {
        instruction.modifiers.insert(instruction.modifiers.begin(), "rn");
    }
}

const Instruction* call_at(const ptx::Function& function, std::size_t place) {
    const auto* instruction = std::get_if<Instruction>(&function.body[place]);
    return instruction != nullptr && instruction->opcode == "call" ? instruction : nullptr;
}

/// The places of the call in the scope that opens at `open`, and of the scope's end, if it is one around a call.
std::optional<std::pair<std::size_t, std::size_t>> call_in_scope(const ptx::Function& function, std::size_t open) {
    std::optional<std::size_t> call;
    for (std::size_t place = open + 1; place < function.body.size(); ++place) {
        const bool closes = std::holds_alternative<ptx::CloseScope>(function.body[place]);
        if (closes && call) return std::pair(*call, place);
        if (closes || std::holds_alternative<ptx::OpenScope>(function.body[place])) break;
        if (call_at(function, place) == nullptr) continue;
        if (call) break;
        call = place;
    }
    return std::nullopt;
}

bool is_shared(const Instruction& instruction) { return instruction.has_any({"shared", "shared::cta"}); }

/// A state space, or a hint that is legal in only one.
bool is_about_space(std::string_view modifier) {
    static const std::set<std::string_view> words = {
        "global", "shared", "shared::cta", "local", "const", "param", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"};
    return words.contains(modifier) || modifier.starts_with("L1::") || modifier.starts_with("L2::");
}

const std::string& type_of(const Instruction& instruction) {
    const auto backwards = std::views::reverse(instruction.modifiers);
    const auto found =
        std::ranges::find_if(backwards, [](const std::string& word) { return ptx::type_bytes(word) != 0; });
    return found != backwards.end() ? *found : instruction.opcode;
}

u32 access_bytes(const Instruction& instruction) {
    const u32 lanes = instruction.has("v2") ? 2 : instruction.has("v4") ? 4 : instruction.has("v8") ? 8 : 1;
    return ptx::type_bytes(type_of(instruction)) * lanes;
}

bool declares(const ptx::Variable& variable, std::string_view name) {
    if (variable.registers == 0) return variable.name == name;
    return name.size() > variable.name.size() && name.starts_with(variable.name) &&
           name.find_first_not_of("0123456789", variable.name.size()) == std::string_view::npos;
}

/// Instruments one function.
class Rewriter {
public:
    Rewriter(const ptx::Module& module, const KernelAnalysis& analysis, const ptx::Function& function)
        : module_(module), analysis_(analysis), function_(function) {}

    ptx::Function rewrite();

private:
    void prologue(ptx::Function& result);
    void mark_line(u32 line);
    /// Returns the last statement that it dealt with.
    std::size_t statement(std::size_t place);
    void instruction(ptx::Instruction instruction);
    void watch_divisor(const ptx::Instruction& instruction);
    void branch(ptx::Instruction instruction);
    void indexed_branch(ptx::Instruction instruction);
    void barrier(ptx::Instruction instruction);
    void warp_operation(ptx::Instruction instruction);
    /// A call and the statements around it that pass its arguments and results.
    void call_sequence(std::size_t first, std::size_t call, std::size_t last);
    void library_call(std::size_t first, const std::string& callee, std::size_t last);
    void note_line(const ptx::Instruction& instruction);
    [[noreturn]] void refuse(const std::string& what) const;

    void copy_parameter(const ptx::Variable& parameter);
    void access(ptx::Instruction instruction);
    void convert_address(const ptx::Instruction& instruction);
    /// Puts virtual addresses in place of the names of variables.
    void replace_names(ptx::Instruction& instruction);
    /// Leaves the virtual generic address of `operand` in own::wide.
    void load_address(const ptx::Operand& operand, bool shared);
    ptx::Operand address_of(u32 array);
    std::optional<u32> array_named(const std::string& name) const;
    const ptx::Variable* declaration(const std::string& name) const;
    std::optional<u64> frame_offset(const ptx::Operand& address, u32 bytes) const;

    const ptx::Module& module_;
    const KernelAnalysis& analysis_;
    const ptx::Function& function_;
    Emitter out_;
    std::vector<std::vector<const ptx::Variable*>> scopes_ = {{}};
    std::set<std::string> labels_;  ///< so far, so a branch to one goes backwards
    u32 line_ = 0;                  ///< the latest of the user's; 0 throughout a library function
    u32 slot_ = 0;
};

ptx::Function Rewriter::rewrite() {
    ptx::Function result{function_.linkage, function_.is_kernel, function_.name, function_.results,
                         function_.parameters};
    result.defined = true;
    prologue(result);
    const std::vector<u32> marks = ptx::line_marks(module_, function_);
    for (std::size_t place = 0; place < function_.body.size(); ++place) {
        if (marks[place] != 0) mark_line(marks[place]);
        place = statement(place);
    }
    function_.is_kernel ? out_.call_ending_hook("end") : out_.save_marks();
    out_.add("ret", {});
    result.body = out_.take();
    return result;
}

void Rewriter::prologue(ptx::Function& result) {
    const ptx::Operand extra = named("gridlens_context");
    result.parameters.push_back({.space = ptx::Space::Param, .type = "b64", .name = extra.name});
    if (function_.is_kernel) {
        const ptx::Operand state = named("gridlens_state");
        const u64 bytes = analysis_.thread_bytes;
        out_.add(
            ptx::Variable{.space = ptx::Space::Local, .type = "b8", .name = state.name, .align = 16, .count = bytes});
        out_.add("mov.u64", {own::wide, state});
        out_.add("cvta.local.u64", {own::thread, own::wide});
        out_.add("ld.param.b64", {own::wide, at(extra)});
        out_.call_hook("begin", {own::wide});
        out_.add("mov.u64", {own::marks, number(ThreadCell::ran)});
        out_.add("mov.u32", {own::lines, number(1)});
    } else {
        out_.add("ld.param.b64", {own::thread, at(extra)});
        out_.load_marks();
    }
    for (const ptx::Variable& parameter : function_.parameters) {
        scopes_.back().push_back(&parameter);
        copy_parameter(parameter);
    }
    for (const ptx::Variable& value : function_.results) scopes_.back().push_back(&value);
}

void Rewriter::mark_line(u32 line) {
    const u32 slot = analysis_.slot_of(line);
    if (slot < 32) return out_.add("or.b32", {own::lines, own::lines, number(1U << slot)});
    const ptx::Operand bits = at(own::thread, sizeof(Thread) + slot / 32 * sizeof(u32));
    out_.add("ld.u32", {own::word, bits});
    out_.add("or.b32", {own::word, own::word, number(1U << slot % 32)});
    out_.add("st.u32", {bits, own::word});
}

std::size_t Rewriter::statement(std::size_t place) {
    const ptx::Statement& next = function_.body[place];
    if (call_at(function_, place) != nullptr) {
        call_sequence(place, place, place);
    } else if (const auto* code = std::get_if<Instruction>(&next)) {
        instruction(*code);
    } else if (const auto* variable = std::get_if<ptx::Variable>(&next)) {
        scopes_.back().push_back(variable);
        if (variable->space == ptx::Space::Register || variable->space == ptx::Space::Param) out_.add(next);
    } else if (std::holds_alternative<ptx::OpenScope>(next)) {
        if (const auto found = call_in_scope(function_, place)) {
            call_sequence(place, found->first, found->second);
            return found->second;
        }
        scopes_.emplace_back();
        out_.add(next);
    } else {
        if (std::holds_alternative<ptx::CloseScope>(next)) scopes_.pop_back();
        if (const auto* label = std::get_if<ptx::Label>(&next)) labels_.insert(label->name);
        out_.add(next);
    }
    return place;
}

void Rewriter::note_line(const Instruction& instruction) {
    if (const u32 line = module_.user_line(instruction.location); line != 0) line_ = line;
    slot_ = analysis_.slot_of(line_);
}

void Rewriter::refuse(const std::string& what) const {
    throw Unsupported(fmt::format("Line {}: the GPU engine cannot guard {}.",
                                  line_ != 0 ? line_ : analysis_.call_lines.at(function_.name), what));
}

void Rewriter::instruction(Instruction instruction) {
    note_line(instruction);
    const std::string opcode = instruction.opcode;
    if (is_harmless(opcode)) {
        replace_names(instruction);
        forbid_fusing(instruction);
        if (opcode == "div" || opcode == "rem") watch_divisor(instruction);
        return out_.add(std::move(instruction));
    }
    if (opcode == "bra") return branch(std::move(instruction));
    if (opcode == "ret" && !function_.is_kernel) {
        out_.save_marks();
        return out_.add(std::move(instruction));
    }

    const std::string skip = out_.begin_if(std::exchange(instruction.guard, std::nullopt));
    if (instruction.is_any({"ld", "ldu", "st", "atom", "red"})) {
        access(std::move(instruction));
    } else if (opcode == "cvta" || opcode == "isspacep") {
        convert_address(instruction);
    } else if (is_warp_operation(instruction)) {
        warp_operation(std::move(instruction));
    } else if (opcode == "bar" || opcode == "barrier") {
        barrier(std::move(instruction));
    } else if (opcode == "brx") {
        indexed_branch(std::move(instruction));
    } else if (opcode == "ret" || opcode == "exit") {
        out_.call_ending_hook("end");
        out_.add("ret", {});
    } else if (opcode == "trap" || opcode == "brkpt") {
        out_.call_ending_hook("fail", {number(0), number(slot_)});
        out_.add("ret", {});
    } else if (opcode != "prefetch" && opcode != "prefetchu") {
        refuse(fmt::format("the instruction {}", instruction.spelling()));
    }
    out_.end_if(skip);
}

void Rewriter::watch_divisor(const Instruction& instruction) {
    const std::string& type = instruction.modifiers.back();
    const ptx::Operand& divisor = instruction.operands.at(2);
    if (type.starts_with('f') || (divisor.kind == ptx::Operand::Kind::Integer && divisor.value != 0)) return;
    const std::string skipped = out_.begin_if(instruction.guard);
    out_.add("setp.eq." + type, {own::test, divisor, number(0)});
    const std::string not_zero = out_.begin_if(own::test);
    out_.call_hook("divide", {number(slot_)});
    out_.end_if(not_zero);
    out_.end_if(skipped);
}

void Rewriter::branch(Instruction instruction) {
    if (!labels_.contains(instruction.operands.at(0).name)) return out_.add(std::move(instruction));
    const std::string skip = out_.begin_if(std::exchange(instruction.guard, std::nullopt));
    out_.call_ending_hook("loop", {number(slot_)});
    out_.add(std::move(instruction));
    out_.end_if(skip);
}

/// Becomes a chain of comparisons, so that no index can jump outside the list.
void Rewriter::indexed_branch(Instruction instruction) {
    for (const ptx::Directive& directive : function_.all<ptx::Directive>()) {
        const auto list = directive.branch_list();
        if (!list || list->first != instruction.operands.at(1).name) continue;
        u64 index = 0;
        for (const std::string& label : list->second) {
            out_.add("setp.eq.u32", {own::test, instruction.operands[0], number(index++)});
            branch({own::test, "bra", {}, {named(label)}});
        }
    }
    out_.call_ending_hook("fail", {number(0), number(slot_)});
}

void Rewriter::barrier(Instruction instruction) {
    // A barrier with a thread count of its own can wait for threads that never come.
    const bool reduces = instruction.has("red");
    const bool whole_block = (reduces || instruction.has("sync")) && !instruction.has("cluster") &&
                             instruction.operands.size() == (reduces ? 3 : 1);
    if (!whole_block) refuse(fmt::format("a barrier other than __syncthreads() ({})", instruction.spelling()));
    out_.call_hook("barrier", {number(analysis_.has_warp_operations ? 1 : 0)});
    // Every thread comes to each of these, so one number serves them all, and no two can wait for each other.
    instruction.operands[reduces ? 1 : 0] = number(0);
    // This form lets the lanes of a warp arrive apart.
    instruction.opcode = "barrier";
    std::erase(instruction.modifiers, "aligned");
    out_.add(std::move(instruction));
}

void Rewriter::warp_operation(Instruction instruction) {
    ptx::Operand& mask = instruction.operands.back();
    if (instruction.opcode == "bar") return out_.call_hook("sync_warp", {mask});
    const u64 kind = std::hash<std::string>()(instruction.spelling()) % 0x7fffffff + 1;
    out_.call_hook("meet", {mask, number(kind)});
    out_.add("cvt.u32.u64", {own::word, own::wide});
    mask = own::word;
    out_.add(std::move(instruction));
}

void Rewriter::call_sequence(std::size_t first, std::size_t call, std::size_t last) {
    Instruction code = *call_at(function_, call);
    note_line(code);
    const std::string callee = callee_of(code);
    const ptx::Function* target = module_.find_function(callee);
    if (target == nullptr) refuse("a call through a pointer, such as a virtual call");
    const std::string skip = out_.begin_if(std::exchange(code.guard, std::nullopt));
    if (!target->defined) {
        library_call(first, callee, last);
        return out_.end_if(skip);
    }
    const bool recursive = analysis_.recursive_calls.contains({function_.name, callee});
    if (slot_ != 0) out_.add("st.u32", {at(own::thread, offsetof(Thread, slot)), number(slot_)});
    if (recursive) out_.call_ending_hook("descend", {number(slot_)});
    out_.save_marks();
    out_.add(ptx::OpenScope{});
    scopes_.emplace_back();
    for (std::size_t place = first + 1; place < call; ++place) statement(place);

    const ptx::Operand state = named("gridlens_passed");
    out_.declare(ptx::Space::Param, "b64", state.name);
    out_.add("st.param.b64", {at(state), own::thread});
    if (code.operands.back().name == callee) code.operands.push_back({ptx::Operand::Kind::List});
    code.operands.back().items.push_back(state);
    std::erase(code.modifiers, "uni");
    out_.add(std::move(code));

    for (std::size_t place = call + 1; place < last; ++place) statement(place);
    scopes_.pop_back();
    out_.add(ptx::CloseScope{});
    out_.load_marks();
    if (recursive) out_.call_hook("ascend");
    out_.end_if(skip);
}

/// A function that the driver would supply.
void Rewriter::library_call(std::size_t first, const std::string& callee, std::size_t last) {
    if (callee != "vprintf" && callee != "__assertfail") refuse(fmt::format("a call of {}", callee));
    std::optional<ptx::Operand> text;
    for (std::size_t place = first + 1; place < last; ++place) {
        const auto* code = std::get_if<Instruction>(&function_.body[place]);
        if (code == nullptr || code->opcode == "call") continue;
        if (!code->has("param")) {
            instruction(*code);
        } else if (code->opcode == "ld") {
            out_.add("mov.b32", {code->operands.at(0), number(0)});
        } else if (!text) {
            text = code->operands.at(1);
        }
    }
    if (callee == "vprintf") return out_.add("or.b64", {own::marks, own::marks, number(ThreadCell::other)});
    out_.call_ending_hook("fail", {text.value_or(number(0)), number(slot_)});
}

const ptx::Variable* Rewriter::declaration(const std::string& name) const {
    for (const ptx::Variable* variable : scopes_ | std::views::reverse | std::views::join) {
        if (declares(*variable, name)) return variable;
    }
    return nullptr;
}

std::optional<u32> Rewriter::array_named(const std::string& name) const {
    if (name.empty() || name[0] == '%') return std::nullopt;
    const auto found = analysis_.numbers.find({declaration(name) != nullptr ? function_.name : "", name});
    return found == analysis_.numbers.end() ? std::nullopt : std::optional(found->second);
}

ptx::Operand Rewriter::address_of(u32 array) {
    const bool local = array >= analysis_.first_shared && analysis_.array(array).space == MemorySpace::Local;
    if (!local || analysis_.most_depth == 0) return number(buffer_address(array));
    out_.call_hook("local", {number(array)});
    return own::wide;
}

void Rewriter::copy_parameter(const ptx::Variable& parameter) {
    const std::optional<u32> array = array_named(parameter.name);
    if (!array) return;
    const ptx::Operand copy = address_of(*array);
    out_.call_hook("store", {own::marks, copy, number(1), number(0)});
    const u32 step = std::min(std::max(parameter.align, ptx::type_bytes(parameter.type)), 4U);
    for (u64 offset = 0; offset + step <= parameter.bytes(); offset += step) {
        out_.add(fmt::format("ld.param.u{}", step * 8), {own::word, at(named(parameter.name), offset)});
        out_.add(fmt::format("st.u{}", step * 8), {at(own::wide, offset), own::word});
    }
}

void Rewriter::replace_names(Instruction& instruction) {
    for (ptx::Operand& operand : instruction.operands) {
        if (operand.kind != Kind::Name) continue;
        // The instrumented kernel's shared memory is laid out differently.
        if (operand.name.ends_with("_smem_size")) refuse(operand.name);
        // No call goes through a pointer, so a function's address only has to be other than null.
        if (operand.name[0] != '%' && module_.find_function(operand.name) != nullptr) operand = number(1);
        const std::optional<u32> array = array_named(operand.name);
        if (!array) continue;
        if (access_bytes(instruction) == 8) {
            out_.add("add.s64", {own::spare, address_of(*array), number(operand.value)});
            operand = own::spare;
        } else if (*array >= analysis_.first_shared && analysis_.array(*array).space == MemorySpace::Shared) {
            operand = number(narrow_address(*array - analysis_.first_shared) + operand.value);
        } else {
            refuse(fmt::format("a 32-bit address of {}", operand.name));
        }
    }
}

void Rewriter::load_address(const ptx::Operand& operand, bool shared) {
    if (const std::optional<u32> array = array_named(operand.name))
        return out_.add("add.s64", {own::wide, address_of(*array), number(operand.value)});
    const ptx::Variable* base = declaration(operand.name);
    if (operand.name.empty()) {
        out_.add("mov.u64", {own::wide, number(operand.value)});
    } else if (base == nullptr || base->space != ptx::Space::Register) {
        refuse(fmt::format("an access to {}", operand.name));
    } else if (base->bytes() == 4) {
        out_.add("add.s32", {own::word, named(operand.name), number(operand.value)});
        out_.add("cvt.u64.u32", {own::wide, own::word});
    } else {
        out_.add("add.s64", {own::wide, named(operand.name), number(operand.value)});
    }
    if (shared) out_.call_hook("widen", {own::wide});
}

/// Every space has the same virtual addresses, except that shared memory's can also be 32 bits wide.
void Rewriter::convert_address(const Instruction& instruction) {
    const ptx::Operand& result = instruction.operands.at(0);
    const bool shared = is_shared(instruction), asks = instruction.opcode == "isspacep";
    load_address(instruction.operands.at(1), shared && !asks && !instruction.has("to"));
    if (asks) {
        const MemorySpace space = shared                     ? MemorySpace::Shared
                                  : instruction.has("local") ? MemorySpace::Local
                                  : instruction.has("const") ? MemorySpace::Constant
                                                             : MemorySpace::Global;
        out_.call_hook("is_in", {own::wide, number(static_cast<u64>(space))});
        return out_.add("setp.ne.u64", {result, own::wide, number(0)});
    }
    if (shared && instruction.has("to")) out_.call_hook("narrow", {own::wide});
    out_.add(access_bytes(instruction) == 8 ? "mov.u64" : "cvt.u32.u64", {result, own::wide});
}

/// nvcc reaches a function's own variables at fixed offsets from %SP. Those need no guard at run time.
std::optional<u64> Rewriter::frame_offset(const ptx::Operand& address, u32 bytes) const {
    if (address.name != "%SP" || analysis_.most_depth != 0) return std::nullopt;
    for (const ptx::Variable* variable : scopes_.front()) {
        if (!variable->name.starts_with("__local_depot") || variable->space != ptx::Space::Local) continue;
        const auto offset = static_cast<u64>(address.value);
        if (address.value < 0 || offset % bytes != 0 || offset + bytes > variable->bytes()) break;
        return analysis_.array(*array_named(variable->name)).offset + offset;
    }
    return std::nullopt;
}

void Rewriter::access(Instruction instruction) {
    const auto address = std::ranges::find(instruction.operands, Kind::Address, &ptx::Operand::kind);
    const u32 bytes = access_bytes(instruction);
    const bool odd = instruction.has_any({"L2::cache_hint", "async", "shared::cluster"});
    if (address == instruction.operands.end() || bytes == 0 || bytes > sizeof(Thread::value) || odd)
        refuse(fmt::format("the instruction {}", instruction.spelling()));
    const ptx::Variable* base = declaration(address->name);
    if (base != nullptr && base->space == ptx::Space::Param) return out_.add(std::move(instruction));

    const bool shared = is_shared(instruction);
    std::erase_if(instruction.modifiers, is_about_space);
    if (instruction.opcode == "ldu") instruction.opcode = "ld";
    const Operation operation = instruction.opcode == "ld"   ? Operation::Read
                                : instruction.opcode == "st" ? Operation::Write
                                                             : Operation::Atomic;
    if (const auto offset = frame_offset(*address, bytes); offset && operation != Operation::Atomic) {
        *address = at(own::thread, *offset);
        return out_.add(std::move(instruction));
    }
    load_address(*address, shared);
    constexpr std::array hooks = {"load", "store", "atomic"};
    const std::string hook = hooks.at(static_cast<std::size_t>(operation));
    out_.add("mov.u64", {own::spare, own::wide});
    const std::vector<ptx::Operand> arguments = {own::marks, own::spare, number(bytes), number(slot_)};
    std::string guarded;
    if (operation != Operation::Atomic && !shared) {
        out_.call_hook("quick_" + hook, arguments);
        out_.add("setp.eq.u64", {own::test, own::wide, number(0)});
        guarded = out_.begin_if(own::test);
    }
    if (operation == Operation::Write) {
        const std::string vector = instruction.has("v2") ? "v2." : instruction.has("v4") ? "v4." : "";
        out_.add("st." + vector + type_of(instruction),
                 {at(own::thread, offsetof(Thread, value)), instruction.operands.at(1)});
    }
    out_.call_hook(hook, arguments);
    out_.end_if(guarded);
    *address = at(own::wide);
    if (operation == Operation::Read) return out_.add(std::move(instruction));

    out_.add("setp.ne.u64", {own::test, own::wide, number(0)});
    instruction.guard = own::test;
    out_.add(instruction);
    if (instruction.opcode == "atom" && instruction.operands[0].name != "_")
        out_.add(fmt::format("mov.b{}", bytes * 8), {instruction.operands[0], number(0)}, negated(own::test));
}

}  // namespace

ptx::Module instrument(const ptx::Module& module, const KernelAnalysis& analysis) {
    ptx::Module result = hooks_module();
    result.version = std::max(result.version, module.version, [](const std::string& a, const std::string& b) {
        return std::pair(a.size(), a) < std::pair(b.size(), b);
    });
    result.files = module.files;
    result.user_file = module.user_file;
    for (const ptx::Function* function : analysis.functions)
        result.functions.push_back(Rewriter(module, analysis, *function).rewrite());
    // The driver then leaves out the hooks that this kernel does not call.
    for (ptx::Function& function : result.functions) {
        if (!function.is_kernel) function.linkage.clear();
    }
    return result;
}

}  // namespace gridlens::device
