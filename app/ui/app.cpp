#include "app/ui/app.h"

#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include "app/run/commands.h"
#include "app/ui/work/dropped_picture.h"
#include "gpu/platform/files.h"

namespace gridlens::ui {
namespace {

Action opens(Dialog& dialog) {
    return [&dialog] { dialog.open(); };
}

/// The argument is the direction: ±1 across, ±2 down.
std::vector<Trigger> arrows(int modifier) {
    return {{modifier | GLFW_KEY_LEFT, -1},
            {modifier | GLFW_KEY_RIGHT, 1},
            {modifier | GLFW_KEY_UP, -2},
            {modifier | GLFW_KEY_DOWN, 2}};
}

/// The argument is 1 with Shift, and otherwise 0.
std::vector<Trigger> with_shift(int chord) { return {{chord, 0}, {shift | chord, 1}}; }

std::string window_title(const document::Document& document) {
    const auto pin = document.pin();
    return fmt::format("{}{}{} - Gridlens", document.scene()->title, document.has_unsaved_class() ? " *" : "",
                       pin ? fmt::format(" ({} of {})", *pin + 1, document.deck().pins.size()) : "");
}

App& app_of(GLFWwindow* window) { return *static_cast<App*>(glfwGetWindowUserPointer(window)); }

}  // namespace

App::App(Desktop& desktop, WindowState state, document::Recovery& recovery, run::RunService& service)
    : desktop_(desktop),
      document_(std::move(state.document)),
      pictures_(document_, service),
      autosave_(document_, recovery, notices_, [this] { unsaved_dialog_.open(); }),
      opener_(document_, autosave_, notices_, [this] { welcome_code(); }),
      editor_(document_, display_, [this] { player_.interrupt(); }),
      dialogs_(ui_, keyboard_, [this] { player_.pause(); }),
      top_bar_(ui_, document_, view_,
               {.present = [this] { display_.presenting = true; },
                .keys = opens(keys_dialog_),
                .display = opens(display_dialog_),
                .export_figure = opens(export_dialog_),
                .copy_figure = [this] { exporter_.copy(); },
                .save = [this] { save_dialog_.save(); },
                .open = opens(open_dialog_),
                .edit = [this] { editor_.show(!editor_.open); },
                .lessons = opens(lesson_picker_),
                .views = opens(view_dialog_),
                .start_lesson = [this] { step_.show(0); }}),
      lesson_panel_(ui_, document_, step_, opener_,
                    {.edit_code = [this] { editor_.show(true); },
                     .toggle_pin_strip = [this] { pin_strip_.toggle_in_lessons(); },
                     .choose_lesson = opens(lesson_picker_)}),
      program_panel_(ui_, document_, view_.live, run_dialog_, opener_, [this] { editor_.show(false); }) {
    add_stage_keys();
    add_work_keys();
    display_.presenting = state.presenting;
    editor_.open = state.editor_open;
    state.notice.empty() ? welcome_code() : notices_.warn(state.notice);

    glfwSetWindowUserPointer(desktop.window(), this);
    glfwSetKeyCallback(desktop.window(), [](GLFWwindow* w, int code, int scancode, int action, int modifiers) {
        app_of(w).keyboard_.take_key(code, scancode, action, modifiers);
    });
    glfwSetCharCallback(desktop.window(),
                        [](GLFWwindow* w, unsigned typed) { app_of(w).keyboard_.take_character(typed); });
    glfwSetDropCallback(desktop.window(), [](GLFWwindow* w, int count, const char** paths) {
        app_of(w).dropped_ = count > 0 ? paths[0] : "";
    });
}

void App::run() {
    const auto settings_file = [] { return config_folder() / "settings.toml"; };
    notices_.attempt([&] { display_.settings = load_settings(settings_file()); });
    Settings saved = display_.settings;
    std::string title;
    // Dear ImGui needs a frame or two after input to settle its focus and its popups' sizes.
    for (int spare_frames = 2; !wants_quit_;) {
        if (glfwWindowShouldClose(desktop_.window()) == GLFW_TRUE) {
            glfwSetWindowShouldClose(desktop_.window(), GLFW_FALSE);
            notices_.attempt([this] { quit(); });
        }
        const bool had_input = !GImGui->InputEventsQueue.empty();
        desktop_.set_full_screen(display_.presenting);
        draw_frame();
        glfwSwapBuffers(desktop_.window());
        if (const std::string now = window_title(document_); std::exchange(title, now) != now)
            glfwSetWindowTitle(desktop_.window(), now.c_str());
        if (std::exchange(saved, display_.settings) != display_.settings)
            notices_.attempt([&] { save_settings(saved, settings_file()); });

        if (desktop_.was_reset()) return;  // before sleeping, since this frame may not have been shown
        if (had_input) spare_frames = 2;
        const double wait =
            spare_frames-- > 0 || !GImGui->InputEventsQueue.empty() ? 0 : redraw_.due.value_or(1e9) - ImGui::GetTime();
        spare_frames = std::max(spare_frames, 0);
        if (wait <= 0 || wants_quit_) {
            glfwPollEvents();
        } else {
            redraw_.due ? glfwWaitEventsTimeout(wait) : glfwWaitEvents();
        }
    }
}

std::optional<WindowState> App::close() {
    if (wants_quit_ || !desktop_.was_reset()) {
        autosave_.close();
        return std::nullopt;
    }
    autosave_.checkpoint();  // closing a dead context is the driver's last chance to crash
    return WindowState{document_, display_.presenting, editor_.open,
                       "The graphics driver was reset, so the window has opened again with your work.",
                       autosave_.error()};
}

void App::draw_frame(bool pixels) {
    // Beginning a frame waits for the display, and a run can go on meanwhile.
    view_.live.start_run(document_.scene(), document_.state().setup);
    display_.begin_frame(canvas_, desktop_.surface(), desktop_.content_scale());
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    const ImGuiIO& io = ImGui::GetIO();
    redraw_ = {};
    if (io.MouseDelta.x != 0 || io.MouseDelta.y != 0 || io.MouseWheel != 0) ui_.pointer_live = true;
    follow();

    const auto shown = [this] { return std::tie(document_.deck(), view_.pointed, pictures_.beside.pointed); };
    const std::tuple<scene::Deck, std::optional<scene::Selection>, std::optional<scene::Selection>> before = shown();
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(io.DisplaySize);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(0, 0));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::Begin("Gridlens", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                     ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar(2);
    ui_.begin_frame();
    const Rect whole = {0, 0, io.DisplaySize.x, io.DisplaySize.y};
    notices_.attempt([&] { display_.presenting ? draw_presentation(whole) : draw_workspace(whole); });
    dialogs_.draw();
    ImGui::End();
    notices_.attempt([&] { step_.settle(); });
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) notices_.attempt([&] { autosave_.checkpoint(editor_.typing()); });
    if (shown() != before || canvas_.fonts().stale()) redraw_.now();

