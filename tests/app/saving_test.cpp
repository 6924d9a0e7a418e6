// Saving changes only what was edited, and unsaved work comes back with its files.
#include <sys/stat.h>

#include "app/document/document.h"
#include "app/document/recovery.h"
#include "app/editor/proposer.h"
#include "app/scene_file/scene_file.h"
#include "gpu/platform/edited_bytes.h"
#include "gpu/platform/text_encoding.h"
#include "tests/app/scenes.h"

namespace gridlens::test::saving {
namespace {

namespace fs = std::filesystem;
using document::Document;
using document::Recovery;
using testing::AllOf;
using testing::HasSubstr;
using namespace std::string_literals;

const std::string gbk = "a // \xCF\xDF\xB3\xCC\x81\x40\nc // \xBF\xE9\n";
const std::string setup = "source = 'k.cu'\n[[launch]]\nkernel = 'k'\ngrid = 1\nblock = 1\n";

void retype(Document& work, std::string_view from, std::string_view to) {
    work.edit(scene::with_code(*work.scene(), with(work.scene()->code, from, to)), false);
}

Document bare(const fs::path& file) { return {scene::bare_scene(read_text_file(file), file), file}; }

/// As the next window does after a crash.
Document recovered(const Document& work) {
    const Scratch state;
    const document::UnsavedWork unsaved = work.unsaved_work();
    Recovery(state.path()).keep(unsaved.scene_text, unsaved.origin);
    Document next(scene::bare_scene("", {}), {});
    next.restore(Recovery::read(Recovery(state.path()).abandoned().at(0)));
    return next;
}

TEST(Saving, KeepsTheBytesThatWereNotEdited) {
    const std::vector<std::array<std::string, 4>> cases = {
        {"a // caf\xE9\r\n", "a", "b\nb", "b\r\nb // caf\xE9\r\n"},
        {gbk, "a", "b", with(gbk, "a", "b")},
        {"a // \x83\x5C\x95\x5C.\n", "a", "b", "b // \x83\x5C\x95\x5C.\n"},  // Shift-JIS
        {"a // \xFF\xFE \xE8\n", "a", "b", "b // \xFF\xFE \xE8\n"},          // CP1251
        {"a // \xE9\nc // \xC3\xA9\n", "a", "b", "b // \xE9\nc // \xC3\xA9\n"},
        {"a\r\nc\nd\re\n", "c", "线", "a\r\n线\nd\re\n"},
        {"a\rc\n", "c", "", "a\r\r"},
        {"\xEF\xBB\xBFx // café", "x", "线", "\xEF\xBB\xBF线 // café"},
        {"\xFF\xFEx\0\r\0\n\0\x0A\x4E"s, "x", "线😀", "\xFF\xFE\xBF\x7E\x3D\xD8\x00\xDE\r\0\n\0\x0A\x4E"s},
        {"\0x\0y\0\n"s, "y", "z", "\0x\0z\0\n"s},
        {"\0x\0y\0\n"s, "x", "线", "\xFE\xFF\x7E\xBF\0y\0\n"s}};
    for (const auto& [before, from, to, after] : cases) {
        const Scratch folder;
        const fs::path file = folder.write("k.cu", before);
        Document work = bare(file);
        retype(work, from, to);
        work.save(file);
        EXPECT_EQ(read_file(file), after);
        EXPECT_EQ(work.outside_change(), Document::Outside::Unchanged) << after;
        work.save(folder.write("copy.cu", "// of another style\r\n"));
        EXPECT_EQ(read_file(folder.path() / "copy.cu"), after);
    }
}

TEST(Saving, AnyEditOfLinesReadsBackAsItWasTyped) {
    const std::vector<std::string> lines = {"a\n", "a\r\n", "\r", "\n", "// \xCF\xDF\r\n", "// \xE9\n", "b"};
    for (u64 seed = 0; seed < 2000; ++seed) {
        std::string old = "// \xCF\xDF \xE9\n", text;
        for (u64 i = 0; i < mix(seed) % 6; ++i) old += lines[mix(seed * 16 + i) % lines.size()];
        for (u64 i = 8; i < 8 + mix(~seed) % 6; ++i) text += decode_text(lines[mix(seed * 16 + i) % lines.size()]);
        ASSERT_EQ(edited_bytes(old, decode_text(old), "k.cu"), old);
        ASSERT_EQ(decode_text(edited_bytes(old, text, "k.cu")), text) << old;
    }
}

TEST(Saving, RefusesLettersThatTheFileMayNotHold) {
    const Scratch folder;
    const fs::path file = folder.write("k.cu", gbk);
    for (const auto& [from, to, named] : std::vector<std::array<std::string, 3>>{
             {"c", "线", "“线” on line 2"}, {"¿é", "¿é线", "“线” on line 2"}, {"¿é", "¿", "“¿” on line 2"}}) {
        Document work = bare(file);
        retype(work, from, to);
        EXPECT_THAT(complaint([&] { work.save(file); }), AllOf(HasSubstr("k.cu is not saved"), HasSubstr(named)));
        EXPECT_THAT(complaint([&] { work.save(folder.path() / "copy.cu"); }), HasSubstr(named));
        EXPECT_EQ(read_file(file), gbk);
        EXPECT_TRUE(work.has_unsaved_class());
        EXPECT_THAT(recovered(work).scene()->code, HasSubstr(to));
    }
    const fs::path lesson = folder.write("s.toml", "# \xCF\xDF\r\n" + setup);
    Document work(scene_file::load(lesson), lesson);
    work.add_pin("A thread");
    work.save(lesson);
    EXPECT_THAT(read_file(lesson), testing::StartsWith("# \xCF\xDF\r\n" + setup));
    work.add_pin("线");
    EXPECT_THAT(complaint([&] { work.save(lesson); }), HasSubstr("s.toml is not saved"));
}

TEST(RestoredWork, ThatShowsShiftJisAsWindows1252KeepsItsBytes) {
    const Scratch folder;
    const std::string comment =
        " // \x94\x7A\x97\xF1\x82\xCC\x98\x61\x82\xF0\x8B\x81\x82\xDF\x82\xE9\x8B\x40\x94\x5C\n";
    const fs::path file = folder.write("k.cu", "x" + comment);
    Document work = bare(file);
    retype(work, "x // 配列の和を求める機能", "y // ”z—ñ‚Ì˜a‚ð‹\u0081‚ß‚é‹@”\\");
    work = recovered(work);
    EXPECT_EQ(work.scene()->code, "y // 配列の和を求める機能\n");
    work.save(file);
    EXPECT_EQ(read_file(file), "y" + comment);
}

TEST(Saving, ACommentThatIsPutBackHasItsOldBytes) {
    const Scratch folder;
    const fs::path file = folder.write("k.cu", gbk);
    Document work = bare(file);
    work.edit(scene::with_code(*work.scene(), "a\n"), false);
    work.save(file);
    work.undo();
    work = recovered(work);
    work.save(file);
    EXPECT_EQ(read_file(file), gbk);
}

TEST(Saving, FollowsAFileThatAnotherEditorConverted) {
    const Scratch folder;
    const fs::path file = folder.write("k.cu", "a // caf\xE9\n");
    Document latin = bare(file);
    retype(latin, "a", "ü");
    write_file(file, "a // café\n");
    latin.save(file);
    EXPECT_EQ(read_file(file), "ü // café\n");

    Document chinese = bare(folder.write("k.cu", gbk));
    retype(chinese, "a", "b");
    write_file(file, "a // 线程\n");
    chinese.overrule();
    chinese.save(file);
    EXPECT_EQ(read_file(file), with(gbk, "a", "b"));
}

TEST(RestoredWork, IsSavedToItsSceneAndItsSource) {
    const Scratch folder;
    const fs::path code = folder.write("caf\xE9/k.cu", "#include \"h.h\"\n" + gbk);
    const fs::path file = folder.write("caf\xE9/s.toml", "# mine\n" + setup);
    folder.write("caf\xE9/h.h", "// a header\n");
    Document work(scene_file::load(file), file);
    retype(work, "a //", "b //");
    work.add_pin("Kept");
    work = recovered(recovered(work));
    EXPECT_EQ(std::pair(work.path(), work.code_path()), std::pair(file, code));
    EXPECT_EQ(work.outside_change(), Document::Outside::Unchanged);
    EXPECT_TRUE(work.has_unsaved_code());
    work.save(work.path());
    EXPECT_FALSE(work.has_unsaved_class());
    EXPECT_EQ(read_file(code), "#include \"h.h\"\n" + with(gbk, "a", "b"));
    EXPECT_THAT(read_file(file), AllOf(HasSubstr("# mine\n" + setup), HasSubstr("Kept"), Not(HasSubstr("headers"))));
}

TEST(RestoredWork, NeitherReplacesNewerWorkNorNeedsItsFile) {
    const Scratch folder;
    const fs::path code = folder.write("k.cu", "a\n"), file = folder.write("s.toml", setup);
    Document work(scene_file::load(file), file);
    retype(work, "a", "mine");
    const document::UnsavedWork unsaved = work.unsaved_work();
    write_file(code, "newer\n");
    work.restore(unsaved);
    EXPECT_EQ(work.outside_change(), Document::Outside::Conflicting);
    EXPECT_THAT(complaint([&] { work.save(file); }), HasSubstr("changed by another program"));
    fs::remove(code);
    work.restore(unsaved);
    work.save(work.path());
    EXPECT_EQ(scene_file::load(file).code, "mine\n");
}

TEST(RestoredWork, OpensInEachStoredForm) {
    const auto restored = [](const std::string& sample) {
        const Scratch state;
        fs::copy(source_folder() / "tests/data/stored" / sample, state.path());
        Document work(scene::bare_scene("", {}), {});
        work.restore(Recovery::read(Recovery(state.path()).abandoned().at(0)));
        return work;
    };
    const Document old = restored("unsaved"), with_origin = restored("unsaved_with_origin");
    EXPECT_EQ(old.deck().pins.back().caption, "Not saved");
    EXPECT_TRUE(old.path().empty() && old.has_unsaved_class());
    EXPECT_EQ(with_origin.path(), "/tmp/class/fill.cu");
    EXPECT_THAT(with_origin.scene()->code, HasSubstr("a[i] = 2;"));
    EXPECT_THAT(with_origin.saved_code(), HasSubstr("a[i] = 1;"));
    EXPECT_TRUE(with_origin.scene()->proposed && with_origin.has_unknown_encoding());
}

TEST(RestoredWork, IsHiddenFromOtherUsers) {
    const Scratch state;
    const mode_t mask = ::umask(0);
    const auto expect_private = [](const fs::path& folder, std::ptrdiff_t files) {
        EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
        EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), files);
        for (const fs::directory_entry& file : fs::directory_iterator(folder))
            EXPECT_EQ(file.status().permissions(), fs::perms::owner_read | fs::perms::owner_write) << file;
    };
    state.write("old/1.toml", "");
    const Recovery existing(state.path() / "old");
    expect_private(state.path() / "old", 1);
    Recovery fresh(state.path() / "new");
    fresh.keep("", document::Origin());
    expect_private(state.path() / "new", 3);
    ::umask(mask);
}

}  // namespace
}  // namespace gridlens::test::saving
