// What the runtime answers to good and bad launches, and after cudaDeviceReset.
#include <cstdio>
#include <cstdlib>
#include <cstring>

// Prints the answer and what it left as the last error, which this also clears.
static void say(const char *label, cudaError_t answer)
{
    cudaError_t last = cudaGetLastError();
    printf("%s: %s", label, cudaGetErrorName(answer));
    if (last != answer) printf(" (last error %s)", cudaGetErrorName(last));
    printf("\n");
}

__device__ int counter = 7;

__global__ void mark(int *out)
{
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0) *out = 1;
}

__global__ void __launch_bounds__(64) bounded(int *out)
{
    if (threadIdx.x == 0) *out = 1;
}

__global__ void withStatic(int *out)
{
    __shared__ volatile int slots[256];
    slots[0] = 1;
    *out = slots[0];
}

__global__ void bump() { counter++; }

static void notAKernel(int *) {}

static int *dev;

static void launched(const char *label)
{
    int ran = -1;
    cudaError_t launch = cudaPeekAtLastError();
    cudaError_t sync = cudaDeviceSynchronize();
    cudaError_t copy = cudaMemcpy(&ran, dev, 4, cudaMemcpyDeviceToHost);
    printf("%s: launch %s, sync %s, memcpy %s, last %s, ran %d\n", label, cudaGetErrorName(launch),
           cudaGetErrorName(sync), cudaGetErrorName(copy), cudaGetErrorName(cudaGetLastError()), ran);
    cudaMemset(dev, 0, 4);
}

int main()
{
    cudaMalloc(&dev, 4);
    cudaMemset(dev, 0, 4);
    mark<<<1, 1024>>>(dev); launched("1024 threads");
    mark<<<1, 1025>>>(dev); launched("1025 threads");
    mark<<<1, dim3(32, 33)>>>(dev); launched("32 x 33 threads");
    mark<<<1, dim3(1, 1, 65)>>>(dev); launched("block z 65");
    mark<<<1, 0>>>(dev); launched("0 threads");
    mark<<<0, 1>>>(dev); launched("0 blocks");
    mark<<<dim3(1, 65536), 1>>>(dev); launched("grid y 65536");
    mark<<<0x80000000u, 1>>>(dev); launched("grid x 2^31");
    mark<<<0, 1>>>(dev); mark<<<1, 1>>>(dev); launched("bad then good");
    bounded<<<1, 64>>>(dev); launched("at launch bounds");
    bounded<<<1, 65>>>(dev); launched("past launch bounds");

    const auto dynamicLimit = cudaFuncAttributeMaxDynamicSharedMemorySize;
    mark<<<1, 1, 49152>>>(dev); launched("48 KB shared");
    mark<<<1, 1, 49153>>>(dev); launched("48 KB + 1 shared");
    withStatic<<<1, 1, 48128>>>(dev); launched("1 KB static + 47 KB");
    withStatic<<<1, 1, 48129>>>(dev); launched("1 KB static + 47 KB + 1");
    say("opt in to 60000", cudaFuncSetAttribute(mark, dynamicLimit, 60000));
    mark<<<1, 1, 60000>>>(dev); launched("60000 shared");
    mark<<<1, 1, 60001>>>(dev); launched("60001 shared");
    bounded<<<1, 1, 60000>>>(dev); launched("60000 shared, other kernel");
    say("lower to 100", cudaFuncSetAttribute(mark, dynamicLimit, 100));
    mark<<<1, 1, 101>>>(dev); launched("101 shared");
    say("opt in to 1 MB", cudaFuncSetAttribute(mark, dynamicLimit, 1 << 20));
    say("carveout 50", cudaFuncSetAttribute(mark, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    say("cache config", cudaFuncSetCacheConfig(mark, cudaFuncCachePreferL1));

    cudaFuncAttributes f;
    say("attributes", cudaFuncGetAttributes(&f, withStatic));
    printf("  shared %zu, dynamic %d, threads %d\n", f.sharedSizeBytes, f.maxDynamicSharedSizeBytes, f.maxThreadsPerBlock);
    say("attributes bounded", cudaFuncGetAttributes(&f, bounded));
    printf("  threads %d\n", f.maxThreadsPerBlock);
    say("attributes of a host function", cudaFuncGetAttributes(&f, notAKernel));
    int blocks = -1;
    say("occupancy of 0 threads", cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, mark, 0, 0));
    say("occupancy of 2048 threads", cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, mark, 2048, 0));
    printf("  blocks %d\n", blocks);

    void *args[] = {&dev};
    say("launchKernel", cudaLaunchKernel((void *)mark, 1, 32, args, 0, 0)); launched("  then");
    say("launchKernel 2000 threads", cudaLaunchKernel((void *)mark, 1, 2000, args, 0, 0));
    say("launchKernel host function", cudaLaunchKernel((void *)notAKernel, 1, 1, args, 0, 0));
    say("launchKernel null", cudaLaunchKernel((void *)nullptr, 1, 1, args, 0, 0));
    cudaLaunchConfig_t config = {};
    config.gridDim = 2;
    config.blockDim = 32;
    say("launchKernelEx", cudaLaunchKernelEx(&config, mark, dev)); launched("  then");

    int value = 0, *pinned;
    cudaMallocHost(&pinned, 4);
    bump<<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, counter, 4);
    printf("counter %d\n", value);
    cudaSetDevice(5);
    say("reset with an error pending", cudaDeviceReset());
    say("memcpy from before the reset", cudaMemcpy(&value, dev, 4, cudaMemcpyDeviceToHost));
    say("memset from before the reset", cudaMemset(dev, 0, 4));
    say("free from before the reset", cudaFree(dev));
    say("freeHost from before the reset", cudaFreeHost(pinned));
    say("symbol after the reset", cudaMemcpyFromSymbol(&value, counter, 4));
    printf("counter %d\n", value);
    say("malloc after the reset", cudaMalloc(&dev, 4));
    cudaMemset(dev, 0, 4);
    mark<<<1, 1, 101>>>(dev); launched("101 shared after the reset");
    say("reset", cudaDeviceReset());
    say("reset again", cudaDeviceReset());
}
