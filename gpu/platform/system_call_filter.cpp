#include "gpu/platform/system_call_filter.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>

namespace gridlens {
namespace {

// clang-format off
/// The calls that reach only the process itself, its open descriptors, or paths that Landlock guards.
constexpr auto harmless_calls = std::to_array<u32>({
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_mlock, SYS_munlock,

    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_sendfile, SYS_close, SYS_dup,
    SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6, SYS_fsync, SYS_fdatasync,
    SYS_ftruncate, SYS_fadvise64,

    SYS_creat, SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_access, SYS_faccessat, SYS_readlink,
    SYS_readlinkat, SYS_getdents, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdir, SYS_mkdirat, SYS_rmdir,
    SYS_unlink, SYS_unlinkat, SYS_rename, SYS_renameat, SYS_renameat2, SYS_umask, SYS_execve,

    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_arch_prctl, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_getcpu, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,

    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_restart_syscall, SYS_pause, SYS_alarm, SYS_setitimer, SYS_getitimer,

    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_time, SYS_times,
    SYS_getrusage,

    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getpgrp, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getrlimit,
    SYS_setrlimit, SYS_uname, SYS_sysinfo, SYS_getrandom});
// clang-format on

/// From this number on, the C library has an older call to try when it is told that there is no such call.
constexpr u32 first_recent_call = 424;

/// Stands for the process's id until install() knows it.
constexpr u32 own_process = 0xFFFF'FFFE;

constexpr u32 namespace_flags =
    CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;

constexpr sock_filter load(std::size_t offset) { return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<u32>(offset)}; }
constexpr sock_filter give(u32 action) { return {BPF_RET | BPF_K, 0, 0, action}; }
constexpr sock_filter skip_unless(u32 value, std::size_t steps) {
    return {BPF_JMP | BPF_JEQ | BPF_K, 0, static_cast<u8>(steps), value};
}

}  // namespace

bool has_system_call_filters() {
    u32 action = SECCOMP_RET_KILL_PROCESS;
    return ::syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action) == 0;
}

SystemCallFilter::SystemCallFilter(bool may_start_programs) {
    // The calls of 32-bit code have other numbers.
    program_ = {load(offsetof(seccomp_data, arch)),
                {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, AUDIT_ARCH_X86_64},
                give(SECCOMP_RET_KILL_PROCESS),
                load(offsetof(seccomp_data, nr))};
    for (const u32 call : harmless_calls) answer(call, SECCOMP_RET_ALLOW);

    // An older Landlock would let a file that is opened only for reading be emptied.
    const std::initializer_list<u32> modes = {O_RDONLY, O_WRONLY, O_RDWR, O_WRONLY | O_TRUNC, O_RDWR | O_TRUNC};
    allow_if(SYS_open, 1, modes, O_ACCMODE | O_TRUNC);
    allow_if(SYS_openat, 2, modes, O_ACCMODE | O_TRUNC);
    // Landlock does not guard a file's mode. Copying a file sets the copy's, and is told that it has.
    answer(SYS_fchmod, SECCOMP_RET_ERRNO);
    allow_if(SYS_fcntl, 1, {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL});
    allow_if(SYS_ioctl, 1, {TCGETS, TIOCGWINSZ, FIONREAD});

    allow_if(SYS_kill, 0, {own_process});
    allow_if(SYS_tgkill, 0, {own_process});
    allow_if(SYS_prlimit64, 0, {0});
    allow_if(SYS_sched_setaffinity, 0, {0});
    allow_if(SYS_prctl, 0, {PR_SET_PDEATHSIG, PR_SET_NAME, PR_GET_NAME});

    if (may_start_programs) {
        answer(SYS_fork, SECCOMP_RET_ALLOW);
        answer(SYS_vfork, SECCOMP_RET_ALLOW);
        allow_if(SYS_clone, 0, {0}, namespace_flags | CLONE_PARENT);
    } else {
        allow_if(SYS_clone, 0, {CLONE_THREAD}, namespace_flags | CLONE_THREAD);
    }
    program_.insert(program_.end(), {{BPF_JMP | BPF_JGE | BPF_K, 0, 1, first_recent_call},
                                     give(SECCOMP_RET_ERRNO | ENOSYS),
                                     give(SECCOMP_RET_ERRNO | EPERM)});
}

void SystemCallFilter::answer(u32 call, u32 action) {
    program_.insert(program_.end(), {skip_unless(call, 1), give(action)});
}

// The kernel reads only the low half of each argument that is judged here.
void SystemCallFilter::allow_if(u32 call, u32 argument, std::initializer_list<u32> values, u32 mask) {
    program_.insert(program_.end(), {skip_unless(call, 3 + 2 * values.size()),
                                     load(offsetof(seccomp_data, args) + argument * sizeof(u64)),
                                     {BPF_ALU | BPF_AND | BPF_K, 0, 0, mask}});
    for (const u32 value : values) answer(value, SECCOMP_RET_ALLOW);
    program_.push_back(give(SECCOMP_RET_ERRNO | EPERM));
}

bool SystemCallFilter::install() noexcept {
    for (sock_filter& step : program_) {
        if (step.k == own_process) step.k = static_cast<u32>(::getpid());
    }
    const sock_fprog whole = {static_cast<u16>(program_.size()), program_.data()};
    return ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &whole) == 0;
}

}  // namespace gridlens