    ImGui::Render();
    notices_.attempt([&] {
        if (pixels || wants_screenshot_) canvas_.render(*ImGui::GetDrawData());
        if (!std::exchange(wants_screenshot_, false)) return;
        const bool presenting = display_.presenting;
        const bool has_panel = !document_.slide().beside && (!presenting || display_.presents_code);
        exporter_.save_screenshot(desktop_.surface(), has_panel || (editor_.open && !presenting));
    });
    canvas_.end_frame();
}

void App::take_dropped(const std::string& file) {
    if (!is_plain_picture(file)) return opener_.open(file);
    if (setup_dialog_.is_open()) return setup_dialog_.take_picture(file);
    notices_.tell(fill_with_picture(document_, view_.frame(), view_.pointed, file));
}

/// Takes the keys, and lets each part catch up with those before it.
void App::follow() {
    if (!dropped_.empty()) notices_.attempt([&] { take_dropped(std::exchange(dropped_, {})); });
    notices_.attempt([&] {
        if (!editor_.has_keyboard()) keyboard_.drop_repeats();
        if (keyboard_.dispatch([&](const Keystroke& stroke) { return take_key(stroke); })) redraw_.now();
    });
    notices_.attempt([&] { player_.follow(); });
    notices_.attempt([&] { step_.settle(); });
    notices_.attempt([&] { editor_.sync(); });
    notices_.attempt([&] { outside_.follow(editor_.typing()); });
    notices_.attempt([&] { program_panel_.follow(); });
    notices_.attempt([&] { pictures_.follow(editor_.typing()); });
    if (std::string refusal = view_.live.take_notice(); !refusal.empty()) {
        player_.pause();
        notices_.warn(std::move(refusal));
    }
    notices_.attempt([&] { code_.follow(); });
    notices_.attempt([&] { step_.follow(editor_.typing()); });
    lesson_picker_.follow();
    notices_.attempt([&] { exporter_.follow(pictures_.settled() && !step_.asking() && !code_.proposing()); });
}

