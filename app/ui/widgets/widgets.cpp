#include "app/ui/widgets/widgets.h"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include "app/explore/typed_number.h"
#include "gpu/base/text.h"

namespace gridlens::ui {
namespace {

constexpr float button_text = 13;

Rect sharp(const Rect& rect) {
    return {std::round(rect.left), std::round(rect.top), std::round(rect.right), std::round(rect.bottom)};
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

}  // namespace

void Widgets::begin_frame() {
    entries_.wanted = -1;
    if (const int way = std::exchange(entries_.tab, 0); way != 0 && entries_.drawn > 0) {
        const int from = entries_.active >= 0 ? entries_.active : way < 0 ? entries_.first : entries_.first - 1;
        entries_.wanted = (from + entries_.drawn + way) % entries_.drawn;
    }
    entries_.drawn = entries_.first = 0;
    entries_.active = -1;
    targets.clear();
}

Rect Widgets::take(Rect& area, Rect (Rect::*cut)(float), float size, float gap) const {
    const Rect strip = (area.*cut)(size);
    (area.*cut)(px(gap));
    return strip;
}

Hit Widgets::hit_area(const std::string& id, const Rect& rect, const std::string& tip) {
    if (rect.empty()) return {};
    ImGui::SetCursorScreenPos({rect.left, rect.top});
    const bool clicked = ImGui::InvisibleButton(id.c_str(), {rect.width(), rect.height()});
    const ImRect clip = ImGui::GetCurrentWindow()->ClipRect;
    if (const Rect seen = rect.clipped({clip.Min.x, clip.Min.y, clip.Max.x, clip.Max.y}); !seen.empty())
        targets.push_back({id, ImGui::GetItemID(), seen});
    const Hit hit = {ImGui::IsItemHovered(), ImGui::IsItemActive(), clicked};
    if (hit.hovered && !hit.held && !tip.empty() && pointer_live) {
        if (ImGui::IsItemHovered(ImGuiHoveredFlags_DelayNormal)) {
            load_glyphs(tip);
            ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(9), px(6)));
            ImGui::BeginTooltip();
            if (ImGui::IsWindowAppearing()) wake_in(0);  // a tooltip is only measured in its first frame
            ImGui::PushTextWrapPos(ImGui::GetFontSize() * 26);
            ImGui::TextUnformatted(tip.c_str());
            ImGui::PopTextWrapPos();
            ImGui::EndTooltip();
            ImGui::PopStyleVar();
        } else {
            wake_in(0.1);
        }
    }
    return hit;
}

void Widgets::fill(const Rect& rect, Colour colour, float radius, Colour stroke) {
    paint({picture::Box{sharp(rect).inset(stroke.a != 0 ? 0.5F : 0), colour, stroke, radius}});
}

void Widgets::label(const Rect& rect, const picture::Run& run, float size, Align align) {
    size = style.text_size(size);
    picture::Drawing drawing;
    const float x = align == Align::Left ? rect.left : align == Align::Right ? rect.right : rect.centre().x;
    put(drawing, style, {shortened(style, run, size, rect.width()), run.font, run.colour}, size, {x, rect.centre().y},
        align);
    paint(drawing);
}

void Widgets::paragraph(Rect& area, const std::vector<picture::Run>& runs, float size, float indent) {
    picture::Drawing drawing;
    area.cut_top(picture::flow(drawing, style, runs, size, {area.left, area.top}, area.width(), indent));
    paint(drawing);
}

void Widgets::section(Rect& area, const std::string& title, const std::string& right) {
    area.cut_top(px(9));
    const Rect line = area.cut_top(text_size(11) * 2);
    label(line, {title, Font::TextBold, theme.muted}, 11);
    label(line, {right, Font::TextBold, theme.muted}, 11, Align::Right);
}

float Widgets::button_width(std::string_view text) const {
    return std::ceil(text_width(text, Font::Text, button_text) + px(20));
}

bool Widgets::button(const Rect& rect, const std::string& text, const std::string& tip, bool strong) {
    const Hit hit = hit_area(text + "##" + tip, rect, tip);
    const Colour usual = hit.hovered ? theme.highlight : theme.card;
    fill(rect, strong ? blend(theme.accent, theme.ink, hit.hovered ? 0.2F : 0) : usual, px(5),
         strong ? Colour{} : theme.border);
    label(rect.inset(1), {text, Font::Text, strong ? theme.on_accent : theme.ink}, button_text, Align::Centre);
    return hit.clicked;
}

bool Widgets::button_right(Rect& row, float gap, const std::string& text, const std::string& tip, bool strong) {
    return button(take_right(row, button_width(text), gap), text, tip, strong);
}

float Widgets::choice_width(const std::vector<std::string>& texts) const {
    float width = -px(3);
    for (const std::string& text : texts) width += button_width(text) - px(1);
    return width;
}

std::optional<std::size_t> Widgets::choice(const Rect& rect, const std::vector<std::string>& texts, std::size_t on,
                                           const std::string& tip) {
    const float extra = (rect.width() - choice_width(texts)) / static_cast<float>(texts.size());
    std::optional<std::size_t> clicked;
    float x = rect.left;
    for (std::size_t i = 0; i < texts.size(); ++i) {
        const float width = button_width(texts[i]) - px(4) + extra;
        if (button({x, rect.top, x + width, rect.bottom}, texts[i], tip, i == on)) clicked = i;
        x += width + px(3);
    }
    return clicked;
}

