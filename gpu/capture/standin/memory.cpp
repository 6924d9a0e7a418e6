// Allocating and freeing, and what is known about a pointer.
#include "gpu/capture/standin/channel.h"
#include "gpu/capture/standin/host_uses.h"

namespace gridlens::capture::standin {
namespace {

cudaError_t allocate(const ApiCall& call, void** out, const Allocate& wanted, std::size_t* pitch = nullptr) {
    if (out == nullptr) return refuse(call, "Its first argument is null. It needs the pointer's address, with an &.");
    if (wanted.pitched && pitch == nullptr) return fail_on_null(call);
    const Result result = ask(call, wanted);
    *out = pointer_to(result.values[0]);
    if (pitch != nullptr) *pitch = result.values[1];
    return result.error;
}

cudaError_t refuse_flags(const char* function, void** out) {
    if (out != nullptr) *out = nullptr;
    return fail_on_flags({function});
}

Values facts_about(const void* pointer) { return ask({"a query"}, Describe{number_of(pointer)}).values; }

bool is_kind(const Values& facts, MemoryKind kind) {
    return facts[Describe::KindPlusOne] == 1U + static_cast<u8>(kind);
}

/// Gives `value` through `out` if the facts are those of pinned memory.
template <class T, class Value>
cudaError_t give_if_pinned(const ApiCall& call, const Values& facts, T* out, Value value) {
    const bool pinned = is_kind(facts, MemoryKind::Pinned) || is_kind(facts, MemoryKind::Registered);
    return pinned ? give(call, out, value) : refuse(call, "The pointer is not into pinned memory.");
}

cudaError_t release(const ApiCall& call, MemoryKind kind, const void* pointer) {
    return ask(call, Release{kind, number_of(pointer), first_word_at(number_of(pointer))}).error;
}

/// Where managed pages lie changes no result, so a good hint needs nothing done.
cudaError_t hint(const ApiCall& call, const void* pointer, std::size_t bytes, cudaMemLocation location,
                 const RequestBody& good = LocalResult{}) {
    if (location.type == cudaMemLocationTypeDevice && location.id != 0) return fail_on_device(call);
    if (bytes == 0) return refuse(call, "The size is 0.");
    const Values facts = facts_about(pointer);
    if (!is_kind(facts, MemoryKind::Managed)) return refuse(call, "The pointer is not into managed memory.");
    if (bytes > facts[Describe::BytesFromThere])
        return refuse(call, "The size reaches past the end of the allocation.");
    return ask(call, good).error;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** out, std::size_t bytes) {
    return allocate({__func__, CallMode::Async}, out, {MemoryKind::Device, bytes});
}

cudaError_t cudaMallocAsync(void** out, std::size_t bytes, cudaStream_t stream) {
    return allocate({__func__, CallMode::Async, stream}, out, {MemoryKind::Device, bytes});
}

cudaError_t cudaMallocManaged(void** out, std::size_t bytes, unsigned flags) {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return refuse_flags(__func__, out);
    return allocate({__func__, CallMode::Async}, out, {MemoryKind::Managed, bytes});
}

cudaError_t cudaMallocHost(void** out, std::size_t bytes) {
    return allocate({__func__, CallMode::Async}, out,
                    {.kind = MemoryKind::Pinned, .bytes = bytes, .flags = cudaHostAllocMapped});
}

cudaError_t cudaHostAlloc(void** out, std::size_t bytes, unsigned flags) {
    if (flags > 7) return refuse_flags(__func__, out);
    return allocate({__func__, CallMode::Async}, out,
                    {.kind = MemoryKind::Pinned, .bytes = bytes, .flags = flags | cudaHostAllocMapped});
}

cudaError_t cudaMallocPitch(void** out, std::size_t* pitch, std::size_t width, std::size_t height) {
    return allocate({__func__, CallMode::Async}, out, {MemoryKind::Device, width, height, 1, true}, pitch);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* out, cudaExtent extent) {
    if (out == nullptr) return fail_on_null({__func__});
    *out = {.xsize = extent.width, .ysize = extent.height};
    return allocate({__func__, CallMode::Async}, &out->ptr,
                    {MemoryKind::Device, extent.width, extent.height, extent.depth, true}, &out->pitch);
}

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned flags) {
    if (flags > 15) return fail_on_flags({__func__});
    const Allocate wanted = {
        .kind = MemoryKind::Registered, .bytes = bytes, .registered = number_of(pointer), .flags = cudaHostAllocMapped};
    const cudaError_t error = ask({__func__, CallMode::Async}, wanted).error;
    if (error == cudaSuccess) watch_registered({number_of(pointer), bytes});
    return error;
}

cudaError_t cudaFree(void* pointer) {
    const CallMode mode = pointer == nullptr ? CallMode::Query : CallMode::Blocking;
    return release({__func__, mode}, MemoryKind::Device, pointer);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    if (is_kind(facts_about(pointer), MemoryKind::Managed))
        return fail({__func__}, cudaErrorNotSupported, "Managed memory needs cudaFree.");
    return release({__func__, CallMode::Async, stream}, MemoryKind::Device, pointer);
}

cudaError_t cudaFreeHost(void* pointer) { return release({__func__, CallMode::Blocking}, MemoryKind::Pinned, pointer); }

cudaError_t cudaHostUnregister(void* pointer) {
    const cudaError_t error = release({__func__, CallMode::Blocking}, MemoryKind::Registered, pointer);
    if (error == cudaSuccess) unwatch_registered();
    return error;
}

cudaError_t cudaHostGetDevicePointer(void** out, void* pointer, unsigned flags) {
    if (flags != 0) return fail_on_flags({__func__});
    return give_if_pinned({__func__}, facts_about(pointer), out, pointer);
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
    const Values facts = facts_about(pointer);
    return give_if_pinned({__func__}, facts, flags, facts[Describe::Flags]);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    // By 1 + MemoryKind.
    constexpr std::array types = {cudaMemoryTypeUnregistered, cudaMemoryTypeDevice, cudaMemoryTypeManaged,
                                  cudaMemoryTypeHost,         cudaMemoryTypeHost,   cudaMemoryTypeDevice};
    const cudaMemoryType type = types[facts_about(pointer)[Describe::KindPlusOne]];
    void* const same = const_cast<void*>(pointer);
    const bool known = type != cudaMemoryTypeUnregistered;
    return give({__func__}, attributes,
                cudaPointerAttributes{type, known ? 0 : cudaInvalidDeviceId, known ? same : nullptr,
                                      type != cudaMemoryTypeDevice ? same : nullptr});
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    const Result result = ask({__func__, CallMode::Query}, Describe{});
    if (free != nullptr) *free = device_bytes - result.values[Describe::DeviceBytesUsed];
    if (total != nullptr) *total = device_bytes;
    return result.error;
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
    if (flags != 0) return fail_on_flags({__func__});
    if (location.type == cudaMemLocationTypeInvalid)
        return refuse({__func__}, "The location has no type, such as cudaMemLocationTypeDevice.");
    return hint({__func__, CallMode::Async, stream}, pointer, bytes, location,
                Prefetch{{number_of(pointer), bytes}, location.type == cudaMemLocationTypeDevice});
}

cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
    const bool anywhere = advice == cudaMemAdviseSetReadMostly || advice == cudaMemAdviseUnsetReadMostly;
    return hint({__func__, CallMode::Async}, pointer, bytes, anywhere ? cudaMemLocation{} : location);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, std::size_t /*bytes*/, unsigned /*flags*/) {
    return hint({__func__, CallMode::Async, stream}, pointer, 1, {});
}
}

}  // namespace gridlens::capture::standin
