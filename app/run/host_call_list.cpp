#include "app/run/host_call_list.h"

#include <fmt/format.h>

#include <utility>

#include "gpu/base/text.h"

namespace gridlens::run {

using model::host::CallType, model::host::stream_code;
using scene::HostStep;

CallList::CallList(const Job& of_job, const scene::HostScript& of_script, scene::Values setting)
    : job(of_job), script(of_script), values(std::move(setting)) {
    for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) allocate(buffer);
}

bool CallList::is_managed(std::size_t buffer) const { return pairs[buffer].host == pairs[buffer].device; }

bool CallList::holds(const scene::Expression& condition) const {
    return scene::evaluate_integer(condition, values) != 0;
}

u64 CallList::number(const std::optional<scene::Expression>& expression, std::string_view what, u64 most,
                     u64 usual) const {
    if (!expression) return usual;
    const i64 value = scene::evaluate_integer(*expression, values);
    if (value < 0 || std::cmp_greater(value, most))
        throw BadInput(fmt::format("{}: {} is {}, and must be from 0 to {}", expression->place, what, grouped(value),
                                   grouped(most)));
    return value;
}

u32 CallList::handle(const std::optional<scene::Expression>& expression, std::string_view what) const {
    return static_cast<u32>(number(expression, what, most_host_steps));
}

model::host::Call& CallList::add(CallType type, const std::string& function, std::string_view arguments, u32 stream) {
    return program.calls.emplace_back(
        model::host::Call{.type = type,
                          .function = function,
                          .async = function.ends_with("Async"),
                          .stream = stream,
                          .non_blocking = stream != 0 && script.non_blocking && holds(*script.non_blocking),
                          .code = fmt::format("{}({});", function, arguments)});
}

u32 CallList::add_array(model::host::Array array, const char* function) {
    const auto made = static_cast<u32>(program.arrays.size());
    if (function != nullptr)
        add(CallType::Allocate, function, fmt::format("&{}, {}", array.name, array.bytes)).uses = {
            {made, 0, array.bytes}};
    program.arrays.push_back(std::move(array));
    return made;
}

void CallList::allocate(std::size_t index) {
    using enum model::host::Memory;
    const Buffer& buffer = job.buffers[index];
    const auto is = [&](const std::map<std::size_t, scene::Expression>& kind) {
        return kind.contains(index) && holds(kind.at(index));
    };
    const bool filled = buffer.fill != Fill::Unset;
    Pair& arrays = pairs.emplace_back();
    if (is(script.managed)) {
        arrays.host = arrays.device = add_array({buffer.name, Managed, buffer.bytes(), filled}, "cudaMallocManaged");
    } else {
        const bool pinned = is(script.pinned);
        arrays.host = add_array({"h_" + buffer.name, pinned ? Pinned : Pageable, buffer.bytes(), filled},
                                pinned ? "cudaMallocHost" : nullptr);
        arrays.device =
            add_array({"d_" + buffer.name, Device, buffer.bytes(), false, filled, arrays.host}, "cudaMalloc");
    }
    device_names[buffer.name] = program.arrays[arrays.device].name;
}

std::pair<model::host::Use, std::string> CallList::part(const HostStep& step, u32 array, bool writes) const {
    const Buffer& buffer = job.buffers[step.buffer];
    const u64 first = number(step.first, "first", buffer.elements()), room = buffer.elements() - first;
    const u64 bytes = number(step.count, "count", room, room) * buffer.type.bytes;
    return {{array, first * buffer.type.bytes, bytes, bytes, writes},
            program.arrays[array].name + (first == 0 ? "" : fmt::format(" + {}", first))};
}

void CallList::copy(const HostStep& step) {
    if (is_managed(step.buffer)) return;
    const Pair& arrays = pairs[step.buffer];
    const bool in = step.kind == HostStep::Kind::ToDevice;
    const auto [from, source] = part(step, in ? arrays.host : arrays.device, false);
    const auto [to, target] = part(step, in ? arrays.device : arrays.host, true);
    const u32 stream = handle(step.stream, "stream");
    model::host::Call& call =
        add(CallType::Copy, step.stream ? "cudaMemcpyAsync" : "cudaMemcpy",
            fmt::format("{}, {}, ...{}", target, source, step.stream ? ", " + stream_code(stream) : ""), stream);
    call.uses = {from, to};
    call.amount = from.bytes;
}

void CallList::prefetch(const HostStep& step) {
    if (!is_managed(step.buffer)) return;
    auto [use, pointer] = part(step, pairs[step.buffer].host, false);
    use.sure = 0;  // it neither reads nor writes
    const bool in = step.kind == HostStep::Kind::Prefetch;
    const u32 stream = handle(step.stream, "stream");
    model::host::Call& call = add(
        CallType::Prefetch, "cudaMemPrefetchAsync",
        fmt::format("{}, ..., {}, ...{}", pointer, in ? "gpu" : "cpu", stream != 0 ? ", " + stream_code(stream) : ""),
        stream);
    call.to_device = in;
    call.uses = {use};
    call.amount = use.bytes;
}

}  // namespace gridlens::run
