// The one table of views. Each view is a file that defines its maker.
#pragma once

#include "app/views/diagram.h"

namespace gridlens::views {

using DiagramMaker = std::shared_ptr<const Diagram>(const run::Frame& frame, const ViewContext& context);
DiagramMaker make_arrays_diagram, make_flow_diagram, make_sms_diagram, make_warps_diagram, make_occupancy_diagram,
    make_coalescing_diagram, make_banks_diagram, make_chip_diagram, make_cpu_gpu_diagram, make_speed_diagram,
    make_host_diagram;

struct ViewRow {
    scene::ViewKind subject;
    std::string_view title, purpose;
    DiagramMaker* make;  ///< null for the main picture, which app/picture draws
};

inline constexpr auto view_table = [] {
    using enum scene::ViewKind;
    return std::to_array<ViewRow>({
        {Mapping, "Threads and memory", "Which thread touches which element", nullptr},
        {Arrays, "Arrays", "Every array at once, and where each value comes from", make_arrays_diagram},
        {Flow, "Flow of values", "Trees, scans and shuffles, with a row for each phase", make_flow_diagram},
        {Sms, "Blocks on SMs", "Blocks queue, and land on SMs in waves", make_sms_diagram},
        {Warps, "Inside one SM", "Warps take turns while others wait on memory", make_warps_diagram},
        {Occupancy, "Occupancy", "How many blocks fit on an SM, and what runs out", make_occupancy_diagram},
        {Coalescing, "Coalescing", "The sectors that a warp's access moves", make_coalescing_diagram},
        {Banks, "Banks and broadcast", "Conflicts and broadcasts in shared and constant memory", make_banks_diagram},
        {Chip, "Two chips", "What a CPU and a GPU spend their area on", make_chip_diagram},
        {CpuGpu, "CPU against GPU", "One ALU walking the loop, beside a warp's lanes", make_cpu_gpu_diagram},
        {Speed, "Time against size", "From which size the GPU wins", make_speed_diagram},
        {Host, "Host and device", "Copies, launches, streams and managed pages", make_host_diagram},
    });
}();

static_assert(view_table.size() == scene::view_kind_words.size() &&
                  std::ranges::adjacent_find(view_table, std::greater_equal(), &ViewRow::subject) == view_table.end(),
              "view_table needs one row for each scene::ViewKind, in the order of the enum");

}  // namespace gridlens::views
