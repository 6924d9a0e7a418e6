#include "tests/old_gpu/driver/fake_driver.h"

#include <cuda.h>

#include <cstdio>

namespace {
gridlens::test::FakeGpu attached;
}

void gridlens::test::attach_fake_gpu(FakeGpu gpu) { attached = gpu; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }

CUresult cuDriverGetVersion(int* version) {
    *version = attached.driver_version;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int /*number*/) {
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
    std::snprintf(name, size, "Fake GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
    if (which == CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK && attached.driver_version < 11000)
        return CUDA_ERROR_INVALID_VALUE;
    *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? attached.major
             : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? attached.minor
                                                                     : 1024;
    return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
