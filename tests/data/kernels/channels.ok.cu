__global__ void darken(unsigned char* pixels, int width, int height, int channels) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        for (int c = 0; c < channels; ++c) pixels[(y * width + x) * channels + c] /= 2;
}
