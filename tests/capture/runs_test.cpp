// What a capture holds, however the program ends; and its file.
#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "app/guess/launch_scene.h"
#include "app/native/engine.h"
#include "app/run/frame.h"
#include "app/run/program_commands.h"
#include "app/scene/captured.h"
#include "app/scene_file/scene_file.h"
#include "gpu/capture/format/file.h"
#include "gpu/capture/server/source_map.h"
#include "gpu/model/host_program.h"
#include "gpu/platform/files.h"
#include "tests/capture/programs.h"

namespace gridlens::test {
namespace {

using namespace std::chrono_literals;
using capture::Capture;
using capture::Ending;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Shape = std::vector<u64>;

constexpr std::string_view endings_source = R"(#include <cstring>
#include <unistd.h>
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
__global__ void hello() { printf("kernel\n"); }
int main(int, char** argv) {
    int* d_out;
    cudaMalloc(&d_out, 32 * sizeof(int));
    fill<<<1, 32>>>(d_out);
    printf("launched\n");
    const char how = argv[1][0];
    if (how == 'n') *(volatile int*)nullptr = 1;
    if (how == 'd') return d_out[3];
    if (how == 'l') for (volatile int i = 0;; i = 0) {}
    if (how == 's') pause();
    if (how == 'c') cudaMemcpy((void*)16, d_out, 128, cudaMemcpyDeviceToHost);
    if (how == 'p' || how == 'w') { hello<<<1, 1>>>(); printf("host\n"); }
    if (how == 'w') cudaDeviceSynchronize();
    if (how == 'f') for (int i = 0; i < 9; ++i) cudaMemset(d_out, 0, 129);
    return how == 'e' ? 7 : 0;
})";

TEST(Endings, KeepTheLaunchesSoFarAndSayWhatHappened) {
    Control control;
    const auto program = capture::build_program({.sources = {{"prog.cu", std::string(endings_source)}}}, control);
    const auto ended = [&](const char* how, std::chrono::milliseconds limit = 60s) {
        Capture run = capture::run_program(*program, {.arguments = {how}, .input = "", .host_time = limit}, control);
        EXPECT_THAT(run.output, testing::StartsWith("launched\n")) << how;
        EXPECT_EQ(run.launches.at(0).text, "fill<<<1, 32>>>(out)") << how;
        return run;
    };
    EXPECT_EQ(ended("exit").ending, (Ending{Ending::Kind::Exited, 7}));

    const Capture null = ended("null");
    EXPECT_EQ(null.ending, (Ending{Ending::Kind::Crashed, 139,
                                   "The program crashed on line 11 with a segmentation fault (signal 11)."}));
    EXPECT_THAT(null.not_checked, HasSubstr("unwritten"));
    EXPECT_THAT(finding_texts(ended("device")), ElementsAre(HasSubstr("api-error: Host code uses `d_out` on line 12")));
    EXPECT_THAT(finding_texts(ended("copy")), ElementsAre(HasSubstr("cudaMemcpy on line 15 crashes")));
    EXPECT_THAT(finding_texts(ended("fail")),
                ElementsAre("api-error: cudaMemset on line 18 fails with cudaErrorInvalidValue. It needs 129 bytes "
                            "in its destination, `d_out`, which has 128."));
    const Capture endless = ended("loop", 2s);
    EXPECT_THAT(finding_texts(endless), IsEmpty());
    EXPECT_THAT(endless.ending.message, AllOf(HasSubstr("on line 13"), HasSubstr("--timeout")));
    EXPECT_EQ(ended("sleep", 2s).ending.kind, Ending::Kind::Hung);

    EXPECT_EQ(ended("wait").output, "launched\nhost\nkernel\n");
    const Capture hasty = ended("print");
    EXPECT_EQ(hasty.output, "launched\nhost\n");
    EXPECT_THAT(hasty.notes.back().text, HasSubstr("cudaDeviceSynchronize"));

    control.cancel();
    EXPECT_EQ(capture::run_program(*program, {.arguments = {"loop"}, .input = ""}, control).ending.kind,
              Ending::Kind::Interrupted);
}

constexpr std::string_view host_source = R"(#include <cstring>
__managed__ int flag;
__global__ void bump(int* data, int n) { if (threadIdx.x < n) data[threadIdx.x] += 1; }
__global__ void put(int* data, int n) { if (threadIdx.x < n) data[threadIdx.x] = flag = 5; }
int main(int, char** argv) {
    int *managed, *device, *pinned, *heap = new int[64](), result = 0;
    cudaMallocManaged(&managed, 256);
    cudaMalloc(&device, 256);
    cudaMallocHost(&pinned, 256); memset(managed, 0, 256);
    const char how = argv[1][0];
    if (how == 'm' || how == 'q') bump<<<1, 64>>>(managed, 64);
    if (how == 'q') while (cudaStreamQuery(0) == cudaErrorNotReady) {}
    if (how == 'a') { cudaMemset(device, 0, 256); cudaMemcpyAsync(pinned, device, 256, cudaMemcpyDeviceToHost); }
    if (how == 'v' || how == 'r') put<<<1, 1>>>(device, 1);
    if (how == 'r') cudaMemcpy(heap, device, 4, cudaMemcpyDeviceToHost);
    result = managed[3] + pinned[0] + flag;
    if (how == 'h') cudaMemcpy(device, malloc(64), 256, cudaMemcpyHostToDevice);
    if (how == 'f') free(pinned);
    if (how == 's') { cudaMemset(device, 0, 64); bump<<<1, 64>>>(device, 64); cudaMemcpy(heap, device, 256, cudaMemcpyDefault); }
    if (how == 'u') { put<<<1, 1>>>(device, 0); cudaMemcpy(heap, device, 256, cudaMemcpyDeviceToHost); }
    if (how == 'b') { put<<<1, 64>>>(device, 64); cudaMemcpy(heap, device, 64, cudaMemcpyDeviceToHost); }
    return result;
})";

