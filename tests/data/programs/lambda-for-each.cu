// Every loop of the program is one generic kernel with a __device__ lambda. Needs --extended-lambda.
#include <cstdio>

template <class Body>
__global__ void for_each_kernel(int n, Body body)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) body(i);
}

template <class Body>
void parallel_for(int n, Body body) { for_each_kernel<<<4, 64>>>(n, body); }

struct Polynomial {
    float c[4];
    __host__ __device__ float operator()(float x) const
    {
        float y = 0;
        auto horner = [&](float coefficient) { y = y * x + coefficient; };
        for (float coefficient : c) horner(coefficient);
        return y;
    }
};

int main()
{
    const int n = 777;
    float *x, *y;
    int *positive;
    cudaMallocManaged(&x, n * sizeof(float));
    cudaMallocManaged(&y, n * sizeof(float));
    cudaMallocManaged(&positive, sizeof(int));
    *positive = 0;
    Polynomial p{{1, -2, -5, 6}};
    auto position = [] __host__ __device__(int i) { return (i - 388) / 16.0f; };

    parallel_for(n, [=] __device__(int i) { x[i] = position(i); });
    parallel_for(n, [=] __device__(int i) { y[i] = p(x[i]); });
    parallel_for(n, [=] __device__(int i) { if (y[i] > 0) atomicAdd(positive, 1); });
    cudaDeviceSynchronize();

    for (int i = 0; i < n; i++)
        if (y[i] == 0) printf("root at %g (the host gets %g there)\n", x[i], p(position(i)));
    printf("%d of %d samples are positive\n", *positive, n);
    cudaFree(x);
    cudaFree(y);
    cudaFree(positive);
}
