#include "gpu/findings/slips.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "gpu/base/text.h"
#include "gpu/findings/index_causes.h"
#include "gpu/findings/thread_map.h"

namespace gridlens::findings {
namespace {

constexpr i64 widest_border = 16;
constexpr u64 most_channels = 4, widest_vector = 16;
constexpr u32 thread_index = ptx::thread_index_input(0) | ptx::thread_index_input(1) | ptx::thread_index_input(2);
constexpr u32 block_index = ptx::block_index_input(0) | ptx::block_index_input(1) | ptx::block_index_input(2);

/// Each kind of slip is one function, which gives its cause if the launch shows that slip.
class SlipSearch {
public:
    using Cause = std::optional<std::string>;

    SlipSearch(const Clues& clues, std::size_t number, std::span<const std::shared_ptr<const Store>> cells)
        : clues_(clues), number_(number), cells_(cells) {}

    std::optional<Slip> find() const {
        for (const auto slip :
             {&SlipSearch::threads_miss_their_elements, &SlipSearch::missing_axis, &SlipSearch::divided_shares,
              &SlipSearch::vector_tail, &SlipSearch::forgotten_channels, &SlipSearch::short_axes,
              &SlipSearch::gaps_between_blocks, &SlipSearch::off_by_one, &SlipSearch::too_few_equal_shares,
              &SlipSearch::short_in_chunk, &SlipSearch::last_chunk}) {
            if (Cause cause = (this->*slip)()) return Slip{std::move(*cause), is_named(size_) || is_told(size_)};
        }
        return std::nullopt;
    }

private:
    bool is_told(u64 size) const { return told_.contains(size); }

    /// Whether this many elements are a size that the kernel is told, or a product of up to three and some channels.
    bool is_named(u64 elements, int factors = 3) const {
        return std::ranges::any_of(array_sides_, [&](u64 size) {
            if (size < 2 || elements % size != 0) return false;
            const u64 rest = elements / size;
            return rest == 1 || (rest <= most_channels && (factors < 3 || rest == written_.share())) ||
                   (factors > 1 && is_named(rest, factors - 1));
        });
    }

    bool is_told_along(const MapAxis& axis, i64 places) const {
        return places > 0 && (is_told(places) || is_told(places * axis.step));
    }

    /// The buffers that the launch reads, and that are not much smaller than what it writes.
    std::vector<std::size_t> find_inputs() const {
        std::vector<std::size_t> numbers;
        for (std::size_t number = 0; number < clues_.job.buffers.size(); ++number) {
            if (read_of(number) != 0 && size_of(number) * written_.share() >= written_.count())
                numbers.push_back(number);
        }
        return numbers;
    }
    u64 size_of(std::size_t buffer) const { return clues_.job.buffers[buffer].elements(); }
    u64 read_of(std::size_t buffer) const { return clues_.summary.buffers[buffer].read; }

    /// Whether the threads have shared an input out between them, and have come to its end. An input that every thread
    /// reads whole, as in an n-body step, says nothing about how many threads there should be.
    bool is_used_up(std::size_t input) const {
        const u64 size = size_of(input), read = read_of(input);
        if (read != size) return read > written_.count() && (read + 1 == size || is_told(read));
        const auto last = cells_[input]->cell<ElementCell>(size - 1);
        if (last.reader <= clues_.shape().block.count() && (last.flags & ElementCell::several_blocks) != 0)
            return false;
        return std::ranges::any_of(std::array{u64{0}, std::min<u64>(1, size - 1), size / 2}, [&](u64 index) {
            return cells_[input]->cell<ElementCell>(index).reader != last.reader;
        });
    }
    bool falls_short(std::size_t input) const { return read_of(input) < size_of(input) && !is_used_up(input); }

    /// If the inputs are used up, the launch has done all its work, and the output is merely larger than it needs.
    bool inputs_are_used_up() const {
        return std::ranges::any_of(inputs_, [this](std::size_t input) { return is_used_up(input); }) &&
               std::ranges::none_of(inputs_, [this](std::size_t input) { return falls_short(input); });
    }

