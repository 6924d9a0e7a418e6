// Sequences of pages, and the GIF files that play them.
#include <gif_lib.h>
#include <gmock/gmock.h>

#include "app/cairo/painter.h"
#include "app/figure_file/gif.h"
#include "tests/figure/lessons.h"

namespace gridlens::figure {
namespace {

using test::Lesson;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Animation {
    std::vector<std::vector<u32>> frames;  ///< as a viewer shows them
    std::vector<int> hundredths;
};

Animation played(const std::filesystem::path& path) {
    const auto close = [](GifFileType* file) { DGifCloseFile(file, nullptr); };
    const std::unique_ptr<GifFileType, decltype(close)> file(DGifOpenFileName(path.c_str(), nullptr));
    if (!file || DGifSlurp(file.get()) != GIF_OK) return {};
    Animation animation;
    std::vector<u32> screen(static_cast<std::size_t>(file->SWidth) * file->SHeight);
    for (int number = 0; number < file->ImageCount; ++number) {
        const SavedImage& image = file->SavedImages[number];
        const GifImageDesc& place = image.ImageDesc;
        GraphicsControlBlock control{};
        DGifSavedExtensionToGCB(file.get(), number, &control);
        for (int at = 0; at < place.Width * place.Height; ++at) {
            if (image.RasterBits[at] == control.TransparentColor) continue;
            const GifColorType colour = place.ColorMap->Colors[image.RasterBits[at]];
            screen[(place.Top + at / place.Width) * file->SWidth + place.Left + at % place.Width] =
                0xFF000000U | u32{colour.Red} << 16 | u32{colour.Green} << 8 | colour.Blue;
        }
        animation.frames.push_back(screen);
        animation.hundredths.push_back(control.DelayTime);
    }
    return animation;
}

/// The largest difference in any channel of any pixel.
int worst_difference(const std::vector<u32>& one, const std::vector<u32>& other) {
    int worst = 0;
    for (std::size_t at = 0; at < one.size(); ++at) {
        for (const u32 shift : {0U, 8U, 16U})
            worst =
                std::max(worst, std::abs(static_cast<u8>(one[at] >> shift) - static_cast<u8>(other.at(at) >> shift)));
    }
    return worst;
}

TEST(Gif, FramesOfFewColoursComeBackExactly) {
    const test::Scratch folder;
    const std::vector<std::vector<u32>> frames = {
        {0xFFFFFFFF, 0xFF010203, 0xFF010204, 0xFFFFFFFF, 0xFF000000, 0xFFFEFEFE},
        {0xFFFFFFFF, 0xFF010203, 0xFF777777, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFEFEFE},
        {0xFFFFFFFF, 0xFF010203, 0xFF777777, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFEFEFE}};
    figure_file::GifFile gif(2, 3);
    for (const std::vector<u32>& frame : frames) gif.add_frame(frame, 0.25F);
    const Animation animation = played(folder.write("a.gif", gif.finish()));
    EXPECT_EQ(animation.frames, frames);
    EXPECT_THAT(animation.hundredths, ElementsAre(25, 25, 25));
}

TEST(Gif, EachFrameIsItsPage) {
    Lesson lesson({.name = "matrix-add"});
    lesson.options = {.width = 480, .height = 270, .seconds = 0.5F};
    Sequence sequence = Steps::Block;
    keep_range(sequence, "2..4");
    const std::string first_bytes = read_file(lesson.write("a.gif", sequence).at(0));
    const Animation animation = played(lesson.write("a.gif", sequence).at(0));
    EXPECT_TRUE(read_file(lesson.folder.path() / "a.gif") == first_bytes);
    ASSERT_THAT(animation.hundredths, ElementsAre(50, 50, 150));
    FigurePages pages = lesson.pages(sequence);
    const PageLayout layout = lay_out(pages.series(pages.laid_out_with(0)), lesson.options);
    for (std::size_t number = 0; number < pages.size(); ++number) {
        const FigurePage page = pages.page(number);
        EXPECT_EQ(page.frame.cursor.time, (Time{number + 1, 0}));
        const PaintList list = paint_list_of(compose(page, layout, lesson.options, 6), lesson.options.theme, {});
        EXPECT_LT(worst_difference(animation.frames[number], cairo::pixels_of(list, layout.setup)), 40) << number;
        EXPECT_EQ(animation.frames[number][0], 0xFFFFFFFF);
    }
    EXPECT_GT(worst_difference(animation.frames[0], animation.frames[1]), 40);
}

TEST(Gif, ATransparentOneIsRefused) {
    Lesson lesson({.name = "square"});
    lesson.options.transparent = true;
    EXPECT_THAT([&] { lesson.write("a.gif"); }, ThrowsMessage<BadInput>(HasSubstr("clear background")));
    EXPECT_TRUE(std::filesystem::is_empty(lesson.folder.path()));
}

TEST(Sequence, ASliderTakesEachValueInTurn) {
    Lesson lesson({.name = "vector-add"});
    const auto sequence = [&](std::string_view text) {
        return slider_sequence(*lesson.scene, lesson.state().setup, text);
    };
    EXPECT_THAT(sequence("n = 3..1, 7, bx + 1").values,
                ElementsAre(3, 2, 1, 7, lesson.state().setup.values.at("bx") + 1));
    EXPECT_THAT(sequence("check").values, ElementsAre(0, 1));
    FigurePages pages = lesson.pages(sequence("n=5,70"));
    ASSERT_EQ(pages.size(), 2U);
    EXPECT_EQ(pages.page(1).frame.outcome->summary().threads.working(), 70U);
    EXPECT_EQ(pages.page(1).setting, "n = 70");
    EXPECT_THAT([&] { sequence("m=1..3"); }, ThrowsMessage<BadInput>(HasSubstr("no slider or switch named m")));
    EXPECT_THROW(sequence("n="), BadInput);
    EXPECT_THROW(sequence("check=0..2"), BadInput);
    EXPECT_THROW(sequence("n=1..4000000000000"), Unsupported);
}

TEST(Sequence, ARangeKeepsThePagesNumbers) {
    Lesson lesson({.name = "matrix-add"});  // 7 pages by block
    lesson.options = {.width = 320, .height = 180};
    const auto names = [&](std::string_view range) {
        Sequence sequence = Steps::Block;
        keep_range(sequence, range);
        std::vector<std::string> all;
        for (const std::filesystem::path& file : lesson.write("a.png", sequence)) all.push_back(file.filename());
        return all;
    };
    EXPECT_THAT(names("6.."), ElementsAre("a-006.png", "a-007.png"));
    EXPECT_THAT(names("..1"), ElementsAre("a-001.png"));
    EXPECT_THAT(names("3"), ElementsAre("a-003.png"));
    EXPECT_THAT([&] { names("8..9"); }, ThrowsMessage<BadInput>(HasSubstr("no page 8: the export has 7 pages")));
    for (const char* range : {"0..2", "3..2", "a..b", "1..2..3", "-1"}) EXPECT_THROW(names(range), BadInput) << range;
}

TEST(Sequence, BarriersAreThoseOfTheSelectedBlock) {
    Lesson lesson({.name = "tiled-product", .block = "1,1", .thread = "0,0"});  // 4 blocks of 4 barriers
    FigurePages pages = lesson.pages(Steps::Barrier);
    ASSERT_EQ(pages.size(), 6U);
    EXPECT_EQ(run::time_text(pages.page(3).frame), "block (1, 1), barrier 3 of 4");
    lesson.state().selection = {};
    EXPECT_GT(lesson.pages(Steps::Barrier).size(), 4U * 4);
}

}  // namespace
}  // namespace gridlens::figure
