// cuRAND's host functions for its default generator, XORWOW. The numbers are worked out here and copied to the device.
//
// cuRAND has 4,096 generators take turns, of which each starts 2^67 steps after the one before.
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <utility>

#include "gpu/capture/standin/channel.h"

namespace gridlens::capture::standin {
namespace {

/// A curandStatus_t.
// NOLINTNEXTLINE(performance-enum-size): that type has 32 bits
enum RandomStatus : u32 { Done = 0, NotInitialized = 101, NoMemory = 102, OddLength = 105, DeviceFailed = 201 };

using XorBits = std::array<u32, 5>;

/// Marsaglia's xorshift, to which XORWOW adds a counter.
XorBits shifted(const XorBits& bits) {
    const u32 mixed = bits[0] ^ bits[0] >> 2;
    return {bits[1], bits[2], bits[3], bits[4], bits[4] ^ bits[4] << 4 ^ mixed ^ mixed << 1};
}

/// What some number of steps makes of each bit by itself. The steps are linear, so that tells what they make of all.
struct XorJump {
    std::array<XorBits, 160> of_bit{};

    XorBits operator()(const XorBits& bits) const {
        XorBits sum{};
        for (u32 bit = 0; bit < of_bit.size(); ++bit) {
            const u32 mask = 0 - (bits[bit / 32] >> bit % 32 & 1);
            for (u32 word = 0; word < sum.size(); ++word) sum[word] ^= of_bit[bit][word] & mask;
        }
        return sum;
    }

    static XorJump one_step() {
        XorJump jump;
        for (u32 bit = 0; bit < jump.of_bit.size(); ++bit) {
            jump.of_bit[bit][bit / 32] = 1U << bit % 32;
            jump.of_bit[bit] = shifted(jump.of_bit[bit]);
        }
        return jump;
    }

    XorJump doubled() const {
        XorJump jump;
        for (u32 bit = 0; bit < of_bit.size(); ++bit) jump.of_bit[bit] = (*this)(of_bit[bit]);
        return jump;
    }
};

struct Xorwow {
    XorBits bits;
    u32 counter;

    static constexpr u32 counter_step = 362437;
    u32 next() {
        bits = shifted(bits);
        return bits[4] + (counter += counter_step);
    }
    /// Above 0, and at most 1.
    float next_float() { return static_cast<float>(next()) * 0x1p-32F + 0x1p-33F; }
    double next_double() {
        const u64 low = next();
        return static_cast<double>(low ^ u64{next()} << 21) * 0x1p-53 + 0x1p-54;
    }
};

struct RandomGenerator {
    bool on_host = false, started = false;
    cudaStream_t stream = nullptr;
    u64 seed = 0, offset = 0;
    u64 turn = 0;
    std::array<Xorwow, 4096> parts;

