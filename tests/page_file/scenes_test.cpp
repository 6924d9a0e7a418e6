// A page runs its scenes as the desktop does, with no compiler, and holds only what its author chose.
#include "app/course/exercise.h"
#include "app/page_file/least_pictures.h"
#include "app/page_file/pack.h"
#include "app/run/gpus.h"
#include "app/run/lessons.h"
#include "tests/page_file/written_page.h"

namespace gridlens::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::shared_ptr<const run::Outcome> desktop_run(const std::string& name, const Arguments& assignments = {}) {
    Simulation simulation({.name = name});
    for (const std::string& assignment : assignments)
        scene::assign(*simulation.scene, simulation.state.setup, assignment);
    return simulation.outcome();
}

/// The tools of a computer without nvcc, so that the test does not wait for a release build of every lesson.
TEST(Course, EveryStepRunsFromTheBundle) {
    std::vector<scene::Scene> lessons;
    std::ranges::transform(run::lessons(), std::back_inserter(lessons), run::lesson_scene);
    Control control;
    const page_file::Packed packed = page_file::pack(lessons, {}, run::core_tools(), control);
    EXPECT_EQ(control.progress(), 1);
    EXPECT_THAT(packed.manifest,
                testing::AllOf(HasSubstr("no solutions"), HasSubstr("no nvcc"), Not(HasSubstr("Warning"))));
    const page::Bundle bundle = page::read_bundle(page::bundle_bytes(packed.bundle));
    const page::BundleTools tools(bundle);
    ASSERT_EQ(bundle.entries.size(), lessons.size());
    for (std::size_t at = 0; at < lessons.size(); ++at) {
        SCOPED_TRACE(lessons[at].name);
        const auto carried = std::make_shared<const scene::Scene>(page::scene_of(bundle.entries[at]));
        const auto lesson = std::make_shared<const scene::Scene>(lessons[at]);
        EXPECT_EQ(std::tie(carried->name, carried->title, carried->topic, carried->summary, carried->code),
                  std::tie(lesson->name, lesson->title, lesson->topic, lesson->summary, lesson->code));
        scene::Deck deck = lesson->deck;
        for (scene::Slide& pin : deck.pins) {
            if (auto& exercise = pin.teaching.exercise) exercise->solution = exercise->working = "";
        }
        EXPECT_TRUE(carried->deck == deck);
        run::Runner in_page(tools.tools()), on_desktop(run::core_tools());
        for (const scene::Slide& pin : deck.pins) {
            const run::Outcome plan = in_page.plan(carried, pin.state.setup, control);
            const run::Outcome wanted = on_desktop.plan(lesson, pin.state.setup, control);
            const ptx::Module &module = plan.job().program->module, &whole = wanted.job().program->module;
            EXPECT_TRUE(module.functions == whole.functions && module.variables == whole.variables);
            EXPECT_EQ(module.sections.at(".debug_info").symbols, whole.sections.at(".debug_info").symbols);
            EXPECT_EQ(plan.job().launches[0].registers, wanted.job().launches[0].registers);
        }
        const scene::Setup& first = deck.pins.at(0).state.setup;
        expect_same_run(*in_page.run(carried, first, control), *on_desktop.run(lesson, first, control));
    }
    for (const auto& [key, compiled] : bundle.compiled) EXPECT_THAT(compiled.text, Not(HasSubstr("/targets/")));
}

