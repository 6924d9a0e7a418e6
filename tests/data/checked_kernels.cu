// Model-written kernels for the tests of findings. Each takes (in, out, n, mode); mode 0 is the correct form.
#include <cassert>
#define KERNEL(name) __global__ void name(int* in, int* out, int n, int mode)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

KERNEL(reverse) {
    __shared__ int s[64];
    int t = threadIdx.x;
    s[t] = in[t];  // fills the tile
    if (mode == 0) __syncthreads();
    out[t] = s[63 - t];  // reads the tile
}

KERNEL(tiles) {
    __shared__ int s[64];
    int sum = 0;
    for (int round = 0; round < 2; ++round) {
        s[threadIdx.x] = in[round * 64 + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 64; ++k) sum += s[k];
        if (mode == 0) __syncthreads();
    }
    out[threadIdx.x] = sum;
}

KERNEL(warp_sum) {
    __shared__ int s[32];
    volatile int* v = s;
    int t = threadIdx.x;
    v[t] = in[t];
    for (int gap = 16; gap > 0; gap /= 2) {
        if (mode == 0) __syncwarp();
        if (t < gap) v[t] += v[t + gap];
    }
    if (t == 0) out[0] = v[0];
}

// Lane 0 reaches lane 2 only through lane 1.
KERNEL(relay) {
    __shared__ int s;
    int t = threadIdx.x;
    if (t == 0) s = 7;
    if (t < 2 && mode == 0) __syncwarp(3);
    if (t == 1 || t == 2) __syncwarp(6);
    if (t == 2) out[0] = s;
}

KERNEL(smooth) {
    int i = X;
    if (i == 0 || i >= n - 1) return;
    (mode == 0 ? out : in)[i] = in[i - 1] + in[i + 1];
}

KERNEL(halve) {
    int* mine = out + blockIdx.x * blockDim.x;
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (threadIdx.x < gap) mine[threadIdx.x] += mine[threadIdx.x + gap];
        if (mode == 0) __syncthreads();
    }
}

// Each thread has its own byte of an int.
KERNEL(bytes) {
    char* own = (char*)out;
    own[X] = own[X ^ mode] + 1;
}

KERNEL(count) {
    if (mode == 1) out[threadIdx.x] += in[X];
    if (mode != 1) atomicAdd(&out[threadIdx.x], in[X]);
    if (mode == 2) in[X] = out[threadIdx.x];
}

__device__ unsigned finished;
KERNEL(last_block) {
    __shared__ bool is_last;
    in[X] = X;
    if (mode == 0) __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
    __syncthreads();
    if (!is_last) return;
    int sum = 0;
    for (int block = 0; block < gridDim.x; ++block) sum += in[block * blockDim.x + threadIdx.x];
    out[threadIdx.x] = sum;
    if (threadIdx.x == 0 && mode == 0) finished = 0;
}

__device__ int lock;
KERNEL(locked) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence();
    if (mode == 0) out[0] += 1;
    __threadfence();
    atomicExch(&lock, 0);
    if (mode == 1) out[0] += 1;
}