/// True after a shortcut. There is one of those a frame, so that each sees what the one before it did.
bool App::take_key(const Keystroke& stroke) {
    // A mouse that was left over the picture must not stand in for the selection.
    ui_.pointer_live = false;
    view_.pointed.reset();
    const bool in_dialog = dialogs_.current() != nullptr;
    if (!in_dialog && editor_.has_keyboard()) return !editor_.take_key(stroke) && keys_.run(stroke, notices_);
    if (!in_dialog && (stroke.chord & ~shift) == GLFW_KEY_TAB) {
        ui_.tab(stroke.chord == GLFW_KEY_TAB ? 1 : -1);
        keyboard_.wait_for_focus();
    } else if (in_dialog || ui_.entry_has_keyboard()) {
        keyboard_.forward(stroke);
    } else {
        return keys_.run(stroke, notices_);
    }
    return false;
}

void App::draw_workspace(Rect area) {
    ui_.attempt([&] { top_bar_.draw(area.cut_top(ui_.whole_px(46))); });
    question_bar_.draw(area);
    const float width = area.width() / ui_.style.scale;
    const float left = ui_.whole_px(std::clamp(width * 0.18F, 200.0F, 250.0F));
    const float right = ui_.whole_px(std::clamp(width * 0.305F, 300.0F, 440.0F));
    ui_.attempt([&] { lesson_panel_.draw(area, left, right); });
    if (pin_strip_.is_shown()) ui_.attempt([&] { pin_strip_.draw(area.cut_bottom(ui_.whole_px(44))); });
    Rect controls = area.cut_left(left);
    const bool one_state = !document_.slide().beside, narrow = width <= 860;
    if (editor_.open) {
        ui_.attempt([&] {
            const Rect under = editor_panel_.draw(area, dialogs_.current() != nullptr);
            inspector_.draw(under, editor_.open);
        });
    } else if (one_state && !narrow) {  // two states need all the room
        ui_.attempt([&] { inspector_.draw(area.cut_right(right), false); });
    }
    Rect timeline = area.cut_bottom(ui_.whole_px(view_.frame().stop ? 66 : 48));
    if (editor_.open && timeline.width() < ui_.whole_px(640))
        timeline.left = controls.cut_bottom(timeline.height()).left;
    ui_.attempt([&] { controls_.draw(controls); });
    ui_.attempt([&] { timeline_.draw(timeline, !pin_strip_.is_shown()); });
    Rect stage = area.inset(ui_.whole_px(10));
    if (narrow && one_state && !editor_.open)
        ui_.attempt([&] { inspector_.draw_verdict(stage.cut_bottom(ui_.whole_px(20))); });
    if (!one_state || (narrow && !editor_.open)) ui_.attempt([&] { presenter_.draw_shared_memory(stage); });
    ui_.attempt([&] { stage_.draw(stage, editor_.open ? StagePanel::Mode::BesideEditor : StagePanel::Mode::Plain); });
    status_.draw(area);
}

void App::draw_presentation(Rect area) {
    const picture::Style usual = canvas_.style();
    canvas_.set_style(display_.slide_style(usual));
    Rect rest = area.inset(ui_.whole_px(9));
    ui_.attempt([&] { lesson_panel_.draw_words(rest); });
    ui_.attempt([&] { presenter_.draw(rest); });
    ui_.attempt([&] { stage_.draw(rest, StagePanel::Mode::Presenting); });
    canvas_.set_style(usual);
    status_.draw(area);
}

/// Call it when work has been opened. Code that has no scene yet opens in the editor.
void App::welcome_code() {
    player_.stop();
    view_.pointed.reset();
    if (!scene::awaits_proposal(*document_.scene())) return;
    editor_.open = true;
    if (guess::is_whole_program(document_.scene()->code)) run_dialog_.open();
}

