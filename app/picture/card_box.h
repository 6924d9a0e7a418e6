// The box behind a card, whose height is known only once its text has been set.
#pragma once

#include "app/picture/typeset.h"

namespace gridlens::picture {

class CardBox {
public:
    CardBox(Drawing& drawing, const Style& style, Spot spot, Colour fill, Colour stroke)
        : drawing_(drawing), style_(style), spot_(spot), box_(drawing.size()), y_(spot.corner.y + pad() * 0.7F) {
        drawing.emplace_back(Box{{}, fill, stroke, style.px(8)});
    }
    CardBox(Drawing& drawing, const Style& style, Spot spot)
        : CardBox(drawing, style, spot, style.theme.card, style.theme.border) {}

    float left() const { return spot_.corner.x + pad(); }
    float width() const { return spot_.width - 2 * pad(); }
    float y() const { return y_; }
    void skip(float height) { y_ += height; }

    void write(const std::vector<Run>& runs, float size, float indent = 0) {
        y_ += flow(drawing_, style_, runs, size, {left(), y_}, width(), indent);
    }

    /// Writes quiet text at the usual size.
    void remark(std::string text) { write({style_.muted(std::move(text))}, style_.text_size(13)); }

    /// Sentences with their names set as code, after a bold heading if there is one.
    void say(const Run& sentences, const std::string& heading = {}) {
        std::vector<Run> runs = with_code(sentences);
        if (!heading.empty()) runs.insert(runs.begin(), {heading, Font::TextBold, sentences.colour});
        write(runs, style_.text_size(13));
    }

    /// Gives the card's height.
    float close() {
        const auto [x, top] = spot_.corner;
        const Rect rect = {x, top, x + spot_.width, y_ + pad() * 0.7F};
        std::get<Box>(drawing_[box_]).rect = rect.inset(0.5F);
        return rect.height();
    }

private:
    float pad() const { return style_.px(11); }

    Drawing& drawing_;
    const Style& style_;
    Spot spot_;
    std::size_t box_;
    float y_;
};

}  // namespace gridlens::picture
