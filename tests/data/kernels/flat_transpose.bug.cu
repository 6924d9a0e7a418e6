// Mistake: the output keeps the row length of the input.
__global__ void flip(const int* in, int* out, int rows, int cols) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * cols; i += gridDim.x * blockDim.x)
        out[i % cols * cols + i / cols] = in[i];
}