    /// Whether the launch leaves out the very same elements of an input, and reads no input to its end.
    bool inputs_fall_short_alike() const {
        const auto alike = [this](std::size_t input) {
            const BufferSummary& other = clues_.summary.buffers[input];
            return size_of(input) == size_ && other.read == here_.written &&
                   !cells_[input]->cell<ElementCell>(here_.first_untouched).touched();
        };
        return std::ranges::any_of(inputs_, alike) &&
               std::ranges::none_of(inputs_, [this](std::size_t input) { return is_used_up(input); });
    }

    /// Threads collide, or write outside the array, and about as many elements are left.
    Cause threads_miss_their_elements() const {
        const bool missed = std::ranges::any_of(clues_.summary.faults, [this](const Fault& fault) {
            return fault.buffer == number_ && fault.idiom == Idiom::None &&
                   (fault.kind == FindingKind::WriteRace ||
                    (fault.kind == FindingKind::OutOfBounds && fault.operation == Operation::Write));
        });
        const u64 stores = clues_.summary.threads.working() * written_.share();
        if (!missed || !has_plain_index() || stores < here_.written + (here_.untouched + 1) / 2) return std::nullopt;
        return cause_in_block_index(clues_);
    }

    /// What the index of the store can depend on.
    u32 index_inputs() const { return clues_.inputs_of_stores(here_.store_line).value_or(0); }

    /// Whether the store's index is computed from threadIdx, and not looked up in the data.
    bool has_plain_index() const {
        return (index_inputs() & thread_index) != 0 && (index_inputs() & ptx::scattering_input) == 0;
    }

    /// The kernel counts along an axis that the launch does not have.
    Cause missing_axis() const {
        if (!map_ || !is_named(size_) || inputs_are_used_up()) return std::nullopt;
        for (const int along : {1, 2}) {
            const u32 index = ptx::thread_index_input(along) | ptx::block_index_input(along);
            const MapAxis& outer = map_->axes.back();
            const bool whole_rows = size_ % (outer.end * outer.step) == 0 && is_told(size_ / (outer.end * outer.step));
            if (clues_.threads(along) != 1 || (index_inputs() & index) == 0 || !whole_rows) continue;
            return fmt::format(
                "The kernel's index uses {0}, but the launch has only one thread along {0}: give the grid and the "
                "block as dim3.",
                axis_name(along));
        }
        return std::nullopt;
    }

    /// Each thread takes a few neighbouring elements, and less than one such group is left of each row.
    Cause vector_tail() const {
        const u64 group = written_.share(), row = map_ ? map_->axes[0].extent : size_, left = row % group;
        if ((!map_ && group > widest_vector) || left == 0 || written_.first() != 0 ||
            written_.first_run() != row - left || is_told(row - left) || clues_.shape().threads() == 1 ||
            !(is_named(row) || inputs_fall_short_alike()))
            return std::nullopt;
        return fmt::format(
            "The threads take the elements in groups of {0}, and {1} is not a multiple of {0}. The last {2} must be "
            "handled apart.",
            group, grouped(row), left == 1 ? "element" : fmt::format("{} elements", left));
    }

    /// The threads along this axis stop where those along another should: two sizes were mixed up.
    bool stops_at_other_size(const MapAxis& axis) const {
        const bool same =
            std::ranges::any_of(map_->axes, [&](const MapAxis& other) { return other.places() == axis.end; });
        return same && map_->dense && axis.first == 0 && axis.end + 1 < axis.places() &&
               is_told_along(axis, axis.places()) && !clues_.is_room(axis.places());
    }

    /// Whether the host seems to have made one block of just the size that it needs, as in <<<1, n>>>.
    bool block_is_the_size() const {
        const auto& [grid, block, shared] = clues_.shape();
        return grid.count() == 1 && block.count() > 1 &&
               ((index_inputs() & block_index) == 0 || block.count() % warp_size != 0);
    }

