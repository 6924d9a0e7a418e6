// The CUDA driver's functions, loaded at run time. The stopwatch program shares this, so it needs only the C library.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace gridlens::device {

// cudaGL.h declares this one, but it would bring in a GL header.
extern "C" CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource* resource, unsigned buffer, unsigned flags);

// cuda.h renames some functions (cuMemAlloc is cuMemAlloc_v2), so a name is expanded before it is quoted.
#define GRIDLENS_QUOTED(name) #name
// NOLINTBEGIN(bugprone-macro-parentheses): `member` is a name that is declared
#define GRIDLENS_ENTRY(member, name) \
    decltype(&(name)) member = reinterpret_cast<decltype(&(name))>(find(GRIDLENS_QUOTED(name)))
// NOLINTEND(bugprone-macro-parentheses)

struct Driver {
    static void* find(const char* name) {
        // The library stays loaded, because the driver has threads of its own.
        static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);  // NOLINT(*-static-initializers)
        void* const function = library != nullptr ? ::dlsym(library, name) : nullptr;
        if (function == nullptr) report_missing(library != nullptr ? name : nullptr);
        return function;
    }

    /// Each program defines this in its own way of failing. `function` is null if the whole library is missing.
    [[noreturn]] static void report_missing(const char* function);

    GRIDLENS_ENTRY(init, cuInit);
    GRIDLENS_ENTRY(version, cuDriverGetVersion);
    GRIDLENS_ENTRY(error_name, cuGetErrorName);
    GRIDLENS_ENTRY(error_text, cuGetErrorString);
    GRIDLENS_ENTRY(device, cuDeviceGet);
    GRIDLENS_ENTRY(device_name, cuDeviceGetName);
    GRIDLENS_ENTRY(device_attribute, cuDeviceGetAttribute);
    GRIDLENS_ENTRY(device_memory, cuDeviceTotalMem);
    GRIDLENS_ENTRY(free_memory, cuMemGetInfo);
    GRIDLENS_ENTRY(retain_context, cuDevicePrimaryCtxRetain);
    GRIDLENS_ENTRY(release_context, cuDevicePrimaryCtxRelease);
    GRIDLENS_ENTRY(push_context, cuCtxPushCurrent);
    GRIDLENS_ENTRY(pop_context, cuCtxPopCurrent);
    GRIDLENS_ENTRY(set_context, cuCtxSetCurrent);
    GRIDLENS_ENTRY(get_limit, cuCtxGetLimit);
    GRIDLENS_ENTRY(set_limit, cuCtxSetLimit);
    GRIDLENS_ENTRY(create_stream, cuStreamCreate);
    GRIDLENS_ENTRY(destroy_stream, cuStreamDestroy);
    GRIDLENS_ENTRY(query_stream, cuStreamQuery);
    GRIDLENS_ENTRY(wait_for_stream, cuStreamSynchronize);
    GRIDLENS_ENTRY(allocate, cuMemAlloc);
    GRIDLENS_ENTRY(free, cuMemFree);
    GRIDLENS_ENTRY(set_bytes, cuMemsetD8Async);
    GRIDLENS_ENTRY(set_bytes_now, cuMemsetD8);
    GRIDLENS_ENTRY(upload, cuMemcpyHtoDAsync);
    GRIDLENS_ENTRY(upload_now, cuMemcpyHtoD);
    GRIDLENS_ENTRY(download, cuMemcpyDtoHAsync);
    GRIDLENS_ENTRY(download_now, cuMemcpyDtoH);
    GRIDLENS_ENTRY(copy, cuMemcpyDtoDAsync);
    GRIDLENS_ENTRY(load_module, cuModuleLoadDataEx);
    GRIDLENS_ENTRY(load_module_file, cuModuleLoad);
    GRIDLENS_ENTRY(unload_module, cuModuleUnload);
    GRIDLENS_ENTRY(get_function, cuModuleGetFunction);
    GRIDLENS_ENTRY(get_function_attribute, cuFuncGetAttribute);
    GRIDLENS_ENTRY(set_function_attribute, cuFuncSetAttribute);
    GRIDLENS_ENTRY(launch, cuLaunchKernel);
    GRIDLENS_ENTRY(register_buffer, cuGraphicsGLRegisterBuffer);
    GRIDLENS_ENTRY(unregister_resource, cuGraphicsUnregisterResource);
    GRIDLENS_ENTRY(map_resources, cuGraphicsMapResources);
    GRIDLENS_ENTRY(unmap_resources, cuGraphicsUnmapResources);
    GRIDLENS_ENTRY(mapped_pointer, cuGraphicsResourceGetMappedPointer);
};

#undef GRIDLENS_ENTRY
#undef GRIDLENS_QUOTED

/// Loads the driver at the first call. In Gridlens itself, that throws Unsupported with the remedy if there is none.
inline const Driver& driver() {
    static const Driver loaded;  // NOLINT(*-static-initializers): a local static is made safely, at the first call
    return loaded;
}

}  // namespace gridlens::device
