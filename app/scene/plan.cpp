#include "app/scene/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "app/scene/constants.h"
#include "app/scene/fills.h"
#include "app/scene/grid.h"
#include "gpu/base/error.h"
#include "gpu/base/reals.h"
#include "gpu/base/text.h"
#include "gpu/launch/occupancy.h"
#include "gpu/ptx/grid_sync.h"

namespace gridlens::scene {
namespace {

struct FoundKernel {
    std::string entry;
    const ptx::SourceFunction* source = nullptr;
};

std::string without_blanks(std::string text) {
    std::erase(text, ' ');
    return text;
}

/// By its full name or, where that is enough to tell, without its namespace or its template arguments.
FoundKernel find_kernel(const ptx::Program& program, const LaunchSpec& launch) {
    const std::string wanted = without_blanks(launch.kernel);
    std::vector<FoundKernel> exact, near;
    std::vector<std::string> names;
    for (const ptx::Function& function : program.module.functions) {
        const auto source = program.debug.functions.find(function.name);
        if (!function.is_kernel || source == program.debug.functions.end()) continue;
        names.push_back(source->second.name);
        const std::string full = without_blanks(source->second.name);
        const std::string plain = full.substr(0, full.find('<'));
        if (full == wanted || function.name == wanted) exact.push_back({function.name, &source->second});
        if (plain == wanted || plain.ends_with("::" + wanted) || full.ends_with("::" + wanted)) {
            near.push_back({function.name, &source->second});
        }
    }
    const std::vector<FoundKernel>& found = exact.empty() ? near : exact;
    if (found.size() == 1) return found[0];
    if (found.empty()) {
        throw BadInput(fmt::format("{}: the code has no __global__ function named {}{}", launch.place, launch.kernel,
                                   suggestion(launch.kernel, names)));
    }
    names.clear();
    for (const FoundKernel& kernel : found) names.push_back(exact.empty() ? kernel.source->name : kernel.entry);
    throw BadInput(fmt::format("{}: several kernels are named {}; choose from {}", launch.place, launch.kernel,
                               fmt::join(names, ", ")));
}

u64 size_of(const Expression& expression, const Values& values, std::string_view what, u64 most = INT64_MAX) {
    const i64 size = evaluate_integer(expression, values);
    if (size < 0) throw BadInput(fmt::format("{}: {} is {}, and cannot be negative", expression.place, what, size));
    if (static_cast<u64>(size) > most) {
        throw BadInput(fmt::format("{}: {} is {}, more than the {} that its type holds", expression.place, what,
                                   grouped(size), grouped(most)));
    }
    return size;
}

LaunchShape shape_of(const Scene& scene, const Setup& setup, std::size_t launch) {
    const LaunchSpec& spec = scene.launches[launch];
    const auto size_along = [&](const Expression& size, std::string_view name, int axis) {
        return static_cast<u32>(size_of(size, setup.values, fmt::format("{}.{}", name, axis_name(axis)), UINT32_MAX));
    };
    LaunchShape shape;
    for (int axis = 0; axis < 3; ++axis) shape.block[axis] = size_along(spec.block[axis], "blockDim", axis);
    for (int axis = 0; axis < 3; ++axis) {
        try {
            shape.grid[axis] = size_along(grid_size(scene, setup, launch, axis), "gridDim", axis);
        } catch (const BadInput&) {
            // An empty block is what is wrong then, and dividing by it only follows from that.
            if (shape.block.count() != 0) throw;
            shape.grid[axis] = 0;
        }
    }
    shape.shared_bytes = size_of(spec.shared, setup.values, "shared");
    return shape;
}

std::vector<std::byte> low_bytes(u64 bits, u32 count) {
    std::vector<std::byte> bytes(count);
    std::memcpy(bytes.data(), &bits, std::min<std::size_t>(count, sizeof bits));
    return bytes;
}

Argument scalar_argument(const Expression& expression, const Values& values, const ptx::SourceVariable& parameter) {
    const ValueType& type = parameter.type;
    const ScalarKind kind = type.scalars[0].kind;
    if (kind == ScalarKind::Float) {
        const double real = real_of(evaluate(expression, values));
        const u64 bits = type.bytes == 8   ? std::bit_cast<u64>(real)
                         : type.bytes == 4 ? std::bit_cast<u32>(static_cast<float>(real))
                                           : half_bits(real);
        return {.bytes = low_bytes(bits, type.bytes)};
    }
    const i64 value = evaluate_integer(expression, values);
    if (kind == ScalarKind::Pointer && value != 0) {
        throw BadInput(fmt::format("{}: the parameter {} is a pointer, so it needs a buffer, not {}", expression.place,
                                   parameter.name, expression.text));
    }
    Argument argument = {.bytes = low_bytes(kind == ScalarKind::Bool ? i64{value != 0} : value, type.bytes)};
    const bool integer = kind == ScalarKind::Signed || kind == ScalarKind::Unsigned;
    if (integer && value_text(type, argument.bytes) != std::to_string(value)) {
        throw BadInput(fmt::format("{}: {} is {}, which does not fit the parameter {} {}", expression.place,
                                   expression.text, grouped(value), type.name, parameter.name));
    }
    return argument;
}

/// A number, or a struct of numbers from a list in braces.
Argument value_argument(const Expression& expression, const Values& values, const ptx::SourceVariable& parameter,
                        u64 bytes) {
    const ValueType& type = parameter.type;
    const bool braces = expression.root.text == "{}";
    if (!braces && type.is_scalar()) return scalar_argument(expression, values, parameter);
    if (!braces) {
        throw Unsupported(
            fmt::format("{}: the parameter {} is a {}, and a scene passes only numbers and buffers, "
                        "or a struct's numbers in braces: \"{{1, 2}}\"",
                        expression.place, parameter.name, type.name));
    }
    if (expression.root.operands.size() != type.scalars.size()) {
        throw BadInput(fmt::format("{}: the parameter {} {} holds {}, and {} has {}", expression.place, type.name,
                                   parameter.name, counted(type.scalars.size(), "number"), expression.text,
                                   expression.root.operands.size()));
    }
    Argument argument = {.bytes = std::vector<std::byte>(std::max<u64>(bytes, type.bytes))};
    for (std::size_t i = 0; i < type.scalars.size(); ++i) {
        const Scalar& scalar = type.scalars[i];
        const Argument member = scalar_argument(
            {expression.text, expression.root.operands[i], expression.place}, values,
            {.name = parameter.name + scalar.path, .type = scalar_type(type.name, scalar.kind, scalar.bytes)});
        std::ranges::copy(member.bytes, argument.bytes.begin() + scalar.offset);
    }
    return argument;
}

/// The name that "a" or "a + 3" starts with, and the number of elements that is added to it.
std::pair<std::string, Expression> base_and_offset(const Expression& argument) {
    const ExpressionNode& root = argument.root;
    if (root.text == "+" && root.operands.size() == 2 && root.operands[0].kind == ExpressionNode::Kind::Name) {
        return {root.operands[0].text, {argument.text, root.operands[1], argument.place}};
    }
    return {plain_name(argument).value_or(""), {}};
}

/// The first parameter that a buffer is passed as gives it its type.
Argument buffer_argument(const Expression& expression, std::size_t number, i64 offset, Buffer& buffer,
                         const ptx::SourceVariable& parameter) {
    if (!parameter.pointee) {
        throw BadInput(fmt::format("{}: {} is a buffer, but it is passed as the parameter {} {}", expression.place,
                                   buffer.name, parameter.type.name, parameter.name));
    }
    if (parameter.pointee->bytes == 0 && parameter.pointee->name != "void") {
        throw Unsupported(fmt::format("{}: the size of {} is not known, because no device code looks into one",
                                      expression.place, parameter.pointee->name));
    }
    if (buffer.type.bytes == 0) buffer.type = *parameter.pointee;
    if (offset < 0 || std::cmp_greater(offset, most_elements)) {
        throw BadInput(fmt::format("{}: {} does not point into {}", expression.place, expression.text, buffer.name));
    }
    const u64 skipped = static_cast<u64>(offset) * std::max(parameter.pointee->bytes, 1U);
    return {number, low_bytes(buffer_address(number) + skipped, sizeof(u64))};
}

void add_launch(const Scene& scene, const Setup& setup, std::size_t number, Plan& plan) {
    LaunchSpec spec = scene.launches[number];
    spec.kernel = kernel_name(spec, constants_of(scene, setup.values));
    const FoundKernel kernel = find_kernel(*plan.job.program, spec);
    const std::vector<ptx::SourceVariable>& parameters = kernel.source->variables;
    const std::vector<ptx::Variable>& slots = plan.job.program->module.find_function(kernel.entry)->parameters;
    const std::size_t count = slots.size();
    if (spec.arguments.size() != count) {
        std::vector<std::string> names(count);
        for (std::size_t i = 0; i < count; ++i) names[i] = parameters.at(i).name;
        throw BadInput(fmt::format("{}: {}({}) takes {}, and args has {}", spec.place, spec.kernel,
                                   fmt::join(names, ", "), counted(count, "argument"), spec.arguments.size()));
    }
    Launch launch = {kernel.entry, shape_of(scene, setup, number)};
    const ptx::Module& module = plan.job.program->module;
    if (ptx::syncs_grid(module, *module.find_function(kernel.entry))) launch.cooperative_sms = h100_sms;
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < count; ++i) {
        const Expression& expression = spec.arguments[i];
        std::vector<Buffer>& buffers = plan.job.buffers;
        const auto [base, added] = base_and_offset(expression);
        const auto buffer = std::ranges::find(buffers, base, &Buffer::name);
        if (buffer != buffers.end()) {
            const i64 offset = evaluate_integer(added, setup.values);
            launch.arguments.push_back(
                buffer_argument(expression, buffer - buffers.begin(), offset, *buffer, parameters.at(i)));
            shown.push_back(offset == 0 ? base : fmt::format("{} + {}", base, offset));
        } else {
            launch.arguments.push_back(value_argument(expression, setup.values, parameters.at(i), slots[i].bytes()));
            shown.push_back(value_text(parameters[i].type, launch.arguments.back().bytes));
        }
    }
    const int dimensions = std::max(spec.dimensions, launch.shape.dimensions());
    plan.launches.push_back(
        {spec.kernel, call_text(spec.kernel, launch.shape, dimensions, shown), dimensions, kernel.source->line});
    plan.job.launches.push_back(std::move(launch));
}

}  // namespace

