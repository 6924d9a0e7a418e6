#include "app/ui/widgets.h"

#include <fmt/format.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <cmath>

#include "gpu/base/text.h"

namespace gridlens::ui {

using picture::Align;
using picture::Colour;
using picture::Font;

namespace {

constexpr float button_text = 13;

Rect sharp(const Rect& rect) {
    return {std::round(rect.left), std::round(rect.top), std::round(rect.right), std::round(rect.bottom)};
}

i64 typed_number(std::string text, const scene::Values& values) {
    if (text.find('(') == std::string::npos) std::erase(text, ',');  // as in 1,024
    return scene::evaluate_integer(scene::parse_expression(std::string(trimmed(text)), "That is not a number"), values);
}

int nudge(ImGuiInputTextCallbackData* data) {
    *static_cast<int*>(data->UserData) = data->EventKey == ImGuiKey_UpArrow ? 1 : -1;
    char* end = nullptr;
    const i64 value = std::strtoll(data->Buf, &end, 10);
    if (*end != '\0' || std::abs(value / 2) > std::numeric_limits<i64>::max() / 4) return 0;
    data->DeleteChars(0, data->BufTextLen);
    data->InsertChars(0, std::to_string(value + *static_cast<int*>(data->UserData)).c_str());
    data->SelectAll();
    return 0;
}

/// Puts the Dear ImGui field that `input` makes into `rect`, and into the order of Tab.
void entry_field(App& app, const Rect& rect, const std::function<void()>& input) {
    const int number = app.entries.drawn++;
    Fonts& fonts = app.canvas.fonts();
    ImGui::PushFont(fonts.face(Font::Code), fonts.line_size(Font::Code, app.style().text_size(13)));
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                        ImVec2(app.style().px(7), std::floor((rect.height() - ImGui::GetFontSize()) / 2)));
    ImGui::PushItemFlag(ImGuiItemFlags_NoTabStop, true);
    ImGui::SetCursorScreenPos({std::round(rect.left), std::round(rect.top)});
    ImGui::SetNextItemWidth(rect.width());
    if (app.entries.wanted == number) {
        ImGui::SetWindowFocus();  // or else the entry that had the keyboard, in a later panel, cancels the move
        ImGui::SetKeyboardFocusHere();
    }
    input();
    ImGui::PopItemFlag();
    ImGui::PopStyleVar();
    ImGui::PopFont();
    if (ImGui::IsItemActive()) {
        app.entries.active = number;
        fill(app, rect, {}, app.style().px(5), app.style().theme.accent);
    }
}

}  // namespace

Hit hit_area(App& app, const std::string& id, const Rect& rect, const std::string& tip) {
    if (rect.empty()) return {};
    ImGui::SetCursorScreenPos({rect.left, rect.top});
    const bool clicked = ImGui::InvisibleButton(id.c_str(), {rect.width(), rect.height()});
    const ImRect clip = ImGui::GetCurrentWindow()->ClipRect;
    if (const Rect seen = rect.clipped({clip.Min.x, clip.Min.y, clip.Max.x, clip.Max.y}); !seen.empty())
        app.targets.push_back({id, ImGui::GetItemID(), seen});
    const Hit hit = {ImGui::IsItemHovered(), ImGui::IsItemActive(), clicked};
    if (hit.hovered && !hit.held && !tip.empty() && app.pointer_live) {
        if (ImGui::IsItemHovered(ImGuiHoveredFlags_DelayNormal)) {
            app.style().measure(tip, Font::Text);
            ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(app.style().px(9), app.style().px(6)));
            ImGui::BeginTooltip();
            if (ImGui::IsWindowAppearing()) app.wake_in(0);  // its first frame only measures it
            ImGui::PushTextWrapPos(ImGui::GetFontSize() * 26);
            ImGui::TextUnformatted(tip.c_str());
            ImGui::PopTextWrapPos();
            ImGui::EndTooltip();
            ImGui::PopStyleVar();
        } else {
            app.wake_in(0.1);
        }
    }
    return hit;
}

