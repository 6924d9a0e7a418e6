#include "gpu/sim/replay/access_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ranges>

namespace gridlens::sim {

void AccessLog::add(const WarpAccess& access, u32 lane, const Array& array) {
    if (!has_lane(access.lanes(), lane)) return;
    const u32 size = element_bytes(array, access);
    const i64 offset = access.offsets[lane];
    for_each_covered(offset, access.bytes, size, [&](i64 index, u32 begin, u32 end) {
        Part part = {begin, end - begin};
        const bool blocked = !has_lane(access.done, lane);
        if (!blocked)
            std::memcpy(part.value.data(), access.values + i64{lane} * access.bytes + index * size + begin - offset,
                        part.bytes);

        const auto lacks_part = [&](const LoggedAccess& entry) {
            return entry.array == access.array && entry.index == index && entry.operation == access.operation &&
                   entry.blocked == blocked && std::ranges::none_of(entry.parts, [&part](const Part& other) {
                       return other.begin < part.begin + part.bytes && part.begin < other.begin + other.bytes;
                   });
        };
        // The loads and stores of a copy may alternate.
        const auto recent = entries_ | std::views::reverse | std::views::take(4);
        if (const auto entry = std::ranges::find_if(recent, lacks_part); entry != recent.end()) {
            entry->parts.push_back(part);
        } else if (entries_.size() < most_kept) {
            entries_.push_back(
                {access.array, access.line, access.operation, index, has_lane(access.outside, lane), blocked, {part}});
        } else {
            ++left_out_;
        }
    });
}

std::string AccessLog::value_of(const LoggedAccess& entry, const ValueType& type) {
    std::vector<std::byte> bytes(type.bytes), known(type.bytes);
    for (const Part& part : entry.parts) {
        std::memcpy(&bytes[part.begin], part.value.data(), part.bytes);
        std::memset(&known[part.begin], 1, part.bytes);
    }
    ValueType touched = type;
    std::erase_if(touched.scalars, [&known](const Scalar& scalar) {
        return std::memchr(&known[scalar.offset], 0, scalar.bytes) != nullptr;
    });
    if (touched.scalars.empty()) {
        u64 bits = 0;
        std::memcpy(&bits, entry.parts[0].value.data(), sizeof bits);
        return fmt::format("{:#x}", bits);
    }
    if (touched.scalars.size() == type.scalars.size()) return value_text(type, bytes);
    std::string text;
    for (const Scalar& scalar : touched.scalars) {
        std::string number =
            value_text(scalar_type("", scalar.kind, scalar.bytes), std::span(bytes).subspan(scalar.offset));
        if (touched.scalars.size() == 1) return number;
        text += fmt::format("{}{} = {}", text.empty() ? "{" : ", ", scalar.path, number);
    }
    return text + "}";
}

std::vector<Access> AccessLog::described(std::span<const Array> arrays) const {
    std::vector<Access> accesses;
    for (const LoggedAccess& entry : entries_) {
        const Array& array = arrays[entry.array];
        accesses.push_back({entry.operation, array.space, array.buffer, array.name, entry.index, entry.outside,
                            entry.line, entry.blocked ? "" : value_of(entry, array.type)});
    }
    return accesses;
}

}  // namespace gridlens::sim
