#include "gpu/sim/decode/annotator.h"

#include <utility>

#include "gpu/sim/decode/stale_variables.h"
#include "gpu/sim/decode/stop_points.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/warp.h"

namespace gridlens::sim {
namespace {

using HomeKind = ptx::Home::Kind;

}  // namespace

void run_assignment(const Op& op, OpContext& context) {
    // Lane by lane, since the lanes that have exited keep their values.
    for (const u32 lane : EachLane(context.lanes)) context.set(op.to[0], lane, context.get(op.from[0], lane));
    context.set_predicate(op.to[1], op.from[0] ? ~0U : 0);
    context.set_predicate(op.to[2], op.from[0] ? ~0U : 0);
}

Annotator::Annotator(Decoder& decoder) : decoder_(decoder) {
    const ptx::Program& program = decoder.linker.program;
    const ptx::Function& function = decoder.function;
    const ptx::SourceFunction* const source = decoder.source_function;
    stop_points_ = stop_points_of(program.module, function, source);
    if (source == nullptr || stop_points_.empty()) return;
    for (u32 at = 0; at < function.body.size(); ++at) {
        if (const auto* label = std::get_if<ptx::Label>(&function.body[at])) places_[label->name] = at;
        const auto* instruction = std::get_if<ptx::Instruction>(&function.body[at]);
        if (instruction == nullptr || instruction->operands.empty() || instruction->opcode == "bra") continue;
        if (instruction->operands[0].kind == ptx::Operand::Kind::Name)
            places_.emplace(instruction->operands[0].name, at);
        for (const ptx::Operand& part : instruction->operands[0].items) places_.emplace(part.name, at);
    }
    for (const ptx::SourceVariable& variable : source->variables) {
        // A __shared__ or static variable is an array of its own, not a thread's variable.
        const bool is_static = !variable.homes.empty() && variable.homes[0].kind == HomeKind::Memory &&
                               !variable.homes[0].name.starts_with("__local_depot") && !variable.is_parameter;
        if (!is_static && !variable.name.empty()) add_local(variable);
    }
    const std::map<std::string, u32> stale = stale_from(program, function, *source);
    for (Local& local : decoder.routine.locals) {
        if (const auto found = stale.find(local.source->name); found != stale.end()) local.stale_from = found->second;
    }
}

void Annotator::add_local(const ptx::SourceVariable& variable) {
    const auto place = [this](const std::string& label, std::size_t otherwise) {
        const auto found = places_.find(label);
        return found == places_.end() ? static_cast<u32>(otherwise) : found->second;
    };
    std::vector<Local>& locals = decoder_.routine.locals;
    locals.push_back({&variable, place(variable.scope_begin, 0),
                      place(variable.scope_end, decoder_.function.body.size()),
                      decoder_.allocate(variable.type.bytes > 4 ? Width::Wide : Width::Narrow),
                      decoder_.allocate_cleared(Width::Bit), decoder_.allocate_cleared(Width::Bit)});
    for (const ptx::Home& home : variable.homes) {
        const Assignment assignment = {locals.size() - 1, &home};
        const bool on_stack = home.kind == HomeKind::Memory && home.name.starts_with("__local_depot");
        // A parameter's first range opens before the parameter is loaded.
        const bool early = home.kind == HomeKind::Register && place(home.begin, 0) <= place(home.name, 0);
        if (on_stack || early) {
            assignments_.emplace(home.name, assignment);
        } else if (home.begin.empty()) {
            at_entry_.push_back(assignment);
        } else {
            assignments_.emplace(home.begin, assignment);
        }
    }
}

void Annotator::assign(const Assignment& assignment) {
    Local& local = decoder_.routine.locals[assignment.local];
    const ptx::Home& home = *assignment.home;
    const ValueType& type = local.source->type;
    const Symbol* symbol = home.name.empty() ? nullptr : decoder_.find(home.name);
    const auto is = [symbol](Symbol::Kind kind) { return symbol != nullptr && symbol->kind == kind; };
    if (is(Symbol::Kind::Stack)) {
        local.stack_offset = static_cast<u32>(symbol->address + home.offset);
        return;
    }
    if (const auto written = written_at_.find(home.name); written != written_at_.end()) {
        // nvcc sometimes opens the range of a value late, after that of the value that replaced it.
        std::size_t& newest = newest_[assignment.local];
        if (written->second < newest) return;
        newest = written->second;
    }
    Op op = {.run = run_assignment, .to = {local.copy, local.is_set, local.was_set}};
    // A register can only stand for a whole value.
    if (type.scalars.size() == 1 && type.bytes <= 8 && local.source->extents.empty()) {
        if (home.kind == HomeKind::Constant) op.from[0] = decoder_.constant(home.offset, local.copy.width);
        // The DWARF still names the register of a value that nvcc dropped, though nothing writes it.
        const bool fits = is(Symbol::Kind::Register) && places_.contains(home.name) &&
                          (type.bytes <= 4 || symbol->ref.width == Width::Wide);
        if (home.kind == HomeKind::Register && fits) op.from[0] = decoder_.source({.name = home.name}, b64_type);
        if (home.kind == HomeKind::Memory && home.offset == 0 && is(Symbol::Kind::Slot))
            op.from[0] = row_of(symbol->slot, 0);
        if (home.kind == HomeKind::Memory && home.offset == 0 && is(Symbol::Kind::KernelParameter)) {
            op.from[0] = decoder_.allocate(Width::Wide);
            decoder_.emit_unguarded({.run = run_load,
                                     .to = {op.from[0]},
                                     .type = {.bytes = static_cast<u8>(type.bytes)},
                                     .address = decoder_.constant(symbol->address, Width::Wide)});
        }
    }
    decoder_.emit_unguarded(op);
}

void Annotator::add_stop_point(StopPoint point) {
    if (point.kind == StopPoint::Kind::Condition) {
        const bool holds_if_taken = !point.truth.negated;
        point.truth =
            decoder_.source(*std::get<ptx::Instruction>(decoder_.function.body[point.statement]).guard, predicate_type);
        point.truth.negated = point.truth.negated == holds_if_taken;
    }
    std::vector<StopPoint>& stop_points = decoder_.routine.stop_points;
    decoder_.emit_unguarded({.flow = Flow::StopPoint, .target = static_cast<u32>(stop_points.size())});
    stop_points.push_back(point);
}

void Annotator::before(std::size_t at) {
    for (const Assignment& assignment : std::exchange(at_entry_, {})) assign(assignment);
    const auto [first, last] = stop_points_.equal_range(at);
    for (auto next = first; next != last; ++next) add_stop_point(next->second);
}

void Annotator::after(std::size_t at) {
    const auto assign_all = [this](const std::string& name) {
        const auto [first, last] = assignments_.equal_range(name);
        for (auto next = first; next != last; ++next) assign(next->second);
    };
    const ptx::Statement& statement = decoder_.function.body[at];
    if (const auto* label = std::get_if<ptx::Label>(&statement)) {
        if (decoder_.branch_targets.contains(label->name)) {
            reachable_ = true;
            written_at_.clear();
            newest_.clear();
        }
        if (!reachable_) return;
        for (const Local& local : decoder_.routine.locals) {
            if (local.source->scope_begin != label->name || local.source->is_parameter) continue;
            decoder_.emit_unguarded(
                {.run = run_copy, .to = {local.is_set}, .from = {decoder_.constant(0, Width::Bit)}});
        }
        assign_all(label->name);
    } else if (const auto* variable = std::get_if<ptx::Variable>(&statement)) {
        if (variable->space == ptx::Space::Local) assign_all(variable->name);
    } else if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
        reachable_ = instruction->guard || (instruction->opcode != "bra" && instruction->opcode != "ret");
        if (instruction->operands.empty() || instruction->guard) return;
        const ptx::Operand& written = instruction->operands[0];
        if (written.kind == ptx::Operand::Kind::Name) {
            written_at_[written.name] = at;
            assign_all(written.name);
        }
        for (const ptx::Operand& part : written.items) assign_all(part.name);
    }
}

}  // namespace gridlens::sim
