#include "app/viewer/viewer.h"

#include <fmt/format.h>

#include "app/picture/finding_card.h"
#include "app/viewer/cards.h"
#include "app/viewer/keys.h"
#include "app/viewer/steps.h"
#include "app/viewer/widgets.h"

namespace gridlens::viewer {
namespace {

/// Why the work failed; empty if it did not.
std::string failure_of(const std::function<void()>& work) {
    try {
        work();
        return {};
    } catch (const std::bad_alloc&) {
        return "The browser has no more memory for this page. Choose a smaller size.";
    } catch (const std::exception& error) {
        return error.what();
    }
}

const Widget* find_widget(const Reply& reply, const std::string& name) {
    std::vector<const std::vector<Widget>*> lists = {&reply.steps.task, &reply.steps.way, &reply.tools,
                                                     &reply.timeline};
    for (const Group& group : reply.settings) lists.push_back(&group.widgets);
    for (const std::vector<Widget>* list : lists) {
        if (const auto found = std::ranges::find(*list, name, &Widget::name); found != list->end()) return &*found;
    }
    return name == reply.view.name ? &reply.view : nullptr;
}

}  // namespace

void Viewer::open(const std::string& text, const Request& request) {
    Address address = parse_address(text);
    const std::optional<std::string> id = take_key(address, "scene");
    const auto found = id ? std::ranges::find(bundle_.entries, *id, &page::Entry::id) : bundle_.entries.begin();
    const bool known = found != bundle_.entries.end();
    const auto entry = static_cast<std::size_t>(known ? found - bundle_.entries.begin() : 0);
    session_ = std::make_unique<Session>(page::scene_of(bundle_.entries.at(entry)), tools_, listener_, request.random);
    stage_ = std::make_unique<StagePainter>(*session_);
    entry_ = entry;
    session_->time = request.time;
    const std::string failure = known ? failure_of([&] { session_->go_to(std::move(address)); })
                                      : fmt::format("it has no scene named {}", id->substr(0, 80));
    if (!failure.empty()) session_->tell("The address does not fit this page: " + failure.substr(0, 300));
}

Reply Viewer::controls(const Request& request) {
    Session& session = *session_;
    const picture::Theme theme = picture::theme_of(request.screen.theme, request.screen.colour_blind);
    Reply reply = {.scene = entry_,
                   .theme = theme,
                   .steps = step_controls(session, theme),
                   .view = view_list(session),
                   .settings = settings_of(session, theme),
                   .tools = tools_of(session),
                   .timeline = timeline_of(session, theme)};
    if (session.pin() && *session.pin() + 1 == session.pins().size() && entry_ + 1 < bundle_.entries.size()) {
        const page::Entry& next = bundle_.entries[entry_ + 1];
        reply.steps.way.push_back(button("next", scene::teaches(session.step()) ? "Next lesson" : "Next scene",
                                         next.title, [this, &next, &request] { open("scene=" + next.id, request); }));
        reply.steps.way.back().strong = true;
    }
    return reply;
}

bool Viewer::use_widget(const Command& command, const Request& request) {
    const Reply reply = controls(request);
    const Widget* widget = find_widget(reply, command.name);
    if (widget != nullptr && widget->act && !widget->disabled) widget->act(command);
    return widget != nullptr;
}

void Viewer::press_key(const std::string& name, const Request& request) {
    for (const Key& key : keys()) {
        const auto found = static_cast<std::size_t>(std::ranges::find(key.names, name) - key.names.begin());
        if (found == key.names.size()) continue;
        if (key.act) return key.act(*session_, found);
        use_widget({key.widgets.at(found)}, request);
    }
}

bool Viewer::take_pointer(const Command& command) {
    stage_->point_at(command.name == "point" ? std::optional(command.at) : std::nullopt);
    if (command.name == "click") {
        stage_->click(command.at);
    } else if (command.name == "drag") {
        stage_->drag(command.at, command.by);
    } else if (command.name == "zoom") {
        stage_->zoom(command.at, command.value);
    } else {
        return command.name == "point" || command.name == "leave";
    }
    return true;
}

void Viewer::carry_out(const Command& command, const Request& request) {
    const std::string& name = command.name;
    if (name == "open") return open(command.text.value_or(""), request);
    Session& session = *session_;
    if (take_pointer(command)) return;
    if (name == "pin") {
        if (command.value >= 0 && command.value < static_cast<double>(session.pins().size()))
            session.show_pin(static_cast<std::size_t>(command.value));
        return;
    }
    // A slider needs no run, so the one that it replaces is never made. Most other commands act on the present picture.
    const bool needs_run = !name.starts_with("set ") && !name.starts_with("grid") && name != "launch" &&
                           name != "view" && name != "next" && name != "previous" && name != "reset";
    if (needs_run && request.held) return;
    if (needs_run) session.follow();
    if (const auto& outcome = session.main.frame().outcome;
        needs_run && std::exchange(painted_, outcome).lock() != outcome)
        stage_->paint(request.screen);
    if (name == "key") return press_key(command.text.value_or(""), request);
    if (name == "code") return click_code(session, request.screen, command.at);
    for (std::size_t i = 0; session.outcome() != nullptr && i < session.outcome()->verdict.findings.size(); ++i) {
        if (name == "finding " + std::to_string(i)) return session.navigator.go_to_finding(i);
    }
    use_widget(command, request);
}

Reply Viewer::answer(const Request& request) {
    if (!session_) open("", request);
    session_->time = request.time;
    for (const Command& command : request.commands) {
        if (std::string failure = failure_of([&] { carry_out(command, request); }); !failure.empty())
            session_->tell(std::move(failure));
    }
    Session& session = *session_;
    std::string problem = "The run was stopped before it had finished. Change a setting to run it again.";
    if (!request.held) {
        problem = failure_of([&] {
            session.follow();
            session.player.follow();
            if (session.main.live.moving()) session.follow();
            if (session.player.at_the_end()) session.player.pause();
        });
    }
    Stage stage;
    std::vector<Card> cards;
    const std::string failure = failure_of([&] {
        stage = stage_->paint(request.screen);
        cards = cards_of(session, request.screen);
    });
    painted_ = session.main.frame().outcome;
    for (const std::string& other : {session.main.live.error(), session.beside.live.error(),
                                     session.main.diagram.error(), session.beside.diagram.error(), failure}) {
        if (problem.empty()) problem = other;
    }

    Reply reply = controls(request);
    if (!request.held) add_step_words(reply.steps, session, reply.theme);
    reply.stage = std::move(stage);
    reply.cards = std::move(cards);
    Address address = session.address();
    address.insert(address.begin(), {"scene", bundle_.entries[entry_].id});
    reply.address = address_text(address);
    if (problem.empty() && session.outcome() != nullptr && !session.state().view.hidden)
        reply.verdict = prose_of(picture::verdict_of(*session.outcome(), reply.theme));
    reply.problem = problem.substr(0, 4000);
    reply.notice = std::exchange(session.notice, {});
    reply.wake_in = std::exchange(session.wake, std::nullopt);
    return reply;
}

}  // namespace gridlens::viewer
