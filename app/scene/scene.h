// A scene: a source file, the sliders, buffers and launches around it, and the class that was prepared with it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "app/scene/image.h"
#include "app/scene/launch_list.h"
#include "gpu/record/fill.h"

namespace gridlens::scene {

inline constexpr i64 format_version = 1;

/// In the order of Fill.
inline constexpr std::array<std::string_view, 5> fill_words = {"none", "zeros", "ones", "index", "random"};

struct Slider {
    std::string name;
    std::string label;  ///< the name, unless the scene gives one or the slider is a block's size: "blockDim.x"
    i64 value = 0, min = 0, max = 0;
    bool sizes_block = false;
    bool constant = false;  ///< the code is compiled with its value; see constants.h
};

/// A macro that is 0 or 1, for `#if NAME` in the source.
struct Switch {
    std::string name, label;
    bool value = true;
};

struct BufferSpec {
    std::string name;
    std::vector<Expression> shape;
    Fill fill = Fill::Unset;
    std::string place;
    bool guessed = false;  ///< nobody has stated its size, so it grows to hold its accesses and is never `unwritten`

    // The scene's own data, of which a buffer has one at most. It goes over a `fill` of zeros.
    std::vector<Number> values;
    std::optional<ImageFill> image;
};

struct LaunchSpec {
    std::string kernel;
    std::vector<Expression> grid, block;  ///< x, y and z
    Expression shared;
    std::vector<Expression> arguments;
    int dimensions = 1;  ///< the axes that are not a literal 1
    std::string place;
};

struct HostScript;

/// What the lecturer has set up, which is the part of a scene file that Gridlens writes.
struct Deck {
    Slide current;
    std::vector<Slide> pins;
    std::vector<std::string> presented;  ///< the sliders and switches that stay in view when presenting
    bool operator==(const Deck&) const = default;
};

/// A notebook or a Python file may hold several pieces of CUDA code, its parts. A scene has the code of one.
struct FilePart {
    u32 number = 0;                   ///< from 1; 0 where the code is not from such a file
    std::vector<std::string> titles;  ///< of all the file's parts: "cell 3: twice"
    std::string remark;               ///< sentences on what the file has that is not shown
    bool operator==(const FilePart&) const = default;
};

/// The values of macros, by their names.
using Defines = std::map<std::string, std::string>;

struct Scene {
    std::string text;  ///< the file, as read
    std::string name;  ///< of the file, for messages
    std::string title;
    std::string topic, summary;         ///< for the list of lessons
    std::string source_name;            ///< for messages
    std::filesystem::path source_path;  ///< empty if the code is in the scene file
    std::string code;
    std::filesystem::path folder;                        ///< where the code's headers are looked for; empty for none
    Headers headers;                                     ///< carried in the file, by the name that includes them
    std::vector<std::filesystem::path> include_folders;  ///< absolute, from -I; a saved scene carries their headers
    Defines defines;
    FilePart part;
    std::vector<Slider> sliders;
    std::vector<Switch> switches;
    std::vector<BufferSpec> buffers;
    std::vector<LaunchSpec> launches;        ///< those that the file writes out; `launch_list` knows all there are
    std::shared_ptr<const HostScript> host;  ///< the host's calls around the launches; null if the file states none
    Deck deck;
    bool from_figure = false;  ///< the scene was read from a PNG or an SVG, which saving must not overwrite

    std::optional<u64> loop_limit;  ///< from the command line, in place of Job::loop_budget's default; it is not saved

    bool fragment = false;             ///< host code and other loose text in `code` are left out when it is compiled
    std::vector<u32> set_aside;        ///< the lines of `code` that are left out, from 1 and in order
    bool proposed = false;             ///< Gridlens made up the sliders, buffers and launches, and follows each edit
    std::vector<std::string> remarks;  ///< sentences on what a proposal assumed or left out
    std::vector<std::string> stated;   ///< the buffers of a proposal whose size the user has stated

    std::shared_ptr<const LaunchList> launch_list = written_launches();

    /// Where headers are looked for, in order.
    std::vector<std::filesystem::path> header_folders() const;
    std::size_t launch_count() const { return launch_list->count(*this); }
    std::shared_ptr<const capture::Capture> capture() const { return launch_list->capture(); }
};

/// Gives the text of a file, or throws BadInput.
using ReadText = std::function<std::string(const std::filesystem::path&)>;

/// Each function gives a picture, or throws BadInput or Unsupported.
struct ImageReader {
    std::function<std::shared_ptr<const Image>(const std::filesystem::path&)> load;
    std::function<std::shared_ptr<const Image>(std::string_view bytes, const std::string& name)> decode;
};

/// `name` is for messages. The source file and the pictures that the text names are read from `folder`.
/// Throws BadInput with the line, or Unsupported for a newer format.
Scene parse_scene(std::string_view text, const std::string& name, const std::filesystem::path& folder = {},
                  const ReadText& read = {}, const ImageReader& images = {});

/// Code with no setup yet. `file` is where the code is from, or empty.
Scene bare_scene(std::string_view code, const std::filesystem::path& file);
/// Whether the scene is still as bare_scene() made it, but for its code.
bool awaits_proposal(const Scene& scene);

/// The scene around other code. Nothing is compiled, and no file is touched.
Scene with_code(const Scene& scene, std::string_view code);

/// The scene's own text, comments and all, with its present code, and `deck` in place of the one it had. Where the
/// destination cannot find the scene's files, the text holds the code, and `local_headers` besides the carried ones.
/// An embedded text holds every picture, and any other holds those that have no path.
std::string scene_text(const Scene& scene, const Deck& deck, Destination destination = Destination::Embedded,
                       const Headers& local_headers = {});

/// Each slider and switch at the value that defines it, and the whole launch in view.
State initial_state(const Scene& scene);

/// The names of the sliders and switches, in alphabetical order.
std::vector<std::string> value_names(const Scene& scene);

/// The `name` of each item.
std::vector<std::string> names_of(const auto& items) {
    std::vector<std::string> names(items.size());
    std::ranges::transform(items, names.begin(), [](const auto& item) { return item.name; });
    return names;
}

bool is_switch(const Scene& scene, const std::string& name);

/// Applies "NAME=VALUE" for a slider or a switch. The value may be outside the slider's range.
void assign(const Scene& scene, Setup& setup, std::string_view assignment);

/// Applies "up", "down" or "X,Y,Z".
void assign_grid(const Scene& scene, Setup& setup, std::string_view choice);

/// Applies "gpu=ID", or "KEY=NUMBER" for one of hardware_numbers.
void assign_hardware(Hardware& hardware, std::string_view assignment);

/// "3,2" as {3, 2, `rest`}; none if the text is not one to three whole numbers.
std::optional<Dim3> parse_dim3(std::string_view text, u32 rest);

/// "; did you mean rows?", or "; choose from a, b, c" if none is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace gridlens::scene
