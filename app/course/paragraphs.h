// A step's words as marks, for the window and for figures alike.
#pragma once

#include "app/course/glossary.h"
#include "app/course/passage.h"
#include "app/picture/typeset.h"

namespace gridlens::course {

struct TermSpot {
    picture::Rect rect;
    const Term* term = nullptr;
};

struct Paragraph {
    std::string lead;  ///< a word or two in front, in bold: "Try it"
    picture::Colour lead_colour;
    RichText spans;
    bool bold = false;
};

/// Gives the height: 0 for a paragraph with no spans. With `terms`, each glossary term that is not yet among them is
/// underlined and added.
float draw_paragraph(picture::Drawing& drawing, const picture::Style& style, const Paragraph& paragraph, float size,
                     picture::Spot spot, std::vector<TermSpot>* terms = nullptr);

/// The whole passage but its headline, in order. The working takes the place of the text.
std::vector<Paragraph> paragraphs_of(const Passage& passage, const picture::Theme& theme);

/// The paragraphs, one under another.
float draw_paragraphs(picture::Drawing& drawing, const picture::Style& style, const std::vector<Paragraph>& paragraphs,
                      float size, picture::Spot spot, std::vector<TermSpot>* terms = nullptr);

}  // namespace gridlens::course
