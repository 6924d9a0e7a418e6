__global__ void flip(const int* in, int* out, int rows, int cols) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * cols; i += gridDim.x * blockDim.x)
        out[i % cols * rows + i / cols] = in[i];
}
