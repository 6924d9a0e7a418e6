// Device memory owned by global objects: CUDA is called before main starts and after it ends.
#include <cstdio>

__global__ void accumulate(int* tally, const int* squares, int weight)
{
    tally[threadIdx.x] += weight * squares[threadIdx.x];
}

struct Table
{
    const char* name;
    int* device = nullptr;

    Table(const char* name, int factor) : name(name)
    {
        int host[8];
        for (int i = 0; i < 8; ++i)
            host[i] = factor * i * i;
        cudaError_t status = cudaMalloc(&device, sizeof(host));
        cudaMemcpy(device, host, sizeof(host), cudaMemcpyHostToDevice);
        std::printf("made %s: %s\n", name, cudaGetErrorString(status));
    }

    ~Table()
    {
        int last = -1;
        cudaMemcpy(&last, device + 7, sizeof(int), cudaMemcpyDeviceToHost);
        std::printf("%s ends with %d: %s\n", name, last, cudaGetErrorString(cudaFree(device)));
    }
};

Table squares("squares", 1);
static Table tally("tally", 0);

int main()
{
    std::puts("main starts");
    for (int weight = 1; weight <= 3; ++weight)
        accumulate<<<1, 8>>>(tally.device, squares.device, weight);
    std::puts("main ends");
}
