// Four host threads, each with its own stream and buffer.
#include <cstdio>
#include <thread>
#include <vector>

__global__ void collatz(unsigned first, unsigned short *steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned short count = 0;
    for (unsigned long long v = first + i; v != 1; ++count) v = v % 2 ? 3 * v + 1 : v / 2;
    steps[i] = count;
}

struct Best { unsigned start = 0, steps = 0; cudaError_t status = cudaSuccess; };

void worker(unsigned first, int n, Best &best) {
    cudaSetDevice(0);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    unsigned short *steps;
    cudaMalloc(&steps, n * sizeof(*steps));
    std::vector<unsigned short> host(n);
    collatz<<<(n + 63) / 64, 64, 0, stream>>>(first, steps, n);
    cudaMemcpyAsync(host.data(), steps, n * sizeof(*steps), cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    for (int i = 0; i < n; ++i)
        if (host[i] > best.steps) { best.start = first + i; best.steps = host[i]; }
    cudaFree(steps);
    cudaStreamDestroy(stream);
    best.status = cudaGetLastError();
}

int main() {
    Best best[4];
    std::vector<std::thread> pool;
    for (int t = 0; t < 4; ++t) pool.emplace_back(worker, 1 + 250 * t, 250, std::ref(best[t]));
    for (auto &thread : pool) thread.join();
    for (auto &b : best) std::printf("%u takes %u steps (%s)\n", b.start, b.steps, cudaGetErrorName(b.status));
}
