#include "app/ui/widgets/canvas.h"

#include <imgui_impl_opengl3.h>

#include <cmath>
#include <exception>

#include "app/render/screen.h"

namespace gridlens::ui {
namespace {

void paint_box(ImDrawList& list, const picture::Box& box) {
    const ImVec2 first = {box.rect.left, box.rect.top}, last = {box.rect.right, box.rect.bottom};
    if (box.fill.a != 0) list.AddRectFilled(first, last, im(box.fill), box.radius);
    if (box.stroke.a == 0) return;
    list.PathRect(first, last, box.radius);
    list.PathStroke(im(box.stroke), ImDrawFlags_Closed, box.line);
}

void paint_path(ImDrawList& list, const picture::Path& path) {
    for (const picture::Point point : path.points) list.PathLineTo(im(point));
    if (path.fill.a != 0) {
        list.PathFillConvex(im(path.fill));
    } else {
        list.PathStroke(im(path.stroke), ImDrawFlags_None, path.line);
    }
}

void paint_text(ImDrawList& list, const picture::Text& text, const Fonts& fonts) {
    ImFont* face = fonts.face(text.font);
    const float size = fonts.line_size(text.font, text.size);
    const ImVec2 corner = {std::round(text.at.x), std::round(text.at.y - face->GetFontBaked(size)->Ascent)};
    list.AddText(face, size, corner, im(text.colour), text.text.data(), text.text.data() + text.text.size());
}

void match_widgets(const picture::Style& style, const Fonts& fonts) {
    ImGuiStyle& look = ImGui::GetStyle();
    const picture::Theme& theme = style.theme;
    look.FontSizeBase = fonts.line_size(picture::Font::Text, style.text_size(14));
    look.WindowPadding = {std::round(style.px(16)), std::round(style.px(14))};  // or a dialog gets a scroll bar
    look.FramePadding = {style.px(8), style.px(5)};
    look.ItemSpacing = {style.px(10), style.px(8)};
    look.ItemInnerSpacing = {style.px(6), style.px(6)};
    look.WindowRounding = look.PopupRounding = style.px(8);
    look.FrameRounding = look.GrabRounding = look.ChildRounding = style.px(5);
    look.ScrollbarSize = style.px(9);
    look.FrameBorderSize = 1;
    const auto set = [&look](picture::Colour colour, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) look.Colors[part] = ImGui::ColorConvertU32ToFloat4(im(colour));
    };
    set(theme.ink, {ImGuiCol_Text, ImGuiCol_InputTextCursor});
    set(theme.muted, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
    set(theme.card, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_FrameBg, ImGuiCol_Button});
    set(theme.border, {ImGuiCol_Border, ImGuiCol_Separator});
    set(theme.masked, {ImGuiCol_ScrollbarGrab});
    set(theme.highlight, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                          ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive});
    set(theme.accent, {ImGuiCol_CheckMark, ImGuiCol_NavCursor, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
    set(translucent(theme.accent, 70), {ImGuiCol_TextSelectedBg});
    set({0, 0, 0, 70}, {ImGuiCol_ModalWindowDimBg});
    set({}, {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg, ImGuiCol_BorderShadow});
}

}  // namespace

void Canvas::begin_frame(const render::Surface& surface, const picture::Theme& theme, float scale,
                         float smallest_text) {
    fonts_.update();
    surface_ = surface;
    style_ = {.theme = theme,
              .scale = scale,
              .smallest_text = smallest_text,
              .smallest_cell = std::max(2.0F, 2 * std::floor(scale)),
              .measure = [this](std::string_view text, picture::Font font) { return fonts_.measure(text, font); },
              .painted_size = [this](float em, picture::Font font) { return fonts_.painted_em(font, em); }};
    match_widgets(style_, fonts_);
}

void draw_in_software(render::SoftwareScreen& screen, const ImDrawData& data) {
    static_assert(sizeof(ImDrawVert) == sizeof(render::Vertex) && offsetof(ImDrawVert, col) == 16);
    for (const ImDrawList* list : data.CmdLists) {
        for (const ImDrawCmd& command : list->CmdBuffer) {
            if (command.UserCallback == ImDrawCallback_ResetRenderState) continue;  // NOLINT(performance-no-int-to-ptr)
            if (command.UserCallback != nullptr) {
                command.UserCallback(list, &command);
                continue;
            }
            const auto* vertices = reinterpret_cast<const render::Vertex*>(list->VtxBuffer.Data + command.VtxOffset);
            const std::span<const u16> indices(list->IdxBuffer.Data + command.IdxOffset, command.ElemCount);
            const picture::Rect clip = {command.ClipRect.x, command.ClipRect.y, command.ClipRect.z, command.ClipRect.w};
            if (const ImTextureData* own = command.TexRef._TexData) {
                screen.draw(vertices, indices, {reinterpret_cast<const u32*>(own->Pixels), own->Width, own->Height},
                            clip);
            } else {
                screen.draw(vertices, indices, static_cast<GLuint>(command.GetTexID()), clip);
            }
        }
    }
}

void Canvas::render(ImDrawData& data) {
    if (!render::is_software()) {
        render::clear(surface_, style_.theme.paper);
        return ImGui_ImplOpenGL3_RenderDrawData(&data);
    }
    // Dear ImGui frees a texture that it has outgrown only once its back end has let go.
    for (ImTextureData* texture : *data.Textures) {
        if (texture->Status != ImTextureStatus_OK) ImGui_ImplOpenGL3_UpdateTexture(texture);
    }
    software_screen_.begin(surface_, style_.theme.paper);
    draw_in_software(software_screen_, data);
    software_screen_.present();
}

void Canvas::end_frame() {
    calls_.clear();
    painter_.end_frame();
    software_painter_.end_frame();
    colour_painter_.end_frame();
}

void Canvas::paint_field(ImDrawList& list, const picture::CellField& field) {
    if (render::is_software()) {
        const auto* prepared = software_painter_.prepare(field, style_.theme, surface_);
        if (prepared == nullptr) return;
        add_call(list, [=, this](const picture::Rect& clip) {
            software_screen_.copy(prepared->pixels.data(), prepared->area, clip);
        });
    } else {
        const auto* prepared = painter_.prepare(field, style_.theme);
        if (prepared == nullptr) return;
        add_call(list, [=, this](const picture::Rect& clip) { painter_.paint(*prepared, clip, surface_); });
    }
}

void Canvas::paint_field(ImDrawList& list, const picture::ColourField& field) {
    const float density = surface_.density;
    const auto* prepared = colour_painter_.prepare(field, style_.theme.paper, density);
    if (prepared == nullptr) return;
    const picture::Rect area = prepared->area;
    if (render::is_software()) {
        add_call(list,
                 [=, this](const picture::Rect& clip) { software_screen_.copy(prepared->pixels.data(), area, clip); });
    } else {
        list.AddImage(ImTextureID{prepared->texture.name()}, {area.left / density, area.top / density},
                      {area.right / density, area.bottom / density});
    }
}

void Canvas::add_call(ImDrawList& list, Call call) {
    calls_.push_back(std::move(call));
    const auto paint = [](const ImDrawList*, const ImDrawCmd* command) {
        const ImVec4 clip = command->ClipRect;
        (*static_cast<const Call*>(command->UserCallbackData))({clip.x, clip.y, clip.z, clip.w});
    };
    list.AddCallback(paint, &calls_.back());
    list.AddCallback(ImDrawCallback_ResetRenderState, nullptr);  // NOLINT(performance-no-int-to-ptr): ImGui's macro
}

void Canvas::paint(const picture::Drawing& drawing) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    std::exception_ptr failure;
    for (const picture::Mark& mark : drawing) {
        if (const auto* text = std::get_if<picture::Text>(&mark)) {
            paint_text(list, *text, fonts_);
        } else if (const auto* box = std::get_if<picture::Box>(&mark)) {
            paint_box(list, *box);
        } else if (const auto* path = std::get_if<picture::Path>(&mark)) {
            paint_path(list, *path);
        } else if (const auto* clip = std::get_if<picture::Clip>(&mark)) {
            list.PushClipRect({clip->rect.left, clip->rect.top}, {clip->rect.right, clip->rect.bottom}, true);
        } else if (std::holds_alternative<picture::Unclip>(mark)) {
            list.PopClipRect();
        } else {
            try {
                const auto* cells = std::get_if<picture::CellField>(&mark);
                cells != nullptr ? paint_field(list, *cells) : paint_field(list, std::get<picture::ColourField>(mark));
            } catch (const std::exception&) {  // the clips that are open must still be closed
                failure = std::current_exception();
            }
        }
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace gridlens::ui
