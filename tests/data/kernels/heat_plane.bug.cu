// Mistake: a plane is taken to have nz rows.
__global__ void heat(float* next, const float* now, int nx, int ny, int nz) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= nx || y >= ny || z >= nz) return;
    int at = (z * nz + y) * nx + x;
    next[at] = 0.9f * now[at];
}
