#include "tests/bench/workloads.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "app/scene/plan.h"
#include "gpu/platform/files.h"
#include "gpu/sim/memory.h"
#include "gpu/sim/simulator.h"
#include "tests/support/folders.h"
#include "tests/support/kernels.h"

namespace gridlens::bench {
namespace {
namespace loops {

void blur(const u8* in, const u8* /*unused*/, u8* out, int n) {
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) {
            for (int c = 0; c < 3; ++c) {
                int sum = 0, count = 0;
                for (int v = std::max(y - 1, 0); v <= std::min(y + 1, n - 1); ++v) {
                    for (int u = std::max(x - 1, 0); u <= std::min(x + 1, n - 1); ++u, ++count)
                        sum += in[(v * n + u) * 3 + c];
                }
                out[(y * n + x) * 3 + c] = static_cast<u8>(sum / std::max(count, 1));
            }
        }
    }
}

void histogram(const int* in, const int* /*unused*/, int* bins, int n) {
    std::fill_n(bins, 100, 0);
    for (int i = 0; i < n; ++i) ++bins[in[i]];
}

void product(const float* a, const float* b, float* c, int n) {
    for (int row = 0; row < n; ++row) {
        for (int col = 0; col < n; ++col) {
            float sum = 0;
            for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + col];
            c[row * n + col] = sum;
        }
    }
}

void total(const int* in, const int* /*unused*/, int* out, int n) {
    int sum = 0;
    for (int i = 0; i < n; ++i) sum += in[i];
    *out = sum;
}

void block_sums(const int* in, const int* /*unused*/, int* out, int n) {
    for (int first = 0; first < n; first += 256) {
        int sum = 0;
        for (int i = first; i < std::min(first + 256, n); ++i) sum += in[i];
        out[first / 256] = sum;
    }
}

void stencil(const float* in, const float* /*unused*/, float* out, int n) {
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) {
            const int i = y * n + x;
            const bool edge = x == 0 || y == 0 || x == n - 1 || y == n - 1;
            out[i] = edge ? in[i] : 0.25F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
        }
    }
}

void transpose(const float* in, const float* /*unused*/, float* out, int n) {
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) out[x * n + y] = in[y * n + x];
    }
}

void exponentials(const float* in, const float* /*unused*/, float* out, int n) {
    for (int i = 0; i < n; ++i) {
        float sum = 0;
        for (int j = 0; j < 22; ++j) sum += std::exp(-0.25F * static_cast<float>(j) * in[i]);
        out[i] = sum;
    }
}

using Loop = void (*)(const void* first, const void* second, void* result, int n);

template <class T, void (*loop)(const T*, const T*, T*, int)>
void untyped(const void* first, const void* second, void* result, int n) {
    loop(static_cast<const T*>(first), static_cast<const T*>(second), static_cast<T*>(result), n);
}

const std::map<std::string_view, Loop> by_name = {{"blur", untyped<u8, blur>},
                                                  {"histogram", untyped<int, histogram>},
                                                  {"naive-product", untyped<float, product>},
                                                  {"shuffle-sum", untyped<int, total>},
                                                  {"stencil", untyped<float, stencil>},
                                                  {"tiled-product", untyped<float, product>},
                                                  {"transpose", untyped<float, transpose>},
                                                  {"tree-sum", untyped<int, block_sums>},
                                                  {"exponentials", untyped<float, exponentials>}};

/// CUDA's expf and the C library's may differ in the last places.
bool are_close(std::span<const float> one, const float* other) {
    return std::ranges::all_of(one, [&other](float value) { return std::fabs(value - *other++) <= 1e-5F * value; });
}

}  // namespace loops
}  // namespace

std::span<const std::string_view> course_workloads() {
    static constexpr auto names = std::to_array<std::string_view>(
        {"shuffle-sum", "histogram", "tree-sum", "stencil", "blur", "transpose", "naive-product", "tiled-product"});
    return names;
}

Workload::Workload(std::string_view name) : name_(name) {
    const std::string file = std::string(name) + ".toml";
    const scene::Scene scene =
        scene::parse_scene(read_file(test::source_folder() / "tests/data/workloads" / file), file);
    const scene::Setup& setup = scene.deck.current.state.setup;
    job_ = scene::plan_of(scene, setup, test::program(scene.code)).job;
    n_ = static_cast<int>(setup.values.at("n"));
    const sim::Snapshot fills = sim::initial_memory(job_);
    for (std::size_t input = 0; input + 1 < job_.buffers.size(); ++input) {
        const auto contents = std::make_shared<HostStore>(fills[input]->bytes());
        fills[input]->read(0, contents->writable<std::byte>());
        job_.buffers[input].contents = contents;
    }
    result_.resize(job_.buffers.back().bytes());
}

Record Workload::simulate(u32 threads) const {
    Control control;
    return sim::run(job_, control, {.threads = threads});
}

void Workload::run_loop() {
    const auto input = [this](std::size_t number) { return job_.buffers[number].contents->host_data(); };
    loops::by_name.at(name_)(input(0), input(job_.buffers.size() - 2), result_.data(), n_);
}

void Workload::compare(const Record& record) const {
    const Store& result = *record.cells.values.back();
    const bool same = name_ == "exponentials"
                          ? loops::are_close(result.cells<float>(), reinterpret_cast<const float*>(result_.data()))
                          : result.cells<std::byte>() == result_;
    if (!same || !record.launches[0].faults.empty()) throw std::logic_error("the kernel and the loop disagree");
}

}  // namespace gridlens::bench
