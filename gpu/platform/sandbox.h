// A Confinement in the kernel's terms: Landlock decides about files, and a seccomp filter about everything else.
#pragma once

#include "gpu/base/numbers.h"
#include "gpu/platform/confinement.h"
#include "gpu/platform/descriptor.h"
#include "gpu/platform/system_call_filter.h"

namespace gridlens {

/// The version of Landlock's interface; 0 where the kernel lacks it or has it switched off.
int landlock_version();

/// A sandbox is prepared in the parent, because a child may not allocate before its exec.
class Sandbox {
public:
    /// Throws Unsupported if the kernel refuses. A path that does not exist is left out.
    explicit Sandbox(const Confinement& confinement);

    /// Confines the calling process and all that it starts, for good. Its descriptors will close at the exec.
    /// False, with errno set, after a failure.
    bool enter() noexcept;

private:
    void allow(const std::filesystem::path& path, u64 rights) const;

    u64 known_rights_;
    Descriptor ruleset_;
    SystemCallFilter filter_;
};

}  // namespace gridlens
