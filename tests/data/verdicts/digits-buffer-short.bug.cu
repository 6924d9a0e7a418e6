// Mistake: A helper writes five digits into its caller's array of four.
// Expect: out-of-bounds digits\[4\]
#include <cstdio>

__device__ int spell(int number, char* text) {
    int length = 0;
    for (; number != 0; number /= 10) text[length++] = '0' + number % 10;
    return length;
}

__global__ void lengths(int* answers) {
    char digits[4], sign[4] = "+";
    answers[threadIdx.x] = spell(9990 + threadIdx.x, digits) + (sign[threadIdx.x % 2] == '+');
}

int main() {
    int answers[16], *device;
    cudaMalloc(&device, sizeof answers);
    lengths<<<1, 16>>>(device);
    cudaMemcpy(answers, device, sizeof answers, cudaMemcpyDeviceToHost);
    printf("%d\n", answers[15]);
    cudaFree(device);
}
