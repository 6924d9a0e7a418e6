#include "gpu/flow/value_tracker.h"

#include <cstring>

#include "gpu/base/error.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::flow {
namespace {

using sim::TaintRule;

constexpr u64 all_bits = ~u64{0};
constexpr std::size_t most_packed = std::size_t{1} << 24;
constexpr u32 widest_access = 16;

const check::SetsByArray no_sets;

bool moves_bytes(TaintRule rule) {
    using enum TaintRule;
    return rule == Move || rule == MoveOne || rule == MoveTwo || rule == Unpack || rule == And || rule == Or ||
           rule == Bitwise;
}

bool is_about(const Fault& fault, const Array& array) {
    return fault.space == array.space && fault.array == array.name;
}

}  // namespace

ValueTracker::ValueTracker(const TrackedLaunch& launch, HistoryWriter& writer, sim::Debugger* debugger)
    : TaintTracker({launch.job, launch.job.launches[launch.launch], launch.memory, no_sets}, all_bits, debugger),
      launch_(launch),
      writer_(writer) {
    for (const u32 number : launch.arrays) {
        const Array& array = writer.history().arrays()[number];
        const bool has_race = std::ranges::any_of(launch.summary.faults, [&array](const Fault& fault) {
            return (fault.kind == FindingKind::ReadWriteRace || fault.kind == FindingKind::WriteRace) &&
                   fault.idiom == Idiom::None && is_about(fault, array);
        });
        arrays_.push_back(
            {number, array.type.bytes, array.name.empty() ? 0 : array.elements() * array.type.bytes, has_race});
    }
}

void ValueTracker::follow_only(Element element) {
    starts_on_read_ = false;
    const u64 size = arrays_[element.array].element_bytes, first = element.index * size;
    element_.resize(size);
    launch_.memory[element.array]->read(first, element_);
    const u32 number = arrays_[element.array].number;
    const Label label = writer_.add({.element = {number, element.index}, .phase = {launch_.number}}, 0, element_);
    for (u64 at = first; at < first + size; ++at) *writer_.memory(number).at(at) = label;
}

void ValueTracker::block_begins(u32 slot) {
    TaintTracker::block_begins(slot);
    blocks_.resize(std::max<std::size_t>(blocks_.size(), slot + 1));
    const u64 threads = executor().shape().warps_per_block() * warp_size;
    FollowedBlock& begun = blocks_[slot];
    begun.followed = !follows || follows(executor().blocks()[slot].warps[0].place.block);
    begun.barriers = 0;
    begun.interval = writer_.next_interval();
    begun.warp_syncs.assign(threads, 0);
    begun.stacks.resize(threads);
    begun.shared.clear();
    begun.shared.resize(executor().code().shared.size());
}

void ValueTracker::block_synced(u32 slot) {
    ++blocks_[slot].barriers;
    blocks_[slot].interval = writer_.next_interval();
    std::ranges::fill(blocks_[slot].warp_syncs, 0);
}

void ValueTracker::lanes_synced(const WarpPlace& warp, u32 lanes) {
    for (const u32 lane : EachLane(lanes)) ++blocks_[warp.slot].warp_syncs[warp.warp * warp_size + lane];
}

Phase ValueTracker::phase_of(u32 lane) const {
    return {launch_.number, block().barriers, block().warp_syncs[rank_in_block(lane)]};
}

Accessor ValueTracker::accessor(u32 lane) const {
    const WarpPlace& warp = context().warp.place;
    return {thread(lane), warp.block, warp.warp, phase_of(lane), op().formula != nullptr};
}

// Registers

Label ValueTracker::merge(Label first, Label second) {
    first = flat(first);
    second = flat(second);
    return first == second ? first : writer_.merge(first, second);
}

Label ValueTracker::flatten(Label packed) {
    Label all = 0;
    for (const Label label : RegisterLabels(packed_[packed - packed_flag])) all = merged(all, label);
    return all;
}

ValueTracker::RegisterLabels ValueTracker::labels_of(Taint taint) const {
    const bool is_packed = (taint.label & (union_flag | packed_flag)) == packed_flag;
    RegisterLabels labels{};
    for (u32 byte = 0; byte < labels.size(); ++byte) {
        if ((taint.bits >> 8 * byte & 0xff) != 0)
            labels[byte] = is_packed ? packed_[taint.label - packed_flag][byte] : taint.label;
    }
    return labels;
}

