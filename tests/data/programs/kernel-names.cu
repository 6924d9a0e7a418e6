// Kernels that share a name: overloaded, static, specialised, and in named and unnamed namespaces.
#include <iostream>

namespace {
__device__ int bonus = 1000;
__global__ void step(int *v) { v[threadIdx.x] = threadIdx.x + bonus; }
}

static __global__ void step(int *v, int by) { v[threadIdx.x] += by; }
__global__ void step(int *v, float factor) { v[threadIdx.x] = __float2int_rn(v[threadIdx.x] * factor); }

namespace course::week3 {
__global__ void step(int *v, unsigned char shift = 2) { v[threadIdx.x] <<= shift; }

template <bool Negate, int... Terms>
__global__ void fold(int *v)
{
    if constexpr (Negate) v[threadIdx.x] = -v[threadIdx.x];
    v[threadIdx.x] += (Terms + ... + 0);
}

template <typename T> __global__ void mask(T *v) { v[threadIdx.x] &= 0xfff; }
template <> __global__ void mask<unsigned>(unsigned *v) { v[threadIdx.x] %= 97u; }
}

int main()
{
    int *v;
    cudaMalloc(&v, 5 * sizeof(int));
    auto show = [v](const char *what) {
        int host[5];
        cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost);
        std::cout << what << ':';
        for (int x : host) std::cout << ' ' << x;
        std::cout << std::endl;
    };
    using namespace course;
    step<<<1, 5>>>(v);                            show("unnamed");
    step<<<1, 5>>>(v, 7);                         show("int");
    step<<<1, 5>>>(v, 1.5f);                      show("float");
    week3::step<<<1, 5>>>(v);                     show("default argument");
    week3::fold<true, 1, 20, 300><<<1, 5>>>(v);   show("fold");
    week3::mask<<<1, 5>>>(v);                     show("mask");
    week3::mask<<<1, 5>>>((unsigned *)v);         show("specialised");
    int by = -50;
    void *arguments[] = {&v, &by};
    cudaLaunchKernel((const void *)static_cast<void (*)(int *, int)>(step), dim3(1), dim3(5), arguments);
    show("cudaLaunchKernel");
    cudaFree(v);
}
