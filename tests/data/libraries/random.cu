// cuRAND: a sequence for each thread, and the host's functions. An argument chooses a mistake. Model-written.
#include <curand_kernel.h>

#include <cstdio>
#include <string>
#include <vector>

constexpr int sequences = 4096;

__global__ void seed(curandState* states) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    curand_init(1234, i, 1, &states[i]);
}

__global__ void draw(curandState* states, unsigned* out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = curand(&states[i]);  // draws
}

template <class Number, class Generate>
void show(const char* name, curandGenerator_t generator, bool on_host, const Generate& generate) {
    std::vector<Number> numbers(9000);
    Number* out = numbers.data();
    if (!on_host) cudaMalloc(&out, numbers.size() * sizeof(Number));
    curandSetPseudoRandomGeneratorSeed(generator, 1234);
    curandSetGeneratorOffset(generator, 0);
    generate(out, 5000);
    generate(out + 5000, 4000);
    if (!on_host) cudaMemcpy(numbers.data(), out, numbers.size() * sizeof(Number), cudaMemcpyDeviceToHost);
    printf("%s", name);
    for (const int at : {0, 1, 4097, 5000, 8999}) printf(" %.4f", double(numbers[at]));
    printf("\n");
}

int main(int count, char** arguments) {
    const std::string chosen = count > 1 ? arguments[1] : "";
    const bool on_host = chosen == "on-host";
    curandGenerator_t g;
    const curandRngType_t type = chosen == "sobol" ? CURAND_RNG_QUASI_SOBOL32 : CURAND_RNG_PSEUDO_DEFAULT;
    on_host ? curandCreateGeneratorHost(&g, type) : curandCreateGenerator(&g, type);
    show<unsigned>("bits", g, on_host, [&](unsigned* out, int n) { curandGenerate(g, out, n); });
    show<float>("uniform", g, on_host, [&](float* out, int n) { curandGenerateUniform(g, out, n); });
    show<double>("double", g, on_host, [&](double* out, int n) { curandGenerateUniformDouble(g, out, n); });
    show<float>("normal", g, on_host, [&](float* out, int n) { curandGenerateNormal(g, out, n, 3, 2); });
    show<double>("log normal", g, on_host, [&](double* out, int n) { curandGenerateLogNormalDouble(g, out, n, 0, 1); });
    show<unsigned>("offset", g, on_host, [&](unsigned* out, int n) {
        curandSetGeneratorOffset(g, 1000003 + n);
        curandGenerate(g, out, n);
    });
    if (on_host) return 0;

    // The host's second round of numbers is each sequence's second number.
    curandState* states;
    unsigned *drawn, *generated;
    cudaMalloc(&states, sequences * sizeof(curandState));
    cudaMallocManaged(&drawn, sequences * sizeof(unsigned));
    cudaMallocManaged(&generated, sequences * sizeof(unsigned));
    curandSetGeneratorOffset(g, sequences);
    curandGenerate(g, generated, chosen == "too-many" ? sequences + 1 : sequences);  // generates
    if (chosen != "unseeded") seed<<<sequences / 256, 256>>>(states);
    draw<<<sequences / 256, 256>>>(states, drawn);
    cudaDeviceSynchronize();
    int alike = 0;
    for (int i = 0; i < sequences; ++i) alike += drawn[i] == generated[i];
    printf("%d alike\n", alike);
    curandDestroyGenerator(g);
}