TEST(HostMistakes, AreFoundWhereAGpuWouldSayNothing) {
    Control control;
    const auto program = capture::build_program({.sources = {{"prog.cu", std::string(host_source)}}}, control);
    const auto run = [&](const char* how) {
        return capture::run_program(*program, {.arguments = {how}, .input = ""}, control);
    };
    const auto found = [&](const char* how) { return finding_texts(run(how)); };
    EXPECT_THAT(found("managed"),
                ElementsAre(HasSubstr("reads `managed` on line 16 without waiting for `bump` on line 11")));
    EXPECT_EQ(run("managed").ending.status, 1);
    EXPECT_THAT(found("query"), IsEmpty());
    EXPECT_THAT(found("async"), ElementsAre(HasSubstr("without waiting for cudaMemcpyAsync on line 13")));
    EXPECT_THAT(found("variable"), testing::Contains(HasSubstr("reads `flag` on line 16 without waiting for `put`")));
    EXPECT_THAT(found("room to spare"), IsEmpty());
    EXPECT_THAT(run("room to spare").notes.back().text, HasSubstr("63 of the 64 elements"));
    EXPECT_THAT(run("bytes for elements").notes.back().text, HasSubstr("Only 64 bytes of `data` are copied back"));
    EXPECT_THAT(found("heap"), ElementsAre(HasSubstr("needs 256 bytes in its source, a block from malloc or new")));
    EXPECT_THAT(found("free"), ElementsAre(HasSubstr("gives `pinned` to free() or delete on line 18")));
    EXPECT_THAT(found("short"), ElementsAre(HasSubstr("cudaMemset on line 19 sets only 64 of its 256 bytes")));
    EXPECT_THAT(found("unset"), ElementsAre(HasSubstr("nothing has set any of its 64 elements")));
}

constexpr std::string_view views_source = R"(struct Matrix { int width; double* elements; };
__constant__ int offset;
__global__ void shade(float* image, const float* tint, int rows, int cols) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < cols && y < rows) image[y * cols + x] = tint[x] + offset;
}
__global__ void fill(Matrix m, short** lists, void* raw) {
    int i = threadIdx.x;
    m.elements[i] = lists[i % 2][i / 2] = i;
    float* typed = (float*)raw;
    typed[i] = i;
}
__global__ void chunk(int* part) { part[threadIdx.x] = 1; }
int main() {
    float *d_image, *d_tint, tint[20];
    for (int i = 0; i < 20; ++i) tint[i] = 0.5f * i;
    int seven = 7, *d_all;
    cudaMalloc(&d_image, 10 * 20 * sizeof(float));
    cudaMalloc(&d_tint, sizeof tint);
    cudaMemcpy(d_tint, tint, sizeof tint, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(offset, &seven, 4);
    shade<<<dim3(3, 10 / 4), dim3(8, 4)>>>(d_image, d_tint, 10, 20);
    Matrix m = {4};
    short** lists;
    void* raw;
    cudaMalloc(&m.elements, 64);
    cudaMalloc(&raw, 32);
    cudaMallocManaged(&lists, 16);
    for (int i = 0; i < 2; ++i) cudaMalloc(&lists[i], 8);
    fill<<<1, 8>>>(m, lists, raw);
    cudaMalloc(&d_all, 64);
    for (int i = 0; i < 2; ++i) chunk<<<1, 8>>>(d_all + 8 * i);
    cudaFree(d_image);
})";

