#include "gpu/platform/sandbox.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "gpu/base/error.h"

namespace gridlens {
namespace {

// The kernel headers that Gridlens builds with are older than these parts of the kernel's interface.
constexpr long sys_close_range = 436, sys_create_ruleset = 444, sys_add_rule = 445, sys_restrict_self = 446;
constexpr unsigned close_at_exec = 1U << 2, ask_version = 1, path_beneath_rule = 1;

namespace right {
constexpr u64 execute = 1 << 0, write = 1 << 1, read = 1 << 2, list = 1 << 3, remove_folder = 1 << 4, remove = 1 << 5,
              make_folder = 1 << 7, make = 1 << 8, move = 1 << 13, truncate = 1 << 14;
constexpr u64 on_a_file = execute | write | read | truncate;
constexpr u64 to_read = execute | read | list;
/// Links, pipes, sockets and devices cannot be made, so Gridlens can trust the names that it finds afterwards.
constexpr u64 to_write = write | read | list | remove_folder | remove | make_folder | make | move | truncate;
}  // namespace right

struct [[gnu::packed]] PathRule {
    u64 rights;
    int descriptor;
};

/// Not all of /usr: people keep their own work in /usr/src and /usr/local.
constexpr std::array system_paths = {"/bin",
                                     "/lib",
                                     "/lib64",
                                     "/usr/bin",
                                     "/usr/include",
                                     "/usr/lib",
                                     "/usr/lib64",
                                     "/usr/libexec",
                                     "/usr/local/include",
                                     "/usr/local/lib",
                                     "/usr/share/zoneinfo",
                                     "/etc/ld.so.cache",
                                     "/etc/localtime",
                                     "/dev/random",
                                     "/dev/urandom",
                                     "/dev/zero",
                                     "/proc/cpuinfo",
                                     "/proc/meminfo",
                                     "/sys/devices/system/cpu"};

/// Before version 2 no file can move to another folder, and before version 3 the filter guards truncation.
u64 rights_of_version(int version) {
    return (right::move - 1) | (version >= 2 ? right::move : 0) | (version >= 3 ? right::truncate : 0);
}

[[noreturn]] void throw_unconfinable() {
    throw Unsupported(fmt::format("cannot confine a program: {}", std::generic_category().message(errno)));
}

/// Root keeps only its right to read files of any owner, which Landlock still limits.
bool drop_capabilities() {
    __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> sets{};
    if (::syscall(SYS_capget, &header, sets.data()) != 0) return false;
    const u32 kept = sets[0].effective & (1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH);
    sets = {{{kept, kept, 0}, {}}};
    return ::syscall(SYS_capset, &header, sets.data()) == 0;
}

}  // namespace

int landlock_version() {
    return static_cast<int>(std::max(::syscall(sys_create_ruleset, nullptr, 0UL, ask_version), 0L));
}

Sandbox::Sandbox(const Confinement& confinement)
    : known_rights_(rights_of_version(landlock_version())), filter_(confinement.is_compiler) {
    ruleset_ = Descriptor(static_cast<int>(::syscall(sys_create_ruleset, &known_rights_, sizeof known_rights_, 0)));
    if (ruleset_.number() < 0) throw_unconfinable();
    for (const char* path : system_paths) allow(path, right::to_read);
    for (const std::filesystem::path& path : confinement.readable) allow(path, right::to_read);
    allow("/dev/null", right::to_write);
    allow(confinement.writable, right::to_write);
    // The compiler opens a folder that has a header's name, such as "memory", and gives up if it may not.
    if (confinement.is_compiler) allow("/", right::list);
}

void Sandbox::allow(const std::filesystem::path& path, u64 rights) const {
    const Descriptor file(::open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat status{};
    if (::fstat(file.number(), &status) != 0) return;
    const PathRule rule = {rights & known_rights_ & (S_ISDIR(status.st_mode) ? rights : right::on_a_file),
                           file.number()};
    if (::syscall(sys_add_rule, ruleset_.number(), path_beneath_rule, &rule, 0) != 0) throw_unconfinable();
}

bool Sandbox::enter() noexcept {
    return ::syscall(sys_close_range, 0, ~0U, close_at_exec) == 0 && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           drop_capabilities() && ::syscall(sys_restrict_self, ruleset_.number(), 0) == 0 && filter_.install();
}

}  // namespace gridlens
