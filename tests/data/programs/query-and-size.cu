// Asks the device what it can do, and sizes launches from the answers. Prints only what every GPU shares.
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <stdio.h>
#include <string.h>

__global__ void cube(long *values, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        values[i] = (long)i * i * i;
}

static const char *yes(bool b) { return b ? "yes" : "no"; }

int main()
{
    int devices = 0, device, runtime, driver, sms;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        printf("No CUDA device\n");
        return 1;
    }
    cudaDeviceProp p;
    size_t freeBytes, totalBytes;
    cudaGetDevice(&device);
    cudaGetDeviceProperties(&p, device);
    cudaRuntimeGetVersion(&runtime);
    cudaDriverGetVersion(&driver);
    cudaMemGetInfo(&freeBytes, &totalBytes);
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
    printf("Has a name:               %s\n", yes(strlen(p.name) > 0));
    printf("Capability 7.5 or later:  %s\n", yes(p.major * 10 + p.minor >= 75));
    printf("CUDA 13 or later:         %s\n", yes(runtime >= 13000 && driver >= 13000));
    printf("Warp size:                %d\n", p.warpSize);
    printf("Threads a block:          %d\n", p.maxThreadsPerBlock);
    printf("Largest block:            %d x %d x %d\n", p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]);
    printf("Largest grid:             %d x %d x %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
    printf("Shared memory a block:    %zu\n", p.sharedMemPerBlock);
    printf("Constant memory:          %zu\n", p.totalConstMem);
    printf("Registers a block:        %d\n", p.regsPerBlock);
    printf("Unified, managed, mapped: %d %d %d\n", p.unifiedAddressing, p.managedMemory, p.canMapHostMemory);
    printf("Memory adds up:           %s\n", yes(freeBytes > 0 && freeBytes <= totalBytes && p.totalGlobalMem > 1 << 30));
    printf("SM counts agree:          %s\n", yes(sms > 0 && sms == p.multiProcessorCount));

    int minGrid, block, resident;
    cudaOccupancyMaxPotentialBlockSize(&minGrid, &block, cube, 0, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, cube, block, 0);
    printf("Block is whole warps:     %s\n", yes(block > 0 && block % p.warpSize == 0));
    printf("Grid fills the device:    %s\n", yes(minGrid == resident * sms));
    printf("Occupancy at most 1:      %s\n", yes(resident * block <= p.maxThreadsPerMultiProcessor));

    const int count = 3000;
    long *values, last;
    cudaMalloc(&values, count * sizeof(long));
    cube<<<(count + block - 1) / block, block>>>(values, count);
    cube<<<sms, 32>>>(values, count);
    cudaMemcpy(&last, &values[count - 1], sizeof(long), cudaMemcpyDeviceToHost);
    printf("%d cubed is %ld: %s\n", count - 1, last, cudaGetErrorString(cudaGetLastError()));
    cudaFree(values);
    return 0;
}
