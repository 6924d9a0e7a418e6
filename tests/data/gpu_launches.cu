// Launches that the GPU engine can run for a whole program, and launches that it must leave to the simulator.
// With an argument, the program makes mistakes instead.
#include <cassert>
#include <cstdio>

constexpr int n = 128;
__constant__ int weights[4];
__device__ int total = 5;
__device__ int primes[4] = {2, 3, 5, 7};
__managed__ int largest;

struct Node {
    int* values;
    Node* next;
};

#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void weigh(const int* in, int* out) { out[INDEX] = in[INDEX] * weights[INDEX % 4] + primes[INDEX % 4]; }
__global__ void add_up(const int* in) {
    __shared__ int part[64];
    part[threadIdx.x] = in[INDEX];
    __syncthreads();
    atomicAdd(&total, part[63 - threadIdx.x]);
    atomicMax(&largest, in[INDEX]);
}
__global__ void chain(Node* first, Node* second, int* values) {
    *first = {nullptr, second};
    *second = {values + 3, nullptr};
}
__global__ void follow(const Node* first, int* managed) { managed[INDEX] += first->next->values[INDEX]; }
__global__ void show(const int* values, int index) { printf("kernel: %d %d\n", values[index], total); }
__global__ void keep_address(int** place) { *place = primes; }
__global__ void use_address(int** place, int* out) { out[0] = (*place)[3]; }
__global__ void tell_sm(int* out) { asm("mov.u32 %0, %%nsmid;" : "=r"(out[1])); }

__global__ void fill(int* out) { out[INDEX] = INDEX; }
__global__ void branch(const int* in, int* out) {
    if (in[INDEX] > 3) out[INDEX] = 1;
}
__global__ void insist(const int* in) { assert(in[INDEX] != 7); }

// These have 32 blocks, and the last 31 do the work.
__global__ void turn(int* out, int turns) {
    int sum = 0;
    for (int k = 0; k < (blockIdx.x == 0 ? 0 : turns); ++k) sum += k;
    out[INDEX] = sum;
}

int mistakes(int* in, int* out) {
    fill<<<3, 64>>>(in);     // 64 threads are out of bounds
    fill<<<1, 64>>>(out);    // the second half stays unset
    show<<<1, 1>>>(out, 63);
    show<<<1, 1>>>(out, 64);
    branch<<<2, 64>>>(out, in);
    insist<<<1, 64>>>(out);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    return 0;
}

int main(int argc, char**) {
    int host[n], factors[4] = {1, 10, 100, 1000}, *in, *out, *managed, **place;
    Node *first, *second, node;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    if (argc > 1) return mistakes(in, out);
    cudaMalloc(&first, sizeof node);
    cudaMalloc(&second, sizeof node);
    cudaMalloc(&place, sizeof *place);
    cudaMallocManaged(&managed, 64 * sizeof(int));
    for (int i = 0; i < n; ++i) host[i] = i, managed[i / 2] = i;
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(weights, factors, sizeof factors);

    weigh<<<1, 64>>>(in + 64, out);
    weigh<<<1, 64>>>(in, out + 64);
    add_up<<<2, 64>>>(out);
    chain<<<1, 1>>>(first, second, out);
    follow<<<1, 64>>>(first, managed);
    show<<<1, 1>>>(out, 5);
    keep_address<<<1, 1>>>(place);
    use_address<<<1, 1>>>(place, in);
    tell_sm<<<1, 1>>>(in);
    cudaMemcpy(host, in, sizeof host, cudaMemcpyDeviceToHost);
    cudaMemcpy(&node, second, sizeof node, cudaMemcpyDeviceToHost);
    int sum = 0;
    cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    printf("host: %d %d %d %d %d %d\n", sum, largest, managed[63], int(node.values - out), host[0], host[1]);

    turn<<<32, 4>>>(out, 2);
    turn<<<32, 4>>>(out, 100);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("turns: %d %d\n", host[0], host[n - 1]);
}
