// Comparisons that the model's constants were fitted to. Each line has the microseconds of the two ways.
#include "stopwatch.h"

template <bool coalesced> __global__ void product(const float* a, const float* b, float* c, int n) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    int row = coalesced ? y : x, col = coalesced ? x : y;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

__global__ void product_tiled(const float* a, const float* b, float* c, int n) {
    __shared__ float s[16][16], t[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        s[y][x] = a[row * n + k + x], t[y][x] = b[(k + y) * n + col];
        __syncthreads();
        for (int j = 0; j < 16; j++) sum += s[y][j] * t[j][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

template <bool modulo> __global__ void tree_sum(const float* in, float* out) {
    __shared__ float s[256];
    unsigned t = threadIdx.x;
    s[t] = in[THREAD];
    __syncthreads();
    if (modulo) {
        for (unsigned step = 1; step < blockDim.x; step *= 2) {
            if (t % (2 * step) == 0) s[t] += s[t + step];
            __syncthreads();
        }
    } else {
        for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
            if (t < step) s[t] += s[t + step];
            __syncthreads();
        }
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void atomic_sum(const float* in, float* out, unsigned mask) { atomicAdd(&out[THREAD & mask], in[THREAD]); }

__global__ void histogram(const unsigned char* in, unsigned* bins, int n) {
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[in[i]], 1);
}

__global__ void histogram_shared(const unsigned char* in, unsigned* bins, int n) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void add(const float* a, float* b) { b[THREAD] += a[THREAD]; }

template <class T> __global__ void iterate(T* x, int rounds) {
    T value = x[THREAD];
    for (int r = 0; r < rounds; r++) value = value * value * T(0.25) + T(0.5);
    x[THREAD] = value;
}

int main(int argc, char** argv) {
    if (argc > 1) runs = atoi(argv[1]);
    const int n = 1 << 20, side = 384;
    float *a = zeros<float>(4 * n), *b = zeros<float>(4 * n), *c = zeros<float>(n), *pinned, *managed;
    const dim3 grid(side / 16, side / 16), block(16, 16);
    const float plain = TIME(product<true><<<grid, block>>>(a, b, c, side));
    compare("plain-product/tiled", plain, TIME(product_tiled<<<grid, block>>>(a, b, c, side)));
    compare("product-by-columns/by-rows", TIME(product<false><<<grid, block>>>(a, b, c, side)), plain);

    const float tree = TIME(tree_sum<false><<<n / 256, 256>>>(a, c));
    compare("modulo-sum/sequential", TIME(tree_sum<true><<<n / 256, 256>>>(a, c)), tree);
    const float contended = TIME(atomic_sum<<<n / 256, 256>>>(a, c, 0));
    compare("atomic-sum/tree", contended, tree);
    compare("contended-atomics/spread", contended, TIME(atomic_sum<<<n / 256, 256>>>(a, c, n - 1)));

    auto* bytes = filled<unsigned char>(n, scrambled);
    auto* bins = zeros<unsigned>(256);
    compare("global-histogram/shared", TIME(histogram<<<256, 256>>>(bytes, bins, n)),
            TIME(histogram_shared<<<256, 256>>>(bytes, bins, n)));

    compare("blocks-of-32/of-256", TIME(add<<<4 * n / 32, 32>>>(a, b)), TIME(add<<<4 * n / 256, 256>>>(a, b)));
    compare("64-launches/one", TIME(for (int k = 0; k < 64; k++) add<<<4, 256>>>(a + k * 1024, c + k * 1024)),
            TIME(add<<<256, 256>>>(a, c)));
    auto* doubles = zeros<double>(n / 4);
    compare("double/float", TIME(iterate<<<1024, 256>>>(doubles, 256)),
            TIME(iterate<<<1024, 256>>>(c, 256)));

    cudaMallocHost(&pinned, n);
    for (int i = 0; i < n / 4; i++) pinned[i] = 0;
    compare("256-copies/one",
            TIME(for (int k = 0; k < 256; k++) cudaMemcpy(c + k * 1024, pinned + k * 1024, 4096, cudaMemcpyDefault)),
            TIME(cudaMemcpy(c, pinned, n, cudaMemcpyDefault)));

    cudaMallocManaged(&managed, 4 * n);
    const auto touch = [&] { std::fill_n(managed, n, 1.0f); };
    const float faulting = microseconds(touch, [&] { add<<<n / 256, 256>>>(a, managed); });
    compare("page-faults/prefetch", faulting, microseconds(touch, [&] {
                cudaMemPrefetchAsync(managed, 4 * n, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0);
                add<<<n / 256, 256>>>(a, managed);
            }));
}
