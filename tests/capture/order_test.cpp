// Which calls make the host wait for a kernel, and what a program learns by polling or sleeping.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/run/host_captured.h"
#include "gpu/capture/format/file.h"
#include "gpu/model/host_schedule.h"
#include "tests/capture/programs.h"

namespace gridlens::test::order {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Wait {
    const char* kernel_stream;
    const char* call;
    bool waits;
};

// An H200 gave these answers, for a kernel that ran for 10 ms. `a` and `b` are blocking streams, and `nb` is not.
// `d` is device memory, `m` managed, `p` pinned and `h` pageable.
constexpr auto waits = std::to_array<Wait>({
    {"0", "cudaStreamSynchronize(a)", false},
    {"a", "cudaStreamSynchronize(0)", true},
    {"a", "cudaStreamSynchronize(b)", false},
    {"nb", "cudaStreamSynchronize(0)", false},
    {"0", "cudaStreamSynchronize(cudaStreamPerThread)", false},
    {"0", "cudaStreamQuery(a)", false},
    {"a", "cudaStreamQuery(a)", false},
    {"0", "nop<<<1, 1, 0, a>>>(); cudaStreamSynchronize(a)", true},
    {"0", "cudaEventRecord(e, a); cudaEventSynchronize(e)", true},
    {"a", "cudaEventRecord(e); cudaEventSynchronize(e)", true},
    {"a", "cudaEventRecord(e, a); cudaEventQuery(e)", false},
    {"0", "cudaMallocHost(&t, 4)", false},
    {"nb", "cudaFreeHost(t)", true},
    {"0", "cudaMallocManaged(&t, 4)", false},
    {"nb", "cudaFree(t)", true},
    {"0", "cudaFree(0)", false},
    {"0", "cudaMemcpy(d, h, 4, any)", true},
    {"0", "cudaMemcpy(d, p, 4, any)", true},
    {"0", "cudaMemcpy(h + 1, h, 4, any)", true},
    {"0", "cudaMemcpy(d, h, 0, any)", false},
    {"0", "cudaMemcpy(d + 1, d, 4, any)", false},
    {"0", "cudaMemcpy(m, d, 4, cudaMemcpyDeviceToDevice)", true},
    {"0", "cudaMemcpy(m + 1, m, 4, any)", true},
    {"nb", "cudaMemcpy(h, d, 4, any)", false},
    {"a", "cudaMemcpyAsync(d, h, 4, any, a)", false},
    {"a", "cudaMemcpyAsync(h, d, 4, any, a)", true},
    {"a", "cudaMemcpyAsync(p + 1, p, 4, any, a)", true},
    {"a", "cudaMemcpyAsync(h, m, 4, any, a)", true},
    {"a", "cudaMemcpyAsync(m, h, 4, any, a)", false},
    {"a", "cudaMemcpyAsync(p, m, 4, any, a)", false},
    {"0", "cudaMemset(d, 0, 4)", false},
    {"a", "cudaMemsetAsync(p, 0, 4, a)", false},
    {"nb", "cudaDeviceSetLimit(cudaLimitStackSize, 4096)", true},
});

TEST(HostOrder, TheCallsThatWaitOnAGpuAreThoseThatWaitHere) {
    std::string source = R"(__global__ void put(int* x, int value) { *x = value; } __global__ void nop() {}
int main() { int *result, *d, *m, *p, *t, h[2] = {}, sum = 0; const auto any = cudaMemcpyDefault;
cudaMallocHost(&result, 4); cudaMalloc(&d, 8); cudaMallocManaged(&m, 8); cudaMallocHost(&p, 8); m[0] = p[0] = 0;
cudaStream_t a, b, nb; cudaStreamCreate(&a); cudaStreamCreate(&b); cudaEvent_t e; cudaEventCreate(&e);
cudaStreamCreateWithFlags(&nb, cudaStreamNonBlocking);
)";
    std::vector<u32> racing_lines;
    for (u32 line = 6; const Wait& wait : waits) {
        source += fmt::format("put<<<1, 1, 0, {}>>>(result, {}); {}; sum += *result; cudaDeviceSynchronize();\n",
                              wait.kernel_stream, line, wait.call);
        if (!wait.waits) racing_lines.push_back(line);
        ++line;
    }
    const capture::Capture run = captured_text(source + "}");
    std::vector<u32> lines;
    for (const capture::ProgramFinding& found : run.findings) {
        EXPECT_EQ(found.finding.kind, FindingKind::StreamRace) << found.finding.message;
        lines.push_back(found.finding.line);
    }
    EXPECT_EQ(lines, racing_lines);

    // The timeline marks these findings and nothing else.
    Control control;
    const auto calls = run::captured_host_calls(capture::read_capture(capture::file_bytes(run), "run"), control);
    std::vector<std::string> marks;
    for (const auto& [call, text] : schedule_of(calls, {}, control).mistakes) marks.push_back("stream-race: " + text);
    EXPECT_EQ(marks, finding_texts(run));
}

constexpr std::string_view polling_source = R"(#include <atomic>
#include <cstring>
#include <unistd.h>
__global__ void put(int* x) { x[0] = 7; __threadfence_system(); atomicExch_system(x + 1, 1); }
__global__ void obey(volatile int* go) { while (*go == 0) {} }
int time_two_streams(); int main(int, char** argv) {
    int *x, copy[2];
    cudaMallocManaged(&x, 8);
    x[0] = x[1] = 0;
    const char how = argv[1][0];
    if (how == 'g') { obey<<<1, 1>>>(x); *(volatile int*)x = 1; return cudaDeviceSynchronize(); }
    put<<<1, 1>>>(x);
    if (how == 'a') while (reinterpret_cast<std::atomic<int>*>(x + 1)->load() == 0) {}
    if (how == 'p') while (x[1] == 0) {}
    if (how == 's') usleep(60000);
    if (how == 'q') { usleep(60000); printf("%s ", cudaGetErrorName(cudaStreamQuery(0))); }
    if (how == 't') cudaStreamQuery(0);
    if (how == 't') printf("%s ", cudaGetErrorName(cudaStreamQuery(0)));
    if (how == 'f') cudaStreamSynchronize((cudaStream_t)8);
    if (how == 'e') return time_two_streams(); else memcpy(copy, x, 4);
    printf("%d", copy[0]);
}
int time_two_streams() {
    cudaStream_t s; cudaEvent_t start, stop; float ms;
    cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking); cudaEventCreate(&start); cudaEventCreate(&stop);
    cudaEventRecord(start); cudaEventRecord(stop, s); cudaEventSynchronize(stop);
    return cudaEventElapsedTime(&ms, start, stop);
})";