void App::new_kernel() {
    opener_.open_starter_kernel([this] { editor_.go_to_line(0); });
}

void App::quit() {
    autosave_.when_kept([this] { wants_quit_ = true; });
}

void App::escape() {
    if (notices_.latest().until > ImGui::GetTime() && notices_.latest().is_error) {
        notices_.clear();
    } else if (exporter_.task() != nullptr) {
        exporter_.cancel();
        notices_.tell("The export was cancelled.");
    } else if (view_.live.moving() || player_.playing()) {
        player_.stop();
    } else if (view_.follows_values()) {
        scene::State& state = document_.state();
        if (std::exchange(state.selection, {}) == scene::Selection{}) state.view.kind = scene::ViewKind::Mapping;
        notices_.tell("Following the values was cancelled.");
    } else if (!pictures_.stop_runs() && !std::exchange(display_.presenting, false)) {
        document_.state().selection = {};
    }
}

void App::add_stage_keys() {
    std::vector<Trigger> switches = {GLFW_KEY_B};
    for (int number = 0; number < 9; ++number) switches.emplace_back(GLFW_KEY_1 + number, number);
    keys_.begin_group("The launch");
    keys_.add("Tab", "Type a slider's value; ↑ ↓ change it by 1", {}, [] {});
    keys_.add("G", "Grid: round up, down, by hand", {GLFW_KEY_G}, [this] { controls_.next_grid_mode(); });
    keys_.add("B, 1-9", "Bounds check; the scene's switches", switches, [this](int n) { controls_.flip_switch(n); });
    keys_.add("L", "Next launch", {GLFW_KEY_L}, [this] { controls_.next_launch(); });
    keys_.add("F3", "Sliders, buffers and launches", {GLFW_KEY_F3}, opens(setup_dialog_));
    keys_.add("F4", "Sweep the sliders", {GLFW_KEY_F4}, opens(sweep_dialog_));
    keys_.add("N", "Next finding", {GLFW_KEY_N}, [this] { navigator_.go_to_next_finding(); });
    keys_.add("F2", "Edit the code; Esc leaves it", {GLFW_KEY_F2}, [this] { editor_.toggle(); });
    keys_.add("F8", "Next compile error", {GLFW_KEY_F8}, [this] { code_.go_to_next_error(); });
    keys_.add("F6", "Run the whole program; stop it", {GLFW_KEY_F6}, [this] { program_panel_.run_or_stop(); });
    keys_.add("Shift+F6", "Its launch as a scene with sliders", {shift | GLFW_KEY_F6},
              [this] { program_panel_.open_launch(); });
    keys_.add("Ctrl+Z", "Undo", {ctrl | GLFW_KEY_Z}, [this] { autosave_.undo(); }).repeats = true;
    const std::vector<Trigger> redo = {ctrl | GLFW_KEY_Y, ctrl | shift | GLFW_KEY_Z};
    keys_.add("Ctrl+Y", "Redo", redo, [this] { autosave_.redo(); }).repeats = true;

    const auto view = [this]() -> scene::View& { return document_.state().view; };
    keys_.begin_group("The picture");
    keys_.add("I", "Next view; with Shift, the one before", with_shift(GLFW_KEY_I),
              [this](int back) { view_dialog_.choose_next(back != 0 ? -1 : 1); });
    keys_.add("Ctrl+M", "Measure the speed of this code", {ctrl | GLFW_KEY_M}, [this] { pictures_.measure_speed(); });
    keys_.add("C", "Colour by block, warp, thread, SM, value", {GLFW_KEY_C},
              [=] { cycle(view().colouring, scene::colouring_words.size()); });
    keys_.add("T", "threadIdx or global index", {GLFW_KEY_T}, [=] { cycle(view().thread_label, 2); });
    keys_.add("V", "Indices or values", {GLFW_KEY_V}, [=] { cycle(view().memory_label, 2); });
    keys_.add("M", "Next buffer", {GLFW_KEY_M}, [this] { navigator_.next_buffer(); });
    keys_.add("A", "In its shape, or as 1D", {GLFW_KEY_A}, [this] { run::toggle_flat(document_.state()); });
    keys_.add("/", "Go to a thread or an element", {'/'}, opens(go_to_dialog_));
    const auto select = [this](int way) { navigator_.move_selection(way % 2, way / 2); };
    keys_.add("Shift+arrows", "Move the selection", arrows(shift), select).repeats = true;
    keys_.add("+  -", "Zoom", {{'+', 1}, {'=', 1}, {'-', -1}},
              [this](int way) { navigator_.zoom(std::pow(1.6, way)); });
    keys_.add("Ctrl+arrows", "Pan", arrows(ctrl), [this](int way) { navigator_.pan(way % 2, way / 2); }).repeats = true;
    keys_.add("O", "Keys act on the other view", {GLFW_KEY_O}, [this] { navigator_.switch_pane(); });
    keys_.add("Z", "Fold a large launch, or show it whole", {GLFW_KEY_Z}, [=] { view().unfolded = !view().unfolded; });
    keys_.add("F", "Fit", {GLFW_KEY_F}, [=] { view().thread_camera = view().memory_camera = std::nullopt; });

    keys_.begin_group("Time");
    keys_.add(",  .", "Step back, step on", {{',', -1}, {'.', 1}}, [this](int way) { player_.step(way); });
    keys_.add("Space", "Play or pause", {GLFW_KEY_SPACE}, [this] { player_.toggle_play(); });
    keys_.add("<  >", "Slower, faster", {{'<', -1}, {'>', 1}}, [this](int by) { player_.change_speed(by); });
    keys_.add("[  ]", "Step by launch, block, barrier, warp, line", {{'[', -1}, {']', 1}}, [this](int by) {
        const scene::Grain& grain = document_.state().cursor.grain;
        player_.change_grain(by);
        if (display_.presenting)
            notices_.tell(fmt::format("Stepping by {}", scene::grain_words.at(static_cast<std::size_t>(grain))));
    });
    keys_.add("Home, End", "To the start, to the end", {{GLFW_KEY_HOME, -1}, {GLFW_KEY_END, 1}},
              [this](int way) { way < 0 ? player_.go_to_start() : player_.go_to_end(); });
    keys_.add("W", "Step the selected thread's warp", {GLFW_KEY_W}, [this] { player_.step_selected_warp(); });
    keys_.add("R", "Run to a line", {GLFW_KEY_R}, opens(line_dialog_));
    keys_.add("S", "Shuffle, several blocks at once", {GLFW_KEY_S}, [this] { player_.shuffle(); });
}

