// Thrust and CUB's device level. With no argument it checks right uses against the host's standard library; an
// argument chooses a mistake. Model-written.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <cstdio>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <string>
#include <vector>

struct Odd {
    __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};

struct ByLastDigit {
    __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

struct LookUp {
    const int* table;
    __device__ int operator()(int i) const { return table[i]; }  // looks up
};

struct AddPair {
    int* total;
    bool atomic;
    __device__ void operator()(thrust::tuple<int, int> pair) const {
        const int product = thrust::get<0>(pair) * thrust::get<1>(pair);
        if (atomic) return void(atomicAdd(total, product));
        *total += product;  // adds plainly
    }
};

__global__ void scramble(int* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i * 7919 % 1009;
}

void expect(const char* name, const thrust::device_vector<int>& got, const std::vector<int>& wanted) {
    const thrust::host_vector<int> copied = got;
    printf("%s %s\n", name, std::equal(wanted.begin(), wanted.end(), copied.begin()) ? "right" : "wrong");
}

void add_pairs(thrust::device_vector<int>& values, int* total, bool atomic) {
    const auto pairs = thrust::make_zip_iterator(values.begin(), thrust::make_constant_iterator(2));
    thrust::for_each(pairs, pairs + values.size(), AddPair{total, atomic});
}

void use_rightly(int n) {
    thrust::device_vector<int> keys(n), out(n);
    scramble<<<(n + 127) / 128, 128>>>(keys.data().get(), n);
    std::vector<int> host(n), wanted(n);
    thrust::copy(keys.begin(), keys.end(), host.begin());

    thrust::inclusive_scan(keys.begin(), keys.end(), out.begin());
    std::inclusive_scan(host.begin(), host.end(), wanted.begin());
    expect("scan", out, wanted);

    const auto kept = thrust::copy_if(keys.begin(), keys.end(), out.begin(), Odd()) - out.begin();
    std::copy_if(host.begin(), host.end(), wanted.begin(), Odd());
    expect("copy_if", out, wanted);
    printf("%d odd, %d kept\n", int(thrust::count_if(keys.begin(), keys.end(), Odd())), int(kept));

    const auto looked_up = thrust::make_transform_iterator(thrust::make_counting_iterator(0), LookUp{keys.data().get()});
    thrust::device_vector<int> total(1);
    add_pairs(keys, total.data().get(), true);
    printf("sum %d, twice %d\n", thrust::reduce(looked_up, looked_up + n), int(total[0]));

    void* scratch = nullptr;
    size_t bytes = 0;
    int* offsets;
    cudaMalloc(&offsets, n * sizeof(int));
    cub::DeviceScan::ExclusiveSum(scratch, bytes, keys.data().get(), offsets, n);
    cudaMalloc(&scratch, bytes);
    cub::DeviceScan::ExclusiveSum(scratch, bytes, keys.data().get(), offsets, n);
    cudaMemcpy(out.data().get(), offsets, n * sizeof(int), cudaMemcpyDeviceToDevice);
    std::exclusive_scan(host.begin(), host.end(), wanted.begin(), 0);
    expect("cub scan", out, wanted);

    out = keys;
    thrust::stable_sort(out.begin(), out.end(), ByLastDigit());
    wanted = host;
    std::stable_sort(wanted.begin(), wanted.end(), ByLastDigit());
    expect("merge sort", out, wanted);

    thrust::sequence(out.begin(), out.end());
    thrust::sort_by_key(keys.begin(), keys.end(), out.begin());
    std::iota(wanted.begin(), wanted.end(), 0);
    std::stable_sort(wanted.begin(), wanted.end(), [&](int a, int b) { return host[a] < host[b]; });
    expect("sort_by_key", out, wanted);
}

int main(int count, char** arguments) {
    if (count == 1) {
        use_rightly(37);
        use_rightly(7001);
        return 0;
    }
    const std::string chosen = arguments[1];
    const int n = 1000;
    thrust::device_vector<int> table(n, 1), values(n);
    thrust::sequence(values.begin(), values.end(), 1);
    int *raw, host[n] = {};
    cudaMalloc(&raw, n * sizeof(int));
    const thrust::device_ptr<int> unset(raw), on_host(host);
    try {
        if (chosen == "functor") thrust::transform(values.begin(), values.end(), values.begin(), LookUp{table.data().get()});
        if (chosen == "range") thrust::inclusive_scan(values.begin(), values.end() + 24, table.begin());  // too far
        if (chosen == "host") printf("%d\n", thrust::reduce(on_host, on_host + n));  // host memory
        if (chosen == "unset") printf("%d\n", thrust::reduce(unset, unset + n));  // unset sum
        if (chosen == "race") add_pairs(values, table.data().get(), false);
        if (chosen == "element") printf("%d\n", int(values[n]));  // one past
        if (chosen == "short") scramble<<<n / 128, 128>>>(values.data().get(), n);
        if (chosen == "short") printf("%d\n", thrust::reduce(values.data(), values.data() + n));
    } catch (const thrust::system_error&) {
        printf("thrown\n");
    }
}
