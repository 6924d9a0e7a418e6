// Each stream uploads, scales and downloads its own band of columns of one pitched image, from registered memory.
#include <cstdio>
#include <vector>

__global__ void scale(float* image, size_t pitch, int first, float factor) {
    float* const row = (float*)((char*)image + blockIdx.x * pitch);
    row[first + threadIdx.x] *= factor;
}

int main() {
    const int rows = 80, band = 25, bands = 4, columns = band * bands;
    std::vector<float> host(rows * columns, 1.5f);
    cudaHostRegister(host.data(), host.size() * sizeof(float), cudaHostRegisterDefault);
    float* image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, columns * sizeof(float), rows);
    cudaStream_t streams[bands];
    for (int b = 0; b < bands; ++b) {
        cudaStreamCreate(&streams[b]);
        cudaMemcpy2DAsync(image + b * band, pitch, &host[b * band], columns * sizeof(float), band * sizeof(float), rows,
                          cudaMemcpyHostToDevice, streams[b]);
        scale<<<rows, band, 0, streams[b]>>>(image, pitch, b * band, b + 1.0f);
        cudaMemcpy2DAsync(&host[b * band], columns * sizeof(float), image + b * band, pitch, band * sizeof(float), rows,
                          cudaMemcpyDeviceToHost, streams[b]);
    }
    for (int b = 0; b < bands; ++b) {
        cudaStreamSynchronize(streams[b]);
        printf("band %d: %g\n", b, host[(rows - 1) * columns + b * band]);
    }
    cudaHostUnregister(host.data());
}
