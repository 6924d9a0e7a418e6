// Letter counts of stdin, with a private histogram in each block.
#include <cstdio>
#include <string>

constexpr int kBins = 26;

__device__ unsigned int g_others;

__global__ void CountLetters(const unsigned char* text, size_t length, unsigned int* histogram) {
  __shared__ unsigned int local[kBins];
  if (threadIdx.x < kBins) local[threadIdx.x] = 0u;
  __syncthreads();
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) {
    const int bin = (text[i] | 0x20) - 'a';
    if (bin >= 0 && bin < kBins) {
      atomicAdd(&local[bin], 1u);
    } else {
      atomicInc(&g_others, 0xffffffffu);
    }
  }
  __syncthreads();
  if (threadIdx.x < kBins && local[threadIdx.x] > 0) atomicAdd(&histogram[threadIdx.x], local[threadIdx.x]);
}

int main() {
  std::string text;
  for (int c; (c = getchar()) != EOF;) text += static_cast<char>(c);
  unsigned char* device_text = nullptr;
  unsigned int* device_histogram = nullptr;
  unsigned int histogram[kBins] = {}, others = 0;
  cudaMalloc(&device_text, text.size());
  cudaMalloc(&device_histogram, sizeof(histogram));
  cudaMemcpy(device_text, text.c_str(), text.size(), cudaMemcpyDefault);
  cudaMemcpy(device_histogram, histogram, sizeof(histogram), cudaMemcpyDefault);
  CountLetters<<<3, 48>>>(device_text, text.size(), device_histogram);
  cudaMemcpy(histogram, device_histogram, sizeof(histogram), cudaMemcpyDefault);
  cudaMemcpyFromSymbol(&others, g_others, sizeof(others));
  for (int i = 0; i < kBins; ++i) printf("%c %2u %s\n", 'a' + i, histogram[i], std::string(histogram[i], '*').c_str());
  printf("%u other characters of %zu\n", others, text.size());
  cudaFree(device_text);
  cudaFree(device_histogram);
}
