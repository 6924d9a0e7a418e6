// The window works out each cell's code in shaders, and a figure does it on the CPU. They must agree.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <imgui_impl_opengl3.h>

#include <random>
#include <set>

#include "app/native/open.h"
#include "app/native/tools.h"
#include "app/picture/stage.h"
#include "app/render/screen.h"
#include "app/run/lessons.h"
#include "app/run/runner.h"
#include "app/ui/widgets/canvas.h"
#include "app/ui/widgets/desktop.h"

namespace gridlens {
namespace {

using picture::CellState;

/// With a stride that is too short, elements are raced and missed; `shift` moves the accesses off either end.
constexpr const char* buggy = R"(code = '''
__global__ void k(int* a, int* b, int* bins, int* unset, int n, int stride, int shift) {
  int i = blockIdx.x * stride + threadIdx.x + shift;
  if (i % 11 == 3) return;
  int v = a[i] + a[i + 2];
  if (i % 13 != 0) b[i] = v + threadIdx.x;
  if (i % 5 == 0) atomicAdd(&bins[blockIdx.x], unset[blockIdx.x]);
}'''
sliders = { n = { value = 9 }, bx = { value = 9 }, stride = { value = 9 }, shift = { value = 0, min = -99 } }
buffers = { a = { shape = ["n"], fill = "index" }, b = { shape = ["n"] }, bins = { shape = ["n"], fill = "zeros" }, unset = { shape = ["n"] } }
launch = [{ kernel = "k", grid = "(n + bx - 1) / bx", block = "bx", args = ["a", "b", "bins", "unset", "n", "stride", "shift"] }])";

scene::State random_state(const scene::Scene& scene, std::mt19937& random, bool large) {
    const auto pick = [&](i64 least, i64 most) { return std::uniform_int_distribution(least, most)(random); };
    scene::State state = scene::initial_state(scene);
    for (auto& [name, value] : state.setup.values) {
        value = name == "check" ? pick(0, 1) : name[0] == 'b' ? pick(1, 10) : pick(1, 24);
        if (name == "n") value = large ? 70000 : pick(1, 900);
        if ((name == "rows" || name == "cols") && large) value = pick(270, 300);
    }
    if (auto& values = state.setup.values; values.contains("stride")) {
        values["bx"] = pick(20, 70);
        values["stride"] = values["bx"] - (large ? 0 : pick(0, 3));
        values["shift"] = pick(-40, 40);
    }
    if (scene.launches.size() > 1) state.setup.values["n"] = pick(1, 900);
    state.setup.launch = pick(0, std::ssize(scene.launches) - 1);
    state.setup.grid = pick(0, 3) == 0 && !large ? scene::GridMode::Down : scene::GridMode::Up;
    state.view.colouring = static_cast<scene::Colouring>(pick(0, 3));
    state.view.buffer = scene.buffers[pick(0, std::ssize(scene.buffers) - 1)].name;
    state.view.flat = pick(0, 3) == 0;
    state.view.unfolded = pick(0, 3) != 0;
    state.cursor = {scene::Grain::Line, pick(0, 1) == 0 ? Order{} : Order{static_cast<u32>(pick(1, 99)), 3}};
    return state;
}

struct Tally {
    std::set<CellState> states;
    std::set<u64> merges;
    int derived = 0;
};

/// The codes in a texture that the resolver gave, row by row.
std::vector<picture::CellCode> read_codes(const render::GlObject& texture, const picture::Bands& bands) {
    std::vector<picture::CellCode> codes(bands.columns.size() * bands.rows.size());
    glBindTexture(GL_TEXTURE_2D, texture.name());
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glGetTexImage(GL_TEXTURE_2D, 0, render::byte_format.layout, render::byte_format.type, codes.data());
    return codes;
}

void compare(render::Resolver& resolver, const picture::Pane& pane, Tally& tally) {
    if (!pane.sheet) return;
    const auto window = read_codes(resolver.resolve(pane.sheet, pane.bands), pane.bands);
    ASSERT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    const auto on_host = render::SoftwarePyramid(pane.sheet).codes(*pane.sheet, pane.bands);
    const auto figure = picture::resolve(*pane.sheet, pane.bands);
    tally.merges.insert(pane.bands.merge);
    for (std::size_t i = 0; i < figure.size(); ++i) {
        tally.states.insert(figure[i].state());
        ASSERT_EQ(window[i].state(), figure[i].state()) << "crossing " << i << ", merge " << pane.bands.merge;
        ASSERT_EQ(on_host[i].state(), figure[i].state()) << "crossing " << i << ", merge " << pane.bands.merge;
        // Partway through, the pyramid knows a merged square's state but not which of its hues have arrived.
        if (pane.bands.merge > 2 && pane.sheet->finished) continue;
        ASSERT_EQ(on_host[i].bits, figure[i].bits) << "crossing " << i << ", merge " << pane.bands.merge;
        ASSERT_EQ(window[i].bits, figure[i].bits) << "crossing " << i << ", merge " << pane.bands.merge;
    }
}

TEST(Shaders, AgreeWithTheFigureOnEveryCell) {
    const ui::Desktop desktop(64, 64);
    render::Resolver whole(u64{1} << 29, render::Reduction::Compute), paged(u64{1} << 18, render::Reduction::Fragment);
    std::vector<std::shared_ptr<const scene::Scene>> scenes = {
        std::make_shared<scene::Scene>(scene::parse_scene(buggy, "buggy", {}))};
    for (const char* id : {"vector-add", "matrix-add", "volume", "block-sums"})
        scenes.push_back(std::make_shared<scene::Scene>(native::open_scene(id)));
    std::mt19937 random(7);
    Control control;
    Tally tally;
    for (const auto& scene : scenes) {
        run::Runner runner(native::tools());
        for (int round = 0; round < 24; ++round) {
            SCOPED_TRACE(fmt::format("{}, round {}", scene->title, round));
            const bool large = round % 6 == 0;
            scene::State state = random_state(*scene, random, large);
            const auto outcome = runner.run(scene, state.setup, control);
            run::Timeline timeline(outcome);
            for (int look = 0; look < 4; ++look) {
                if (look > 1)
                    state.cursor.time =
                        Time{random() % (run::wave_count(*outcome, state.cursor.order) + 1), random() % 12};
                state.view.thread_camera = state.view.memory_camera =
                    look % 2 == 1 && round % 2 == 0 ? std::optional(scene::Camera{30, 9, 25, 25}) : std::nullopt;
                const run::Frame frame = complete_frame(outcome, state, timeline, control);
                tally.derived += frame.stop && !frame.stop->moment.cells ? 1 : 0;
                const picture::Style style = {
                    .smallest_cell = static_cast<float>(2U << random() % 6),
                    .measure = [](std::string_view text, auto) { return static_cast<float>(text.size()) / 2; }};
                const picture::Stage stage = lay_out_stage(frame, {0, 0, 700, 600}, style);
                ASSERT_NO_FATAL_FAILURE(compare(large ? paged : whole, *stage.threads, tally));
                ASSERT_NO_FATAL_FAILURE(compare(large ? paged : whole, *stage.memory, tally));
            }
            whole.end_frame();
            paged.end_frame();
        }
    }
    EXPECT_EQ(tally.states.size(), picture::cell_state_count);
    EXPECT_GE(*tally.merges.rbegin(), 32);
    EXPECT_GT(tally.derived, 5);
}

TEST(Shaders, ShowEachFaultOfAMergedSquareFromItsOwnTime) {
    const ui::Desktop desktop(64, 64);
    render::Resolver resolver(u64{1} << 29, render::Reduction::Compute);
    const picture::MemoryLattice memory = picture::memory_lattice({{16, 16}}, {});
    const auto cells = std::make_shared<HostStore>(256 * sizeof(ElementCell));
    const std::span<ElementCell> elements = cells->writable<ElementCell>();
    std::ranges::fill(elements, ElementCell{.writer = 1});
    elements[40] = {.reader = 2, .flags = ElementCell::read_unset};
    elements[200] = {.writer = 3, .flags = ElementCell::raced};
    const picture::Bands bands = {16, {{0}}, {{0}}};
    u64 finished = 0;
    for (const CellState state : {CellState::Pending, CellState::Written, CellState::ReadUnset, CellState::Raced}) {
        const auto sheet = std::make_shared<picture::Sheet>(picture::Sheet{.lattice = memory.lattice,
                                                                           .shape = {{3}, {1}},
                                                                           .cells = cells,
                                                                           .buffer = 0,
                                                                           .count = 256,
                                                                           .fault_flags = ElementCell::finding_flags,
                                                                           .finished = finished++});
        EXPECT_EQ(read_codes(resolver.resolve(sheet, bands), bands).at(0).state(), state);
        EXPECT_EQ(render::SoftwarePyramid(sheet).codes(*sheet, bands).at(0).state(), state);
        EXPECT_EQ(picture::resolve(*sheet, bands).at(0).state(), state);
    }
}

/// Cells that seem to be in GL buffers, as the GPU engine's are. It counts the bytes that are read back.
class GlCells final : public Store {
public:
    GlCells(std::shared_ptr<const Store> cells, u64& bytes_read)
        : cells_(std::move(cells)), buffer_(render::make_buffer(cells_->cells<std::byte>())), bytes_read_(bytes_read) {}

    u64 bytes() const override { return cells_->bytes(); }
    void read(u64 offset, std::span<std::byte> into) const override {
        bytes_read_ += into.size();
        cells_->read(offset, into);
    }
    std::span<const u32> gl_pages() const override { return {&name_, 1}; }
    u64 gl_page_bytes() const override { return u64{1} << 29; }

private:
    std::shared_ptr<const Store> cells_;
    render::GlObject buffer_;
    u32 name_ = buffer_.name();
    u64& bytes_read_;
};

TEST(Shaders, FindTheTilesThatChangeAsTheCpuDoes) {
    const ui::Desktop desktop(64, 64);
    render::Resolver resolver(u64{1} << 18);
    std::mt19937 random(9);
    Control control;
    int regular = 0, irregular = 0;
    for (const char* id : {"vector-add", "matrix-add", "volume", ""}) {
        const auto scene =
            std::make_shared<scene::Scene>(*id != 0 ? native::open_scene(id) : scene::parse_scene(buggy, "buggy", {}));
        run::Runner runner(native::tools());
        for (int round = 0; round < 12; ++round) {
            const scene::State state = random_state(*scene, random, round == 0);
            const run::Frame frame = run::bare_frame(runner.run(scene, state.setup, control), state);
            const LaunchShape& shape = frame.outcome->shape();
            if (frame.outcome->summary().refusal) continue;
            const std::size_t buffer = *run::shown_buffer(*frame.outcome, frame.view);
            for (const picture::Sheet& any :
                 {picture::thread_sheet(frame, picture::thread_lattice(shape, 3, {~0U})),
                  memory_sheet(frame, buffer, memory_lattice(picture::memory_extent(frame, buffer), {1000}))}) {
                const auto sheet = std::make_shared<picture::Sheet>(any);
                const auto expected = picture::find_tile_changes(sheet, shape.block);
                ASSERT_EQ(resolver.find_tile_changes(sheet, shape.block), expected) << id << ", round " << round;
                ++(expected ? regular : irregular);
            }
            resolver.end_frame();
        }
    }
    EXPECT_GT(regular, 60);
    EXPECT_GT(irregular, 2);
}

TEST(Shaders, FoldARecordInGlBuffersWithoutCopyingIt) {
    const ui::Desktop desktop(64, 64);
    render::Resolver resolver;
    const auto scene = std::make_shared<scene::Scene>(native::open_scene("vector-add"));
    scene::State state = scene::initial_state(*scene);
    state.setup.values["n"] = 1'000'001;
    Control control;
    const auto on_host = run::Runner(native::tools()).run(scene, state.setup, control);
    const auto in_gl = std::make_shared<run::Outcome>(*on_host);
    u64 bytes_read = 0;
    Cells& cells = in_gl->record.cells;
    cells.threads = std::make_shared<GlCells>(cells.threads, bytes_read);
    for (auto& elements : cells.elements) elements = std::make_shared<GlCells>(elements, bytes_read);

    const picture::Style style = {
        .measure = [](std::string_view text, auto) { return static_cast<float>(text.size()) / 2; }};
    const run::Frame frame = run::bare_frame(in_gl, state);
    const picture::Stage stage =
        lay_out_stage(frame, {0, 0, 700, 600}, style,
                      {.find_tile_changes = std::bind_front(&render::Resolver::find_tile_changes, &resolver)});
    picture::Drawing drawing;
    draw_stage(drawing, stage, frame, style);
    const picture::Stage expected = lay_out_stage(run::bare_frame(on_host, state), {0, 0, 700, 600}, style);
    ASSERT_EQ(stage.panes().size(), 4U);
    for (std::size_t i = 0; i < 4; ++i) {
        const picture::Pane &pane = *stage.panes()[i], &other = *expected.panes().at(i);
        EXPECT_TRUE(pane.folding && pane.bands == other.bands);
        EXPECT_TRUE(read_codes(resolver.resolve(pane.sheet, pane.bands), pane.bands) ==
                    resolve(*other.sheet, other.bands));
    }
    EXPECT_LT(bytes_read, cells.threads->bytes() / 50);
}

picture::Stage merged_stage(std::shared_ptr<const run::Outcome> outcome, float smallest_cell) {
    const picture::Style style = {.smallest_cell = smallest_cell, .measure = [](std::string_view text, auto) {
                                      return static_cast<float>(text.size()) / 2;
                                  }};
    return lay_out_stage(run::bare_frame(std::move(outcome), {.view = {.unfolded = true}}), {0, 0, 700, 600}, style);
}

// The shaders divide with floats, which hold 24 bits. Here block ranks pass that.
TEST(Shaders, DivideLargeRanksExactly) {
    const ui::Desktop desktop(64, 64);
    render::Resolver resolver(u64{1} << 29, render::Reduction::Fragment);
    std::mt19937 random(3);
    constexpr u64 count = u64{1} << 18;
    const picture::MemoryLattice memory = picture::memory_lattice({{512, 512}}, {});
    picture::Bands bands;
    for (u64 index = 0; index < 512; ++index) bands.columns.push_back({index});
    bands.rows = bands.columns;
    for (const LaunchShape shape : {LaunchShape{{89'478'485}, {3}}, {{3, 4093, 21'859}, {1}}, {{511, 513}, {31, 33}}}) {
        const auto cells = std::make_shared<HostStore>(count * sizeof(ElementCell));
        for (ElementCell& cell : cells->writable<ElementCell>())
            cell.writer = 1 + static_cast<u32>(random() % shape.threads());
        const auto sheet = std::make_shared<picture::Sheet>(
            picture::Sheet{.lattice = memory.lattice, .shape = shape, .cells = cells, .buffer = 0, .count = count});
        EXPECT_TRUE(read_codes(resolver.resolve(sheet, bands), bands) == picture::resolve(*sheet, bands));
        resolver.end_frame();
    }
}

/// How many pixels of two pictures differ by more than `slack` in some channel.
u64 unlike_pixels(const std::vector<u32>& one, const std::vector<u32>& other, int slack = 60) {
    u64 count = 0;
    for (std::size_t at = 0; at < one.size(); ++at) {
        int gap = 0;
        for (const int shift : {0, 8, 16})
            gap = std::max(gap, std::abs(static_cast<u8>(one[at] >> shift) - static_cast<u8>(other[at] >> shift)));
        count += gap > slack ? 1 : 0;
    }
    return count;
}

TEST(Shaders, PaintWhatTheCpuPaints) {
    const ui::Desktop desktop(700, 600);
    glfwShowWindow(desktop.window());
    render::FieldPainter shaders;
    render::SoftwarePainter host;
    render::SoftwareScreen screen;
    const auto scene = std::make_shared<scene::Scene>(native::open_scene("matrix-add"));
    run::Runner runner(native::tools());
    scene::Setup setup = scene::initial_state(*scene).setup;
    Control control;
    int turn = 0;
    for (const int side : {5, 5, 17, 40, 70, 300, 700}) {
        const picture::Theme theme = theme_of(++turn % 2 == 0 ? picture::ThemeKind::Dark : picture::ThemeKind::Light);
        const render::Surface surface = {700, 600, side == 17 ? 2.0F : 1.0F};
        setup.values["rows"] = setup.values["cols"] = side;
        const picture::Stage stage = merged_stage(runner.run(scene, setup, control), 2);
        for (const picture::Pane& pane : {*stage.threads, *stage.memory}) {
            const picture::CellField field = {pane.sheet, pane.bands, pane.lens.viewport};
            const picture::Rect clip = {0, 0, pane.lens.viewport.centre().x + 23, pane.lens.viewport.centre().y + 11};
            const auto* const by_shaders = shaders.prepare(field, theme);
            render::clear(surface, theme.paper);
            const std::vector<u32> blank = render::read_pixels(surface);
            shaders.paint(*by_shaders, clip, surface);
            const std::vector<u32> wanted = render::read_pixels(surface);
            const auto* const by_host = host.prepare(field, theme, surface);
            screen.begin(surface, theme.paper);
            screen.copy(by_host->pixels.data(), by_host->area, clip);
            screen.present();
            EXPECT_LE(unlike_pixels(render::read_pixels(surface), wanted), unlike_pixels(blank, wanted) / 50) << side;
            EXPECT_TRUE(surface.density != 1 || unlike_pixels(blank, wanted) > 1000) << side;
        }
        shaders.end_frame();
        host.end_frame();
    }
}

void add_random_marks(ImDrawList& list, const render::GlObject& image) {
    std::mt19937 random(5);
    const auto pick = [&](u32 most) { return static_cast<float>(random() % (u64{most} * 4)) / 4; };
    for (int turn = 0; turn < 60; ++turn) {
        const ImVec2 from = {pick(400) - 50, pick(300) - 50}, to = {from.x + pick(150), from.y + pick(90)};
        const auto colour = static_cast<ImU32>(random()) | (turn % 2 == 0 ? IM_COL32_A_MASK : 0);
        list.PushClipRect({std::floor(pick(40)), std::floor(pick(40))}, {330, 230});
        if (turn % 5 == 0) list.AddRectFilled(from, to, colour, 1 + pick(12));
        if (turn % 5 == 1) list.AddRect(from, to, colour, 1 + pick(12), 0, 1 + pick(2));
        if (turn % 5 == 2) list.AddLine(from, to, colour, 1);
        if (turn % 5 == 3) list.AddText(nullptr, 10 + pick(30), from, colour, "blockIdx.x = 12");
        if (turn % 15 == 4) list.AddImage(ImTextureID{image.name()}, {20, 180}, {22, 182});
        list.PopClipRect();
    }
}

TEST(Shaders, DrawTheInterfaceAsTheCpuDoes) {
    const ui::Desktop desktop(700, 500);
    glfwShowWindow(desktop.window());
    ImGui::CreateContext();
    ImGui_ImplOpenGL3_Init("#version 330 core");
    const std::array<u32, 4> texels = {0xff102030, 0xff0000ff, 0x80ff0000, 0xff00ff00};
    const render::GlObject image = render::make_texture(render::colour_format, 2, 2, texels.data());
    render::SoftwareScreen screen;
    for (const float density : {1.0F, 2.0F}) {
        const render::Surface surface = {700, 500, density};
        ImGuiIO& io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.DisplaySize = {700 / density, 500 / density};
        io.DisplayFramebufferScale = {density, density};
        ImGui_ImplOpenGL3_NewFrame();
        ImGui::NewFrame();
        add_random_marks(*ImGui::GetForegroundDrawList(), image);
        ImGui::Render();
        render::clear(surface, picture::rgb(0xfff0e0));
        const std::vector<u32> blank = render::read_pixels(surface);
        ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
        const std::vector<u32> wanted = render::read_pixels(surface);
        screen.begin(surface, picture::rgb(0xfff0e0));
        ui::draw_in_software(screen, *ImGui::GetDrawData());
        screen.present();
        EXPECT_GT(unlike_pixels(blank, wanted), 10'000U);
        EXPECT_LE(unlike_pixels(render::read_pixels(surface), wanted, 4), 20U) << density;
    }
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
}

/// Names are small numbers, so asking for each finds them all.
int gl_objects_alive() {
    int alive = 0;
    for (GLuint name = 1; name < 20'000; ++name)
        alive +=
            glIsTexture(name) + glIsBuffer(name) + glIsFramebuffer(name) + glIsVertexArray(name) + glIsProgram(name);
    return alive;
}

TEST(Shaders, KeepNothingOfEarlierRunsDuringADrag) {
    const ui::Desktop desktop(64, 64);
    render::FieldPainter painter;
    render::SoftwarePainter host;
    const auto scene = std::make_shared<scene::Scene>(native::open_scene("vector-add"));
    run::Runner runner(native::tools());
    scene::Setup setup = scene::initial_state(*scene).setup;
    Control control;
    std::weak_ptr<const Store> last_cells;
    std::vector<int> alive;
    for (int step = 1; step <= 120; ++step) {
        setup.values["n"] = 100 + step + 1500 * std::abs(step % 20 - 10);
        const picture::Stage stage = merged_stage(runner.run(scene, setup, control), 32);
        for (const picture::Pane& pane : {*stage.threads, *stage.memory}) {
            ASSERT_NE(painter.prepare({pane.sheet, pane.bands, pane.lens.viewport}, {}), nullptr);
            ASSERT_NE(host.prepare({pane.sheet, pane.bands, pane.lens.viewport}, {}, {}), nullptr);
        }
        host.end_frame();
        painter.end_frame();
        ASSERT_TRUE(std::exchange(last_cells, stage.memory->sheet->cells).expired());
        if (step % 40 == 0) alive.push_back(gl_objects_alive());
    }
    EXPECT_GT(alive[0], 10);
    EXPECT_EQ(alive, std::vector(3, alive[0]));
}

}  // namespace
}  // namespace gridlens