void fill(App& app, const Rect& rect, Colour colour, float radius, Colour stroke) {
    app.canvas.paint({picture::Box{sharp(rect).inset(stroke.a != 0 ? 0.5F : 0), colour, stroke, radius}});
}

void label(App& app, const Rect& rect, const picture::Run& run, float size, Align align) {
    const picture::Style& style = app.style();
    size = style.text_size(size);
    picture::Drawing drawing;
    const float x = align == Align::Left ? rect.left : align == Align::Right ? rect.right : rect.centre().x;
    put(drawing, style, {shortened(style, run, size, rect.width()), run.font, run.colour}, size, {x, rect.centre().y},
        align);
    app.canvas.paint(drawing);
}

void section(App& app, Rect& area, const std::string& title, const std::string& right) {
    area.cut_top(app.style().px(9));
    const Rect line = area.cut_top(app.style().text_size(11) * 2);
    label(app, line, {title, Font::TextBold, app.style().theme.muted}, 11);
    label(app, line, {right, Font::TextBold, app.style().theme.muted}, 11, Align::Right);
}

float button_width(const App& app, std::string_view text) {
    return std::ceil(app.style().width(text, Font::Text, app.style().text_size(button_text)) + app.style().px(20));
}

bool button(App& app, const Rect& rect, const std::string& text, const std::string& tip, bool strong) {
    const picture::Theme& theme = app.style().theme;
    const Hit hit = hit_area(app, text + "##" + tip, rect, tip);
    const Colour colour = strong        ? blend(theme.accent, theme.ink, hit.hovered ? 0.2F : 0)
                          : hit.hovered ? theme.highlight
                                        : theme.card;
    fill(app, rect, colour, app.style().px(5), strong ? Colour{} : theme.border);
    label(app, rect.inset(1), {text, Font::Text, strong ? theme.on_accent : theme.ink}, button_text, Align::Centre);
    return hit.clicked;
}

float choice_width(const App& app, const std::vector<std::string>& texts) {
    float width = -app.style().px(3);
    for (const std::string& text : texts) width += button_width(app, text) - app.style().px(1);
    return width;
}

std::optional<std::size_t> choice(App& app, const Rect& rect, const std::vector<std::string>& texts, std::size_t on,
                                  const std::string& tip) {
    const float extra = (rect.width() - choice_width(app, texts)) / static_cast<float>(texts.size());
    std::optional<std::size_t> clicked;
    float x = rect.left;
    for (std::size_t i = 0; i < texts.size(); ++i) {
        const float width = button_width(app, texts[i]) - app.style().px(4) + extra;
        if (button(app, {x, rect.top, x + width, rect.bottom}, texts[i], tip, i == on)) clicked = i;
        x += width + app.style().px(3);
    }
    return clicked;
}

bool toggle(App& app, const Rect& rect, const std::string& text, bool on, const std::string& tip) {
    const picture::Style& style = app.style();
    const Hit hit = hit_area(app, text, rect, tip);
    const float radius = std::round(style.px(9)), y = std::round(rect.centre().y), width = std::round(style.px(32));
    fill(app, {rect.left, y - radius, rect.left + width, y + radius}, on ? style.theme.accent : style.theme.frame,
         radius);
    const float x = rect.left + (on ? width - radius : radius);
    fill(app, Rect{x, y, x, y}.inset(style.px(2) - radius), style.theme.card, radius);
    label(app, {rect.left + width + style.px(9), rect.top, rect.right, rect.bottom},
          {text, Font::Text, style.theme.ink}, 14);
    return hit.clicked;
}

std::optional<double> track(App& app, const std::string& id, const Rect& rect, double at) {
    const picture::Style& style = app.style();
    const Hit hit = hit_area(app, id, rect);
    const float radius = style.px(7), left = rect.left + radius, length = std::max(rect.width() - 2 * radius, 1.0F);
    const float x = left + length * static_cast<float>(std::clamp(at, 0.0, 1.0)), y = std::round(rect.centre().y),
                half = style.px(2);
    fill(app, {rect.left, y - half, rect.right, y + half}, style.theme.idle, half);
    fill(app, {rect.left, y - half, x, y + half}, style.theme.accent, half);
    app.canvas.paint({picture::Box{Rect{x, y, x, y}.inset(-radius), hit.held ? style.theme.highlight : style.theme.card,
                                   style.theme.accent, radius, style.px(2)}});
    const float mouse = ImGui::GetIO().MousePos.x;
    // Taking hold of the knob must not move it.
    const bool resting = !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1) && std::abs(mouse - x) <= radius;
    if (!hit.held || resting) return std::nullopt;
    return std::clamp((mouse - left) / length, 0.0F, 1.0F);
}

