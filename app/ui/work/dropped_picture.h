// A PNG or a JPEG that is dropped on the window becomes the fill of a buffer.
#pragma once

#include "app/document/document.h"
#include "app/run/frame.h"

namespace gridlens::ui {

/// False for any other file, and for a figure that carries a scene, which is there to be opened.
bool is_plain_picture(const std::filesystem::path& file);

/// Fills the buffer that is pointed at. If there is none, or the launch only writes it, fills the first input that can
/// hold a picture. The view is then coloured by value. This is one undo step. Gives a sentence on what was done; throws
/// BadInput where nothing can be.
std::string fill_with_picture(document::Document& document, const run::Frame& frame,
                              const std::optional<scene::Selection>& pointed, const std::filesystem::path& file);

}  // namespace gridlens::ui
