#include "gpu/flow/history_writer.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/base/text.h"
#include "gpu/sim/array_table.h"
#include "gpu/sim/decode/decode.h"

namespace gridlens::flow {
namespace {

constexpr u64 most_values = u64{1} << 23, most_unions = u64{1} << 25;

[[noreturn]] void refuse_size(u64 most, std::string_view what) {
    throw Unsupported(fmt::format(
        "Following these values takes more than {} {}, which is the limit. Try a smaller size.", grouped(most), what));
}

bool are_ordered(const Accessor& a, const Accessor& b) {
    if (a.thread == b.thread || a.phase.launch != b.phase.launch || (a.atomic && b.atomic)) return true;
    return a.block == b.block && (a.phase.barriers != b.phase.barriers || (a.warp == b.warp && a.phase != b.phase));
}

}  // namespace

std::vector<Array> followed_arrays(const Job& job, const Launch& launch) {
    const sim::DecodedKernel& code = sim::decoded_kernel(job.program, launch.entry, sim::fastest_mode());
    const sim::ArrayTable table(job, code, launch.shape);
    std::vector<Array> arrays(table.begin(), table.begin() + table.first_local());
    for (u32 number = 0; number < arrays.size(); ++number) {
        Array& array = arrays[number];
        const bool is_tile = number >= table.first_shared() && code.tile_memory[number - table.first_shared()];
        if (!array.buffer && (is_tile || array.name.starts_with("__") || array.name.starts_with('$')))
            array.name.clear();
        if (array.type.bytes != 0) continue;
        array.type = scalar_type("unsigned char", ScalarKind::Unsigned, 1);
        array.extents = {array.bytes};
    }
    return arrays;
}

u32 HistoryWriter::add_array(Array array) {
    history_.arrays_.push_back(std::move(array));
    history_.memory_.emplace_back();
    return static_cast<u32>(history_.arrays_.size() - 1);
}

u32 HistoryWriter::find_or_add_array(const Array& array) {
    const auto found = std::ranges::find_if(history_.arrays_, [&array](const Array& other) {
        return other.name == array.name && other.space == array.space && other.type == array.type &&
               other.bytes == array.bytes;
    });
    return found != history_.arrays_.end() ? static_cast<u32>(found - history_.arrays_.begin()) : add_array(array);
}

bool HistoryWriter::is_unset(Label label) const {
    if (label < union_flag) return label != 0 && history_.values_[label - 1].unset;
    return has_unset_ && unset_unions_[label - union_flag];
}

Label HistoryWriter::add(Value value, Label operands, std::span<const std::byte> bytes) {
    if (history_.values_.size() == most_values) refuse_size(most_values, "values");
    if (history_.bytes_.size() > 64 * most_values) refuse_size(64 * most_values, "bytes");
    value.unset |= is_unset(operands);
    if (value.unset && !std::exchange(has_unset_, true)) unset_unions_.resize(history_.unions_.size());
    history_.values_.push_back(value);
    history_.operands_.push_back(operands);
    history_.offsets_.push_back(static_cast<u32>(history_.bytes_.size()));
    history_.bytes_.insert(history_.bytes_.end(), bytes.begin(), bytes.end());
    read_in_.push_back(0);
    return static_cast<Label>(history_.values_.size());
}

Label HistoryWriter::merge(Label first, Label second) {
    std::vector<std::array<Label, 2>>& unions = history_.unions_;
    const auto has_part = [&unions](Label whole, Label part) {
        return whole >= union_flag && (unions[whole - union_flag][0] == part || unions[whole - union_flag][1] == part);
    };
    if (has_part(first, second)) return first;
    if (has_part(second, first)) return second;
    if (unions.size() == most_unions) refuse_size(most_unions, "calculations");
    if (has_unset_) unset_unions_.push_back(is_unset(first) || is_unset(second));
    unions.push_back({first, second});
    return union_flag + static_cast<Label>(unions.size() - 1);
}

ValueId HistoryWriter::any_of(Label label) const {
    while (label >= union_flag) label = history_.unions_[label - union_flag][0];
    return label - 1;
}

bool HistoryWriter::wants_counters(Phase phase, std::optional<u32> line) const {
    const auto found = history_.counters_.find({phase, line.value_or(History::shuffle_line)});
    return found == history_.counters_.end() || !found->second.empty();
}

void HistoryWriter::note_counters(Phase phase, std::optional<u32> line, const Counters& counters) {
    Counters& kept =
        history_.counters_.try_emplace({phase, line.value_or(History::shuffle_line)}, counters).first->second;
    std::erase_if(kept, [&counters](const auto& counter) {
        const auto found = counters.find(counter.first);
        return found == counters.end() || found->second != counter.second;
    });
}

void HistoryWriter::check_read(ValueId value, const Accessor& reader) {
    auto& [writer, readers] = accessors_[value];
    if (writer && !are_ordered(*writer, reader)) history_.values_[value].raced = true;
    if (readers[0] && readers[0]->thread != reader.thread) readers[1] = readers[0];
    readers[0] = reader;
}

void HistoryWriter::check_write(std::optional<ValueId> old, ValueId value, const Accessor& writer) {
    accessors_[value].writer = writer;
    if (!old) return;
    const Accessors& earlier = accessors_[*old];
    const auto races = [&writer](const std::optional<Accessor>& other) {
        return other && !are_ordered(*other, writer);
    };
    if (races(earlier.writer)) history_.values_[*old].raced = true;
    if (races(earlier.writer) || std::ranges::any_of(earlier.readers, races)) history_.values_[value].raced = true;
}

}  // namespace gridlens::flow
