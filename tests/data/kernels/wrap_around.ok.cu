__global__ void step(const char* board, char* next, int rows, int cols) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= cols || y >= rows) return;
    int alive = 0;
    for (int i = -1; i <= 1; ++i)
        for (int j = -1; j <= 1; ++j) alive += board[(y + i + rows) % rows * cols + (x + j + cols) % cols] & 1;
    next[y * cols + x] = alive == 3;
}
