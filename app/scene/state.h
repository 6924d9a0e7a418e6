// Everything about a scene that a user can change, and so everything that a pin, a saved file or an undo step holds.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "app/scene/expression.h"
#include "gpu/launch/launch.h"
#include "gpu/record/time.h"

namespace gridlens::scene {

// Each list has the words that scene files and the command line use, in the order of its enum.
enum class GridMode : u8 { AsWritten, Up, Down, ByHand };
inline constexpr std::array<std::string_view, 4> grid_mode_words = {"written", "up", "down", "hand"};

/// By value, only memory has the colours of its values, and threads have those of their blocks.
enum class Colouring : u8 { Block, Warp, Thread, Sm, Value };
inline constexpr std::array<std::string_view, 5> colouring_words = {"block", "warp", "thread", "sm", "value"};

enum class ThreadLabel : u8 { ThreadIdx, Global };
inline constexpr std::array<std::string_view, 2> thread_label_words = {"threadIdx", "global"};

enum class MemoryLabel : u8 { Index, Value };
inline constexpr std::array<std::string_view, 2> memory_label_words = {"index", "value"};

enum class Grain : u8 { Launch, Block, Barrier, Warp, Line };
inline constexpr std::array<std::string_view, 5> grain_words = {"launch", "block", "barrier", "warp", "line"};

/// What the picture is of: threads and memory, the data, or one of the hardware views.
enum class ViewKind : u8 { Mapping, Arrays, Flow, Sms, Warps, Occupancy, Coalescing, Banks, Chip, CpuGpu, Speed, Host };
inline constexpr std::array<std::string_view, 12> view_kind_words = {"mapping", "arrays",    "flow",       "sms",
                                                                     "warps",   "occupancy", "coalescing", "banks",
                                                                     "chip",    "cpu-gpu",   "speed",      "host"};

/// What decides the run. Changing it runs the scene again; changing anything else only redraws.
struct Setup {
    Values values;  ///< of every slider, and 0 or 1 for every switch
    GridMode grid = GridMode::AsWritten;
    Dim3 hand_grid;
    std::size_t hand_launch = 0;  ///< the launch that `hand_grid` is for; the others keep their own
    std::size_t launch = 0;       ///< the one shown
    bool operator==(const Setup&) const = default;
};

/// The part of a sheet that is in view, in cells, so that it holds at any size of window or figure.
struct Camera {
    double x = 0, y = 0;           ///< the centre
    double width = 1, height = 1;  ///< at least this much is visible
    u32 wrap = 0, fold = 0;        ///< how the sheet was laid out then; see picture::Wrapping
    bool operator==(const Camera&) const = default;
};

/// The settings of the hardware views. Each view chooses what is left out, from the GPU, the kernel and the selection.
struct Hardware {
    std::string gpu;  ///< a preset's id, or "attached"
    std::optional<u32> sms, resident_warps, registers, shared_bytes;
    std::optional<u32> access;  ///< of the warp in view
    std::optional<u32> call;    ///< of the host's
    std::optional<u32> cycle;   ///< of an SM
    bool operator==(const Hardware&) const = default;
};

struct HardwareNumber {
    std::string_view key;
    std::optional<u32> Hardware::* member;
    u32 least, most;
};
inline constexpr std::array<HardwareNumber, 7> hardware_numbers = {
    {{"sms", &Hardware::sms, 1, 1024},
     {"resident_warps", &Hardware::resident_warps, 1, 64},
     {"registers", &Hardware::registers, 1, 255},
     {"shared_bytes", &Hardware::shared_bytes, 0, 1U << 20},
     {"access", &Hardware::access, 0, ~0U},
     {"call", &Hardware::call, 0, ~0U},
     {"cycle", &Hardware::cycle, 0, ~0U}}};

struct View {
    Colouring colouring = Colouring::Block;
    ThreadLabel thread_label = ThreadLabel::ThreadIdx;
    MemoryLabel memory_label = MemoryLabel::Index;
    std::string buffer;  ///< empty for the one that the launch writes
    bool flat = false;
    bool hidden = false;                                 ///< the answers are hidden, for the class to predict
    std::optional<Camera> thread_camera, memory_camera;  ///< none to fit the whole sheet
    ViewKind kind = ViewKind::Mapping;
    Hardware hardware;
    bool unfolded = false;  ///< a large sheet is shown whole, with merged cells
    /// Over this state's picture when another stands beside it; empty to say how the two differ.
    std::string heading;
    bool operator==(const View&) const = default;
};

/// A thread, an element or a block, or nothing.
struct Selection {
    std::optional<ThreadPlace> thread;
    std::optional<i64> element;
    std::string array;          ///< that `element` is in; empty for the buffer in view
    std::optional<Dim3> block;  ///< a whole block; none when a thread is selected
    bool operator==(const Selection&) const = default;
};

struct Cursor {
    Grain grain = Grain::Block;
    Order order;
    std::optional<Time> time;  ///< none after the launch's end
    bool operator==(const Cursor&) const = default;
};

struct State {
    Setup setup;
    View view;
    Selection selection;
    Cursor cursor;
    bool operator==(const State&) const = default;
};

/// Names, each with the values that it may take: "1..300" or "64, 128, 256". A later one may use an earlier one.
using Varied = std::vector<std::pair<std::string, std::string>>;

/// A question is asked with fresh numbers each time, and its answer comes from running the kernel with them.
struct Question {
    std::string ask, working;
    std::string answer;  ///< an expression over the run's facts
    Varied vary;
    std::vector<std::string> block, thread;  ///< expressions for the thread to select
    std::string element;                     ///< or for the element
    bool operator==(const Question&) const = default;
};

/// The scene's code is broken. An attempt is right if, over `vary`, it has no finding and the solution's output.
struct Exercise {
    std::string ask, working;
    std::string solution;  ///< code
    Varied vary;
    bool operator==(const Exercise&) const = default;
};

/// What makes a pin a step of a lesson. The texts are prose, in which {...} is worked out from the run.
struct Teaching {
    std::string text, to_try;
    std::optional<Question> question;
    std::optional<Exercise> exercise;
    bool operator==(const Teaching&) const = default;
};

/// What is on the screen, or pinned.
struct Slide {
    State state;
    std::optional<State> beside;  ///< shown to its left, for comparison
    std::string caption;
    Teaching teaching;
    bool operator==(const Slide&) const = default;
};

}  // namespace gridlens::scene
