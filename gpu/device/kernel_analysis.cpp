#include "gpu/device/kernel_analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/ptx/control_flow.h"
#include "gpu/ptx/grid_sync.h"

namespace gridlens::device {
namespace {

constexpr u64 most_shared_arrays = 254;
constexpr u64 most_static_bytes = u64{1} << 30;

/// Every array starts on a boundary that suits the widest access.
constexpr u64 aligned(u64 bytes) { return ceil_div(bytes, 16) * 16; }

void check_count(u64 count, u64 limit, std::string_view what) {
    if (count <= limit) return;
    throw Unsupported(
        fmt::format("The kernel has {} {}, and the GPU engine's limit is {}.", grouped(count), what, grouped(limit)));
}

ArrayInfo describe(const ptx::Program& program, const ptx::Variable& variable, MemorySpace space, u64 offset) {
    ArrayInfo array{variable.name, space, variable.bytes(), ptx::type_bytes(variable.type), offset};
    if (const auto found = program.debug.statics.find(variable.name); found != program.debug.statics.end()) {
        array.name = found->second.name;
        array.element_bytes = found->second.type.bytes;
    }
    array.element_bytes = std::max(array.element_bytes, 1U);
    return array;
}

void write_initial_value(const ptx::Variable& variable, Statics& statics) {
    const u32 size = std::min(ptx::type_bytes(variable.type), 8U);
    std::byte* into = statics.image.data() + statics.arrays[statics.numbers[variable.name] - most_buffers].offset;
    for (std::size_t at = 0; at < std::min<u64>(variable.initial.size(), variable.bytes() / size); ++at) {
        const ptx::Initializer& entry = variable.initial[at];
        u64 bits = entry.bits;
        if (const auto target = statics.numbers.find(entry.symbol); target != statics.numbers.end())
            bits += buffer_address(target->second);
        if (entry.mask != 0) bits = (bits & entry.mask) >> std::countr_zero(entry.mask);
        std::memcpy(into + at * size, &bits, size);
    }
}

void analyse_code(const ptx::Module& module, KernelAnalysis& analysis) {
    std::set<u32> lines = {0};
    ptx::Graph calls;  // by place in `functions`
    const auto& functions = analysis.functions;
    for (const ptx::Function* function : functions) {
        std::vector<u32>& callees = calls.emplace_back();
        u32 line = analysis.call_lines[function->name];
        analysis.loops |= function->has_loop();
        for (const ptx::Instruction& instruction : function->all<ptx::Instruction>()) {
            if (const u32 own = module.user_line(instruction.location); own != 0) line = own;
            lines.insert(line);
            analysis.has_warp_operations |= is_warp_operation(instruction);
            analysis.loops |= instruction.opcode == "brx";
            if (instruction.opcode != "call") continue;
            analysis.call_lines.emplace(callee_of(instruction), line);
            const auto callee = std::ranges::find(functions, callee_of(instruction), &ptx::Function::name);
            if (callee != functions.end()) callees.push_back(static_cast<u32>(callee - functions.begin()));
        }
    }
    for (std::size_t caller = 0; caller < functions.size(); ++caller) {
        for (const u32 callee : calls[caller]) {
            if (ptx::reachable(calls, {&callee, 1})[caller])
                analysis.recursive_calls.emplace(functions[caller]->name, functions[callee]->name);
        }
    }
    analysis.loops |= !analysis.recursive_calls.empty();
    check_count(lines.size() - 1, (1U << slot_bits) - 2, "lines");
    analysis.lines.assign(lines.begin(), lines.end());
    analysis.line_words = static_cast<u32>(ceil_div(lines.size(), 32));
}

/// The names that a function uses as values, and not only inside an address.
std::set<std::string> names_taken(const ptx::Function& function, bool addresses_too) {
    std::set<std::string> names;
    for (const ptx::Instruction& instruction : function.all<ptx::Instruction>()) {
        for (const ptx::Operand& operand : instruction.operands) {
            if (addresses_too || operand.kind == ptx::Operand::Kind::Name) names.insert(operand.name);
        }
    }
    return names;
}

void add_array(KernelAnalysis& analysis, const std::string& function, const std::string& name, ArrayInfo array) {
    analysis.numbers[{function, name}] = analysis.first_shared + static_cast<u32>(analysis.arrays.size());
    analysis.arrays.push_back(std::move(array));
}

void analyse_shared(const ptx::Program& program, KernelAnalysis& analysis) {
    const auto add = [&](const std::string& function, const ptx::Variable& variable) {
        if (variable.space != ptx::Space::Shared) return;
        ArrayInfo array = describe(program, variable, MemorySpace::Shared, analysis.static_shared_bytes);
        array.dynamic = variable.count == 0;
        analysis.static_shared_bytes += aligned(array.bytes);
        add_array(analysis, function, variable.name, std::move(array));
    };
    std::set<std::string> used;
    for (const ptx::Function* function : analysis.functions) {
        used.merge(names_taken(*function, true));
        for (const ptx::Variable& variable : function->all<ptx::Variable>()) add(function->name, variable);
    }
    for (const ptx::Variable& variable : program.module.variables) {
        if (used.contains(variable.name)) add("", variable);
    }
    for (ArrayInfo& array : analysis.arrays) {
        if (array.dynamic) array.offset = analysis.static_shared_bytes;
    }
    check_count(analysis.arrays.size(), most_shared_arrays, "shared arrays");
}

/// All local arrays move into one block after the Thread, so a pointer that outlives its function stays harmless.
void analyse_locals(KernelAnalysis& analysis) {
    const std::size_t first = analysis.arrays.size();
    const u64 start = aligned(sizeof(Thread) + analysis.line_words * sizeof(u32));
    u64 level_bytes = 0, widest_frame = 0;
    for (const ptx::Function* function : analysis.functions) {
        const auto add = [&](const ptx::Variable& variable) {
            add_array(analysis, function->name, variable.name,
                      {"", MemorySpace::Local, variable.bytes(), 1, start + level_bytes});
            level_bytes += aligned(variable.bytes());
        };
        u64 frame = 0;
        for (const ptx::Variable& variable : function->all<ptx::Variable>()) {
            if (variable.space == ptx::Space::Local) add(variable);
            if (variable.space == ptx::Space::Register) frame += variable.bytes() * std::max(variable.registers, 1U);
            if (variable.space == ptx::Space::Param) frame += variable.bytes();
        }
        widest_frame = std::max(widest_frame, frame);
        // A parameter whose address is taken is copied to a local array.
        const std::set<std::string> taken = names_taken(*function, false);
        for (const ptx::Variable& parameter : function->parameters) {
            if (taken.contains(parameter.name)) add(parameter);
        }
    }
    analysis.local_count = static_cast<u32>(analysis.arrays.size() - first);
    if (!analysis.recursive_calls.empty()) {
        analysis.most_depth = static_cast<u32>(std::clamp<u64>(recursion_bytes / (level_bytes + 1), 4, 256));
        // The last call that the guard lets through still needs a frame, and so do the functions that it calls.
        analysis.stack_bytes = aligned(recursion_bytes + widest_frame + 2048);
    }
    for (u64 copy = 0; copy < u64{analysis.most_depth} * analysis.local_count; ++copy) {
        ArrayInfo deeper = analysis.arrays[first + copy];
        deeper.offset += level_bytes;
        analysis.arrays.push_back(std::move(deeper));
    }
    analysis.thread_bytes = start + level_bytes * (analysis.most_depth + 1);
}

}  // namespace

const std::string& callee_of(const ptx::Instruction& call) {
    return call.operands.at(call.operands.at(0).kind == ptx::Operand::Kind::List ? 1 : 0).name;
}

bool is_warp_operation(const ptx::Instruction& instruction) {
    return instruction.has("sync") &&
           (instruction.is_any({"shfl", "vote", "match"}) || (instruction.opcode == "bar" && instruction.has("warp")));
}

u32 KernelAnalysis::slot_of(u32 line) const {
    return static_cast<u32>(std::ranges::lower_bound(lines, line) - lines.begin());
}

Statics lay_out_statics(const ptx::Program& program) {
    Statics statics;
    u64 bytes = 0;
    for (const ptx::Variable& variable : program.module.variables) {
        if (variable.space != ptx::Space::Global && variable.space != ptx::Space::Const) continue;
        const MemorySpace space = variable.space == ptx::Space::Global ? MemorySpace::Global : MemorySpace::Constant;
        statics.numbers[variable.name] = static_cast<u32>(most_buffers + statics.arrays.size());
        statics.arrays.push_back(describe(program, variable, space, bytes));
        check_count(variable.bytes() / statics.arrays.back().element_bytes, most_elements, "elements in a variable");
        bytes += aligned(variable.bytes());
    }
    check_count(bytes, most_static_bytes, "bytes of __device__ variables");
    statics.image.resize(bytes);
    for (const ptx::Variable& variable : program.module.variables) {
        if (statics.numbers.contains(variable.name)) write_initial_value(variable, statics);
    }
    return statics;
}

KernelAnalysis analyse_kernel(const ptx::Program& program, const Statics& statics, const ptx::Function& kernel) {
    if (ptx::syncs_grid(program.module, kernel))
        throw Unsupported("The kernel synchronises its whole grid, which only the simulator runs.");
    KernelAnalysis analysis = {.functions = ptx::reachable_functions(program.module, kernel),
                               .first_shared = static_cast<u32>(most_buffers + statics.arrays.size())};
    for (const auto& [name, number] : statics.numbers) analysis.numbers[{"", name}] = number;
    analyse_code(program.module, analysis);
    analyse_shared(program, analysis);
    analyse_locals(analysis);
    check_count(analysis.first_shared + analysis.arrays.size(), most_arrays, "variables and local arrays");
    return analysis;
}

}  // namespace gridlens::device