    /// The constants are those of curand_init.
    void start() {
        const u32 low = 1099087573U * (static_cast<u32>(seed) ^ 0xaad26b49U);
        const u32 high = 2591861531U * (static_cast<u32>(seed >> 32) ^ 0xf7dcefddU);
        Xorwow part = {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
                       6615241 + high + low + Xorwow::counter_step * static_cast<u32>(offset / parts.size())};
        XorJump jump = XorJump::one_step();
        for (u64 power = 0, steps = offset / parts.size(); power < 67; ++power, steps >>= 1, jump = jump.doubled()) {
            if (steps % 2 != 0) part.bits = jump(part.bits);
        }
        for (Xorwow& each : parts) each = std::exchange(part, {jump(part.bits), part.counter});
        for (turn = 0; turn < offset % parts.size(); ++turn) parts[turn].next();
        started = true;
    }
};

/// `make(part, out)` gives `together` numbers from one of the generators.
template <class Number, class Make>
RandomStatus generate(const char* function, RandomGenerator* generator, Number* out, u64 count, u64 together,
                      const Make& make) {
    if (generator == nullptr) return NotInitialized;
    if (count % together != 0) return OddLength;
    if (count == 0) return Done;
    auto* const numbers = generator->on_host ? out : static_cast<Number*>(std::calloc(count, sizeof(Number)));
    if (numbers == nullptr) return NoMemory;
    if (!generator->started) generator->start();
    for (u64 at = 0; at < count; at += together)
        make(generator->parts[generator->turn++ % generator->parts.size()], numbers + at);
    if (generator->on_host) return Done;
    const u64 bytes = count * sizeof(Number);
    const CopyBytes copy = {{number_of(out), bytes}, {number_of(numbers), bytes}, {bytes}, Direction::HostToDevice};
    const cudaError_t error = ask({function, CallMode::Async, generator->stream}, copy).error;
    std::free(numbers);
    return error == cudaSuccess ? Done : DeviceFailed;
}

/// By the Box-Muller transform, which makes two numbers at a time.
template <class Real>
RandomStatus generate_normal(const char* function, RandomGenerator* generator, Real* out, u64 count, Real mean,
                             Real deviation, bool exponentiates) {
    return generate(function, generator, out, count, 2, [&](Xorwow& part, Real* pair) {
        const auto uniform = [&part] { return sizeof(Real) == 4 ? double{part.next_float()} : part.next_double(); };
        const double radius = std::sqrt(-2 * std::log(uniform())), angle = 2 * std::numbers::pi * uniform();
        for (const double unit : {std::sin(angle), std::cos(angle)}) {
            const double value = mean + deviation * radius * unit;
            *pair++ = static_cast<Real>(exponentiates ? std::exp(value) : value);
        }
    });
}

RandomStatus create_generator(const char* function, RandomGenerator** generator, int type, bool on_host) {
    constexpr int usual = 100, xorwow = 101;
    if (type != usual && type != xorwow)
        ask({function}, Lacking{{"Of cuRAND's host generators, Gridlens has only CURAND_RNG_PSEUDO_DEFAULT."}});
    if (generator == nullptr) return NotInitialized;
    *generator = static_cast<RandomGenerator*>(std::calloc(1, sizeof(RandomGenerator)));
    if (*generator == nullptr) return NoMemory;
    (*generator)->on_host = on_host;
    return Done;
}

RandomStatus restart_with(RandomGenerator* generator, u64 RandomGenerator::* setting, u64 value) {
    if (generator == nullptr) return NotInitialized;
    generator->*setting = value;
    generator->started = false;
    return Done;
}

}  // namespace

// A generator is a void* here, since a function of the interface cannot name a type of this file.
extern "C" {

u32 curandCreateGenerator(void** generator, int type) {
    return create_generator(__func__, reinterpret_cast<RandomGenerator**>(generator), type, false);
}

u32 curandCreateGeneratorHost(void** generator, int type) {
    return create_generator(__func__, reinterpret_cast<RandomGenerator**>(generator), type, true);
}

u32 curandDestroyGenerator(void* generator) {
    std::free(generator);
    return generator == nullptr ? NotInitialized : Done;
}

u32 curandSetStream(void* generator, cudaStream_t stream) {
    if (generator == nullptr) return NotInitialized;
    static_cast<RandomGenerator*>(generator)->stream = stream;
    return Done;
}

u32 curandSetPseudoRandomGeneratorSeed(void* generator, u64 seed) {
    return restart_with(static_cast<RandomGenerator*>(generator), &RandomGenerator::seed, seed);
}

u32 curandSetGeneratorOffset(void* generator, u64 offset) {
    return restart_with(static_cast<RandomGenerator*>(generator), &RandomGenerator::offset, offset);
}

u32 curandGenerateSeeds(void* generator) { return generator == nullptr ? NotInitialized : Done; }

u32 curandGenerate(void* generator, u32* out, u64 count) {
    return generate(__func__, static_cast<RandomGenerator*>(generator), out, count, 1,
                    [](Xorwow& part, u32* number) { *number = part.next(); });
}

u32 curandGenerateUniform(void* generator, float* out, u64 count) {
    return generate(__func__, static_cast<RandomGenerator*>(generator), out, count, 1,
                    [](Xorwow& part, float* number) { *number = part.next_float(); });
}

u32 curandGenerateUniformDouble(void* generator, double* out, u64 count) {
    return generate(__func__, static_cast<RandomGenerator*>(generator), out, count, 1,
                    [](Xorwow& part, double* number) { *number = part.next_double(); });
}

u32 curandGenerateNormal(void* generator, float* out, u64 count, float mean, float deviation) {
    return generate_normal(__func__, static_cast<RandomGenerator*>(generator), out, count, mean, deviation, false);
}

u32 curandGenerateNormalDouble(void* generator, double* out, u64 count, double mean, double deviation) {
    return generate_normal(__func__, static_cast<RandomGenerator*>(generator), out, count, mean, deviation, false);
}

u32 curandGenerateLogNormal(void* generator, float* out, u64 count, float mean, float deviation) {
    return generate_normal(__func__, static_cast<RandomGenerator*>(generator), out, count, mean, deviation, true);
}

u32 curandGenerateLogNormalDouble(void* generator, double* out, u64 count, double mean, double deviation) {
    return generate_normal(__func__, static_cast<RandomGenerator*>(generator), out, count, mean, deviation, true);
}
}

}  // namespace gridlens::capture::standin