std::vector<std::string> buffer_texts(const Job& job) {
    std::vector<std::string> texts;
    texts.reserve(job.buffers.size());
    for (const Buffer& buffer : job.buffers) texts.push_back(buffer.name + ": " + scene::buffer_type_text(buffer));
    return texts;
}

std::shared_ptr<const run::Outcome> shown(const scene::Scene& scene, std::size_t launch = 0) {
    Control control;
    scene::Setup setup = scene.deck.current.state.setup;
    setup.launch = launch;
    return native::make_runner(native::EngineChoice::Auto)->run(std::make_shared<scene::Scene>(scene), setup, control);
}

/// Holds for a fresh run of `views_source`, and for the one that is kept in format 1.
void expect_views(const scene::Scene& scene) {
    const Capture& run = *scene.capture();
    EXPECT_THAT(run.code.at(0).at(0), AllOf(HasSubstr("\"prog.cu\""), testing::Not(HasSubstr("\"/"))));
    ASSERT_EQ(run.launches.size(), 4);
    EXPECT_THAT(buffer_texts(*run.launches[0].job), ElementsAre("image: float[10][20]", "tint: float[20]"));
    EXPECT_THAT(buffer_texts(*run.launches[1].job),
                ElementsAre("m.elements: double[8]", "lists: short*[2]", "raw: float[8]", "lists[0]: short[4]",
                            "lists[1]: short[4]"));
    EXPECT_EQ(run.launches[3].text, "chunk<<<1, 8>>>(d_all + 8)");
    EXPECT_EQ(run.calls[2].what, "80 bytes, host to d_tint");
    EXPECT_EQ(run.calls[2].where.line, 20);
    // The two chunks together write all of theirs.
    EXPECT_THAT(finding_texts(run), ElementsAre(AllOf(HasSubstr("unwritten: No thread reaches 40 of"),
                                                      HasSubstr("gridDim.y is 2, but 10 rows"))));

    const auto outcome = shown(scene);
    EXPECT_EQ(outcome->record.cells.values[0]->cell<float>(23), 8.5F);
    EXPECT_EQ(outcome->verdict.findings.at(0).elements, 40);
    EXPECT_EQ(shown(scene, 3)->record.cells.values[0]->cells<int>(), std::vector(16, 1));
}

TEST(Views, NameTypeAndShapeEachBufferAndSurviveEveryFile) {
    const Scratch folder;
    const scene::Scene scene =
        scene_file::load(folder.write("run.glcap", capture::file_bytes(captured_text(views_source))));
    expect_views(scene);
    expect_views(scene::parse_scene(scene_text(scene, scene.deck), "carried", {}));

    const auto turned = run::reshaped(*scene.capture(), 0, 0, 10, 4);
    EXPECT_EQ(turned->launches[0].job->buffers[0].shape, (Shape{5, 4, 10}));
    EXPECT_THAT(shown(scene::with_capture(scene, turned))->verdict.findings.at(0).message, HasSubstr("image[4][0][0]"));
    EXPECT_THAT([&] { run::reshaped(*scene.capture(), 0, 0, 7, 0); },
                testing::ThrowsMessage<BadInput>(HasSubstr("200 elements")));

    scene::State state;
    state.setup.launch = 2;
    run::show_call(state, *scene.capture(), 2);
    EXPECT_EQ(std::tuple(state.setup.launch, state.view.buffer, state.cursor.time),
              std::tuple(0, "tint", std::optional(Time{})));

    scene::Scene sliders = guess::scene_of_launch(*scene.capture(), 0, {});
    EXPECT_EQ(shown(sliders)->verdict.findings.at(0).elements, 40);
    scene::assign(sliders, sliders.deck.current.state.setup, "rows=12");
    scene::assign(sliders, sliders.deck.current.state.setup, "cols=33");
    const auto larger = shown(sliders);
    EXPECT_EQ(larger->launch_text().call, "shade<<<dim3(5, 3), dim3(8, 4)>>>(image, tint, 12, 33)");
    EXPECT_THAT(sliders.remarks, ElementsAre(HasSubstr("(cols + bx - 1) / bx, rows / by")));
    EXPECT_THAT(larger->verdict.findings, IsEmpty());
    EXPECT_THAT([&] { guess::scene_of_launch(*scene.capture(), 1, {}); },
                testing::ThrowsMessage<Unsupported>(HasSubstr("m is a Matrix")));
    EXPECT_THAT([&] { guess::scene_of_launch(*scene.capture(), 3, {}); },
                testing::ThrowsMessage<Unsupported>(HasSubstr("middle")));
}

