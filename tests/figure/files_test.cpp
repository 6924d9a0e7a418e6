#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <cstring>

#include "app/cairo/painter.h"
#include "app/figure_file/carried.h"
#include "app/figure_file/png.h"
#include "app/scene_file/scene_file.h"
#include "tests/figure/lessons.h"

namespace gridlens::figure {
namespace {

namespace fs = std::filesystem;
using namespace cairo;
using test::Lesson;

bool has(std::string_view bytes, std::string_view part) { return bytes.find(part) != std::string_view::npos; }

/// Read back by Cairo's own reader.
struct Image {
    explicit Image(const fs::path& path)
        : surface(cairo_image_surface_create_from_png(path.c_str()), cairo_surface_destroy) {}
    int width() const { return cairo_image_surface_get_width(surface.get()); }
    int height() const { return cairo_image_surface_get_height(surface.get()); }
    u32 at(int x, int y) const {
        const std::size_t offset = y * cairo_image_surface_get_stride(surface.get()) + x * 4;
        u32 pixel = 0;
        std::memcpy(&pixel, cairo_image_surface_get_data(surface.get()) + offset, sizeof pixel);
        return pixel;
    }
    OwnedSurface surface;
};

u32 pixel_of(picture::Colour colour) { return u32{colour.a} << 24 | colour.r << 16 | colour.g << 8 | colour.b; }

TEST(Files, PixelsSurviveEncoding) {
    const test::Scratch folder;
    for (const u32 odd : {0xFF123456U, 0x80402000U}) {
        const std::vector<u32> pixels = {0xFF000000, odd, 0xFF000000, odd, odd, 0xFFFFFFFF};
        const Image image(folder.write("a.png", figure_file::encode_png(pixels, 2, 3, "")));
        ASSERT_EQ(image.height(), 3);
        for (int i = 0; i < 6; ++i) EXPECT_EQ(image.at(i % 2, i / 2), pixels[i]);
    }
}

TEST(Files, TheSameInputGivesTheSameBytes) {
    Lesson lesson({.name = "matrix-add", .thread = "1,1"}), other({.name = "volume"});
    lesson.deck.current.caption = "Поток 線程";
    for (const char* name : {"a.png", "a.svg", "a.pdf"}) {
        const std::string first = lesson.bytes(name);
        EXPECT_TRUE(other.bytes(name) != first);
        EXPECT_TRUE(lesson.bytes(name) == first) << name;
        EXPECT_FALSE(has(first, "CreationDate") || has(first, "ModDate"));
    }
    EXPECT_TRUE(render(lesson.pages().page(0), lesson.deck, Format::Svg, {}) == lesson.bytes("a.svg"));
}

TEST(Files, VectorFilesAreSmallAndHoldNoRasters) {
    for (const std::vector<std::string>& set : {std::vector<std::string>{}, {"rows=700", "cols=900", "check=0"}}) {
        Lesson lesson({.name = "picture", .set = set});
        lesson.state().view.colouring = scene::Colouring::Thread;  // neighbours differ, so nothing merges into runs
        const FigurePage page = lesson.pages().page(0);
        for (const Format format : {Format::Png, Format::Svg, Format::Pdf}) {
            const std::string bytes = render(page, lesson.deck, format, {});
            EXPECT_LT(bytes.size(), 2'000'000U);
            EXPECT_FALSE(has(bytes, "<image") || has(bytes, "<text") || has(bytes, "/Subtype /Image"));
        }
    }
}

TEST(Files, EveryCellIsPaintedInItsOwnColour) {
    Lesson lesson({.name = "picture", .set = {"rows=300", "cols=333", "check=0"}});
    lesson.state().view.unfolded = true;
    FigurePages pages = lesson.pages();
    const Image image(lesson.write("a.png").at(0));
    u64 cells = 0, wrong = 0;
    for (const auto& mark : compose(pages.page(0), lay_out(pages.series({0}), {}), {})) {
        const auto* field = std::get_if<picture::CellField>(&mark);
        if (field == nullptr) continue;
        const std::vector<picture::CellCode> codes = picture::resolve(*field->sheet, field->bands);
        auto code = codes.begin();
        for (const picture::Band& row : field->bands.rows) {
            for (const picture::Band& column : field->bands.columns) {
                const picture::Colour colour = picture::look_of(*code++, lesson.options.theme).plain;
                cells += colour.a != 0 ? 1 : 0;
                const u32 pixel = image.at(static_cast<int>(column.from), static_cast<int>(row.from));
                wrong += colour.a != 0 && pixel != pixel_of(colour) ? 1 : 0;
            }
        }
    }
    EXPECT_GT(cells, 10'000U);
    EXPECT_LT(wrong, cells / 100);  // rings and outlines lie over a few
}

/// How many of the gaps between a field's columns are not seen along its first row, and how many there are.
std::pair<int, int> closed_gaps(const picture::CellField& field, const picture::Theme& theme, double zoom) {
    const PageSetup setup = {.width = 1920, .height = 1080, .zoom = zoom, .background = theme.paper};
    const std::vector<u32> pixels = pixels_of(paint_list_of({field}, theme, {}), setup);
    const auto& [columns, rows] = std::tie(field.bands.columns, field.bands.rows);
    const auto y = static_cast<u64>((rows[0].from + rows[0].to) / 2 * zoom);
    const auto at = [&](double x) { return pixels[y * setup.pixel_width() + static_cast<u64>(x * zoom)]; };
    const auto middle = [&](const picture::Band& band) { return at((band.from + band.to) / 2); };
    int closed = 0, gaps = 0;
    for (std::size_t next = 1; next < columns.size(); ++next) {
        const picture::Band &left = columns[next - 1], &right = columns[next];
        if (left.to == right.from) continue;
        const u32 gap = at((left.to + right.from) / 2);
        closed += gap == middle(left) || gap == middle(right) ? 1 : 0;
        ++gaps;
    }
    return {closed, gaps};
}

TEST(Files, ASmallRasterShowsEveryGap) {
    int seen = 0;
    for (const char* size : {"cols=76", "cols=140"}) {
        Lesson lesson({.name = "picture", .set = {size}, .grid = "down"});
        lesson.state().view.unfolded = true;
        FigurePages pages = lesson.pages();
        for (const auto& mark : compose(pages.page(0), lay_out(pages.series({0}), {}), {})) {
            const auto* field = std::get_if<picture::CellField>(&mark);
            if (field == nullptr) continue;
            for (const double zoom : {2.0 / 3, 0.8}) {
                const auto [closed, gaps] = closed_gaps(*field, lesson.options.theme, zoom);
                EXPECT_EQ(closed, 0) << size << " at " << zoom;
                seen += gaps;
            }
        }
    }
    EXPECT_GT(seen, 200);
}

TEST(Files, ATransparentFigureHasNoPaper) {
    Lesson lesson({.name = "matrix-add", .grid = "down"});
    lesson.options = {.width = 960, .height = 540};
    const u32 paper = pixel_of(lesson.options.theme.paper);
    EXPECT_EQ(Image(lesson.write("a.png").at(0)).at(0, 0), paper);
    lesson.options.transparent = true;
    const Image image(lesson.write("a.png").at(0));
    ASSERT_EQ(std::pair(image.width(), image.height()), std::pair(960, 540));
    EXPECT_EQ(image.at(0, 0), 0U);
    int papered = 0;
    for (int i = 0; i < 960 * 540; ++i) papered += image.at(i % 960, i / 960) == paper ? 1 : 0;
    EXPECT_EQ(papered, 0);
}

TEST(Files, AFigureCanCarryItsWholeScene) {
    Lesson lesson({.name = "matrix-add", .set = {"rows=7"}, .grid = "down", .thread = "1,2"});
    lesson.deck.current.caption = "i < n && \"é\" ]]> </metadata> -- \x01 \\ '''\nПоток 線程";
    lesson.deck.pins = {lesson.deck.current};
    lesson.options.carry = Carry::All;
    lesson.state().cursor.time = Time{1, 0};
    for (const char* name : {"a.png", "a.SVG"}) {
        const scene::Scene opened = scene_file::load(lesson.write(name).at(0));
        EXPECT_TRUE(opened.from_figure);
        EXPECT_EQ(opened.code, lesson.scene->code);
        EXPECT_TRUE(opened.deck == lesson.deck) << name;
    }
    EXPECT_FALSE(scene_file::load(lesson.folder.write("a.toml", lesson.scene->text)).from_figure);
}

TEST(Files, DamagedFiguresAreRefused) {
    Lesson lesson({.name = "square"});
    for (const char* name : {"a.png", "a.svg"}) {
        const std::string whole = lesson.bytes(name);
        const std::size_t scene = whole.find("gridlens-scene");
        for (const std::size_t size : {scene - 3, scene + 15, scene + 40, whole.size() / 2, whole.size() - 3}) {
            EXPECT_THROW(figure_file::carried_scene(whole.substr(0, size), name), BadInput) << name << ' ' << size;
        }
        std::string changed = whole;
        changed[scene + 60] = changed[scene + 60] == '0' ? '1' : '0';
        EXPECT_THROW(figure_file::carried_scene(changed, name), BadInput);
    }
    const std::vector<u32> pixel = {0xFF000000};
    EXPECT_THROW(figure_file::carried_scene(figure_file::encode_png(pixel, 1, 1, ""), "a"), BadInput);
    EXPECT_THROW(figure_file::carried_scene(figure_file::encode_png(pixel, 1, 1, std::string(33 << 20, ' ')), "a"),
                 BadInput);
    EXPECT_THROW(figure_file::carried_scene("<svg></svg>", "a"), BadInput);
    EXPECT_EQ(figure_file::carried_scene("title = '<svg>'", "a"), std::nullopt);
}

TEST(Files, BadNamesAndSizesAreRefused) {
    Lesson lesson({.name = "square"});
    EXPECT_THROW(lesson.write("a.jpg"), BadInput);
    EXPECT_THROW(lesson.write("missing/a.png"), BadInput);
    lesson.options.width = smallest_width - 1;
    EXPECT_THROW(lesson.write("a.png"), BadInput);
    lesson.options.width = largest_side + 1;
    EXPECT_THROW(lesson.write("a.png"), Unsupported);
    EXPECT_TRUE(fs::is_empty(lesson.folder.path()));
}

TEST(Files, AFailedWriteLeavesTheOldFileWhole) {
    Lesson lesson({.name = "square"});
    const fs::path old = lesson.folder.write("a.pdf", "old");
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit full = {1000, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    bool refused = false;
    try {
        lesson.write("a.pdf");
    } catch (const BadInput& error) {
        refused = has(error.what(), "cannot write");
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_TRUE(refused);
    EXPECT_EQ(read_file(old), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(lesson.folder.path()), {}), 1);
}

TEST(Steps, EachStopIsAPage) {
    Lesson lesson({.name = "matrix-add"});  // 6 blocks of 2 warps
    EXPECT_EQ(lesson.pages(Steps::Launch).size(), 1U);
    EXPECT_EQ(lesson.pages(Steps::Warp).size(), 13U);
    EXPECT_TRUE(has(read_file(lesson.write("a.pdf", Steps::Block).at(0)), "/Count 7"));
    lesson.state().cursor.order = {5, 3};
    const std::vector<fs::path> files = lesson.write("a.svg", Steps::Block);
    ASSERT_EQ(files.size(), 3U);
    EXPECT_EQ(files[1].filename(), "a-002.svg");
    EXPECT_EQ(scene_file::load(files[1]).deck.current.state.cursor,
              (scene::Cursor{scene::Grain::Block, {5, 3}, Time{1, 0}}));
    EXPECT_EQ(lesson.control.progress(), 1);
    EXPECT_EQ(Lesson({.name = "matrix-add", .set = {"bx=2048"}}).pages(Steps::Line).size(), 1U);
}

TEST(Steps, TheyGoThroughEveryLaunch) {
    Lesson lesson({.name = "block-sums", .launch = 1});  // 4 blocks, then 1
    EXPECT_EQ(lesson.pages(Steps::Launch).size(), 2U);
    FigurePages pages = lesson.pages(Steps::Block);
    ASSERT_EQ(pages.size(), 7U);
    EXPECT_EQ(pages.page(4).frame.outcome->setup.launch, 0U);
    EXPECT_EQ(pages.page(5).frame.outcome->setup.launch, 1U);
}

TEST(Steps, AHiddenPinIsAQuestionAndThenItsAnswer) {
    Lesson lesson({.name = "square"});
    lesson.deck.pins.clear();
    EXPECT_EQ(lesson.pages(Steps::Lesson).size(), 1U);
    lesson.deck.pins = {lesson.deck.current, lesson.deck.current};
    lesson.deck.pins[1].state.view.hidden = true;
    FigurePages pages = lesson.pages(Steps::Lesson);
    ASSERT_EQ(pages.size(), 3U);
    EXPECT_TRUE(pages.page(1).frame.view.hidden);
    EXPECT_FALSE(pages.page(2).frame.view.hidden);
}

TEST(Steps, TooManyOrCancelledWriteNothing) {
    Lesson lesson({.name = "vector-add", .set = {"n=2000", "bx=1"}});
    EXPECT_THROW(lesson.write("a.png", Steps::Block), Unsupported);
    lesson.control.cancel();
    EXPECT_THROW(lesson.write("a.png"), Cancelled);
    EXPECT_TRUE(fs::is_empty(lesson.folder.path()));
}

}  // namespace
}  // namespace gridlens::figure
