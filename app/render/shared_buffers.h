// The GL buffers that the GPU engine writes its record into.
#pragma once

#include <memory>

#include "gpu/device/gpu.h"

namespace gridlens::render {

/// Needs a current GL context with GL loaded, and works in any context that shares objects with it.
/// A page is the largest power of two that is within the limit and fits one texture buffer.
std::shared_ptr<device::GlBuffers> make_shared_buffers(u64 page_bytes_limit = u64{1} << 29);

}  // namespace gridlens::render
