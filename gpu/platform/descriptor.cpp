#include "gpu/platform/descriptor.h"

#include <unistd.h>

namespace gridlens {

Descriptor::~Descriptor() {
    if (number_ >= 0) ::close(number_);
}

}  // namespace gridlens
