// Changing an open scene: revisions, edited code, saving it, and other programs' changes.
#include "app/document/commands.h"
#include "app/document/document.h"
#include "app/document/lessons.h"
#include "tests/app/scenes.h"

namespace gridlens::test {
namespace {

using document::Document;

TEST(Revise, KeepsWhatStillFitsAndIsOneUndoStep) {
    const Scratch folder;
    folder.write("add.cu", "");
    const std::filesystem::path file = folder.write("add.toml", std::string(add_scene));
    Document work(scene::load_scene(file), file);
    document::set_value(work.state(), "rows", 7);
    work.state().view.buffer = "b";
    work.deck().presented = {"rows", "by"};
    work.add_pin("seven");
    work.save(file);

    std::string text = with(add_scene, "by = { value = 4, min = 1, max = 1024 }", "");
    text = with(with(text, "(rows + by - 1) / by", "rows"), R"(, "by"])", "]");
    text = with(with(with(text, "\nb = ", "\nd = "), R"("b")", R"("d")"), "value = 20", "value = 30");
    const u64 identity = work.identity();
    work.revise(scene::parse_scene(text, "add.toml", folder.path()));
    EXPECT_EQ(work.state().setup.values, (scene::Values{{"rows", 7}, {"cols", 30}, {"bx", 8}}));
    EXPECT_EQ(work.deck().pins.at(0).state.setup.values.at("cols"), 20);
    EXPECT_EQ(work.identity(), identity);
    EXPECT_TRUE(work.has_unsaved_class());
    work.save(work.path());
    EXPECT_TRUE(scene::load_scene(file).deck == work.deck());
    EXPECT_FALSE(work.modified());

    EXPECT_TRUE(work.undo());
    EXPECT_EQ(work.state().view.buffer, "b");
    EXPECT_TRUE(work.has_unsaved_class());
}

}  // namespace
}  // namespace gridlens::test
