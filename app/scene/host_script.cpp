#include "app/scene/host_script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/scene/arrangement.h"

namespace gridlens::scene {
namespace {

/// In the order of HostStep::Kind.
constexpr std::array<std::string_view, 14> host_step_words = {
    "to_device", "to_host", "prefetch",    "prefetch_to_host", "read",   "write",      "launch",
    "work",      "sync",    "sync_stream", "sync_event",       "record", "wait_event", "repeat"};

std::size_t host_buffer(const Field& field, const std::string& name, const Scene& scene) {
    const std::vector<std::string> names = names_of(scene.buffers);
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) field.fail(fmt::format("names the unknown buffer {}{}", name, suggestion(name, names)));
    return found - names.begin();
}

/// The key that says what a call is. The others are held against that.
std::pair<HostStep::Kind, Field> host_step_kind(const Field& table) {
    using enum HostStep::Kind;
    const std::vector<Field> entries = table.entries();
    const auto word_of = [](const Field& entry) { return std::ranges::find(host_step_words, entry.key()); };
    const auto is_call = [&](const Field& entry) { return word_of(entry) != host_step_words.end(); };
    const auto head = std::ranges::find_if(entries, is_call);
    if (head == entries.end()) {
        std::vector<std::string> known(host_step_words.begin(), host_step_words.end());
        known.insert(known.end(), {"if", "first", "count", "stream", "label", "as", "calls"});
        table.called("a call").allow_only(known);
        table.fail(fmt::format("has a call with none of the keys {}", fmt::join(host_step_words, ", ")));
    }
    const auto kind = static_cast<HostStep::Kind>(word_of(*head) - host_step_words.begin());
    std::vector<std::string> keys = {head->key(), "if"};
    if (kind <= Write) keys.insert(keys.end(), {"first", "count"});
    if (kind <= PrefetchToHost || kind == HostStep::Kind::Launch || kind == HostStep::Kind::Record || kind == WaitEvent)
        keys.emplace_back("stream");
    if (kind == Work) keys.emplace_back("label");
    if (kind == Repeat) keys.insert(keys.end(), {"as", "calls"});
    table.called("a call with " + head->key()).allow_only(keys);
    return {kind, *head};
}

std::vector<HostStep> read_host_steps(const Field& list, const Scene& scene, const std::vector<std::string>& names) {
    std::vector<HostStep> steps;
    for (const Field& table : list.items()) {
        const auto [kind, head] = host_step_kind(table);
        const auto expression = [&](std::string_view key) {
            const auto field = table.find(key);
            return field ? std::optional(read_expression(*field, names)) : std::nullopt;
        };
        HostStep& step = steps.emplace_back(HostStep{.kind = kind,
                                                     .condition = expression("if"),
                                                     .stream = expression("stream"),
                                                     .first = expression("first"),
                                                     .count = expression("count"),
                                                     .place = head.place()});
        if (kind <= HostStep::Kind::Write) {
            step.buffer = host_buffer(head, head.text(), scene);
        } else if (kind == HostStep::Kind::Sync) {
            head.choice(std::array<std::string_view, 1>{"device"});
        } else {
            step.number = read_expression(head, names);
        }
        if (const auto label = table.find("label")) step.name = label->text();
        if (kind != HostStep::Kind::Repeat) continue;
        std::vector<std::string> inner = names;
        if (const auto counter = table.find("as")) {
            step.name = inner.emplace_back(counter->text());
            if (plain_name(parse_expression(step.name, counter->place())) != step.name)
                counter->fail("must be a C name");
            if (std::ranges::count(names, step.name) != 0)
                counter->fail(
                    fmt::format("cannot be {}, which names a slider, a switch or another counter", step.name));
        }
        step.body = read_host_steps(table.at("calls"), scene, inner);
    }
    return steps;
}

}  // namespace

std::shared_ptr<const HostScript> read_host(const Field& root, const Scene& scene) {
    const auto table = root.find("host");
    if (!table) return nullptr;
    table->allow_only({"pinned", "managed", "non_blocking", "calls"});
    const std::vector<std::string> names = value_names(scene);
    HostScript script = {.place = table->place()};
    for (const auto& [key, conditions] : {std::pair("pinned", &script.pinned), {"managed", &script.managed}}) {
        const auto buffers = table->find(key);
        for (const Field& entry : buffers ? buffers->entries() : std::vector<Field>())
            (*conditions)[host_buffer(entry, entry.key(), scene)] = read_expression(entry, names);
    }
    if (const auto flag = table->find("non_blocking")) script.non_blocking = read_expression(*flag, names);
    if (const auto calls = table->find("calls")) script.calls = read_host_steps(*calls, scene, names);
    return std::make_shared<const HostScript>(std::move(script));
}

}  // namespace gridlens::scene
