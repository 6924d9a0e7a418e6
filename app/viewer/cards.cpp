#include "app/viewer/cards.h"

#include <fmt/format.h>

#include "app/picture/block_card.h"
#include "app/picture/card_box.h"
#include "app/picture/code_card.h"
#include "app/picture/finding_card.h"
#include "app/picture/highlight.h"
#include "app/picture/thread_card.h"
#include "app/viewer/stage_painter.h"

namespace gridlens::viewer {
namespace {

struct CardList {
    picture::Style style;
    picture::Spot spot;
    std::vector<Card> cards;

    /// `draw` gives the card's height.
    Card& add(std::string name, std::string heading, const std::function<float(picture::Drawing&)>& draw) {
        picture::Drawing drawing;
        const float height = draw(drawing);
        return cards.emplace_back(Card{.name = std::move(name),
                                       .heading = std::move(heading),
                                       .picture = picture_of(drawing, style, spot.width, height)});
    }
};

/// One finding is in full, and the others have only their titles: the same slip often gives one for each array.
void add_findings(CardList& list, const Session& session) {
    const run::Outcome& outcome = *session.outcome();
    const std::vector<findings::Finding>& all = outcome.verdict.findings;
    const std::string heading = session.main.live.stale() ? "Findings of an earlier run" : "Findings";
    const auto add = [&](std::string name, bool first, const findings::Finding* finding, bool brief) -> Card& {
        return list.add(std::move(name), first ? heading : "", [&](picture::Drawing& drawing) {
            return draw_finding(drawing, outcome, finding, list.style, list.spot, brief);
        });
    };
    if (all.empty()) add("verdict", true, nullptr, false);
    for (std::size_t i = 0; i < all.size(); ++i) {
        const bool brief = i != session.navigator.visited_finding.value_or(0) % all.size();
        Card& card = add("finding " + std::to_string(i), i == 0, &all[i], brief);
        card.tip = brief ? "Read it, and see an example (N)" : "See an example (N)";
        card.is_button = true;
    }
}

void add_selection(CardList& list, const explore::LiveView& view) {
    const run::Frame& frame = view.frame();
    if (picture::shows_block(frame)) {
        list.add("block", "Block in flight",
                 [&](picture::Drawing& drawing) { return draw_block(drawing, frame, list.style, list.spot); });
    }
    if (frame.selection.thread || run::selected_buffer(frame)) {
        const char* const heading = view.pointed             ? "Under the pointer"
                                    : frame.selection.thread ? "Selected thread"
                                                             : "Selected element";
        list.add("selection", heading,
                 [&](picture::Drawing& drawing) { return draw_thread(drawing, frame, list.style, list.spot); });
    } else if (frame.view.kind == scene::ViewKind::Mapping && !picture::shows_block(frame) &&
               !frame.outcome->summary().refusal) {
        list.add("selection", "Selected thread", [&](picture::Drawing& drawing) {
            return flow(drawing, list.style, {list.style.muted("Click or tap a thread or an element to see its work.")},
                        list.style.text_size(13), list.spot.corner, list.spot.width);
        });
    }
}

void add_output(CardList& list, const run::Outcome& outcome) {
    constexpr std::size_t most_bytes = 2000;
    for (const auto& [title, output] : outcome.scene->launch_list->printed(outcome.record.output)) {
        if (output.empty()) continue;
        std::string text(output.substr(0, most_bytes));
        if (output.size() > most_bytes) text = text.substr(0, output.rfind('\n', most_bytes)) + "\n…";
        list.add("output " + std::string(title), std::string(title), [&](picture::Drawing& drawing) {
            picture::CardBox box(drawing, list.style, list.spot);
            box.write({list.style.code(text)}, list.style.text_size(12));
            return box.close();
        });
    }
}

/// The code under the present switches, if that has not run. A compiler's message speaks of its lines by number.
bool add_unrun_code(CardList& list, Session& session) {
    if (session.main.live.error().empty() || session.scene()->capture()) return false;
    const scene::Listing listing = scene::listing_of(*session.scene(), session.state().setup.values);
    if (session.outcome() != nullptr && content_key(session.outcome()->listing.source) == content_key(listing.source))
        return false;
    list.add("unrun code", "Kernel", [&](picture::Drawing& drawing) {
        picture::CardBox box(drawing, list.style, list.spot);
        const float size = list.style.text_size(12);
        bool in_comment = false;
        for (const scene::ListedLine& line : listing.lines) {
            std::vector<picture::Run> runs = highlighted(line.text, in_comment, list.style.theme);
            runs.insert(runs.begin(), {fmt::format("{:<3}", line.number), picture::Font::Code, list.style.theme.muted});
            box.write(runs, size, 4 * size);
        }
        return box.close();
    });
    return true;
}

}  // namespace

std::vector<Card> cards_of(Session& session, const Screen& screen) {
    CardList list = {style_for(screen), {{}, screen.card_width}};
    if (add_unrun_code(list, session) || session.outcome() == nullptr) return std::move(list.cards);
    const run::Frame frame = session.main.code_frame();
    list.add("code", frame.stop ? "Kernel, and the threads so far" : "Kernel, and the threads on each line",
             [&](picture::Drawing& drawing) { return draw_code(drawing, frame, list.style, list.spot).height; })
        .tip = "Click a line to run to it";
    // A finding must not be pushed out of sight by its own example.
    const bool findings_first = !frame.outcome->verdict.findings.empty();
    if (!frame.view.hidden && findings_first) add_findings(list, session);
    add_selection(list, session.beside.pointed ? session.beside : session.main);
    if (!frame.view.hidden && !findings_first) add_findings(list, session);
    if (!frame.view.hidden) add_output(list, *frame.outcome);
    return std::move(list.cards);
}

void click_code(Session& session, const Screen& screen, picture::Point point) {
    if (session.outcome() == nullptr) return;
    picture::Drawing scrap;
    const run::Frame frame = session.main.code_frame();
    for (const auto& [line, rect] : draw_code(scrap, frame, style_for(screen), {{}, screen.card_width}).lines) {
        if (rect.contains(point) && frame.outcome->summary().line_threads.contains(line))
            session.main.live.move({run::Move::Kind::ToLine, line});
    }
}

}  // namespace gridlens::viewer
