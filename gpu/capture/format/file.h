// Capture files: all that a run left, so that it can be shown again without the source, nvcc or the host code.
//
// file = "GRIDLENS CAPTURE\n" version(u32) length(u64) zlib(body), where file_fields.h lists the body.
#pragma once

#include "gpu/base/pieces.h"
#include "gpu/capture/format/capture.h"

namespace gridlens::capture {

inline constexpr u32 file_version = 4;

bool is_capture_file(std::string_view bytes);

/// Holds only a small piece of the file at a time.
void write_capture(const Capture& capture, const PieceSink& sink);
std::string file_bytes(const Capture& capture);

/// `name` is for messages. Throws BadInput for a damaged file, or Unsupported for a newer one.
Capture read_capture(std::string_view bytes, std::string_view name);
/// The same for a file that comes in pieces: `start`, which has at least the file's head, and then those of `rest`.
Capture read_capture(std::string_view start, const PieceSource& rest, std::string_view name);

}  // namespace gridlens::capture
