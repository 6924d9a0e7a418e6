// Host functions fill a buffer before its upload and read it after its download. The main thread waits on a condition
// variable for the last of them, and makes no synchronising call.
#include <condition_variable>
#include <cstdio>
#include <mutex>

struct Batch {
    int* values;
    int round = 0, sum = 0;
    std::mutex lock;
    std::condition_variable finished;
};

__global__ void triple(int* values) { values[threadIdx.x] *= 3; }

void CUDART_CB produce(void* data) {
    Batch& batch = *static_cast<Batch*>(data);
    for (int i = 0; i < 128; ++i) batch.values[i] = i + batch.round;
}

void CUDART_CB consume(void* data) {
    Batch& batch = *static_cast<Batch*>(data);
    const std::lock_guard<std::mutex> held(batch.lock);
    for (int i = 0; i < 128; ++i) batch.sum += batch.values[i];
    ++batch.round;
    batch.finished.notify_one();
}

int main() {
    Batch batch;
    int* device;
    cudaMallocHost(&batch.values, 128 * sizeof(int));
    cudaMalloc(&device, 128 * sizeof(int));
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (int round = 0; round < 3; ++round) {
        cudaLaunchHostFunc(stream, produce, &batch);
        cudaMemcpyAsync(device, batch.values, 128 * sizeof(int), cudaMemcpyHostToDevice, stream);
        triple<<<1, 128, 0, stream>>>(device);
        cudaMemcpyAsync(batch.values, device, 128 * sizeof(int), cudaMemcpyDeviceToHost, stream);
        cudaLaunchHostFunc(stream, consume, &batch);
    }
    std::unique_lock<std::mutex> held(batch.lock);
    batch.finished.wait(held, [&] { return batch.round == 3; });
    printf("sum %d, last %d\n", batch.sum, batch.values[127]);
}
