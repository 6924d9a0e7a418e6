// Allocates through the driver API.
#include <cstdio>
#include <cuda.h>

int main()
{
    CUdevice device;
    CUcontext context;
    CUdeviceptr memory;
    cuInit(0);
    cuDeviceGet(&device, 0);
    cuDevicePrimaryCtxRetain(&context, device);
    cuCtxSetCurrent(context);
    printf("%d\n", cuMemAlloc(&memory, 128));
    cuMemFree(memory);
}
