#include "tests/device/engines.h"

#include <GLFW/glfw3.h>
#include <glad/glad.h>

#include "app/render/shared_buffers.h"
#include "tests/device/simulated_backend.h"

namespace gridlens::test {

namespace {

constexpr u64 tiny_page_bytes = 4096;

/// One hidden window serves the whole process.
bool has_gl_context() {
    static const bool made = [] {
        if (glfwInit() == GLFW_FALSE) return false;
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        GLFWwindow* window = glfwCreateWindow(16, 16, "device tests", nullptr, nullptr);
        if (window == nullptr) return false;
        glfwMakeContextCurrent(window);
        return gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) != 0;
    }();
    return made;
}

}  // namespace

std::string way_name(const testing::TestParamInfo<Way>& way) {
    return std::array{"Simulated", "HostCopy", "Interop", "InteropTinyPages"}[static_cast<std::size_t>(way.param)];
}

void EngineTest::SetUp() {
    if (!on_gpu()) {
        backend_ = make_simulated_backend();
        runner_.emplace(*backend_);
        return;
    }
    try {
        // One stays open, so that each test does not start the driver anew.
        static const device::Gpu* const first = device::Gpu::open().release();
        ASSERT_GT(first->info().sm_count, 0U);
    } catch (const Unsupported& absent) {
        GTEST_SKIP() << absent.what();
    }
    if (in_gl()) {
        if (!has_gl_context()) GTEST_SKIP() << "There is no display, so there are no GL buffers.";
        buffers_->real =
            GetParam() == Way::Interop ? render::make_shared_buffers() : render::make_shared_buffers(tiny_page_bytes);
    }
    gpu_ = device::Gpu::open(in_gl() ? buffers_ : nullptr);
    if (in_gl() && !gpu_->interop_refusal().empty()) GTEST_SKIP() << gpu_->interop_refusal();
}

Record EngineTest::run(const Job& job, Control& control) {
    if (!on_gpu()) {
        device::HostCellStorage storage(*backend_, tiny_page_bytes / 8);
        return runner_->run(job, storage, control);
    }
    Record record = gpu_->run(job, control);
    EXPECT_EQ(record.engine, in_gl() ? Engine::GpuInterop : Engine::GpuHostCopy) << gpu_->interop_refusal();
    return record;
}

Record EngineTest::run(const Job& job) {
    Control control;
    return run(job, control);
}

}  // namespace gridlens::test
