// Lists and pictures as fills, ceil() in a grid, and sliders for compile-time constants.
#include <fmt/format.h>

#include "app/document/document.h"
#include "app/figure_file/carried.h"
#include "app/figure_file/png.h"
#include "app/guess/proposal.h"
#include "app/guess/setup_edit.h"
#include "app/scene/constants.h"
#include "app/scene/draft.h"
#include "app/scene/grid.h"
#include "app/scene_file/image_file.h"
#include "app/scene_file/scene_file.h"
#include "tests/app/command_line.h"

namespace gridlens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Its kernel adds 1 to the first element of `a`, which is of this type, and stores that in `out`.
std::string scene_with_buffer(std::string_view type, std::string_view buffer) {
    return fmt::format(R"(code = '''
__global__ void first(const {}* a, int* out) {{ out[0] = *(const unsigned char*)a + 1; }}
'''
[sliders]
n = {{ value = 6 }}
[buffers]
a = {{ {} }}
out = {{ shape = [1] }}
[[launch]]
kernel = "first"
grid = 1
block = 1
args = ["a", "out"]
)",
                       type, buffer);
}

class OwnData : public testing::Test {
protected:
    std::string write_scene(std::string_view type, std::string_view buffer) {
        return folder.write("scene.toml", scene_with_buffer(type, buffer));
    }
    template <class T>
    static std::vector<T> values_in(const std::string& scene, std::size_t buffer = 0) {
        return Simulation({.name = scene}).outcome()->record.cells.values[buffer]->cells<T>();
    }
    template <class T>
    std::vector<T> filled(std::string_view type, std::string_view buffer) {
        return values_in<T>(write_scene(type, buffer));
    }
    std::string refusal(std::string_view type, std::string_view buffer) {
        return complaint([&] { filled<u8>(type, buffer); });
    }
    std::vector<u8> bytes_of(std::string_view buffer) { return filled<u8>("unsigned char", buffer); }

    /// Red and green, above blue and white.
    std::string write_picture(const std::string& name = "four.png", std::string_view carried = {}) {
        const std::array<u32, 4> pixels = {0xffff0000, 0xff00ff00, 0xff0000ff, 0xffffffff};
        return folder.write(name, figure_file::encode_png(pixels, 2, 2, carried));
    }
    const std::vector<u8> four_pixels = {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255};
    Scratch folder;
};

TEST_F(OwnData, AListFillsABufferInItsType) {
    EXPECT_THAT(filled<int>("int", "shape = [4], fill = [10, 1, 8, -1]"), ElementsAre(10, 1, 8, -1));
    EXPECT_THAT(values_in<int>(folder.path() / "scene.toml", 1), ElementsAre(11));
    EXPECT_THAT(filled<int>("int", "shape = [2, 2], fill = [[1, 2], [3, 4.0]]"), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(filled<int>("int", "shape = [4], fill = [1, 0]"), ElementsAre(1, 0, 1, 0));
    EXPECT_THAT(filled<int>("int", "shape = [2], fill = 7"), ElementsAre(7, 7));
    EXPECT_THAT(filled<int>("int", "shape = ['n'], fill = [1, 2, 3, 4]"), ElementsAre(1, 2, 3, 4, 1, 2));
    EXPECT_THAT(filled<int>("int", "shape = ['n - 4'], fill = [1, 2, 3, 4]"), ElementsAre(1, 2));
    EXPECT_THAT(filled<float>("float2", "shape = [2], fill = [0.5, -2, 3, 1e9]"), ElementsAre(0.5F, -2, 3, 1e9F));
}

TEST_F(OwnData, AListThatDoesNotFitIsRefused) {
    EXPECT_THAT(refusal("int", "shape = [4], fill = [1, 2, 3]"),
                HasSubstr(":7: the fill of a has 3 values, and the buffer holds 4"));
    EXPECT_THAT(refusal("int", "shape = [1], fill = [1, 2]"), HasSubstr("the buffer holds 1"));
    EXPECT_THAT(refusal("int", "shape = [1], fill = [0.5]"), HasSubstr("0.5, which does not fit int"));
    EXPECT_THAT(refusal("int", "shape = [1], fill = [2147483648]"), HasSubstr("does not fit int"));
    EXPECT_THAT(refusal("unsigned char", "shape = [1], fill = [-1]"), HasSubstr("does not fit unsigned char"));
    EXPECT_THAT(refusal("float2", "shape = [1], fill = [1e39, 0]"), HasSubstr("does not fit float2.x"));
    EXPECT_THAT(refusal("float2", "shape = ['n'], fill = [1, 2, 3]"), HasSubstr("each float2 takes 2"));
    EXPECT_THAT(refusal("int", "shape = [3], fill = [[1, 2], [3]]"), HasSubstr("rows of different lengths"));
    EXPECT_THAT(refusal("int", "shape = [1], fill = []"), HasSubstr("needs at least 1"));
    EXPECT_THAT(refusal("int", "shape = [1], fill = ['n']"), HasSubstr("numbers only"));
}

TEST_F(OwnData, AListGrowsWithAGuessedBuffer) {
    const std::string text = with(scene_with_buffer("int", "shape = [1], fill = [5, 6], guessed = true"),
                                  "*(const unsigned char*)a", "a[3]");
    EXPECT_THAT(values_in<int>(folder.write("grows.toml", text), 1), ElementsAre(7));
}

TEST_F(OwnData, ADraftKeepsAndChangesAList) {
    const scene::Scene scene = scene_file::load(write_scene("float2", "shape = ['n'], fill = [0.1, -2]"));
    scene::Draft draft = scene::draft_of(scene);
    EXPECT_THAT(draft.buffers[0].values, ElementsAre("0.1", "-2"));
    scene::set_fill(draft.buffers[0], std::vector<std::string>{"0.5f", "1 << 4", ""});
    EXPECT_THAT(scene::with_draft(scene, draft).text, HasSubstr("fill = [0.5, 16]"));
    draft.buffers[0].values = {"1] }, b = { shape = [1"};
    EXPECT_THAT(complaint([&] { scene::with_draft(scene, draft); }), HasSubstr("numbers only"));
}

TEST_F(OwnData, APictureFillsABufferRowByRow) {
    write_picture();
    EXPECT_EQ(bytes_of("shape = [2, 2, 3], fill = 'four.png'"), four_pixels);
    EXPECT_EQ(filled<u8>("uchar3", "shape = [2, 2], fill = 'four.png'"), four_pixels);
    EXPECT_THAT(filled<int>("int", "shape = [2, 2], fill = 'four.png'"), ElementsAre(76, 150, 29, 255));
    EXPECT_THAT(bytes_of("shape = [1, 1, 4], fill = 'four.png'"), ElementsAre(128, 128, 128, 255));
    EXPECT_THAT(bytes_of("shape = [2, 4], fill = 'four.png'"), ElementsAre(76, 76, 150, 150, 29, 29, 255, 255));
    const std::array<u32, 2> half_clear = {0xff0000ff, 0};
    folder.write("clear.png", figure_file::encode_png(half_clear, 2, 1, {}));
    EXPECT_THAT(bytes_of("shape = [1, 2, 3], fill = 'clear.png'"), ElementsAre(0, 0, 255, 255, 255, 255));
    EXPECT_THAT(bytes_of("shape = [1, 1, 4], fill = 'clear.png'"), ElementsAre(0, 0, 255, 128));
}

TEST_F(OwnData, AJpegIsTurnedUprightAndLosesItsMetadata) {
    // It stores 32 by 16 pixels, black on the left and white on the right, to be turned a quarter clockwise.
    const std::string file = read_file(source_folder() / "tests/data/turned.jpg");
    ASSERT_THAT(file, HasSubstr("SECRET"));
    const auto image = scene_file::decode_image(file, "turned.jpg");
    EXPECT_EQ(image->pixels().width, 16);
    EXPECT_THAT(image->scaled(1, 2).rgba, ElementsAre(0, 0, 0, 255, 255, 255, 255, 255));
    EXPECT_THAT(image->file(), Not(HasSubstr("SECRET")));
    EXPECT_EQ(scene_file::decode_image(image->file(), "again")->pixels(), image->pixels());
    for (std::size_t size = 0; size < file.size() - 2; ++size)
        EXPECT_THROW(scene_file::decode_image(file.substr(0, size), "cut"), BadInput) << size;
}

TEST_F(OwnData, ABadPictureIsRefusedByName) {
    const std::string png = read_file(write_picture());
    const auto of_file = [&](std::string_view bytes) {
        folder.write("bad.png", bytes);
        return refusal("int", "shape = [2, 2], fill = 'bad.png'");
    };
    EXPECT_THAT(refusal("int", "shape = [2, 2], fill = 'gone.png'"),
                testing::AllOf(HasSubstr(":7: "), HasSubstr("gone.png")));
    EXPECT_THAT(refusal("int", "shape = [4], fill = 'four.png'"), HasSubstr("a is int[4], and a picture needs"));
    EXPECT_THAT(refusal("int", "shape = [2, 2, 2], fill = 'four.png'"), HasSubstr("a picture needs"));
    EXPECT_THAT(of_file("GIF89a"), HasSubstr("bad.png is neither a PNG nor a JPEG"));
    EXPECT_THAT(of_file(png.substr(0, png.size() - 20)), HasSubstr("bad.png is damaged or cut short"));
    EXPECT_THAT(of_file(with(png, "IDAT\x08", "IDAT\x09")), HasSubstr("bad.png is damaged"));
    std::string huge = read_file(source_folder() / "tests/data/turned.jpg");
    huge.replace(huge.find("\xff\xc0") + 5, 4, "\xf0\xf0\xf0\xf0");
    EXPECT_THAT([&] { scene_file::decode_image(huge, "huge.jpg"); },
                testing::ThrowsMessage<Unsupported>(HasSubstr("huge.jpg has 61,680 × 61,680 pixels")));
}

TEST_F(OwnData, SavingCarriesAPictureOnlyWhereItsFileIsNotFound) {
    std::filesystem::create_directory(folder.path() / "private");
    write_picture("private/four.png", "a scene of its own");
    const std::string path = write_scene("unsigned char", "shape = [2, 2, 3], fill = 'private/four.png'");
    document::Document document(scene_file::load(path), path);
    document.save(folder.path() / "beside.toml");
    EXPECT_THAT(read_file(folder.path() / "beside.toml"), Not(HasSubstr("[pictures]")));
    const Scratch other;
    const std::string moved = other.path() / "moved.toml";
    document.save(moved);
    EXPECT_THAT(read_file(moved), Not(HasSubstr("private")));
    EXPECT_EQ(values_in<u8>(moved), four_pixels);

    document::Document again(scene_file::load(moved), moved);
    EXPECT_THAT(again.scene()->buffers[0].image->image->file(), Not(HasSubstr("gridlens-scene")));
    scene::Draft draft = scene::draft_of(*again.scene());
    draft.title = "Edited";
    again.revise(scene::with_draft(*again.scene(), draft));
    again.save(moved);
    EXPECT_EQ(values_in<u8>(moved), four_pixels);
    scene::set_fill(draft.buffers[0], Fill::Ones);
    again.revise(scene::with_draft(*again.scene(), draft));
    again.save(moved);
    EXPECT_THAT(read_file(moved), Not(HasSubstr("[pictures]")));
}

TEST_F(OwnData, APictureFollowsItsFileAndOutlivesIt) {
    const std::string picture = write_picture(), path = write_scene("int", "shape = [2, 2], fill = 'four.png'");
    document::Document document(scene_file::load(path), path);
    const auto width = [&] { return document.scene()->buffers[0].image->image->pixels().width; };
    folder.write("four.png", "half written");
    EXPECT_THROW(document.reload_images(), BadInput);
    EXPECT_EQ(width(), 2);
    folder.write("four.png", figure_file::encode_png(std::array{0xff000000U}, 1, 1, {}));
    document.reload_images();
    EXPECT_EQ(width(), 1);
    const document::UnsavedWork work = document.unsaved_work();
    std::filesystem::remove(picture);
    document.reload_images();
    document.restore(work);
    document.save(path);
    EXPECT_THAT(values_in<int>(path), ElementsAre(0, 0, 0, 0));
}

TEST_F(OwnData, AFigureCarriesNoMoreOfAPictureThanItNeeds) {
    const std::string picture = write_picture(), figure = folder.path() / "figure.svg";
    const std::string path = write_scene("unsigned char", "shape = [1, 1, 3], fill = '" + picture + "'");
    EXPECT_THAT(run_gridlens({"figure", path, "-o", figure}).out,
                HasSubstr("nothing, because redrawing would take the picture four.png"));
    EXPECT_THAT(run_gridlens({"figure", path, "-o", picture}).err, HasSubstr("is an input"));
    EXPECT_THAT(run_gridlens({"figure", path, "-o", figure, "--carry", "state"}).out, HasSubstr("four.png at 1 × 1"));
    const scene::Scene carried = scene_file::load(figure);
    EXPECT_THAT(carried.text, Not(HasSubstr(folder.path().string())));
    EXPECT_THAT(carried.buffers[0].image->image->pixels().rgba, ElementsAre(128, 128, 128, 255));
    EXPECT_THAT(run_gridlens({"figure", path, "-o", figure, "--carry", "all"}).out, HasSubstr("four.png at 2 × 2"));
    std::filesystem::remove(picture);
    EXPECT_THAT(values_in<u8>(figure), ElementsAre(128, 128, 128));
}

TEST(Image, ALevelScalesAsTheWholePictureDoes) {
    scene::Pixels noise = {301, 259, std::vector<u8>(std::size_t{301} * 259 * 4)};
    for (std::size_t at = 0; at < noise.rgba.size(); ++at) noise.rgba[at] = static_cast<u8>(mix(at));
    const scene::Image whole(noise), level(whole.level_for(100, 90));
    EXPECT_EQ(whole.scaled(301, 259), noise);
    EXPECT_EQ(level.pixels().width, 151);
    EXPECT_EQ(level.scaled(100, 90), whole.scaled(100, 90));
    EXPECT_EQ(level.scaled(7, 50), whole.scaled(7, 50));
}

scene::Scene scene_with_grid(std::string_view grid) {
    return scene::parse_scene(fmt::format("code = ''\nsliders = {{ n = {{ value = 1000 }} }}\n"
                                          "launch = [{{ kernel = 'k', grid = '{}', block = 256 }}]",
                                          grid),
                              "grid.toml");
}

std::string grid_sum(const scene::Scene& scene, scene::GridMode mode, i64 n = 1000) {
    return scene.launch_list->grid_arithmetic(scene, {.values = {{"n", n}}, .grid = mode}).at(0);
}

TEST(CeilInAGrid, RoundsUpAndCanBeRoundedDown) {
    using enum scene::GridMode;
    for (const char* grid : {"ceil(n / 256.0)", "(int)ceil((float)n / 256)", "ceilf(n / 256.0f)", "ceil(n * 1.0 / 256)",
                             "(unsigned)std::ceil(double(n) / 256)", "int(ceil(n / (double)256))"}) {
        const scene::Scene scene = scene_with_grid(grid);
        EXPECT_EQ(scene::written_rounding(scene.launches[0]), Up) << grid;
        EXPECT_THAT(grid_sum(scene, Up), testing::EndsWith(") = 4")) << grid;
        EXPECT_EQ(grid_sum(scene, Down), "1000 / 256 = 3") << grid;
    }
    EXPECT_EQ(grid_sum(scene_with_grid("ceil((n - 2) / 256.0)"), Down), "(1000 - 2) / 256 = 3");
    EXPECT_FALSE(scene::can_round(scene_with_grid("ceil(n / 512.0)").launches[0]));
    EXPECT_FALSE(scene::can_round(scene_with_grid("ceil(n / 2.0 / 256)").launches[0]));
}

TEST(CeilInAGrid, KeepsTheMistakesOfC) {
    using enum scene::GridMode;
    for (const char* grid : {"ceil(n / 256)", "ceilf(n / 256)", "floor(n / 256.0)", "(int)(n / 256.0)"}) {
        const scene::Scene scene = scene_with_grid(grid);
        EXPECT_EQ(scene::written_rounding(scene.launches[0]), Down) << grid;
        EXPECT_THAT(grid_sum(scene, AsWritten), testing::EndsWith(") = 3")) << grid;
        EXPECT_EQ(grid_sum(scene, Up), "(1000 + 256 - 1) / 256 = 4") << grid;
    }
    EXPECT_EQ(grid_sum(scene_with_grid("ceil(n / 256.0f)"), Up, 16777217), "ceil(16777217 / 256.0f) = 65536");
    EXPECT_EQ(grid_sum(scene_with_grid("ceil(n / 256.0)"), Up, 16777217), "ceil(16777217 / 256.0) = 65537");
    for (const char* grid : {"n / 250.0", "ceil(n / 256.0) / 3", "ceil(n / 0.0)"})
        EXPECT_THAT(grid_sum(scene_with_grid(grid), AsWritten), HasSubstr("has no value")) << grid;
}

TEST(Constants, ReplaceOnlyDefinitions) {
    const auto at_8 = [](std::string_view code) { return scene::with_constants(code, {{"T", 8}}); };
    EXPECT_EQ(at_8("#define T (4 * 4)  // side\n#define U T"), "#define T 8  // side\n#define U T");
    EXPECT_EQ(at_8("constexpr int S = f(1, 2), T = S +\n 1, U = 3;"), "constexpr int S = f(1, 2), T = 8\n, U = 3;");
    EXPECT_EQ(at_8("enum Size : int { T = 16 };"), "enum Size : int { T = 8 };");
    for (const char* kept : {"#define T(x) 4", "// #define T 4", "void f(const int T = 2) { int T = 3; s.T = 4; }"})
        EXPECT_EQ(at_8(kept), kept);
}

TEST_F(OwnData, AConstantsSliderCompilesTheCodeAgain) {
    const auto write = [&](std::string_view head, std::string_view kernel) {
        return folder.write("tile.toml", fmt::format(R"(code = '''
{}
__global__ void size(int* out) {{ __shared__ int tile[TILE]; out[0] = sizeof tile; }}
'''
sliders = {{ TILE = {{ value = 8, constant = true }} }}
buffers = {{ out = {{ shape = [1] }} }}
launch = [{{ kernel = "{}", grid = 1, block = 1, args = ["out"] }}]
)",
                                                     head, kernel));
    };
    folder.write("tile.h", "#define TILE 16\n");
    for (const auto& [head, kernel] : {std::pair("#define TILE 16", "size"),
                                       {"const int TILE = 16;", "size"},
                                       {"", "size"},
                                       {"template <int TILE>", "size<TILE>"}}) {
        Simulation run({.name = write(head, kernel)});
        for (const int tile : {8, 3}) {
            run.state.setup.values["TILE"] = tile;
            const auto outcome = run.outcome();
            EXPECT_EQ(outcome->record.cells.values[0]->cell<int>(0), 4 * tile) << head;
            EXPECT_THAT(outcome->listing.lines[0].text, Not(HasSubstr("16")));
        }
    }
    EXPECT_THAT(complaint([&] { values_in<int>(write("#include \"tile.h\"", "size")); }),
                HasSubstr("A header defines TILE"));
}

TEST_F(OwnData, AnEditKeepsALaunchThatUsesAConstantOrAList) {
    use_build_cache();
    const scene::Scene scene = scene::parse_scene(R"(code = '''
template <int TILE> __global__ void size(int* out) { out[threadIdx.x] += TILE; }
'''
sliders = { TILE = { value = 8, constant = true } }
buffers = { out = { shape = [1], fill = [0.5] } }
launch = [{ kernel = "size<TILE / 2>", grid = 1, block = 1, args = ["out"] }]
state = { set = { TILE = 4 } }
)",
                                                  "tile.toml");
    Control control;
    const run::Compiler& compiler = native::tools().compiler;
    EXPECT_FALSE(guess::refit(scene, compiler, control));
    EXPECT_FALSE(
        guess::problem_in(scene::draft_of(scene), scene, guess::compile_kernels(scene, compiler, control).program));
}

}  // namespace
}  // namespace gridlens::test
