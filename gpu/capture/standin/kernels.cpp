// Registering device code, launching it, and asking about it.
#include <cstring>
#include <span>

#include "gpu/capture/standin/channel.h"

namespace gridlens::capture::standin {
namespace {

struct Configuration {
    dim3 grid, block;
    std::size_t shared_bytes = 0;
    cudaStream_t stream = nullptr;
    Callers callers{};  ///< of the `<<< >>>`, which later calls have behind frames that nvcc made
    bool cooperative = false;
};

/// The arguments of one launch may make another.
thread_local std::array<Configuration, 8> configurations;
thread_local std::size_t pushed = 0;

/// nvcc's wrapper around a fat binary, and the start of that.
struct FatbinWrapper {
    i32 magic, version;
    const struct Header {
        u32 magic;
        u16 version, header_bytes;
        u64 bytes;
    }* header;
};

void** add_code(const void* wrapper, bool relocatable) {
    const auto* header = static_cast<const FatbinWrapper*>(wrapper)->header;
    const AddCode code = {{number_of(header), header->header_bytes + header->bytes}, relocatable};
    return static_cast<void**>(pointer_to(ask({"registration"}, code).values[0]));
}

HostBytes bytes_of(const char* text) { return {number_of(text), std::strlen(text)}; }

cudaError_t launch(const char* function, const void* kernel, const Configuration& how, void** arguments) {
    const std::array grid = {how.grid.x, how.grid.y, how.grid.z}, block = {how.block.x, how.block.y, how.block.z};
    const RunKernel run = {number_of(kernel), number_of(static_cast<void*>(arguments)), how.shared_bytes, grid, block,
                           how.cooperative};
    return ask({function, CallMode::Async, how.stream, how.callers[0] != 0 ? &how.callers : nullptr}, run).error;
}

cudaError_t check_kernel(const char* function, const void* kernel) {
    return ask({function, CallMode::Query}, FindKernel{number_of(kernel)}).error;
}

}  // namespace

// The code that nvcc generates calls these by their reserved names.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) { return add_code(wrapper, false); }
void __cudaRegisterFatBinaryEnd(void** /*module*/) {}
void __cudaUnregisterFatBinary(void** /*module*/) {}
char __cudaInitModule(void** /*module*/) { return 1; }

void gridlens_register_linked(void (*register_names)(void**), void* wrapper) {
    register_names(add_code(wrapper, true));
}

void __cudaRegisterFunction(void* module, const char* function, char* /*entry*/, const char* name) {
    ask({"registration"}, AddKernel{number_of(module), number_of(function), bytes_of(name)});
}

void __cudaRegisterVar(void* module, char* symbol, char* /*address*/, const char* name) {
    ask({"registration"}, AddVariable{number_of(module), number_of(symbol), bytes_of(name)});
}

void __cudaRegisterManagedVar(void* module, void** pointer, char* /*address*/, const char* name) {
    *pointer = pointer_to(ask({"registration"}, AddVariable{number_of(module), 0, bytes_of(name), true}).values[0]);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
    configurations[pushed++ % configurations.size()] = {grid, block, shared_bytes, stream, present_callers()};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, cudaStream_t* stream) {
    if (pushed == 0) return fail({"a launch"}, cudaErrorMissingConfiguration, "The kernel is called without <<< >>>.");
    const Configuration& how = configurations[--pushed % configurations.size()];
    *grid = how.grid;
    *block = how.block;
    *shared_bytes = how.shared_bytes;
    *stream = how.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* function) {
    *kernel = function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 /*grid*/, dim3 /*block*/, void** arguments) {
    return launch("a launch", kernel, configurations[pushed % configurations.size()], arguments);
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                             cudaStream_t stream) {
    return launch(__func__, kernel, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        std::size_t shared_bytes, cudaStream_t stream) {
    return launch(__func__, kernel, {grid, block, shared_bytes, stream, {}, true}, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* kernel, void** arguments) {
    const char* const function = "cudaLaunchKernelEx";
    Configuration launched = {how->gridDim, how->blockDim, how->dynamicSmemBytes, how->stream};
    for (const cudaLaunchAttribute& attribute : std::span(how->attrs, how->numAttrs)) {
        if (attribute.id == cudaLaunchAttributeCooperative) launched.cooperative = attribute.val.cooperative != 0;
        if (attribute.id != cudaLaunchAttributeClusterDimension) continue;
        const auto& [x, y, z] = attribute.val.clusterDim;
        const dim3& grid = how->gridDim;
        if (x != 0 && y != 0 && z != 0 && (grid.x % x != 0 || grid.y % y != 0 || grid.z % z != 0))
            return fail({function}, cudaErrorInvalidClusterSize, "The grid's size is not a multiple of the cluster's.");
    }
    return launch(function, kernel, launched, arguments);
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*wish*/) {
    return check_kernel(__func__, kernel);
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig /*wish*/) {
    return check_kernel(__func__, kernel);
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        return ask({__func__, CallMode::Query}, PreferCarveout{number_of(kernel), value}).error;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return check_kernel(__func__, kernel);
    return ask({__func__, CallMode::Query}, AllowShared{number_of(kernel), static_cast<u32>(value)}).error;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    const auto [error, facts, time] = ask({__func__, CallMode::Query}, FindKernel{number_of(kernel), true});
    if (error != cudaSuccess) return error;
    const cudaFuncAttributes known = {
        .sharedSizeBytes = facts[FindKernel::StaticShared],
        .constSizeBytes = facts[FindKernel::ConstantBytes],
        .localSizeBytes = facts[FindKernel::LocalBytes],
        .maxThreadsPerBlock = static_cast<int>(facts[FindKernel::LargestBlock]),
        .numRegs = static_cast<int>(facts[FindKernel::Registers]),
        // CUB sizes its launches by this number, and its kernels by the GPU that they were compiled for.
        .ptxVersion = static_cast<int>(facts[FindKernel::Target]),
        .binaryVersion = 90,
        .maxDynamicSharedSizeBytes = static_cast<int>(facts[FindKernel::MostDynamicShared]),
        .preferredShmemCarveout = static_cast<int>(facts[FindKernel::Carveout])};
    return give({__func__}, attributes, known);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          std::size_t shared_bytes) {
    return ask_for({__func__, CallMode::Query}, FindOccupancy{number_of(kernel), threads, shared_bytes}, blocks);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int threads,
                                                                   std::size_t shared_bytes, unsigned /*flags*/) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}
}

}  // namespace gridlens::capture::standin
