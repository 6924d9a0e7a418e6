#include "app/run/program_commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/run/commands.h"
#include "gpu/base/text.h"
#include "gpu/measure/shapes.h"

namespace gridlens::run {
namespace {

std::optional<std::size_t> buffer_at(const Job& job, u64 address) {
    const auto found = std::ranges::find(job.placements, address, &Placement::address);
    if (found == job.placements.end() || found->array >= job.buffers.size()) return std::nullopt;
    return found->array;
}

}  // namespace

void show_call(scene::State& state, const capture::Capture& run, std::size_t call) {
    const capture::Call& chosen = run.calls.at(call);
    state.cursor.time.reset();
    if (chosen.launch) return show_launch(state, *chosen.launch);
    const auto next = std::ranges::upper_bound(run.launches, call, {}, &capture::CapturedLaunch::call);
    const auto show = [&](const auto& launch) {
        const auto buffer = launch->job ? buffer_at(*launch->job, chosen.address) : std::nullopt;
        if (!buffer) return false;
        show_launch(state, &*launch - run.launches.data());
        state.view.buffer = launch->job->buffers[*buffer].name;
        state.view.memory_camera.reset();
        if (state.selection.element) state.selection = {};
        return true;
    };
    // What is copied back or freed is as an earlier launch left it.
    for (auto launch = next; !chosen.looks_back && launch != run.launches.end(); ++launch) {
        if (!show(launch)) continue;
        state.cursor.time = Time{};
        return;
    }
    for (auto launch = std::make_reverse_iterator(next); launch != run.launches.rend(); ++launch) {
        if (show(launch)) return;
    }
    if (!run.launches.empty()) show_launch(state, std::max<i64>(next - run.launches.begin(), 1) - 1);
}

std::shared_ptr<const capture::Capture> reshaped(const capture::Capture& run, std::size_t launch, std::size_t buffer,
                                                 i64 row, i64 slice_rows) {
    const Job& job = *run.launches.at(launch).job;
    const Buffer& view = job.buffers.at(buffer);
    if (row < 0 || slice_rows < 0) throw BadInput("A size cannot be negative.");
    std::vector<u64> inner;
    if (row != 0 && slice_rows != 0) inner.push_back(slice_rows);
    if (row != 0) inner.push_back(row);
    const auto shape = measure::shape_with_rows(view.elements(), inner);
    if (!shape) {
        throw BadInput(
            fmt::format("{} has {}, which do not fill {}rows of {}.", view.name, counted(view.elements(), "element"),
                        slice_rows != 0 ? fmt::format("slices of {} ", grouped(slice_rows)) : "", grouped(row)));
    }
    const u64 address = std::ranges::find(job.placements, buffer, &Placement::array)->address;
    const auto result = std::make_shared<capture::Capture>(run);
    for (capture::CapturedLaunch& each : result->launches) {
        const auto number = each.job ? buffer_at(*each.job, address) : std::nullopt;
        if (!number || each.job->buffers[*number].type != view.type ||
            each.job->buffers[*number].elements() != view.elements())
            continue;
        const auto changed = std::make_shared<Job>(*each.job);
        changed->buffers[*number].shape = *shape;
        each.job = changed;
    }
    return result;
}

}  // namespace gridlens::run
