// Captures a launch into a CUDA graph and replays it.
#include <cstdio>

__global__ void increment(int *v) { v[threadIdx.x]++; }

int main()
{
    int *v;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaMalloc(&v, 128);
    cudaMemset(v, 0, 128);
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    increment<<<1, 32, 0, stream>>>(v);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&instance, graph);
    for (int i = 0; i < 3; i++) cudaGraphLaunch(instance, stream);
    puts(cudaGetErrorName(cudaStreamSynchronize(stream)));
}
