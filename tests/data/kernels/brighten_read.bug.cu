// Mistake: the input is read with the number of rows as its row length.
__global__ void brighten(uchar3* to, const uchar3* from, unsigned numRows, unsigned numCols) {
    const unsigned r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= numRows || c >= numCols) return;
    const uchar3 p = from[r * numRows + c];
    to[r * numCols + c] = make_uchar3(p.x | 16, p.y | 16, p.z | 16);
}
