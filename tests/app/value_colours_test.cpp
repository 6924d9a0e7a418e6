// Colouring by value: pixels, scales, the blocks' borders, and faults that stay in view.
#include "app/picture/value_colours.h"

#include <fmt/format.h>

#include "app/figure_file/png.h"
#include "app/picture/legend.h"
#include "app/picture/value_field.h"
#include "tests/app/written_scene.h"

namespace gridlens::test {
namespace {

using picture::Colour;
using picture::ColourField;
using picture::rgb;
using testing::Contains;

/// The kernel copies the red of each pixel, in blocks of 8 by 8, but for one pixel that it may skip.
class ByValue : public testing::Test {
protected:
    static std::string scene_around(const std::filesystem::path& picture) {
        return fmt::format(R"toml(code = '''
__global__ void red(const unsigned char* photo, unsigned char* out, int rows, int cols, int wild) {{
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y, i = row * cols + col;
    if (row < rows && col < cols) out[i == wild ? 1 : i] = photo[3 * i];
}}
'''
sliders = {{ rows = {{ value = 36 }}, cols = {{ value = 44 }}, wild = {{ value = -1 }} }}
buffers = {{ photo = {{ shape = ["rows", "cols", 3], fill = '{}' }}, out = {{ shape = ["rows", "cols"] }} }}
state = {{ colour = "value" }}
[[launch]]
kernel = "red"
grid = ["ceil(cols / 8.0)", "ceil(rows / 8.0)"]
block = [8, 8]
args = ["photo", "out", "rows", "cols", "wild"]
)toml",
                           picture.string());
    }

    void draw(picture::Rect area = {0, 0, 900, 400}) {
        frame = scene.run.frame();
        stage = lay_out_stage(frame, area, style);
        drawing.clear();
        draw_stage(drawing, stage, frame, style);
        fields.clear();
        for (const picture::Mark& mark : drawing) {
            if (const auto* field = std::get_if<ColourField>(&mark)) fields.push_back(*field);
        }
    }

    /// As it is painted, in the middle of the cell.
    static Colour colour_at(const ColourField& field, std::size_t row, std::size_t column) {
        const picture::Band &across = field.bands.columns.at(column), &down = field.bands.rows.at(row);
        const picture::Rect area = field.pixel_rect(2);
        const auto x = static_cast<u64>(across.from + across.to - area.left),
                   y = static_cast<u64>(down.from + down.to - area.top);
        return rgb(field.pixels(2, {}).at(y * static_cast<u64>(area.width()) + x));
    }

    std::vector<picture::Rect> lines_over(const ColourField& field, Colour colour) const {
        std::vector<picture::Rect> lines;
        for (const picture::Mark& mark : drawing) {
            const auto* box = std::get_if<picture::Box>(&mark);
            if (box != nullptr && box->fill == colour && box->radius == 0 && !box->rect.clipped(field.rect).empty())
                lines.push_back(box->rect);
        }
        return lines;
    }

    static constexpr Colour border = rgb(0xffd23f);
    Scratch folder;
    WrittenScene scene{scene_around(folder.write(
        "four.png",
        figure_file::encode_png(std::array{0xffc80000U, 0xff64ff00U, 0xff0000ffU, 0xff323232U}, 2, 2, {})))};
    scene::State& state = scene.run.state;
    picture::Style style = [] {
        picture::Style plain = plain_style();
        plain.theme = picture::theme_of(picture::ThemeKind::Light);
        return plain;
    }();
    run::Frame frame;
    picture::Stage stage;
    picture::Drawing drawing;
    std::vector<ColourField> fields;  ///< the output's, and then the photograph's
};

TEST_F(ByValue, RgbIsDrawnAsPixelsUnderTheBlocksBorders) {
    draw();
    ASSERT_EQ(fields.size(), 2);
    EXPECT_FALSE(stage.threads);
    EXPECT_EQ(fields[1].bands.columns.size(), 44);
    EXPECT_EQ(colour_at(fields[1], 0, 0), rgb(0xc80000));
    EXPECT_EQ(colour_at(fields[1], 0, 43), rgb(0x64ff00));
    EXPECT_EQ(colour_at(fields[1], 35, 0), rgb(0x0000ff));
    EXPECT_EQ(colour_at(fields[0], 0, 0), rgb(0xc8c8c8));
    EXPECT_EQ(colour_at(fields[0], 35, 43), rgb(0x323232));
    const std::vector<picture::Rect> borders = lines_over(fields[0], border);
    ASSERT_EQ(borders.size(), 5 + 4);
    EXPECT_NEAR(borders[0].centre().x, fields[0].bands.columns[8].from, 1);

    const picture::Point pixel = {fields[1].bands.columns[5].from + 2, fields[1].bands.rows[3].from + 2};
    const scene::Selection picked = pick(stage, frame, pixel).value();
    EXPECT_EQ(picked.array, "photo");
    EXPECT_EQ(picked.element, (3 * 44 + 5) * 3);
    draw_legend(drawing, frame, style, {{}, 900}, false, &stage);
    EXPECT_THAT(texts_of(drawing), testing::AllOf(Contains("RGB, 0 to 255"), Not(Contains("masked"))));
}

TEST_F(ByValue, RoundingDownCutsThePicture) {
    state.setup.grid = scene::GridMode::Down;
    draw();
    const Colour missing = look_of(picture::CellCode(picture::CellState::Unwritten), style.theme).fill;
    EXPECT_EQ(colour_at(fields[0], 31, 39), rgb(0x323232));
    EXPECT_EQ(colour_at(fields[0], 31, 40), missing);
    EXPECT_EQ(colour_at(fields[0], 32, 39), missing);
    EXPECT_EQ(colour_at(fields[1], 35, 43), rgb(0x323232)) << "the input is still whole";
}

TEST_F(ByValue, OnlyFinishedBlocksHaveTheirPixels) {
    scene.step(scene::Grain::Block, 2);
    draw();
    EXPECT_EQ(colour_at(fields[0], 7, 15), rgb(0xc8c8c8));
    EXPECT_EQ(colour_at(fields[0], 7, 16), look_of(picture::CellCode(picture::CellState::Pending), style.theme).plain);
}

TEST_F(ByValue, OneFaultAmongMergedCellsIsOutlined) {
    state.setup.values = {{"rows", 200}, {"cols", 200}, {"wild", 20301}};
    state.view.buffer = "out";
    draw({0, 0, 300, 160});
    ASSERT_GT(fields.at(0).bands.merge, 1);
    EXPECT_EQ(lines_over(fields[0], style.theme.raced).size(), 4);
    EXPECT_FALSE(shows_borders(*stage.memory, frame, style)) << "so many borders would hide the picture";
}

TEST_F(ByValue, LargeCellsHaveTheirValuesForLabels) {
    state.setup.values = {{"rows", 2}, {"cols", 2}, {"wild", -1}};
    state.view.buffer = "photo";
    draw({0, 0, 900, 900});
    EXPECT_TRUE(stage.threads);
    EXPECT_THAT(texts_of(drawing), testing::IsSupersetOf({"200", "100", "255", "50"}));
}

TEST(ValueScale, ARampIsPaleAtZeroAndLeavesOutWhatIsNotFinite) {
    const std::array values = {-2.0F, 8.0F, std::numeric_limits<float>::infinity(), std::nanf("")};
    const auto scale = picture::ramp_over(scalar_type("float", ScalarKind::Float, 4), std::as_bytes(std::span(values)));
    EXPECT_EQ(std::pair(scale.low, scale.high), std::pair(-2.0, 8.0));
    EXPECT_EQ(picture::ink_on(scale.colour(0.0)), rgb(0x000000));
    EXPECT_EQ(picture::ink_on(scale.colour(8.0)), rgb(0xffffff));
    EXPECT_GT(scale.colour(-2.0).r, scale.colour(-2.0).b);
    EXPECT_LT(scale.colour(2.0).r, scale.colour(2.0).b);
    EXPECT_EQ(scale.colour(values[2]), scale.colour(8.0));
    EXPECT_EQ(scale.colour(values[3]), rgb(0xff00ff));
}

}  // namespace
}  // namespace gridlens::test
