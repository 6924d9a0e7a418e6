// Week 1: printing and asserting from a kernel.
#include <assert.h>
#include <stdio.h>

__device__ const char *names[] = {"zero", "one", "two", "three"};

__global__ void who_am_i(void)
{
    assert(blockDim.x * blockDim.y == 4);
    int rank = threadIdx.y * blockDim.x + threadIdx.x;
    printf("thread (%d,%d) of block %u is %-5s|\n", threadIdx.x, threadIdx.y, blockIdx.x, names[rank]);
}

__global__ void formats(char letter, short small, float single, double precise, size_t big, bool flag)
{
    assert(flag && "the host passes true");
    char word[4] = {letter, (char)(letter + 1), (char)(letter + 2), 0};
    printf("%c %s %hd %+05d %#x %o %u%%\n", letter, word, small, small, 255, 8, 100u);
    printf("%f %8.3f %e %g %G\n", single, single, precise, precise, 1e-10);
    printf("%lu %lld %llx %5s|%.2s\n", big, -(long long)big, (unsigned long long)big, "ab", "xyz");
    printf("%f %f\n", single / (small + 42), -single / (small + 42));
    printf("no newline, ");
    printf("then one\n");
}

int main(void)
{
    printf("before\n");
    fflush(stdout);
    who_am_i<<<1, dim3(2, 2)>>>();
    cudaDeviceSynchronize();
    printf("between\n");
    formats<<<1, 1>>>('k', -42, 3.14159f, 6.02214076e23, (size_t)1 << 40, true);
    cudaError_t status = cudaDeviceSynchronize();
    printf("after: %s\n", cudaGetErrorString(status));
    return 0;
}
