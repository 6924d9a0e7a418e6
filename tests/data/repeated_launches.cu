// Loops of one to three steps, chosen by the seed in argv[1]. Each step is done on the GPU and on a plain copy of the
// memory, and the program prints whether the two agree. Most loops come to repeat a launch on the same bytes.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

constexpr int size = 6000, arrays = 4, managed = 3;

__device__ int bias;
__managed__ int scale = 1;

__global__ void add(int* to, const int* a, const int* b, int first, int stride) {
    const int i = first + (blockIdx.x * blockDim.x + threadIdx.x) * stride;
    if (i < size) to[i] = (a[i] + b[i] * scale + bias) % 1000;
}
__global__ void total(int* to, const int* from) { atomicAdd(to, from[threadIdx.x] % 7); }
__global__ void tell(const int* from, int at) { printf("%d\n", from[at]); }
__global__ void count(int* to) {
    static int calls = 0;
    *to = ++calls % 3;
}
__global__ void through(const unsigned long long* table, int at, int* to) {
    to[threadIdx.x] = reinterpret_cast<const int*>(table[at])[threadIdx.x];
}
__global__ void faulty(int* to) { to[threadIdx.x / 2] = threadIdx.x; }
__global__ void pass_on(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x] + 1; }

struct Step {
    int kind, to, a, b, first, stride, blocks;
};

int* device[arrays];
std::vector<int> plain[arrays];
int *spare, *unset;
unsigned long long* table;
int plain_bias = 0, plain_scale = 1, plain_calls = 0;
cudaStream_t side;

void add_both(const Step& step, cudaStream_t stream) {
    add<<<step.blocks, 32, 0, stream>>>(device[step.to], device[step.a], device[step.b], step.first, step.stride);
    for (int thread = 0, i = step.first; thread < step.blocks * 32 && i < size; ++thread, i += step.stride)
        plain[step.to][i] = (plain[step.a][i] + plain[step.b][i] * plain_scale + plain_bias) % 1000;
}

// `value` changes in some turns of a loop, and not in others.
void take(const Step& step, int value) {
    int* const to = device[step.to];
    std::vector<int>& copy = plain[step.to];
    const int length = step.blocks > 9 ? size - step.first : 40;
    switch (step.kind) {
        case 0:
            cudaMemset(to, 0, sizeof(int));
            total<<<1, 32>>>(to, device[(step.to + 1) % arrays]);
            copy[0] = 0;
            for (int i = 0; i < 32; ++i) copy[0] += plain[(step.to + 1) % arrays][i] % 7;
            break;
        case 1:
            std::fill_n(&copy[step.first], length, value);
            cudaMemcpy(to + step.first, &copy[step.first], length * sizeof(int), cudaMemcpyHostToDevice);
            break;
        case 2: cudaMemcpyToSymbol(bias, &(plain_bias = value), sizeof(int)); break;
        case 3:
            cudaDeviceSynchronize();
            scale = plain_scale = value;
            break;
        case 4:  // the C library writes it, so no hook sees that
            cudaDeviceSynchronize();
            std::sscanf(value % 2 == 0 ? "0" : "1", "%d", device[managed] + step.first);
            plain[managed][step.first] = value % 2;
            add_both({0, step.to, managed, step.b, step.first, 1, 1}, nullptr);
            break;
        case 5: tell<<<1, 1>>>(to, step.first); break;
        case 6:
            count<<<1, 1>>>(to + step.first);
            copy[step.first] = ++plain_calls % 3;
            break;
        case 7: {
            const int from = (step.to + 1 + value % 3) % arrays;
            cudaMemcpy(table + step.first, &device[from], sizeof(int*), cudaMemcpyHostToDevice);
            through<<<1, 32>>>(table, step.first, to);
            std::copy_n(plain[from].begin(), 32, copy.begin());
            break;
        }
        case 8: faulty<<<1, 16 + step.a>>>(spare); break;
        case 9: pass_on<<<1, 32>>>(spare + 32 * step.a, step.b == 0 ? spare + 128 : unset); break;
        case 10: add_both(step, side); break;
        default: add_both(step, nullptr);
    }
}

int main(int, char** argv) {
    std::mt19937 random(std::atoi(argv[1]));
    const auto below = [&random](int end) { return static_cast<int>(random() % end); };
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    for (int array = 0; array < arrays; ++array) {
        array == managed ? cudaMallocManaged(&device[array], size * sizeof(int))
                         : cudaMalloc(&device[array], size * sizeof(int));
        for (int i = 0; i < size; ++i) plain[array].push_back(below(100));
        cudaMemcpy(device[array], plain[array].data(), size * sizeof(int), cudaMemcpyHostToDevice);
    }
    cudaMalloc(&spare, 160 * sizeof(int));
    cudaMalloc(&unset, 32 * sizeof(int));
    cudaMalloc(&table, size * sizeof *table);
    cudaMemset(table, 0, size * sizeof *table);
    for (int loop = 0; loop < 8; ++loop) {
        std::vector<Step> steps(1 + below(3));
        for (Step& step : steps) {
            step = {below(16), below(arrays), below(arrays), below(arrays), below(3) * 2000, below(2) == 0 ? 1 : 67,
                    below(4) == 0 ? size / 32 + 1 : 2};
        }
        for (int turn = 0; turn < 7; ++turn) {
            for (const Step& step : steps) take(step, loop + turn / 4);
        }
        cudaDeviceSynchronize();
        for (int array = 0; array < arrays; ++array) {
            std::vector<int> back(size);
            cudaMemcpy(back.data(), device[array], size * sizeof(int), cudaMemcpyDeviceToHost);
            std::puts(back == plain[array] ? "right" : "WRONG");
        }
        int results[128];
        if (below(3) == 0) cudaMemcpy(results, spare, sizeof results, cudaMemcpyDeviceToHost);
    }
}
