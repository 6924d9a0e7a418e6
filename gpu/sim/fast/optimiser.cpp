#include "gpu/sim/fast/optimiser.h"

#include <map>
#include <utility>

#include "gpu/sim/decode/basic_blocks.h"
#include "gpu/sim/fast/vectors.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// Whether all that the op does is to work out each lane's results from that lane's operands and the arguments.
bool only_calculates(const Op& op) {
    if (op.flow != Flow::Next || op.address) return false;
    return op.formula != nullptr || op.run == run_copy || op.run == load_kernel_parameter ||
           (op.from[0] && op.source != nullptr && op.source->opcode == "cvta");
}

/// Whether the operand has one value for all the threads of a launch.
bool same_for_launch(const DecodedKernel& code, Ref ref) {
    const u32 row = ref.word / narrow_words;
    if (ref.bank == Bank::Block) return row >= BlockSizeRow && row != SmRow;
    // Each row that depends on the lane's number differs in its first two.
    return ref.bank == Bank::Constants &&
           (ref.width != Width::Narrow || code.constants[ref.word] == code.constants[ref.word + 1]);
}

bool is_register(Ref ref, u32 word) { return ref && ref.bank == Bank::Frame && ref.word == word; }

Ref add_constant_row(DecodedKernel& code, Width width) {
    const Ref row = {static_cast<u32>(code.constants.size()), Bank::Constants, width};
    code.constants.resize(code.constants.size() + (width == Width::Wide ? wide_words : narrow_words));
    return row;
}

/// Lets each op of a basic block that every lane runs take along those like it that follow.
void chain(std::span<Op> block) {
    Op* leader = nullptr;
    for (Op& op : block) {
        if (op.flow != Flow::Next || op.guard) {
            leader = nullptr;
        } else if (leader == nullptr) {
            leader = &op;
        } else {
            ++leader->followers;
            leader->weight += std::exchange(op.weight, 0);
        }
    }
}

class Optimiser {
public:
    Optimiser(DecodedKernel& code, Routine& routine, DecodeMode mode, Ref zeros)
        : code_(code),
          routine_(routine),
          mode_(mode),
          zeros_(zeros),
          lasting_(lasting_registers(routine)),
          varies_(passed_registers(routine)),
          live_(routine.words) {
        for (const Ref ref : routine.cleared) varies_[ref.word] = true;
        std::vector<bool> written(routine.words);
        for (const Op& op : routine.ops) {
            for_each_result(op, [&](Ref ref) {
                if (written[ref.word]) varies_[ref.word] = true;
                written[ref.word] = true;
            });
        }
    }

    void run() {
        const std::vector<u32> starts = basic_block_starts(routine_.ops);
        std::vector<u32> moved(routine_.ops.size() + 1);
        std::vector<Op> optimised;
        for (std::size_t at = 1; at < starts.size(); ++at) {
            const std::span block = std::span(routine_.ops).subspan(starts[at - 1], starts[at] - starts[at - 1]);
            copies_.clear();
            scaled_.clear();
            for (Op& op : block) simplify(op, at == 1);
            keep_needed(block, optimised);
            chain(std::span(optimised).subspan(moved[starts[at - 1]]));
            moved[starts[at]] = static_cast<u32>(optimised.size());
        }
        for (Op& op : optimised) {
            if (op.flow != Flow::Branch) continue;
            op.target = moved[op.target];
            op.join = moved[op.join];
        }
        routine_.ops = std::move(optimised);
    }

private:
    /// Makes the op read the originals of copies. Only a guard is sure to heed a negation.
    void look_through_copies(Op& op) const {
        for_each_source(op, [&](Ref& ref) {
            for (const auto* known : {&fixed_, &copies_}) {
                const Ref* const original = find_register(*known, ref);
                if (original == nullptr || (original->negated && &ref != &op.guard)) continue;
                ref = {original->word, original->bank, ref.width, ref.negated != original->negated};
            }
        });
    }

    /// Leaves an op whose operands are the same all through a launch to the prologue.
    void hoist(Op& op) {
        bool constant = op.to[0] && !op.to[1];
        for_each_source(op, [&](Ref ref) { constant &= same_for_launch(code_, ref); });
        if (!constant || is_copy(op)) return;
        const Ref result = add_constant_row(code_, op.to[0].width);
        code_.prologue.emplace_back(op).to[0] = result;
        op = {.run = run_copy, .mark = op.mark, .to = op.to, .from = {result}, .line = op.line, .source = op.source};
    }

    static bool is_copy(const Op& op) { return op.run == run_copy && op.to[0] && op.to[0].width == op.from[0].width; }

    /// The op's result, if that is a scaled index.
    std::optional<Scaled> as_scaled(const Op& op) const {
        if (op.formula == nullptr || op.to[0].width != Width::Wide || op.to[1]) return std::nullopt;
        const std::string name = op.source->spelling();
        const auto& operands = op.source->operands;
        const bool has_number = operands.size() == 3 && operands[2].kind == ptx::Operand::Kind::Integer;
        const u64 number = has_number ? static_cast<u64>(operands[2].value) : 0;
        const bool is_power = number < u64{1} << 31 && std::has_single_bit(number);
        const auto shift = static_cast<u8>(name == "shl.b64" ? number : std::countr_zero(number));
        if (op.from[0].width == Width::Narrow) {
            if (name == "cvt.s64.s32" || name == "cvt.u64.u32") return Scaled{{}, op.from[0], 0, name == "cvt.s64.s32"};
            if (is_power && (name == "mul.wide.s32" || name == "mul.wide.u32"))
                return Scaled{{}, op.from[0], shift, name == "mul.wide.s32"};
        }
        for (const int side : {1, 0}) {
            const Scaled* const part = find_register(scaled_, op.from[side]);
            if (part == nullptr || part->base) continue;
            if ((name == "add.s64" || name == "add.u64") && op.from[1 - side].width == Width::Wide)
                return Scaled{op.from[1 - side], part->index, part->shift, part->is_signed};
            const bool scales = name == "shl.b64" ? has_number && number < 32 : name == "mul.lo.s64" && is_power;
            if (scales && part->shift < 32)
                return Scaled{{}, part->index, static_cast<u8>(part->shift + shift), part->is_signed};
        }
        return std::nullopt;
    }

