// A box goes to the device with cudaMemcpy3D, gets running sums along z, and part of it comes back.
#include <cstdio>

__global__ void stack_up(cudaPitchedPtr in, cudaPitchedPtr out, uint3 size)
{
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= size.x or y >= size.y or z >= size.z) return;
    auto row = [y](cudaPitchedPtr p, unsigned slice) { return (int *)((char *)p.ptr + (slice * p.ysize + y) * p.pitch); };
    int sum = 0;
    for (unsigned k = 0; k <= z; k++) sum += row(in, k)[x];
    row(out, z)[x] = sum;
}

int main()
{
    const unsigned nx = 10, ny = 7, nz = 5;
    int box[nz][ny][nx], corner[2][2][3];
    for (unsigned i = 0; i < nx * ny * nz; i++) box[i / (nx * ny)][i / nx % ny][i % nx] = i;
    const cudaExtent extent = make_cudaExtent(nx * sizeof(int), ny, nz);
    cudaPitchedPtr in, out;
    cudaMalloc3D(&in, extent);
    cudaMalloc3D(&out, extent);
    cudaMemset3D(out, 0, extent);

    cudaMemcpy3DParms up = {0};
    up.srcPtr = make_cudaPitchedPtr(box, nx * sizeof(int), nx, ny);
    up.dstPtr = in;
    up.extent = extent;
    up.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&up);

    stack_up<<<dim3(3, 2, 3), dim3(4, 4, 2)>>>(in, out, make_uint3(nx, ny, nz));

    cudaMemcpy3DParms down = {0};
    down.srcPtr = out;
    down.srcPos = make_cudaPos(7 * sizeof(int), 5, 3);
    down.dstPtr = make_cudaPitchedPtr(corner, 3 * sizeof(int), 3, 2);
    down.extent = make_cudaExtent(3 * sizeof(int), 2, 2);
    down.kind = cudaMemcpyDeviceToHost;
    printf("%s\n", cudaGetErrorString(cudaMemcpy3D(&down)));
    for (auto &slice : corner)
        for (auto &line : slice) printf("%d %d %d\n", line[0], line[1], line[2]);
    cudaFree(in.ptr);
    cudaFree(out.ptr);
}
