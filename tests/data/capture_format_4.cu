// The program behind capture_format_4.glcap: its launches change little of their memory, repeat, and are timed.
#include <cstdio>

__global__ void mark(int* marks, int at) { marks[at] = at; }
__global__ void pass_on(int* marks, int to, int from) { marks[to] = marks[from]; }

int main() {
    int *marks, at = 7000, result = 0;
    cudaMalloc(&marks, 8192 * sizeof(int));
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    for (int turn = 0; turn < 3; ++turn) mark<<<1, 1>>>(marks, 5);
    mark<<<1, 1>>>(marks, 3000);
    pass_on<<<1, 1>>>(marks, 5, 6);  // marks[5] is unset again
    void* arguments[] = {&marks, &at};
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(mark), 1, 1, arguments);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    cudaMemcpy(&result, marks + at, sizeof result, cudaMemcpyDeviceToHost);
    printf("%d\n", result);
}
