#include "app/viewer/steps.h"

#include "app/course/paragraphs.h"
#include "app/viewer/widgets.h"

namespace gridlens::viewer {
namespace {

/// Marks the first mention of each term that is not yet among `known`.
Prose with_terms(const Prose& prose, std::vector<const course::Term*>& known) {
    Prose marked;
    for (const Span& span : prose) {
        std::size_t done = 0;
        const auto add_up_to = [&](std::size_t end) -> Span& {
            marked.push_back(span);
            marked.back().text = span.text.substr(done, end - done);
            done = end;
            return marked.back();
        };
        for (const course::Mention& mention : course::mentions_in(span.text, span.code)) {
            if (std::ranges::count(known, mention.term) > 0) continue;
            known.push_back(mention.term);
            add_up_to(mention.at);
            add_up_to(mention.at + mention.length).term = mention.term - course::glossary().data();
        }
        add_up_to(span.text.size());
    }
    return marked;
}

std::vector<Widget> question_widgets(Session& session) {
    std::vector<Widget> widgets;
    if (session.state().view.hidden) {
        // Each posing has an entry of its own, so that the last answer does not stay in it.
        widgets.push_back(
            {.kind = Widget::Kind::Entry,
             .name = "answer " + std::to_string(session.seed()),
             .label = "Your answer",
             .tip = "A number, or a sum such as 2*256+5",
             .choices = {"Check"},
             .act = [&session](const Command& command) { session.check_answer(command.text.value_or("")); }});
        widgets.push_back(
            button("reveal", "Show the working", "Give up, and see the answer", [&session] { session.walk(1); }));
    }
    if (!session.step().teaching.question->vary.empty())
        widgets.push_back(button("anew", "New numbers", "Ask it again", [&session] { session.ask_anew(); }));
    return widgets;
}

std::vector<Widget> exercise_widgets(Session& session, const picture::Theme& theme) {
    const bool solved = session.shows_solution();
    std::vector<Widget> widgets = {words("editing",
                                         solved ? "This is the run of the solution."
                                                : "Editing the code needs the Gridlens desktop app. This page shows "
                                                  "the run of the code as it is given.",
                                         theme.muted)};
    if (!session.step().teaching.exercise->solution.empty()) {
        widgets.push_back(button("solution", solved ? "Back to the exercise" : "Show a solution", "",
                                 [&session, solved] { session.show_solution(!solved); }));
    }
    return widgets;
}

std::vector<Widget> way_widgets(Session& session) {
    if (session.pins().empty()) return {};
    const std::optional<std::size_t> pin = session.pin();
    if (!pin)
        return {button("next", "Start the steps", "Go to the first step (PgDn)", [&session] { session.show_pin(0); })};
    std::vector<Widget> way = {
        button("previous", "Previous", "The step before (PgUp)", [&session] { session.walk(-1); }),
        button("reset", "Reset", "Back to the step's own settings", [&session] { session.reset(); }),
        button("explore", "Explore", "Put the steps away", [&session] { session.leave_pins(); })};
    way[0].disabled = *pin == 0;
    way[1].disabled = !session.has_strayed();
    if (*pin + 1 < session.pins().size()) {
        way.push_back(button("next", "Next", "The next step (PgDn)", [&session, pin] { session.show_pin(*pin + 1); }));
        way.back().strong = true;
    }
    return way;
}

}  // namespace

Prose prose_of(const course::RichText& text, const picture::Theme& theme) {
    Prose prose;
    for (const course::Span& span : text) {
        prose.push_back({span.text, span.face == scene::Face::Code, span.from_run || span.face == scene::Face::Emphasis,
                         span.from_run ? theme.accent : picture::Colour{}});
    }
    return prose;
}

Steps step_controls(Session& session, const picture::Theme& theme) {
    Steps steps = {.shown = session.pin(), .solved = session.answered() == true, .way = way_widgets(session)};
    for (const scene::Slide& pin : session.pins())
        steps.captions.push_back(scene::teaches(pin) ? plain_text(course::rich_text(pin.caption)) : pin.caption);
    const scene::Teaching& teaching = session.step().teaching;
    if (teaching.question) steps.task = question_widgets(session);
    if (teaching.exercise) steps.task = exercise_widgets(session, theme);
    if (!teaching.question && session.state().view.hidden)
        steps.task.push_back(button("reveal", "Reveal", "Show the hidden answers", [&session] { session.walk(1); }));
    return steps;
}

void add_step_words(Steps& steps, Session& session, const picture::Theme& theme) {
    if (!scene::teaches(session.step())) {
        if (!session.step().caption.empty()) steps.headline = {{session.step().caption}};
        return;
    }
    course::Passage passage;
    try {
        passage = session.passage();
    } catch (const Error& error) {
        steps.task.clear();
        steps.feedback = {{std::string("The question cannot be asked: ") + error.what(), false, true, theme.bad}};
        return;
    }
    steps.headline = prose_of(passage.headline, theme);
    for (Span& span : steps.headline) span.colour = {};
    std::vector<const course::Term*> known;
    for (const course::Paragraph& paragraph : course::paragraphs_of(passage, theme)) {
        if (paragraph.spans.empty()) continue;
        Prose& prose = steps.paragraphs.emplace_back(with_terms(prose_of(paragraph.spans, theme), known));
        if (!paragraph.lead.empty())
            prose.insert(prose.begin(), {paragraph.lead + ": ", false, true, paragraph.lead_colour});
    }
    if (session.step().state.view.kind == scene::ViewKind::Speed) {
        steps.paragraphs.push_back(
            {{"A page cannot time code, so this chart has no line for the CPU. The desktop app draws it.", false, false,
              theme.muted}});
    }
    if (session.answered() == true) steps.feedback = {{"Right.", false, true, theme.good}};
    if (session.answered() == false && session.state().view.hidden)
        steps.feedback = {{"Not quite. Try again, or see the working.", false, true, theme.bad}};
}

}  // namespace gridlens::viewer
