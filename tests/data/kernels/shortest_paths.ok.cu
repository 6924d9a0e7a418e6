__global__ void relax_through(int* d, int n, int k) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n && x != k && y != k) d[y * n + x] = min(d[y * n + x], d[y * n + k] + d[k * n + x]);
}
