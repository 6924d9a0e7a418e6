// The code that stands in for what WebAssembly lacks, against the processor's and the libraries' own.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <random>

#include "gpu/base/reals.h"
#include "gpu/capture/format/packing.h"
#include "gpu/capture/format/plain_packing.h"
#include "gpu/sim/ops/floats.h"
#include "gpu/sim/ops/rounding.h"

namespace gridlens::test {
namespace {

using sim::Rounding;

/// A finite double. Few digits and like exponents, which make exact results, ties and cancellation, are common.
double awkward_double(std::mt19937_64& random) {
    constexpr std::array<u64, 8> exponents = {0, 2, 490, 873, 1000, 1023, 1023, 2043};
    const u64 exponent = exponents[random() % 8] + (random() % 2 == 0 ? random() % 4 : random() % 60);
    const u64 fraction = (random() % 4 == 0 ? ~u64{0} : random()) << random() % 64 >> 12;
    return std::bit_cast<double>(random() << 63 | std::min<u64>(exponent, 2046) << 52 | fraction);
}

/// Calls `check(rounding, a, b, c, in_mode)`, where `in_mode(work)` gives the bits of what the processor makes of
/// `work`.
template <class Check>
void for_directed_cases(const Check& check) {
    std::mt19937_64 random(1);
    for (const auto& [rounding, mode] : {std::pair{Rounding::Zero, FE_TOWARDZERO},
                                         std::pair{Rounding::Down, FE_DOWNWARD}, std::pair{Rounding::Up, FE_UPWARD}}) {
        const auto in_mode = [directed = mode](const auto& work) {
            std::fesetround(directed);
            const volatile double result = work();
            std::fesetround(FE_TONEAREST);
            return double{result};
        };
        for (int turn = 0; turn < 100'000 && !testing::Test::HasFailure(); ++turn) {
            const double a = awkward_double(random), b = awkward_double(random);
            check(rounding, a, b, turn % 4 == 0 ? -a * b : awkward_double(random), in_mode);
        }
    }
}

bool same_number(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

TEST(DirectedRounding, OfDoublesIsTheProcessors) {
    for_directed_cases([](Rounding rounding, double a, double b, double c, const auto& in_mode) {
        const volatile double x = a, y = b, z = c;
        EXPECT_PRED2(same_number, sim::rounded_fused(a, b, c, rounding), in_mode([&] { return std::fma(x, y, z); }))
            << fmt::format("{:a} {:a} {:a}", a, b, c);
        EXPECT_PRED2(same_number, sim::rounded_quotient(a, b, rounding), in_mode([&] { return x / y; }))
            << fmt::format("{:a} {:a}", a, b);
        EXPECT_PRED2(same_number, sim::rounded_root(a, rounding), in_mode([&] { return std::sqrt(x); }))
            << fmt::format("{:a}", a);
    });
}

TEST(DirectedRounding, ToFloatsAndHalvesIsTheProcessors) {
    for_directed_cases([](Rounding rounding, double a, double b, double c, const auto& in_mode) {
        const auto rounded = [rounding](u8 bytes, double value) {
            const sim::Type type = {sim::Type::Kind::Float, bytes};
            return sim::float_value(type, sim::float_bits(type, value, rounding));
        };
        const volatile double wide = a;
        EXPECT_EQ(rounded(4, a), in_mode([&] { return static_cast<float>(wide); })) << fmt::format("{:a}", a);
        EXPECT_EQ(rounded(2, a), in_mode([&] { return static_cast<_Float16>(wide); })) << fmt::format("{:a}", a);
        const volatile auto x = static_cast<float>(a), y = static_cast<float>(b), z = static_cast<float>(c);
        EXPECT_PRED2(same_number, rounded(4, sim::narrow_fused(x, y, z)), in_mode([&] { return std::fmaf(x, y, z); }))
            << fmt::format("{:a} {:a} {:a}", a, b, c);
    });
}

TEST(Halves, ConvertAsTheCompilersOwnType) {
    for (u32 number = 0; number <= 0xffff; ++number) {
        const auto bits = static_cast<u16>(number);
        const double value = half_value(bits), between = (value + half_value(static_cast<u16>(number + 1))) / 2;
        ASSERT_EQ(std::bit_cast<u64>(value), std::bit_cast<u64>(static_cast<double>(std::bit_cast<_Float16>(bits))));
        for (const double near : {value, between, std::nextafter(between, 0), std::nextafter(between, 2 * between),
                                  value * 1.0003, value * 1e-9})
            ASSERT_EQ(half_bits(near), std::bit_cast<u16>(static_cast<_Float16>(near))) << fmt::format("{:a}", near);
    }
}

TEST(ReadDouble, ReadsAsFromChars) {
    for (const std::string_view text : {"",
                                        ".",
                                        "-",
                                        "+1",
                                        " 1",
                                        "e5",
                                        "1",
                                        "-0",
                                        "1.",
                                        ".5",
                                        "-.5e1",
                                        "1e",
                                        "1e+",
                                        "1E-2f",
                                        "1.5.2",
                                        "0x1p3",
                                        "1,5",
                                        "0.1",
                                        "9007199254740993",
                                        "9007199254740993.0000000000001",
                                        "1e308",
                                        "1.8e308",
                                        "5e-324",
                                        "2e-324",
                                        "0e999",
                                        "1e99999999999999999999",
                                        "0.000000000000000000000000000001e30"}) {
        double ours = 7, theirs = 7;
        const std::from_chars_result end = read_double(text, ours);
        EXPECT_TRUE(end == std::from_chars(text.begin(), text.end(), theirs)) << text;
        EXPECT_EQ(std::bit_cast<u64>(ours), std::bit_cast<u64>(theirs)) << text;
    }
}

/// Noise, text and long runs, for which zlib writes each kind of block.
std::vector<std::string> packing_samples() {
    std::mt19937_64 random(1);
    std::string noise, words;
    while (noise.size() < 70'000) noise += static_cast<char>(random());
    while (words.size() < 200'000) words += noise.substr(random() % 40'000, random() % 300) + std::to_string(random());
    return {"", "a", "abcabcabc", noise, words, std::string(300'000, '\0') + words};
}

TEST(PlainPacking, AgreesWithZlibBothWays) {
    for (const std::string& bytes : packing_samples()) {
        EXPECT_TRUE(capture::unpacked(capture::plainly_packed(bytes), bytes.size()) == bytes);
        for (const auto packing : {capture::Packing::Quick, capture::Packing::Small})
            EXPECT_TRUE(capture::plainly_unpacked(capture::packed(bytes, packing), bytes.size()) == bytes);
    }
}

TEST(PlainPacking, RefusesDamageAndStopsAtTheLimit) {
    const std::string bytes = fmt::format("{:.600f}", 1e-200) + std::string(100'000, 'x');
    const std::string stream = capture::packed(bytes, capture::Packing::Small);
    EXPECT_FALSE(capture::plainly_unpacked(stream + " ", bytes.size()));
    for (std::size_t at = 0; at < stream.size(); ++at) {
        EXPECT_FALSE(capture::plainly_unpacked(stream.substr(0, at), bytes.size())) << at;
        std::string damaged = stream;
        damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
        EXPECT_TRUE(capture::plainly_unpacked(damaged, ~u64{0}) == capture::unpacked(damaged, ~u64{0})) << at;
    }
    const std::size_t size = capture::plainly_unpacked(stream, 1000)->size();
    EXPECT_TRUE(size > 1000 && size < 2000) << size;
}

}  // namespace
}  // namespace gridlens::test
