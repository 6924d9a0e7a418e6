// The lower part of the amber card: a field for each array whose size is a guess, in which the user states the size.
#pragma once

#include <map>

#include "app/document/document.h"
#include "app/ui/widgets/widgets.h"

namespace gridlens::ui {

class GuessedSizes {
public:
    GuessedSizes(Widgets& ui, document::Document& document) : ui_(ui), document_(document) {}
    /// Extends `card`, which is still to be painted, and takes the room from the top of `area`.
    void draw(const Rect& card, Rect& area);

private:
    struct SizeField {
        std::string guess, text;
    };

    void draw_field(Rect row, const scene::BufferSpec& buffer, std::size_t number, float name_width);
    void state_size(std::size_t buffer, const std::string& text);

    Widgets& ui_;
    document::Document& document_;
    u64 identity_ = 0;                         ///< of the work that the fields belong to
    std::map<std::string, SizeField> fields_;  ///< by the array's name
};

}  // namespace gridlens::ui
