// The whole programs of the bench's `launches/` rows. The arguments are a name and a size, and each prints a checksum.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void bump(float* data) { data[threadIdx.x] += 1; }

__global__ void diagonal(int* table, int n, int sum) {
    const int row = 1 + max(0, sum - n - 1) + blockIdx.x * blockDim.x + threadIdx.x, column = sum - row;
    if (row > n || column < 1) return;
    int* const cell = table + row * (n + 1) + column;
    *cell = (row * 7 + column * 3) % 4 == 0 ? cell[-n - 2] + 1 : max(cell[-n - 1], cell[-1]);
}

__global__ void saxpy(float* to, const float* x, const float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = 2 * x[i] + y[i];
}

__global__ void jacobi(float* to, const float* from, int n) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1) to[i] = 0.25f * (from[i - 1] + from[i + 1] + from[i - n] + from[i + n]);
}

__global__ void scramble(unsigned* data) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = (data[i] + i) * 2654435761u ^ data[i] >> 15;
}

template <class T>
T* on_device(const std::vector<T>& values, bool managed = false) {
    T* data = nullptr;
    managed ? cudaMallocManaged(&data, values.size() * sizeof(T)) : cudaMalloc(&data, values.size() * sizeof(T));
    cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return data;
}

template <class T>
void print(const T* element) {
    T value;
    cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost);
    printf("%g", static_cast<double>(value));
}

int main(int, char** argv) {
    const std::string name = argv[1];
    const int n = atoi(argv[2]);
    if (name == "small" || name == "managed") {
        float* data = nullptr;
        name == "managed" ? cudaMallocManaged(&data, n) : cudaMalloc(&data, n);
        cudaMemset(data, 0, n);
        for (int turn = 0; turn < 300; ++turn) bump<<<1, 64>>>(data);
        print(data);
    } else if (name == "diagonals") {
        int* const table = on_device(std::vector<int>((n + 1) * (n + 1)));
        for (int sum = 2; sum <= 2 * n; ++sum) diagonal<<<(min(sum - 1, 2 * n + 1 - sum) + 127) / 128, 128>>>(table, n, sum);
        print(table + n * (n + 1) + n);
    } else if (name == "repeat") {
        const std::vector<float> ones(1 << 24, 1);
        float *const x = on_device(ones), *const y = on_device(ones), *to = nullptr;
        cudaMalloc(&to, ones.size() * sizeof(float));
        for (int turn = 0; turn < n; ++turn) saxpy<<<1 << 16, 256>>>(to, x, y, 1 << 24);
        print(to);
    } else if (name == "jacobi") {
        std::vector<float> start(2048 * 2048);
        for (std::size_t i = 0; i < start.size(); ++i) start[i] = static_cast<float>(i * i % 101);
        float *from = on_device(start), *to = on_device(start);
        for (int step = 0; step < n; ++step, std::swap(from, to)) jacobi<<<dim3(128, 128), dim3(16, 16)>>>(to, from, 2048);
        print(from + 2048 * 1024 + 1024);
    } else if (name == "scramble") {
        unsigned* const data = on_device(std::vector<unsigned>(1 << 18));
        for (int turn = 0; turn < n; ++turn) scramble<<<1024, 256>>>(data);
        print(data + 1);
    }
}
