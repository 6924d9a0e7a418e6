// What all the hardware views share: how one is chosen, stored, and pictured in small.
#include <set>

#include "app/cairo/thumbnail.h"
#include "app/course/glossary.h"
#include "app/native/open.h"
#include "app/run/lessons.h"
#include "tests/app/scenes.h"

namespace gridlens::test {
namespace {

TEST(Hosting, AViewAndItsSettingsAreSavedWithTheScene) {
    const scene::Scene chosen = native::open_choice(
        {.name = "vector-add", .show = "warps", .hardware = {"gpu=t4", "resident_warps=12", "cycle=0"}});
    const scene::View saved =
        scene::parse_scene(scene::scene_text(chosen, chosen.deck), "saved", {}).deck.current.state.view;
    EXPECT_EQ(saved.kind, scene::ViewKind::Warps);
    EXPECT_EQ(saved.hardware, (scene::Hardware{.gpu = "t4", .resident_warps = 12, .cycle = 0}));
}

TEST(Hosting, ABadChoiceNamesItsCause) {
    const auto refusal = [](const std::string& view, const std::string& setting) {
        return complaint([&] { native::open_choice({.name = "vector-add", .show = view, .hardware = {setting}}); });
    };
    EXPECT_EQ(refusal("bank", "sms=1"), "there is no view named bank; did you mean banks?");
    EXPECT_EQ(refusal("sms", "sms=0"), "sms needs a whole number from 1 to 1,024, not '0'");
    EXPECT_EQ(refusal("sms", "register=8"), "--hardware has no key register; did you mean registers?");
    EXPECT_EQ(refusal("sms", "t4"), "--hardware needs KEY=VALUE, not t4");
}

TEST(Hosting, EachLessonHasAThumbnailOfItsOwn) {
    use_build_cache();
    std::set<std::vector<u32>> pictures;
    for (const run::Lesson& lesson : run::lessons()) {
        Control control;
        const auto scene = std::make_shared<const scene::Scene>(native::open_scene(lesson.id));
        const cairo::Thumbnail made = cairo::thumbnail_of(scene, 164, 82, picture::theme_of({}), control);
        ASSERT_EQ(made.pixels.size(), 164U * 82) << lesson.id;
        EXPECT_GT(std::set(made.pixels.begin(), made.pixels.end()).size(), 20U) << lesson.id;
        EXPECT_TRUE(pictures.insert(made.pixels).second) << lesson.id;
    }
}

TEST(Hosting, TheGlossaryIsSearchedByNameFirst) {
    const std::vector<course::Term> terms = {{"lane", {}, "A place in a Warp."},
                                             {"half-warp", {}, "Half."},
                                             {"warp size", {}, "Its lanes."},
                                             {"warp", {"warps"}, "Threads."},
                                             {"__syncthreads", {"barrier"}, "It waits."}};
    const auto found = [&](std::string_view text) {
        std::vector<std::string> names;
        for (const course::Term* term : course::search_terms(text, terms)) names.push_back(term->name);
        return names;
    };
    EXPECT_THAT(found(" WARP"), testing::ElementsAre("warp", "warp size", "half-warp", "lane"));
    EXPECT_THAT(found("barr"), testing::ElementsAre("__syncthreads"));
    EXPECT_THAT(found(""), testing::ElementsAre("half-warp", "lane", "__syncthreads", "warp", "warp size"));
    EXPECT_THAT(found("texture"), testing::IsEmpty());
}

}  // namespace
}  // namespace gridlens::test
