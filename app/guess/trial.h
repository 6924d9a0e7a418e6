// A guess at a kernel's launch, and what the kernel touches when it is run that way over buffers without end.
#pragma once

#include "app/guess/kernel.h"
#include "app/scene/draft.h"
#include "gpu/base/control.h"
#include "gpu/record/record.h"

namespace gridlens::guess {

/// A launch along one axis. The texts are expressions over the sliders.
struct AxisGuess {
    std::string block = "1";
    std::vector<std::string> total;  ///< the factors of the length that the grid covers, if there is one
    std::string cover = "1";         ///< how much of that length one block sees to
    bool free = false;               ///< gridDim is a slider
    std::string formula;             ///< the host's own for gridDim, where that is not just the total over the cover

    bool is_known() const { return !total.empty() || !formula.empty(); }
};

struct Guess {
    std::array<AxisGuess, 3> axes;
    scene::Values values;                     ///< of the kernel's integers, and of bx, gx and so on
    std::map<std::string, std::string> ties;  ///< integers that follow others: a pitch that is the width
    std::vector<Fill> fills;                  ///< for each pointer
    std::string shared = "0";
    u64 iterations = 1 << 16;  ///< of loops in a trial, shared out among its warps; a probe need not finish
    bool hosts_block = false;  ///< the block is the one that the file's host code gives

    scene::Values multiples;   ///< integers that must be a multiple of something
    scene::Values most;        ///< integers that must not be more than a launch of a fixed size covers
    bool whole_tiles = false;  ///< the kernel has no bounds checks, since it is meant for whole tiles

    std::vector<std::string> sizes;  ///< the integers that bound an index, in a kernel that has several
    std::vector<std::string> steps;  ///< the integers that only set the distance between accesses
    /// The steps that are the length of a row, each with the sizes that its rows must hold.
    std::map<std::string, std::vector<std::string>> row_lengths;
    /// By pointer, the shape that the signature suggests, where the kernel stays inside it only at equal sizes.
    std::map<std::size_t, std::vector<std::string>> overrun_shapes;

    i64 value(const std::string& expression) const;
    i64 multiple_of(const std::string& name) const { return multiples.contains(name) ? multiples.at(name) : 1; }
    /// Gives the integer the next value from `wish` on that is a multiple of what it must be.
    void set(const std::string& name, i64 wish);
    /// From now on, the integer is also a multiple of `step`.
    void assume_multiple(const std::string& name, i64 step);
    std::string grid(int axis) const;
    i64 block_threads() const { return value(axes[0].block) * value(axes[1].block) * value(axes[2].block); }
    /// The axis whose total has this integer as a factor.
    std::optional<int> axis_of(const std::string& name) const;
    bool sizes_block(const std::string& name) const;
    bool is_in_launch(const std::string& name) const { return axis_of(name) || sizes_block(name); }
    /// Whether one of the kernel's integers is a length, by its use or by its name.
    bool is_size(const std::string& name) const;
};

/// Where the search starts: small values, and a grid of two blocks a side.
Guess first_guess(const KernelFacts& kernel);

/// Whether the host's grid covers a range that ends at `name`, in an array whose length is another argument.
bool ends_range(const KernelFacts& kernel, const Guess& guess, const std::string& name);

/// Gives each row length a value of its own, above the sizes that its rows must hold.
void lengthen_rows(Guess& guess);

/// The guess with a grid that has `blocks` blocks along `axis`, and one along the other axes.
Guess along(Guess guess, int axis, i64 blocks);

/// "bx" and "gx".
std::string block_slider(int axis);
std::string grid_slider(int axis);

/// "a * b"; "1" for none.
std::string product_text(const std::vector<std::string>& factors);

scene::LaunchDraft launch_of(const KernelFacts& kernel, const Guess& guess);

/// What a launch did to one buffer.
struct BufferUse {
    i64 first = 0, end = 0;  ///< `first` is below 0, or else 0
    i64 touched = 0;         ///< elements from 0 on
    bool read = false, stored = false, atomic = false;
    Dim3 blocks = {0, 0, 0}, threads = {0, 0, 0};  ///< by axis, how many it takes to reach them all
    std::vector<ElementCell> cells;
    bool dense() const { return touched == end; }
};

struct Trial {
    bool ran = false;  ///< false if the launch was refused or too large
    LaunchShape shape;
    std::vector<BufferUse> buffers;
    std::vector<Fault> faults;

    /// Whether an array of a fixed size is overrun.
    bool overruns(std::optional<MemorySpace> space = {}) const;
    bool has(FindingKind kind, std::optional<MemorySpace> space = {}) const;
};

/// Runs one kernel in the simulator, as each guess would launch it.
struct TrialRunner {
    std::shared_ptr<const ptx::Program> program;
    const KernelFacts& kernel;
    Control& control;

    // Guesses that differ in nothing that the kernel sees often follow each other.
    mutable Job last_job;
    mutable Trial last_trial;

    Trial run(const Guess& guess) const;

    /// Why a GPU would not launch the guess; empty if it would.
    std::string refusal(const Guess& guess) const;
};

/// Whether a 1D launch whose grid follows one argument is held to that by the kernel itself: with blocks to spare, its
/// accesses end there. The test looks at `buffer`, or else at the longest buffer.
bool stops_at_total(const TrialRunner& runner, Guess guess, std::optional<std::size_t> buffer = {});

/// Whether the launch skips other elements of that buffer when its blocks are smaller. Such gaps are not meant, unless
/// each block leaves just one result.
bool gaps_follow_block(const TrialRunner& runner, const Guess& guess, std::size_t buffer);

/// How far a block is likely to get along an inner size in one step.
i64 inner_width(const KernelFacts& kernel, const Guess& guess);

/// The guess at other values, for which its grid covers each total exactly, so that a missing bounds check does no
/// harm. Each `variant` from 0 to 2 gives other values.
Guess exactly_covered(const KernelFacts& kernel, Guess guess, int variant);

}  // namespace gridlens::guess