    void forget(u32 word) {
        std::erase_if(copies_,
                      [word](const auto& copy) { return copy.first == word || is_register(copy.second, word); });
        std::erase_if(scaled_, [word](const auto& known) {
            return known.first == word || is_register(known.second.base, word) || is_register(known.second.index, word);
        });
    }

    void simplify(Op& op, bool in_first_block) {
        look_through_copies(op);
        if (code_.tile_memory.none() && accesses_row(op)) {
            const Scaled* const address = find_register(scaled_, op.address);
            op.scaled = address != nullptr && address->base ? *address : Scaled{op.address, zeros_};
            op.run = row_access_handler(op, mode_);
        }
        const bool calculates = only_calculates(op) && !op.guard;
        if (calculates) hoist(op);
        const std::optional<Scaled> scaled = calculates ? as_scaled(op) : std::nullopt;
        if (scaled && scaled->base) {
            op.run = scaled_add_handler(mode_);
            op.from = {};
            op.scaled = *scaled;
        }
        for_each_result(op, [this](Ref ref) { forget(ref.word); });
        const u32 word = op.to[0].word;
        if (scaled && !is_register(scaled->base, word) && !is_register(scaled->index, word)) scaled_[word] = *scaled;
        const bool negates = calculates && op.to[0].width == Width::Bit && op.from[0].width == Width::Bit &&
                             op.run != run_copy && op.source->spelling() == "not.pred";
        if (!calculates || !(negates || is_copy(op)) || is_register(op.from[0], word)) return;
        Ref original = op.from[0];
        original.negated = original.negated != negates;
        // Every lane goes through the first basic block, and no op writes the other banks.
        if (in_first_block && !varies_[word] && original.bank != Bank::Frame && !original.negated) {
            fixed_[word] = original;
            lasting_[word] = false;
        } else {
            copies_[word] = original;
        }
    }

    /// Which of the basic block's ops have an effect that something can see.
    std::vector<bool> find_needed(std::span<const Op> block) {
        for (const Op& op : block) for_each_result(op, [this](Ref ref) { live_[ref.word] = lasting_[ref.word]; });
        std::vector<bool> needed(block.size());
        for (std::size_t at = block.size(); at-- > 0;) {
            const Op& op = block[at];
            needed[at] = !only_calculates(op) && !(op.flow == Flow::Next && op.run == do_nothing);
            for_each_result(op, [&](Ref ref) { needed[at] = needed[at] || live_[ref.word]; });
            if (!needed[at]) continue;
            if (!op.guard) for_each_result(op, [this](Ref ref) { live_[ref.word] = false; });
            for_each_source(op, [this](Ref ref) {
                if (ref.bank == Bank::Frame) live_[ref.word] = true;
            });
        }
        return needed;
    }

    /// The ops that are kept take over the marks and the weight of the others.
    void keep_needed(std::span<const Op> block, std::vector<Op>& optimised) {
        const std::vector<bool> needed = find_needed(block);
        const std::size_t first = optimised.size();
        std::vector<u32> marks;
        u32 weight = 0;
        for (std::size_t at = 0; at < block.size(); ++at) {
            if (needed[at]) {
                optimised.push_back(block[at]);
                optimised.back().run =
                    block[at].run == run_copy ? copy_handler(block[at], mode_) : version_of(block[at].run, mode_);
                continue;
            }
            ++weight;
            if (block[at].mark != 0) marks.push_back(block[at].mark);
        }
        // Lanes may wait at a call, or come to it again, without those before them.
        for (std::size_t at = first; at < optimised.size() && optimised[at].flow != Flow::Call; ++at) {
            optimised[at].weight += std::exchange(weight, 0);
            if (marks.empty() || optimised[at].mark != 0) continue;
            optimised[at].mark = marks.back();
            marks.pop_back();
        }
        if (weight != 0 && marks.empty()) marks.push_back(0);
        for (const u32 mark : marks) {
            optimised.insert(
                optimised.begin() + static_cast<std::ptrdiff_t>(first),
                {.run = do_nothing, .mark = mark, .line = block[0].line, .weight = std::exchange(weight, 0)});
        }
    }

    DecodedKernel& code_;
    Routine& routine_;
    DecodeMode mode_;
    Ref zeros_;
    // By word of the frame.
    std::vector<bool> lasting_;
    std::vector<bool> varies_;  ///< the register has more than one value in a call
    std::vector<bool> live_;
    std::map<u32, Ref> fixed_, copies_;  ///< the original of a copy: everywhere, and at this op
    std::map<u32, Scaled> scaled_;
};

}  // namespace

void optimise(DecodedKernel& code, DecodeMode mode) {
    const Ref zeros = add_constant_row(code, Width::Narrow);
    for (Routine& routine : code.routines) {
        if (!routine.ops.empty()) Optimiser(code, routine, mode, zeros).run();
    }
}

}  // namespace gridlens::sim
