// Six queens: each thread fixes the first two rows, then searches by recursion with a board in local memory.
#include <cstdio>

constexpr int SIZE = 6;

__device__ __noinline__ bool safe(const signed char *board, int row)
{
  for (int r = 0; r < row; ++r)
    {
      int gap = abs (board[r] - board[row]);
      if (gap == 0 || gap == row - r)
        return false;
    }
  return true;
}

__device__ int place(signed char *board, int row)
{
  if (row == SIZE)
    return 1;
  int found = 0;
  for (board[row] = 0; board[row] < SIZE; ++board[row])
    if (safe (board, row))
      found += place (board, row + 1);
  return found;
}

__global__ void search(int *solutions)
{
  signed char board[SIZE];
  memset (board, -1, sizeof board);
  board[0] = threadIdx.y;
  board[1] = threadIdx.x;
  solutions[threadIdx.y * SIZE + threadIdx.x] = safe (board, 1) ? place (board, 2) : 0;
}

int main()
{
  int host[SIZE][SIZE], *solutions;
  cudaDeviceSetLimit (cudaLimitStackSize, 4096);
  cudaMalloc (&solutions, sizeof host);
  search<<<1, dim3 (SIZE, SIZE)>>> (solutions);
  cudaMemcpy (host, solutions, sizeof host, cudaMemcpyDeviceToHost);
  for (int a = 0; a < SIZE; ++a)
    for (int b = 0; b < SIZE; ++b)
      if (host[a][b])
        printf ("columns %d, %d: %d\n", a, b, host[a][b]);
  cudaFree (solutions);
}
