// Kernels in many styles, for the tests of explain(). After each comes what one of its threads is shown.
// A line "//> KERNEL N THREAD" launches 3 blocks of 8 threads over a (its indices), b (ones) and c, of 20 ints each.
// The lines "//: " that follow are the explanation; a check ends in its outcome.
#define TILE 4
#define AT(row, col) ((row) * TILE + (col))
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define CLEAR(p) p[0] = 0; p[1] = 1
constexpr int halo = 2;
#define ARGS const int* a, const int* b, int* c, int n

__global__ void guarded(ARGS) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;  // i = 7;
    if (i < n) c[i] = a[i] + /* b[0] */ b[i];
}
//> guarded 20 13
//: i = 1 × 8 + 5 = 13
//: 13 < 20  passes
//: c[13] = a[13] + b[13] = 14
//> guarded 20 21
//: i = 2 × 8 + 5 = 21
//: 21 < 20  fails  stopped
//> guarded 24 21
//: i = 2 × 8 + 5 = 21
//: 21 < 24  passes
//: c[21] = a[21] + b[21]  outside

__global__ void early(ARGS) {
    const unsigned int i = threadIdx.x +
                           blockIdx.x * blockDim.x,
                       twice = 2 * i;
    if (i >= n) return;
    int five = 5; int copy = five; copy++; --five;
    c[i] = twice;
    c[i] *= copy + five;
}
//> early 20 9
//: i = 1 + 1 × 8 = 9
//: twice = 2 × 9 = 18
//: 9 >= 20  fails
//: five = 5
//: copy = five
//: copy = copy + 1 = 6
//: five = five - 1 = 4
//: c[9] = 18
//: c[9] = c[9] × (6 + 4) = 180
//> early 20 20
//: i = 4 + 2 × 8 = 20
//: twice = 2 × 20 = 40
//: 20 >= 20  passes  stopped
//: return

__global__ void chain(ARGS) {
    int i = threadIdx.x;
    if (i < 2) c[i] = 0; else if (i < 4 ||
        i == 7) c[i] = 1; else c[i] = 2;
    if (i > 0 && a[i - 1] > 3) {
        c[i + 8] = a[i - 1] + a[i + 1];
    } else if (!(i % 2)) {
        c[i + 8] = -1;
    }
}
//> chain 20 0
//: i = 0
//: 0 < 2  passes
//: c[0] = 0
//: 0 > 0 and a[0 - 1] > 3  fails
//: !(0 % 2)  passes
//: c[8] = -1
//> chain 20 3
//: i = 3
//: 3 < 2  fails
//: 3 < 4 or 3 == 7  passes
//: c[3] = 1
//: 3 > 0 and a[2] > 3  fails
//: !(3 % 2)  fails
//> chain 20 5
//: i = 5
//: 5 < 2  fails
//: 5 < 4 or 5 == 7  fails
//: c[5] = 2
//: 5 > 0 and a[4] > 3  passes
//: c[13] = a[4] + a[6] = 10

__global__ void stride(ARGS) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        c[i % 20] = i;
    }
}
//> stride 200 1
//: i = 0 × 8 + 1 = 1
//: 1 < 200  passes
//: c[1] = 1
//: i = 1 + 3 × 8 = 25
//: 25 < 200  passes
//: c[5] = 25
//: i = 25 + 3 × 8 = 49
//: … 6 more times round the loop
//: 193 < 200  passes
//: c[13] = 193
//: i = 193 + 3 × 8 = 217
//: 217 < 200  fails
//> stride 20 22
//: i = 2 × 8 + 6 = 22
//: 22 < 20  fails  stopped

