// The control flow of a routine's ops, and which registers are live in it. A basic block is a run of ops that the same
// lanes go through from its first to its last. Only the last may be other than Flow::Next or Flow::StopPoint.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "gpu/ptx/control_flow.h"
#include "gpu/sim/decode/decoder.h"

namespace gridlens::sim {

/// The ops that may run right after each op.
ptx::Graph flow_graph(std::span<const Op> ops);

/// The first op of each basic block, and then the number of ops.
std::vector<u32> basic_block_starts(std::span<const Op> ops);

/// Calls `each(ref)` for every operand that the op may read. `Operation` is Op or const Op.
template <class Operation, class Each>
void for_each_source(Operation& op, const Each& each) {
    const auto visit = [&each](auto& ref) {
        if (ref) each(ref);
    };
    visit(op.guard);
    for (auto& ref : op.from) visit(ref);
    if (!op.scaled.index) visit(op.address);
    visit(op.scaled.base);
    visit(op.scaled.index.row);
    visit(op.scaled.outer.row);
}

/// Calls `each(ref)` for every register that the op writes.
template <class Each>
void for_each_result(const Op& op, const Each& each) {
    for (const Ref ref : op.to) {
        if (ref) each(ref);
    }
}

/// The operand's entry in a table that goes by word of the frame; null if it has none, or is no register.
template <class Value>
const Value* find_register(const std::map<u32, Value>& table, Ref ref) {
    const auto found = ref && ref.bank == Bank::Frame ? table.find(ref.word) : table.end();
    return found == table.end() ? nullptr : &found->second;
}

/// By word of the frame: whether it starts a row that a call copies, to or from the routine.
std::vector<bool> passed_registers(const Routine& routine);

/// Calls `each(from, to)` for the rows that a call or a return copies from one frame's slots to another's.
template <class Each>
void for_each_passed_row(std::span<const ParameterSlot> from, std::span<const ParameterSlot> to, const Each& each) {
    for (std::size_t at = 0; at < std::min(from.size(), to.size()); ++at) {
        for (u32 row = 0; row < std::min(from[at].rows, to[at].rows); ++row)
            each(row_of(from[at], row), row_of(to[at], row));
    }
}

/// Fills in the routine's `carried`, and numbers its backward branches.
void find_carried_registers(Routine& routine);

/// For each op that starts a basic block: the registers that may be read from there on before they are written. The
/// registers that calls copy are left out.
class Liveness {
public:
    explicit Liveness(const Routine& routine);
    std::vector<Ref> live_at(u32 start) const;

private:
    std::vector<u32> starts_;
    std::vector<Ref> registers_;
    std::vector<std::vector<u64>> live_;  ///< by basic block: a bit for each of `registers_`
};

/// Calls `add(op, ops)` for each op, and puts what that appends to `ops` before the op. Branches to the op go to those.
void insert_before(std::vector<Op>& ops, const std::function<void(const Op&, std::vector<Op>&)>& add);

}  // namespace gridlens::sim
