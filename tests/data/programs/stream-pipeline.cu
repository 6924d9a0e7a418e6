// Chunks of one array go through three streams; a fourth waits on their events and adds everything up.
#include <array>
#include <cstdio>

constexpr int nStreams = 3, nChunks = 6, chunk = 400, n = nChunks * chunk;

__global__ void triple(int4 *data, int quads)
{
    if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads) {
        auto [x, y, z, w] = data[i];
        data[i] = {3 * x, 3 * y, 3 * z, 3 * w};
    }
}

__global__ void total(const int *data, int *sum) { atomicAdd(sum, data[blockIdx.x * blockDim.x + threadIdx.x]); }

int main()
{
    int *host, *hostSum, *device, *deviceSum;
    cudaHostAlloc(&host, n * sizeof(int), cudaHostAllocDefault);
    cudaMallocHost(&hostSum, sizeof(int));
    cudaMalloc(&device, n * sizeof(int));
    for (int i = 0; i < n; ++i) host[i] = i % 100;

    std::array<cudaStream_t, nStreams> streams;
    std::array<cudaEvent_t, nStreams> done;
    cudaStream_t last;
    cudaStreamCreate(&last);
    for (auto &s : streams) cudaStreamCreate(&s);
    for (auto &e : done) cudaEventCreateWithFlags(&e, cudaEventDisableTiming);

    for (int c = 0; c < nChunks; ++c) {
        const auto s = streams[c % nStreams];
        const int offset = c * chunk;
        cudaMemcpyAsync(&device[offset], &host[offset], chunk * sizeof(int), cudaMemcpyHostToDevice, s);
        triple<<<2, 64, 0, s>>>(reinterpret_cast<int4 *>(device + offset), chunk / 4);
        cudaMemcpyAsync(&host[offset], &device[offset], chunk * sizeof(int), cudaMemcpyDeviceToHost, s);
    }
    for (int s = 0; s < nStreams; ++s) {
        cudaEventRecord(done[s], streams[s]);
        cudaStreamWaitEvent(last, done[s]);
    }
    cudaMallocAsync(&deviceSum, sizeof(int), last);
    cudaMemsetAsync(deviceSum, 0, sizeof(int), last);
    total<<<nChunks, chunk, 0, last>>>(device, deviceSum);
    cudaMemcpyAsync(hostSum, deviceSum, sizeof(int), cudaMemcpyDeviceToHost, last);
    cudaFreeAsync(deviceSum, last);
    cudaLaunchHostFunc(last, [](void *sum) { std::printf("the stream says %d\n", *static_cast<int *>(sum)); }, hostSum);
    while (cudaStreamQuery(last) == cudaErrorNotReady) {}
    cudaDeviceSynchronize();
    std::printf("host[%d] = %d\n", n - 1, host[n - 1]);

    for (auto e : done) cudaEventDestroy(e);
    for (auto s : streams) cudaStreamDestroy(s);
    cudaStreamDestroy(last);
    cudaFree(device);
    cudaFreeHost(host);
    cudaFreeHost(hostSum);
}
