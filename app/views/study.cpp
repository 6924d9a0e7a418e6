// Which view a subject has.
#include "app/views/access_view.h"
#include "app/views/cpu_views.h"
#include "app/views/host_view.h"
#include "app/views/parts.h"
#include "app/views/sm_views.h"

namespace gridlens::views {

std::shared_ptr<const Exhibit> study(const run::Frame& frame, Memo& memo, Control& control, Timing timing) {
    control.throw_if_cancelled();
    memo.follow(frame.outcome);
    switch (frame.view.subject) {
        using enum scene::Subject;
        case Sms: return study_sms(frame, memo, control);
        case Warps: return study_warps(frame, memo, control);
        case Occupancy: return study_occupancy(frame, memo, control);
        case Coalescing: return study_coalescing(frame, memo, control);
        case Banks: return study_banks(frame, memo, control);
        case Chip: return study_chip(frame, memo, control);
        case CpuGpu: return study_cpu_gpu(frame, memo, control);
        case Speed: return study_speed(frame, memo, control, timing);
        case Host: return study_host(frame, memo, control);
        case Mapping: break;
    }
    return remark("This is no hardware view.");
}

}  // namespace gridlens::views
