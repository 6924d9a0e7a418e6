// usage: bitonic-sort LOG2_SIZE SEED [--descending]
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__device__ __forceinline__ void swap_keys(uint32_t &a, uint32_t &b) { uint32_t t = a; a = b; b = t; }

__global__ void bitonic_step(uint32_t *keys, unsigned j, unsigned k, bool descending) {
  unsigned me = threadIdx.x + blockDim.x * blockIdx.x;
  unsigned partner = me ^ j;
  if (partner > me) {
    bool up = ((me & k) == 0) != descending;
    if ((keys[me] > keys[partner]) == up) swap_keys(keys[me], keys[partner]);
  }
}

int main(int argc, char **argv) {
  if (argc < 3) {
    printf("usage: bitonic-sort LOG2_SIZE SEED [--descending]\n");
    return 1;
  }
  unsigned n = 1u << atoi(argv[1]);
  uint32_t state = strtoul(argv[2], NULL, 10);
  bool descending = argc > 3 && !strcmp(argv[3], "--descending");
  uint32_t *keys = new uint32_t[n], *gpu_keys;
  for (unsigned i = 0; i < n; i++) keys[i] = (state = state * 1664525u + 1013904223u) >> 12;

  cudaMalloc(&gpu_keys, n * sizeof *keys);
  cudaMemcpy(gpu_keys, keys, n * sizeof *keys, cudaMemcpyHostToDevice);
  int launches = 0;
  for (unsigned k = 2; k <= n; k <<= 1)
    for (unsigned j = k >> 1; j > 0; j >>= 1, launches++)
      bitonic_step<<<n / 128, 128>>>(gpu_keys, j, k, descending);
  cudaMemcpy(keys, gpu_keys, n * sizeof *keys, cudaMemcpyDeviceToHost);

  int disorder = 0;
  for (unsigned i = 1; i < n; i++) disorder += descending ? keys[i - 1] < keys[i] : keys[i - 1] > keys[i];
  printf("%u keys, %d launches, %d out of order\n", n, launches, disorder);
  printf("first %u median %u last %u\n", keys[0], keys[n / 2], keys[n - 1]);
  cudaFree(gpu_keys);
  delete[] keys;
}