__global__ void loops(ARGS) {
    int sum = 0;
    for (int k = 0; k < 2; ++k) sum += a[k + 3];
    int j = 1;
    while (j < n) j *= 3;
    do {
        j -= 5;
    } while (j > 0);
    for (int lo = 0,
             hi = 3;
         lo < hi;
         lo++, hi--) {
        if (lo == 0) continue;
        c[lo] = hi;
    }
    while (true) {
        if (++sum > 8) break;
    }
    c[0] = sum + j;
}
//> loops 4 0
//: sum = 0
//: k = 0
//: 0 < 2  passes
//: sum = 0 + a[3] = 3
//: k = 0 + 1 = 1
//: 1 < 2  passes
//: sum = 3 + a[4] = 7
//: k = 1 + 1 = 2
//: 2 < 2  fails
//: j = 1
//: 1 < 4  passes
//: j = 1 × 3 = 3
//: 3 < 4  passes
//: j = 3 × 3 = 9
//: 9 < 4  fails
//: j = 9 - 5 = 4
//: 4 > 0  passes
//: j = 4 - 5 = -1
//: -1 > 0  fails
//: lo = 0
//: hi = 3
//: 0 < 3  passes
//: 0 == 0  passes
//: continue
//: lo = 0 + 1 = 1
//: hi = 3 - 1 = 2
//: 1 < 2  passes
//: 1 == 0  fails
//: c[1] = 2
//: lo = 1 + 1 = 2
//: hi = 2 - 1 = 1
//: 2 < 1  fails
//: true  passes
//: ++sum > 8  fails
//: true  passes
//: ++sum > 8  passes
//: break
//: c[0] = 9 + (-1) = 8

__global__ void nested(ARGS) {
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            c[x] = y;
}
//> nested 6 0
//: y = 0
//: 0 < 6  passes
//: x = 0
//: 0 < 6  passes
//: c[0] = 0
//: x = 0 + 1 = 1
//: 1 < 6  passes
//: c[1] = 0
//: x = 1 + 1 = 2
//: … 3 more times round the loop
//: 5 < 6  passes
//: c[5] = 0
//: x = 5 + 1 = 6
//: 6 < 6  fails
//: y = 0 + 1 = 1
//: 1 < 6  passes
//: x = 0
//: 0 < 6  passes
//: c[0] = 1
//: x = 0 + 1 = 1
//: 1 < 6  passes
//: c[1] = 1
//: x = 1 + 1 = 2
//: … 3 more times round the loop
//: 5 < 6  passes
//: c[5] = 1
//: x = 5 + 1 = 6
//: 6 < 6  fails
//: y = 1 + 1 = 2
//: … 3 more times round the loop
//: 5 < 6  passes
//: x = 0
//: 0 < 6  passes
//: c[0] = 5
//: x = 0 + 1 = 1
//: 1 < 6  passes
//: c[1] = 5
//: x = 1 + 1 = 2
//: … 3 more times round the loop
//: 5 < 6  passes
//: c[5] = 5
//: x = 5 + 1 = 6
//: 6 < 6  fails
//: y = 5 + 1 = 6
//: 6 < 6  fails

__global__ void overrun(ARGS) {
    for (int k = 0; k < n; k++) c[k] = k;
}
//> overrun 100 0
//: k = 0
//: 0 < 100  passes
//: c[0] = 0
//: k = 0 + 1 = 1
//: 1 < 100  passes
//: c[1] = 1
//: k = 1 + 1 = 2
//: … 18 more times round the loop
//: 20 < 100  passes
//: c[20] = 20  outside
//: k = 20 + 1 = 21
//: … 78 more times round the loop
//: 99 < 100  passes
//: c[99] = 99  outside
//: k = 99 + 1 = 100
//: 100 < 100  fails

