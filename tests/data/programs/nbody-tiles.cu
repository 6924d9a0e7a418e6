// Gravity between 96 bodies, a tile of positions at a time. w holds the mass.
#include <cmath>
#include <cstdio>

#define BODIES 96
#define P 32
__constant__ float softening = 0.25f;

inline __host__ __device__ float3 operator*(float s, float3 a) { return make_float3(s * a.x, s * a.y, s * a.z); }
inline __host__ __device__ void operator+=(float3 &a, const float3 &b) { a.x += b.x; a.y += b.y; a.z += b.z; }

__device__ float3 pull(float4 on, float4 from)
{
    float3 r = {from.x - on.x, from.y - on.y, from.z - on.z};
    float inv = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + softening);
    return from.w * inv * inv * inv * r;
}

__global__ void advance(const float4 *oldPos, float4 *newPos, float3 *vel, float dt)
{
    __shared__ float4 tile[P];
    const int id = blockIdx.x * P + threadIdx.x;
    float4 me = oldPos[id];
    float3 acc = {0, 0, 0};
    for (int t = 0; t < gridDim.x; t++) {
        tile[threadIdx.x] = oldPos[t * P + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < P; k++) acc += pull(me, tile[k]);
        __syncthreads();
    }
    vel[id] += dt * acc;
    float3 v = vel[id];
    newPos[id] = make_float4(me.x + dt * v.x, me.y + dt * v.y, me.z + dt * v.z, me.w);
}

int main()
{
    float4 pos[BODIES], *dPos[2];
    float3 *dVel;
    for (int i = 0; i < BODIES; i++) pos[i] = make_float4(i % 4 - 1.5f, i / 4 % 4 * 1.25f, i / 16 * 0.75f, 1 + i % 3);
    for (int k = 0; k < 2; k++) cudaMalloc(&dPos[k], sizeof pos);
    cudaMalloc(&dVel, BODIES * sizeof(float3));
    cudaMemset(dVel, 0, BODIES * sizeof(float3));
    cudaMemcpy(dPos[0], pos, sizeof pos, cudaMemcpyHostToDevice);
    const int steps = 5;
    for (int s = 0; s < steps; s++) advance<<<BODIES / P, P>>>(dPos[s & 1], dPos[~s & 1], dVel, 0.02f);
    cudaMemcpy(pos, dPos[steps & 1], sizeof pos, cudaMemcpyDeviceToHost);
    for (int i = 0; i < BODIES; i += 19) printf("body %2d at (%.2f, %.2f, %.2f)\n", i, pos[i].x, pos[i].y, pos[i].z);
    cudaDeviceReset();
    return 0;
}
