// A local list grows one entry at a time, and is copied while its later entries are still unset.
#include <cstdio>

struct List {
    int size;
    int items[6];
};

__device__ List with(List list, int item) {
    int at = list.size++;
    for (; at > 0 && list.items[at - 1] > item; --at) list.items[at] = list.items[at - 1];
    list.items[at] = item;
    return list;
}

__global__ void medians(int* answers) {
    List list;
    list.size = 0;
    for (int k = 0; k < 1 + threadIdx.x % 6; ++k) list = with(list, (threadIdx.x * 7 + k * 5) % 13);
    answers[threadIdx.x] = list.items[list.size / 2];
}

int main() {
    int answers[12], *device;
    cudaMalloc(&device, sizeof answers);
    medians<<<1, 12>>>(device);
    cudaMemcpy(answers, device, sizeof answers, cudaMemcpyDeviceToHost);
    for (int answer : answers) printf("%d ", answer);
    printf("\n");
    cudaFree(device);
}
