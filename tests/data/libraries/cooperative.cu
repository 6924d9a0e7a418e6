// Cooperative launches, right and wrong. The first argument chooses the case. Model-written.
#include <cooperative_groups.h>

#include <cstdio>
#include <string>

namespace cg = cooperative_groups;

// Each step reads what the neighbouring blocks wrote in the step before.
__global__ void rotate(int* a, int* b, int n, int steps, bool second_sync) {
    cg::grid_group grid = cg::this_grid();
    for (int step = 0; step < steps; ++step) {
        for (int i = grid.thread_rank(); i < n; i += grid.size()) b[i] = a[(i + 70) % n] + 1;  // reads a
        grid.sync();  // first sync
        for (int i = grid.thread_rank(); i < n; i += grid.size()) a[i] = b[n - 1 - i];
        if (second_sync) cg::sync(grid);
    }
}

__global__ void leave_early(int* a, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    a[i] = i;
    cg::this_grid().sync();  // sync after return
}

__global__ void total(int* a, int* sum) {
    cg::grid_group grid = cg::this_grid();
    if (grid.thread_rank() == 0) *sum = 0;
    auto token = grid.barrier_arrive();
    const int own = a[grid.thread_rank()];
    grid.barrier_wait(std::move(token));
    atomicAdd(sum, own);
    grid.sync();
    a[grid.thread_rank()] = *sum;
}

__global__ void tell_launch(int* valid) { *valid = cg::this_grid().is_valid(); }

int main(int, char** arguments) {
    const std::string chosen = arguments[1];
    int n = 256, steps = 3, host[256], *a, *b, *sum;
    bool second_sync = chosen != "one-sync";
    for (int i = 0; i < n; ++i) host[i] = i;
    cudaMalloc(&a, sizeof host);
    cudaMalloc(&b, sizeof host);
    cudaMalloc(&sum, sizeof(int));
    cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
    void* passed[] = {&a, &b, &n, &steps, &second_sync};

    if (chosen == "right" || chosen == "one-sync") cudaLaunchCooperativeKernel((void*)rotate, 4, 64, passed);
    if (chosen == "many-blocks") cudaLaunchCooperativeKernel((void*)rotate, 200, 32, passed);
    if (chosen == "too-many-blocks") cudaLaunchCooperativeKernel((void*)rotate, 5000, 32, passed);
    if (chosen == "plain") rotate<<<4, 64>>>(a, b, n, steps, true);
    if (chosen == "sized" || chosen == "one-too-many") {
        int each, sms;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, rotate, 256, 0);
        cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
        cudaLaunchCooperativeKernel((void*)rotate, each * sms + (chosen == "sized" ? 0 : 1), 256, passed);
    }
    cudaLaunchAttribute cooperative = {.id = cudaLaunchAttributeCooperative};
    cooperative.val.cooperative = 1;
    cudaLaunchConfig_t four_blocks = {.gridDim = 4, .blockDim = 64, .attrs = &cooperative, .numAttrs = 1};
    if (chosen == "early") cudaLaunchKernelEx(&four_blocks, leave_early, a, 192);
    if (chosen == "split") cudaLaunchKernelEx(&four_blocks, total, a, sum);
    if (chosen == "valid") {
        cudaLaunchConfig_t one_thread = {.gridDim = 1, .blockDim = 1, .attrs = &cooperative, .numAttrs = 1};
        cudaLaunchKernelEx(&one_thread, tell_launch, a);
        tell_launch<<<1, 1>>>(a + 200);
    }
    const cudaError_t launched = cudaGetLastError();
    const cudaError_t copied = cudaMemcpy(host, a, sizeof host, cudaMemcpyDeviceToHost);
    printf("%s %s %d %d\n", cudaGetErrorName(launched), cudaGetErrorName(copied), host[0], host[200]);
}
