// Mistake: the row length is the height.
struct Shape {
    int height, width;
};

__global__ void column_sums(const float* m, float* sums, Shape shape) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= shape.width) return;
    float sum = 0;
    for (int r = 0; r < shape.height; ++r) sum += m[r * shape.height + i];
    sums[i] = sum;
}
