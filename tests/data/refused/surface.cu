// Writes a CUDA array through a surface object.
#include <cstdio>

__global__ void paint(cudaSurfaceObject_t surface) { surf2Dwrite(1.0f, surface, threadIdx.x * 4, threadIdx.y); }

int main()
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    cudaMallocArray(&resource.res.array.array, &format, 8, 8, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &resource);
    paint<<<1, dim3(8, 8)>>>(surface);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
