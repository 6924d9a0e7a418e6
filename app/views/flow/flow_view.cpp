#include "app/views/parts.h"
#include "app/views/view_table.h"

namespace gridlens::views {

std::shared_ptr<const Diagram> make_flow_diagram(const run::Frame& /*frame*/, const ViewContext& /*context*/) {
    return remark("This view is not built yet.");
}

}  // namespace gridlens::views
