#include "app/course/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/course/exercise.h"
#include "app/course/passage.h"
#include "app/course/question.h"

namespace gridlens::course {
namespace {

/// The first number that is typed into the text, and is no part of a word such as H100 or 2D.
std::optional<std::string> loose_number(std::string_view text) {
    const auto is_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    for (auto at = text.begin(); (at = std::find_if(at, text.end(), is_part)) != text.end();) {
        std::string word(at, std::find_if_not(at, text.end(), is_part));
        if (word.find_first_not_of("0123456789") == std::string::npos) return word;
        at += std::ssize(word);
    }
    return std::nullopt;
}

std::string without_commas(std::string text) {
    std::erase(text, ',');
    return text;
}

struct StepChecker {
    const std::shared_ptr<const scene::Scene>& lesson;
    const run::Tools& tools;
    SlideRunner& slide_runner;
    Control& control;
    std::vector<std::string> causes;
    std::size_t numbers = 0;

    /// In a question, whose numbers are drawn, a fact need not be stated.
    void prose(const std::string& key, const std::string& text, const FactSources& shown, bool drawn) {
        for (const scene::Phrase& phrase : scene::parse_prose(text, key)) {
            const bool is_words = phrase.kind == scene::Phrase::Kind::Text && phrase.face != scene::Face::Code;
            if (const auto number = is_words ? loose_number(phrase.text) : std::nullopt) {
                causes.push_back(fmt::format(
                    "{0}: nothing checks the number {1}; write {{{1} = FACT}}, or {{{1}}} if it states nothing", key,
                    *number));
            }
            if (!phrase.fact) continue;
            try {
                const std::string value = number_text(value_of(*phrase.fact, shown), phrase.text);
                if (phrase.text.empty() && drawn) continue;
                ++numbers;
                if (phrase.text.empty()) {
                    causes.push_back(fmt::format("{0}: {{{1}}} states no value to check; write {{VALUE = {1}}}", key,
                                                 phrase.fact->text));
                } else if (without_commas(value) != without_commas(phrase.text)) {
                    causes.push_back(
                        fmt::format("{}: {} is {} in the run, and not {}", key, phrase.fact->text, value, phrase.text));
                }
            } catch (const BadInput& error) {
                causes.emplace_back(error.what());
            }
        }
    }

    void words(const scene::Slide& slide, const FactSources& shown) {
        const bool drawn = slide.teaching.question.has_value();
        const scene::Selection& selection = slide.state.selection;
        const char* const noun = selection.thread ? "thread" : selection.element ? "element" : "block";
        if (!shown.main.frame.outcome->summary().refusal && shown.main.frame.selection != selection)
            causes.push_back(fmt::format("the selected {} does not exist", noun));
        prose("caption", slide.caption, shown, drawn);
        prose("text", slide.teaching.text, shown, drawn);
        prose("try", slide.teaching.to_try, shown, drawn);
    }

    void posing(const scene::Slide& slide) {
        const scene::Question& question = *slide.teaching.question;
        FactSources shown = slide_runner.show(lesson, slide, control);
        add_question_names(question, shown);
        words(slide, shown);
        prose("ask", question.ask, shown, true);
        prose("working", question.working, shown, true);
        const scene::Number answer = shown.names.at("answer");
        if (!is_right(number_text(answer), answer))
            causes.push_back(fmt::format("answer: {} is too small to round to two decimals", real_of(answer)));
    }

    void question(const scene::Slide& step, u64 seeds) {
        std::vector<scene::Varied> tried;
        for (u64 seed = figure_seed; seed < figure_seed + seeds && causes.empty(); ++seed) {
            const scene::Slide slide = posed(step, seed);
            const scene::Varied& drawn = slide.teaching.question->vary;
            if (std::ranges::count(tried, drawn) > 0) continue;
            tried.push_back(drawn);
            numbers = 0;
            try {
                posing(slide);
            } catch (const Error& error) {
                causes.emplace_back(error.what());
            }
            std::vector<std::string> values;
            for (const auto& [name, value] : drawn) values.push_back(fmt::format("{} = {}", name, value));
            for (std::string& cause : causes)
                cause += drawn.empty() ? "" : fmt::format(" (with {})", fmt::join(values, ", "));
        }
    }

    void exercise(const scene::Slide& step, const FactSources& broken) {
        const scene::Exercise& task = *step.teaching.exercise;
        prose("ask", task.ask, broken, false);
        const auto solution = solved(*lesson, task);
        const ExerciseResult own = judge(lesson, step, tools, control), right = judge(solution, step, tools, control);
        if (own.passed) causes.emplace_back("exercise: the lesson's own code passes, so there is nothing to fix");
        if (!right.passed) causes.push_back("solution: " + right.text);
        const FactSources mended = slide_runner.show(solution, step, control);
        const auto writes = [](const LaunchSummary& launch) {
            return std::ranges::any_of(launch.buffers, [](const BufferSummary& buffer) { return buffer.written > 0; });
        };
        if (std::ranges::none_of(mended.main.frame.outcome->record.launches, writes))
            causes.emplace_back("solution: it writes no buffer, so a kernel that does nothing would pass");
        prose("working", task.working, mended, false);
    }

    void step(const scene::Slide& slide, u64 seeds) {
        if (slide.teaching.question) return question(slide, seeds);
        const FactSources shown = slide_runner.show(lesson, slide, control);
        if (scene::teaches(slide)) words(slide, shown);
        if (slide.teaching.exercise) exercise(slide, shown);
    }
};

}  // namespace

LessonReport check_lesson(const std::shared_ptr<const scene::Scene>& lesson, u64 seeds, const run::Tools& tools,
                          Control& control) {
    LessonReport checked;
    run::Runner runner(tools);
    SlideRunner slide_runner(runner);
    for (const scene::Slide& slide : lesson->deck.pins) {
        StepChecker checker = {lesson, tools, slide_runner, control};
        try {
            checker.step(slide, seeds);
        } catch (const Error& error) {
            checker.causes.emplace_back(error.what());
        }
        ++checked.steps;
        checked.numbers += checker.numbers;
        checked.questions += slide.teaching.question ? 1 : 0;
        checked.exercises += slide.teaching.exercise ? 1 : 0;
        for (std::string& cause : checker.causes) checked.problems.push_back({checked.steps, std::move(cause)});
    }
    if (std::ranges::none_of(lesson->deck.pins, scene::teaches))
        checked.problems.push_back({0, "it has no steps: no [[pin]] has a text, a question or an exercise"});
    return checked;
}

}  // namespace gridlens::course
