// A dot product whose blocks take turns at the total, behind a spin lock.
#include <stdio.h>

static void HandleError( cudaError_t err, int line ) {
    if (err != cudaSuccess) {
        printf( "%s at line %d\n", cudaGetErrorString( err ), line );
        exit( 1 );
    }
}
#define HANDLE( err ) (HandleError( err, __LINE__ ))

const int N = 3000;
const int threadsPerBlock = 64;

struct Mutex {
    int *word;
    __device__ void acquire( void ) {
        while (atomicCAS( word, 0, 1 ) != 0);
        __threadfence();
    }
    __device__ void release( void ) {
        __threadfence();
        atomicExch( word, 0 );
    }
};

__global__ void dot( Mutex mutex, float *a, float *b, volatile float *c ) {
    __shared__ float cache[threadsPerBlock];
    int tid = threadIdx.x + blockIdx.x * blockDim.x;
    float temp = 0;
    while (tid < N) {
        temp += a[tid] * b[tid];
        tid += blockDim.x * gridDim.x;
    }
    cache[threadIdx.x] = temp;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int i=1; i<threadsPerBlock; i++)
            temp += cache[i];
        mutex.acquire();
        *c = *c + temp;
        mutex.release();
    }
}

int main( void ) {
    float a[N], b[N], c = 0, *dev_a, *dev_b, *dev_c;
    Mutex mutex;
    for (int i=0; i<N; i++) {
        a[i] = i % 17;
        b[i] = i % 5 * 0.5f;
    }
    HANDLE( cudaMalloc( (void**)&dev_a, sizeof(a) ) );
    HANDLE( cudaMalloc( (void**)&dev_b, sizeof(b) ) );
    HANDLE( cudaMalloc( (void**)&dev_c, sizeof(float) ) );
    HANDLE( cudaMalloc( (void**)&mutex.word, sizeof(int) ) );
    HANDLE( cudaMemset( mutex.word, 0, sizeof(int) ) );
    HANDLE( cudaMemcpy( dev_a, a, sizeof(a), cudaMemcpyHostToDevice ) );
    HANDLE( cudaMemcpy( dev_b, b, sizeof(b), cudaMemcpyHostToDevice ) );
    HANDLE( cudaMemcpy( dev_c, &c, sizeof(float), cudaMemcpyHostToDevice ) );
    dot<<<10,threadsPerBlock>>>( mutex, dev_a, dev_b, dev_c );
    HANDLE( cudaMemcpy( &c, dev_c, sizeof(float), cudaMemcpyDeviceToHost ) );
    printf( "a . b = %.1f\n", c );
    HANDLE( cudaFree( dev_a ) );
    HANDLE( cudaFree( dev_b ) );
    HANDLE( cudaFree( dev_c ) );
    HANDLE( cudaFree( mutex.word ) );
}