void App::add_work_keys() {
    keys_.begin_group("Files");
    keys_.add("Ctrl+L", "Lessons", {ctrl | GLFW_KEY_L}, opens(lesson_picker_));
    keys_.add("Ctrl+G", "Glossary", {ctrl | GLFW_KEY_G}, opens(glossary_));
    keys_.add("Ctrl+O", "Open", {ctrl | GLFW_KEY_O}, opens(open_dialog_));
    keys_.add("Ctrl+N", "New kernel", {ctrl | GLFW_KEY_N}, [this] { new_kernel(); });
    keys_.add("Ctrl+V", "Paste a kernel", {ctrl | GLFW_KEY_V}, [this] { opener_.paste_kernel(); });
    keys_.add("F9", "Load a changed file; with Shift, keep mine", with_shift(GLFW_KEY_F9),
              [this](int mine) { mine != 0 ? outside_.overrule() : outside_.load(); });
    keys_.add("Ctrl+S", "Save; with Shift, save as", with_shift(ctrl | GLFW_KEY_S),
              [this](int as) { as != 0 ? save_dialog_.open() : save_dialog_.save(); });
    keys_.add("Ctrl+R", "Restore unsaved work; with Shift, discard", with_shift(ctrl | GLFW_KEY_R),
              [this](int drop) { drop != 0 ? autosave_.discard_abandoned() : opener_.restore_abandoned(); });
    keys_.add("Ctrl+C", "Copy the figure", {ctrl | GLFW_KEY_C}, [this] { exporter_.copy(); });
    keys_.add("Ctrl+E", "Export a figure; with Shift, every pin", with_shift(ctrl | GLFW_KEY_E),
              [this](int pins) { pins != 0 ? export_dialog_.open_for_pins() : export_dialog_.open(); });
    keys_.add("F12", "Save the window as a PNG", {GLFW_KEY_F12}, [this] { wants_screenshot_ = true; });
    keys_.add("Ctrl+Q", "Quit", {ctrl | GLFW_KEY_Q}, [this] { quit(); });

    const std::vector<Trigger> clicker = {{GLFW_KEY_PAGE_DOWN, 1}, {GLFW_KEY_RIGHT, 1}, {GLFW_KEY_DOWN, 1},
                                          {GLFW_KEY_PAGE_UP, -1},  {GLFW_KEY_LEFT, -1}, {GLFW_KEY_UP, -1}};
    keys_.begin_group("A class");
    keys_.add("PgUp, PgDn, arrows", "Previous pin; reveal, or next pin", clicker,
              [this](int way) { step_.walk(way, display_.presenting); });
    keys_.add("F7", "Check the exercise; new numbers", {GLFW_KEY_F7},
              [this] { step_.slide().teaching.question ? step_.ask_anew() : step_.check_exercise(); });
    keys_.add("P", "Pin this state", {GLFW_KEY_P}, opens(pin_dialog_));
    keys_.add("U", "Update the current pin", {GLFW_KEY_U}, [this] { document_.update_pin(); });
    keys_.add("E", "Edit the caption", {GLFW_KEY_E}, opens(caption_dialog_));
    keys_.add("Delete", "Remove the current pin", {GLFW_KEY_DELETE}, [this] { document_.remove_pin(); });
    keys_.add("Alt+←  →", "Move the current pin", {{alt | GLFW_KEY_LEFT, -1}, {alt | GLFW_KEY_RIGHT, 1}},
              [this](int way) {
                  if (const auto pin = document_.pin()) document_.move_pin(*pin, *pin + way);
              });
    keys_.add("H", "Hide the answers, or reveal them", {GLFW_KEY_H},
              [this] { scene::hide_answers(document_.slide(), !document_.state().view.hidden); });
    keys_.add("D", "Two states side by side", {GLFW_KEY_D}, [this] {
        scene::Slide& slide = document_.slide();
        slide.beside = slide.beside ? std::nullopt : std::optional(slide.state);
        if (slide.beside) notices_.tell("The controls and keys change the right side. X swaps the sides.");
    });
    keys_.add("X", "Swap the sides", {GLFW_KEY_X}, [this] {
        if (auto& other = document_.slide().beside) std::swap(*other, document_.state());
    });
    keys_.add("F5", "Present, or stop", {GLFW_KEY_F5, shift | GLFW_KEY_F5, GLFW_KEY_F11},
              [this] { display_.presenting = !display_.presenting; });
    keys_.add("K", "Present with or without the code", {GLFW_KEY_K},
              [this] { display_.presents_code = !display_.presents_code; });
    keys_.add("Esc", "Stop, leave, or deselect", {GLFW_KEY_ESCAPE}, [this] { escape(); });

    Settings& settings = display_.settings;
    const std::vector<Trigger> sizes = {{ctrl | GLFW_KEY_EQUAL, 1},        {ctrl | shift | GLFW_KEY_EQUAL, 1},
                                        {ctrl | GLFW_KEY_KP_ADD, 1},       {ctrl | GLFW_KEY_MINUS, -1},
                                        {ctrl | GLFW_KEY_KP_SUBTRACT, -1}, {ctrl | GLFW_KEY_0, 0}};
    keys_.begin_group("The window");
    keys_.add("Y", "Light, dark, high contrast", {GLFW_KEY_Y}, [&settings] { cycle(settings.theme, 3); });
    keys_.add("Shift+Y", "Colour-blind-safe hues", {shift | GLFW_KEY_Y},
              [&settings] { settings.colour_blind = !settings.colour_blind; });
    keys_.add("Ctrl +  -  0", "Larger, smaller, usual size", sizes, [this](int way) { display_.zoom(way); });
    keys_.add("Ctrl+,", "Display; the presenter's sliders", {ctrl | GLFW_KEY_COMMA}, opens(display_dialog_));
    keys_.add("?", "This list", {'?', GLFW_KEY_F1}, opens(keys_dialog_));
}

}  // namespace gridlens::ui
