#include "app/course/passage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/course/question.h"
#include "gpu/base/text.h"

namespace gridlens::course {
namespace {

/// A slider makes "1 blocks" of "3 blocks", and the reverse.
void agree_with_count(std::string& text, bool one) {
    for (const std::string_view noun : {" block", " thread", " warp", " lane", " element", " sector", " byte", " wave",
                                        " row", " column", " bank", " time", " cycle", " page", " SM"}) {
        if (!text.starts_with(noun)) continue;
        const bool plural = text.size() > noun.size() && text[noun.size()] == 's';
        const std::size_t end = noun.size() + (plural ? 1 : 0);
        if (end < text.size() && std::isalpha(static_cast<unsigned char>(text[end])) != 0) return;
        text.replace(0, end, std::string(noun) + (one ? "" : "s"));
        return;
    }
}

std::string fact_text(const scene::Phrase& phrase, const FactSources& shown) {
    try {
        std::string text = number_text(value_of(*phrase.fact, shown), phrase.text);
        if (phrase.face == scene::Face::Code) std::erase(text, ',');
        return text;
    } catch (const BadInput&) {
        return "?";
    }
}

}  // namespace

std::string number_text(scene::Number value, std::string_view stated) {
    const std::size_t point = stated.find('.');
    const std::size_t decimals = stated.empty() ? 2 : point == std::string_view::npos ? 0 : stated.size() - point - 1;
    // As at school, a half goes up.
    const double unit = std::pow(10.0, static_cast<double>(decimals));
    const double rounded = std::round(real_of(value) * unit) / unit + 0.0;
    std::string text = fmt::format("{:.{}f}", rounded, decimals);
    if (const i64* whole = std::get_if<i64>(&value); whole != nullptr && (decimals == 0 || stated.empty())) {
        text = std::to_string(*whole);
    } else if (stated.empty()) {
        text.erase(text.find_last_not_of('0') + 1);
        if (text.ends_with('.')) text.pop_back();
    }
    if (stated.substr(0, point).size() > 3 && stated.find(',') == std::string_view::npos) return text;
    const std::size_t end = std::min(text.find('.'), text.size());
    return group_digits(text.substr(0, end)) + text.substr(end);
}

RichText rich_text(std::string_view prose, const FactSources* shown) {
    RichText spans;
    std::optional<bool> one;  // set where the last number has crossed between 1 and the others
    for (const scene::Phrase& phrase : scene::parse_prose(prose, "prose")) {
        Span& span = spans.emplace_back(phrase.text, phrase.face, phrase.fact && shown != nullptr);
        if (one && phrase.kind == scene::Phrase::Kind::Text) agree_with_count(span.text, *one);
        if (phrase.fact)
            span.text = shown != nullptr ? fact_text(phrase, *shown) : phrase.text.empty() ? "?" : phrase.text;
        one.reset();
        if (phrase.fact && (span.text == "1") != (phrase.text == "1")) one = span.text == "1";
    }
    return spans;
}

std::string plain_text(const RichText& spans) {
    std::string text;
    for (const Span& span : spans) text += span.text;
    return text;
}

Passage passage_of(const scene::Slide& slide, std::optional<FactSources> run) {
    if (!scene::teaches(slide)) return {};
    const auto& [text, to_try, question, exercise] = slide.teaching;
    const FactSources* shown = run ? &*run : nullptr;
    Passage passage = {.is_exercise = exercise.has_value()};
    if (question) {
        if (run) add_question_names(*question, *run);
        passage.ask = rich_text(question->ask, shown);
        if (!slide.state.view.hidden) passage.answer = rich_text("{answer}", shown);
        if (!slide.state.view.hidden) passage.working = rich_text(question->working, shown);
    }
    if (exercise) {
        passage.ask = rich_text(exercise->ask, shown);
        if (run && run->main.frame.outcome->scene->code == exercise->solution)
            passage.working = rich_text(exercise->working, shown);
    }
    passage.headline = rich_text(slide.caption, shown);
    passage.text = rich_text(text, shown);
    passage.to_try = rich_text(to_try, shown);
    return passage;
}

}  // namespace gridlens::course
