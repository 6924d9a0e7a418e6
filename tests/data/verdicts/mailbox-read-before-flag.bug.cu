// Mistake: The receiver reads the mailbox's header before it waits, and has no fence before it reads the letter.
// Expect: read-write-race cache line
#include <cstdio>

struct Mailbox {
    int address, letter[3];
};

__global__ void post(Mailbox* box, int* delivered, int* out) {
    if (blockIdx.x == 1) {
        for (int k = 0; k < 3; ++k) box->letter[k] = 10 + k;
        __threadfence();
        atomicExch(delivered, 1);
    } else if (box->address == 7) {
        while (atomicOr(delivered, 0) == 0) {}
        *out = box->letter[0] + box->letter[1] + box->letter[2];
    }
}

int main() {
    Mailbox empty = {7}, *box;
    int *delivered, *out, sum = 0;
    cudaMalloc(&box, sizeof empty);
    cudaMalloc(&delivered, sizeof(int));
    cudaMalloc(&out, sizeof(int));
    cudaMemcpy(box, &empty, sizeof empty, cudaMemcpyHostToDevice);
    cudaMemset(delivered, 0, sizeof(int));
    post<<<2, 1>>>(box, delivered, out);
    cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
    printf("%d\n", sum);
}
