// Prose with its numbers filled in from a run.
#pragma once

#include "app/course/facts.h"
#include "app/scene/prose.h"

namespace gridlens::course {

struct Span {
    std::string text;
    scene::Face face = scene::Face::Plain;
    bool from_run = false;  ///< a number that follows the run
    bool operator==(const Span&) const = default;
};
using RichText = std::vector<Span>;

/// A fact that the run lacks becomes a question mark. Without `shown`, numbers stand as their author stated them.
/// Throws BadInput for prose that is malformed.
RichText rich_text(std::string_view prose, const FactSources* shown = nullptr);

std::string plain_text(const RichText& spans);

/// With the decimals of `stated`, and its way with thousands; if that is empty, with two decimals at most.
std::string number_text(scene::Number value, std::string_view stated = {});

/// A slide's words, each part empty where it has none.
struct Passage {
    RichText headline, text, to_try, ask;
    RichText answer, working;  ///< only once a question's answer, or an exercise's solution, is in view
    bool is_exercise = false;
    bool operator==(const Passage&) const = default;
};

/// `run` is the slide's, if there is one yet; a question is posed. A slide that does not teach has no words.
/// Throws BadInput where the run has no answer to the question.
Passage passage_of(const scene::Slide& slide, std::optional<FactSources> run);

}  // namespace gridlens::course
