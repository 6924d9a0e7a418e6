// A variable has no initial value, and is used only on the paths that set it.
#include <cstdio>

__device__ bool firstAbove(const int* row, int count, int limit, int& place) {
    for (int k = 0; k < count; ++k) {
        if (row[k] > limit) {
            place = k;
            return true;
        }
    }
    return false;
}

__global__ void search(const int* table, int* answers, int count) {
    int place, value;
    bool found = firstAbove(table + threadIdx.x * count, count, 40, place);
    if (found) value = table[threadIdx.x * count + place];
    answers[threadIdx.x] = found ? value : -1;
}

int main() {
    int table[16 * 4], answers[16], *deviceTable, *deviceAnswers;
    for (int i = 0; i < 64; ++i) table[i] = i * 7 % 47;
    cudaMalloc(&deviceTable, sizeof table);
    cudaMalloc(&deviceAnswers, sizeof answers);
    cudaMemcpy(deviceTable, table, sizeof table, cudaMemcpyHostToDevice);
    search<<<1, 16>>>(deviceTable, deviceAnswers, 4);
    cudaMemcpy(answers, deviceAnswers, sizeof answers, cudaMemcpyDeviceToHost);
    for (int answer : answers) printf("%d ", answer);
    printf("\n");
    cudaFree(deviceTable);
    cudaFree(deviceAnswers);
}
