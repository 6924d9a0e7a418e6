// Mistake: The host prints a managed string right after the launch that changes it.
// Expect: stream-race Host code reads `text` on line 15 without waiting for `shout`
#include <cstdio>
#include <cstring>

__global__ void shout(char* text) {
    if (text[threadIdx.x] >= 'a') text[threadIdx.x] -= 32;
}

int main() {
    char* text;
    cudaMallocManaged(&text, 12);
    strcpy(text, "hello world");
    shout<<<1, 12>>>(text);
    printf("%5.1f %d: [%s]\n", 1.5, 7, text);
    cudaFree(text);
}
