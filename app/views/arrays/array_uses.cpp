#include "app/views/arrays/array_uses.h"

#include <set>

#include "app/picture/value_colours.h"

namespace gridlens::views::arrays {
namespace {

constexpr std::size_t most_global_arrays = 16;

/// The numbers of the module's variables that the kernel, or a function that it calls, names.
std::set<u32> named_variables(const run::Outcome& outcome) {
    const ptx::Module& module = outcome.job().program->module;
    std::set<std::string_view> names;
    for (const ptx::Function* function : reachable_functions(module, *module.find_function(outcome.launch().entry))) {
        for (const ptx::Instruction& instruction : function->all<ptx::Instruction>()) {
            for (const ptx::Operand& operand : instruction.operands) names.insert(operand.name);
        }
    }
    std::set<u32> numbers;
    for (std::size_t i = 0; i < module.variables.size(); ++i) {
        if (names.contains(module.variables[i].name))
            numbers.insert(static_cast<u32>(outcome.job().buffers.size() + i));
    }
    return numbers;
}

/// None for a buffer that is neither an argument nor touched.
std::optional<Role> buffer_role(const run::Outcome& outcome, std::size_t buffer) {
    const BufferSummary& summary = outcome.summary().buffers[buffer];
    if (summary.written > 0 || summary.store_line != 0) return Role::Output;
    if (summary.read > 0) return Role::Input;
    const bool given = std::ranges::count(outcome.launch().arguments, std::optional(buffer), &Argument::buffer) != 0;
    return given ? std::optional(Role::Untouched) : std::nullopt;
}

/// Whether the launch leaves a variable changed. Only a record of the simulator says so.
bool is_changed(const run::Outcome& outcome, flow::Follower& follower, u32 number, Control& control) {
    const auto& variables = outcome.record.cells.variables;
    const std::size_t variable = number - outcome.job().buffers.size();
    return variable < variables.size() && variables[variable] &&
           variables[variable]->cells<std::byte>() != follower.before(number, control).cells<std::byte>();
}

std::vector<ArrayUse> listed_arrays(const run::Outcome& outcome, flow::Follower& follower, const flow::Footprint& first,
                                    Control& control) {
    const std::set<u32> named = named_variables(outcome);
    std::vector<ArrayUse> uses;
    for (u32 number = 0; number < follower.arrays().size(); ++number) {
        const Array& array = follower.arrays()[number];
        if (array.name.empty() || array.elements() == 0) continue;
        std::optional<Role> role;
        if (array.buffer) {
            role = buffer_role(outcome, *array.buffer);
        } else if (array.space == MemorySpace::Shared) {
            role = Role::Shared;
        } else if (named.contains(number) || !first.read[number].empty() || !first.written[number].empty()) {
            const bool written = !first.written[number].empty() || is_changed(outcome, follower, number, control);
            role = written ? Role::Output : Role::Input;
        }
        const bool of_pixels = array.buffer && picture::elements_in_pixel(outcome, *array.buffer);
        if (role) uses.push_back({number, array, ArrayShape::of(array.extents, of_pixels), *role});
    }
    const auto output_size = [](const ArrayUse& use) { return use.role == Role::Output ? use.array.elements() : 0; };
    if (const auto main = std::ranges::max_element(uses, {}, output_size); main != uses.end())
        std::rotate(uses.begin(), main, main + 1);
    return uses;
}

/// An element of the main output, with the middle of its sources in each array that has some.
struct Sample {
    Cell cell;
    std::map<u32, std::array<double, 2>> middles;  ///< by the array's number: a row and a column
};

/// The first of the uses is the main output.
Sample sample_of(const flow::History& history, std::span<const ArrayUse> uses, u32 index) {
    Sample sample = {uses[0].shape.cell_of(index)};
    const flow::Indices sources = history.sources({uses[0].number, index});
    for (const ArrayUse& use : uses) {
        const auto count = static_cast<double>(sources[use.number].size());
        for (const u32 source : sources[use.number]) {
            const Cell cell = use.shape.cell_of(source);
            sample.middles[use.number][0] += cell.row / count;
            sample.middles[use.number][1] += cell.column / count;
        }
    }
    return sample;
}

/// A sample in the middle of what the first block writes, and one each from the same column and the same row.
struct Samples {
    Sample middle;
    std::optional<Sample> in_column, in_row;

    /// Takes the missing samples from a block, as near to the middle as it has them.
    void add(const BlockRun& block, std::span<const ArrayUse> uses) {
        const ArrayUse& output = uses[0];
        const ArrayShape& shape = output.shape;
        const std::vector<u32>& written = block.footprint.written[output.number];
        const auto nearest = [&](u32 Cell::* same, u32 Cell::* other) -> std::optional<Sample> {
            std::optional<std::pair<i64, u32>> best;
            for (const u32 index : written) {
                const Cell cell = shape.cell_of(index);
                const i64 distance = std::abs(i64{cell.*other} - middle.cell.*other);
                if (cell.*same != middle.cell.*same || distance < (other == &Cell::column ? shape.channels : 1))
                    continue;
                if (!best || distance < best->first) best = {distance, index};
            }
            return best ? std::optional(sample_of(block.history, uses, best->second)) : std::nullopt;
        };
        if (!in_column) in_column = nearest(&Cell::column, &Cell::row);
        if (!in_row) in_row = nearest(&Cell::row, &Cell::column);
    }