sim::Taint ValueTracker::taint_from(const RegisterLabels& labels) {
    Taint taint;
    bool alike = true;
    for (u32 byte = 0; byte < labels.size(); ++byte) {
        if (labels[byte] == 0) continue;
        alike &= taint.label == 0 || taint.label == labels[byte];
        taint = {taint.bits | u64{0xff} << 8 * byte, labels[byte]};
    }
    if (alike) return taint;
    if (packed_.size() == most_packed)
        throw Unsupported("Too many registers hold parts of several values to follow them all. Try a smaller size.");
    packed_.push_back(labels);
    return {taint.bits, packed_flag + static_cast<Label>(packed_.size() - 1)};
}

/// A condition is not computed into the value that it chooses. It is when it becomes a number, as in `n += a > b`; and
/// a library function's result comes from all its arguments.
void ValueTracker::select(u32 lane) {
    const sim::Op& choice = op();
    const Taint chosen = taint_of(choice.from[context().get(choice.from[2], lane) != 0 ? 0 : 1], lane);
    const Taint condition = taint_of(choice.from[2], lane);
    const bool of_constants =
        choice.from[0].bank == sim::Bank::Constants && choice.from[1].bank == sim::Bank::Constants;
    const bool counts = condition && (of_constants || context().frame->routine->is_library);
    set_taint(choice.to[0], lane, counts ? Taint{all_bits, merged(flat(chosen.label), condition.label)} : chosen);
}

/// Follows each value's bytes by themselves, so that the fields of a struct or the channels of a pixel stay apart.
void ValueTracker::move_bytes(TaintRule rule, u32 lane) {
    const sim::Op& move = op();
    std::array<Taint, 4> sources;
    for (u32 at = 0; at < sources.size(); ++at) sources[at] = taint_of(move.from[at], lane);
    // Only a constant mask hides bits. A value that happens to be zero hides none.
    const bool has_mask = move.from[0].bank == sim::Bank::Constants || move.from[1].bank == sim::Bank::Constants;
    if ((rule == TaintRule::And || rule == TaintRule::Or) && !has_mask) rule = TaintRule::Bitwise;
    std::array<RegisterLabels, 4> results{};
    for (u32 at = 0; at < sources.size(); ++at) {
        const RegisterLabels labels = sources[at] ? labels_of(sources[at]) : RegisterLabels();
        for (u32 byte = 0; sources[at] && byte < labels.size();) {
            const Label label = labels[byte];
            std::array<Taint, 4> alone{};
            for (; byte < labels.size() && labels[byte] == label; ++byte) alone[at].bits |= u64{0xff} << 8 * byte;
            if (label == 0) continue;
            alone[at].bits &= sources[at].bits;
            const std::array<u64, 4> bits = tainted_results(rule, move, context(), lane, alone);
            for (u32 to = 0; to < results.size() && move.to[to]; ++to) {
                Label old = 0, joined = label;
                for (u32 part = 0; part < results[to].size(); ++part) {
                    if ((bits[to] >> 8 * part & 0xff) == 0) continue;
                    if (results[to][part] != old) joined = merged(old = results[to][part], label);
                    results[to][part] = joined;
                }
            }
        }
    }
    for (u32 to = 0; to < results.size(); ++to) {
        if (move.to[to]) set_taint(move.to[to], lane, taint_from(results[to]));
    }
}

/// Gives the lanes' results all the values of their sources.
void ValueTracker::join_sources(u32 tainted) {
    const sim::Op& calculation = op();
    sim::Row<Label> labels{};
    for (const Ref ref : calculation.from) {
        const u32 own = tainted_lanes(ref) & tainted;
        if (own == 0) continue;
        const sim::Row<Taint>& row = row_of_taints(ref);
        for (const u32 lane : EachLane(own)) {
            const Label label = flat(row[lane].label);
            labels[lane] = labels[lane] == 0 || labels[lane] == label ? label : writer_.merge(labels[lane], label);
        }
    }
    for (const Ref ref : calculation.to) {
        if (!ref) continue;
        sim::Row<Taint>& row = row_to_fill(ref, tainted);
        for (const u32 lane : EachLane(tainted)) row[lane] = {bits_in(ref), labels[lane]};
    }
}

