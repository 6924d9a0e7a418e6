// A scene's title, sliders, buffers and launches as plain data to edit, and the way from that to its TOML text.
#pragma once

#include "app/scene/scene.h"

namespace gridlens::scene {

// Sizes and arguments are expressions, as a scene file has them: "n", "(n + bx - 1) / bx", "256".

struct SliderDraft {
    std::string name;
    i64 value = 1, min = 1, max = 1024;
    std::string label;  ///< empty for the usual one
    bool constant = false;
    bool operator==(const SliderDraft&) const = default;
};

struct BufferDraft {
    std::string name;
    std::vector<std::string> shape;
    Fill fill = Fill::Unset;
    bool guessed = false;
    // The scene's own data, of which a buffer has one at most. `fill` is then Zeros.
    std::vector<std::string> values;
    std::optional<ImageFill> image;  ///< has no pixels where its file could not be read
    bool operator==(const BufferDraft&) const = default;
};

struct LaunchDraft {
    std::string kernel;
    std::vector<std::string> grid, block;  ///< one to three sizes
    std::string shared = "0";
    std::vector<std::string> arguments;
    bool operator==(const LaunchDraft&) const = default;
};

struct Draft {
    std::string title;
    bool fragment = false;  ///< see Scene
    std::vector<SliderDraft> sliders;
    std::vector<BufferDraft> buffers;
    std::vector<LaunchDraft> launches;
    std::map<std::string, std::string> new_names;  ///< of the sliders and buffers that were renamed, by their old ones
    bool operator==(const Draft&) const = default;
};

/// CUDA source that has no scene yet.
struct SourceCode {
    std::string name;  ///< for messages and the title: "add.cu"
    std::string text;
    std::filesystem::path path;  ///< the absolute path of its file; empty if it was pasted, or is a part of one
    // The rest is as in Scene.
    std::filesystem::path folder;
    Headers headers;
    std::vector<std::filesystem::path> include_folders;
    Defines defines;
    FilePart part;
};

/// The scene's code, which is in the file `path` if that is not empty.
SourceCode source_code_of(const Scene& scene, const std::filesystem::path& path);

/// A scene with this code, and with no text and no launch.
Scene scene_around(const SourceCode& code);

Draft draft_of(const Scene& scene);

/// Makes the buffer start with this, and nothing else.
void set_fill(BufferDraft& buffer, Fill fill);
void set_fill(BufferDraft& buffer, std::vector<std::string> values);
/// A shape of "rows, cols * 3" also becomes "rows, cols, 3", or the picture would be grey. So does one with a 4.
void set_fill(BufferDraft& buffer, ImageFill image);

/// A new scene. Its text names the code's file or, if there is none, holds the code. Throws BadInput as parse_scene().
Scene scene_of(const Draft& draft, const SourceCode& code);

/// Changes only the values in the scene's text that differ, so its comments and its switches stay. The deck is
/// carried over, and the result is not `proposed`. Throws BadInput as parse_scene().
Scene with_draft(const Scene& scene, const Draft& draft);

}  // namespace gridlens::scene
