#include "gpu/device/embedded.h"

#include "gpu/ptx/parse.h"

extern "C" const char gridlens_hooks_ptx[];
extern "C" const char gridlens_summary_ptx[];

namespace gridlens::device {

const ptx::Module& hooks_module() {
    static const ptx::Module module = ptx::parse(gridlens_hooks_ptx);
    return module;
}

const ptx::Module& summary_module() {
    static const ptx::Module module = ptx::parse(gridlens_summary_ptx);
    return module;
}

}  // namespace gridlens::device
