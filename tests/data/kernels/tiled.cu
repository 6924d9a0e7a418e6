// Model-written kernels that are correct for the sizes that they are meant for. No host code launches them.
#include <cassert>

#define SIDE 16

__global__ void square_tiles(const float* a, const float* b, float* c, int width) {
    __shared__ float left[SIDE][SIDE], right[SIDE][SIDE];
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int tile = 0; tile < width / SIDE; ++tile) {
        left[threadIdx.y][threadIdx.x] = a[y * width + tile * SIDE + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(tile * SIDE + threadIdx.y) * width + x];
        __syncthreads();
        for (int i = 0; i < SIDE; ++i) sum += left[threadIdx.y][i] * right[i][threadIdx.x];
        __syncthreads();
    }
    c[y * width + x] = sum;
}

template <int BLOCKSIZE>
__global__ void flat_block(float* out, const float* in, int rows, int cols) {
    int row = blockIdx.x * BLOCKSIZE + threadIdx.x / BLOCKSIZE, col = blockIdx.y * BLOCKSIZE + threadIdx.x % BLOCKSIZE;
    if (row < rows && col < cols) out[row * cols + col] = -in[row * cols + col];
}

// A thread has a column of TM results, and loads one element of each input.
template <int BM, int BN, int BK, int TM>
__global__ void columns(const float* A, const float* B, float* C, int M, int N, int K) {
    assert(blockDim.x == BM * BK && blockDim.x == BK * BN);
    __shared__ float a[BM][BK], b[BK][BN];
    int t = threadIdx.x, top = blockIdx.y * BM, left = blockIdx.x * BN;
    float sums[TM] = {};
    for (int k = 0; k < K; k += BK) {
        a[t / BK][t % BK] = A[(top + t / BK) * K + k + t % BK];
        b[t / BN][t % BN] = B[(k + t / BN) * N + left + t % BN];
        __syncthreads();
        for (int i = 0; i < BK * TM; ++i) sums[i % TM] += a[t / BN * TM + i % TM][i / TM] * b[i / TM][t % BN];
        __syncthreads();
    }
    for (int i = 0; i < TM; ++i) C[(top + t / BN * TM + i) * N + left + t % BN] = sums[i];
}

// A thread has TM by TN results, and loads four elements of each input at once.
template <typename scalar_t, int BM, int BN, int BK, int TM, int TN>
__global__ void __launch_bounds__(BM * BN / (TM * TN))
    squares(int M, int N, int K, const scalar_t* A, const scalar_t* B, scalar_t* C) {
    __shared__ __align__(16) scalar_t a[BM * BK], b[BK * BN];
    int t = threadIdx.x, top = blockIdx.y * BM, left = blockIdx.x * BN;
    int row = t / (BN / TN) * TM, col = t % (BN / TN) * TN;
    scalar_t sums[TM * TN] = {};
    for (int k = 0; k < K; k += BK) {
        ((float4*)a)[t] = *(const float4*)&A[(top + 4 * t / BK) * K + k + 4 * t % BK];
        ((float4*)b)[t] = *(const float4*)&B[(k + 4 * t / BN) * N + left + 4 * t % BN];
        __syncthreads();
        for (int p = 0; p < BK; ++p)
            for (int i = 0; i < TM * TN; ++i) sums[i] += a[(row + i / TN) * BK + p] * b[p * BN + col + i % TN];
        __syncthreads();
    }
    for (int i = 0; i < TM * TN; ++i) C[(top + row + i / TN) * N + left + col + i % TN] = sums[i];
}

// Each warp has a tile of its own, which it goes through in steps.
template <int BM, int BN, int WM, int WN, int TM, int TN, int NUM_THREADS>
__global__ void __launch_bounds__(NUM_THREADS) warp_tiles(float* out, int M, int N) {
    static_assert(BM / WM * (BN / WN) * 32 == NUM_THREADS, "a warp for each tile");
    int warp = threadIdx.x / 32, top = blockIdx.y * BM + warp / (BN / WN) * WM;
    int left = blockIdx.x * BN + warp % (BN / WN) * WN;
    for (int part = threadIdx.x % 32; part < WM / TM * (WN / TN); part += 32)
        for (int i = 0; i < TM * TN; ++i)
            out[(top + part / (WN / TN) * TM + i / TN) * N + left + part % (WN / TN) * TN + i % TN] = part;
}

template <int LANES, int ITEMS>
__global__ void asserted(float* v, int n) {
    static_assert(LANES == 96 && ITEMS > 4);
    assert(n % ITEMS == 0);
    int first = (blockIdx.x * LANES + threadIdx.x) * ITEMS;
    for (int i = 0; i < ITEMS && first < n; ++i) v[first + i] = 0;
}

__global__ void vector_rows(const float* m, float* sums, int rows, int cols) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0;
    for (int i = 0; i < cols / 4; ++i) {
        float4 four = reinterpret_cast<const float4*>(m + row * cols)[i];
        sum += four.x + four.y + four.z + four.w;
    }
    sums[row] = sum;
}

// The last step takes a sum from each of 32 warps.
__global__ void all_warps(const float* in, float* total, int n) {
    __shared__ float sums[32];
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[i];
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int warp = 1; warp < 32; ++warp) sum += sums[warp];
    *total = sum;
}

// Neither integer is for the grid to cover: a block has 4 rows of 64, and goes through `rounds` of them.
__global__ void rounds_of_rows(const float* in, float* out, int n, int rounds) {
    __shared__ float row[4][64];
    float sum = 0;
    for (int i = 0; i < rounds; ++i) sum += row[threadIdx.y][threadIdx.x] = in[(i * 4 + threadIdx.y) * 64 + threadIdx.x];
    for (int i = 0; i < 2; ++i) out[((blockIdx.x * 2 + i) * 4 + threadIdx.y) * 64 + threadIdx.x] = sum;
}

__global__ void short_rows(int* board) { board[5 * threadIdx.y + threadIdx.x] = 1; }

__global__ void __launch_bounds__(16) bounded(float* out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = 1;
}