    bool has_too_few_threads(const MapAxis& axis) const {
        const i64 border = axis.first <= widest_border ? axis.first : 0;
        if (axis.places() - axis.reach <= border || axis.origin > widest_border) return false;
        if (stops_at_other_size(axis)) return true;
        if (map_->dense && axis.end < axis.reach) return false;
        const bool size_told = is_told_along(axis, axis.places()) || is_named(size_);
        if (!size_told && (!map_->dense || axis.origin > 0 || written_.share() < map_->axes[0].step)) return false;
        if (!size_told && (is_named(axis.end * axis.step) || block_is_the_size())) return false;
        const bool rounded_down = axis.places() - axis.reach < static_cast<i64>(axis.tile) &&
                                  is_told_along(axis, axis.places()) && !clues_.is_room(axis.places());
        // A kernel that reaches a size that it is told has done what it was asked.
        const auto reached = [&](u64 size) {
            const auto places = static_cast<i64>(size % axis.step == 0 ? size / axis.step : 0);
            return std::ranges::any_of(std::array{static_cast<i64>(size), places}, [&](i64 told) {
                return (told >= axis.end && told <= axis.reach + border) || told == axis.end - axis.first;
            });
        };
        if (clues_.shape().threads() == 1) return has_plain_index() && written_.share() <= most_channels;
        return (rounded_down || std::ranges::none_of(told_, reached)) && !inputs_are_used_up();
    }

    std::string short_axis_text(std::size_t at) const {
        constexpr std::array nouns = {"column", "row", "slice"};
        const MapAxis& axis = map_->axes[at];
        const u64 blocks = map_->shape.grid[axis.launch_axis],
                  places = axis.places() - 2 * std::max<i64>(axis.origin, 0);
        if (map_->shape != LaunchShape{clues_.shape().grid, clues_.shape().block, map_->shape.shared_bytes})
            return fmt::format("There are too few threads: {} for {}.", grouped(map_->shape.threads()),
                               counted(places, "element"));
        const std::string what = map_->axes.size() > 1 ? counted(places, nouns.at(at))
                                 : axis.step == 1 ? counted(places, "element")
                                                  : fmt::format("{} groups of {}", grouped(places), grouped(axis.step));
        return fmt::format(
            "gridDim.{} is {}, but {} in {} of {} need {}: {}.", axis_name(axis.launch_axis), grouped(blocks), what,
            axis.tile == map_->shape.block[axis.launch_axis] ? "blocks" : "tiles", grouped(axis.tile),
            grouped(ceil_div(places, axis.tile)),
            places / axis.tile == blocks && places % axis.tile != 0 ? "round up" : "there are too few threads");
    }

    Cause swapped_grid() const {
        const std::vector<MapAxis>& axes = map_->axes;
        if (axes.size() != 2 || axes[0].launch_axis + axes[1].launch_axis != 1) return std::nullopt;
        const Dim3 grid = map_->shape.grid;
        const MapAxis &x = axes[axes[0].launch_axis], &y = axes[axes[1].launch_axis];
        if (grid.x == grid.y || grid.x != ceil_div(y.places(), x.tile) || grid.y != ceil_div(x.places(), y.tile))
            return std::nullopt;
        return fmt::format(
            "The grid's x and y are swapped: it is {} x {}, but {} and {} need {} x {}, since x counts {}.",
            grouped(grid.x), grouped(grid.y), counted(axes[0].places(), "column"), counted(axes[1].places(), "row"),
            grouped(ceil_div(x.places(), x.tile)), grouped(ceil_div(y.places(), y.tile)),
            axes[0].launch_axis == 0 ? "columns" : "rows");
    }

