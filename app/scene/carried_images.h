// The [pictures] table, in which a scene file carries the pictures that fill its buffers.
#pragma once

#include "app/scene/scene.h"
#include "app/scene/toml/editor.h"
#include "gpu/record/job.h"

namespace gridlens::scene {

/// The picture that `fill` names: one that the scene carries, or else a file in `folder`. Throws BadInput or
/// Unsupported, with the line.
ImageFill read_image(const Field& root, const Field& fill, const std::filesystem::path& folder,
                     const ImageReader& reader);

/// Gives a [pictures] table of all the scene's pictures, or of only those that are in no file. The editor has the
/// scene's text. It loses its own table, and the carried pictures lose the folders in their names.
std::string carry_images(TomlEditor& editor, const Scene& scene, bool all);

/// The scene with each picture cut down to what these jobs need of it. Each job has the scene's buffers.
Scene with_least_images(Scene scene, std::span<const Job* const> jobs);

}  // namespace gridlens::scene
