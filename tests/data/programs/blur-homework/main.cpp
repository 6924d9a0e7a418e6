// The harness of a homework: plain C++ that calls the runtime, and the student's function in another file.
#include <vector>
#include "utils.h"

void your_blur(uchar4* const d_image, uchar4* const d_scratch, const size_t numRows, const size_t numCols);

int main()
{
  const size_t numRows = 30, numCols = 45, bytes = numRows * numCols * sizeof(uchar4);
  std::vector<uchar4> h_image(numRows * numCols);
  for (size_t i = 0; i < h_image.size(); ++i)
    h_image[i] = make_uchar4(i % numCols * 5, i / numCols * 8, (i / 4 % 2) * 255, 0);

  uchar4 *d_image, *d_scratch;
  checkCudaErrors(cudaMalloc(&d_image, bytes));
  checkCudaErrors(cudaMalloc(&d_scratch, bytes));
  checkCudaErrors(cudaMemcpy(d_image, &h_image[0], bytes, cudaMemcpyHostToDevice));
  your_blur(d_image, d_scratch, numRows, numCols);
  checkCudaErrors(cudaMemcpy(&h_image[0], d_image, bytes, cudaMemcpyDeviceToHost));

  unsigned hash = 0;
  for (uchar4 p : h_image) hash = hash * 31 + p.x + 3 * p.y + 7 * p.z + p.w;
  printf("corner %d %d %d, hash %08x\n", h_image[0].x, h_image[0].y, h_image[0].z, hash);
  checkCudaErrors(cudaFree(d_image));
  checkCudaErrors(cudaFree(d_scratch));
}
