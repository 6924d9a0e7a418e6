#include "app/picture/finding_card.h"

#include <fmt/format.h>

#include "app/picture/card_box.h"
#include "gpu/base/text.h"

namespace gridlens::picture {
namespace {

using findings::Level;

std::string clean_title(const run::Outcome& outcome) {
    if (const auto buffer = run::shown_buffer(outcome, {}); buffer && outcome.launch_count() <= 1) {
        const BufferSummary& summary = outcome.summary().buffers[*buffer];
        const Buffer& array = outcome.job().buffers[*buffer];
        if (summary.written != 0 && summary.written == array.elements() && summary.several_writers == 0)
            return fmt::format("No indexing errors: each element of `{}` is written by one thread.", array.name);
    }
    return "No indexing errors found.";
}

void write_notes(CardBox& box, const run::Outcome& outcome, const Style& style) {
    for (const findings::Note& note : outcome.verdict.notes) {
        if (note.launch == outcome.setup.launch) box.say(style.plain(note.text), "Note: ");
    }
}

float draw_verdict_card(Drawing& drawing, const run::Outcome& outcome, const Style& style, Spot spot) {
    const Theme& theme = style.theme;
    const findings::Verdict& verdict = outcome.verdict;
    const Level level = verdict.level();
    const bool waiting = level == Level::Checking;
    const Colour wash = level == Level::Clean ? theme.good_wash : theme.warning_wash;
    CardBox box(drawing, style, spot, waiting ? theme.paper : wash, waiting ? theme.border : Colour{});
    // The first sentence is the verdict, and the rest explains it.
    const std::string text = level == Level::Clean ? clean_title(outcome) : verdict.no_findings_text();
    const std::size_t stop = std::min(text.find(". "), text.size() - 1) + 1;
    box.say(style.bold(text.substr(0, stop)));
    if (stop < text.size()) box.say(style.plain(text.substr(stop + 1)));
    if (waiting) return box.close();
    if (outcome.scene->proposed && level != Level::NotJudged)
        box.say(style.plain("That is under a proposed launch, which may not be your host code's."));
    write_notes(box, outcome, style);
    if (level != Level::NotJudged) box.say(style.muted(verdict.not_checked));
    return box.close();
}

}  // namespace

Run verdict_of(const run::Outcome& outcome, const Theme& theme) {
    const std::vector<findings::Finding>& findings = outcome.verdict.findings;
    switch (outcome.verdict.level()) {
        case Level::Clean: return {"No indexing errors found; values not checked", Font::TextBold, theme.good};
        case Level::Guessed: return {"No findings, but an array's size is a guess", Font::TextBold, theme.warning};
        case Level::Checking: return {"Checking…", Font::TextBold, theme.muted};
        case Level::NotJudged: return {"Not judged", Font::TextBold, theme.warning};
        case Level::Warning:
        case Level::Error: break;
    }
    const auto worst = std::ranges::max_element(findings, {}, &findings::Finding::severity);
    return {without_backticks(worst->title) +
                (findings.size() > 1 ? fmt::format(" (and {} more)", findings.size() - 1) : ""),
            Font::TextBold, worst->severity == findings::Severity::Error ? theme.bad : theme.warning};
}

float draw_finding(Drawing& drawing, const run::Outcome& outcome, const findings::Finding* finding, const Style& style,
                   Spot spot, bool brief) {
    if (finding == nullptr) return draw_verdict_card(drawing, outcome, style, spot);
    const Theme& theme = style.theme;
    const findings::Verdict& verdict = outcome.verdict;
    const bool error = finding->severity == findings::Severity::Error;
    CardBox box(drawing, style, spot, error ? theme.bad_wash : theme.warning_wash, {});
    const std::string launch = finding->launch == findings::host_code ? "Host code: "
                               : outcome.launch_count() > 1           ? fmt::format("Launch {}: ", finding->launch)
                                                                      : "";
    box.say({launch + finding->title, Font::TextBold, error ? theme.bad : theme.warning});
    // The cause stands apart, since it is what to act on.
    const std::string facts = finding->message.substr(0, finding->message.size() - finding->cause.size());
    if (!brief) box.say(style.plain(std::string(trimmed(facts))));
    if (!brief && !finding->cause.empty()) box.say(style.plain(finding->cause), "Likely cause: ");
    if (verdict.findings.empty() || finding != &verdict.findings.back()) return box.close();
    write_notes(box, outcome, style);
    if (verdict.checking || !verdict.not_judged.empty()) box.say(style.muted(verdict.no_findings_text()));
    return box.close();
}

}  // namespace gridlens::picture
