#include "app/ui/dialogs/keys_dialog.h"

namespace gridlens::ui {

void KeysDialog::draw() {
    const std::vector<KeyGroup>& groups = shortcuts_.groups();
    const float size = ui_.text_size(12.5F), line = std::round(size * 1.65F), width = ImGui::GetContentRegionAvail().x;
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
                key_width = std::max(key_width, ui_.style.width(binding.keys, Font::TextBold, size));
        }
        for (; next < end; ++next) {
            put(drawing, ui_.style, {std::string(groups[next].title), Font::TextBold, ui_.theme.accent}, size * 1.1F,
                {x, corner.y + y});
            for (const Binding& binding : groups[next].bindings) {
                y += line;
                put(drawing, ui_.style, ui_.bold(std::string(binding.keys)), size, {x, corner.y + y});
                put(drawing, ui_.style, ui_.plain(std::string(binding.meaning)), size,
                    {x + key_width + size, corner.y + y});
            }
            y += line * 1.6F;
        }
        height = std::max(height, y - line);
    }
    ui_.paint(drawing);
    ImGui::Dummy({width, height});
    const bool again =
        std::ranges::count(ImGui::GetIO().InputQueueCharacters, '?') > 0 || ImGui::IsKeyPressed(ImGuiKey_Enter);
    if (again && !fresh_) close();
}

}  // namespace gridlens::ui
