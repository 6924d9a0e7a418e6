// Mistake: the row length is rows.
__global__ void negate(const int* a, int* b, int rows, int cols) {
    int r = threadIdx.y, c = threadIdx.x;
    if (r < rows && c < cols) b[r * rows + c] = -a[r * rows + c];
}
