// What the runtime answers after a kernel writes through a plain host pointer.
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

__global__ void fail(int *p)
{
    *p = 1;
}

__global__ void fine(int *p) { *p = 1; }

int main()
{
    int *dev, *more, *pinned, host[4] = {5, 5, 5, 5}, n;
    cudaEvent_t event;
    cudaStream_t stream;
    cudaDeviceProp prop;
    cudaMalloc(&dev, 16);
    cudaMemset(dev, 0, 16);
    cudaMallocHost(&pinned, 16);
    cudaEventCreate(&event);
    fail<<<1, 1>>>(host);
    printf("launch: %s\n", cudaGetErrorName(cudaGetLastError()));
    cudaError_t e = cudaDeviceSynchronize();
    printf("sync: %s, %s\n", cudaGetErrorName(e), cudaGetErrorString(e));
    printf("last: %s\n", cudaGetErrorName(cudaGetLastError()));
    printf("last again: %s\n", cudaGetErrorName(cudaGetLastError()));
    say("sync again", cudaDeviceSynchronize());
    say("malloc", cudaMalloc(&more, 16));
    say("memcpy", cudaMemcpy(host + 1, dev, 4, cudaMemcpyDeviceToHost));
    printf("host %d %d\n", host[0], host[1]);
    say("memset", cudaMemset(dev, 0, 4));
    fine<<<1, 1>>>(dev);
    say("next launch", cudaPeekAtLastError());
    say("event record", cudaEventRecord(event));
    say("stream create", cudaStreamCreate(&stream));
    say("getDevice", cudaGetDevice(&n));
    say("deviceCount", cudaGetDeviceCount(&n));
    say("setDevice", cudaSetDevice(0));
    say("properties", cudaGetDeviceProperties(&prop, 0));
    say("free", cudaFree(dev));
    say("free null", cudaFree(nullptr));
    say("freeHost", cudaFreeHost(pinned));
    say("reset", cudaDeviceReset());
}
