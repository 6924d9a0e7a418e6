// The window's framebuffer as a whole, and the GL behind it.
#pragma once

#include <string>
#include <vector>

#include "app/render/field_painter.h"

namespace gridlens::render {

/// Loads GL for the current context. Throws Unsupported if GL is older than 3.3.
void load_gl(void* (*address_of)(const char*));

/// "llvmpipe (LLVM 20.1, 256 bits), OpenGL 4.5"
std::string gl_description();

/// Whether the CPU does the drawing.
bool is_software();

/// Whether the driver has been reset since the last call, or is being. The context and all in it are then gone.
bool reports_reset();

void clear(const Surface& surface, picture::Colour colour);

/// What has been drawn and not yet shown, top row first, each pixel 0xFFRRGGBB.
std::vector<u32> read_pixels(const Surface& surface);

}  // namespace gridlens::render
