#include "utils.h"
#include "kernels.cuh"

void your_blur(uchar4* const d_image, uchar4* const d_scratch, const size_t numRows, const size_t numCols)
{
  const dim3 blockSize(16, 16, 1);
  const dim3 gridSize(numCols / blockSize.x + 1, numRows / blockSize.y + 1, 1);
  const int2 size = make_int2(numCols, numRows);
  boxBlur<1><<<gridSize, blockSize>>>(d_image, d_scratch, size);
  boxBlur<2><<<gridSize, blockSize>>>(d_scratch, d_image, size);
  cudaDeviceSynchronize(); checkCudaErrors(cudaGetLastError());
}
