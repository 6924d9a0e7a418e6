// Kernels that work straight on host memory: mapped, pinned and registered.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define gpuErrchk(ans) { gpuAssert((ans), __LINE__); }
inline void gpuAssert(cudaError_t code, int line, bool abort = true)
{
   if (code == cudaSuccess) return;
   fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(code));
   if (abort) exit(code);
}

__constant__ char key[] = "warp";

extern "C" __global__ void vigenere(const char *in, char *out, int direction)
{
   char c = in[threadIdx.x];
   if (c >= 'a' && c <= 'z') c = 'a' + (c - 'a' + 26 + direction * (key[threadIdx.x % 4] - 'a')) % 26;
   out[threadIdx.x] = c;
}

int main()
{
   const char message[] = "the bus is slower than the memory at either end";
   const int n = sizeof(message);
   char *plain, *coded, *decoded = (char *)malloc(n), *d_plain, *d_decoded;

   gpuErrchk(cudaSetDeviceFlags(cudaDeviceMapHost));
   gpuErrchk(cudaHostAlloc((void **)&plain, n, cudaHostAllocMapped | cudaHostAllocWriteCombined));
   gpuErrchk(cudaMallocHost((void **)&coded, n));
   gpuErrchk(cudaHostRegister(decoded, n, cudaHostRegisterMapped));
   gpuErrchk(cudaHostGetDevicePointer((void **)&d_plain, plain, 0));
   gpuErrchk(cudaHostGetDevicePointer((void **)&d_decoded, decoded, 0));
   memcpy(plain, message, n);

   vigenere<<<1, n>>>(d_plain, coded, +1);
   vigenere<<<1, n>>>(coded, d_decoded, -1);
   gpuErrchk(cudaPeekAtLastError());
   gpuErrchk(cudaDeviceSynchronize());
   printf("%s\n%s\n", coded, decoded);

   gpuErrchk(cudaHostUnregister(decoded));
   gpuErrchk(cudaFreeHost(plain));
   gpuErrchk(cudaFreeHost(coded));
   free(decoded);
}
