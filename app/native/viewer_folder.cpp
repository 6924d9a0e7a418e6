#include "app/native/viewer_folder.h"

#include <fmt/format.h>

#include "gpu/platform/files.h"
#include "gpu/platform/process.h"

namespace gridlens::native {
namespace {

std::filesystem::path own_program() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::filesystem::path usual_viewer_folder() {
    return own_program().parent_path().parent_path() / "share/gridlens/viewer";
}

/// The `run` of the checkout whose build/bin holds this program; empty for any other copy.
std::filesystem::path checkout_script() {
    std::error_code ignored;
    const std::filesystem::path build = own_program().parent_path().parent_path(), script = build.parent_path() / "run";
    const bool in_checkout = build.filename() == "build" && exists(build / "CMakeCache.txt", ignored);
    return in_checkout && is_program(script) ? script : std::filesystem::path();
}

void build_viewer(Control& control) {
    const Command command = {.arguments = {checkout_script(), "viewer"},
                             .environment = own_environment(),
                             .time_limit = std::chrono::hours(2)};
    const ProcessResult result = run_process(command, control);
    if (result.status == 0) return;
    constexpr std::size_t most_shown = 600;
    const std::string& output = result.output;
    const std::size_t start = output.size() <= most_shown ? 0 : output.rfind('\n', output.size() - most_shown) + 1;
    throw Unsupported(fmt::format(
        "A page needs the viewer, and `./run viewer` could not build it. The first time, that needs the network.\n{}",
        output.substr(start)));
}

}  // namespace

bool viewer_needs_building() {
    if (!environment("GRIDLENS_VIEWER").empty() || checkout_script().empty()) return false;
    std::error_code ignored;  // the time of a missing file is the earliest there is
    return last_write_time(usual_viewer_folder(), ignored) < last_write_time(own_program(), ignored);
}

std::filesystem::path viewer_folder(Control& control) {
    if (viewer_needs_building()) build_viewer(control);
    std::filesystem::path folder = environment("GRIDLENS_VIEWER");
    if (folder.empty()) folder = usual_viewer_folder();
    if (std::error_code ignored; is_directory(folder, ignored)) return folder;
    throw Unsupported(fmt::format(
        "A page needs the viewer, which is not in {}. In a checkout, `./run viewer` builds it.", folder.string()));
}

}  // namespace gridlens::native
