// k-means in the plane. Centres live in constant memory; the worst distance is kept with a compare-and-swap loop.
#include <cfloat>
#include <cstdio>

const int K = 3, NUM_POINTS = 600;
__constant__ double2 centres[K];

struct Tally { double sumX[K], sumY[K]; int members[K]; float worst; };

__device__ void atomicMaxFloat(float* address, float value) {
    int* bits = (int*)address;
    int seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCAS(bits, expected, __float_as_int(fmaxf(value, __int_as_float(expected))));
    } while (seen != expected);
}

__global__ void assignPoints(const short2* points, char* labels, Tally* tally) {
    int gid = threadIdx.x + blockIdx.x * blockDim.x;
    if (gid >= NUM_POINTS) { return; }
    short2 p = points[gid];
    double nearest = DBL_MAX;
    int label = -1;
    for (int k = 0; k < K; k++) {
        double distance = hypot(p.x - centres[k].x, p.y - centres[k].y);
        if (distance < nearest) { nearest = distance; label = k; }
    }
    labels[gid] = label;
    atomicAdd(tally->sumX + label, (double)p.x);
    atomicAdd(tally->sumY + label, (double)p.y);
    atomicAdd(tally->members + label, 1);
    atomicMaxFloat(&tally->worst, nearest);
}

int main(int argc, const char** argv) {
    short2 points[NUM_POINTS], *pointsGpu;
    char* labelsGpu;
    Tally tally, *tallyGpu;
    double2 current[K] = {{0.13, 0.37}, {50.71, 10.29}, {90.43, 95.17}};
    for (int i = 0; i < NUM_POINTS; i++) { points[i] = make_short2(i % 3 * 60 + i * 7 % 41, i % 3 % 2 * 70 + i * 13 % 37); }
    cudaMalloc(&pointsGpu, sizeof(points));
    cudaMalloc(&labelsGpu, NUM_POINTS);
    cudaMalloc(&tallyGpu, sizeof(Tally));
    cudaMemcpy(pointsGpu, points, sizeof(points), cudaMemcpyHostToDevice);
    for (int round = 1; round <= 4; round++) {
        cudaMemcpyToSymbol(centres, current, sizeof(current), 0, cudaMemcpyHostToDevice);
        cudaMemset(tallyGpu, 0, sizeof(Tally));
        assignPoints<<<(NUM_POINTS - 1) / 256 + 1, 256>>>(pointsGpu, labelsGpu, tallyGpu);
        cudaMemcpy(&tally, tallyGpu, sizeof(Tally), cudaMemcpyDeviceToHost);
        printf("round %d, worst %.3f:", round, tally.worst);
        for (int k = 0; k < K; k++) {
            if (tally.members[k]) { current[k] = make_double2(tally.sumX[k] / tally.members[k], tally.sumY[k] / tally.members[k]); }
            printf("  %d at (%.3f, %.3f)", tally.members[k], current[k].x, current[k].y);
        }
        printf("\n");
    }
    cudaFree(pointsGpu);
    cudaFree(labelsGpu);
    cudaFree(tallyGpu);
    return 0;
}