TEST(LaunchScene, KeepsARoundingThatOnlyTheSourceShows) {
    const Capture run = captured_text(
        R"(__global__ void k(int* a, int n) { int i = blockIdx.x * 64 + threadIdx.x; if (i < n) a[i] = i; }
int main() { int *a, n = 256; cudaMalloc(&a, n * 4);
    k<<<n / 64, 64>>>(a, n);
    k<<<(n + 63) / 64, 64>>>(a, n); })");
    EXPECT_EQ(guess::scene_of_launch(run, 0, {}).launches[0].grid[0].text, "n / bx");
    EXPECT_EQ(guess::scene_of_launch(run, 1, {}).launches[0].grid[0].text, "(n + bx - 1) / bx");
}

std::filesystem::path format_1() { return source_folder() / "tests/data/capture_format_1.glcap"; }

TEST(CaptureFile, Format1OpensWhole) { expect_views(scene_file::load(format_1())); }

void expect_format_3(const Capture& run) {
    EXPECT_THAT(finding_texts(run), ElementsAre(HasSubstr("stream-race: Host code reads `sums` on line 20")));
    EXPECT_EQ(run.calls.at(run.findings.at(0).call.value()).what, "reads sums");
    const Job& job = *run.launches.at(0).job;
    EXPECT_EQ(std::pair(job.stack_bytes, job.leaves_results), std::pair(u64{2048}, false));
    EXPECT_NE(job.launches[0].registers, 0);
    const auto& calls = run.host->calls;
    const auto poll = std::ranges::find_if(calls, [](const auto& call) { return call.polled.has_value(); });
    ASSERT_NE(poll, calls.end());
    EXPECT_EQ(calls.at(*poll->polled).function, "sum_up");
}

TEST(CaptureFile, Format3OpensWhole) {
    const std::filesystem::path data = source_folder() / "tests/data";
    expect_format_3(capture::read_capture(read_file(data / "capture_format_3.glcap"), "stored"));
    expect_format_3(capture::read_capture(capture::file_bytes(captured_file(data / "capture_format_3.cu")), "fresh"));
}

TEST(CaptureFile, Format4OpensWhole) {
    const std::filesystem::path file = source_folder() / "tests/data/capture_format_4.glcap";
    const Capture run = std::move(*scene_file::read_contents(file).run);
    const auto marks = [&run](std::size_t launch) { return run.launches.at(launch).job->buffers.at(0); };
    EXPECT_EQ(marks(2).contents, marks(1).contents);
    EXPECT_EQ(std::pair(marks(3).contents->cell<int>(3000), marks(4).contents->cell<int>(3000)), std::pair(0, 3000));
    EXPECT_THAT(marks(4).set->runs(), ElementsAre(ByteRun{20, 24}, ByteRun{12000, 12004}));
    EXPECT_THAT(marks(5).set->runs(), ElementsAre(ByteRun{12000, 12004}));
    EXPECT_THAT(marks(5).touched->runs(), ElementsAre(ByteRun{20, 28}, ByteRun{12000, 12004}));
    EXPECT_NE(run.launches.at(5).job->launches[0].cooperative_sms, 0);
    EXPECT_EQ(run.timed_for, "H100 (Hopper)");
    const auto timed = std::ranges::find(run.host->calls, "mark", &model::host::Call::function);
    ASSERT_NE(timed, run.host->calls.end());
    EXPECT_EQ(timed->work.value().blocks, 1);
}

TEST(CaptureFile, Format2GetsItsRacesOnceAndItsJobsKeepTheirDefaults) {
    const Capture old = capture::read_capture(read_file(source_folder() / "tests/data/capture_format_2.glcap"), "old");
    const auto race = testing::StartsWith("stream-race: cudaMemcpyAsync reads `d_v` on line 26");
    EXPECT_THAT(finding_texts(old), testing::Contains(race).Times(1));
    EXPECT_EQ(finding_texts(capture::read_capture(capture::file_bytes(old), "again")), finding_texts(old));
    const Job& job = *old.launches.at(0).job;
    EXPECT_EQ(std::tuple(job.stack_bytes, job.leaves_results, job.launches[0].registers), std::tuple(1024, true, 0));
}