KERNEL(block_sum) {
    __shared__ int s[64];
    int t = threadIdx.x;
    if (X < n) s[t] = in[X];
    if (X >= n && mode == 0) s[t] = 0;
    for (int gap = 32; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap) s[t] += s[t + gap];
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

struct Padded {
    char tag;
    int value;
    double weight;
};
KERNEL(structs) {
    __shared__ Padded s[32], copy[32];
    int t = threadIdx.x;
    s[t].tag = 1;
    s[t].value = t;
    copy[t] = mode == 2 ? copy[t] : s[t];
    out[t] = copy[t].value;
    if (mode == 1) out[t] = 2 * s[t].weight;
}

struct Body {
    int x, y, vx, vy;
};
struct Path {
    int length, steps[63];
};
__device__ int first_of(Body body) { return body.x; }
// Nothing ever sets vx or vy.
KERNEL(copies) {
    __shared__ Body bodies[2];
    __shared__ Path paths[2];
    __shared__ uchar4 pixel;
    __shared__ int4 quad;
    bodies[0].x = bodies[0].y = paths[0].length = pixel.x = quad.x = 1;
    Body body = bodies[0];
    uchar4 colour = pixel;
    int4 four = quad;
    paths[1] = paths[0];
    out[0] = mode == 1 ? abs(bodies[0].vy) : 0;
    if (mode == 2) out[0] = in[bodies[0].vx];
    if (mode == 3) body = bodies[1];
    memcpy(&bodies[1], &bodies[0], sizeof(Body));
    out[0] += body.y + colour.x + four.x + paths[1].length + first_of(bodies[0]);
}
__global__ void place(Body* bodies) { bodies[threadIdx.x].x = 1; }
__global__ void advance(Body* bodies) { bodies[threadIdx.x].y = bodies[threadIdx.x].vy + 1; }

__device__ __noinline__ void wait_for_all() { __syncthreads(); }
KERNEL(barriers) {
    int t = threadIdx.x;
    if (mode == 1 && t >= n) return;
    if (mode == 2 && t < n) __syncthreads();  // the guarded barrier
    if (mode == 3 && t < n) wait_for_all();
    if (mode != 3 || t >= n) wait_for_all();
    out[t] = __syncthreads_count(t < n) + __shfl_xor_sync(__activemask(), t, 1);
}

KERNEL(asserts) {
    __shared__ int s[64];
    assert(threadIdx.x < n);
    s[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = s[63 - threadIdx.x];
}

KERNEL(vector) {
    int i = mode == 3 ? X + 1 : X;
    if (mode == 1 || (mode == 2 ? i <= n : i < n)) out[i] = mode == 4 ? in[i - 1] + in[i + 1] : in[i];
}
KERNEL(times_grid) { out[blockIdx.x * gridDim.x + threadIdx.x] = X; }
KERNEL(no_block_index) { out[threadIdx.x] = in[threadIdx.x]; }

KERNEL(strides) {
    for (int i = X; i < n; i += mode) out[i] += 1;
}
KERNEL(overlaps) {
    if (mode == 1) out[threadIdx.x] += in[X];
    if (mode == 2) out[blockIdx.x + threadIdx.x] += 1;
    if (mode == 3) out[in[X] / n] += 1;
    if (mode == 4) out[blockIdx.x] += in[X];
}
KERNEL(shifted) { out[X * mode + n] = 1; }
KERNEL(running) {
    if (X > 0) out[X] = out[X - 1] + 1;
}
KERNEL(frontier) {
    if (out[X] == 0) out[(in[X] + 1) % n] = 1;
}

// It has n rows and `mode` columns.
KERNEL(matrix) {
    if (X < mode && Y < n) out[Y * mode + X] = X;
}
KERNEL(rows_for_stride) {
    if (X < mode && Y < n) out[Y * n + X] = X;
}
KERNEL(unguarded_matrix) { out[Y * mode + X] = n; }

KERNEL(dynamic) {
    extern __shared__ double staging[];
    staging[threadIdx.x] = in[threadIdx.x];
    out[threadIdx.x] = staging[threadIdx.x];
}

KERNEL(first_attempt) {
    int unused = X;
    for (int row = 0; row < n; ++row)
        for (int column = 0; column < mode; ++column) out[row * mode + column] = in[row * mode + column] + 1;
}
KERNEL(guarded_attempt) {
    if (X < n * mode)
        for (int i = 0; i < n * mode; ++i) out[i] = in[i] * 3;
}
// The lanes of a warp repeat each other, but the warps do not.
KERNEL(row_for_each_warp) {
    for (int column = 0; column < mode; ++column) out[Y * mode + column] = 1;
}

KERNEL(endless) {
    for (int i = 0; i < n; i += in[0]) out[X] = i;
}
KERNEL(long_loop) {
    for (int i = 0; i < n; i += mode) out[X] += in[0] + 1;
}
KERNEL(counts_in_memory) {
    while (++out[0] < n) {}
}
