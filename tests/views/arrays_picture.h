// Reads the arrays view back from its marks and hotspots, as a user sees it.
#pragma once

#include "app/figure/figure.h"
#include "app/views/arrays/array_panel.h"
#include "tests/app/written_scene.h"

namespace gridlens::test {

class ArraysPicture {
public:
    explicit ArraysPicture(const run::Frame& frame, picture::Rect area = {0, 0, 1000, 700}) {
        views::ViewCache cache;
        Control control;
        diagram = views::make_diagram(frame, cache, control);
        hotspots_ = views::draw_diagram(drawing, *diagram, frame, style, area);
    }

    bool has(std::string_view array) const { return std::ranges::count(hotspots_, array, &views::Hotspot::tip) != 0; }

    /// Of all the array's cells.
    picture::Rect rect(std::string_view array) const { return hotspot(array).rect; }

    /// The cells that are drawn, row after row.
    std::vector<views::Hotspot> cells(std::string_view array) const {
        const views::Hotspot& all = hotspot(array);
        constexpr float step = 0.05F;
        std::vector<views::Hotspot> found;
        for (picture::Point at = {all.rect.left + step, all.rect.top + step}; at.y < all.rect.bottom;) {
            const picture::Rect cell = found.emplace_back(all.part_at(at)).rect;
            at = cell.right + step < all.rect.right ? picture::Point{cell.right + step, at.y}
                                                    : picture::Point{all.rect.left + step, cell.bottom + step};
        }
        return found;
    }

    /// The cell of an element such as "c[5][6]".
    views::Hotspot cell(const std::string& element) const {
        for (const views::Hotspot& each : cells(element.substr(0, element.find('[')))) {
            if (each.tip.starts_with(element)) return each;
        }
        throw std::out_of_range(element + " is not drawn");
    }

    picture::Colour fill(const picture::Rect& cell) const {
        picture::Colour colour;
        for (const picture::Mark& mark : drawing) {
            const auto* box = std::get_if<picture::Box>(&mark);
            if (box != nullptr && box->fill.a != 0 && box->rect.contains(cell.centre()) &&
                box->rect.width() > cell.width() / 2)
                colour = box->fill;
        }
        return colour;
    }

    /// A letter for each cell, with a blank between rows: '.' is not lit, '-' is pale, 'o' has the full hue, '#' is
    /// strong, 'h' is a halo and 'l' a thread that only loads.
    std::string tones(std::string_view array) const {
        std::string text;
        for (const views::Hotspot& each : cells(array)) {
            if (!text.empty() && each.rect.left == rect(array).left) text += ' ';
            text += letter_of(fill(each.rect));
        }
        return text;
    }

    /// The label of each cell, row after row.
    std::vector<std::string> labels(std::string_view array) const {
        std::vector<std::string> found;
        for (const views::Hotspot& each : cells(array)) {
            std::string& label = found.emplace_back();
            for (const picture::Mark& mark : drawing) {
                const auto* text = std::get_if<picture::Text>(&mark);
                if (text != nullptr && each.rect.contains(text->at)) label = text->text;
            }
        }
        return found;
    }

    /// All the text that is drawn, without blanks.
    std::string words() const {
        std::string all;
        for (const std::string& text : texts_of(drawing)) all += text;
        std::erase(all, ' ');
        return all;
    }

    picture::Style style = figure::Options().style(1);
    picture::Drawing drawing;
    std::shared_ptr<const views::Diagram> diagram;

private:
    const views::Hotspot& hotspot(std::string_view array) const {
        return hotspots_.at(std::ranges::find(hotspots_, array, &views::Hotspot::tip) - hotspots_.begin());
    }

    char letter_of(picture::Colour colour) const {
        using views::arrays::Tone;
        if (colour == style.theme.hues[3]) return 'h';
        if (colour == style.theme.hues[5]) return 'l';
        for (u8 hue = 0; hue < static_cast<u8>(style.theme.hues.size()); ++hue) {
            for (const auto& [tone, letter] :
                 {std::pair(Tone::None, '.'), {Tone::Pale, '-'}, {Tone::Middle, 'o'}, {Tone::Strong, '#'}}) {
                if (colour == fill_of(tone, hue, style.theme)) return letter;
            }
        }
        return '?';
    }

    std::vector<views::Hotspot> hotspots_;
};

}  // namespace gridlens::test
