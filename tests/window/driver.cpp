#include "tests/window/driver.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <thread>
#include <utility>

#include "app/native/open.h"
#include "app/run/lessons.h"
#include "gpu/base/text.h"
#include "gpu/platform/files.h"

namespace gridlens::test {
namespace {

using picture::Rect;
using namespace std::chrono_literals;

u32 pixel_of(picture::Colour colour) { return u32{colour.r} << 16 | u32{colour.g} << 8 | colour.b; }

}  // namespace

Screen screen() {
    // The screen is polled many times a second, and copying it would take a core from the program.
    static const Screen mapped = [] {
        const std::string path = environment("GRIDLENS_TEST_SCREEN");  // in the format of xwd
        const std::size_t size = std::filesystem::file_size(path);
        const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
        const auto* words = static_cast<const u32*>(::mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0));
        ::close(file);
        const auto field = [&](std::size_t number) -> std::size_t { return __builtin_bswap32(words[number]); };
        return Screen{static_cast<int>(field(4)),
                      static_cast<int>(field(5)),
                      {words + field(0) / 4 + field(19) * 3, field(4) * field(5)}};
    }();
    return mapped;
}

std::vector<Rect> Screen::patches(picture::Colour colour, Rect within, int least) const {
    std::vector<Rect> found;
    std::vector<u32> left(pixels.begin(), pixels.begin() + width * static_cast<i64>(std::ceil(within.bottom)));
    const u32 wanted = pixel_of(colour);
    const auto take = [&](int x, int y) {
        u32& pixel = left[static_cast<std::size_t>(y) * width + x];
        return (std::exchange(pixel, ~wanted) & 0xFFFFFF) == wanted;
    };
    for (int y = static_cast<int>(within.top); y < static_cast<int>(within.bottom); ++y) {
        for (int x = static_cast<int>(within.left); x < static_cast<int>(within.right); ++x) {
            if (!take(x, y)) continue;
            std::vector<std::pair<int, int>> patch = {{x, y}};
            Rect box = {1e9F, 1e9F, 0, 0};
            for (std::size_t next = 0; next < patch.size(); ++next) {
                const auto [px, py] = patch[next];
                const auto fx = static_cast<float>(px), fy = static_cast<float>(py);
                box = {std::min(box.left, fx), std::min(box.top, fy), std::max(box.right, fx + 1),
                       std::max(box.bottom, fy + 1)};
                for (const auto& [nx, ny] : {std::pair(px + 1, py), {px - 1, py}, {px, py + 1}, {px, py - 1}}) {
                    if (within.contains({static_cast<float>(nx), static_cast<float>(ny)}) && take(nx, ny))
                        patch.emplace_back(nx, ny);
                }
            }
            if (std::ssize(patch) >= least) found.push_back(box);
        }
    }
    return found;
}

int Screen::count(picture::Colour colour, Rect within) const {
    int total = 0;
    const u32 wanted = pixel_of(colour);
    for (int y = static_cast<int>(within.top); y < static_cast<int>(within.bottom); ++y) {
        const u32* row = &pixels[static_cast<std::size_t>(y) * width];
        for (int x = static_cast<int>(within.left); x < static_cast<int>(within.right); ++x)
            total += (row[x] & 0xFFFFFF) == wanted ? 1 : 0;
    }
    return total;
}

std::string output_of(const std::string& command) {
    std::FILE* pipe = ::popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): the tests' own text
    std::string output;
    std::array<char, 4096> chunk{};
    while (const std::size_t got = std::fread(chunk.data(), 1, chunk.size(), pipe)) output.append(chunk.data(), got);
    ::pclose(pipe);
    return output;
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(50ms);
    }
    return true;
}

void settle() {
    std::vector<u32> last;
    int still = 0;
    eventually([&] {
        const std::span<const u32> now = screen().pixels;
        still = std::ranges::equal(now, last) ? still + 1 : 0;
        if (still == 0) last.assign(now.begin(), now.end());
        return still >= 3;
    });
}

void xdotool(const std::string& commands) { output_of("xdotool " + commands); }

void press(const std::string& keys) { xdotool("key --delay 30 " + keys); }

void type(const std::string& text) { xdotool(fmt::format("type --delay 10 -- '{}'", text)); }

void move_mouse(picture::Point to) { xdotool(fmt::format("mousemove {:.0f} {:.0f}", to.x, to.y)); }

std::string without_steps(const Scratch& home, const std::string& lesson) {
    const scene::Scene scene = native::open_scene(lesson);
    return home.write(lesson + ".toml", scene::scene_text(scene, {.current = scene.deck.current})).filename();
}

Running::Running(const Scratch& home, const std::string& arguments) {
    std::string shell = "/bin/sh", option = "-c";
    std::string command = fmt::format(
        "cd '{0}' && unset XDG_CACHE_HOME XDG_CONFIG_HOME XDG_STATE_HOME && HOME='{0}' MESA_SHADER_CACHE_DIR='{1}' "
        "exec '{2}' --engine cpu --window 1280x720 {3}",
        home.path().string(), (build_folder() / "shader-cache").string(), GRIDLENS_PROGRAM, arguments);
    const std::array<char*, 4> words = {shell.data(), option.data(), command.data(), nullptr};
    ::posix_spawn(&process_, words[0], nullptr, nullptr, words.data(), environ);
    eventually([&] {
        window_ = trimmed(
            output_of(fmt::format("xdotool search --all --onlyvisible --pid {} --name ' - Gridlens'", process_)));
        return !window_.empty();
    });
    xdotool(fmt::format("windowmove {0} 0 0 windowfocus {0} mousemove 5 5", window_));
    settle();
}

Running::~Running() {
    if (process_ == 0) return;
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
}

std::string Running::title() const { return std::string(trimmed(output_of("xdotool getwindowname " + window_))); }

int Running::quit() {
    press("ctrl+q");
    int status = -1;
    if (eventually([&] { return ::waitpid(process_, &status, WNOHANG) == process_; })) process_ = 0;
    return status;
}

u64 Running::context_switches() const {
    u64 total = 0;
    for (const std::string& line : split(read_file(fmt::format("/proc/{}/status", process_)), '\n')) {
        if (line.find("ctxt_switches") != std::string::npos) total += std::stoull(line.substr(line.find(':') + 1));
    }
    return total;
}

}  // namespace gridlens::test
