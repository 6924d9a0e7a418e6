// What the simulator refuses. Each kernel's comment has the name that the refusal must use. Model-written.
#include <cooperative_groups.h>
#include <mma.h>

#include <cuda/barrier>

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

#define KERNEL(name) extern "C" __global__ void name(float* out)

KERNEL(plain) { out[threadIdx.x] = 7; }

KERNEL(reads_texture) { *out = tex2D<float>(1, 0.5f, 0.5f); }  // textures
KERNEL(fetches_texel) { *out = tex1Dfetch<float4>(1, 3).y; }  // textures
KERNEL(writes_surface) { surf2Dwrite(*out, 1, 0, 0); }  // surfaces
KERNEL(allocates) { out = static_cast<float*>(malloc(8)); *out = 1; }  // malloc in a kernel
KERNEL(makes_new) { out = new float[2]; *out = 1; }  // malloc in a kernel
KERNEL(frees) { free(out); }  // malloc in a kernel
KERNEL(launches) { plain<<<1, 1>>>(out); }  // dynamic parallelism

KERNEL(multiplies) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::fill_fragment(c, 0);
    wmma::load_matrix_sync(a, reinterpret_cast<half*>(out), 16);  // tensor cores (wmma)
    wmma::load_matrix_sync(b, reinterpret_cast<half*>(out), 16);
    wmma::mma_sync(c, a, b, c);
    wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
}

KERNEL(syncs_cluster) { cg::this_cluster().sync(); }  // thread block clusters

KERNEL(arrives) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    init(&barrier, 1);  // asynchronous barriers
    barrier.arrive_and_wait();
}