TEST(HostOrder, OnlyAPollThatIsCertainToSeeTheResultIsAWait) {
    Control control;
    const auto program = capture::build_program({.sources = {{"prog.cu", std::string(polling_source)}}}, control);
    const auto run = [&](const char* how) {
        return capture::run_program(*program, {.arguments = {how}, .input = ""}, control);
    };
    const capture::Capture atomic = run("atomic");
    EXPECT_THAT(finding_texts(atomic), IsEmpty());
    const auto calls = run::captured_host_calls(atomic, control);
    const auto times = schedule_of(calls, {}, control).calls;
    const auto launch = std::ranges::find(calls.calls, model::host::CallType::Launch, &model::host::Call::type);
    EXPECT_GE(times.back().start, times[launch - calls.calls.begin()].done);

    EXPECT_THAT(finding_texts(run("plain")), ElementsAre(HasSubstr("reads `x` on line 14")));
    EXPECT_THAT(finding_texts(run("sleep")), ElementsAre(HasSubstr("reads `x` on line 20 without waiting for `put`")));
    const capture::Capture rested = run("query after a sleep"), twice = run("two queries");
    EXPECT_EQ(rested.output, "cudaSuccess 7");
    EXPECT_THAT(finding_texts(rested), IsEmpty());
    EXPECT_EQ(twice.output, "cudaErrorNotReady 7");
    EXPECT_THAT(finding_texts(twice), ElementsAre(HasSubstr("cudaStreamQuery on line 18 does not wait")));
    EXPECT_THAT(finding_texts(run("failed wait")), ElementsAre(HasSubstr("api-error: cudaStreamSynchronize")));
    EXPECT_THAT(finding_texts(run("elapsed")), IsEmpty());

    const capture::Capture signalled = run("go");
    EXPECT_THAT(finding_texts(signalled), IsEmpty());
    EXPECT_EQ(signalled.ending.kind, capture::Ending::Kind::Refused);
    EXPECT_THAT(signalled.ending.message, HasSubstr("`obey` waits for host code"));
}

}  // namespace
}  // namespace gridlens::test::order
