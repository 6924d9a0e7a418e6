// A CUDA driver that describes one GPU, and can run nothing on it.
#pragma once

namespace gridlens::test {

struct FakeGpu {
    int driver_version = 0;  ///< 12040 for CUDA 12.4
    int major = 0, minor = 0;
};

void attach_fake_gpu(FakeGpu gpu);

}  // namespace gridlens::test
