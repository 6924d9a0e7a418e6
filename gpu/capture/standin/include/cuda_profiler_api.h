// No profiler listens, so a program that brackets its work with these calls runs as it is.
#pragma once

#include <cuda_runtime_api.h>

static inline cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
static inline cudaError_t cudaProfilerStop(void) { return cudaSuccess; }
