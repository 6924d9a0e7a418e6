#include "gpu/sim/trackers/taint_rules.h"

#include <map>
#include <utility>

#include "gpu/sim/decode/annotator.h"
#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/ops/opcodes.h"
#include "gpu/sim/trackers/taint_tracker.h"

namespace gridlens::sim {
namespace {

void observe_next(const Op& op, OpContext& context) {
    context.executor.tracker->observe(static_cast<TaintRule>(op.variant), (&op)[1], context);
}

void observe_collective(const Op& op, OpContext& context) {
    context.executor.tracker->observe_collective(op, context);
    context.frame->routine->collective_handlers[op.target](op, context);
}

TaintRule rule_for_calculation(const Op& op) {
    using enum TaintRule;
    if (op.run == run_copy || op.run == run_assignment) return Copy;
    if (op.source == nullptr || !op.from[0]) return Whole;
    const std::string& opcode = op.source->opcode;
    if (opcode == "mov") return op.formula != nullptr ? Move : Unpack;
    // An ld or st that is a calculation reaches a call's arguments and results.
    if (opcode == "ld" || opcode == "st") return Move;
    if (opcode == "selp") return Select;
    if (op.type.is_float() || op.source_type.is_float() || op.saturate || op.type.pair || op.to[1]) return Whole;
    if (opcode == "setp") return !op.from[2] && (op.source->has("eq") || op.source->has("ne")) ? Equality : Whole;
    if (opcode == "mul") return op.source->has("hi") ? Whole : Multiply;
    static const std::map<std::string_view, TaintRule> rules = {
        {"and", And},     {"or", Or},       {"xor", Bitwise}, {"not", Bitwise}, {"lop3", Bitwise}, {"add", Carry},
        {"sub", Carry},   {"neg", Carry},   {"cvt", Move},    {"brev", Move},   {"shl", MoveOne},  {"shr", MoveOne},
        {"bfe", MoveOne}, {"bfi", MoveTwo}, {"shf", MoveTwo}, {"prmt", MoveTwo}};
    const auto found = rules.find(opcode);
    return found == rules.end() ? Whole : found->second;
}

TaintRule rule_for(const Op& op) {
    if (op.flow == Flow::Return) return TaintRule::Return;
    if (op.flow == Flow::Collective) return TaintRule::Collective;
    if (op.flow == Flow::Barrier) return TaintRule::Barrier;
    if (op.flow == Flow::Call) return TaintRule::Call;
    if (op.flow != Flow::Next) return TaintRule::None;
    if (op.run == run_printf) return TaintRule::Print;
    if (op.address) return op.formula != nullptr ? TaintRule::Atomic : op.from[0] ? TaintRule::Store : TaintRule::Load;
    const bool has_result = op.to[0] || op.to[1] || op.to[2] || op.to[3];
    return has_result ? rule_for_calculation(op) : TaintRule::None;
}

void number_registers(Routine& routine) {
    routine.register_numbers.assign(routine.words, 0);
    for (u32 word = 0; word < routine.words; word += narrow_words) routine.register_numbers[word] = ++routine.registers;
    // Predicates share rows. Number 0 is for those that nothing writes or reads.
    const auto number = [&routine](Ref ref) {
        if (ref.bank == Bank::Frame && routine.register_numbers[ref.word] == 0)
            routine.register_numbers[ref.word] = ++routine.registers;
    };
    for (const Op& op : routine.ops) {
        for_each_source(op, number);
        for_each_result(op, number);
    }
    ++routine.registers;
}

u64 upwards(u64 bits) { return bits | (0 - bits); }

}  // namespace

void add_taint_observers(Routine& routine) {
    const auto observer = [](TaintRule rule) {
        return Op{.run = observe_next, .weight = 0, .variant = static_cast<u8>(rule)};
    };
    number_registers(routine);
    insert_before(routine.ops, [&observer](const Op& op, std::vector<Op>& ops) {
        if (const TaintRule rule = rule_for(op); rule != TaintRule::None || op.guard) ops.push_back(observer(rule));
    });
    routine.ops.insert(routine.ops.begin(), observer(TaintRule::Enter));
    for (Op& op : routine.ops) {
        if (op.flow == Flow::Branch) ++op.target;
        if (op.flow != Flow::Collective) continue;
        op.target = static_cast<u32>(routine.collective_handlers.size());
        routine.collective_handlers.push_back(std::exchange(op.run, observe_collective));
    }
}

std::array<u64, 4> tainted_results(TaintRule rule, const Op& op, const OpContext& context, u32 lane,
                                   std::array<Taint, 4>& sources) {
    constexpr u64 all = ~u64{0};
    const auto value = [&](u32 source) { return context.get(op.from[source], lane); };
    const u64 a = sources[0].bits, b = sources[1].bits, c = sources[2].bits, d = sources[3].bits;
    switch (rule) {
        case TaintRule::Copy: return {a};
        case TaintRule::Bitwise: return {a | b | c};
        case TaintRule::And: return {(a | b) & (a | value(0)) & (b | value(1))};
        case TaintRule::Or: return {(a | b) & (a | ~value(0)) & (b | ~value(1))};
        case TaintRule::Carry: return {upwards(a | b)};
        case TaintRule::Multiply: return {(a == 0 && value(0) == 0) || (b == 0 && value(1) == 0) ? 0 : upwards(a | b)};
        case TaintRule::Move: {
            const u64 bits = op.formula(op, {a, b, c, d}).first;
            if (b != 0 && op.formula(op, {0, b, c, d}).first == 0) sources[1] = {};
            return {bits};
        }
        case TaintRule::MoveOne: return {(b | c) != 0 ? all : op.formula(op, {a, value(1), value(2)}).first};
        case TaintRule::MoveTwo: return {(c | d) != 0 ? all : op.formula(op, {a, b, value(2), value(3)}).first};
        case TaintRule::Unpack: {
            std::array<u64, 4> parts{};
            for (u32 part = 0; part < op.count; ++part)
                parts[part] = bits_of(op.source_type, a >> (part * op.source_type.bits()));
            return parts;
        }
        case TaintRule::Equality: {
            const u64 unknown = bits_of(op.source_type, a | b);
            return {unknown == 0 || (bits_of(op.source_type, value(0) ^ value(1)) & ~unknown) != 0 ? 0 : all};
        }
        case TaintRule::Select: {
            if (c != 0) return {all};
            sources[value(2) != 0 ? 1 : 0] = {};
            return {sources[0].bits | sources[1].bits};
        }
        default: return {all, all, all, all};
    }
}

}  // namespace gridlens::sim