bool Widgets::toggle(const Rect& rect, const std::string& text, bool on, const std::string& tip) {
    const Hit hit = hit_area(text, rect, tip);
    const float radius = whole_px(9), y = std::round(rect.centre().y), width = whole_px(32);
    fill({rect.left, y - radius, rect.left + width, y + radius}, on ? theme.accent : theme.frame, radius);
    const float x = rect.left + (on ? width - radius : radius);
    fill(Rect{x, y, x, y}.inset(px(2) - radius), theme.card, radius);
    label({rect.left + width + px(9), rect.top, rect.right, rect.bottom}, plain(text), 14);
    return hit.clicked;
}

std::optional<double> Widgets::track(const std::string& id, const Rect& rect, double at) {
    const Hit hit = hit_area(id, rect);
    const float radius = px(7), left = rect.left + radius, length = std::max(rect.width() - 2 * radius, 1.0F);
    const float x = left + length * static_cast<float>(std::clamp(at, 0.0, 1.0)), y = std::round(rect.centre().y),
                half = px(2);
    fill({rect.left, y - half, rect.right, y + half}, theme.idle, half);
    fill({rect.left, y - half, x, y + half}, theme.accent, half);
    paint({picture::Box{Rect{x, y, x, y}.inset(-radius), hit.held ? theme.highlight : theme.card, theme.accent, radius,
                        px(2)}});
    const float mouse = ImGui::GetIO().MousePos.x;
    // Taking hold of the knob must not move it.
    const bool resting = !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1) && std::abs(mouse - x) <= radius;
    if (!hit.held || resting) return std::nullopt;
    return std::clamp((mouse - left) / length, 0.0F, 1.0F);
}

void Widgets::scrolling(const char* id, const Rect& area, float padding, const std::function<void(Rect&)>& draw) {
    if (area.empty()) return;
    ImGui::SetCursorScreenPos({area.left, area.top});
    ImGui::BeginChild(id, {area.width(), area.height()}, ImGuiChildFlags_NavFlattened);
    const float top = area.top - std::round(ImGui::GetScrollY());
    Rect rest = {area.left + padding, top, area.right - padding, top + 1e6F};
    draw(rest);
    ImGui::SetCursorScreenPos({area.left, rest.top});
    ImGui::Dummy({1, px(6)});
    // Dear ImGui decides on the scrollbar by the frame before.
    const ImGuiWindow& window = *ImGui::GetCurrentWindow();
    const bool overflows = std::trunc(window.DC.CursorMaxPos.y - window.DC.CursorStartPos.y) > window.SizeFull.y;
    if (!window.SkipItems && overflows != window.ScrollbarY) wake_in(0);
    ImGui::EndChild();
}

/// Puts the Dear ImGui field that `input` makes into `rect`, and into the order of Tab.
void Widgets::entry_field(const Rect& rect, const Action& input) {
    const int number = entries_.drawn++;
    push_font(Font::Code, 13);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                        ImVec2(px(7), std::floor((rect.height() - ImGui::GetFontSize()) / 2)));
    ImGui::PushItemFlag(ImGuiItemFlags_NoTabStop, true);
    ImGui::SetCursorScreenPos({std::round(rect.left), std::round(rect.top)});
    ImGui::SetNextItemWidth(rect.width());
    if (entries_.wanted == number) {
        ImGui::SetWindowFocus();  // or else the entry that had the keyboard, in a later panel, cancels the move
        ImGui::SetKeyboardFocusHere();
    }
    input();
    ImGui::PopItemFlag();
    ImGui::PopStyleVar();
    ImGui::PopFont();
    if (ImGui::IsItemActive()) {
        entries_.active = number;
        fill(rect, {}, px(5), theme.accent);
    }
}

bool Widgets::text_entry(const std::string& hint, const Rect& rect, std::string& text) {
    bool entered = false;
    load_glyphs(text, Font::Code);
    entry_field(rect, [&] {
        entered = ImGui::InputTextWithHint(("##" + hint).c_str(), hint.c_str(), &text,
                                           ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_EnterReturnsTrue);
    });
    return entered;
}

std::optional<i64> Widgets::number_entry(const std::string& id, const Rect& rect, i64 value,
                                         const scene::Values& names) {
    std::string text = std::to_string(value);
    int nudged = 0;
    entry_field(rect, [&] {
        ImGui::InputText(("##" + id).c_str(), &text,
                         ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_CallbackHistory, nudge, &nudged);
    });
    if (ImGui::IsItemEdited()) entries_.text = text;

    std::optional<i64> typed;
    if (nudged != 0 || (ImGui::IsItemDeactivatedAfterEdit() && !ImGui::IsKeyDown(ImGuiKey_Escape)))
        attempt([&] { typed = explore::typed_number(entries_.text, "That is not a number", names); });
    return typed;
}

void Widgets::heading(const std::string& text) {
    push_font(Font::TextBold, 15);
    ImGui::TextUnformatted(text.c_str());
    ImGui::PopFont();
}

void Widgets::wrapped(const std::string& text, Colour colour) {
    load_glyphs(text);
    ImGui::PushStyleColor(ImGuiCol_Text, im(colour));
    ImGui::TextWrapped("%s", text.c_str());
    ImGui::PopStyleColor();
}

void Widgets::push_font(Font font, float size) {
    ImGui::PushFont(canvas_.fonts().face(font), canvas_.fonts().line_size(font, style.text_size(size)));
}

}  // namespace gridlens::ui
