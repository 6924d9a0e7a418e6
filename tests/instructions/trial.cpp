#include "tests/instructions/trial.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <stdexcept>

#include "gpu/device/driver.h"
#include "tests/support/kernels.h"

namespace gridlens::test {
namespace {

using device::check;
using device::driver;

constexpr u64 words_of_answers = 2;

std::vector<u64> answers_in(const Trial& trial, std::vector<u64> words) {
    if (trial.results.size() == words_of_answers) return words;
    for (u64 number = 0; number < trial.cases; ++number) words[number] = words[number * words_of_answers];
    words.resize(trial.cases);
    return words;
}

CUdevice first_gpu() {
    CUdevice gpu = 0;
    check(driver().init(0), "start");
    check(driver().device(&gpu, 0), "find a GPU");
    return gpu;
}

CUcontext gpu_context() {
    static CUcontext context = nullptr;
    if (context == nullptr) check(driver().retain_context(&context, first_gpu()), "make a context");
    return context;
}

/// The module stays loaded for the trials that share it. What nvcc made with -G is assembled as nvcc would.
CUfunction load_kernel(const Trial& trial) {
    static std::shared_ptr<const std::string> loaded;
    static CUmodule module = nullptr;
    if (loaded != trial.ptx) {
        if (module != nullptr) driver().unload_module(std::exchange(module, nullptr));
        const bool debug = trial.ptx->find(", debug") != std::string::npos;
        std::array options = {CU_JIT_GENERATE_DEBUG_INFO, CU_JIT_OPTIMIZATION_LEVEL};
        std::array<std::uintptr_t, 2> values = {1, 0};
        check(driver().load_module(&module, trial.ptx->c_str(), debug ? 2 : 0, options.data(),
                                   reinterpret_cast<void**>(values.data())),
              "compile the PTX");
        loaded = trial.ptx;
    }
    CUfunction kernel = nullptr;
    check(driver().get_function(&kernel, module, trial.entry.c_str()), "find the kernel");
    return kernel;
}

}  // namespace

TrialSimulator::TrialSimulator(Build build) {
    if (build == Build::Wasm) probe_.emplace();
}

Outcome TrialSimulator::run(const Trial& trial) {
    if (!probe_ && parsed_ != trial.ptx) program_ = ptx::load_program(*trial.ptx);
    parsed_ = trial.ptx;
    const std::vector<u64>& operands = operands_for(trial.operands, trial.cases);
    const auto contents = std::make_shared<HostStore>(operands.size() * sizeof(u64));
    std::ranges::copy(operands, contents->writable<u64>().begin());
    const ValueType word = scalar_type("u64", ScalarKind::Unsigned, 8);
    const Job job = {program_,
                     {{"in", word, {operands.size()}, Fill::Zeros, contents},
                      {"out", word, {trial.cases * words_of_answers}, Fill::Zeros}},
                     {{trial.entry, {{trial.cases / cases_in_a_block}, {cases_in_a_block}}, {pointer(0), pointer(1)}}}};
    const Simulation result = probe_ ? probe_->simulate({*trial.ptx, job}) : simulate({.job = job});
    for (const SimulatedFault& fault : result.faults) {
        if (fault.kind == FindingKind::DivisionByZero) continue;                         // the edge values include 0
        if (fault.kind == FindingKind::InvalidPrintf && fault.detail == "%y") continue;  // `prints` tries it on purpose
        throw std::runtime_error(fmt::format("the simulator finds fault number {} in \"{}\". {}",
                                             static_cast<int>(fault.kind), fault.array, fault.detail));
    }
    return {answers_in(trial, result.values->cells<u64>()), result.printed};
}

Outcome run_on_gpu(const Trial& trial) {
    const device::ContextScope scope(gpu_context());
    CUfunction kernel = load_kernel(trial);
    check(driver().set_limit(CU_LIMIT_STACK_SIZE, 16 << 10), "make room for recursion");
    const std::vector<u64>& operands = operands_for(trial.operands, trial.cases);
    std::vector<u64> words(trial.cases * words_of_answers);
    const u64 bytes_in = operands.size() * sizeof(u64), bytes_out = words.size() * sizeof(u64);
    CUdeviceptr in = 0;
    check(driver().allocate(&in, bytes_in + bytes_out), "allocate");
    const device::Handle<CUdeviceptr, &device::Driver::free> memory(in);
    CUdeviceptr out = in + bytes_in;
    check(driver().upload(in, operands.data(), bytes_in, nullptr), "copy the operands");
    check(driver().set_bytes(out, 0, bytes_out, nullptr), "clear the answers");

    std::array<void*, 2> arguments = {&in, &out};
    testing::internal::CaptureStdout();
    const CUresult launched = driver().launch(kernel, trial.cases / cases_in_a_block, 1, 1, cases_in_a_block, 1, 1, 0,
                                              nullptr, arguments.data(), nullptr);
    const CUresult finished = driver().wait_for_stream(nullptr);
    const std::string printed = testing::internal::GetCapturedStdout();
    check(launched, "launch the kernel");
    check(finished, "run the kernel");
    check(driver().download_now(words.data(), out, bytes_out), "fetch the answers");
    return {answers_in(trial, words), printed};
}

std::string gpu_description() {
    std::array<char, 256> name{};
    int version = 0;
    check(driver().device_name(name.data(), name.size(), first_gpu()), "name the GPU");
    check(driver().version(&version), "give its version");
    return fmt::format("{}, with a driver for CUDA {}.{}", name.data(), version / 1000, version % 1000 / 10);
}

}  // namespace gridlens::test
