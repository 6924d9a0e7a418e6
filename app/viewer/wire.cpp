#include "app/viewer/wire.h"

#include <fmt/format.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "app/course/glossary.h"
#include "app/viewer/keys.h"
#include "app/viewer/stage_painter.h"
#include "app/viewer/steps.h"

namespace gridlens::viewer {
namespace {

using Json = nlohmann::json;

/// Texts that were cut to a length may end inside a character.
std::string dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

Json list_of(const auto& items, const auto& convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(convert(item));
    return list;
}

std::string css_colour(picture::Colour colour) {
    return colour.a == 0 ? "" : fmt::format("#{:02x}{:02x}{:02x}", colour.r, colour.g, colour.b);
}

Json prose_json(const Prose& prose) {
    return list_of(prose, [](const Span& span) {
        return Json{{"text", span.text},
                    {"code", span.code},
                    {"bold", span.bold},
                    {"colour", css_colour(span.colour)},
                    {"term", or_null(span.term)}};
    });
}

Json widget_json(const Widget& widget) {
    constexpr std::array kinds = {"button", "toggle", "switch", "choice", "list",
                                  "slider", "track",  "entry",  "words",  "count"};
    return {{"kind", kinds.at(static_cast<std::size_t>(widget.kind))},
            {"name", widget.name},
            {"label", widget.label},
            {"tip", widget.tip},
            {"text", widget.text},
            {"choices", widget.choices},
            {"value", widget.value},
            {"notches", widget.notches},
            {"prose", prose_json(widget.prose)},
            {"strong", widget.strong},
            {"code", widget.code},
            {"disabled", widget.disabled}};
}

Json steps_json(const Steps& steps) {
    return {{"shown", or_null(steps.shown)},
            {"captions", steps.captions},
            {"headline", prose_json(steps.headline)},
            {"paragraphs", list_of(steps.paragraphs, prose_json)},
            {"feedback", prose_json(steps.feedback)},
            {"solved", steps.solved},
            {"task", list_of(steps.task, widget_json)},
            {"way", list_of(steps.way, widget_json)}};
}

/// By the names of the style sheet's variables.
Json theme_json(const picture::Theme& theme) {
    Json colours;
    for (const auto& [name, colour] : std::initializer_list<std::pair<const char*, picture::Colour>>{
             {"paper", theme.paper},
             {"panel", theme.panel},
             {"card", theme.card},
             {"border", theme.border},
             {"ink", theme.ink},
             {"muted", theme.muted},
             {"frame", theme.frame},
             {"accent", theme.accent},
             {"on-accent", theme.on_accent},
             {"highlight", theme.highlight},
             {"good", theme.good},
             {"bad", theme.bad},
             {"bad-wash", theme.bad_wash},
             {"masked", theme.masked},
             {"lesson", blend(theme.paper, theme.highlight, 0.45F)}})
        colours[name] = css_colour(colour);
    return colours;
}

struct MarkWriter {
    picture::Style style;
    float density = 1;
    std::vector<u32> words;
    std::vector<std::string> texts;

    void put(MarkKind kind) { words.push_back(static_cast<u32>(kind)); }
    void put(float length) { words.push_back(std::bit_cast<u32>(length)); }
    void put(picture::Colour colour) { words.push_back(std::bit_cast<u32>(colour)); }
    void put(picture::Point point) { put(point.x), put(point.y); }
    void put(const picture::Rect& rect) { put(rect.left), put(rect.top), put(rect.right), put(rect.bottom); }
    template <class T>
    void put(const std::vector<T>& items) {
        words.push_back(static_cast<u32>(items.size()));
        for (const T& item : items) put(item);
    }

    void operator()(const figure::Batch& batch) {
        put(MarkKind::Batch), put(batch.fill), put(batch.stroke), put(batch.radius), put(batch.line);
        words.push_back(batch.crisp ? 1 : 0);
        put(batch.rects), put(batch.lines);
    }
    void operator()(const picture::Text& text) {
        put(MarkKind::Text);
        words.insert(words.end(), {static_cast<u32>(texts.size()), static_cast<u32>(text.font)});
        put(text.colour), put(text.size), put(text.at), put(style.width(text.text, text.font, text.size));
        texts.push_back(text.text);
    }
    void operator()(const picture::ColourField& field) {
        const picture::Rect area = field.pixel_rect(density);
        if (area.empty()) return;
        put(MarkKind::Pixels);
        put(picture::Rect{area.left / density, area.top / density, area.right / density, area.bottom / density});
        words.insert(words.end(), {static_cast<u32>(area.width()), static_cast<u32>(area.height())});
        for (const u32 argb : field.pixels(density, {}))
            words.push_back((argb & 0xFF00FF00) | (argb >> 16 & 0xFF) | (argb & 0xFF) << 16);
    }
    void operator()(const picture::Clip& clip) { put(MarkKind::Clip), put(clip.rect); }
    void operator()(const picture::Unclip& /*unused*/) { put(MarkKind::Unclip); }