void begin_entries(App& app) {
    Entries& entries = app.entries;
    entries.wanted = -1;
    if (entries.tab != 0 && entries.drawn > 0) {
        const bool back = entries.tab < 0;
        const int from = entries.active >= 0 ? entries.active : back ? entries.first : entries.first - 1;
        entries.wanted = (from + entries.drawn + (back ? -1 : 1)) % entries.drawn;
    }
    entries.drawn = entries.first = 0;
    entries.active = -1;
}

bool text_entry(App& app, const std::string& hint, const Rect& rect, std::string& text) {
    bool entered = false;
    app.style().measure(text, Font::Code);
    entry_field(app, rect, [&] {
        entered = ImGui::InputTextWithHint(("##" + hint).c_str(), hint.c_str(), &text,
                                           ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_EnterReturnsTrue);
    });
    return entered;
}

std::optional<i64> number_entry(App& app, const std::string& id, const Rect& rect, i64 value) {
    std::string text = std::to_string(value);
    int nudged = 0;
    entry_field(app, rect, [&] {
        ImGui::InputText(("##" + id).c_str(), &text,
                         ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_CallbackHistory, nudge, &nudged);
    });
    if (ImGui::IsItemEdited()) app.entries.text = text;

    std::optional<i64> typed;
    if (nudged != 0 || (ImGui::IsItemDeactivatedAfterEdit() && !ImGui::IsKeyDown(ImGuiKey_Escape))) {
        attempt(app, [&](App&) { typed = typed_number(app.entries.text, app.state().setup.values); });
    }
    return typed;
}

void scrolling(App& app, const char* id, const Rect& area, float padding, const std::function<void(Rect&)>& draw) {
    if (area.empty()) return;
    ImGui::SetCursorScreenPos({area.left, area.top});
    ImGui::BeginChild(id, {area.width(), area.height()}, ImGuiChildFlags_NavFlattened);
    const float top = area.top - std::round(ImGui::GetScrollY());
    Rect rest = {area.left + padding, top, area.right - padding, top + 1e6F};
    draw(rest);
    ImGui::SetCursorScreenPos({area.left, rest.top});
    ImGui::Dummy({1, app.style().px(6)});
    // Its scrollbar goes by the frame before.
    const ImGuiWindow& window = *ImGui::GetCurrentWindow();
    const bool overflows = std::trunc(window.DC.CursorMaxPos.y - window.DC.CursorStartPos.y) > window.SizeFull.y;
    if (!window.SkipItems && overflows != window.ScrollbarY) app.wake_in(0);
    ImGui::EndChild();
}

std::string failure_of(App& app, const std::function<void()>& work) {
    const bool in_frame = GImGui->WithinFrameScope;
    ImGuiErrorRecoveryState stacks;
    if (in_frame) ImGui::ErrorRecoveryStoreState(&stacks);
    std::string failure;
    try {
        work();
        return {};
    } catch (const Error& error) {
        failure = error.what();
    } catch (const std::system_error& error) {
        failure = error.what();
    } catch (const std::bad_alloc&) {
        failure = "This computer ran out of memory.";
    } catch (const std::exception& error) {
        app.defect = error.what();
        failure =
            fmt::format("A fault in Gridlens itself ({}). Your work is still here, and Ctrl+S saves it.", app.defect);
    }
    if (in_frame) ImGui::ErrorRecoveryTryToRecoverState(&stacks);
    return failure;
}

void attempt(App& app, const std::function<void(App&)>& action) {
    if (std::string failure = failure_of(app, [&] { action(app); }); !failure.empty())
        app.tell(std::move(failure), true);
}

}  // namespace gridlens::ui