__global__ void numbers(ARGS) {
    int left = threadIdx.x - 3;
    int square = left * left - left;
    unsigned wrapped = threadIdx.x - 3;
    if (threadIdx.x - 3 < n) c[0] = 1;
    float x = 0.0f, half = (float)n / 2;
    int whole = n / 2, cut = half * 1.5f;
    size_t far = static_cast<size_t>(n) << 33;
    bool small = n < 8;
    int pick = small ? a[2] : -left;
    c[1] = left < 0 ? square : wrapped + x + whole + cut + far + pick;
}
//> numbers 7 1
//: left = 1 - 3 = -2
//: square = -2 × (-2) - (-2) = 6
//: wrapped = 1 - 3, stored as 4294967294
//: 1 - 3 < 7 (as unsigned)  fails
//: x = 0
//: half = (float)7 / 2 = 3.5
//: whole = 7 / 2 = 3
//: cut = 3.5 × 1.5, stored as 5
//: far = static_cast<size_t>(7) << 33 = 60129542144
//: small = (7 < 8) = true
//: pick = (true ? a[2] : -(-2)) = 2
//: c[1] = (-2 < 0 ? 6 : 4294967294 + 0 + 3 + 5 + 60129542144 + 2) = 6

__global__ void tiles(ARGS) {
    __shared__ int tile[2][TILE];
    __shared__ int total;
    int row = threadIdx.x / TILE, col = threadIdx.x % TILE;
    tile[row][col] = a[AT(row, col) + halo];
    if (threadIdx.x == 6) total = 9;
    __syncthreads();
    if (col < MIN(n, 3)) c[threadIdx.x] = tile[1 - row][col] * total;
    atomicAdd(&c[19], col);
    CLEAR(c);
}
//> tiles 20 6
//: row = 6 / 4 = 1
//: col = 6 % 4 = 2
//: tile[1][2] = a[8] = 8
//: 6 == 6  passes
//: total = 9
//: __syncthreads()
//: 2 < MIN(20, 3)  passes
//: c[6] = tile[1 - 1][2] × total = 36
//: atomicAdd(&c[19], 2)
//: CLEAR(c)
//: c[0] = 0
//: c[1] = 1

struct Pair { int x, y; };

__global__ void pointers(ARGS) {
    int i = threadIdx.x;
    const int* row = a + 2 * TILE;
    int* out = &c[i];
    *out = row[i + 1] * *b;
    c[a[i] + 1] = sizeof(int) * i;
    int& slot = c[10];
    slot = 4;
    Pair p = {i, 2};
    p.y = p.x * 3;
    int own[2];
    own[i & 1] = p.y;
    c[i++] = own[1];
    c[i] = i;
}
//> pointers 20 3
//: i = 3
//: row = a + 2 × 4 = &a[8]
//: out = &c[3]
//: *out = row[4] × *b = 12
//: c[4] = sizeof(int) × 3 = 12
//: slot = c[10]
//: slot = 4
//: c[10] = 4
//: p = {3, 2}
//: p.y = p.x × 3
//: own[3 & 1] = p.y
//: c[3] = own[1] = 9
//: c[4] = 4

__device__ int twice(int v) { return v * 2; }
__device__ __forceinline__ int next(int i) {
    int after = i + 1;
    return after;
}
__device__ void bump(int& v) { v += 10; }
template <int Step> __device__ int scaled(int v) {
    if (Step > 1) v *= Step;
    return v;
}

__global__ void calls(ARGS) {
    int i = threadIdx.x;
    int j = twice(i) +
            twice(i + 1);
    int k = next(j);
    bump(j);
    if (twice(i) < n) c[i] = min(j, k) + scaled<3>(i);
}
//> calls 20 2
//: i = 2
//: return 2 × 2
//: return 3 × 2
//: j = twice(2) + twice(2 + 1) = 10
//: after = i + 1 = 11
//: return 11
//: k = next(10) = 11
//: bump(10)
//: v = v + 10
//: return 2 × 2
//: twice(2) < 20  passes
//: Step > 1  passes
//: v = 2 × Step = 6
//: return 6
//: c[2] = min(20, 11) + scaled<3>(2) = 17