TEST_F(Pages, SolutionsGoInOnlyWhenAskedFor) {
    const std::string lesson = source_folder() / "tests/data/lesson.toml";
    const auto solved_run = [&](const WrittenPage& page) {
        const scene::Slide step = desktop_run(lesson)->scene->deck.pins.back();
        Control control;
        return run::Runner(page.tools.tools())
            .run(course::solved(*page.scene(), *step.teaching.exercise), step.state.setup, control);
    };
    {
        const WrittenPage page = page_of({lesson, "--carry", "all"});
        EXPECT_THAT(said, HasSubstr("It has no solutions for its 1 exercise."));
        EXPECT_THAT(said, HasSubstr("the answers to 1 question"));
        for (const char* secret : {"if (i < n) c[i]", "must do nothing", "for the tests of"})
            EXPECT_THAT(page.everything(), Not(HasSubstr(secret)));
        EXPECT_THROW(solved_run(page), Unsupported);
        expect_same_run(*page.run({"check=off", "n=70"}), *desktop_run(lesson, {"check=off", "n=70"}));
    }
    const WrittenPage page = page_of({lesson, "--solutions"});
    EXPECT_THAT(said, HasSubstr("It has the solutions of 1 exercise."));
    EXPECT_THAT(page.everything(), HasSubstr("must do nothing"));
    EXPECT_TRUE(solved_run(page)->verdict.findings.empty());

    scene::Scene solved = *desktop_run(lesson)->scene;
    solved.code = solved.deck.pins.back().teaching.exercise->solution;
    Control control;
    EXPECT_THAT(complaint([&] { page_file::pack({&solved, 1}, {}, native::tools(), control); }),
                HasSubstr("is the solution of its exercise"));
}

constexpr std::string_view private_code = R"(// By Ann: marking_notes

#include "inc/util.cuh"
#ifdef SOLUTION
// solution_comment
__device__ int solution_helper(int v) { return v; }
#endif
__global__ void model_answer(int* out) { int answer_local = 31337; out[0] = answer_local; }

// Doubles each value.
__global__ void scale(int* data, int n) {
    int i = threadIdx.x;  // one thread each

    // The check comes first.
    assert(n > 0);
#ifdef SOLUTION
    if (i >= n) return;  // solution_line
    // solution_remark
#endif
    atomicAdd(&data[i], twice(data[i]));
}
int main() { const char* password = "host_secret"; }
)";
constexpr std::string_view private_scene = R"(# toml_comment
title = "Scale"
source = "source.cu"
[sliders]
n = { value = 8, min = 0, max = 64 }
[buffers]
data = { shape = [8], fill = "index" }
[[launch]]
kernel = "scale"
grid = [1]
block = ["n"]
args = ["data", "n"]
)";

TEST_F(Pages, HoldsOnlyTheCodeThatTheKernelsNeedAndNoPath) {
    create_directories(folder.path() / "exam folder/inc");
    folder.write("exam folder/source.cu", private_code);
    folder.write("exam folder/inc/util.cuh",
                 "__device__ int twice(int v) { assert(v < 99); return 2 * v; }\n__device__ int header_secret() { "
                 "return 1; }\n");
    const std::string scene = folder.write("exam folder/secret_name.toml", private_scene);
    const Arguments paths = {folder.path(), "exam folder", "secret_name", "/targets/", "/tmp/", "toml_comment"};
    const Arguments secrets = {"marking_notes", "solution_",   "model_answer",
                               "answer_local",  "host_secret", "header_secret"};
    {
        const WrittenPage page = page_of({scene});
        EXPECT_THAT(
            said, HasSubstr("the code that the kernels need, with its comments, and parts of the header inc/util.cuh"));
        const std::string everything = page.everything();
        for (const Arguments& list : {paths, secrets}) {
            for (const std::string& text : list) EXPECT_EQ(everything.find(text), std::string::npos) << text;
        }
        for (const char* comment : {"// Doubles each value.", "// one thread each", "// The check comes first."})
            EXPECT_THAT(page.scene()->code, HasSubstr(comment));
        const auto ran = page.run({"n=9"}), wanted = desktop_run(scene, {"n=9"});
        EXPECT_FALSE(ran->verdict.findings.empty());
        expect_same_run(*ran, *wanted);
        for (const model::GpuModel& gpu : run::gpu_presets()) {
            const scene::View view = {.kind = scene::ViewKind::Occupancy, .hardware = {gpu.id}};
            EXPECT_EQ(facts_of(ran, view), facts_of(wanted, view)) << gpu.id;
        }
        EXPECT_EQ(facts_of(ran, {.kind = scene::ViewKind::Warps}), facts_of(wanted, {.kind = scene::ViewKind::Warps}));
    }
    const std::string everything = page_of({scene, "--carry", "all"}).everything();
    EXPECT_THAT(said, HasSubstr("all of the code, with the header inc/util.cuh"));
    for (const std::string& text : paths) EXPECT_EQ(everything.find(text), std::string::npos) << text;
    for (const std::string& text : secrets) EXPECT_NE(everything.find(text), std::string::npos) << text;
}

