// CUB's block and warp levels. With no argument every kernel is right; an argument chooses a mistake. Model-written.
#include <cstdio>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <string>

constexpr int threads = 96, each = 4;

__global__ void sort_tile(int* data, int n) {
    using Load = cub::BlockLoad<int, threads, each, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<int, threads, each>;
    using Store = cub::BlockStore<int, threads, each, cub::BLOCK_STORE_TRANSPOSE>;
    __shared__ union {
        Load::TempStorage load;
        Sort::TempStorage sort;
        Store::TempStorage store;
    } scratch;
    int keys[each];
    Load(scratch.load).Load(data, keys, n, 1 << 30);
    __syncthreads();
    Sort(scratch.sort).Sort(keys);
    __syncthreads();
    Store(scratch.store).Store(data, keys, n);  // stores a tile
}

__global__ void two_sums(const int* in, int* out, int n, bool barrier) {
    using Reduce = cub::BlockReduce<int, threads>;
    __shared__ Reduce::TempStorage scratch;
    int own;
    if (threadIdx.x < n) own = in[threadIdx.x];
    const int sum = Reduce(scratch).Sum(own, n);  // first use
    if (barrier) __syncthreads();
    const int count = Reduce(scratch).Sum(1);
    if (threadIdx.x == 0) out[0] = sum, out[1] = count;
}

template <cub::BlockScanAlgorithm how>
__global__ void offsets(const int* in, int* out) {
    using Scan = cub::BlockScan<int, threads, how>;
    __shared__ typename Scan::TempStorage scratch;
    int before, all;
    Scan(scratch).ExclusiveSum(in[threadIdx.x], before, all);
    out[threadIdx.x] = before + all;  // stores the offset
}

__global__ void raking_max(const int* in, int* out, int n) {
    using Reduce = cub::BlockReduce<int, threads, cub::BLOCK_REDUCE_RAKING>;
    __shared__ Reduce::TempStorage scratch;
    const int most = Reduce(scratch).Reduce(in[threadIdx.x], cuda::maximum<>(), n);
    if (threadIdx.x == 0) *out = most;
}

__global__ void in_warps(const int* in, int* out) {
    __shared__ cub::WarpReduce<int>::TempStorage for_sums[threads / 32];
    __shared__ cub::WarpScan<int, 12>::TempStorage for_scan;
    const int sum = cub::WarpReduce<int>(for_sums[threadIdx.x / 32]).Sum(in[threadIdx.x], 20);
    int scanned = 0;
    if (threadIdx.x < 12) cub::WarpScan<int, 12>(for_scan).InclusiveSum(in[threadIdx.x], scanned);
    out[threadIdx.x] = (threadIdx.x % 32 == 0 ? sum : 0) + scanned;
}

__global__ void merge_and_count(int* data, unsigned* bins) {
    using Sort = cub::BlockMergeSort<int, 64, each>;
    using Histogram = cub::BlockHistogram<int, 64, each, 16>;
    __shared__ Sort::TempStorage for_sort;
    __shared__ Histogram::TempStorage for_bins;
    int keys[each];
    cub::LoadDirectBlocked(threadIdx.x, data, keys, 201);
    Sort(for_sort).Sort(keys, cuda::std::greater<>(), 201, -1);
    cub::StoreDirectBlocked(threadIdx.x, data, keys, 201);
    for (int k = 0; k < each; ++k) keys[k] = (threadIdx.x + k * k) % 16;
    Histogram(for_bins).Histogram(keys, bins);
}

void show(const char* name, const int* device, int first, int second) {
    int two[2];
    cudaMemcpy(two, device + first, sizeof(int), cudaMemcpyDeviceToHost);
    cudaMemcpy(two + 1, device + second, sizeof(int), cudaMemcpyDeviceToHost);
    printf("%s %d %d\n", name, two[0], two[1]);
}

int main(int count, char** arguments) {
    const std::string chosen = count > 1 ? arguments[1] : "";
    const int n = 301;
    int host[n], *data, *out, *unset;
    for (int i = 0; i < n; ++i) host[i] = i * 37 % 101;
    cudaMalloc(&data, sizeof host);
    cudaMalloc(&unset, sizeof host);
    cudaMalloc(&out, threads * sizeof(int));
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    offsets<cub::BLOCK_SCAN_RAKING><<<1, threads>>>(chosen == "unset" ? unset : data, out);
    show("raking scan", out, 0, 95);
    offsets<cub::BLOCK_SCAN_WARP_SCANS><<<1, chosen == "block" ? 64 : threads>>>(data, out);
    show("warp scans", out, 0, 63);
    two_sums<<<1, threads>>>(data, out, 70, chosen != "barrier");
    show("sums", out, 0, 1);
    raking_max<<<1, threads>>>(data, out, 7);
    show("max", out, 0, 0);
    in_warps<<<1, threads>>>(data, out);
    show("warps", out, 11, 32);
    merge_and_count<<<1, 64>>>(data, (unsigned*)out);
    show("merged", data, 0, 100);
    show("bins", out, 0, 15);
    sort_tile<<<1, threads>>>(data, chosen == "tile" ? threads * each : n);
    show("sorted", data, 150, 300);
}
