// Threads skip an atomic that cannot improve the best price, and add doubles with a compare-and-swap loop.
#include <cstdio>

template <class Combine>
__device__ void update(double* target, Combine combine) {
    auto* bits = reinterpret_cast<unsigned long long*>(target);
    unsigned long long old = *bits;
    while (true) {
        const unsigned long long was = atomicCAS(bits, old, __double_as_longlong(combine(__longlong_as_double(old))));
        if (was == old) break;
        old = was;
    }
}

__global__ void survey(int offers, int* cheapest, double* turnover) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= offers) return;
    const int price = 900 - i * 37 % 401;
    if (price < *cheapest) atomicMin(cheapest, price);
    update(turnover, [price](double sum) { return sum + price * 0.5; });
}

int main() {
    int* cheapest;
    double* turnover;
    cudaMallocManaged(&cheapest, sizeof(int));
    cudaMallocManaged(&turnover, sizeof(double));
    *cheapest = 1 << 30;
    *turnover = 0;
    survey<<<3, 64>>>(150, cheapest, turnover);
    cudaDeviceSynchronize();
    printf("cheapest %d, turnover %.1f\n", *cheapest, *turnover);
}
