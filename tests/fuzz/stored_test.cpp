// Files as earlier releases wrote them: whole, cut short, damaged, and with a later format's number.
#include <fstream>
#include <sstream>

#include "app/cli/cli.h"
#include "app/document/recovery.h"
#include "app/figure_file/carried.h"
#include "app/figure_file/png.h"
#include "app/scene/hex.h"
#include "app/scene_file/scene_file.h"
#include "gpu/capture/format/file.h"
#include "gpu/model/host_program.h"
#include "tests/app/scenes.h"

namespace gridlens::test::stored {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array checksummed = {"capture_format_1.glcap", "capture_format_2.glcap",   "capture_format_3.glcap",
                                    "capture_format_4.glcap", "stored/varied.glcap",      "stored/figure.png",
                                    "stored/figure.svg",      "stored/capture_figure.png"};

fs::path sample(const std::string& name) { return source_folder() / "tests/data" / name; }

/// The exit status, and what it says on stderr.
std::pair<int, std::string> inspect(const fs::path& file) {
    std::ostringstream out, err;
    const int status = cli::run({"inspect", file.string(), "--engine", "cpu"}, {}, out, err);
    return {status, err.str()};
}

/// What the scene of class_format_1.toml holds is asserted in tests/app.
void expect_class(const scene::Scene& scene, const scene::Scene& original) {
    EXPECT_EQ(std::tie(scene.title, scene.code, scene.headers, scene.deck.presented),
              std::tie(original.title, original.code, original.headers, original.deck.presented));
    EXPECT_TRUE(initial_state(scene) == initial_state(original));
    ASSERT_GE(scene.deck.pins.size(), 2);
    EXPECT_TRUE(scene.deck.pins[0] == original.deck.pins[0] && scene.deck.pins[1] == original.deck.pins[1]);
}

void expect_varied(const fs::path& file) {
    Simulation run({.name = file.string(), .launch = 0});
    const capture::Capture& capture = *run.scene->capture();
    EXPECT_EQ(capture.files.at(0).text, read_file(sample("stored/varied.cu")));
    std::vector<std::string> launches, findings;
    for (const capture::CapturedLaunch& launch : capture.launches) launches.push_back(launch.text);
    for (const auto& found : capture.findings) findings.emplace_back(findings::name_of(found.finding.kind));
    EXPECT_THAT(launches, ElementsAre("mix<<<dim3(2, 1), dim3(4, 2)>>>(cells, grid, 3)", "count<<<2, 4, 16>>>(v, 6)",
                                      "count<<<1, 2048>>>(v, 6)"));
    EXPECT_THAT(findings, ElementsAre("out-of-bounds", "write-race", "write-race", "invalid-launch", "api-error"));
    EXPECT_EQ(capture.host->calls.size(), 14);
    // Thread 0 sets cells[0].x to twice 1 + tile[0][1] + tile[1][2].
    EXPECT_EQ(run.outcome()->record.cells.values.at(0)->cell<float>(0), 16);
}

TEST(Stored, FiguresOpenWhole) {
    const scene::Scene original = scene_file::load(sample("class_format_1.toml"));
    for (const char* name : {"stored/figure.png", "stored/figure.svg"}) {
        Simulation run({.name = sample(name).string()});
        expect_class(*run.scene, original);
        EXPECT_TRUE(run.scene->from_figure && run.scene->deck.current == original.deck.pins[1]) << name;
        EXPECT_EQ(run.outcome()->summary().threads.out_of_bounds, 28);
    }
}

TEST(Stored, CarriedPicturesOpenWhole) {
    // The scene carries a JPEG file, and the figure only the pixels that its buffer holds.
    for (const char* name : {"stored/scene_with_picture.toml", "stored/figure_with_picture.png"}) {
        Simulation run({.name = sample(name).string()});
        EXPECT_EQ(run.state.view.colouring, scene::Colouring::Value) << name;
        EXPECT_THAT(run.outcome()->record.cells.values.at(2)->cells<int>(), ElementsAre(30, 3, 279, 252)) << name;
    }
}

TEST(Stored, ACaptureOpensWholeByItselfAndFromAFigure) {
    expect_varied(sample("stored/varied.glcap"));
    expect_varied(sample("stored/capture_figure.png"));
    EXPECT_EQ(scene_file::load(sample("stored/capture_figure.png")).deck.current.state.setup.launch, 1);
}

TEST(Stored, WorkLeftByACrashIsFound) {
    const Scratch state;
    fs::copy(sample("stored/unsaved"), state.path());
    const std::vector<fs::path> left = document::Recovery(state.path()).abandoned();
    ASSERT_EQ(left.size(), 1);
    const scene::Scene scene = scene_file::load(left[0]);
    expect_class(scene, scene_file::load(sample("class_format_1.toml")));
    EXPECT_EQ(scene.deck.pins.back().caption, "Not saved");
    EXPECT_EQ(scene.deck.current.state.setup.hand_grid.x, 5);
}

TEST(Stored, APdfIsSaidToCarryNoScene) {
    EXPECT_THAT(inspect(sample("stored/figure.pdf")), testing::Pair(2, HasSubstr("PDF, which carries no scene")));
}

TEST(Stored, ALaterFormatIsRefusedByItsNumber) {
    const Scratch folder;
    const std::string text = with(read_file(sample("class_format_1.toml")), "format = 1", "format = 7\nnew_key = 1");
    std::string capture = read_file(sample("stored/varied.glcap"));
    capture[17] = 7;
    const std::array<u32, 1> pixel = {0};
    const std::map<std::string, std::string> files = {
        {"a.toml", text},
        {"a.png", figure_file::encode_png(pixel, 1, 1, text)},
        {"a.svg", "<svg>" + figure_file::scene_element(text) + "</svg>"},
        {"a.glcap", capture},
        {"b.toml", "format = 1\ncode = ''\ncapture = '''" + scene::hex_lines(capture) + "'''\n"}};
    for (const auto& [name, bytes] : files) {
        EXPECT_THAT(inspect(folder.write(name, bytes)),
                    testing::Pair(3, AllOf(HasSubstr("format 7"), HasSubstr(name))));
    }
}

/// Every place near either end, where the framing is, and about 100 between.
std::vector<std::size_t> places_in(std::size_t size) {
    constexpr std::size_t edge = 40;
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < size; ++at) {
        if (at < edge || size - at < edge || at % (size / 100) == 0) places.push_back(at);
    }
    return places;
}