    /// Whether the array's sources move along `axis` alone, the same way as the output does from `middle` to `other`.
    bool follows(u32 array, const std::optional<Sample>& other, std::size_t axis, i64 step) const {
        if (!other || !middle.middles.contains(array) || !other->middles.contains(array)) return false;
        const auto &from = middle.middles.at(array), &to = other->middles.at(array);
        const double along = (to.at(axis) - from.at(axis)) * (step < 0 ? -1 : 1);
        return along > 0.1 && std::abs(to.at(1 - axis) - from.at(1 - axis)) < along / 2;
    }

    Alignment alignment(const ArrayUse& input, const ArrayUse& output) const {
        const i64 down = in_column ? i64{in_column->cell.row} - middle.cell.row : 0;
        const i64 right = in_row ? i64{in_row->cell.column} - middle.cell.column : 0;
        const bool columns = follows(input.number, in_row, 1, right);
        // A vector has rows too, when it stands upright.
        if (output.shape.is_row()) return {follows(input.number, in_row, 0, right), columns};
        const std::size_t axis = input.shape.is_row() ? 1 : 0;
        return {follows(input.number, in_column, axis, down), columns};
    }
};

/// The one in the middle row and the middle column of some elements, or else the nearest before it.
u32 middle_element(const std::vector<u32>& indices, const ArrayShape& shape) {
    const u32 row = indices[indices.size() / 2] / shape.columns;
    const auto in_row = std::ranges::equal_range(indices, row, {}, [&](u32 index) { return index / shape.columns; });
    return in_row[std::ssize(in_row) / 2];
}

void find_alignments(std::vector<ArrayUse>& uses, const Dim3& grid, const BlockRun& first,
                     const std::function<std::shared_ptr<const BlockRun>(u32)>& block) {
    const ArrayUse& output = uses.front();
    const std::vector<u32>& written = first.footprint.written[output.number];
    if (output.role != Role::Output || written.empty()) return;
    const ArrayShape& shape = output.shape;
    Samples samples = {sample_of(first.history, uses, middle_element(written, shape))};
    samples.add(first, uses);
    const auto lacks = [&] {
        return (!samples.in_row && shape.width() > 1) || (!samples.in_column && !shape.is_row());
    };
    if (lacks() && grid.x > 1) samples.add(*block(1), uses);
    if (lacks() && grid.y > 1) samples.add(*block(grid.x), uses);
    for (ArrayUse& use : uses) {
        if (use.role == Role::Input) use.follows = samples.alignment(use, output);
    }
}

std::optional<u32> only_origin(const flow::History& history, u32 shared) {
    std::vector<flow::ValueId> stored;
    for (flow::ValueId value = 0; value < history.values().size(); ++value) {
        if (history[value].element.array == shared) stored.push_back(value);
    }
    const flow::Indices starts = history.starts_in(history.ancestors(stored));
    const auto is_origin = [](const std::vector<u32>& indices) { return !indices.empty(); };
    if (std::ranges::count_if(starts, is_origin) != 1) return std::nullopt;
    return static_cast<u32>(std::ranges::find_if(starts, is_origin) - starts.begin());
}

}  // namespace

BlockRun run_block(flow::Follower& follower, u32 rank, Control& control) {
    Control first(&control, {0, 0.3F}), rest(&control, {0.3F, 1});
    BlockRun block = {follower.footprint(rank, first), follower.nothing()};
    try {
        block.history = follower.block(rank, rest);
    } catch (const Unsupported& limit) {
        block.too_large = limit.what();
    }
    return block;
}

ArrayUses uses_of(const run::Outcome& outcome, flow::Follower& follower,
                  const std::function<std::shared_ptr<const BlockRun>(u32)>& block, Control& control) {
    const std::shared_ptr<const BlockRun> first = block(0);
    ArrayUses uses = {listed_arrays(outcome, follower, first->footprint, control)};
    if (uses.arrays.empty()) return uses;
    std::size_t global = 0;
    uses.left_out = std::erase_if(
        uses.arrays, [&](const ArrayUse& use) { return use.role != Role::Shared && ++global > most_global_arrays; });
    find_alignments(uses.arrays, outcome.shape().grid, *first, block);
    for (ArrayUse& use : uses.arrays) {
        if (use.role == Role::Shared) use.copy_of = only_origin(first->history, use.number);
    }
    return uses;
}

}  // namespace gridlens::views::arrays
