// Seeded random kernels. Changing an input that is no source, index or condition of an element never changes that
// element; and sources and feeds are the same relation.
#include <fmt/format.h>

#include <random>

#include "gpu/flow/follower.h"
#include "tests/sim/jobs.h"

namespace gridlens::test {
namespace {

constexpr u32 random_kernels = 12, block_threads = 64, random_blocks = 3, inputs = block_threads * random_blocks;

/// A kernel that takes values from `in`, and only indices and conditions from `key`.
class KernelWriter {
public:
    explicit KernelWriter(u32 seed) : random_(seed) {}

    std::string kernel(u32 number) {
        std::string text = fmt::format(
            "__global__ void random_{}(const unsigned* in, const unsigned* key, unsigned* out, unsigned* sums) {{\n"
            "  __shared__ unsigned s[64];\n  unsigned t = threadIdx.x, i = blockIdx.x * 64 + t;\n"
            "  unsigned v[3] = {{in[i], 1, t}}, x = in[(i + 7) % 192], y = 0;\n",
            number);
        for (u32 count = 0; count < 7; ++count) text += "  " + statement() + '\n';
        return text + "  out[i] = x ^ y ^ v[key[t] % 3];\n}\n";
    }

private:
    u32 below(u32 end) { return static_cast<u32>(random_() % end); }
    std::string variable() { return std::array{"x", "y", "v[0]", "v[1]", "v[key[i] % 3]"}.at(below(5)); }

    std::string expression(u32 depth = 2) {
        if (depth == 0) return below(3) == 0 ? fmt::format("in[key[(i + {}) % 192] % 192]", below(192)) : variable();
        const std::string a = expression(depth - 1), b = expression(below(depth));
        const u32 bits = below(32);
        const std::array forms = {fmt::format("({} + {})", a, b),
                                  fmt::format("({} * {})", a, b),
                                  fmt::format("({} & {})", a, b),
                                  fmt::format("({} << {} | {} >> {})", a, bits, b, below(32)),
                                  fmt::format("(({} & 0xff00) >> {})", a, bits),
                                  fmt::format("max({}, {})", a, b),
                                  fmt::format("(key[i] % 2 ? {} : {})", a, b),
                                  fmt::format("second({{{}, {}}})", a, b),
                                  fmt::format("(unsigned)(short){}", a),
                                  fmt::format("__byte_perm({}, {}, {})", a, b, below(0x8000) & 0x7777),
                                  fmt::format("(unsigned)sqrtf({})", a)};
        return forms.at(below(static_cast<u32>(forms.size())));
    }

    std::string statement() {
        const std::string to = variable(), value = expression();
        const u32 step = 1 + below(31);
        const std::array forms = {
            fmt::format("{} = {};", to, value),
            fmt::format("if (key[i] % 3 == 0) {} += {};", to, value),
            fmt::format("s[t] = {}; __syncthreads(); {} += s[(t + {}) % 64]; __syncthreads();", value, to, step),
            fmt::format("s[t] = {}; __syncthreads(); {} = ((unsigned char*)s)[key[i] % 256]; __syncthreads();", value,
                        to),
            fmt::format("{} += __shfl_xor_sync(~0u, {}, {});", to, value, step),
            fmt::format("{} = __shfl_sync(~0u, {}, key[i]);", to, value),
            fmt::format("if (t % 16 == 0) {} += atomicAdd(&sums[key[i] % 4], {});", to, value),
            fmt::format("for (unsigned k = 0; k < key[i] % 3; k++) {} -= {};", to, value)};
        return forms.at(below(static_cast<u32>(forms.size())));
    }

    std::mt19937 random_;
};

std::string random_source() {
    std::string text = "struct Two { unsigned a, b; };\n__device__ unsigned second(Two two) { return two.b; }\n";
    for (u32 seed = 0; seed < random_kernels; ++seed) text += KernelWriter(seed).kernel(seed);
    return text;
}

void set_contents(Buffer& buffer, const std::vector<u32>& numbers) {
    const auto store = std::make_shared<HostStore>(buffer.bytes());
    std::ranges::copy(numbers, store->writable<u32>().begin());
    buffer.contents = store;
}

class RandomKernel : public testing::TestWithParam<u32> {};

TEST_P(RandomKernel, OnlyItsSourcesChangeAnElement) {
    std::mt19937 random(GetParam());
    const auto numbers = [&random] {
        std::vector<u32> all(inputs);
        // Zeros are the values that could hide another.
        for (u32& number : all) number = random() % 4 == 0 ? 0 : static_cast<u32>(random());
        return all;
    };
    Job job = job_of(random_source(), fmt::format("random_{}", GetParam()),
                     {.grid = {random_blocks}, .block = {block_threads}},
                     {ints("in", {inputs}, Fill::Zeros), ints("key", {inputs}, Fill::Zeros), ints("out", {inputs}),
                      ints("sums", {4}, Fill::Zeros)});
    const std::vector<u32> in = numbers();
    set_contents(job.buffers[0], in);
    set_contents(job.buffers[1], numbers());
    const Record record = simulate(job);
    flow::Follower follower(job, record.launches);
    Control control;
    for (u32 trial = 0; trial < 16; ++trial) {
        const flow::Element element = {2, static_cast<u32>(random() % inputs)};
        const flow::Indices sources = follower.leading_to(element, {}, control).sources(element);
        EXPECT_THAT(sources[1], testing::IsEmpty());
        ASSERT_LT(sources[0].size(), inputs);

        std::vector<u32> changed = numbers();
        for (const u32 index : sources[0]) changed[index] = in[index];
        Job other = job;
        set_contents(other.buffers[0], changed);
        EXPECT_EQ(values(simulate(other), 2)[element.index], values(record, 2)[element.index]) << element.index;

        const bool takes_source = trial % 2 == 0 && !sources[0].empty();
        const flow::Element input = {0, takes_source ? sources[0].back() : static_cast<u32>(random() % inputs)};
        EXPECT_EQ(std::ranges::binary_search(follower.following(input, {}, control).feeds(input)[2], element.index),
                  std::ranges::binary_search(sources[0], input.index));
    }
}

INSTANTIATE_TEST_SUITE_P(Flow, RandomKernel, testing::Range(0U, random_kernels));

}  // namespace
}  // namespace gridlens::test
