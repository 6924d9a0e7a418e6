// The one modelled GPU: what it says of itself, and the settings that it takes.
#include "gpu/capture/standin/channel.h"

namespace gridlens::capture::standin {
namespace {

constexpr cudaDeviceProp modelled = {.name = "Gridlens simulator",
                                     .totalGlobalMem = device_bytes,
                                     .sharedMemPerBlock = default_shared_bytes,
                                     .regsPerBlock = 65536,
                                     .warpSize = 32,
                                     .memPitch = 2147483647,
                                     .maxThreadsPerBlock = 1024,
                                     .maxThreadsDim = {1024, 1024, 64},
                                     .maxGridSize = {2147483647, 65535, 65535},
                                     .totalConstMem = 65536,
                                     .major = 9,
                                     .minor = 0,
                                     .textureAlignment = 512,
                                     .texturePitchAlignment = 32,
                                     .multiProcessorCount = device_sms,
                                     .canMapHostMemory = 1,
                                     .maxTexture1D = 131072,
                                     .surfaceAlignment = 512,
                                     .concurrentKernels = 1,
                                     .ECCEnabled = 1,
                                     .asyncEngineCount = 3,
                                     .unifiedAddressing = 1,
                                     .memoryBusWidth = 5120,
                                     .l2CacheSize = 50 << 20,
                                     .persistingL2CacheMaxSize = 39321600,
                                     .maxThreadsPerMultiProcessor = 2048,
                                     .streamPrioritiesSupported = 1,
                                     .globalL1CacheSupported = 1,
                                     .localL1CacheSupported = 1,
                                     .sharedMemPerMultiprocessor = 228 << 10,
                                     .regsPerMultiprocessor = 65536,
                                     .managedMemory = 1,
                                     .concurrentManagedAccess = 1,
                                     .computePreemptionSupported = 1,
                                     .canUseHostPointerForRegisteredMem = 1,
                                     .cooperativeLaunch = 1,
                                     .sharedMemPerBlockOptin = opt_in_shared_bytes,
                                     .maxBlocksPerMultiProcessor = 32,
                                     .reservedSharedMemPerBlock = 1024,
                                     .hostRegisterSupported = 1,
                                     .memoryPoolsSupported = 1,
                                     .clusterLaunch = 1};

/// What the model lacks is 0.
u64 attribute_of(cudaDeviceAttr attribute) {
    switch (attribute) {
        case cudaDevAttrMaxThreadsPerBlock: return modelled.maxThreadsPerBlock;
        case cudaDevAttrMaxBlockDimX:
        case cudaDevAttrMaxBlockDimY:
        case cudaDevAttrMaxBlockDimZ: return modelled.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
        case cudaDevAttrMaxGridDimX:
        case cudaDevAttrMaxGridDimY:
        case cudaDevAttrMaxGridDimZ: return modelled.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
        case cudaDevAttrMaxSharedMemoryPerBlock: return modelled.sharedMemPerBlock;
        case cudaDevAttrTotalConstantMemory: return modelled.totalConstMem;
        case cudaDevAttrWarpSize: return modelled.warpSize;
        case cudaDevAttrMaxPitch: return modelled.memPitch;
        case cudaDevAttrMaxRegistersPerBlock: return modelled.regsPerBlock;
        case cudaDevAttrClockRate: return 1'980'000;
        case cudaDevAttrMemoryClockRate: return 2'619'000;
        case cudaDevAttrTextureAlignment: return modelled.textureAlignment;
        case cudaDevAttrTexturePitchAlignment: return modelled.texturePitchAlignment;
        case cudaDevAttrMultiProcessorCount: return modelled.multiProcessorCount;
        case cudaDevAttrGlobalMemoryBusWidth: return modelled.memoryBusWidth;
        case cudaDevAttrL2CacheSize: return modelled.l2CacheSize;
        case cudaDevAttrMaxThreadsPerMultiProcessor: return modelled.maxThreadsPerMultiProcessor;
        case cudaDevAttrAsyncEngineCount: return modelled.asyncEngineCount;
        case cudaDevAttrComputeCapabilityMajor: return modelled.major;
        case cudaDevAttrComputeCapabilityMinor: return modelled.minor;
        case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return modelled.sharedMemPerMultiprocessor;
        case cudaDevAttrMaxRegistersPerMultiprocessor: return modelled.regsPerMultiprocessor;
        case cudaDevAttrMaxSharedMemoryPerBlockOptin: return modelled.sharedMemPerBlockOptin;
        case cudaDevAttrMaxBlocksPerMultiprocessor: return modelled.maxBlocksPerMultiProcessor;
        case cudaDevAttrReservedSharedMemoryPerBlock: return modelled.reservedSharedMemPerBlock;
        case cudaDevAttrSingleToDoublePrecisionPerfRatio: return 2;
        case cudaDevAttrMaxTexture1DWidth: return modelled.maxTexture1D;
        case cudaDevAttrSurfaceAlignment: return modelled.surfaceAlignment;
        case cudaDevAttrMaxPersistingL2CacheSize: return modelled.persistingL2CacheMaxSize;
        case cudaDevAttrEccEnabled:
        case cudaDevAttrCooperativeLaunch:
        case cudaDevAttrClusterLaunch:
        case cudaDevAttrGpuOverlap:
        case cudaDevAttrCanMapHostMemory:
        case cudaDevAttrConcurrentKernels:
        case cudaDevAttrUnifiedAddressing:
        case cudaDevAttrStreamPrioritiesSupported:
        case cudaDevAttrGlobalL1CacheSupported:
        case cudaDevAttrLocalL1CacheSupported:
        case cudaDevAttrManagedMemory:
        case cudaDevAttrConcurrentManagedAccess:
        case cudaDevAttrComputePreemptionSupported:
        case cudaDevAttrCanUseHostPointerForRegisteredMem:
        case cudaDevAttrHostRegisterSupported:
        case cudaDevAttrMemoryPoolsSupported: return 1;
        default: return 0;
    }
}

// Settings that are kept only to be read back.
unsigned device_flags = cudaDeviceMapHost;
cudaFuncCache cache_wish = cudaFuncCachePreferNone;

}  // namespace

extern "C" {

cudaError_t cudaDeviceSynchronize() { return pass({__func__, CallMode::Blocking}); }

cudaError_t cudaDeviceReset() {
    const cudaError_t error = ask({__func__, CallMode::Blocking}, ResetDevice{}).error;
    if (error == cudaSuccess) destroy_handles();
    return error;
}

cudaError_t cudaGetDeviceCount(int* count) { return give({__func__}, count, 1); }
cudaError_t cudaGetDevice(int* device) { return give({__func__}, device, 0); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wish*/) { return give({__func__}, device, 0); }
cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : fail_on_device({__func__}); }
cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) { return cudaSetDevice(device); }
cudaError_t cudaDriverGetVersion(int* version) { return give({__func__}, version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give({__func__}, version, CUDART_VERSION); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return device == 0 ? give({__func__}, properties, modelled) : fail_on_device({__func__});
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    if (device != 0) return fail_on_device({__func__});
    if (attribute < 1 || attribute >= cudaDevAttrMax) return refuse({__func__}, "There is no such attribute.");
    return give({__func__}, value, attribute_of(attribute));
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    return device == 0 && peer == 0 ? give({__func__}, can, 0) : fail_on_device({__func__});
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { return fail_on_device({__func__}); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    const unsigned schedule = flags & cudaDeviceScheduleMask;
    if (flags > cudaDeviceMask || (schedule & (schedule - 1)) != 0)
        return refuse({__func__}, "Its flags are unknown, or name two ways of scheduling.");
    device_flags = flags | cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) { return give({__func__}, flags, device_flags); }

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache wish) {
    cache_wish = wish;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* wish) { return give({__func__}, wish, cache_wish); }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*wish*/) { return cudaSuccess; }

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
    return give({__func__}, banks, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
    const CallMode mode = limit == cudaLimitStackSize ? CallMode::Blocking : CallMode::Query;
    return ask({__func__, mode}, UseLimit{limit, value}).error;
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
    return ask_for({__func__, CallMode::Query}, UseLimit{limit}, value);
}
}

}  // namespace gridlens::capture::standin