void ValueTracker::calculate(TaintRule rule) {
    const sim::Op& calculation = op();
    u32 tainted = 0;
    for (const Ref ref : calculation.from) tainted |= tainted_lanes(ref) & lanes();
    if (tainted == 0) {
        // Most ops work on indices alone.
    } else if (rule == TaintRule::Copy && calculation.to[0].width == calculation.from[0].width) {
        sim::Row<Taint>& to = row_to_fill(calculation.to[0], tainted);
        const sim::Row<Taint>& from = row_of_taints(calculation.from[0]);
        for (const u32 lane : EachLane(tainted)) to[lane] = from[lane];
    } else if (rule == TaintRule::Copy) {
        for (const u32 lane : EachLane(tainted))
            set_taint(calculation.to[0], lane, taint_of(calculation.from[0], lane));
    } else if (rule == TaintRule::Select) {
        for (const u32 lane : EachLane(tainted)) select(lane);
    } else if (moves_bytes(rule)) {
        for (const u32 lane : EachLane(tainted)) move_bytes(rule, lane);
    } else {
        join_sources(tainted);
    }
    for (const Ref ref : calculation.to) clean(ref, lanes() & ~tainted);
}

/// The number of the lane to read from is an index, and so no source.
void ValueTracker::shuffle() {
    for (const u32 lane : EachLane(lanes())) {
        const sim::ShuffleSource source = shuffle_source(op(), context(), lane);
        const auto value = source.takes_part ? std::optional(brought()[source.lane]) : std::nullopt;
        set_taint(op().to[0], lane, shuffled(lane, source.lane, value));
    }
}

// Memory

void ValueTracker::entered() {
    const sim::CallFrame& frame = *context().frame;
    for (const u32 lane : EachLane(frame.local_start == frame.local_end ? 0 : lanes())) {
        ByteLabels& stack = block().stacks[rank_in_block(lane)];
        for (u64 at = frame.local_start; at < std::min<u64>(frame.local_end, stack.end()); ++at) *stack.at(at) = 0;
    }
}

/// An index into one of the user's arrays is no source. A library's own tables are its way to calculate.
void ValueTracker::addressed(u32 lane, const Place& place, Label label) {
    if (!holds_values(place)) TaintTracker::addressed(lane, place, flat(label));
}

ByteLabels& ValueTracker::labels_in(u32 lane, u32 array) {
    const sim::ArrayTable& table = executor().arrays();
    if (array < table.first_shared()) return writer_.memory(arrays_[array].number);
    if (array < table.first_local()) return block().shared[array - table.first_shared()];
    return array == table.special(sim::SpecialArray::Stack) ? block().stacks[rank_in_block(lane)] : parameters_;
}

bool ValueTracker::starts_unset(u32 array, u32 index) const {
    const Array& described = executor().arrays()[array];
    if (described.space == MemorySpace::Shared) return true;
    if (!described.buffer) return false;
    if (!launch_.written_elsewhere[array]) return !launch_.job.buffers[array].is_set(index);
    return std::ranges::any_of(launch_.summary.faults, [&](const Fault& fault) {
        return fault.kind == FindingKind::UninitializedRead && is_about(fault, described) &&
               std::ranges::binary_search(fault.evidence.unset.indices, index);
    });
}

/// The op is yet to run, so what its earlier lanes store is in the history and not in memory.
std::vector<std::byte>& ValueTracker::element_bytes(u32 lane, u32 array, u32 index) {
    const u64 size = arrays_[array].element_bytes, first = index * size;
    const u32 first_shared = executor().arrays().first_shared();
    const std::byte* const start = array < first_shared ? memory().segments[array].use(first, size, false)
                                                        : context().block.shared[array - first_shared].data();
    element_.assign(start + first, start + first + size);
    const ByteLabels& labels = labels_in(lane, array);
    for (u64 at = 0; at < size && op().formula != nullptr; ++at) {
        if (const Label label = labels.label(first + at); label != 0)
            element_[at] = writer_.history().bytes(label - 1)[at];
    }
    return element_;
}

void ValueTracker::add_start(u32 lane, u32 array, u32 index) {
    Value value = {{arrays_[array].number, index}, thread(lane), line(), phase_of(lane), Origin::Start};
    value.unset = starts_unset(array, index);
    const Label start = writer_.add(value, 0, element_bytes(lane, array, index));
    ByteLabels& labels = labels_in(lane, array);
    const u64 size = arrays_[array].element_bytes;
    for (u64 at = index * size; at < (index + u64{1}) * size; ++at) {
        if (Label& label = *labels.at(at); label == 0) label = start;
    }
}

