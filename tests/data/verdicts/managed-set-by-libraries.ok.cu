// Managed memory that gets zeros from the C and C++ libraries, from returned structs and from several threads is set.
#include <algorithm>
#include <cstdio>
#include <sstream>
#include <thread>

struct Particle {
    float mass;
    float3 velocity;
};

template <class T>
T* managed(int count) {
    T* memory;
    cudaMallocManaged(&memory, count * sizeof(T));
    return memory;
}

__global__ void gather(const Particle* particles, const int* parsed, const int* streamed, const int* halves, int* total) {
    const int i = threadIdx.x;
    atomicAdd(total, int(particles[i].mass + particles[i].velocity.y) + *parsed + streamed[i % 4] + halves[i]);
}

int main() {
    Particle* const particles = managed<Particle>(32);
    int *parsed = managed<int>(1), *streamed = managed<int>(4), *halves = managed<int>(32), *total = managed<int>(1);
    for (int i = 0; i < 32; ++i) {
        particles[i].mass = 1.0f;
        particles[i].velocity = make_float3(0, 0, 0);
    }
    sscanf("0", "%d", parsed);
    std::istringstream words("0 5 0");
    streamed[0] = 0;
    for (int i = 1; i < 4; ++i) words >> streamed[i];
    std::thread helper([halves] { std::fill(halves, halves + 16, 0); });
    std::fill_n(halves + 16, 16, 0);
    helper.join();
    *total = {};
    gather<<<1, 32>>>(particles, parsed, streamed, halves, total);
    cudaDeviceSynchronize();
    printf("%d\n", *total);
}
