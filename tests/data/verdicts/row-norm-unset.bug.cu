// Mistake: A scalar accumulator is declared without a value.
// Expect: uninitialized-read squares
#include <cmath>
#include <iostream>

struct Matrix {
    double* data;
    int rows, cols;
    __device__ double at(int r, int c) const { return data[r * cols + c]; }
};

__global__ void rowNorms(Matrix m, double* norms) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= m.rows) return;
    double squares;
    for (int c = 0; c < m.cols; ++c) squares += m.at(r, c) * m.at(r, c);
    norms[r] = sqrt(squares);
}

int main() {
    double host[12 * 5], norms[12], *deviceNorms;
    for (int i = 0; i < 60; ++i) host[i] = i % 4;
    Matrix m{nullptr, 12, 5};
    cudaMalloc(&m.data, sizeof host);
    cudaMalloc(&deviceNorms, sizeof norms);
    cudaMemcpy(m.data, host, sizeof host, cudaMemcpyHostToDevice);
    rowNorms<<<1, 32>>>(m, deviceNorms);
    cudaMemcpy(norms, deviceNorms, sizeof norms, cudaMemcpyDeviceToHost);
    std::cout << norms[11] << '\n';
    cudaFree(m.data);
    cudaFree(deviceNorms);
}