TEST(CaptureFile, AStoredTimeoutLosesItsLabelAndReportsStillHaveOne) {
    Capture run = capture::read_capture(read_file(format_1()), "old");
    run.ending = {capture::Ending::Kind::Hung, 137, "Not judged: It was stopped."};
    const capture::Ending ending = capture::read_capture(capture::file_bytes(run), "again").ending;
    EXPECT_EQ(ending.message, "It was stopped.");
    EXPECT_EQ(ending.labelled_message(), "Not judged: It was stopped.");
    EXPECT_TRUE(ending.is_not_judged());
}

TEST(StoredFinding, TakesNewWordsByItsIdentityAndKeepsItsCause) {
    const capture::ProgramFinding stored = {
        {.launch = 3, .array = "a", .elements = 4, .message = "Old words. Host cause.", .cause = "Host cause."}};
    std::vector<findings::Finding> replayed = {
        {.array = "b", .elements = 4, .message = "Another array."},
        {.array = "a", .elements = 4, .message = "New words. Kernel cause.", .cause = "Kernel cause."}};
    const findings::Finding finding = reworded(stored, replayed);
    EXPECT_EQ(std::pair(finding.launch, finding.message),
              std::pair(std::size_t{3}, std::string("New words. Host cause.")));
    replayed.pop_back();
    EXPECT_EQ(reworded(stored, replayed).message, stored.finding.message);
}

TEST(Unwritten, EachOfManyOutputsIsJudgedAtItsLatestLaunch) {
    const Capture run = captured_text(
        R"(__global__ void k(int* a, int n) { int i = blockIdx.x * 32 + threadIdx.x; if (i < n) a[i] = i; }
int main() { int* a[20];
    for (int*& each : a) cudaMalloc(&each, 400);
    for (int round = 0; round < 2; ++round) for (int* each : a) k<<<3, 32>>>(each, 100); })");
    ASSERT_EQ(run.findings.size(), 20);
    for (std::size_t number = 0; number < run.findings.size(); ++number) {
        const findings::Finding& finding = run.findings[number].finding;
        EXPECT_EQ(std::tuple(finding.kind, finding.launch, finding.elements),
                  std::tuple(FindingKind::Unwritten, 20 + number, 4));
    }
}

TEST(CallText, NamesComeFromCodeAndNotFromCommentsOrStrings) {
    EXPECT_EQ(capture::allocated_name("CHECK(cudaMalloc((void**)&(p->d_a), n)); // cudaMalloc(&b, n)", "cudaMalloc"),
              "p->d_a");
    EXPECT_EQ(capture::allocated_name("cudaMalloc(&a, n); cudaMalloc(&b, n);", "cudaMalloc"), "");
    EXPECT_EQ(capture::allocated_name("cudaMalloc(out, n);", "cudaMalloc"), "");
    EXPECT_EQ(capture::argument_name("cudaMemcpy(f(x, y), /* in */ (void*)&h_a[3], n", "cudaMemcpy", 1), "h_a");
    EXPECT_EQ(capture::argument_name("cudaMemcpy(static_cast<int*>(p), q", "cudaMemcpy", 0), "");
    EXPECT_EQ(capture::argument_name("cudaMemcpy(", "cudaMemcpy", 1), "");
}

TEST(CaptureFile, DamageIsRefused) {
    const std::string good = read_file(format_1());
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        std::string bad = good;
        const std::size_t at = 21 + random() % (good.size() - 21);
        round % 2 == 0 ? bad.resize(at) : static_cast<void>(bad[at] = static_cast<char>(~bad[at]));
        EXPECT_THAT([&] { capture::read_capture(bad, "x.glcap"); },
                    testing::ThrowsMessage<BadInput>(HasSubstr("x.glcap is damaged")))
            << at;
    }
    std::string newer = good;
    newer[17] = 5;
    EXPECT_THAT([&] { capture::read_capture(newer, "x.glcap"); },
                testing::ThrowsMessage<Unsupported>(HasSubstr("format 5")));

    Capture astray = capture::read_capture(good, "x.glcap");
    astray.findings[0].finding.launch = 4;
    EXPECT_THROW(capture::read_capture(capture::file_bytes(astray), "x.glcap"), BadInput);
}

}  // namespace
}  // namespace gridlens::test
