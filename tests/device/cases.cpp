#include "tests/device/cases.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "tests/support/folders.h"

namespace gridlens::test {
namespace {

class Dice {
public:
    explicit Dice(u32 seed) : state_(seed) {}
    u32 between(u32 low, u32 high) { return low + static_cast<u32>((state_ = mix(state_)) % (high - low + 1)); }

    Dim3 block(int dimensions) {
        Dim3 size = {between(1, dimensions > 1 ? 40 : between(0, 3) == 0 ? 1024 : 130)};
        if (dimensions > 1) size.y = between(1, 12);
        if (dimensions > 2) size.z = between(1, std::min(8U, 1024 / (size.x * size.y)));
        return size;
    }

private:
    u64 state_;
};

u32 blocks_for(u32 size, u32 block) { return static_cast<u32>(ceil_div(size, block)); }

Buffer points(std::string name, u64 count, Fill fill) {
    const ValueType type = {
        "float3",
        12,
        {{ScalarKind::Float, 4, 0, ".x"}, {ScalarKind::Float, 4, 4, ".y"}, {ScalarKind::Float, 4, 8, ".z"}}};
    return {std::move(name), type, {count}, fill};
}

void add_vector_cases(std::vector<Case>& cases, Dice& dice, u32 most) {
    const auto random_job = [&](std::string_view kernel) {
        const u32 n = dice.between(1, most);
        return vector_job(kernel, n, dice.block(1).x);
    };
    for (const char* kernel : {"add", "add_unguarded", "stencil", "no_block_index", "calls"}) {
        cases.push_back({kernel, random_job(kernel)});
    }
    cases.push_back({"maths", random_job("maths"), Values::Close});
    cases.push_back({"grid_stride", random_job("grid_stride")});
    cases.back().job.launches[0].shape.grid.x = dice.between(1, 5);
    // With fewer elements than a block has threads, this launch is refused.
    cases.push_back({"rounded down", random_job("add")});
    --cases.back().job.launches[0].shape.grid.x;

    Job twice = random_job("add");
    twice.launches.push_back(twice.launches[0]);
    twice.launches[0].shape.grid.x /= 2;
    twice.launches[1].entry = entry(*twice.program, "stencil");
    twice.launches[1].shape.block.x = dice.block(1).x;
    std::swap(twice.launches[1].arguments[0], twice.launches[1].arguments[2]);
    for (twice.shown = 0; twice.shown < 2; ++twice.shown) cases.push_back({"two launches", twice});

    for (const char* kernel : {"move_points", "field_each"}) {
        const u32 n = dice.between(1, most / 3), block = dice.block(1).x;
        cases.push_back(
            {kernel, make_job(kernel, {{blocks_for(3 * n, block)}, {block}},
                              {points("from", n, Fill::Random), points("to", n, Fill::Unset)}, {static_cast<int>(n)})});
    }
}

void add_grid_cases(std::vector<Case>& cases, Dice& dice, u32 most) {
    const auto side = static_cast<u32>(std::sqrt(most));
    for (const char* kernel : {"matrix", "matrix_unguarded", "wrong_stride"}) {
        const u32 rows = dice.between(1, side), cols = dice.between(1, side);
        cases.push_back({kernel, matrix_job(kernel, rows, cols, dice.block(2))});
    }
    const Dim3 size = {dice.between(1, side), dice.between(1, side / 2), dice.between(1, 5)}, block = dice.block(3);
    const Dim3 grid = {blocks_for(size.x, block.x), blocks_for(size.y, block.y), blocks_for(size.z, block.z)};
    cases.push_back(
        {"volume", make_job("volume", {grid, block}, {ints("v", {size.z, size.y, size.x}, Fill::Index)},
                            {static_cast<int>(size.z), static_cast<int>(size.y), static_cast<int>(size.x)})});
    const u32 n = dice.between(1, side / 2);
    cases.push_back({"tiled_product", make_job("tiled_product", {{blocks_for(n, 8), blocks_for(n, 8)}, {8, 8}},
                                               {floats("a", {n, n}, Fill::Random), floats("b", {n, n}, Fill::Random),
                                                floats("c", {n, n})},
                                               {static_cast<int>(n)})});
}

void add_sharing_cases(std::vector<Case>& cases, Dice& dice, u32 most) {
    for (const std::string kernel : {"reduce_shared", "reduce_warps", "histogram", "take_turns", "half_synced",
                                     "one_element", "byte_each", "four_each"}) {
        const u32 n = dice.between(1, most), block = 32U << dice.between(0, most > 1000 ? 5 : 2);
        const LaunchShape shape = {{blocks_for(n, block)}, {block}, block * sizeof(int)};
        const u64 out = kernel == "histogram" ? dice.between(15, 18) : kernel == "four_each" ? n : shape.threads();
        cases.push_back({kernel, int_job(kernel, shape, n, out, static_cast<int>(n))});
    }
}

}  // namespace

const std::string& data_source(const std::string& name) {
    static std::map<std::string, std::string> texts;
    std::string& text = texts[name];
    if (text.empty())
        text = (std::ostringstream() << std::ifstream(source_folder() / "tests/data" / name).rdbuf()).str();
    return text;
}

u32 kernel_line(std::string_view text) {
    const std::string_view source = data_source();
    return 1 + static_cast<u32>(std::ranges::count(source.substr(0, source.find(text)), '\n'));
}

Job make_job(std::string_view kernel, LaunchShape shape, std::vector<Buffer> buffers, const std::vector<int>& scalars) {
    Job job = {program(data_source()), std::move(buffers)};
    Launch launch = {entry(*job.program, kernel), shape};
    for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) launch.arguments.push_back(pointer(buffer));
    for (const int value : scalars) launch.arguments.push_back(scalar(value));
    job.launches.push_back(launch);
    return job;
}

Job int_job(std::string_view kernel, LaunchShape shape, u64 in, u64 out, int n) {
    return make_job(kernel, shape, {ints("in", {in}, Fill::Random), ints("out", {out}, Fill::Zeros)}, {n});
}

Job vector_job(std::string_view kernel, u32 n, u32 block) {
    return make_job(kernel, {{blocks_for(n, block)}, {block}},
                    {floats("a", {n}, Fill::Random), floats("b", {n}, Fill::Random), floats("c", {n})},
                    {static_cast<int>(n)});
}

Job matrix_job(std::string_view kernel, u32 rows, u32 cols, Dim3 block) {
    return make_job(kernel, {{blocks_for(cols, block.x), blocks_for(rows, block.y)}, block},
                    {floats("a", {rows, cols}, Fill::Index), floats("c", {rows, cols})},
                    {static_cast<int>(rows), static_cast<int>(cols)});
}

std::vector<Case> random_cases(u32 seed, u32 most) {
    Dice dice(seed);
    std::vector<Case> cases;
    add_vector_cases(cases, dice, most);
    add_grid_cases(cases, dice, most);
    add_sharing_cases(cases, dice, most);
    return cases;
}

}  // namespace gridlens::test
