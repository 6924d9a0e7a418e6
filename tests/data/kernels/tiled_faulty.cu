// Model-written kernels with tiles or vectors, each with a real fault that no assumption about its sizes may hide.
#define SIDE 8

enum Slip { Loads, Store, Inner, RowLength, Barrier };

// `checks` is whether the kernel is meant for all sizes.
template <bool checks, Slip slip>
__device__ void product(const float* A, const float* B, float* C, int M, int N, int K) {
    __shared__ float a[SIDE][SIDE], b[SIDE][SIDE];
    int tx = threadIdx.x % SIDE, ty = threadIdx.x / SIDE, x = blockIdx.x * SIDE + tx, y = blockIdx.y * SIDE + ty;
    float sum = 0;
    for (int k = 0; k < K; k += SIDE) {
        bool free = !checks || slip == Loads;
        a[ty][tx] = free || (y < M && (slip == Inner || k + tx < K)) ? A[y * K + k + tx] : 0;
        b[ty][tx] = free || (x < N && (slip == Inner || k + ty < K)) ? B[(k + ty) * (slip == RowLength ? K : N) + x] : 0;
        __syncthreads();
        for (int i = 0; i < SIDE; ++i) sum += a[ty][i] * b[i][tx];
        if (slip != Barrier) __syncthreads();
    }
    if (!checks || slip == Store || (y < M && x < N)) C[y * N + x] = sum;
}

__global__ void unchecked_loads(const float* A, const float* B, float* C, int M, int N, int K) {
    if (SIDE > 0) product<true, Loads>(A, B, C, M, N, K);
}

__global__ void unchecked_store(const float* A, const float* B, float* C, int M, int N, int K) {
    if (SIDE > 0) product<true, Store>(A, B, C, M, N, K);
}

__global__ void unchecked_inner(const float* A, const float* B, float* C, int M, int N, int K) {
    if (SIDE > 0) product<true, Inner>(A, B, C, M, N, K);
}

__global__ void wrong_row_length(const float* A, const float* B, float* C, int M, int N, int K) {
    if (SIDE > 0) product<false, RowLength>(A, B, C, M, N, K);
}

__global__ void no_second_barrier(const float* A, const float* B, float* C, int M, int N, int K) {
    if (SIDE > 0) product<false, Barrier>(A, B, C, M, N, K);
}

// A flat block without tiles has no excuse for its missing check.
__global__ void flat_unchecked(float* out, int rows, int cols) {
    out[(blockIdx.y * SIDE + threadIdx.x / SIDE) * cols + blockIdx.x * SIDE + threadIdx.x % SIDE] = 1;
}

// It sees to the end of each row, so it is meant for any length, but then its rows are not aligned.
__global__ void ragged_rows(float* m, int rows, int cols) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    for (int i = 0; i < cols / 4; ++i) ((float4*)(m + row * cols))[i] = make_float4(0, 0, 0, 0);
    for (int i = cols - cols % 4; i < cols; ++i) m[row * cols + i] = 0;
}
