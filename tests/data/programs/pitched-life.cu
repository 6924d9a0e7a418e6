// Conway's Life on a torus, in pitched memory, with a halo round each shared tile.
#include <cstdio>

typedef unsigned char cell;
static const int W = 30, H = 12, B = 8;

__global__ void generation(const cell *now, cell *then, size_t pitch) {
	__shared__ cell halo[B + 2][B + 2];
	for (int k = threadIdx.y * B + threadIdx.x; k < (B + 2) * (B + 2); k += B * B) {
		int y = (blockIdx.y * B + k / (B + 2) + H - 1) % H, x = (blockIdx.x * B + k % (B + 2) + W - 1) % W;
		halo[k / (B + 2)][k % (B + 2)] = now[y * pitch + x];
	}
	__syncthreads();
	int x = blockIdx.x * B + threadIdx.x, y = blockIdx.y * B + threadIdx.y;
	if (x >= W || y >= H) return;
	int self = halo[threadIdx.y + 1][threadIdx.x + 1], around = -self;
	for (int j = 0; j < 3; j++)
		for (int i = 0; i < 3; i++) around += halo[threadIdx.y + j][threadIdx.x + i];
	then[y * pitch + x] = around == 3 || (self && around == 2);
}

int main() {
	const cell seed[3][3] = {{0, 1, 1}, {1, 1, 0}, {0, 1, 0}};
	cell board[H][W], *a, *b;
	size_t pitch;
	cudaMallocPitch(&a, &pitch, W, H);
	cudaMallocPitch(&b, &pitch, W, H);
	cudaMemset2D(a, pitch, 0, W, H);
	cudaMemcpy2D(a + 5 * pitch + 14, pitch, seed, 3, 3, 3, cudaMemcpyHostToDevice);
	for (int g = 0; g < 25; g++) {
		generation<<<dim3((W + B - 1) / B, (H + B - 1) / B), dim3(B, B)>>>(a, b, pitch);
		cudaMemcpy2D(a, pitch, b, pitch, W, H, cudaMemcpyDeviceToDevice);
	}
	cudaMemcpy2D(board, W, a, pitch, W, H, cudaMemcpyDeviceToHost);
	for (auto &row : board) {
		for (cell c : row) putchar(c ? '#' : '.');
		putchar('\n');
	}
	cudaFree(a);
	cudaFree(b);
}
