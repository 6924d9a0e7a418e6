/* One cudaMalloc, carved into arrays of different types. */
#include <stdio.h>
#include <stdint.h>

typedef struct { void *base; size_t used; } arena_t;

static void *arena_take(arena_t *a, size_t bytes)
{
	void *p = (char *)a->base + a->used;
	a->used += bytes;
	return p;
}

__global__ void k_fill(void *dst, int width, int n)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i >= n)
		return;
	switch (width) {
	case 1: ((int8_t *)dst)[i] = (int8_t)(i * 5); break;
	case 2: ((int16_t *)dst)[i] = (int16_t)(1000 - i * 13); break;
	case 4: ((float *)dst)[i] = i / 4.0f; break;
	default: break;
	}
}

__global__ void k_mix(double *out, const float *f, const int16_t *s, const int8_t *b_end, int n)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i < n)
		out[i] = (double)f[i] * s[i] + b_end[-1 - i];
}

int main(void)
{
	enum { n = 200 };
	arena_t a = { NULL, 0 };
	double host[n], sum = 0;

	if (cudaMalloc(&a.base, n * (8 + 4 + 2 + 1)) != cudaSuccess)
		return 1;
	double *out = (double *)arena_take(&a, n * 8);
	float *f = (float *)arena_take(&a, n * 4);
	int16_t *s = (int16_t *)arena_take(&a, n * 2);
	int8_t *b = (int8_t *)arena_take(&a, n);

	k_fill<<<2, 128>>>(f, 4, n);
	k_fill<<<2, 128>>>(s, 2, n);
	k_fill<<<2, 128>>>(b, 1, n);
	k_mix<<<2, 128>>>(out, f, s, b + n, n);
	cudaMemcpy(host, out, sizeof(host), cudaMemcpyDeviceToHost);
	for (int i = 0; i < n; i++)
		sum += host[i];
	printf("%zu bytes used, out[0] %.2f, out[%d] %.2f, sum %.2f\n", a.used, host[0], n - 1, host[n - 1], sum);
	cudaFree(a.base);
	return 0;
}
