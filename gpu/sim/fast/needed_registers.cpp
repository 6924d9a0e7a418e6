#include "gpu/sim/fast/needed_registers.h"

#include <algorithm>
#include <utility>

#include "gpu/sim/fast/passes.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {

NeededRegisters::NeededRegisters(const Routine& routine)
    : routine_(routine),
      starts_(basic_block_starts(routine.ops)),
      successors_(blocks()),
      at_start_(blocks()),
      walks_(routine.words) {
    const ptx::Graph flow = flow_graph(routine.ops);
    for (u32 block = 0; block < blocks(); ++block) {
        for (const u32 next : flow[starts_[block + 1] - 1]) {
            const auto number = static_cast<u32>(std::ranges::lower_bound(starts_, next) - starts_.begin());
            if (number != blocks()) successors_[block].push_back(number);
        }
    }
    const bool has_loop = std::ranges::any_of(routine.ops, &Op::backward);
    for (bool changed = true; std::exchange(changed, false);) {
        for (u32 block = blocks(); block-- > 0;) {
            go_to_end(block);
            for (u32 at = starts_[block + 1]; at-- > starts_[block];) step_back(routine.ops[at]);
            std::erase_if(added_, [this](u32 word) { return walks_[word] != walk_; });
            std::ranges::sort(added_);
            added_.erase(std::ranges::unique(added_).begin(), added_.end());
            changed |= has_loop && added_ != at_start_[block];
            at_start_[block] = added_;
        }
    }
}

void NeededRegisters::add(u32 word) {
    if (std::exchange(walks_[word], walk_) != walk_) added_.push_back(word);
}

void NeededRegisters::go_to_end(u32 block) {
    ++walk_;
    added_.clear();
    for (const u32 next : successors_[block]) {
        for (const u32 word : at_start_[next]) add(word);
    }
}

bool NeededRegisters::step_back(const Op& op) {
    bool needed = !only_calculates(op) && !(op.flow == Flow::Next && op.run == do_nothing);
    for_each_result(op, [&](Ref ref) { needed |= has(ref); });
    if (!needed) return false;
    // A function that is called through a pointer may have fewer results.
    const bool surely_writes = !op.guard && !(op.flow == Flow::Call && op.address);
    if (surely_writes) for_each_written(routine_, op, [this](Ref ref) { walks_[ref.word] = 0; });
    const auto read = [this](Ref ref) {
        if (ref.bank == Bank::Frame) add(ref.word);
    };
    for_each_source(op, read);
    if (op.flow == Flow::Call) for_each_row(routine_.calls[op.target].arguments, read);
    if (op.flow == Flow::Return) for_each_row(routine_.results, read);
    for (const CarriedRegister& carried : routine_.carried_by(op)) read(carried.ref);
    return true;
}

}  // namespace gridlens::sim
