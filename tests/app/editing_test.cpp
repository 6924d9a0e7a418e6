// Changing an open scene: revisions, edited code, saving it, and other programs' changes.
#include "app/document/document.h"
#include "app/editor/proposer.h"
#include "app/native/tools.h"
#include "app/run/commands.h"
#include "app/run/lessons.h"
#include "app/run/runner.h"
#include "app/scene_file/scene_file.h"
#include "gpu/compile/includes.h"
#include "gpu/platform/file_watcher.h"
#include "tests/app/scenes.h"

namespace gridlens::test {
namespace {

using document::Document;

TEST(Revise, KeepsWhatStillFitsAndIsOneUndoStep) {
    const Scratch folder;
    folder.write("add.cu", "");
    const std::filesystem::path file = folder.write("add.toml", std::string(add_scene));
    Document work(scene_file::load(file), file);
    run::set_value(work.state(), "rows", 7);
    work.state().view.buffer = "b";
    work.deck().presented = {"rows", "by"};
    work.add_pin("seven");
    work.save(file);

    std::string text = with(add_scene, "by = { value = 4, min = 1, max = 1024 }", "");
    text = with(with(text, "(rows + by - 1) / by", "rows"), R"(, "by"])", "]");
    text = with(with(with(text, "\nb = ", "\nd = "), R"("b")", R"("d")"), "value = 20", "value = 30");
    const u64 identity = work.identity();
    work.revise(scene_file::parse(text, "add.toml", folder.path()));
    EXPECT_EQ(work.state().setup.values, (scene::Values{{"rows", 7}, {"cols", 30}, {"bx", 8}}));
    EXPECT_EQ(work.deck().pins.at(0).state.setup.values.at("cols"), 20);
    EXPECT_EQ(work.identity(), identity);
    EXPECT_TRUE(work.has_unsaved_class());
    work.save(work.path());
    EXPECT_TRUE(scene_file::load(file).deck == work.deck());
    EXPECT_FALSE(work.modified());

    EXPECT_TRUE(work.undo());
    EXPECT_EQ(work.state().view.buffer, "b");
    EXPECT_TRUE(work.has_unsaved_class());
}

void edit_code(Document& work, std::string_view from, std::string_view to, bool same_step = false) {
    work.edit(scene::with_code(*work.scene(), with(work.scene()->code, from, to)), same_step);
}

/// A scene file beside its code, which has Windows line ends.
class Editing : public testing::Test {
protected:
    using Outside = Document::Outside;
    const Scratch folder;
    const std::filesystem::path code = folder.write("add.cu", "// one\r\n// two\r\n");
    const std::filesystem::path file = folder.write("add.toml", std::string(add_scene));
    Document work{scene_file::load(file), file};
};

TEST_F(Editing, SavesToTheCodeFileInItsOwnLineEnds) {
    edit_code(work, "one", "1");
    edit_code(work, "two", "2", true);
    EXPECT_EQ(scene::parse_scene(scene_file::text(*work.scene(), work.deck()), "recovered", {}).code, "// 1\n// 2\n");
    work.save(file);
    EXPECT_EQ(read_file(code), "// 1\r\n// 2\r\n");
    EXPECT_EQ(scene_file::load(file).source_path, code);
    EXPECT_FALSE(work.modified());
    EXPECT_EQ(work.outside_change(), Outside::Unchanged);
    EXPECT_TRUE(work.undo());
    EXPECT_EQ(work.scene()->code, "// one\n// two\n");
    EXPECT_TRUE(work.has_unsaved_class());
}

TEST_F(Editing, NeverSavesOverAnotherProgramsCode) {
    edit_code(work, "one", "mine");
    write_file(code, "// theirs\n");
    EXPECT_EQ(work.outside_change(), Outside::Conflicting);
    EXPECT_THAT(complaint([&] { work.save(file); }), testing::HasSubstr("add.cu has been changed"));
    work.save(folder.path() / "both.toml");
    EXPECT_EQ(read_file(code), "// theirs\n");
    EXPECT_EQ(scene_file::load(work.path()).code, "// mine\n// two\n");
    edit_code(work, "mine", "still mine");
    work.save(work.path());
    EXPECT_EQ(read_file(code), "// theirs\n");
    EXPECT_EQ(scene_file::load(work.path()).code, "// still mine\n// two\n");
}

TEST_F(Editing, EitherSideOfAConflictIsOneUndoAway) {
    edit_code(work, "one", "mine");
    write_file(code, "// theirs\n");
    work.reload();
    EXPECT_EQ(work.scene()->code, "// theirs\n");
    EXPECT_FALSE(work.modified());
    work.undo();
    write_file(code, "// theirs again\n");
    work.overrule();
    work.save(file);
    EXPECT_EQ(read_file(code), "// mine\r\n// two\r\n");
    work.undo();
    EXPECT_EQ(work.scene()->code, "// theirs again\n");
}

TEST_F(Editing, AReloadedSceneFileKeepsTheSlidersAndEditedCode) {
    run::set_value(work.state(), "rows", 7);
    edit_code(work, "one", "mine");
    write_file(file, "oops");
    EXPECT_THAT(complaint([&] { work.reload(); }), testing::HasSubstr("add.toml"));
    write_file(file, with(add_scene, "value = 20", "value = 30"));
    EXPECT_EQ(work.outside_change(), Outside::Changed);
    work.reload();
    EXPECT_EQ(work.state().setup.values.at("rows"), 7);
    EXPECT_EQ(work.state().setup.values.at("cols"), 30);
    EXPECT_EQ(work.scene()->code, "// mine\n// two\n");
    work.add_pin("unsaved");
    write_file(file, add_scene);
    EXPECT_EQ(work.outside_change(), Outside::Conflicting);
}

TEST_F(Editing, ACodeFileDoesNotHoldPins) {
    Document bare(scene::bare_scene("// one\n// two\n", code), code);
    edit_code(bare, "one", "1");
    bare.save(code);
    EXPECT_FALSE(bare.modified());
    bare.add_pin("a");
    bare.save(code);
    EXPECT_EQ(read_file(code), "// 1\r\n// two\r\n");
    EXPECT_TRUE(bare.has_unsaved_class());
}

TEST_F(Editing, AHeaderThatIsOpenedByItselfStaysCode) {
    const std::filesystem::path header = folder.write("k.cuh", "// one\n");
    Document bare(scene::bare_scene("// one\n", header), header);
    edit_code(bare, "one", "1");
    bare.save(header);
    EXPECT_EQ(read_file(header), "// 1\n");
}

TEST(Watcher, SeesAHeaderOfAHeaderBeingReplaced) {
    const Scratch folder;
    folder.write("a.h", "#include \"b.h\"\n");
    const std::filesystem::path inner = folder.write("b.h", "#include \"a.h\"\n");
    std::atomic<bool> woken = false;
    FileWatcher watcher([&] {
        woken = true;
        woken.notify_one();
    });
    watcher.watch(compile::header_places("#include \"a.h\"\n", folder.path()));
    write_file(inner, "#include \"c.h\"\n");
    woken.wait(false);
    EXPECT_EQ(watcher.take_changes(), Paths{inner});
}

TEST(LiveEditing, BrokenCodeKeepsThePictureAndANewSignatureGetsALaunch) {
    use_build_cache();
    run::RunService service([] { return std::make_unique<run::Runner>(native::tools()); }, {}, {});
    run::LiveFrame live(service);
    editor::Proposer proposer({});
    Document work(
        scene::bare_scene("__global__ void k(int* a, int n) { if (threadIdx.x < n) a[threadIdx.x] = x; }", {}), {});
    const auto catch_up = [&] {
        for (bool again = true; again; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
            if (!scene::awaits_proposal(*work.scene())) live.follow(work.scene(), work.state(), {});
            again = proposer.follow(work, live, false) || proposer.busy() || !live.settled();
        }
    };
    catch_up();
    EXPECT_THAT(proposer.error(), testing::HasSubstr("\"x\" is undefined"));
    edit_code(work, "= x", "= 1");
    catch_up();
    const auto good = live.frame().outcome;
    ASSERT_NE(good, nullptr);

    edit_code(work, "= 1", "= y");
    catch_up();
    EXPECT_THAT(live.error(), testing::HasSubstr("\"y\" is undefined"));
    EXPECT_EQ(live.frame().outcome, good);

    work.undo();
    edit_code(work, "int* a,", "int* a, int* b,");
    catch_up();
    EXPECT_EQ(live.error(), "");
    EXPECT_EQ(live.frame().outcome->job().buffers.size(), 2);
    work.undo();
    EXPECT_EQ(work.scene(), good->scene);
}

}  // namespace
}  // namespace gridlens::test
