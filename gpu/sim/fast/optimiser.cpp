#include "gpu/sim/fast/optimiser.h"

#include <algorithm>
#include <utility>

#include "gpu/sim/fast/passes.h"
#include "gpu/sim/fast/vectors.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

using MarkGroups = std::map<std::set<u32>, u32>;

bool is_empty(const Op& op) { return op.flow == Flow::Next && op.run == do_nothing; }

/// Lanes may come to a call through a pointer again, without the ops before it.
bool may_begin_alone(const Op& op) { return op.flow == Flow::Call && op.address; }

/// The mark that stands for all of these.
u32 mark_for_all(const std::set<u32>& marks, DecodedKernel& code, MarkGroups& groups) {
    if (marks.size() <= 1) return marks.empty() ? 0 : *marks.begin();
    const auto [group, fresh] = groups.try_emplace(marks, static_cast<u32>(code.marks()));
    for (const u32 member : fresh ? marks : std::set<u32>()) code.grouped_marks.push_back({group->second, member});
    return group->second;
}

/// Appends the ops that do something. The first takes the marks and the weight of them all, and each op that begins a
/// chain takes along the ops up to the next guard.
void add_block(std::span<const Op> block, DecodedKernel& code, MarkGroups& groups, std::vector<Op>& kept) {
    const std::size_t first = kept.size();
    std::set<u32> marks;
    u32 weight = 0;
    std::size_t leader = first;
    for (const Op& op : block) {
        weight += op.weight;
        if (op.mark != 0) marks.insert(op.mark);
        if (is_empty(op)) continue;
        if (kept.size() != leader) ++kept[leader].followers;
        kept.push_back(op);
        kept.back().mark = kept.back().weight = 0;
        if (op.guard) leader = kept.size();
    }
    if (kept.size() == first) kept.push_back(emptied(block[0]));
    kept[first].weight = weight;
    kept[first].mark = mark_for_all(marks, code, groups);
}

void remove_empty_ops(DecodedKernel& code, Routine& routine, MarkGroups& groups) {
    const std::vector<u32> starts = basic_block_starts(routine.ops);
    std::vector<u32> moved(routine.ops.size() + 1);
    std::vector<Op> kept;
    for (std::size_t at = 1; at < starts.size(); ++at) {
        const std::span block = std::span(routine.ops).subspan(starts[at - 1], starts[at] - starts[at - 1]);
        const bool splits = block.size() > 1 && may_begin_alone(block.back());
        add_block(block.first(block.size() - (splits ? 1 : 0)), code, groups, kept);
        if (splits) add_block(block.last(1), code, groups, kept);
        moved[starts[at]] = static_cast<u32>(kept.size());
    }
    for (Op& op : kept) {
        if (op.flow != Flow::Branch) continue;
        op.target = moved[op.target];
        op.join = moved[op.join];
    }
    routine.ops = std::move(kept);
}

void choose_handlers(DecodedKernel& code, Routine& routine, RowAccesses& rows, DecodeMode mode) {
    const Ref spare = {std::exchange(routine.words, routine.words + wide_words), Bank::Frame, Width::Wide, false, true};
    for (Op& op : routine.ops) {
        if (op.flow == Flow::Collective) op.run_at_once = at_once_handler(op);
        if (accesses_row(code, op)) {
            rows.prepare(op, spare);
        } else {
            op.run = op.run == run_copy ? copy_handler(op, mode) : version_of(op.run, mode);
        }
    }
}

}  // namespace

bool only_calculates(const Op& op) {
    if (op.flow != Flow::Next || op.address) return false;
    return op.formula != nullptr || op.run == run_copy || op.run == load_kernel_parameter ||
           (op.from[0] && op.source != nullptr && op.source->is_any({"cvta", "mov"}));
}

bool is_plain_copy(const Op& op) { return op.run == run_copy && op.to[0] && op.to[0].width == op.from[0].width; }

Op emptied(const Op& op) {
    return {.run = do_nothing, .mark = op.mark, .weight = op.weight, .line = op.line, .source = op.source};
}

Ref add_constant_row(DecodedKernel& code, Width width) {
    const Ref row = {static_cast<u32>(code.constants.size()), Bank::Constants, width};
    code.constants.resize(code.constants.size() + (width == Width::Wide ? wide_words : narrow_words));
    return row;
}

void optimise(DecodedKernel& code, DecodeMode mode) {
    inline_calls(code);
    RowAccesses rows(code, mode);
    MarkGroups groups;
    for (Routine& routine : code.routines) {
        if (routine.ops.empty()) continue;
        propagate_values(code, routine, mode);
        remove_dead_ops(routine);
        pack_registers(routine);
        choose_handlers(code, routine, rows, mode);
        remove_empty_ops(code, routine, groups);
    }
}

}  // namespace gridlens::sim
