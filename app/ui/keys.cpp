#include "app/ui/keys.h"

#include <cmath>

#include "app/run/commands.h"
#include "app/ui/exhibits.h"
#include "app/ui/exports.h"
#include "app/ui/files.h"
#include "app/ui/navigate.h"
#include "app/ui/player.h"

namespace gridlens::ui {
namespace {

Trigger key(int chord, int argument = 0) { return {chord, 0, argument}; }
Trigger typed(char character, int argument = 0) { return {0, character, argument}; }

/// The argument is the direction: ±1 across, ±2 down.
std::vector<Trigger> arrows(int modifier) {
    return {key(modifier | GLFW_KEY_LEFT, -1), key(modifier | GLFW_KEY_RIGHT, 1), key(modifier | GLFW_KEY_UP, -2),
            key(modifier | GLFW_KEY_DOWN, 2)};
}

std::function<void(App&, int)> plain(void (*action)(App&)) {
    return [action](App& app, int) { action(app); };
}

std::function<void(App&, int)> opens(Dialog dialog) {
    return [dialog](App& app, int) { app.open_dialog(dialog); };
}

void next_grid(App& app) {
    const std::vector<scene::GridMode> modes = run::grid_modes(app.scene(), app.state().setup);
    const auto now = std::ranges::find(modes, run::grid_mode(app.scene(), app.state().setup)) - modes.begin();
    run::set_grid_mode(app.scene(), app.state(), modes[(now + 1) % modes.size()]);
}

void flip_switch(App& app, int number) {
    if (number >= std::ssize(app.scene().switches)) return;
    const std::string& name = app.scene().switches[number].name;
    run::set_value(app.state(), name, app.state().setup.values.at(name) != 0 ? 0 : 1);
}

void next_buffer(App& app) {
    if (const run::Outcome* outcome = app.outcome()) {
        run::show_buffer(app.state(), *outcome, run::shown_buffer(*outcome, app.state().view).value_or(0) + 1);
    }
}

void next_finding(App& app) {
    const run::Outcome* outcome = app.outcome();
    if (outcome == nullptr || outcome->verdict.findings.empty()) return app.tell("There are no findings.");
    go_to_finding(app, app.next_finding % outcome->verdict.findings.size());
}

void reorder_pin(App& app, int direction) {
    if (const auto pin = app.document.pin()) app.document.move_pin(*pin, *pin + direction);
}

void toggle_beside(App& app) {
    scene::Slide& slide = app.document.slide();
    slide.beside = slide.beside ? std::nullopt : std::optional(slide.state);
    if (slide.beside) app.tell("The controls and keys change the right side. X swaps the sides.");
}

void toggle_hidden(App& app) { scene::hide_answers(app.document.slide(), !app.state().view.hidden); }

bool stop_runs(App& app) {
    const bool stopped = app.main.live.stop_run();
    return app.beside.live.stop_run() || stopped;
}

void escape(App& app) {
    if (app.notice.until > ImGui::GetTime() && app.notice.is_error) {
        app.notice = {};
    } else if (app.export_task) {
        app.export_task.reset();
        app.tell("The export was cancelled.");
    } else if (app.main.live.moving() || app.player.playing) {
        stop_playing(app);
    } else if (!stop_runs(app) && !std::exchange(app.presenting, false)) {
        app.state().selection = {};
    }
}

KeyGroup launch_keys() {
    std::vector<Trigger> switches = {key(GLFW_KEY_B)};
    for (int number = 0; number < 9; ++number) switches.push_back(key(GLFW_KEY_1 + number, number));
    return {"The launch",
            {{"Tab", "Type a slider's value; ↑ ↓ change it by 1"},
             {"G", "Grid: round up, down, by hand", {key(GLFW_KEY_G)}, plain(next_grid)},
             {"B, 1-9", "Bounds check; the scene's switches", switches, flip_switch},
             {"L",
              "Next launch",
              {key(GLFW_KEY_L)},
              [](App& a, int) {
                  if (const std::size_t count = a.scene().launch_count(); count > 0)
                      run::show_launch(a.state(), (a.state().setup.launch + 1) % count);
              }},
             {"F3", "Sliders, buffers and launches", {key(GLFW_KEY_F3)}, opens(Dialog::Setup)},
             {"F4", "Sweep the sliders", {key(GLFW_KEY_F4)}, opens(Dialog::Sweep)},
             {"N", "Next finding", {key(GLFW_KEY_N)}, plain(next_finding)},
             {"F2", "Edit the code; Esc leaves it", {key(GLFW_KEY_F2)}, plain(toggle_editor)},
             {"F8", "Next compile error", {key(GLFW_KEY_F8)}, plain(go_to_next_error)},
             {"F6", "Run the whole program; stop it", {key(GLFW_KEY_F6)}, plain(run_or_stop)},
             {"Shift+F6", "Its launch as a scene with sliders", {key(shift | GLFW_KEY_F6)}, plain(make_launch_scene)},
             {"Ctrl+Z", "Undo", {key(ctrl | GLFW_KEY_Z)}, plain(undo), true},
             {"Ctrl+Y", "Redo", {key(ctrl | GLFW_KEY_Y), key(ctrl | shift | GLFW_KEY_Z)}, plain(redo), true}}};
}

KeyGroup picture_keys() {
    return {"The picture",
            {{"I",
              "Next view; with Shift, the one before",
              {key(GLFW_KEY_I, 1), key(shift | GLFW_KEY_I, -1)},
              next_subject},
             {"Ctrl+M", "Measure the speed of this code", {key(ctrl | GLFW_KEY_M)}, plain(measure_speed)},
             {"C",
              "Colour by block, warp, thread, SM",
              {key(GLFW_KEY_C)},
              [](App& a, int) { cycle(a.state().view.colouring, 4); }},
             {"T",
              "threadIdx or global index",
              {key(GLFW_KEY_T)},
              [](App& a, int) { cycle(a.state().view.thread_label, 2); }},
             {"V", "Indices or values", {key(GLFW_KEY_V)}, [](App& a, int) { cycle(a.state().view.memory_label, 2); }},
             {"M", "Next buffer", {key(GLFW_KEY_M)}, plain(next_buffer)},
             {"A", "In its shape, or as 1D", {key(GLFW_KEY_A)}, [](App& a, int) { run::toggle_flat(a.state()); }},
             {"/", "Go to a thread or an element", {typed('/')}, opens(Dialog::GoTo)},
             {"Shift+arrows", "Move the selection", arrows(shift),
              [](App& a, int way) { move_selection(a, way % 2, way / 2); }, true},
             {"+  -",
              "Zoom",
              {typed('+', 1), typed('=', 1), typed('-', -1)},
              [](App& a, int way) { zoom_pane(a, std::pow(1.6, way)); }},
             {"Ctrl+arrows", "Pan", arrows(ctrl), [](App& a, int way) { pan_pane(a, way % 2, way / 2); }, true},
             {"O", "Keys act on the other view", {key(GLFW_KEY_O)}, plain(switch_pane)},
             {"F", "Fit", {key(GLFW_KEY_F)}, [](App& a, int) { fit_panes(a.state()); }}}};
}

KeyGroup time_keys() {
    return {"Time",
            {{",  .", "Step back, step on", {typed(',', -1), typed('.', 1)}, step},
             {"Space", "Play or pause", {key(GLFW_KEY_SPACE)}, plain(toggle_play)},
             {"<  >",
              "Slower, faster",
              {typed('<', -1), typed('>', 1)},
              [](App& a, int by) {
                  change_speed(a, by);
                  a.tell("Playing at " + speed_text(a));
              }},
             {"[  ]",
              "Step by launch, block, warp, line",
              {typed('[', -1), typed(']', 1)},
              [](App& a, int by) {
                  set_grain(a, static_cast<int>(a.state().cursor.grain) + by);
                  if (a.presenting)
                      a.tell("Stepping by " +
                             std::string(scene::grain_words.at(static_cast<std::size_t>(a.state().cursor.grain))));
              }},
             {"Home, End",
              "To the start, to the end",
              {key(GLFW_KEY_HOME, -1), key(GLFW_KEY_END, 1)},
              [](App& a, int way) { way < 0 ? go_to_start(a) : go_to_end(a); }},
             {"W", "Step the selected thread's warp", {key(GLFW_KEY_W)}, plain(step_selected_warp)},
             {"R", "Run to a line", {key(GLFW_KEY_R)}, opens(Dialog::RunToLine)},
             {"S", "Shuffle, several blocks at once", {key(GLFW_KEY_S)}, plain(shuffle)}}};
}

KeyGroup class_keys() {
    const std::vector<Trigger> clicker = {key(GLFW_KEY_PAGE_DOWN, 1), key(GLFW_KEY_RIGHT, 1), key(GLFW_KEY_DOWN, 1),
                                          key(GLFW_KEY_PAGE_UP, -1),  key(GLFW_KEY_LEFT, -1), key(GLFW_KEY_UP, -1)};
    return {"A class",
            {{"PgUp, PgDn, arrows", "Previous pin; reveal, or next pin", clicker, walk_class},
             {"F7",
              "Check the exercise; new numbers",
              {key(GLFW_KEY_F7)},
              [](App& a, int) { a.lesson.step.teaching.question ? ask_anew(a) : check_exercise(a); }},
             {"P", "Pin this state", {key(GLFW_KEY_P)}, opens(Dialog::Pin)},
             {"U", "Update the current pin", {key(GLFW_KEY_U)}, [](App& a, int) { a.document.update_pin(); }},
             {"E",
              "Edit the caption",
              {key(GLFW_KEY_E)},
              [](App& a, int) { a.open_dialog(Dialog::Caption, a.document.slide().caption); }},
             {"Delete", "Remove the current pin", {key(GLFW_KEY_DELETE)}, [](App& a, int) { a.document.remove_pin(); }},
             {"Alt+←  →",
              "Move the current pin",
              {key(alt | GLFW_KEY_LEFT, -1), key(alt | GLFW_KEY_RIGHT, 1)},
              reorder_pin},
             {"H", "Hide the answers, or reveal them", {key(GLFW_KEY_H)}, plain(toggle_hidden)},
             {"D", "Two states side by side", {key(GLFW_KEY_D)}, plain(toggle_beside)},
             {"X",
              "Swap the sides",
              {key(GLFW_KEY_X)},
              [](App& a, int) {
                  if (auto& other = a.document.slide().beside) std::swap(*other, a.state());
              }},
             {"F5",
              "Present, or stop",
              {key(GLFW_KEY_F5), key(shift | GLFW_KEY_F5), key(GLFW_KEY_F11)},
              [](App& a, int) { a.presenting = !a.presenting; }},
             {"K",
              "Present with or without the code",
              {key(GLFW_KEY_K)},
              [](App& a, int) { a.presents_code = !a.presents_code; }},
             {"Esc", "Stop, leave, or deselect", {key(GLFW_KEY_ESCAPE)}, plain(escape)}}};
}

KeyGroup file_keys() {
    return {"Files",
            {{"Ctrl+L", "Lessons", {key(ctrl | GLFW_KEY_L)}, opens(Dialog::Lessons)},
             {"Ctrl+G", "Glossary", {key(ctrl | GLFW_KEY_G)}, opens(Dialog::Glossary)},
             {"Ctrl+O", "Open", {key(ctrl | GLFW_KEY_O)}, plain(ask_open)},
             {"Ctrl+N", "New kernel", {key(ctrl | GLFW_KEY_N)}, plain(new_kernel)},
             {"Ctrl+V", "Paste a kernel", {key(ctrl | GLFW_KEY_V)}, plain(paste_kernel)},
             {"F9",
              "Load a changed file; with Shift, keep mine",
              {key(GLFW_KEY_F9), key(shift | GLFW_KEY_F9, 1)},
              [](App& a, int mine) { mine != 0 ? overrule_outside_change(a) : load_outside_change(a); }},
             {"Ctrl+S",
              "Save; with Shift, save as",
              {key(ctrl | GLFW_KEY_S), key(ctrl | shift | GLFW_KEY_S, 1)},
              [](App& a, int as) { as != 0 ? ask_save_as(a) : save(a); }},
             {"Ctrl+R",
              "Restore unsaved work; with Shift, discard",
              {key(ctrl | GLFW_KEY_R), key(ctrl | shift | GLFW_KEY_R, 1)},
              [](App& a, int drop) { drop != 0 ? discard_abandoned(a) : restore_abandoned(a); }},
             {"Ctrl+C", "Copy the figure", {key(ctrl | GLFW_KEY_C)}, plain(copy_figure)},
             {"Ctrl+E",
              "Export a figure; with Shift, every pin",
              {key(ctrl | GLFW_KEY_E), key(ctrl | shift | GLFW_KEY_E, 1)},
              [](App& a, int pins) { pins != 0 ? ask_export_pins(a) : ask_export(a); }},
             {"F12", "Save the window as a PNG", {key(GLFW_KEY_F12)}, [](App& a, int) { a.wants_screenshot = true; }},
             {"Ctrl+Q", "Quit", {key(ctrl | GLFW_KEY_Q)}, plain(quit)}}};
}

KeyGroup window_keys() {
    return {"The window",
            {{"Y", "Light, dark, high contrast", {key(GLFW_KEY_Y)}, [](App& a, int) { cycle(a.settings.theme, 3); }},
             {"Shift+Y",
              "Colour-blind-safe hues",
              {key(shift | GLFW_KEY_Y)},
              [](App& a, int) { a.settings.colour_blind = !a.settings.colour_blind; }},
             {"Ctrl +  -  0",
              "Larger, smaller, usual size",
              {key(ctrl | GLFW_KEY_EQUAL, 1), key(ctrl | shift | GLFW_KEY_EQUAL, 1), key(ctrl | GLFW_KEY_KP_ADD, 1),
               key(ctrl | GLFW_KEY_MINUS, -1), key(ctrl | GLFW_KEY_KP_SUBTRACT, -1), key(ctrl | GLFW_KEY_0)},
              scale_interface},
             {"Ctrl+,", "Display; the presenter's sliders", {key(ctrl | GLFW_KEY_COMMA)}, opens(Dialog::View)},
             {"?", "This list", {typed('?'), key(GLFW_KEY_F1)}, opens(Dialog::Keys)}}};
}

}  // namespace

void scale_interface(App& app, int direction) {
    const float most = std::clamp(std::ceil(app.most_zoom * 10) / 10, 1.0F, Settings::largest_zoom);
    const float now = std::min(app.settings.zoom, most);
    if (direction > 0 && now == most) app.tell("Nothing larger would fit.");
    const float zoom = direction == 0 ? 1 : std::round(now * 10 + static_cast<float>(direction)) / 10;
    app.settings.zoom = std::clamp(zoom, Settings::smallest_zoom, most);
}

const std::vector<KeyGroup>& key_groups() {
    static const std::vector<KeyGroup> groups = {launch_keys(), picture_keys(), time_keys(),
                                                 file_keys(),   class_keys(),   window_keys()};
    return groups;
}

}  // namespace gridlens::ui
