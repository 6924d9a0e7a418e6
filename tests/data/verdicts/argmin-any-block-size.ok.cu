// A reduction that rounds its half up, so that it works for 75 threads. Only the index is stored.
#include <cstdio>

__global__ void cheapest(const float* prices, int* answer) {
    __shared__ float price[75];
    __shared__ int place[75];
    const int t = threadIdx.x;
    price[t] = prices[t];
    place[t] = t;
    for (int left = blockDim.x; left > 1; left = (left + 1) / 2) {
        const int other = t + (left + 1) / 2;
        __syncthreads();
        if (other < left && price[other] < price[t]) {
            price[t] = price[other];
            place[t] = place[other];
        }
    }
    if (t == 0) *answer = place[0];
}

int main() {
    float prices[75], *devicePrices;
    int answer, *deviceAnswer;
    for (int i = 0; i < 75; ++i) prices[i] = (i * 31 + 7) % 79;
    cudaMalloc(&devicePrices, sizeof prices);
    cudaMalloc(&deviceAnswer, sizeof answer);
    cudaMemcpy(devicePrices, prices, sizeof prices, cudaMemcpyHostToDevice);
    cheapest<<<1, 75>>>(devicePrices, deviceAnswer);
    cudaMemcpy(&answer, deviceAnswer, sizeof answer, cudaMemcpyDeviceToHost);
    printf("item %d\n", answer);
    cudaFree(devicePrices);
    cudaFree(deviceAnswer);
}
