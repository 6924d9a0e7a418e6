// A small typed wrapper round device memory, and a reduction over any operation.
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace gpu {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

template <typename T>
class array {
public:
    explicit array(std::size_t size) : size_{size} {
        T* raw{};
        check(cudaMalloc(&raw, size * sizeof(T)));
        data_.reset(raw);
    }
    explicit array(const std::vector<T>& host) : array{host.size()} {
        check(cudaMemcpy(data(), host.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    }
    [[nodiscard]] T front() const {
        T value;
        check(cudaMemcpy(&value, data(), sizeof(T), cudaMemcpyDeviceToHost));
        return value;
    }
    T* data() const noexcept { return data_.get(); }
    std::size_t size() const noexcept { return size_; }

private:
    struct deleter { void operator()(T* p) const noexcept { cudaFree(p); } };
    std::unique_ptr<T, deleter> data_;
    std::size_t size_;
};

struct plus { template <typename T> __device__ T operator()(T a, T b) const { return a + b; } };
struct larger { template <typename T> __device__ T operator()(T a, T b) const { return a < b ? b : a; } };

template <unsigned BlockSize, typename T, typename Op>
__global__ void reduce_kernel(const T* in, std::size_t size, T* out, T identity, Op op) {
    static_assert((BlockSize & (BlockSize - 1)) == 0, "the block size is a power of two");
    extern __shared__ __align__(8) unsigned char storage[];
    auto* slots = reinterpret_cast<T*>(storage);
    const auto i = std::size_t{blockIdx.x} * BlockSize + threadIdx.x;
    slots[threadIdx.x] = i < size ? in[i] : identity;
    for (auto width = BlockSize / 2; width != 0; width /= 2) {
        __syncthreads();
        if (threadIdx.x < width) slots[threadIdx.x] = op(slots[threadIdx.x], slots[threadIdx.x + width]);
    }
    if (threadIdx.x == 0) out[blockIdx.x] = slots[0];
}

template <typename T, typename Op>
T reduce(array<T> values, T identity, Op op) {
    constexpr unsigned block = 32;
    while (values.size() > 1) {
        array<T> next((values.size() + block - 1) / block);
        reduce_kernel<block><<<next.size(), block, block * sizeof(T)>>>(values.data(), values.size(), next.data(), identity, op);
        check(cudaGetLastError());
        values = std::move(next);
    }
    return values.front();
}

}  // namespace gpu

template <typename T>
void demo(const char* name, T scale) {
    std::vector<T> host(1500);
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<T>(i * 7 % 31) * scale;
    std::cout << std::setw(8) << name << " sum " << gpu::reduce(gpu::array<T>{host}, T{}, gpu::plus{}) << " max "
              << gpu::reduce(gpu::array<T>{host}, T{}, gpu::larger{}) << '\n';
}

int main() try {
    demo<short>("short", 1);
    demo<std::int64_t>("int64", 10'000'000'000);
    demo<double>("double", 0.125);
} catch (const std::exception& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
