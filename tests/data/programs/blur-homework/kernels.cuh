#pragma once

__device__ inline int clampTo(int v, int size) { return max(0, min(v, size - 1)); }

template <int Radius>
__global__ void boxBlur(const uchar4* const input, uchar4* const output, const int2 size)
{
  const int2 p = make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
  if (p.x >= size.x || p.y >= size.y)
    return;

  uint3 sum = make_uint3(0, 0, 0);
  for (int dy = -Radius; dy <= Radius; ++dy) {
    for (int dx = -Radius; dx <= Radius; ++dx) {
      const uchar4 q = input[clampTo(p.y + dy, size.y) * size.x + clampTo(p.x + dx, size.x)];
      sum.x += q.x;
      sum.y += q.y;
      sum.z += q.z;
    }
  }
  const int area = (2 * Radius + 1) * (2 * Radius + 1);
  output[p.y * size.x + p.x] = make_uchar4(sum.x / area, sum.y / area, sum.z / area, 255);
}
