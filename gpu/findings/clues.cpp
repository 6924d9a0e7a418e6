#include "gpu/findings/clues.h"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "gpu/base/text.h"

namespace gridlens::findings {
namespace {

/// The 32-bit words of the arguments that are no pointers, in order. The halves of a 64-bit number count apart, which
/// is right for any size.
std::vector<u64> argument_words(const Launch& launch) {
    std::vector<u64> words;
    for (const Argument& argument : launch.arguments) {
        for (std::size_t at = 0; !argument.buffer && at + sizeof(u32) <= argument.bytes.size(); at += sizeof(u32)) {
            u32 word = 0;
            std::memcpy(&word, &argument.bytes[at], sizeof word);
            if (word != 0) words.push_back(word);
        }
    }
    return words;
}

bool names_room(const std::string& name) {
    constexpr std::array words = {"lead", "pitch", "stride", "cap", "max", "pad", "alloc"};
    return name.starts_with("ld") ||
           std::ranges::any_of(words, [&name](const char* word) { return name.find(word) != std::string::npos; });
}

}  // namespace

i64 Clues::global_index(u64 thread, int axis) const {
    const ThreadPlace place = place_of(thread, shape());
    return i64{place.block[axis]} * shape().block[axis] + place.thread[axis];
}

bool Clues::is_argument(u64 value) const { return std::ranges::count(argument_words(launch), value) != 0; }

std::set<u64> Clues::told_sizes(u32 inputs) const {
    std::set<u64> sizes;
    for (const auto& [bound, compared] : dependence().bounds) {
        if ((compared & inputs) != 0) sizes.insert(bound);
    }
    std::ranges::copy(argument_words(launch), std::inserter(sizes, sizes.end()));
    return sizes;
}

bool Clues::is_room(u64 value) const {
    const auto source = job.program->debug.functions.find(launch.entry);
    if (source == job.program->debug.functions.end()) return false;
    for (std::size_t at = 0; at < std::min(launch.arguments.size(), source->second.variables.size()); ++at) {
        const ptx::SourceVariable& parameter = source->second.variables[at];
        if (parameter.type.bytes != launch.arguments[at].bytes.size()) continue;
        for (const Scalar& scalar : parameter.type.scalars) {
            if (scalar_number(scalar, launch.arguments[at].bytes) == static_cast<double>(value) &&
                names_room(lowered(parameter.name + scalar.path)))
                return true;
        }
    }
    return false;
}

u64 Clues::row_width(const Buffer& buffer) const {
    if (buffer.shape.size() > 1) return buffer.shape.back();
    // Of two sizes that make up the buffer, the width is the one that the grid's x was made for.
    u64 width = 0;
    for (const u64 size : argument_words(launch)) {
        const bool fits = buffer.elements() % size == 0 && is_argument(buffer.elements() / size) &&
                          ceil_div(size, shape().block.x) == shape().grid.x;
        if (fits && width != 0 && width != size) return 0;
        if (fits) width = size;
    }
    return width;
}

const Fault* Clues::fault(FindingKind kind, const Fault& same_array) const {
    const auto found = std::ranges::find_if(summary.faults, [&](const Fault& any) {
        return any.kind == kind && any.space == same_array.space && any.buffer == same_array.buffer &&
               any.array == same_array.array;
    });
    return found == summary.faults.end() ? nullptr : &*found;
}

std::optional<u32> Clues::inputs_of_stores(u32 line) const {
    const std::map<u32, u32>& inputs = dependence().store_addresses;
    return inputs.contains(line) ? std::optional(inputs.at(line)) : std::nullopt;
}

const ptx::Dependence& Clues::dependence() const {
    static const ptx::Dependence on_everything = {~0U, ~0U, ~0U};
    return job.program ? ptx::dependence_of(job.program, launch.entry) : on_everything;
}

}  // namespace gridlens::findings
