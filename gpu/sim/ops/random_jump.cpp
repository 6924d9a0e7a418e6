#include "gpu/sim/ops/random_jump.h"

#include "gpu/sim/executor.h"
#include "gpu/sim/ops/access.h"
#include "gpu/sim/ops/opcodes.h"

namespace gridlens::sim {
namespace {

/// A generator's words. The matrix has a row of as many words for each of their bits.
constexpr u32 xorwow_words = 5, xorwow_row_bytes = xorwow_words * sizeof(u32);
constexpr u64 xorwow_matrix_bytes = u64{xorwow_words} * 32 * xorwow_row_bytes;

Outputs join_words(const Op& /*op*/, const Inputs& in) { return {(in[0] & 0xffffffff) | in[1] << 32}; }
Outputs part_words(const Op& /*op*/, const Inputs& in) { return {in[0] & 0xffffffff, in[0] >> 32}; }

const std::byte* xorwow_matrix_at(OpContext& context, u64 address) {
    const ArrayTable& arrays = context.executor.arrays();
    address = arrays.in_window(address);
    const u32 array = arrays.array_at(address);
    const auto offset = static_cast<u64>(offset_in_window(address));
    if (array >= arrays.first_shared() || offset > arrays[array].bytes ||
        arrays[array].bytes - offset < xorwow_matrix_bytes)
        throw Unsupported("cuRAND is given a table that is not its own.");
    return context.executor.segment(array).use(offset, xorwow_matrix_bytes, false) + offset;
}

/// The generator is in the first three sources and results, as two pairs of words and one word. The last source is
/// the matrix's address.
void multiply_by_bit_matrix(const Op& op, OpContext& context) {
    const std::byte* matrix = nullptr;
    u64 address = 0;
    for (const u32 lane : EachLane(context.lanes)) {
        if (const u64 own = context.get(op.from[3], lane); std::exchange(address, own) != own || matrix == nullptr)
            matrix = xorwow_matrix_at(context, own);
        std::array<u64, 3> sum{};
        for (u64 part = 0; part < sum.size(); ++part) {
            for (u64 bits = context.get(op.from[part], lane); bits != 0; bits &= bits - 1) {
                const std::byte* const row = matrix + (64 * part + std::countr_zero(bits)) * xorwow_row_bytes;
                std::array<u64, 2> pairs;
                u32 last = 0;
                std::memcpy(pairs.data(), row, sizeof pairs);
                std::memcpy(&last, row + sizeof pairs, sizeof last);
                sum = {sum[0] ^ pairs[0], sum[1] ^ pairs[1], sum[2] ^ last};
            }
        }
        for (std::size_t part = 0; part < sum.size(); ++part) context.set(op.to[part], lane, sum[part]);
    }
}

}  // namespace

bool decode_random_jump(Decoder& decoder, std::string_view callee, const CallSite& call) {
    if (!callee.ends_with("23__curand_matvec_inplaceILi5EEEvPjS1_") || call.arguments.size() != 2) return false;
    const Ref generator = row_of(call.arguments[0], 0), matrix = row_of(call.arguments[1], 0);
    std::array<Ref, xorwow_words> words;
    for (u32 at = 0; at < xorwow_words; ++at) {
        words[at] = decoder.allocate(Width::Narrow);
        decoder.emit({.run = load_anywhere, .to = {words[at]}, .address = generator, .offset = i64{4} * at});
    }
    const Ref low = decoder.allocate(Width::Wide), high = decoder.allocate(Width::Wide);
    decoder.emit({.to = {low}, .from = {words[0], words[1]}, .formula = join_words});
    decoder.emit({.to = {high}, .from = {words[2], words[3]}, .formula = join_words});
    decoder.emit({.run = multiply_by_bit_matrix, .to = {low, high, words[4]}, .from = {low, high, words[4], matrix}});
    decoder.emit({.to = {words[0], words[1]}, .from = {low}, .formula = part_words});
    decoder.emit({.to = {words[2], words[3]}, .from = {high}, .formula = part_words});
    for (u32 at = 0; at < xorwow_words; ++at)
        decoder.emit({.run = store_anywhere, .from = {words[at]}, .address = generator, .offset = i64{4} * at});
    return true;
}

}  // namespace gridlens::sim
