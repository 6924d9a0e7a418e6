// The values that a scene gives a buffer, as a list or as a picture, in the bytes of the buffer's type.
#pragma once

#include "app/scene/scene.h"
#include "gpu/record/job.h"

namespace gridlens::scene {

/// How a picture's pixels lie in a buffer.
struct ImageLayout {
    u32 width = 0, height = 0;
    u32 channels = 1;  ///< 1 for grey, 3 for RGB and 4 for RGBA
};

/// Whether the shape is [rows][columns], with or without a third size, and each pixel has one, three or four numbers.
bool can_hold_image(const Buffer& buffer);

/// Throws BadInput unless the buffer can hold a picture.
ImageLayout image_layout(const BufferSpec& spec, const Buffer& buffer);

/// What the buffer starts with, now that it has its shape and its type; null if `spec` has neither a list nor a
/// picture, or the buffer is too large to run. Throws BadInput where the values do not fit.
std::shared_ptr<const Store> contents_of(const BufferSpec& spec, const Buffer& buffer);

}  // namespace gridlens::scene
