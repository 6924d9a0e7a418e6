#include "gpu/sim/decode/basic_blocks.h"

#include <algorithm>
#include <set>
#include <utility>

namespace gridlens::sim {
namespace {

/// By word of the frame: whether the register that starts there may carry a value from one basic block to another.
std::vector<bool> lasting_registers(const Routine& routine) {
    std::vector<bool> lasting = passed_registers(routine);
    std::vector<u32> written_before(routine.words);  // the end of the latest basic block that is sure to write it
    const std::vector<u32> starts = basic_block_starts(routine.ops);
    for (std::size_t block = 1; block < starts.size(); ++block) {
        for (u32 at = starts[block - 1], end = starts[block]; at < end; ++at) {
            const Op& op = routine.ops[at];
            for_each_source(op, [&](Ref ref) {
                if (ref.bank == Bank::Frame && written_before[ref.word] != end) lasting[ref.word] = true;
            });
            if (!op.guard) for_each_result(op, [&](Ref ref) { written_before[ref.word] = end; });
        }
    }
    return lasting;
}

}  // namespace

ptx::Graph flow_graph(std::span<const Op> ops) {
    const auto end = static_cast<u32>(ops.size());
    ptx::Graph successors(end);
    for (u32 at = 0; at < end; ++at) {
        const Op& op = ops[at];
        if (op.flow == Flow::Branch) successors[at].push_back(op.target);
        if (op.flow != Flow::Branch || op.guard)
            successors[at].push_back(op.flow == Flow::Return || op.flow == Flow::Exit ? end : at + 1);
    }
    return successors;
}

std::vector<u32> basic_block_starts(std::span<const Op> ops) {
    std::set<u32> starts = {0, static_cast<u32>(ops.size())};
    for (u32 at = 0; at < ops.size(); ++at) {
        const Op& op = ops[at];
        if (op.flow != Flow::Next && op.flow != Flow::StopPoint) starts.insert(at + 1);
        if (op.flow == Flow::Branch) starts.insert({op.target, op.join});
    }
    return {starts.begin(), starts.end()};
}

std::vector<bool> passed_registers(const Routine& routine) {
    std::vector<bool> passed(routine.words);
    const auto add = [&passed](std::span<const ParameterSlot> slots) {
        for (const ParameterSlot& slot : slots) {
            for (u32 row = 0; row < slot.rows; ++row) passed[row_of(slot, row).word] = true;
        }
    };
    add(routine.parameters);
    add(routine.results);
    for (const CallSite& call : routine.calls) {
        add(call.arguments);
        add(call.results);
    }
    return passed;
}

Liveness::Liveness(const Routine& routine) : starts_(basic_block_starts(routine.ops)) {
    const std::vector<bool> lasting = lasting_registers(routine), passed = passed_registers(routine);
    std::map<u32, std::size_t> numbers;
    for (const Op& op : routine.ops) {
        for_each_source(op, [&](Ref ref) {
            if (ref.bank != Bank::Frame || !lasting[ref.word] || passed[ref.word]) return;
            if (numbers.emplace(ref.word, registers_.size()).second)
                registers_.push_back({ref.word, Bank::Frame, ref.width});
        });
    }
    const std::size_t blocks = starts_.size() - 1, words = ceil_div(registers_.size(), 64);
    live_.assign(blocks + 1, std::vector<u64>(words));
    std::vector<std::vector<u64>> written = live_;
    const auto assign = [&numbers](std::vector<u64>& bits, Ref ref, bool member) {
        const std::size_t* const number = find_register(numbers, ref);
        if (number == nullptr) return;
        const u64 bit = u64{1} << *number % 64;
        bits[*number / 64] = member ? bits[*number / 64] | bit : bits[*number / 64] & ~bit;
    };
    for (std::size_t block = 0; block < blocks; ++block) {
        for (u32 at = starts_[block + 1]; at-- > starts_[block];) {
            const Op& op = routine.ops[at];
            for (const Ref ref : op.guard ? std::array<Ref, 4>() : op.to) {
                assign(written[block], ref, true);
                assign(live_[block], ref, false);
            }
            for_each_source(op, [&](Ref ref) { assign(live_[block], ref, true); });
        }
    }
    const ptx::Graph successors = flow_graph(routine.ops);
    for (bool changed = true; std::exchange(changed, false);) {
        for (std::size_t block = blocks; block-- > 0;) {
            for (const u32 start : successors[starts_[block + 1] - 1]) {
                const std::vector<u64>& later = live_[std::ranges::lower_bound(starts_, start) - starts_.begin()];
                for (std::size_t word = 0; word < words; ++word) {
                    const u64 fresh = later[word] & ~written[block][word] & ~live_[block][word];
                    live_[block][word] |= fresh;
                    changed |= fresh != 0;
                }
            }
        }
    }
}

std::vector<Ref> Liveness::live_at(u32 start) const {
    const std::vector<u64>& bits = live_[std::ranges::lower_bound(starts_, start) - starts_.begin()];
    std::vector<Ref> live;
    for (std::size_t number = 0; number < registers_.size(); ++number) {
        if ((bits[number / 64] >> number % 64 & 1) != 0) live.push_back(registers_[number]);
    }
    return live;
}

void find_carried_registers(Routine& routine) {
    if (std::ranges::none_of(routine.ops, &Op::backward)) return;
    const Liveness liveness(routine);
    const std::vector<bool> passed = passed_registers(routine);
    for (Op& branch : routine.ops) {
        if (branch.flow != Flow::Branch || !branch.backward) continue;
        std::set<u32> live;
        for (const Ref ref : liveness.live_at(branch.target)) live.insert(ref.word);
        branch.offset = static_cast<i64>(routine.carried.size());
        std::vector<CarriedRegister>& carried = routine.carried.emplace_back();
        for (const Op* op = &branch; op != &routine.ops[branch.target];) {
            --op;
            for_each_result(*op, [&](Ref ref) {
                // A parameter that is a register may be written like any other.
                const bool is_parameter = passed[ref.word] && op->source != nullptr && op->source->opcode != "st";
                if (is_parameter || live.contains(ref.word)) carried.push_back({op->source, ref});
            });
        }
    }
}

void insert_before(std::vector<Op>& ops, const std::function<void(const Op&, std::vector<Op>&)>& add) {
    std::vector<Op> longer;
    std::vector<u32> moved;
    for (const Op& op : ops) {
        moved.push_back(static_cast<u32>(longer.size()));
        add(op, longer);
        longer.push_back(op);
    }
    moved.push_back(static_cast<u32>(longer.size()));
    for (Op& op : longer) {
        if (op.flow == Flow::Branch) op.target = moved[op.target];
    }
    ops = std::move(longer);
}

}  // namespace gridlens::sim
