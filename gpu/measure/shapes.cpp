#include "gpu/measure/shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "gpu/base/text.h"
#include "gpu/record/cell_store.h"
#include "gpu/record/used_elements.h"
#include "gpu/sim/launches.h"

namespace gridlens::measure {
namespace {

/// The narrowest access to each buffer.
struct WidthListener final : Listener {
    void accessed(const WarpPlace& /*warp*/, const WarpAccess& access) override {
        u32& width = widths.try_emplace(access.array, access.bytes).first->second;
        width = std::min(width, access.bytes);
    }
    std::map<u32, u32> widths;
};

/// An access does not tell a float from an int. The pointers and references that the kernel makes do, if they agree.
ValueType type_of_width(const Job& job, u32 bytes) {
    const ptx::Program& program = *job.program;
    std::vector<ValueType> types;
    for (const ptx::Function* function :
         reachable_functions(program.module, *program.module.find_function(job.launches[0].entry))) {
        const auto source = program.debug.functions.find(function->name);
        if (source == program.debug.functions.end() || source->second.file != program.module.user_file) continue;
        for (const ptx::SourceVariable& variable : source->second.variables) {
            if (variable.is_parameter || !variable.pointee || variable.pointee->bytes != bytes) continue;
            if (std::ranges::find(types, *variable.pointee) == types.end()) types.push_back(*variable.pointee);
        }
    }
    if (types.size() == 1) return types[0];
    bytes = std::min(bytes, 8U);
    return scalar_type(bytes == 1 ? "byte" : fmt::format("{}-byte word", bytes), ScalarKind::Unsigned, bytes);
}

/// How far apart the elements of neighbouring threads mostly are, along each axis; 0 where there is no telling.
std::array<u64, 3> strides_of(const Store& elements, const BufferSummary& summary, const LaunchShape& shape) {
    constexpr u64 enough = 1 << 16;
    // A thread's number counts along x first, with one place to spare at the end of each row and each slice.
    std::array<u64, 3> units = {1, u64{shape.grid.x} * shape.block.x + 1};
    units[2] = units[1] * (u64{shape.grid.y} * shape.block.y + 1);
    CellReader<ElementCell> cells(elements);
    std::unordered_map<u64, u64> lowest;
    const std::shared_ptr<const UsedElements> used = used_elements(elements, summary);
    for (const ElementRun& run : used->touched) {
        for (u64 index = run.first; index < run.end && lowest.size() < enough; ++index) {
            const ThreadPlace place = place_of(cells[index].owner(), shape);
            u64 thread = 0;
            for (int axis = 0; axis < 3; ++axis)
                thread += (u64{place.block[axis]} * shape.block[axis] + place.thread[axis]) * units[axis];
            lowest.try_emplace(thread, index);
        }
    }
    std::array<u64, 3> strides{};
    for (int axis = 0; axis < 3; ++axis) {
        std::map<u64, u64> steps;
        for (const auto& [thread, index] : lowest) {
            const auto found = lowest.find(thread + units[axis]);
            if (found != lowest.end()) ++steps[std::max(found->second, index) - std::min(found->second, index)];
        }
        if (!steps.empty())
            strides[axis] = std::ranges::max_element(steps, {}, &std::pair<const u64, u64>::second)->first;
    }
    return strides;
}

struct SizeArgument {
    std::string name;
    u64 value = 0;
};

std::vector<SizeArgument> size_arguments(const Job& job) {
    const Launch& launch = job.launches[0];
    const auto source = job.program->debug.functions.find(launch.entry);
    if (source == job.program->debug.functions.end()) return {};
    std::vector<SizeArgument> sizes;
    for (std::size_t number = 0; number < launch.arguments.size(); ++number) {
        const ptx::SourceVariable& parameter = source->second.variables[number];
        const auto& bytes = launch.arguments[number].bytes;
        if (parameter.type.bytes != bytes.size() || parameter.type.scalars.size() > 16) continue;
        for (const Scalar& scalar : parameter.type.scalars) {
            if (scalar.kind != ScalarKind::Signed && scalar.kind != ScalarKind::Unsigned) continue;
            const double value = scalar_number(scalar, bytes);
            if (value >= 2 && value <= most_elements)
                sizes.push_back({parameter.name + scalar.path, static_cast<u64>(value)});
        }
    }
    return sizes;
}

/// The row length that two of the arguments give, or one of them twice. Rows come first unless the names say not.
std::vector<u64> width_from_arguments(std::span<const SizeArgument> sizes, u64 elements) {
    for (std::size_t first = 0; first < sizes.size(); ++first) {
        for (std::size_t second = first + 1; second < sizes.size(); ++second) {
            if (sizes[first].value * sizes[second].value != elements) continue;
            return {sizes[names_width(sizes[first].name) ? first : second].value};
        }
    }
    for (const SizeArgument& size : sizes) {
        if (size.value * size.value == elements) return {size.value};
    }
    return {};
}

/// The rows of a slice and the length of a row that three arguments give. The width comes last unless it is named
/// first.
std::vector<u64> volume_from_arguments(std::span<const SizeArgument> sizes, u64 elements) {
    for (std::size_t at = 0; at + 2 < sizes.size(); ++at) {
        if (saturating_mul(sizes[at].value * sizes[at + 1].value, sizes[at + 2].value) != elements) continue;
        return {sizes[at + 1].value, sizes[names_width(sizes[at].name) ? at : at + 2].value};
    }
    return {};
}

std::vector<u64> inner_extents(const Job& job, const Record& record, std::size_t number) {
    const u64 elements = job.buffers[number].elements();
    const LaunchShape& shape = job.launches[0].shape;
    // Steps that make threads collide are the mistake, and not the shape.
    const bool collides = std::ranges::any_of(record.launches[0].faults, [number](const Fault& fault) {
        return fault.kind == FindingKind::WriteRace && fault.buffer == number;
    });
    if (collides && shape.dimensions() == 3) {
        if (auto inner = volume_from_arguments(size_arguments(job), elements); !inner.empty()) return inner;
    }
    std::set<u64> strides;
    if (shape.dimensions() > 1 && !record.launches[0].refusal) {
        const std::array<u64, 3> found =
            strides_of(*record.cells.elements[number], record.launches[0].buffers[number], shape);
        strides.insert(found.begin(), found.end());
        // The shortest of several is the step within a row, such as a pixel's three channels.
        strides.erase(0);
        if (strides.size() > 1) strides.erase(strides.begin());
        std::erase_if(strides,
                      [elements](u64 stride) { return stride == 1 || stride >= elements || elements % stride != 0; });
    }
    if (strides.size() == 2 && *strides.rbegin() % *strides.begin() == 0)
        return {*strides.rbegin() / *strides.begin(), *strides.begin()};
    if (strides.size() == 1) return {*strides.begin()};
    return width_from_arguments(size_arguments(job), elements);
}

}  // namespace

bool names_width(std::string name) {
    name = lowered(name);
    return name.find("col") != std::string::npos || name.find("width") != std::string::npos || name == "w" ||
           name.ends_with('x');
}

std::optional<std::vector<u64>> shape_with_rows(u64 elements, std::vector<u64> inner) {
    const u64 row = saturating_product(inner);
    if (row == 0 || elements % row != 0 || (elements == 0 && !inner.empty())) return std::nullopt;
    inner.insert(inner.begin(), elements / row);
    return inner;
}

void guess_types(Job& job) {
    const auto is_typed = [](const Buffer& buffer) { return buffer.type.bytes != 0; };
    if (std::ranges::all_of(job.buffers, is_typed)) return;
    Job trial = job;
    for (Buffer& buffer : trial.buffers) {
        buffer.type = scalar_type("byte", ScalarKind::Unsigned, 1);
        buffer.shape = {buffer.contents ? buffer.contents->bytes() : 0};
    }
    trial.loop_budget = 1 << 12;
    WidthListener listener;
    if (!refusal_of(trial.launches[0], *trial.program)) {
        sim::Memory memory(sim::initial_memory(trial));
        sim::Executor machine(trial, trial.launches[0], memory, sim::DecodeMode::Plain);
        machine.listeners = {&listener};
        Control control;
        sim::run_blocks(machine, 0, 1, control);
    }
    for (u32 number = 0; number < job.buffers.size(); ++number) {
        if (is_typed(job.buffers[number])) continue;
        listener.widths.try_emplace(number, trial.buffers[number].bytes() % 4 == 0 ? 4 : 1);  // if it was not accessed
        job.buffers[number].type = type_of_width(job, listener.widths[number]);
    }
}

void infer_shapes(Job& job, const Record& record) {
    for (std::size_t number = 0; number < job.buffers.size(); ++number) {
        Buffer& buffer = job.buffers[number];
        if (buffer.shape.size() > 1 || buffer.elements() < 4) continue;
        buffer.shape = shape_with_rows(buffer.elements(), inner_extents(job, record, number)).value_or(buffer.shape);
    }
}

}  // namespace gridlens::measure
