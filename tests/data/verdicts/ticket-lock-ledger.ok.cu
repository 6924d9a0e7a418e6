// One thread of each warp books its amount into a ledger, under a ticket lock whose counter is volatile.
#include <cstdio>

struct Ledger {
    long long balance;
    int entries;
};

__device__ unsigned next_ticket;
__device__ volatile unsigned now_serving;

__global__ void book(Ledger* ledger) {
    if (threadIdx.x % 32 != 0) return;
    const unsigned ticket = atomicAdd(&next_ticket, 1);
    while (now_serving != ticket) {}
    __threadfence();
    ledger->balance += 100 * blockIdx.x + threadIdx.x;
    ledger->entries++;
    __threadfence();
    now_serving = now_serving + 1;
}

int main() {
    Ledger ledger = {}, *on_device;
    cudaMalloc(&on_device, sizeof ledger);
    cudaMemcpy(on_device, &ledger, sizeof ledger, cudaMemcpyHostToDevice);
    book<<<5, 96>>>(on_device);
    cudaMemcpy(&ledger, on_device, sizeof ledger, cudaMemcpyDeviceToHost);
    printf("%d entries, balance %lld\n", ledger.entries, ledger.balance);
}
