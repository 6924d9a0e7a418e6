// The many forms of cudaMemcpy and cudaMemset, as the two that Gridlens knows.
#include "gpu/capture/standin/channel.h"

namespace gridlens::capture::standin {
namespace {

Rows described(Rows rows) {
    rows.heap_bytes = heap_bytes_at(rows.address);
    rows.first_word = first_word_at(rows.address);
    rows.first_word_heap_bytes = heap_bytes_at(rows.first_word);
    return rows;
}

cudaError_t copy(const ApiCall& call, Rows to, Rows from, Extent extent, cudaMemcpyKind kind) {
    if (extent.total() == 0) return pass(call);
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault)
        return fail(call, cudaErrorInvalidMemcpyDirection, "Its direction is not a cudaMemcpyKind.");
    return ask(call, CopyBytes{described(to), described(from), extent, static_cast<Direction>(kind)}).error;
}

cudaError_t copy_line(const ApiCall& call, const void* to, const void* from, u64 bytes, cudaMemcpyKind kind) {
    return copy(call, {number_of(to), bytes}, {number_of(from), bytes}, {bytes}, kind);
}

cudaError_t copy_volume(const ApiCall& call, const cudaMemcpy3DParms* how) {
    if (how == nullptr) return refuse(call, "Its parameters are null.");
    const auto rows = [](const cudaPitchedPtr& memory, const cudaPos& at) {
        return Rows{number_of(memory.ptr) + (at.z * memory.ysize + at.y) * memory.pitch + at.x, memory.pitch,
                    memory.ysize};
    };
    return copy(call, rows(how->dstPtr, how->dstPos), rows(how->srcPtr, how->srcPos),
                {how->extent.width, how->extent.height, how->extent.depth}, how->kind);
}

/// `usual` is the direction that has the symbol on its proper side.
cudaError_t copy_symbol(const ApiCall& call, const void* symbol, const void* other, u64 bytes, u64 offset,
                        cudaMemcpyKind kind, cudaMemcpyKind usual) {
    if (bytes == 0) return pass(call);
    const Result found = ask({call.function, CallMode::Query}, FindSymbol{number_of(symbol)});
    if (found.error != cudaSuccess) return found.error;
    if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        return fail(call, cudaErrorInvalidMemcpyDirection, "Its direction puts the symbol on the host.");
    if (offset > found.values[1]) return refuse(call, "Its offset is past the symbol's end.");
    const void* const place = pointer_to(found.values[0] + offset);
    return usual == cudaMemcpyHostToDevice ? copy_line(call, place, other, bytes, kind)
                                           : copy_line(call, other, place, bytes, kind);
}

cudaError_t fill(const ApiCall& call, Rows to, Extent extent, int value) {
    if (extent.total() == 0) return pass(call);
    return ask(call, FillBytes{described(to), extent, value}).error;
}

cudaError_t fill_volume(const ApiCall& call, const cudaPitchedPtr& to, const cudaExtent& extent, int value) {
    return fill(call, {number_of(to.ptr), to.pitch, to.ysize}, {extent.width, extent.height, extent.depth}, value);
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return copy_line({__func__, CallMode::Blocking}, to, from, bytes, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_line({__func__, CallMode::Async, stream}, to, from, bytes, kind);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    return copy({__func__, CallMode::Blocking}, {number_of(to), to_pitch}, {number_of(from), from_pitch},
                {width, height}, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy({__func__, CallMode::Async, stream}, {number_of(to), to_pitch}, {number_of(from), from_pitch},
                {width, height}, kind);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* how) { return copy_volume({__func__, CallMode::Blocking}, how); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* how, cudaStream_t stream) {
    return copy_volume({__func__, CallMode::Async, stream}, how);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return copy_symbol({__func__, CallMode::Blocking}, symbol, from, bytes, offset, kind, cudaMemcpyHostToDevice);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_symbol({__func__, CallMode::Async, stream}, symbol, from, bytes, offset, kind, cudaMemcpyHostToDevice);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
    return copy_symbol({__func__, CallMode::Blocking}, symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    return copy_symbol({__func__, CallMode::Async, stream}, symbol, to, bytes, offset, kind, cudaMemcpyDeviceToHost);
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
    const Result found = ask({__func__, CallMode::Query}, FindSymbol{number_of(symbol)});
    return found.error != cudaSuccess ? found.error : give({__func__}, address, pointer_to(found.values[0]));
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
    return ask_for({__func__, CallMode::Query}, FindSymbol{number_of(symbol)}, bytes, 1);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    return fill({__func__, CallMode::Async}, {number_of(to), bytes}, {bytes}, value);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
    return fill({__func__, CallMode::Async, stream}, {number_of(to), bytes}, {bytes}, value);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    return fill({__func__, CallMode::Async}, {number_of(to), pitch}, {width, height}, value);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
    return fill({__func__, CallMode::Async, stream}, {number_of(to), pitch}, {width, height}, value);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return fill_volume({__func__, CallMode::Async}, to, extent, value);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
    return fill_volume({__func__, CallMode::Async, stream}, to, extent, value);
}
}

}  // namespace gridlens::capture::standin