std::string one_kernel_scene(const std::string& title, const std::string& code, const std::string& rest = {}) {
    return "title = '" + title + "'\ncode = '''\n" + code + "'''\n" + rest + R"(
[buffers]
a = { shape = [1] }
[[launch]]
kernel = "k"
grid = [1]
block = [1]
args = ["a"]
)";
}

int result_of(const run::Outcome& outcome) { return outcome.record.cells.values[0]->cell<int>(0); }

TEST_F(Pages, HeadersAreKeptApartAndThoseOutsideNeedAChoice) {
    const std::string kernel = "__global__ void k(int* a) { a[0] = VALUE; }\n";
    Arguments scenes;
    for (const std::string value : {"1", "2"}) {
        create_directory(folder.path() / value);
        folder.write(value + "/v.h", "#define VALUE " + value + '\n');
        scenes.push_back(folder.write(value + "/a.toml", one_kernel_scene("同じ", "#include \"v.h\"\n" + kernel)));
    }
    const WrittenPage both = page_of(scenes);
    EXPECT_EQ(std::pair(result_of(*both.run({}, 0)), result_of(*both.run({}, 1))), std::pair(1, 2));
    EXPECT_EQ(both.bundle.entries[1].id, "scene-2");

    const std::string outside = folder.write("1/b.toml", one_kernel_scene("B", "#include \"../2/v.h\"\n" + kernel));
    EXPECT_THAT(write({outside}).err, HasSubstr("--carry all"));
    EXPECT_EQ(result_of(*page_of({outside, "--carry", "all"}).run()), 2);
    EXPECT_THAT(said, HasSubstr("headers outside"));
    const std::string include = "#include \"" + (folder.path() / "2/v.h").string() + "\"\n";
    EXPECT_THAT(write({folder.write("1/c.toml", one_kernel_scene("C", include + kernel)), "--carry", "all"}).err,
                HasSubstr("holds no path of this computer"));
}

TEST_F(Pages, EveryCombinationRunsOrShowsItsError) {
    const std::string scene = folder.write("a.toml", one_kernel_scene("Tiles", R"(#define TILE 2
static_assert(TILE != 3 || sizeof("hidden_line") == 0, "no threes");
__global__ void k(int* a) {
#if broken
    a[0] = missing_name;
#else
    a[0] = TILE;
#endif
}
)",
                                                                      R"([sliders]
TILE = { value = 2, constant = true }
[switches]
broken = { value = false }
[[pin]]
set = { TILE = 7 }
)"));
    const Answer refused = write({scene});
    EXPECT_EQ(refused.status, 3);
    EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("2,048 combinations"), HasSubstr("1,024 of TILE × 2 of broken"),
                                            HasSubstr("at most 128"), HasSubstr("--range TILE=A..B")));
    EXPECT_FALSE(exists(file));

    const WrittenPage page = page_of({scene, "--range", "TILE=3..4"});
    EXPECT_THAT(said, HasSubstr("6 compiled combinations (4 with nvcc's error in place of a run)"));
    EXPECT_EQ(std::pair(page.scene()->sliders[0].min, page.scene()->sliders[0].max), (std::pair<i64, i64>(3, 4)));
    EXPECT_EQ(result_of(*page.run({"TILE=4"})), 4);
    EXPECT_EQ(result_of(*page.run({"TILE=7"})), 7);
    EXPECT_THROW(page.run({"TILE=5"}), Unsupported);
    EXPECT_THAT(complaint([&] { page.run({"TILE=3"}); }), HasSubstr("no threes"));
    EXPECT_THAT(complaint([&] { page.run({"TILE=4", "broken=on"}); }),
                testing::AllOf(HasSubstr("the code in tiles(5): error"), HasSubstr("a[0] = missing_name;")));
    EXPECT_THAT(page.scene()->code, HasSubstr("a[0] = missing_name;"));
    for (const std::string& text : Arguments{folder.path(), "hidden_line"})
        EXPECT_EQ(page.everything().find(text), std::string::npos) << text;

    const Answer never =
        write({scene, "--range", "TILE=3..3", folder.write("b.toml", one_kernel_scene("B", "oops\n"))});
    EXPECT_EQ(never.status, 2);
    EXPECT_THAT(never.err, HasSubstr("b.toml"));
}

