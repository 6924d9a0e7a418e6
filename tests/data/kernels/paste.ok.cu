__global__ void paste(float* canvas, int canvasWidth, const float* patch, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) canvas[y * canvasWidth + x] = patch[y * w + x];
}
