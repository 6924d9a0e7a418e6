// Two streams and the host each use their own member of the same structs, and both kernels set one flag.
#include <cstdio>

struct Body {
    float position, heat;
    int label;
};
__device__ int any_work;

__global__ void move(Body* bodies) {
    bodies[threadIdx.x].position += 2.0f;
    if (threadIdx.x == 0) any_work = 1;
}

__global__ void cool(Body* bodies) {
    bodies[threadIdx.x].heat *= 0.5f;
    if (threadIdx.x == 0) any_work = 1;
}

int main() {
    const int count = 96;
    Body* bodies;
    cudaMallocManaged(&bodies, count * sizeof(Body));
    for (int i = 0; i < count; ++i) bodies[i] = {float(i), 8.0f, 0};
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    move<<<1, count, 0, first>>>(bodies);
    cool<<<1, count, 0, second>>>(bodies);
    for (int i = 0; i < count; ++i) bodies[i].label = i % 7;
    cudaDeviceSynchronize();
    int worked = 0;
    cudaMemcpyFromSymbol(&worked, any_work, sizeof worked);
    printf("%g %g %d %d\n", bodies[95].position, bodies[95].heat, bodies[95].label, worked);
}