__global__ void odd(ARGS) {
    int i = threadIdx.x;
    if (i > n) i = n;
    int t = i; i = n + 1; n = t;
    switch (i) {
        case 4: c[0] = 1; break;
        default: c[0] = 2;
    }
    auto put = [&](int at) { c[at] = n; };
    put(2);
    {
        int i = 9;
        c[i] = t;
    }
    c[i] = t = 1;
}
//> odd 3 5
//: i = 5
//: 5 > 3  passes
//: i = 3
//: t = 3
//: i = 3 + 1 = 4
//: n = 3
//: switch 4
//: c[0] = 1
//: break
//: put(2)
//: c[2] = 3
//: i = 9
//: c[9] = 3
//: c[4] = t = 1

__global__ void endless(ARGS) {
    int sum = 0;
    for (int k = 0; k < n; k++) {
        sum += k;
    }
    c[0] = sum;
}
//> endless 20000 0
//: sum = 0
//: k = 0
//: 0 < 20000  passes
//: sum = 0 + 0 = 0
//: k = 0 + 1 = 1
//: 1 < 20000  passes
//: sum = 0 + 1 = 1
//: k = 1 + 1 = 2
//: … many more times round the loop
//: 19999 < 20000  passes
//: sum = 199970001 + 19999 = 199990000
//: k = 19999 + 1 = 20000
//: 20000 < 20000  fails
//: c[0] = 199990000

__global__ void reduce(ARGS) {
    __shared__ int s[8];
    unsigned tid = threadIdx.x;
    s[tid] = (tid < n) ? a[tid] : 0;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
        if (tid < d) s[tid] += s[tid + d];
        __syncthreads();
    }
    if (tid == 0) c[blockIdx.x] = s[0];
}
//> reduce 20 3
//: tid = 3
//: s[3] = ((3 < 20) ? a[3] : 0) = 3
//: __syncthreads()
//: d = 8 / 2 = 4
//: 4 > 0  passes
//: 3 < 4  passes
//: s[3] = s[3] + s[7] = 10
//: __syncthreads()
//: d = 4 >> 1 = 2
//: 2 > 0  passes
//: 3 < 2  fails
//: __syncthreads()
//: d = 2 >> 1 = 1
//: 1 > 0  passes
//: 3 < 1  fails
//: __syncthreads()
//: d = 1 >> 1 = 0
//: 0 > 0  fails
//: 3 == 0  fails

__global__ void one_line(ARGS) { int i = threadIdx.x; if (i < n && i > 0) c[i] = a[i - 1] * 2; }
//> one_line 20 3
//: i = 3
//: 3 < 20 and 3 > 0  passes
//: c[3] = a[2] × 2 = 4
//> one_line 20 0
//: i = 0
//: 0 < 20 and 0 > 0  fails  stopped

#define EACH(i, n) for (int i = threadIdx.x; i < n; i += blockDim.x)

__global__ void hidden(ARGS) {
    EACH(i, n) {
        c[i] = i;
    }
    for (;;) {
        n /= 2;
        if (n < 3)
            break;
    }
    for (int k = 0; k < 2; k++) if (a[k] == 1) c[k] = n;
    int x = 0;
    x += -n;
    x -= n + 1;
    c[2] = x;
}
//> hidden 10 1
//: EACH(i, 10)
//: i = 1
//: c[1] = 1
//: EACH(i, 10)
//: i = 9
//: c[9] = 9
//: EACH(i, 10)
//: i = 17
//: n = 10 / 2 = 5
//: 5 < 3  fails
//: n = 5 / 2 = 2
//: 2 < 3  passes
//: break
//: k = 0
//: 0 < 2  passes
//: a[0] == 1  fails
//: k = 0 + 1 = 1
//: 1 < 2  passes
//: a[1] == 1  passes
//: c[1] = 2
//: k = 1 + 1 = 2
//: 2 < 2  fails
//: x = 0
//: x = 0 + (-2) = -2
//: x = -2 - (2 + 1) = -5
//: c[2] = -5
