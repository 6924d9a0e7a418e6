// Model-written kernels with the host functions that launch them. The host code needs headers that are not here.
#define THREADS 128

__global__ void pairs(float* v, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count / 2) v[count - 1 - i] = v[i];
}

__global__ void pixels(unsigned char* image, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) image[i] /= 2;
}

template <typename scalar_t, int TILE>
__global__ void flip(const scalar_t* in, scalar_t* out, int rows, int cols) {
    extern __shared__ float tile[];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x < cols && y < rows) tile[threadIdx.y * TILE + threadIdx.x] = in[y * cols + x];
    __syncthreads();
    if (x < cols && y < rows) out[x * rows + y] = tile[threadIdx.y * TILE + threadIdx.x];
}

__global__ void windows(const float* in, float* out, int length, int window, int out_length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= out_length) return;
    float sum = 0;
    for (int j = 0; j < window; ++j) sum += in[i + j];
    out[i] = sum;
}

__global__ void counted_tiles(float* out, int M, int N) {
    int across = (N + 7) / 8, row = blockIdx.x / across * 8 + threadIdx.x / 8;
    int col = blockIdx.x % across * 8 + threadIdx.x % 8;
    if (row < M && col < N) out[row * N + col] = 0;
}

__global__ void exact(float* v, int n) { v[blockIdx.x * blockDim.x + threadIdx.x] = n; }

__global__ void checked(float* v, int n) { v[blockIdx.x * blockDim.x + threadIdx.x] = n; }

__global__ void lone_block(float* v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = 0;
}

__global__ void __launch_bounds__(64) too_many(float* v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = 0;
}

// The next three have a fault under their own launch.
__global__ void no_check(float* v, int n) { v[blockIdx.x * blockDim.x + threadIdx.x] = n; }

__global__ void short_array(float* v, int n) {
    __shared__ float part[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    part[threadIdx.x] = i;
    if (i < n) v[i] = part[threadIdx.x];
}

__global__ void elements_for_bytes(float* v, int n) {
    extern __shared__ float tile[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = i;
    if (i < n) v[i] = tile[threadIdx.x];
}

void on_tensors(Tensor in, Tensor out) {
    const auto h = in.size(0), w = in.size(1);
    int threads = 96;
    pixels<<<cdiv(w * h, threads), threads>>>(in.data_ptr<unsigned char>(), h * w);
    constexpr int side = 4 * 3;
    dim3 block(side, side), grid(ceil(w / float(block.x)), (h + block.y - 1) / block.y);
    flip<scalar_t, side><<<grid, block, side * side * sizeof(float)>>>(in.data(), out.data(), h, w);
}

void on_arrays(float* v, float* out, int n, int m) {
    pairs<<<(n / 2 + THREADS - 1) / THREADS, THREADS>>>(v, n);
    const int window = 5, shorter = n - window + 1;
    windows<<<(shorter + 31) / 32, 32>>>(v, out, n, window, shorter);
    counted_tiles<<<((m + 7) / 8) * ((n + 7) / 8), 64>>>(out, m, n);
    exact<<<n / THREADS, THREADS>>>(v, n);
    lone_block<<<1, THREADS>>>(v, n);
    too_many<<<(n + THREADS - 1) / THREADS, THREADS>>>(v, n);
    int blocks = (n + THREADS - 1) / THREADS;
    no_check<<<blocks, THREADS>>>(v, n);
    short_array<<<blocks, THREADS>>>(v, n);
    elements_for_bytes<<<blocks, THREADS, THREADS>>>(v, n);
}

void on_whole_blocks(float* v, int n) {
    assert(v != nullptr && n % THREADS == 0);
    checked<<<(n + THREADS - 1) / THREADS, THREADS>>>(v, n);
}

// The host counts the tiles, and the kernel takes each to be whole. Its grid is the number of sequences.
__global__ void in_tiles(const float* in, float* out, int length, int tiles, int side) {
    extern __shared__ float part[];
    for (int tile = 0; tile < tiles; ++tile) {
        int at = blockIdx.x * length + tile * side + threadIdx.x;
        part[threadIdx.x] = in[at];
        __syncthreads();
        out[at] = part[side - 1 - threadIdx.x];
        __syncthreads();
    }
}

// Only the block is known, and it is an argument.
__global__ void with_bias(float* v, const float* bias, int width, int total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < total) v[i] += bias[i % width];
}

__global__ void one_per_element(float* v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = 0;
}

void on_sequences(Tensor in, Tensor out, int few) {
    const int side = 32, length = in.size(1), tiles = ceil((float)length / side);
    in_tiles<<<in.size(0), side, side * sizeof(float)>>>(in.data(), out.data(), length, tiles, side);
    with_bias<<<in.size(0), in.size(1)>>>(out.data(), in.data(), in.size(1), in.numel());
    one_per_element<<<1, few>>>(out.data(), few);
}

// `last` is an index, and no length.
__global__ void clear_range(float* v, int n, int from, int last) {
    int i = from + blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= last) v[i] = 0;
}

__global__ void by_groups(float* v, int width, int groups, int each) {
    v[blockIdx.x * each + threadIdx.x % each] = 1.0f / width;
}

void on_parts(float* v, int n, int from, int last, int groups) {
    clear_range<<<(last - from + THREADS) / THREADS, THREADS>>>(v, n, from, last);
    by_groups<<<groups, n / groups>>>(v, n, groups, n / groups);
}