    /// The launch, or its bounds check, ends before the array does.
    Cause short_axes() const {
        std::vector<std::string> causes;
        for (std::size_t at = 0; map_ && at < map_->axes.size(); ++at) {
            const MapAxis& axis = map_->axes[at];
            if (has_too_few_threads(axis)) {
                if (Cause swapped = swapped_grid()) return swapped;
                causes.push_back(short_axis_text(at));
            } else if (stops_at_other_size(axis)) {
                causes.push_back(
                    fmt::format("Along {} the threads stop at {}, but the index makes room for {}: the bounds check or "
                                "the index uses the wrong size.",
                                axis_name(axis.launch_axis), grouped(axis.end), grouped(axis.places())));
            }
        }
        if (causes.empty()) return std::nullopt;
        return uses_.block_index_times_grid ? cause_in_block_index(clues_) : fmt::format("{}", fmt::join(causes, " "));
    }

    /// Each block starts further on than the one before it ends.
    Cause gaps_between_blocks() const {
        if (!map_ || !is_named(size_) || written_.first() != 0 || inputs_are_used_up()) return std::nullopt;
        for (const MapAxis& axis : map_->axes) {
            const u64 threads = map_->shape.block[axis.launch_axis];
            if (axis.tile <= threads || !axis.last_thread_writes || clues_.is_argument(threads) ||
                clues_.is_room(axis.tile * axis.step))
                continue;
            if (uses_.block_index_times_grid) return cause_in_block_index(clues_);
            return fmt::format("Along {}, each block has {}, but it starts {} further on than the block before it.",
                               axis_name(axis.launch_axis), counted(threads, "thread"), grouped(axis.tile));
        }
        return std::nullopt;
    }

    /// There are threads enough, and one place is left at one end. A stencil would have read it.
    Cause off_by_one() const {
        if (!map_ || !map_->dense || written_.share() != map_->axes[0].step) return std::nullopt;
        const bool unset = !buffer_.is_set(here_.first_untouched);
        bool any = false;
        for (const MapAxis& axis : map_->axes) {
            const i64 left = axis.places() - (axis.end - axis.first);
            if (left > 1 || axis.reach < axis.places() || (axis.first != 0 && !unset)) return std::nullopt;
            // `i < n - 1` with a constant n leaves only the smaller number in the code.
            const bool asked = clues_.is_argument(axis.places() - 1) && !clues_.is_argument(axis.places());
            any |= left == 1 && !asked;
        }
        if (!any || !(inputs_.empty() ? unset && is_named(size_) : inputs_fall_short_alike())) return std::nullopt;
        return "There are threads enough, and the bounds check lets one too few through: see whether it is off by one.";
    }

    /// Every block does the same amount, no thread is spare, and the array's end is left.
    Cause too_few_equal_shares() const {
        const LaunchShape& shape = clues_.shape();
        if (map_ || clues_.summary.threads.masked != 0 || shape.threads() == 1 || written_.first() != 0 ||
            written_.end() == size_ || here_.written % shape.grid.count() != 0 || is_told(here_.written) ||
            inputs_are_used_up())
            return std::nullopt;
        const bool input_cut_short = std::ranges::any_of(inputs_, [this](std::size_t input) {
            return input != number_ && falls_short(input) && is_named(size_of(input)) && !is_named(read_of(input)) &&
                   !cells_[input]->cell<ElementCell>(size_of(input) - 1).touched();
        });
        const bool whole_tiles = here_.written % shape.threads() == 0 && written_.first_run() >= shape.block.x &&
                                 !is_named(written_.first_run()) && is_named(size_);
        if (!input_cut_short && !whole_tiles) return std::nullopt;
        const u64 each = here_.written / shape.grid.count();
        return fmt::format("There are too few blocks: each of the {} writes {}, and `{}` has {}.",
                           grouped(shape.grid.count()), counted(each, "element"), buffer_.name, grouped(size_));
    }

