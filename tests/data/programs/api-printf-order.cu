// A kernel's printf has arrived by the time that each of these calls returns.
#include <cstdio>

__global__ void speak(int step) { printf("kernel %d\n", step); }

#define TRY(call)                     \
    do {                              \
        speak<<<1, 1>>>(++step);      \
        call;                         \
        printf("after %s\n", #call);  \
    } while (0)

int main()
{
    int step = 0, host = 0, *dev;
    cudaEvent_t event;
    cudaMalloc(&dev, 4);
    cudaEventCreate(&event);
    TRY(cudaDeviceSynchronize());
    TRY(cudaMemcpy(dev, &host, 4, cudaMemcpyHostToDevice));
    TRY(cudaMemcpy(&host, dev, 4, cudaMemcpyDeviceToHost));
    TRY(cudaStreamSynchronize(0));
    TRY((cudaEventRecord(event), cudaEventSynchronize(event)));
    TRY(cudaFree(dev));
    TRY(cudaDeviceReset());
}
