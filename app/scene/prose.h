// The small languages of a lesson's step: its prose, the facts in that, and the values that a name may take.
// Only their form is checked here, since a fact's value comes from a run.
#pragma once

#include "app/scene/state.h"

namespace gridlens::scene {

enum class Face : u8 { Plain, Code, Emphasis };

/// Some text in one face, or a number in braces.
struct Phrase {
    enum class Kind : u8 { Text, Value };
    Kind kind = Kind::Text;
    Face face = Face::Plain;
    std::string text;                ///< of a number, what its author stated; it may be empty
    std::optional<Expression> fact;  ///< none for a number that states nothing
};

/// "Its `n` is *only* {70 = n}, not {96} or {n + 1}." Throws BadInput, naming `place`.
std::vector<Phrase> parse_prose(std::string_view text, const std::string& place);

/// A range of values that includes both ends.
struct ValueRange {
    Expression from, to;
};

/// "1..n - 1" or "64, 128, 200..256". Throws BadInput, naming `place`.
std::vector<ValueRange> parse_choices(std::string_view text, const std::string& place);

/// Whether the slide is a step of a lesson. Only then is its caption prose.
inline bool teaches(const Slide& slide) { return slide.teaching != Teaching{}; }

/// Hides or shows the answers on both sides of a slide. A pin with a question always has them hidden.
inline void hide_answers(Slide& slide, bool hidden) {
    slide.state.view.hidden = hidden;
    if (slide.beside) slide.beside->view.hidden = hidden;
}

}  // namespace gridlens::scene
