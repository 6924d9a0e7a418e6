#include "app/course/paragraphs.h"

#include <algorithm>
#include <cmath>

namespace gridlens::course {
namespace {

using picture::Font;
using picture::Run;

/// So that a term stays on one line, in one mark.
std::string unbroken(std::string text) {
    for (std::size_t at = 0; (at = text.find(' ')) != std::string::npos;) text.replace(at, 1, "\u00A0");
    return text;
}

struct TermRun {
    std::string text;
    const Term* term;
};

/// Adds `run`, with each term that is new as a run of its own.
void add_with_terms(std::vector<Run>& runs, const Run& run, bool is_code, const std::vector<TermSpot>& known,
                    std::vector<TermRun>& found) {
    std::size_t done = 0;
    for (const Mention& mention : mentions_in(run.text, is_code)) {
        if (std::ranges::count(known, mention.term, &TermSpot::term) > 0) continue;
        if (std::ranges::count(found, mention.term, &TermRun::term) > 0) continue;
        found.push_back({unbroken(run.text.substr(mention.at, mention.length)), mention.term});
        runs.push_back({run.text.substr(done, mention.at - done), run.font, run.colour});
        runs.push_back({found.back().text, run.font, run.colour});
        done = mention.at + mention.length;
    }
    runs.push_back({run.text.substr(done), run.font, run.colour});
}

void underline(picture::Drawing& drawing, std::size_t first, const picture::Style& style,
               const std::vector<TermRun>& found, std::vector<TermSpot>& terms) {
    picture::Drawing lines;
    for (const TermRun& wanted : found) {
        for (const picture::Mark& mark : std::span(drawing).subspan(first)) {
            const auto* text = std::get_if<picture::Text>(&mark);
            if (text == nullptr || text->text != wanted.text) continue;
            const auto [left, base] = text->at;
            const float right = left + style.width(text->text, text->font, text->size);
            const float y = std::round(base + text->size * 0.18F), thick = std::max(std::floor(style.scale), 1.0F);
            lines.fill({left, y, right, y + thick}, style.theme.frame);
            terms.push_back({{left, base - text->size, right, base + text->size * 0.35F}, wanted.term});
            break;
        }
    }
    drawing.insert(drawing.end(), lines.begin(), lines.end());
}

}  // namespace

float draw_paragraph(picture::Drawing& drawing, const picture::Style& style, const Paragraph& paragraph, float size,
                     picture::Spot spot, std::vector<TermSpot>* terms) {
    if (paragraph.spans.empty()) return 0;
    std::vector<Run> runs;
    std::vector<TermRun> found;
    if (!paragraph.lead.empty()) runs.push_back({paragraph.lead + "  ", Font::TextBold, paragraph.lead_colour});
    for (const Span& span : paragraph.spans) {
        const bool code = span.face == scene::Face::Code;
        const bool bold = paragraph.bold || span.from_run || span.face == scene::Face::Emphasis;
        const Font font = code ? (bold ? Font::CodeBold : Font::Code) : bold ? Font::TextBold : Font::Text;
        constexpr std::size_t short_code = 24;
        const Run run = {code && span.text.size() <= short_code ? unbroken(span.text) : span.text, font,
                         span.from_run && !paragraph.bold ? style.theme.accent : style.theme.ink};
        terms != nullptr ? add_with_terms(runs, run, code, *terms, found) : runs.push_back(run);
    }
    const std::size_t first = drawing.size();
    const float height = picture::flow(drawing, style, runs, size, spot.corner, spot.width);
    if (terms != nullptr) underline(drawing, first, style, found, *terms);
    return height;
}

std::vector<Paragraph> paragraphs_of(const Passage& passage, const picture::Theme& theme) {
    RichText working = passage.answer;
    if (!working.empty()) working.push_back({passage.working.empty() ? "." : ".  Here is why. "});
    working.insert(working.end(), passage.working.begin(), passage.working.end());
    return {{.spans = !working.empty() ? RichText() : passage.text},
            {"Try it", theme.accent, passage.to_try},
            {passage.is_exercise ? "Exercise" : "Question", theme.accent, passage.ask},
            {passage.is_exercise ? "Solution" : "Answer", theme.good, working}};
}

float draw_paragraphs(picture::Drawing& drawing, const picture::Style& style, const std::vector<Paragraph>& paragraphs,
                      float size, picture::Spot spot, std::vector<TermSpot>* terms) {
    float height = 0;
    for (const Paragraph& paragraph : paragraphs) {
        if (paragraph.spans.empty()) continue;
        if (height > 0) height += std::round(size * 0.25F);
        height += draw_paragraph(drawing, style, paragraph, size, {{spot.corner.x, spot.corner.y + height}, spot.width},
                                 terms);
    }
    return height;
}

}  // namespace gridlens::course
