// Goes forward through a routine, and rewrites each op with what is known of its operands.
#include <algorithm>
#include <map>

#include "gpu/sim/fast/needed_registers.h"
#include "gpu/sim/fast/passes.h"
#include "gpu/sim/fast/vectors.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// Whether the operand has one value for all the threads of a launch.
bool same_for_launch(const DecodedKernel& code, Ref ref) {
    const u32 row = ref.word / narrow_words;
    if (ref.bank == Bank::Block) return row >= BlockSizeRow && row != SmRow;
    // Each row that depends on the lane's number differs in its first two.
    return ref.bank == Bank::Constants &&
           (ref.width != Width::Narrow || code.constants[ref.word] == code.constants[ref.word + 1]);
}

Op as_copy(const Op& op, Ref from) {
    Op copy = emptied(op);
    copy.run = run_copy;
    copy.to = op.to;
    copy.from = {from};
    return copy;
}

class Propagator {
public:
    Propagator(DecodedKernel& code, Routine& routine, DecodeMode mode)
        : code_(code),
          routine_(routine),
          mode_(mode),
          needed_(routine),
          varies_(routine.words),
          written_at_(routine.words),
          arriving_(needed_.blocks()) {
        for (const u32 word : needed_.at_start(0)) varies_[word] = true;
        std::vector<bool> written(routine.words);
        for (const Op& op : routine.ops) {
            for_each_written(routine, op, [&](Ref ref) {
                if (written[ref.word]) varies_[ref.word] = true;
                written[ref.word] = true;
            });
        }
        // Nothing is taken for known where a loop begins.
        arriving_[0].emplace();
        for (u32 block = 0; block < needed_.blocks(); ++block) {
            for (const u32 next : needed_.successors(block)) {
                if (next <= block) arriving_[next].emplace();
            }
        }
    }

    void run() {
        for (u32 block = 0; block < needed_.blocks(); ++block) {
            ++now_;
            facts_.clear();
            for (const auto& [word, original] : arriving_[block].value_or(Copies()))
                facts_[word].copy = {original, now_};
            arriving_[block].reset();
            for (u32 at = needed_.start(block); at < needed_.start(block + 1); ++at) simplify(routine_.ops[at]);
            for (const u32 next : needed_.successors(block)) {
                if (next > block) pass_on(next);
            }
        }
    }

private:
    /// An operand as it was at some time. It says nothing once that operand has been written again.
    struct Earlier {
        Ref ref;
        u32 time = 0;
    };
    /// What is known of a register's value.
    struct Facts {
        Earlier copy;
        std::array<Earlier, 2> words;  ///< of a parameter's row
        Scaled scaled;
        u32 scaled_time = 0;
    };
    using Copies = std::map<u32, Ref>;

    bool is_unchanged(Ref ref, u32 time) const {
        return !ref || ref.bank != Bank::Frame || written_at_[ref.word] < time;
    }
    Ref still(const Earlier& earlier) const { return is_unchanged(earlier.ref, earlier.time) ? earlier.ref : Ref(); }

    const Scaled* scaled_in(Ref ref) const {
        const Facts* const facts = find_register(facts_, ref);
        if (facts == nullptr || !facts->scaled.index) return nullptr;
        const Scaled& scaled = facts->scaled;
        const auto holds = [&](Ref part) { return is_unchanged(part, facts->scaled_time); };
        return holds(scaled.base) && holds(scaled.index.row) && holds(scaled.outer.row) ? &scaled : nullptr;
    }

    /// A later basic block knows of the copies that hold on every way to it.
    void pass_on(u32 next) {
        Copies copies;
        for (const auto& [word, facts] : facts_) {
            const Ref original = still(facts.copy);
            if (original && std::ranges::binary_search(needed_.at_start(next), word)) copies[word] = original;
        }
        if (const std::optional<Copies>& others = arriving_[next]) {
            std::erase_if(copies, [&others](const auto& copy) {
                const auto other = others->find(copy.first);
                return other == others->end() || other->second != copy.second;
            });
        }
        arriving_[next] = std::move(copies);
    }

    /// Makes the op read the originals of copies. Only a guard is sure to heed a negation.
    void look_through_copies(Op& op) const {
        for_each_source(op, [&](Ref& ref) {
            const Ref* const fixed = find_register(fixed_, ref);
            const Facts* const facts = find_register(facts_, ref);
            const Ref original = fixed != nullptr ? *fixed : facts != nullptr ? still(facts->copy) : Ref();
            if (!original || (original.negated && &ref != &op.guard)) return;
            ref = {original.word, original.bank, ref.width, ref.negated != original.negated};
        });
    }

    /// A number that was passed to an inlined call comes straight from where it was.
    void look_through_slot(Op& op) const {
        const Facts* const slot = op.run == load_word_from_slot ? find_register(facts_, op.from[0]) : nullptr;
        if (const Ref word = slot != nullptr ? still(slot->words[op.offset / 4]) : Ref()) op = as_copy(op, word);
    }

