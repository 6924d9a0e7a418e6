// Questions: drawing their numbers, and judging an answer against the run.
#pragma once

#include "app/course/facts.h"

namespace gridlens::course {

/// Figures pose every question with this, so that they are the same each time.
inline constexpr u64 figure_seed = 1;

/// The slide with numbers drawn: sliders set, a thread selected, answers hidden. Its `vary` then has one value for each
/// name, so posing it again changes nothing. A slide with no question stays as it is. Throws BadInput.
scene::Slide posed(scene::Slide slide, u64 seed);

/// Whether each of the question's names has one value.
bool is_posed(const scene::Question& question);

/// Gives `shown` the names of a posed question, and then `answer`. Throws BadInput.
void add_question_names(const scene::Question& question, FactSources& shown);

/// Whether `typed`, a number or a sum, is the answer: exactly if that is whole, and otherwise to within 1%.
/// Throws BadInput for anything else.
bool is_right(std::string_view typed, scene::Number answer);

}  // namespace gridlens::course
