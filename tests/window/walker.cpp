#include "tests/window/walker.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <imgui_internal.h>

#include "app/native/open.h"
#include "app/run/lessons.h"
#include "gpu/platform/files.h"

namespace gridlens::test {
namespace {

using ui::ctrl;
using ui::shift;

constexpr std::array files_to_open = {"class.toml", "exercise.toml", "run.glcap", "add.cu"};
constexpr std::array file_names = {"saved",    "saved.toml", "code.cu",          "figure.png",    "figure.svg",
                                   "deck.pdf", "copy.glcap", "no folder/x.toml", "é ' \" $x.toml"};
constexpr std::array typed_numbers = {
    "0", "1", "2", "7", "31", "33", "64", "1025", "-1", "4*8", "1/0", "n", "1,024", "99999999999999999999", "x y"};
constexpr std::array typed_places = {"0",      "5",    "33",    "3, 2", "1, 1, 1",   "[7]",
                                     "[1][2]", "c[3]", "a[-1]", "[",    "9999999999"};
constexpr std::array typed_words = {"warp",  "A step", "{3 = blocks}", "{",   "`n",
                                    "%s %n", "a##b",   "“é” → 日本",   "'''", "\\"};
constexpr std::array typed_code = {"x", " ", "int j = 0;", "{", "}", "// é", "/*", "'''", "\\", "\""};
constexpr std::array editor_keys = {GLFW_KEY_LEFT,      GLFW_KEY_RIGHT,  GLFW_KEY_UP,      GLFW_KEY_DOWN,
                                    GLFW_KEY_HOME,      GLFW_KEY_END,    GLFW_KEY_PAGE_UP, GLFW_KEY_PAGE_DOWN,
                                    GLFW_KEY_BACKSPACE, GLFW_KEY_DELETE, GLFW_KEY_ENTER,   GLFW_KEY_TAB};
constexpr std::array dialog_keys = {GLFW_KEY_TAB,       GLFW_KEY_TAB,      shift | GLFW_KEY_TAB, GLFW_KEY_DOWN,
                                    GLFW_KEY_DOWN,      GLFW_KEY_UP,       GLFW_KEY_RIGHT,       GLFW_KEY_LEFT,
                                    GLFW_KEY_SPACE,     GLFW_KEY_ENTER,    GLFW_KEY_ENTER,       ctrl | GLFW_KEY_ENTER,
                                    GLFW_KEY_BACKSPACE, GLFW_KEY_PAGE_DOWN};
constexpr std::array<std::pair<int, int>, 6> window_sizes = {
    {{1280, 720}, {1280, 720}, {1024, 768}, {1366, 600}, {800, 600}, {640, 400}}};

/// Once in this many actions.
constexpr u64 rarely = 2600;

/// By a key's meaning or a button's text: it leads to a compile, or to a large picture.
bool is_costly(std::string_view name) {
    constexpr std::array starts = {"New kernel",  "Paste",           "Restore", "Its launch as",
                                   "Launch with", "Save the window", "Copy"};
    return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

bool names_a_file(const std::string& dialog) { return dialog == "open" || dialog == "save as" || dialog == "export"; }

}  // namespace

Walker::Walker(Puppet& puppet, const Scratch& home, u32 seed)
    : puppet_(puppet), home_(canonical(home.path())), random_(seed) {
    puppet_.random.seed(seed);
    // The lessons' code is compiled already.
    const scene::Scene lesson = native::open_scene("matrix-add"), exercise = native::open_scene("fix-the-check");
    home.write("class.toml",
               scene::scene_text(lesson, {.current = lesson.deck.current, .pins = {lesson.deck.current}}));
    home.write("exercise.toml", exercise.text);
    home.write("run.glcap", read_file(source_folder() / "tests/data/capture_format_2.glcap"));
    home.write("add.cu", read_file(source_folder() / "tests/data/add.cu"));
}

bool Walker::affords(const std::string& what, u64 every) {
    if (spent_[what] * every > actions) return false;
    ++spent_[what];
    return true;
}

picture::Point Walker::somewhere_in(const picture::Rect& rect) {
    const auto share = [this] { return static_cast<float>(below(960) + 20) / 1000; };
    return {rect.left + rect.width() * share(), rect.top + rect.height() * share()};
}

void Walker::note(std::string action) {
    constexpr std::size_t remembered = 40;
    trail.push_back(fmt::format("{}: {}", ++actions, action));
    if (trail.size() > remembered) trail.pop_front();
}

void Walker::press(int chord) {
    const int code = chord & ~ui::modifier_keys;
    note(fmt::format("press {}{}GLFW key {}", (chord & ctrl) != 0 ? "Ctrl+" : "", (chord & shift) != 0 ? "Shift+" : "",
                     code));
    puppet_.press(chord);
}

void Walker::type(const std::string& text) {
    note("type " + text);
    puppet_.type(text);
}

void Walker::use_shortcut() {
    const std::vector<ui::KeyGroup>& groups = puppet_.keys.groups();
    const std::vector<ui::Binding>& bindings = groups[below(groups.size())].bindings;
    const ui::Binding& binding = bindings[below(bindings.size())];
    if (binding.triggers.empty() || binding.meaning == "Quit") return;
    const ui::Trigger trigger = any_of(binding.triggers);
    if (is_costly(binding.meaning) && !affords(std::string(binding.meaning), rarely)) return;
    if (puppet_.editor.has_keyboard() && (trigger.character != 0 || (trigger.chord & ctrl) != 0)) return;
    // Several come at once from a key that is held, before the picture has caught up.
    const u32 times = (binding.repeats || trigger.character == '.' || trigger.character == ',') && one_in(3) ? 4 : 1;
    for (u32 time = 0; time < times; ++time) {
        note(fmt::format("press {} ({}), for {}", binding.keys, binding.meaning, trigger.argument));
        puppet_.press(trigger.chord, static_cast<char32_t>(trigger.character));
    }
}

void Walker::use_control() {
    if (puppet_.widgets.targets.empty()) return;
    const ui::MouseTarget target = any_of(puppet_.widgets.targets);
    const picture::Point at = somewhere_in(target.rect);
    const std::string name = target.name.substr(0, target.name.find("##"));
    if (is_costly(name) && !affords(name, rarely)) return;
    switch (below(10)) {
        case 0:
            note("rest on " + name);
            puppet_.move(at);
            for (int frame = 0; frame < 2; ++frame) puppet_.frame(0.3);
            return;
        case 1:
            note("drag " + name);
            puppet_.move(at);
            puppet_.button(true);
            for (int move = 0; move < 2; ++move) puppet_.move(somewhere_in(target.rect.inset(-60)));
            puppet_.button(false);
            return puppet_.frame();
        case 2:
            note("scroll over " + name);
            puppet_.move(at);
            return puppet_.wheel(one_in(2) ? -3 : 3);
        default:
            note("click " + name);
            clicked.insert(name.substr(0, name.find_first_of("0123456789")));
            return puppet_.click(at);
    }
}

void Walker::use_picture() {
    const auto is_picture = [](const ui::MouseTarget& target) {
        return target.name == "threads" || target.name == "memory" || target.name == "diagram";
    };
    std::erase_if(puppet_.widgets.targets, std::not_fn(is_picture));  // the next frame lists them all again
    use_control();
}

void Walker::use_entry() {
    if (!puppet_.widgets.entry_has_keyboard()) {
        for (u32 tabs = below(3); tabs < 3; ++tabs) press(GLFW_KEY_TAB);
        if (!puppet_.widgets.entry_has_keyboard()) return;
    }
    one_in(4) ? press(one_in(2) ? GLFW_KEY_UP : GLFW_KEY_DOWN) : type(any_of(typed_numbers));
    press(one_in(6) ? GLFW_KEY_ESCAPE : GLFW_KEY_ENTER);
}

/// Dear ImGui's own widgets are in no list, so the mouse feels for one.
void Walker::click_in_dialog() {
    if (GImGui->OpenPopupStack.empty() || GImGui->OpenPopupStack.back().Window == nullptr) return;
    const ImRect window = GImGui->OpenPopupStack.back().Window->Rect();
    picture::Point at;
    for (int tries = 0; tries < 6 && (tries == 0 || GImGui->HoveredId == 0); ++tries) {
        at = somewhere_in({window.Min.x, window.Min.y, window.Max.x, window.Max.y});
        note(fmt::format("move to {:.0f}, {:.0f}", at.x, at.y));
        puppet_.move(at);
    }
    note("click there");
    puppet_.click(at);
}

bool Walker::leaves_home() const {
    if (!names_a_file(puppet_.dialog())) return false;
    const std::string folder = weakly_canonical(home_ / puppet_.dialogs.current()->text()).parent_path().string();
    const bool is_home = weakly_canonical(home_ / puppet_.dialogs.current()->text() / "x").parent_path() == home_ &&
                         puppet_.dialogs.current()->text().ends_with('/');
    return !is_home && !(folder + "/").starts_with(home_.string() + "/");
}

void Walker::use_dialog() {
    const std::string dialog = puppet_.dialog();
    // What follows is one key or one click, or else gives a whole name, so no file outside is ever reached.
    if (leaves_home() || one_in(dialog == "keys" ? 2 : 9)) return press(GLFW_KEY_ESCAPE);
    const u32 choice = below(10);
    if (choice < 3) return press(any_of(dialog_keys));
    if (choice < 6) return click_in_dialog();
    if (choice < 7 || !ImGui::GetIO().WantTextInput) return one_in(3) ? use_control() : click_in_dialog();
    press(ctrl | GLFW_KEY_A);
    if (names_a_file(dialog)) {
        type(dialog == "open" && !one_in(3) ? any_of(files_to_open) : any_of(file_names));
    } else if (dialog == "go to") {
        type(any_of(typed_places));
    } else {
        type(dialog == "setup" || dialog == "sweep" ? any_of(typed_numbers) : any_of(typed_words));
    }
    if (!leaves_home() && !one_in(4)) press(GLFW_KEY_ENTER);
}

/// Typing never pauses here, so only an edit that is kept costs a compile.
void Walker::edit_code() {
    const std::string before = puppet_.scene().code;
    for (u32 edits = below(8); edits < 8; ++edits) {
        const u32 choice = below(10);
        if (choice < 3) {
            type(any_of(typed_code));
        } else if (choice < 9) {
            press(any_of(editor_keys) | (one_in(3) ? shift : 0) | (one_in(5) ? ctrl : 0));
        } else {
            press(ctrl | any_of(std::array{GLFW_KEY_A, GLFW_KEY_C, GLFW_KEY_X, GLFW_KEY_V}));
        }
    }
    if (puppet_.scene().code != before && !affords("a compile", rarely)) {
        const std::string edited = puppet_.scene().code;
        int undone = 0;
        for (; puppet_.scene().code != before && undone < 20; ++undone) press(ctrl | GLFW_KEY_Z);
        EXPECT_EQ(puppet_.scene().code, before);
        for (int time = 0; time < undone; ++time) press(ctrl | GLFW_KEY_Y);
        EXPECT_EQ(puppet_.scene().code, edited);
        for (int time = 0; time < undone; ++time) press(ctrl | GLFW_KEY_Z);
    }
    puppet_.frame(3);
    if (!one_in(4)) press(one_in(2) ? GLFW_KEY_ESCAPE : GLFW_KEY_F2);
}

void Walker::drop(const std::string& name) {
    note("drop " + name);
    puppet_.drop(name);
}

void Walker::use_desktop() {
    if (one_in(2)) {
        const auto [width, height] = any_of(window_sizes);
        note(fmt::format("resize to {} x {}", width, height));
        return puppet_.resize(width, height);
    }
    drop(one_in(4) ? any_of(file_names) : any_of(files_to_open));
}

void Walker::act() {
    if (one_in(4) && !puppet_.editor.typing())
        puppet_.frame(0.6);  // so that play goes on, and not every click is a double one
    if (one_in(150)) return use_desktop();
    if (!puppet_.dialog().empty()) return use_dialog();
    if (puppet_.widgets.entry_has_keyboard()) return use_entry();
    // Code of the walk's own needs nvcc at every turn, so the walk soon goes back to a lesson.
    const bool own_code =
        puppet_.document.has_unsaved_code() || puppet_.scene().proposed || !puppet_.code.errors().empty();
    if (own_code && one_in(6)) return drop(any_of(run::lessons()).id);
    if (puppet_.editor.has_keyboard() && !one_in(3)) return edit_code();
    const u32 choice = below(100);
    if (choice < 35) return use_control();
    if (choice < 48) return use_picture();
    if (choice < 51 && !puppet_.editor.has_keyboard()) return use_entry();
    if (choice < 56) return press(GLFW_KEY_PAGE_DOWN);
    if (choice < 58 && !puppet_.editor.has_keyboard()) return press(GLFW_KEY_I | (one_in(3) ? shift : 0));
    if (choice < 59 && !puppet_.editor.has_keyboard()) return press(ctrl | GLFW_KEY_L);
    use_shortcut();
}

}  // namespace gridlens::test
