// From starting the real program to cells on the screen.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "app/picture/theme.h"
#include "gpu/platform/files.h"
#include "gpu/platform/process.h"
#include "tests/bench/rows.h"
#include "tests/support/folders.h"

namespace gridlens::bench {
namespace {

/// Whether the private display shows cells: runs of pixels in the second block's hue, which no control has.
bool shows_cells() {
    const Descriptor screen(::open(environment("GRIDLENS_TEST_SCREEN").c_str(), O_RDONLY | O_CLOEXEC));
    if (screen.number() < 0) throw Unsupported("There is no private display, whose pixels could be watched.");
    const picture::Colour hue = picture::theme_of(picture::ThemeKind::Light).hues[1];
    const auto same = [](u32 pixel, u32 wanted) { return (pixel & 0xffffff) == wanted; };
    // The file is in the format of xwd, whose pixels are at its end. One row in 16 is enough.
    std::vector<u32> row(1920);
    const auto row_bytes = static_cast<off_t>(row.size() * sizeof(u32));
    for (off_t at = ::lseek(screen.number(), 0, SEEK_END) - row_bytes; at > row_bytes; at -= 16 * row_bytes) {
        if (::pread(screen.number(), row.data(), row_bytes, at) != row_bytes) break;
        if (!std::ranges::search_n(row, 12, u32{hue.r} << 16 | u32{hue.g} << 8 | hue.b, same).empty()) return true;
    }
    return false;
}

Command gridlens_command(const test::Scratch& home, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), std::filesystem::read_symlink("/proc/self/exe").replace_filename("gridlens"));
    Command command = {std::move(arguments), {"HOME=" + home.path().string()}};
    for (const char* name : {"DISPLAY", "PATH", "LD_LIBRARY_PATH", "__GLX_VENDOR_LIBRARY_NAME"})
        command.environment.push_back(fmt::format("{}={}", name, environment(name)));
    return command;
}

double start_time(const test::Scratch& home) {
    using namespace std::chrono_literals;
    while (shows_cells()) std::this_thread::sleep_for(10ms);  // the last window is still going
    std::optional<Process> process;
    return milliseconds([&] {
        process.emplace(gridlens_command(home, {"--engine", "cpu", "--window", "1920x1080"}), std::span<Handover>());
        const auto deadline = std::chrono::steady_clock::now() + 30s;
        while (!shows_cells()) {
            if (process->end() || std::chrono::steady_clock::now() > deadline)
                throw std::runtime_error("the window showed no picture");
            std::this_thread::sleep_for(5ms);
        }
    });
}

Samples version_times() {
    const test::Scratch home;
    Control control;
    return timed(5, [&] { run_process(gridlens_command(home, {"--version"}), control); });
}

Samples usual_start_times() {
    const test::Scratch home;
    start_time(home);
    return {start_time(home), start_time(home), start_time(home)};
}

const bool start_rows = add_rows({
    {"window/version", "gridlens --version", version_times},
    {"window/start",
     "from starting the program to the opening lesson's cells on the screen",
     usual_start_times,
     at_most(500),
     {"window/version"}},
    {"window/start-first",
     "the same for a new user, with no caches",
     [] { return Samples{start_time({})}; },
     {},
     {"window/version"}},
});

}  // namespace
}  // namespace gridlens::bench
