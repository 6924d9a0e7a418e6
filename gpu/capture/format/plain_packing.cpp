#include "gpu/capture/format/plain_packing.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace gridlens::capture {
namespace {

struct BadStream {};

void require_in_stream(bool holds) {
    if (!holds) throw BadStream();
}

u32 adler_checksum(std::string_view bytes) {
    constexpr u32 prime = 65521;
    constexpr std::size_t most_without_overflow = 5552;
    u32 sum = 1, sum_of_sums = 0;
    for (std::size_t at = 0; at < bytes.size(); at += most_without_overflow) {
        for (const char byte : bytes.substr(at, most_without_overflow)) sum_of_sums += sum += static_cast<u8>(byte);
        sum %= prime;
        sum_of_sums %= prime;
    }
    return sum_of_sums << 16 | sum;
}

class BitReader {
public:
    explicit BitReader(std::string_view bytes) : rest_(bytes) {}

    /// At most 16 bits, the lowest first.
    u32 bits(u32 count) {
        for (; held_count_ < count; held_count_ += 8) held_ |= u32{static_cast<u8>(take(1)[0])} << held_count_;
        const u32 value = held_ & ((1U << count) - 1);
        held_ >>= count;
        held_count_ -= count;
        return value;
    }

    void skip_to_byte() { held_ = held_count_ = 0; }

    std::string_view take(std::size_t count) {
        require_in_stream(count <= rest_.size());
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    bool at_end() const { return rest_.empty(); }

private:
    std::string_view rest_;
    u32 held_ = 0, held_count_ = 0;
};

/// A canonical Huffman code, given by the length of each symbol's code; 0 for a symbol without one.
class HuffmanCode {
public:
    explicit HuffmanCode(std::span<const u8> lengths) {
        for (u32 length = 1; length < counts_.size(); ++length) {
            for (u32 symbol = 0; symbol < lengths.size(); ++symbol) {
                if (lengths[symbol] != length) continue;
                symbols_.push_back(symbol);
                ++counts_[length];
            }
        }
    }

    u32 read(BitReader& in) const {
        u32 rank = 0, shorter = 0;  // among the codes of this length; how many codes are shorter
        for (const u32 count : std::span(counts_).subspan(1)) {
            rank = rank << 1 | in.bits(1);
            if (rank < count) return symbols_[shorter + rank];
            rank -= count;
            shorter += count;
        }
        throw BadStream();
    }

private:
    std::array<u32, 16> counts_{};
    std::vector<u32> symbols_;
};

struct BlockCodes {
    HuffmanCode literals, distances;
};

BlockCodes fixed_codes() {
    std::array<u8, 288> literals{};
    for (u32 at = 0; at < literals.size(); ++at) literals[at] = at < 144 || at >= 280 ? 8 : at < 256 ? 9 : 7;
    return {HuffmanCode(literals), HuffmanCode(std::vector<u8>(30, 5))};
}

BlockCodes read_codes(BitReader& in) {
    constexpr std::array<u8, 19> order = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    const u32 literals = in.bits(5) + 257, distances = in.bits(5) + 1, listed = in.bits(4) + 4;
    std::array<u8, order.size()> own_lengths{};
    for (const u8 symbol : std::span(order).first(listed)) own_lengths[symbol] = static_cast<u8>(in.bits(3));
    const HuffmanCode code(own_lengths);
    std::vector<u8> lengths;
    while (lengths.size() < literals + distances) {
        const u32 symbol = code.read(in);
        require_in_stream(symbol != 16 || !lengths.empty());
        const u8 length = symbol < 16 ? static_cast<u8>(symbol) : symbol == 16 ? lengths.back() : u8{0};
        const u32 times = symbol < 16 ? 1 : symbol == 18 ? 11 + in.bits(7) : 3 + in.bits(symbol - 14);
        lengths.insert(lengths.end(), times, length);
    }
    require_in_stream(lengths.size() == literals + distances);
    return {HuffmanCode(std::span(lengths).first(literals)), HuffmanCode(std::span(lengths).subspan(literals))};
}

/// Lengths and distances are coded alike: each `group` of symbols after the second has one more extra bit.
u32 read_amount(BitReader& in, u32 symbol, u32 group) {
    if (symbol < group) return symbol;
    const u32 extra = symbol / group - 1;
    return ((group + symbol % group) << extra) + in.bits(extra);
}

void read_coded_block(BitReader& in, const BlockCodes& codes, u64 most, std::string& bytes) {
    constexpr u32 end_of_block = 256, longest_copy = 285;
    while (bytes.size() <= most) {
        const u32 symbol = codes.literals.read(in);
        if (symbol == end_of_block) return;
        if (symbol < end_of_block) {
            bytes += static_cast<char>(symbol);
            continue;
        }
        require_in_stream(symbol <= longest_copy);
        const u32 length = symbol == longest_copy ? 258 : 3 + read_amount(in, symbol - end_of_block - 1, 4);
        const u32 distance_symbol = codes.distances.read(in), distance = 1 + read_amount(in, distance_symbol, 2);
        require_in_stream(distance_symbol < 30 && distance <= bytes.size());
        const std::size_t start = bytes.size();
        bytes.resize(start + length);
        char* const data = bytes.data();
        for (std::size_t at = start; at < start + length; ++at) data[at] = data[at - distance];
    }
}

}  // namespace

std::string plainly_packed(std::string_view bytes) {
    std::string stream = "\x78\x01";
    std::string_view rest = bytes;
    do {
        const std::string_view block = rest.substr(0, 0xffff);
        rest.remove_prefix(block.size());
        stream += static_cast<char>(rest.empty() ? 1 : 0);
        for (const std::size_t size : {block.size(), ~block.size()})
            stream += {static_cast<char>(size), static_cast<char>(size >> 8)};
        stream += block;
    } while (!rest.empty());
    const u32 checksum = adler_checksum(bytes);
    for (const u32 shift : {24, 16, 8, 0}) stream += static_cast<char>(checksum >> shift);
    return stream;
}

std::optional<std::string> plainly_unpacked(std::string_view stream, u64 most) try {
    BitReader in(stream);
    const u32 method = in.bits(8), flags = in.bits(8);
    require_in_stream((method & 0x8f) == 8 && (flags & 0x20) == 0 && (method << 8 | flags) % 31 == 0);
    std::string bytes;
    for (bool last = false; !last;) {
        last = in.bits(1) != 0;
        const u32 kind = in.bits(2);
        require_in_stream(kind != 3);
        if (kind == 0) {
            in.skip_to_byte();
            const u32 size = in.bits(16);
            require_in_stream((size ^ in.bits(16)) == 0xffff);
            bytes += in.take(size);
        } else {
            read_coded_block(in, kind == 1 ? fixed_codes() : read_codes(in), most, bytes);
        }
        if (bytes.size() > most) return bytes;
    }
    u32 checksum = 0;
    for (const char byte : in.take(4)) checksum = checksum << 8 | static_cast<u8>(byte);
    require_in_stream(in.at_end() && checksum == adler_checksum(bytes));
    return bytes;
} catch (const BadStream&) {
    return std::nullopt;
}

}  // namespace gridlens::capture