    /// The kernel divides the size by the number of threads, and drops the remainder.
    Cause divided_shares() const {
        const u64 threads = clues_.shape().threads(), each = size_ / threads;
        if (!uses_.loops || threads == 1 || each < 2 || written_.share() != each || written_.end() != threads * each ||
            !written_.is_one_run() || written_.first() != 0 || !is_told(size_) || is_told(here_.written))
            return std::nullopt;
        return fmt::format(
            "Each of the {} takes {} / {} = {}, and the division drops the remainder: round it up, and check the "
            "bounds.",
            counted(threads, "thread"), grouped(size_), grouped(threads), counted(each, "element"));
    }

    /// Each thread takes one byte of an image whose pixels have several.
    Cause forgotten_channels() const {
        const u64 channels = size_ / here_.written;
        if (buffer_.type.bytes != 1 || size_ % here_.written != 0 || channels < 3 || channels > most_channels ||
            !map_ || map_->axes.size() != 2 || written_.share() != 1 || written_.end() != here_.written ||
            !inputs_fall_short_alike())
            return std::nullopt;
        return fmt::format(
            "`{0}` has {1} bytes for each pixel, and each thread writes one: multiply the index by {1}, and write "
            "every channel.",
            buffer_.name, channels);
    }

    /// The launch is given one of several equal chunks, and its grid is that chunk's size rounded down.
    Cause short_in_chunk() const {
        if (!map_ || map_->axes.size() != 1 || !written_.is_one_run() || here_.written != clues_.shape().threads())
            return std::nullopt;
        const auto chunk = told_.lower_bound(here_.written);
        const u64 block = clues_.shape().block.count();
        if (chunk == told_.end() || *chunk == here_.written || *chunk >= here_.written + block ||
            written_.first() % *chunk != 0 || written_.first() + *chunk > size_ || clues_.is_room(*chunk) ||
            cells_[number_]->cell<ElementCell>(written_.end()) != ElementCell{} || inputs_are_used_up())
            return std::nullopt;
        return fmt::format("gridDim.x is {}, but a chunk of {} in blocks of {} needs {}: round up.",
                           grouped(clues_.shape().grid.count()), counted(*chunk, "element"), grouped(block),
                           grouped(ceil_div(*chunk, block)));
    }

    /// Launch after launch takes an equal chunk, and less than a chunk is left.
    Cause last_chunk() const {
        const u64 chunk = here_.written;
        if (!map_ || !written_.is_one_run() || written_.first() == 0 || written_.first() % chunk != 0 ||
            here_.first_untouched != written_.end() || here_.untouched >= chunk ||
            (here_.untouched >= written_.end() / chunk && !inputs_fall_short_in_chunks()))
            return std::nullopt;
        return fmt::format("Each launch takes {}, and {} is not a multiple of that: the rest needs one more launch.",
                           counted(chunk, "element"), grouped(size_));
    }

    bool inputs_fall_short_in_chunks() const {
        return is_named(size_) || std::ranges::any_of(inputs_, [this](std::size_t input) {
                   return size_of(input) == size_ && clues_.summary.buffers[input].untouched == here_.untouched;
               });
    }

    const Clues& clues_;
    std::size_t number_;
    std::span<const std::shared_ptr<const Store>> cells_;
    const Buffer& buffer_ = clues_.job.buffers[number_];
    const BufferSummary& here_ = clues_.summary.buffers[number_];
    u64 size_ = buffer_.elements();
    const ptx::Dependence& uses_ = clues_.dependence();
    std::set<u64> told_ = clues_.told_sizes(thread_index | block_index);
    std::set<u64> array_sides_ = clues_.told_sizes(block_index);  ///< `threadIdx.x < 32` says nothing of an array
    WrittenElements written_{*cells_[number_], here_};
    std::optional<ThreadMap> map_ = written_.thread_map(clues_.shape());
    std::vector<std::size_t> inputs_ = find_inputs();
};

}  // namespace

std::optional<Slip> slip_in(const Clues& clues, std::size_t buffer,
                            std::span<const std::shared_ptr<const Store>> cells) {
    if (clues.summary.buffers[buffer].written == 0) return std::nullopt;
    return SlipSearch(clues, buffer, cells).find();
}

}  // namespace gridlens::findings