TEST(Stored, ADamagedFileIsRefusedOrIsTheSame) {
    const Scratch folder;
    const auto content_of = [](const fs::path& file) {
        const scene::Scene scene = scene_file::load(file);
        return scene.text.empty() ? capture::file_bytes(*scene.capture()) : scene.text;
    };
    for (const char* name : checksummed) {
        const std::string whole = read_file(sample(name)), content = content_of(sample(name));
        const fs::path file = folder.path() / fs::path(name).filename();
        const auto expect_harmless = [&](const std::string& bytes, std::size_t at) {
            fs::remove(file);  // writing over a file waits for the disk
            std::ofstream(file, std::ios::binary) << bytes;
            try {
                EXPECT_TRUE(content_of(file) == content) << name << " at " << at;
            } catch (const BadInput& error) {
                EXPECT_THAT(error.what(), AllOf(HasSubstr(file.filename()), Not(HasSubstr("TOML")))) << at;
            } catch (const Unsupported& error) {
                EXPECT_TRUE(capture::is_capture_file(bytes) && at >= 17 && at < 21) << error.what();
            }
        };
        for (const std::size_t at : places_in(whole.size())) {
            expect_harmless(whole.substr(0, at), at);
            std::string changed = whole;
            changed[at] = static_cast<char>(changed[at] ^ 1 << mix(at) % 8);
            expect_harmless(changed, at);
        }
        EXPECT_THAT(inspect(folder.write(file.filename(), whole.substr(0, whole.size() - 9))),
                    testing::Pair(2, HasSubstr("damaged or cut short")));
    }
}

}  // namespace
}  // namespace gridlens::test::stored
