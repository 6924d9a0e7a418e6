// The passes that go back through a routine: they take out what is not needed, and then give each value its row.
#include <algorithm>
#include <utility>

#include "gpu/sim/fast/needed_registers.h"
#include "gpu/sim/fast/passes.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// How far back merge_copy() looks.
constexpr std::size_t furthest_merge = 32;

bool is_register(Ref ref, Ref wanted) { return ref && ref.bank == Bank::Frame && ref.word == wanted.word; }

/// `ops` end with a copy whose original is not needed after it. If possible, the op that wrote the original writes the
/// copy's register instead.
void merge_copy(std::span<Op> ops) {
    const Ref to = ops.back().to[0], from = ops.back().from[0];
    const std::size_t first = ops.size() - std::min(ops.size(), furthest_merge);
    for (std::size_t at = ops.size() - 1; at-- > first;) {
        Op& op = ops[at];
        bool in_the_way = false;
        for (const Ref& ref : op.to)
            in_the_way |= is_register(ref, to) || (is_register(ref, from) && &ref != op.to.data());
        if (in_the_way) return;
        if (!is_register(op.to[0], from)) {
            for_each_source(op, [&](Ref ref) { in_the_way |= is_register(ref, to); });
            if (in_the_way) return;
            continue;
        }
        if (op.guard) return;
        op.to[0].word = to.word;
        for (Op& later : ops.subspan(at + 1)) {
            for_each_source(later, [&](Ref& ref) { ref.word = is_register(ref, from) ? to.word : ref.word; });
        }
        ops.back() = emptied(ops.back());
        return;
    }
}

class RegisterPacker {
public:
    explicit RegisterPacker(Routine& routine) : routine_(routine), needed_(routine), places_(routine.words, nowhere) {}

    void run() {
        std::erase_if(routine_.cleared,
                      [this](Ref ref) { return !std::ranges::binary_search(needed_.at_start(0), ref.word); });
        const std::vector<bool> lasting = find_lasting();
        place_slots(routine_.parameters);
        place_slots(routine_.results);
        for (CallSite& call : routine_.calls) {
            place_slots(call.arguments);
            place_slots(call.results);
        }
        for (u32 at = needed_.start(needed_.blocks()); at-- > 0;) place_operands(routine_.ops[at], lasting);
        for (Ref& ref : routine_.cleared) place_for_good(ref);
        for (std::vector<CarriedRegister>& loop : routine_.carried) {
            for (CarriedRegister& carried : loop) place_for_good(carried.ref);
        }
        routine_.words = words_;
    }

private:
    static constexpr u32 nowhere = ~0U;

    /// By word: whether lanes may have a value in the register while other lanes run.
    std::vector<bool> find_lasting() const {
        std::vector<bool> lasting = passed_registers(routine_);
        const auto add = [&lasting](Ref ref) {
            if (ref.bank == Bank::Frame) lasting[ref.word] = true;
        };
        for (u32 block = 0; block < needed_.blocks(); ++block) {
            for (const u32 word : needed_.at_start(block)) lasting[word] = true;
        }
        for (const Op& op : routine_.ops) {
            const bool may_wait = op.flow != Flow::Next && op.flow != Flow::Branch;
            if (may_wait) for_each_source(op, add);
            if (may_wait || op.guard) for_each_result(op, add);
            for (const CarriedRegister& carried : routine_.carried_by(op)) add(carried.ref);
        }
        return lasting;
    }

    u32 new_words(Width width) {
        // Predicates share a row, to keep the others aligned.
        if (width == Width::Bit && next_predicate_ % narrow_words != 0) return next_predicate_++;
        if (width == Width::Bit) next_predicate_ = words_ + 1;
        return std::exchange(words_, words_ + (width == Width::Wide ? wide_words : narrow_words));
    }

    void place_for_good(Ref& ref) {
        u32& place = places_[ref.word];
        if (place == nowhere) place = new_words(ref.width);
        ref.word = place;
    }

    void place_slots(std::span<ParameterSlot> slots) {
        for (ParameterSlot& slot : slots) {
            for_each_row({&slot, 1}, [this](Ref row) { place_for_good(row); });
            slot.word = places_[slot.word];
        }
    }

    std::vector<u32>& free_rows(Width width) { return width == Width::Wide ? free_wide_ : free_narrow_; }

    void place_for_now(Ref& ref) {
        std::vector<u32>& rows = free_rows(ref.width);
        if (places_[ref.word] == nowhere && !rows.empty()) {
            places_[ref.word] = rows.back();
            rows.pop_back();
        }
        place_for_good(ref);
    }

    /// Ops come last first, so a row is free from the op that writes it on.
    void place_operands(Op& op, const std::vector<bool>& lasting) {
        const auto is_brief = [&lasting](Ref ref) { return ref.width != Width::Bit && !lasting[ref.word]; };
        const std::array<Ref, 4> results = op.to;
        for (Ref& ref : op.to) {
            if (!ref) continue;
            ref.scratch = is_brief(ref);
            ref.scratch ? place_for_now(ref) : place_for_good(ref);
        }
        std::vector<Ref> freed;
        for (const Ref ref : results) {
            if (ref && is_brief(ref) && places_[ref.word] != nowhere)
                freed.push_back({std::exchange(places_[ref.word], nowhere), Bank::Frame, ref.width});
        }
        for_each_source(op, [&](Ref& ref) {
            if (ref.bank == Bank::Frame) is_brief(ref) ? place_for_now(ref) : place_for_good(ref);
        });
        for (const Ref row : freed) free_rows(row.width).push_back(row.word);
    }

    Routine& routine_;
    NeededRegisters needed_;
    std::vector<u32> places_;  ///< by a register's old word: its new one
    std::vector<u32> free_narrow_, free_wide_;
    u32 words_ = 0, next_predicate_ = 0;
};

}  // namespace

void remove_dead_ops(Routine& routine) {
    NeededRegisters needed(routine);
    for (u32 block = 0; block < needed.blocks(); ++block) {
        const std::span ops =
            std::span(routine.ops).subspan(needed.start(block), needed.start(block + 1) - needed.start(block));
        // The first walk leaves only ops that are needed, so that no other is in the way of the second.
        for (const bool merges : {false, true}) {
            needed.go_to_end(block);
            for (std::size_t at = ops.size(); at-- > 0;) {
                Op& op = ops[at];
                if (op.flow == Flow::Collective && !needed.has(op.to[1])) op.to[1] = {};
                const Ref from = op.from[0];
                if (merges && is_plain_copy(op) && !op.guard && from.bank == Bank::Frame && !from.negated &&
                    !needed.has(from))
                    merge_copy(ops.first(at + 1));
                if (!needed.step_back(op)) op = emptied(op);
            }
        }
    }
}

void pack_registers(Routine& routine) { RegisterPacker(routine).run(); }

}  // namespace gridlens::sim