TEST_F(Pages, ATemplateFollowsItsSlider) {
    const std::string text =
        one_kernel_scene("T", "template <int N>\n__global__ void k(int* a) { a[0] = N; }\nint unused;\n",
                         "[sliders]\nN = { value = 1, min = 1, max = 2, constant = true }\n");
    const WrittenPage page = page_of({folder.write("a.toml", with(text, "\"k\"", "\"k<N * 2>\""))});
    EXPECT_EQ(result_of(*page.run({"N=2"})), 4);
    EXPECT_EQ(page.scene()->code, "template <int N>\n__global__ void k(int* a) { a[0] = N; }\n");
}

TEST_F(Pages, APictureFillsItsBufferAsOnTheDesktop) {
    const std::string scene = source_folder() / "docs/examples/photograph.toml";
    const WrittenPage page = page_of({scene});
    EXPECT_THAT(said, HasSubstr("the picture balloons.jpg at "));
    for (const Arguments& size : {Arguments{"rows=9", "cols=31"}, Arguments{}})
        expect_same_run(*page.run(size), *desktop_run(scene, size));
}

TEST_F(Pages, TheExportWarnsOfAStepThatThePageWillRefuse) {
    const std::string text = read_file(source_folder() / "tests/data/lesson.toml");
    page_of({folder.write("a.toml", with(text, "n = 70, check = false", "n = 20000000"))});
    EXPECT_THAT(said,
                HasSubstr("Warning: step 2 of \"Doubling a vector\" will show an error in place of a picture: a would "
                          "have 20,000,000 elements, and a page's limit is 16,777,216"));
    EXPECT_THAT(said, Not(HasSubstr("step 1")));
}

TEST(PagePictures, HaveOnlyThePixelsThatTheSlidersCanUse) {
    const auto image = std::make_shared<scene::Image>(scene::Pixels{2048, 1024, std::vector<u8>(8 << 20)});
    const auto kept = [&](const std::string& shape, const std::string& slider) {
        const std::string text = one_kernel_scene("P", "\n", "[sliders]\nn = { " + slider + " }\n");
        scene::Scene scene = scene::parse_scene(with(text, "shape = [1]", "shape = " + shape), "p");
        scene.buffers[0].image = {"folder/p.png", {}, image};
        return page_file::keep_least_pictures(scene);
    };
    EXPECT_EQ(kept("[10, 30]", "value = 1"), "the picture p.png at 30 × 10 pixels");
    EXPECT_EQ(kept("['n', 'n']", "value = 8, max = 100"), "the picture p.png at 256 × 128 pixels");
    EXPECT_EQ(kept("['n', 'n']", "value = 8, max = 4096"), "the picture p.png at 512 × 256 pixels");
    EXPECT_EQ(kept("['n', 'n']", "value = 500, max = 4096"), "the picture p.png at 1024 × 512 pixels");
}

TEST(PageProgress, CountsTheCompilesAndCanBeCancelled) {
    const scene::Scene lesson = run::lesson_scene(*run::find_lesson("matrix-add"));
    Control control;
    std::vector<std::size_t> counts;
    const auto note = [&](std::string_view /*stage*/, std::size_t done, std::size_t /*total*/) {
        counts.push_back(done);
    };
    page_file::pack({&lesson, 1}, {}, run::core_tools(), control, note);
    EXPECT_EQ(counts.size(), (std::size_t{1} << lesson.switches.size()) + 1);
    EXPECT_EQ(counts.back(), counts.size() - 1);
    control.cancel();
    EXPECT_THROW(page_file::pack({&lesson, 1}, {}, run::core_tools(), control), Cancelled);
}

}  // namespace
}  // namespace gridlens::test
