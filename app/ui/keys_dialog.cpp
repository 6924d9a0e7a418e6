// The list of keys.
#include <cmath>

#include "app/picture/typeset.h"
#include "app/ui/dialogs.h"
#include "app/ui/keys.h"

namespace gridlens::ui {

void keys_dialog_body(App& app) {
    using picture::Font;
    const picture::Style& style = app.style();
    const std::vector<KeyGroup>& groups = key_groups();
    const float size = style.text_size(12.5F), line = std::round(size * 1.65F),
                width = ImGui::GetContentRegionAvail().x;
    const std::size_t columns = width > size * 84 ? 3 : width > size * 56 ? 2 : 1;
    const Point corner = point_of(ImGui::GetCursorScreenPos());
    picture::Drawing drawing;
    float height = 0;
    for (std::size_t column = 0, next = 0; column < columns; ++column) {
        const float x = corner.x + width * static_cast<float>(column) / static_cast<float>(columns);
        float y = line / 2, key_width = 0;
        const std::size_t end = next + groups.size() / columns;
        for (std::size_t i = next; i < end; ++i) {
            for (const Binding& binding : groups[i].bindings)
                key_width = std::max(key_width, style.width(binding.keys, Font::TextBold, size));
        }
        for (; next < end; ++next) {
            put(drawing, style, {std::string(groups[next].title), Font::TextBold, style.theme.accent}, size * 1.1F,
                {x, corner.y + y});
            for (const Binding& binding : groups[next].bindings) {
                y += line;
                put(drawing, style, {std::string(binding.keys), Font::TextBold, style.theme.ink}, size,
                    {x, corner.y + y});
                put(drawing, style, {std::string(binding.meaning), Font::Text, style.theme.ink}, size,
                    {x + key_width + size, corner.y + y});
            }
            y += line * 1.6F;
        }
        height = std::max(height, y - line);
    }
    app.canvas.paint(drawing);
    ImGui::Dummy({width, height});
    const bool again =
        std::ranges::count(ImGui::GetIO().InputQueueCharacters, '?') > 0 || ImGui::IsKeyPressed(ImGuiKey_Enter);
    if (again && !app.dialog.fresh) app.dialog.kind = Dialog::None;
}

}  // namespace gridlens::ui