    /// Leaves an op whose operands are the same all through a launch to the prologue.
    void hoist(Op& op) {
        bool constant = !op.to[1] && !op.to[2] && !op.to[3];
        for_each_source(op, [&](Ref ref) { constant &= same_for_launch(code_, ref); });
        if (!constant || is_plain_copy(op)) return;
        const Ref result = add_constant_row(code_, op.to[0].width);
        code_.prologue.emplace_back(op).to[0] = result;
        op = as_copy(op, result);
    }

    /// The op's result, if that is a scaled index.
    std::optional<Scaled> as_scaled(const Op& op) const {
        if (op.formula == nullptr || op.to[0].width != Width::Wide || op.to[1]) return std::nullopt;
        const std::string name = op.source->spelling();
        const auto& operands = op.source->operands;
        const bool has_number = operands.size() == 3 && operands[2].kind == ptx::Operand::Kind::Integer;
        const u64 number = has_number ? static_cast<u64>(operands[2].value) : 0;
        const u64 factor = name != "shl.b64" ? number : has_number && number < 32 ? u64{1} << number : 0;
        const auto times_factor = [factor](ScaledIndex index) -> std::optional<Scaled> {
            if (factor == 0 || factor >= u64{1} << 31 || factor * index.stride >= u64{1} << 31) return std::nullopt;
            index.stride *= static_cast<u32>(factor);
            return Scaled{{}, index};
        };
        if (op.from[0].width == Width::Narrow) {
            const ScaledIndex index = {op.from[0], 1, name.ends_with("s32")};
            if (name == "cvt.s64.s32" || name == "cvt.u64.u32") return Scaled{{}, index};
            if (name == "mul.wide.s32" || name == "mul.wide.u32") return times_factor(index);
        }
        for (const int side : {1, 0}) {
            const Scaled* const part = scaled_in(op.from[side]);
            if (part == nullptr || part->base) continue;
            if ((name == "add.s64" || name == "add.u64") && op.from[1 - side].width == Width::Wide)
                return Scaled{op.from[1 - side], part->index};
            if (name == "shl.b64" || name == "mul.lo.s64") return times_factor(part->index);
        }
        return std::nullopt;
    }

    /// Takes the base apart too, if that is a row of an array whose place is fixed.
    Scaled with_outer_index(const Scaled& scaled) const {
        const Scaled* const row = scaled_in(scaled.base);
        const bool is_fixed = row != nullptr && row->base.bank == Bank::Constants && !row->outer;
        return is_fixed ? Scaled{row->base, scaled.index, row->index} : scaled;
    }

    /// What is known of the result of an op that only calculates.
    Facts facts_after(Op& op) const {
        Facts facts;
        if (const std::optional<Scaled> scaled = as_scaled(op)) {
            facts = {.scaled = with_outer_index(*scaled), .scaled_time = now_};
            if (!scaled->base || !scaled->is_simple()) return facts;
            op.run = scaled_add_handler(mode_);
            op.from = {};
            op.scaled = *scaled;
        } else if (op.run == store_word_in_slot) {
            if (const Facts* const before = find_register(facts_, op.from[1])) facts.words = before->words;
            facts.words[op.offset / 4] = {op.from[0], now_};
        } else if (is_plain_copy(op)) {
            facts.copy = {op.from[0], now_};
        } else if (op.to[0].width == Width::Bit && op.from[0].width == Width::Bit && op.source != nullptr &&
                   op.source->spelling() == "not.pred") {
            facts.copy = {op.from[0], now_};
            facts.copy.ref.negated = !op.from[0].negated;
        }
        return facts;
    }

    void simplify(Op& op) {
        ++now_;
        look_through_copies(op);
        const Scaled* const address = accesses_row(code_, op) ? scaled_in(op.address) : nullptr;
        if (address != nullptr && can_access(*address, op.type)) op.scaled = *address;
        const bool calculates = only_calculates(op) && !op.guard && op.to[0];
        if (calculates) look_through_slot(op);
        if (calculates) hoist(op);
        const Facts facts = calculates ? facts_after(op) : Facts();
        for_each_written(routine_, op, [this](Ref ref) {
            written_at_[ref.word] = now_;
            facts_.erase(ref.word);
        });
        if (!calculates) return;
        facts_[op.to[0].word] = facts;
        // No op writes the other banks.
        const Ref original = facts.copy.ref;
        if (original && original.bank != Bank::Frame && !varies_[op.to[0].word]) fixed_[op.to[0].word] = original;
    }

    DecodedKernel& code_;
    Routine& routine_;
    DecodeMode mode_;
    NeededRegisters needed_;
    u32 now_ = 0;
    // By word of the frame.
    std::vector<bool> varies_;  ///< the register may be read with more than one value in a call
    std::vector<u32> written_at_;
    Copies fixed_;                ///< the original of a copy, everywhere
    std::map<u32, Facts> facts_;  ///< at this op

    std::vector<std::optional<Copies>> arriving_;  ///< by basic block
};

}  // namespace

void propagate_values(DecodedKernel& code, Routine& routine, DecodeMode mode) { Propagator(code, routine, mode).run(); }

}  // namespace gridlens::sim