/// Gives the labels of the place's bytes.
const Label* ValueTracker::read(u32 lane, const Place& place) {
    static constexpr std::array<Label, widest_access> none{};
    ByteLabels& in_array = labels_in(lane, place.array);
    const bool makes_starts = starts_on_read_ && holds_values(place);
    if (!block().followed || (!makes_starts && in_array.find(place.offset) == nullptr)) return none.data();
    const Label* const labels = in_array.at(place.offset);
    if (!holds_values(place)) return labels;
    const FollowedArray& array = arrays_[place.array];
    const u64 bytes = std::min<u64>(place.bytes, array.value_bytes - place.offset);
    for (u32 at = 0; at < bytes; ++at) {
        if (at != 0 && labels[at] != 0 && labels[at] == labels[at - 1]) continue;
        if (labels[at] == 0 && makes_starts)
            add_start(lane, place.array, static_cast<u32>((place.offset + at) / array.element_bytes));
        if (labels[at] == 0) continue;
        if (writer_.is_first_read(labels[at] - 1, block().interval))
            writer_.note_read({labels[at] - 1, thread(lane), phase_of(lane)});
        if (array.has_race) writer_.check_read(labels[at] - 1, accessor(lane));
    }
    return labels;
}

void ValueTracker::write(u32 lane, const Place& place, const Label* labels, const std::byte* bytes) {
    ByteLabels& in_array = labels_in(lane, place.array);
    const bool has_labels = std::any_of(labels, labels + place.bytes, [](Label label) { return label != 0; });
    const bool makes_values = holds_values(place) && block().followed && (starts_on_read_ || has_labels);
    if (!makes_values && !has_labels && in_array.find(place.offset) == nullptr) return;
    Label* const held = in_array.at(place.offset);
    u32 done = 0;
    while (makes_values && done < place.bytes && holds_values({place.array, place.offset + done})) {
        const FollowedArray& array = arrays_[place.array];
        const auto index = static_cast<u32>((place.offset + done) / array.element_bytes);
        const auto inside = static_cast<u32>((place.offset + done) % array.element_bytes);
        const u32 count = std::min(array.element_bytes - inside, place.bytes - done);
        Label operands = 0;
        for (u32 at = done; at < done + count; ++at) {
            if (at == done || labels[at] != labels[at - 1]) operands = merged(operands, labels[at]);
        }
        std::vector<std::byte>& element = element_bytes(lane, place.array, index);
        std::memcpy(element.data() + inside, bytes + done, count);
        const Origin origin = op().formula != nullptr ? Origin::Atomic : Origin::Store;
        Value value = {{array.number, index}, thread(lane), line(),
                       phase_of(lane),        origin,       count < array.element_bytes};
        value.time = time();
        const Label label = writer_.add(value, operands, element);
        const auto old = held[done] != 0 ? std::optional(held[done] - 1) : std::nullopt;
        if (array.has_race) writer_.check_write(old, label - 1, accessor(lane));
        std::fill_n(held + done, count, label);
        done += count;
    }
    std::copy(labels + done, labels + place.bytes, held + done);
}

/// The taint of a register that the op fills from bytes with these labels.
sim::Taint ValueTracker::loaded_part(const Label* labels) {
    const sim::Type type = op().type;
    if (std::equal(labels + 1, labels + type.bytes, labels))
        return {labels[0] != 0 ? extended(type, all_bits) : 0, labels[0]};
    RegisterLabels bytes{};
    bytes.fill(type.is_signed() ? labels[type.bytes - 1] : 0);
    std::copy_n(labels, type.bytes, bytes.begin());
    return taint_from(bytes);
}

void ValueTracker::load_parts(u32 lane, const Place& place) {
    const Label* const labels = read(lane, place);
    for (std::size_t part = 0; part < op().count; ++part)
        set_taint(op().to[part], lane, loaded_part(labels + part * op().type.bytes));
}

void ValueTracker::store_parts(u32 lane, const Place& place) {
    std::array<Label, widest_access> labels{};
    std::array<std::byte, widest_access> bytes{};
    const std::size_t size = op().type.bytes;
    for (std::size_t part = 0; part < op().count; ++part) {
        Taint taint = taint_of(op().from[part], lane);
        if (steered(lane) != 0) taint = {all_bits, merged(flat(taint.label), steered(lane))};
        std::copy_n(labels_of(taint).begin(), size, &labels[part * size]);
        const u64 bits = context().get(op().from[part], lane);
        std::memcpy(&bytes[part * size], &bits, size);
    }
    write(lane, place, labels.data(), bytes.data());
}

