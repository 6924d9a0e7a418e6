// A finding, or the word that there is none.
#include <fmt/format.h>

#include "app/picture/card_box.h"
#include "gpu/capture/capture.h"
#include "gpu/core/text.h"

namespace gridlens::picture {
namespace {

std::string clean_title(const document::Outcome& outcome) {
    const auto buffer = document::shown_buffer(outcome, {});
    if (!buffer || outcome.launch_count() > 1) return "No indexing errors found.";
    const BufferSummary& summary = outcome.summary().buffers[*buffer];
    const Buffer& array = outcome.job().buffers[*buffer];
    if (summary.written == 0 || summary.written != array.elements() || summary.several_writers != 0)
        return "No indexing errors found.";
    return fmt::format("No indexing errors: each element of {} is written by one thread.", array.name);
}

void write_notes(CardBox& box, const document::Outcome& outcome, const Style& style) {
    for (const findings::Note& note : outcome.verdict.notes) {
        if (note.launch != outcome.setup.launch) continue;
        box.write({{"Note: ", Font::TextBold, style.theme.ink}, {note.text, Font::Text, style.theme.ink}},
                  style.text_size(13));
    }
}

}  // namespace

Run verdict_of(const document::Outcome& outcome, const Theme& theme) {
    const std::vector<findings::Finding>& findings = outcome.verdict.findings;
    if (findings.empty()) return {"No indexing errors found; values not checked", Font::TextBold, theme.good};
    const auto worst = std::ranges::max_element(findings, {}, &findings::Finding::severity);
    return {worst->title + (findings.size() > 1 ? fmt::format(" (and {} more)", findings.size() - 1) : ""),
            Font::TextBold, worst->severity == findings::Severity::Error ? theme.bad : theme.warning};
}

float draw_finding(Drawing& drawing, const document::Outcome& outcome, const findings::Finding* finding,
                   const Style& style, Spot spot, bool brief) {
    const Theme& theme = style.theme;
    const float size = style.text_size(13);
    if (finding == nullptr) {
        CardBox box(drawing, style, spot, theme.good_wash, {});
        box.write({{clean_title(outcome), Font::TextBold, theme.ink}}, size);
        write_notes(box, outcome, style);
        if (outcome.scene->proposed)
            box.write({{"That is under a proposed launch, which may not be your host code's.", Font::Text, theme.ink}},
                      size);
        box.write({{outcome.scene->capture ? outcome.scene->capture->not_checked : outcome.verdict.not_checked,
                    Font::Text, theme.muted}},
                  size);
        return box.close();
    }
    const bool error = finding->severity == findings::Severity::Error;
    CardBox box(drawing, style, spot, error ? theme.bad_wash : theme.warning_wash, {});
    const std::string launch = finding->launch == findings::host_code ? "Host code: "
                               : outcome.launch_count() > 1           ? fmt::format("Launch {}: ", finding->launch)
                                                                      : "";
    box.write({{launch + finding->title, Font::TextBold, error ? theme.bad : theme.warning}}, size);
    // The cause stands apart, since it is what to act on.
    const std::string facts = finding->message.substr(0, finding->message.size() - finding->cause.size());
    if (!brief) box.write({{std::string(trimmed(facts)), Font::Text, theme.ink}}, size);
    if (!brief && !finding->cause.empty())
        box.write({{"Likely cause: ", Font::TextBold, theme.ink}, {finding->cause, Font::Text, theme.ink}}, size);
    if (!outcome.verdict.findings.empty() && finding == &outcome.verdict.findings.back())
        write_notes(box, outcome, style);
    return box.close();
}

}  // namespace gridlens::picture