Plan plan_of(const Scene& scene, const Setup& setup, std::shared_ptr<const ptx::Program> program) {
    Plan plan = {.job = {.program = std::move(program), .shown = setup.launch}};
    if (scene.loop_limit) plan.job.loop_budget = *scene.loop_limit;
    for (const BufferSpec& spec : scene.buffers) {
        Buffer& buffer = plan.job.buffers.emplace_back(Buffer{.name = spec.name, .fill = spec.fill});
        for (const Expression& size : spec.shape) {
            buffer.shape.push_back(size_of(size, setup.values, "a size of " + spec.name));
        }
    }
    for (std::size_t launch = 0; launch < scene.launches.size(); ++launch) add_launch(scene, setup, launch, plan);
    for (std::size_t number = 0; number < scene.buffers.size(); ++number) {
        Buffer& buffer = plan.job.buffers[number];
        const auto is_given = [&](const Launch& launch) {
            return std::ranges::count(launch.arguments, number, &Argument::buffer) > 0;
        };
        const BufferSpec& spec = scene.buffers[number];
        const bool is_unused = std::ranges::none_of(plan.job.launches, is_given);
        // Nothing says what type the values of an unused list have, so they are left out until a launch takes them.
        if (is_unused && !spec.values.empty()) buffer.fill = Fill::Unset;
        if (buffer.type.bytes == 0)
            buffer.type = scalar_type("unsigned char", ScalarKind::Unsigned, 1);  // void*, or unused
        if (buffer.fill != Fill::Unset) buffer.contents = contents_of(spec, buffer);
    }
    return plan;
}

std::string buffer_type_text(const Buffer& buffer) {
    return fmt::format("{}[{}]", buffer.type.name, fmt::join(buffer.shape, "]["));
}

}  // namespace gridlens::scene