void ValueTracker::update(u32 lane, const Place& place) {
    const sim::Op& atomic = op();
    const Taint old = loaded_part(read(lane, place));
    // An atomic may cover a part of an element, or several elements.
    std::array<std::byte, sizeof(u64)> bytes{};
    for (u32 at = 0; at < place.bytes && holds_values({place.array, place.offset + at}); ++at) {
        const u64 offset = place.offset + at, size = arrays_[place.array].element_bytes;
        if (at == 0 || offset % size == 0) element_bytes(lane, place.array, static_cast<u32>(offset / size));
        bytes[at] = element_[offset % size];
    }
    const auto before = std::bit_cast<u64>(bytes);
    const u64 operand = context().get(atomic.from[0], lane);
    bytes = std::bit_cast<decltype(bytes)>(
        atomic.formula(atomic, {before, operand, context().get(atomic.from[1], lane)}).first);
    const bool swaps = static_cast<bool>(atomic.from[1]);
    const Label brings = flat(taint_of(atomic.from[swaps ? 1 : 0], lane).label);
    set_taint(atomic.to[0], lane, old);
    // Where only one element is followed, the history lacks the values that say whether the swap takes place.
    const bool is_known = starts_on_read_ && holds_values(place);
    if (swaps && is_known && bits_of(atomic.type, before ^ operand) != 0) return;
    RegisterLabels labels{};
    labels.fill((swaps && is_known) || atomic.source->has("exch") ? brings : merged(flat(old.label), brings));
    write(lane, place, labels.data(), bytes.data());
}

/// The common load: whole elements of one array, which hold values that the block has read since its latest barrier.
/// Gives the lanes that it has served.
u32 ValueTracker::load_known_values() {
    const sim::Op& load = op();
    if (load.count != 1 || lanes() == 0 || tainted_lanes(load.address) != 0 || !load.to[0] || !is_followed()) return 0;
    const auto address_of = [&](u32 lane) {
        return sim::to_generic(load.space, context().get(load.address, lane) + load.offset);
    };
    const sim::ArrayRange range = executor().arrays().range_at(address_of(first_lane(lanes())));
    if (range.bytes == 0) return 0;
    const FollowedArray& array = arrays_[range.array];
    const u64 size = load.type.bytes;
    if (array.element_bytes != size || array.has_race) return 0;
    const ByteLabels& in_array = labels_in(0, range.array);
    const u32 interval = block().interval;
    const u64 bits = extended(load.type, all_bits) & bits_in(load.to[0]);
    sim::Row<Label> found;
    u32 served = 0;
    for (const u32 lane : EachLane(lanes())) {
        const u64 offset = address_of(lane) - range.origin;
        const Label* const labels =
            offset < array.value_bytes && (offset & (size - 1)) == 0 ? in_array.find(offset) : nullptr;
        if (labels == nullptr || labels[0] == 0 || !writer_.was_read(labels[0] - 1, interval)) continue;
        if (!std::all_of(labels + 1, labels + size, [labels](Label label) { return label == labels[0]; })) continue;
        found[lane] = labels[0];
        served |= 1U << lane;
    }
    sim::Row<Taint>& row = row_to_fill(load.to[0], served);
    for (const u32 lane : EachLane(served)) row[lane] = {bits, found[lane]};
    return served;
}

void ValueTracker::access(TaintRule rule) {
    const sim::Op& access = op();
    bool stores_values = false;
    for (const u32 lane : EachLane(lanes() & ~(rule == TaintRule::Load ? load_known_values() : 0))) {
        const u64 address = sim::to_generic(access.space, context().get(access.address, lane) + access.offset);
        const Place place = place_of(address, access.type.bytes * access.count);
        if (const Taint taint = taint_of(access.address, lane)) addressed(lane, place, taint.label);
        if (!place.done) {
            for (const Ref ref : access.to) clean(ref, 1U << lane);
        } else if (rule == TaintRule::Load) {
            load_parts(lane, place);
        } else {
            rule == TaintRule::Store ? store_parts(lane, place) : update(lane, place);
            stores_values |= holds_values(place);
        }
    }
    if (stores_values && is_followed()) made_values();
}

}  // namespace gridlens::flow