    Json write(const Picture& picture) {
        const std::size_t from = words.size();
        for (const figure::PaintItem& mark : picture.marks) std::visit(*this, mark);
        return {{"width", picture.width},
                {"height", picture.height},
                {"description", picture.description},
                {"from", from},
                {"to", words.size()}};
    }
};

picture::Point point_in(const Json& command, const char* key) {
    const auto xy = command.value(key, std::array<float, 2>());
    return {xy[0], xy[1]};
}

}  // namespace

Request parse_request(std::string_view json) {
    try {
        const Json root = Json::parse(json);
        const Json& screen = root.at("screen");
        const auto length = [&](const char* key) { return std::floor(std::clamp<float>(screen.at(key), 160, 4096)); };
        const auto theme = std::ranges::find(picture::theme_words, screen.at("theme").get<std::string>());
        if (theme == picture::theme_words.end()) throw BadInput("The page asked for a theme that does not exist.");
        Request request = {
            .screen = {length("stageWidth"), length("stageHeight"), length("cardWidth"),
                       std::clamp<float>(screen.at("density"), 0.25F, 4),
                       static_cast<picture::ThemeKind>(theme - picture::theme_words.begin()), screen.at("colourBlind")},
            .time = root.at("time"),
            .random = root.at("random"),
            .held = root.at("held")};
        for (const Json& each : root.at("commands")) {
            request.commands.push_back(
                {each.at("name"), std::nullopt, each.value("value", 0.0), point_in(each, "at"), point_in(each, "by")});
            if (each.contains("text")) request.commands.back().text = each.at("text").get<std::string>();
        }
        return request;
    } catch (const Json::exception& error) {
        throw BadInput(std::string("The page's request cannot be read: ") + error.what());
    }
}

EncodedReply encode_reply(const Reply& reply, const Screen& screen) {
    MarkWriter marks = {style_for(screen), screen.density};
    const auto group_json = [](const Group& group) {
        return Json{{"title", group.title}, {"widgets", list_of(group.widgets, widget_json)}};
    };
    const auto card_json = [&](const Card& card) {
        return Json{{"name", card.name},
                    {"heading", card.heading},
                    {"tip", card.tip},
                    {"isButton", card.is_button},
                    {"picture", marks.write(card.picture)}};
    };
    const Stage& stage = reply.stage;
    Json json = {{"scene", reply.scene},
                 {"address", reply.address},
                 {"theme", theme_json(reply.theme)},
                 {"steps", steps_json(reply.steps)},
                 {"view", widget_json(reply.view)},
                 {"settings", list_of(reply.settings, group_json)},
                 {"tools", list_of(reply.tools, widget_json)},
                 {"timeline", list_of(reply.timeline, widget_json)},
                 {"stage",
                  {{"picture", marks.write(stage.picture)},
                   {"isPair", stage.is_pair},
                   {"zooms", stage.zooms},
                   {"zoomed", stage.zoomed},
                   {"clickable", stage.clickable},
                   {"tip", stage.tip}}},
                 {"cards", list_of(reply.cards, card_json)},
                 {"verdict", prose_json(reply.verdict)},
                 {"problem", reply.problem},
                 {"notice", reply.notice},
                 {"wakeIn", or_null(reply.wake_in)}};
    json["texts"] = marks.texts;
    return {dumped(json), std::move(marks.words)};
}

std::string catalogue_json(const page::Bundle& bundle) {
    const auto entry_json = [](const page::Entry& entry) {
        return Json{{"id", entry.id}, {"title", entry.title}, {"topic", entry.topic}, {"summary", entry.summary}};
    };
    const auto term_json = [](const course::Term& term) {
        return Json{{"name", term.name},
                    {"also", term.also},
                    {"lesson", term.lesson},
                    {"means", prose_json(prose_of(course::rich_text(term.means), {}))}};
    };
    const auto key_json = [](const Key& key) {
        return Json{{"names", key.names}, {"label", key.label}, {"purpose", key.purpose}};
    };
    return dumped({{"title", bundle.title},
                   {"id", bundle.id},
                   {"scenes", list_of(bundle.entries, entry_json)},
                   {"glossary", list_of(course::glossary(), term_json)},
                   {"keys", list_of(keys(), key_json)}});
}

}  // namespace gridlens::viewer
