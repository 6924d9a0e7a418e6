// Row statistics with cooperative groups: a tile of 8 threads for each row.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>

namespace cg = cooperative_groups;

constexpr int rows = 16, cols = 50;

__device__ int sum_through(cg::thread_group g, int *scratch, int value)
{
    const int lane = g.thread_rank();
    for (int step = g.size() / 2; step > 0; step /= 2) {
        scratch[lane] = value;
        g.sync();
        if (lane < step) value += scratch[lane + step];
        g.sync();
    }
    return value;
}

__global__ void row_stats(const int *matrix, int3 *stats, int *total)
{
    __shared__ int scratch[64];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    const int row = block.group_index().x * tile.meta_group_size() + tile.meta_group_rank();
    int sum = 0, low = 1 << 30, high = -low;
    for (int c = tile.thread_rank(); c < cols; c += tile.size()) {
        const int v = matrix[row * cols + c];
        sum += v;
        low = min(low, v);
        high = max(high, v);
    }
    for (int mask = 4; mask; mask >>= 1) low = min(low, tile.shfl_xor(low, mask));
    high = cg::reduce(tile, high, cg::greater<int>());
    const int row_sum = sum_through(tile, scratch + 8 * tile.meta_group_rank(), sum);
    if (tile.thread_rank() == 0) stats[row] = make_int3(low, high, row_sum);
    cg::sync(block);
    sum = sum_through(block, scratch, sum);
    if (block.thread_rank() == 0) atomicAdd(total, sum);
}

int main()
{
    int *matrix, *total;
    int3 *stats;
    cudaMallocManaged(&matrix, rows * cols * sizeof(int));
    cudaMallocManaged(&stats, rows * sizeof(int3));
    cudaMallocManaged(&total, sizeof(int));
    for (int i = 0; i < rows * cols; ++i) matrix[i] = i * i % 997 - 400;
    *total = 0;
    row_stats<<<2, 64>>>(matrix, stats, total);
    cudaDeviceSynchronize();
    for (int r = 0; r < rows; r += 3) std::printf("row %2d: %d..%d, sum %d\n", r, stats[r].x, stats[r].y, stats[r].z);
    std::printf("total %d\n", *total);
    cudaFree(matrix);
    cudaFree(stats);
    cudaFree(total);
}
