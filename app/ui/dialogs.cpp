// The dialog's frame, and the small dialogs.
#include "app/ui/dialogs.h"

#include <fmt/format.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <cmath>

#include "app/run/commands.h"
#include "app/ui/exhibits.h"
#include "app/ui/files.h"
#include "app/ui/keys.h"
#include "app/ui/panels.h"
#include "app/ui/widgets.h"

namespace gridlens::ui {
namespace {

using picture::Font;

void caption_body(App& app, bool new_pin) {
    heading(app, new_pin ? "Pin this state" : "Caption");
    hint(app, new_pin ? "Type its caption, and press Enter." : "It stands above the picture, and in figures.");
    if (!text_field(app)) return;
    submit(app, [&] {
        document::Document& document = app.document;
        if (new_pin) return document.add_pin(app.dialog.text);
        if (scene::teaches(document.slide())) scene::parse_prose(app.dialog.text, "A step's caption is prose");
        document.slide().caption = app.dialog.text;
        if (const auto pin = document.pin()) document.deck().pins[*pin].caption = app.dialog.text;
    });
}

void go_to_body(App& app) {
    heading(app, "Go to");
    hint(app,
         "A thread by its global index: 517, or 13, 8.\nAn element: [173], [8][13], or with a buffer's name in front.");
    if (!text_field(app)) return;
    submit(app, [&] {
        if (app.outcome() == nullptr) throw BadInput("Nothing has run yet.");
        run::go_to(app.state(), *app.outcome(), app.dialog.text);
        app.active_pane = app.state().selection.thread ? PaneKind::Threads : PaneKind::Memory;
        app.main.reveal = app.main.reveal_closely = true;
    });
}

void run_to_line_body(App& app) {
    heading(app, "Run to a line");
    if (app.outcome() == nullptr || app.outcome()->summary().line_threads.empty()) return hint(app, "Nothing has run.");
    Fonts& fonts = app.canvas.fonts();
    ImGui::PushFont(fonts.face(Font::Code), fonts.line_size(Font::Code, app.style().text_size(13)));
    bool first = true;
    for (const scene::ListedLine& line : app.outcome()->listing.lines) {
        if (!app.outcome()->summary().line_threads.contains(line.number)) continue;
        if (std::exchange(first, false)) start_here(app);
        fonts.measure(line.text, Font::Code);
        if (ImGui::Selectable(fmt::format("{}##{}", line.text, line.number).c_str(), false,
                              ImGuiSelectableFlags_NoAutoClosePopups)) {
            submit(app, [&] { app.main.live.move({run::Move::Kind::ToLine, line.number}); });
        }
    }
    ImGui::PopFont();
}

void view_body(App& app) {
    Settings& settings = app.settings;
    heading(app, "Display");
    start_here(app);
    int theme = 0;
    for (const char* name : {"Light", "Dark", "High contrast"}) {
        const auto kind = static_cast<picture::ThemeKind>(theme++);
        if (theme > 1) ImGui::SameLine();
        if (ImGui::RadioButton(name, settings.theme == kind)) settings.theme = kind;
    }
    ImGui::Checkbox("Colour-blind-safe hues", &settings.colour_blind);
    if (ImGui::Button("Smaller")) scale_interface(app, -1);
    ImGui::SameLine();
    if (ImGui::Button("Larger")) scale_interface(app, 1);
    ImGui::SameLine();
    ImGui::Text("%.0f%%", static_cast<double>(settings.zoom) * 100);

    if (!app.state().setup.values.empty()) heading(app, "Keep in view when presenting");
    std::vector<std::string>& presented = app.document.deck().presented;
    const auto offer = [&](const std::string& name, const std::string& text) {
        bool on = std::ranges::find(presented, name) != presented.end();
        if (!ImGui::Checkbox(fmt::format("{}##{}", text, name).c_str(), &on)) return;
        on ? presented.push_back(name) : static_cast<void>(std::erase(presented, name));
    };
    for (const scene::Slider& slider : app.scene().sliders) offer(slider.name, slider.label);
    for (const scene::Switch& option : app.scene().switches) offer(option.name, option.label);
}

void draw_body(App& app) {
    switch (app.dialog.kind) {
        case Dialog::None: return;
        case Dialog::Lessons: return lesson_picker_body(app);
        case Dialog::Open: return open_dialog_body(app);
        case Dialog::SaveAs: return save_dialog_body(app);
        case Dialog::Export: return export_dialog_body(app);
        case Dialog::Pin: return caption_body(app, true);
        case Dialog::Caption: return caption_body(app, false);
        case Dialog::GoTo: return go_to_body(app);
        case Dialog::RunToLine: return run_to_line_body(app);
        case Dialog::View: return view_body(app);
        case Dialog::Setup: return setup_dialog_body(app, app.setup_dialog);
        case Dialog::Sweep: return sweep_dialog_body(app, app.sweep_dialog);
        case Dialog::Keys: return keys_dialog_body(app);
        case Dialog::Run: return run_dialog_body(app);
        case Dialog::Subject: return subject_dialog_body(app);
        case Dialog::Glossary: return glossary_dialog_body(app);
        case Dialog::Unsaved: return unsaved_dialog_body(app);
    }
}

/// In the top right corner, taking no room from the body.
bool close_button(App& app) {
    const ImVec2 start = ImGui::GetCursorScreenPos();
    const float side = std::round(app.style().px(24)), right = start.x + ImGui::GetContentRegionAvail().x;
    const float top = start.y - std::round(app.style().px(5));
    const Rect rect = {right - side, top, right, top + side};
    const Hit hit = hit_area(app, "close", rect, "Close (Esc)");
    if (hit.hovered) fill(app, rect, app.style().theme.highlight, app.style().px(5));
    label(app, rect, {"×", Font::Text, app.style().theme.muted}, 20, picture::Align::Centre);
    ImGui::SetCursorScreenPos(start);
    return hit.clicked;
}

float dialog_width(Dialog kind) {
    if (kind == Dialog::Setup) return setup_dialog_width;
    if (kind == Dialog::Sweep) return sweep_dialog_width;
    if (kind == Dialog::Lessons) return lesson_picker_width;
    if (kind == Dialog::Glossary) return 860;
    if (kind == Dialog::Subject) return 600;
    return kind == Dialog::Keys ? 1190 : 560;
}

}  // namespace

void start_here(App& app) {
    if (!app.dialog.fresh) return;
    ImGui::SetKeyboardFocusHere();
    ImGui::SetNavCursorVisible(true);
}

void wrapped(App& app, const std::string& text, picture::Colour colour) {
    app.style().measure(text, Font::Text);
    ImGui::PushStyleColor(ImGuiCol_Text, im(colour));
    ImGui::TextWrapped("%s", text.c_str());
    ImGui::PopStyleColor();
}

void heading(App& app, const std::string& text) {
    Fonts& fonts = app.canvas.fonts();
    ImGui::PushFont(fonts.face(Font::TextBold), fonts.line_size(Font::TextBold, app.style().text_size(15)));
    ImGui::TextUnformatted(text.c_str());
    ImGui::PopFont();
}

void hint(App& app, const std::string& text) { wrapped(app, text, app.style().theme.muted); }

bool text_field(App& app) {
    if (app.dialog.fresh) ImGui::SetKeyboardFocusHere();
    app.style().measure(app.dialog.text, Font::Text);
    ImGui::SetNextItemWidth(-1);
    return ImGui::InputText("##text", &app.dialog.text,
                            ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
}

void submit(App& app, const std::function<void()>& action) {
    const Dialog kind = app.dialog.kind;
    app.dialog.error.clear();
    if (std::string failure = failure_of(app, action); !failure.empty()) app.dialog.error = std::move(failure);
    app.dialog.refocus = !app.dialog.error.empty();
    if (!app.dialog.refocus && app.dialog.kind == kind) app.dialog.kind = Dialog::None;  // it may have opened another
}

void draw_dialog(App& app) {
    ImGuiIO& io = ImGui::GetIO();
    // Outside dialogs the arrows belong to the clicker.
    io.ConfigFlags = app.dialog.kind == Dialog::None ? io.ConfigFlags & ~ImGuiConfigFlags_NavEnableKeyboard
                                                     : io.ConfigFlags | ImGuiConfigFlags_NavEnableKeyboard;
    if (app.dialog.kind == Dialog::None) return;
    const std::string name = fmt::format("dialog {}", static_cast<int>(app.dialog.kind));
    const bool opening = !ImGui::IsPopupOpen(name.c_str());
    if (opening) ImGui::OpenPopup(name.c_str());
    const float width = std::min(app.style().px(dialog_width(app.dialog.kind)), io.DisplaySize.x - 16);
    ImGui::SetNextWindowPos({io.DisplaySize.x / 2, io.DisplaySize.y * 0.48F}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, io.DisplaySize.y * 0.95F});
    if (!ImGui::BeginPopupModal(
            name.c_str(), nullptr,
            ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize))
        return;
    app.dialog.fresh = opening || std::exchange(app.dialog.refocus, false);
    const Dialog kind = app.dialog.kind;
    app.targets.clear();  // what lies behind is out of reach
    bool closes = close_button(app);
    if (std::string failure = failure_of(app, [&] { draw_body(app); }); !failure.empty()) {
        app.tell(std::move(failure), true);
        closes = true;
    }
    if (!app.dialog.error.empty()) wrapped(app, app.dialog.error, app.style().theme.bad);
    const bool outside = !ImGui::GetCurrentWindow()->Rect().Contains(io.MousePos);
    const bool dismissed =
        ImGui::IsKeyPressed(ImGuiKey_Escape) || (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && outside);
    // Esc, or a click beside it, closes an open list first.
    const bool had_list = std::exchange(app.dialog.has_list, GImGui->OpenPopupStack.Size > 1);
    if (closes || (dismissed && !opening && !had_list)) app.dialog.kind = Dialog::None;
    if (app.dialog.kind != kind) ImGui::CloseCurrentPopup();
    if (app.dialog.kind != kind || app.dialog.fresh || app.dialog.refocus) app.wake_in(0);
    ImGui::EndPopup();
}

}  // namespace gridlens::ui
