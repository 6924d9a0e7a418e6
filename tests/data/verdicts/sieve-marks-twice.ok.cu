// A sieve in which several threads cross out the same number, and a search that sets one flag.
#include <cstdio>
#include <vector>

__global__ void cross_out(bool* composite, int limit) {
    const int factor = 2 + blockIdx.x * blockDim.x + threadIdx.x;
    for (int multiple = factor * factor; multiple < limit; multiple += factor) composite[multiple] = true;
}

__global__ void any_twins(const bool* composite, int from, int limit, bool* found) {
    const int n = from + blockIdx.x * blockDim.x + threadIdx.x;
    if (n + 2 >= limit || *found) return;
    if (!composite[n] && !composite[n + 2]) *found = true;
}

int main() {
    const int limit = 500;
    bool *composite, *found, twins = false;
    cudaMalloc(&composite, limit);
    cudaMalloc(&found, 1);
    cudaMemset(composite, 0, limit);
    cudaMemset(found, 0, 1);
    cross_out<<<2, 16>>>(composite, limit);
    any_twins<<<4, 64>>>(composite, 250, limit, found);
    std::vector<char> marks(limit);
    cudaMemcpy(marks.data(), composite, limit, cudaMemcpyDeviceToHost);
    cudaMemcpy(&twins, found, 1, cudaMemcpyDeviceToHost);
    int primes = 0;
    for (int n = 2; n < limit; ++n) primes += !marks[n];
    printf("%d primes; twins from 250 on: %s\n", primes, twins ? "yes" : "no");
}
