#ifndef UTILS_H__
#define UTILS_H__

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define checkCudaErrors(val) check((val), #val, __LINE__)

template <typename T>
void check(T err, const char* const call, const int line) {
  if (err != cudaSuccess) {
    fprintf(stderr, "line %d: %s: %s\n", line, call, cudaGetErrorString(err));
    exit(1);
  }
}

#endif
