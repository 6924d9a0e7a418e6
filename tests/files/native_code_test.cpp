// A file is data: its code runs natively only when the user asks.
#include <fmt/format.h>

#include <thread>

#include "app/figure_file/carried.h"
#include "app/native/open.h"
#include "app/scene_file/scene_file.h"
#include "app/views/live_diagram.h"
#include "gpu/platform/files.h"
#include "tests/app/command_line.h"
#include "tests/views/viewing.h"

namespace gridlens::test {
namespace {

/// A scene whose code leaves a file behind as soon as it is loaded natively.
class NativeCode : public testing::Test {
protected:
    std::string marking_code() const {
        return fmt::format("struct Mark {{ Mark() {{ fclose(fopen(\"{}\", \"w\")); }} }} mark;\n", in("mark"));
    }
    std::string in(const char* name) const { return folder.path() / name; }
    bool ran() const { return std::filesystem::remove(in("mark")); }

    Scratch folder;
    std::string scene_file = folder.write("speed.toml", "code = '''\n" + marking_code() + R"(
__global__ void fill(int* out, int n) { if (threadIdx.x < n) out[threadIdx.x] = 1; }
'''
[sliders]
n = { value = 4, max = 8 }
[buffers]
out = { shape = ["n"] }
[[launch]]
kernel = "fill"
grid = [1]
block = [8]
args = ["out", "n"]
[state]
show = "speed"
[[pin]]
show = "speed"
text = "There are {4 = view.size} elements."
[pin.beside]
show = "speed"
)");
};

TEST_F(NativeCode, NoFileAsksToBeTimed) {
    for (const Arguments& command : {Arguments{"figure", scene_file, "-o", in("a.svg"), "--carry", "state"},
                                     {"figure", in("a.svg"), "-o", in("b.svg")},
                                     {"figure", scene_file, "-o", in("c.svg"), "--pin", "1"},
                                     {"figure", scene_file, "-o", in("d.pdf"), "--steps", "lesson"},
                                     {"lessons", "--check", scene_file},
                                     {"inspect", scene_file}}) {
        const Answer answer = run_gridlens(command);
        EXPECT_EQ(answer.status, 0) << answer.out << answer.err;
        EXPECT_FALSE(ran()) << command.back();
    }
    Viewing shown(native::open_scene(scene_file), scene::ViewKind::Speed);
    EXPECT_TRUE(shown.says("kernel alone (estimate)"));
    EXPECT_TRUE(shown.says("--measure"));
    EXPECT_FALSE(ran());
}

TEST_F(NativeCode, AFlagAsksAndTheFigureDoesNotPassThatOn) {
    EXPECT_EQ(run_gridlens({"figure", scene_file, "-o", in("a.svg"), "--measure"}).status, 0);
    EXPECT_TRUE(ran());
    EXPECT_EQ(run_gridlens({"figure", scene_file, "-o", in("a.svg"), "--show", "speed"}).status, 0);
    EXPECT_TRUE(ran());
    EXPECT_EQ(run_gridlens({"figure", in("a.svg"), "-o", in("b.svg")}).status, 0);
    EXPECT_FALSE(ran());
}

TEST_F(NativeCode, OnlyALessonItselfIsBuiltIn) {
    const scene::Scene lesson = native::open_scene("vector-add");
    EXPECT_TRUE(run::is_built_in(lesson));
    EXPECT_FALSE(run::is_built_in(scene::with_code(lesson, marking_code() + lesson.code)));
    // Beside a copy, a header could stand in for one that every compile includes.
    EXPECT_FALSE(run::is_built_in(scene_file::parse(lesson.text, "vector-add", folder.path())));
    EXPECT_FALSE(run::is_built_in(scene::parse_scene(read_file(scene_file), "vector-add", {})));
    scene::Scene changed = lesson;
    changed.headers["stdio.h"] = marking_code();
    EXPECT_FALSE(run::is_built_in(changed));
    changed = lesson;
    changed.from_figure = true;
    EXPECT_FALSE(run::is_built_in(changed));
}

TEST_F(NativeCode, ConsentEndsWithTheSceneThatItWasGivenFor) {
    views::LiveDiagram live([] {});
    const auto offers_timing = [&](Viewing& shown) {
        for (live.follow(shown.frame()); !live.settled(); live.follow(shown.frame()))
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        return live.shown()->diagram->offers_timing();
    };
    Viewing first(native::open_scene(scene_file), scene::ViewKind::Speed);
    EXPECT_TRUE(offers_timing(first));
    EXPECT_FALSE(ran());
    live.allow_timing(first.outcome()->scene);
    EXPECT_FALSE(offers_timing(first));
    EXPECT_TRUE(ran());
    Viewing second(native::open_scene(scene_file), scene::ViewKind::Speed);
    EXPECT_TRUE(offers_timing(second));
    EXPECT_FALSE(ran());
}

}  // namespace
}  // namespace gridlens::test
