#include <assert.h>
#include <stdio.h>

const int TILE = 32, STRIP = 8;

inline cudaError_t checkCuda(cudaError_t result)
{
  if (result != cudaSuccess) fprintf(stderr, "runtime error: %s\n", cudaGetErrorString(result));
  assert(result == cudaSuccess);
  return result;
}

__global__ void direct(float *__restrict__ out, const float *__restrict__ in, int w, int h)
{
  int x = blockIdx.x * TILE + threadIdx.x;
  for (int y = blockIdx.y * TILE + threadIdx.y; y < min(h, (int)(blockIdx.y + 1) * TILE); y += STRIP)
    if (x < w) out[x * h + y] = __ldg(&in[y * w + x]);
}

__global__ void staged(float *__restrict__ out, const float *__restrict__ in, int w, int h)
{
  __shared__ float tile[TILE][TILE + 1];
  int x0 = blockIdx.x * TILE, y0 = blockIdx.y * TILE;
#pragma unroll
  for (int r = threadIdx.y; r < TILE; r += STRIP)
    if (x0 + threadIdx.x < w && y0 + r < h) tile[r][threadIdx.x] = in[(y0 + r) * w + x0 + threadIdx.x];
  __syncthreads();
  for (int r = threadIdx.y; r < TILE; r += STRIP)
    if (y0 + threadIdx.x < h && x0 + r < w) out[(x0 + r) * h + y0 + threadIdx.x] = tile[threadIdx.x][r];
}

int main()
{
  const int w = 100, h = 70, bytes = w * h * sizeof(float);
  struct { const char *name; void (*kernel)(float *, const float *, int, int); } versions[] = {
    {"direct", direct}, {"staged", staged}};
  float *in = (float *)malloc(bytes), *out = (float *)malloc(bytes), *d_in, *d_out;
  for (int i = 0; i < w * h; i++) in[i] = i;
  checkCuda(cudaMalloc(&d_in, bytes));
  checkCuda(cudaMalloc(&d_out, bytes));
  checkCuda(cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice));
  cudaEvent_t begin, end;
  checkCuda(cudaEventCreate(&begin));
  checkCuda(cudaEventCreate(&end));

  for (auto &v : versions) {
    float ms;
    checkCuda(cudaMemset(d_out, 0, bytes));
    checkCuda(cudaEventRecord(begin, 0));
    for (int rep = 0; rep < 3; rep++)
      v.kernel<<<dim3((w + TILE - 1) / TILE, (h + TILE - 1) / TILE), dim3(TILE, STRIP)>>>(d_out, d_in, w, h);
    checkCuda(cudaEventRecord(end, 0));
    checkCuda(cudaEventSynchronize(end));
    checkCuda(cudaEventElapsedTime(&ms, begin, end));
    checkCuda(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    int bad = 0;
    for (int i = 0; i < w * h; i++) bad += out[i % w * h + i / w] != in[i];
    printf("%10s: %d wrong, time %s\n", v.name, bad, ms > 0 ? "positive" : "missing");
  }
  checkCuda(cudaEventDestroy(begin));
  checkCuda(cudaEventDestroy(end));
  checkCuda(cudaFree(d_in));
  checkCuda(cudaFree(d_out));
  free(in);
  free(out);
}
